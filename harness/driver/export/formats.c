#include "export/formats.h"

#include "util/diagnostics.h"
#include "util/strings.h"
#include "util/text.h"

#define DEFINE_FORMAT_ROW(writer, name, help) {name, writer},
static const struct {
    const char *name;
    export_writer *write_export;
} FORMAT_ROWS[] = {EXPORT_FORMATS(DEFINE_FORMAT_ROW)};

bool export_run_writer(const struct export_request *request, GError **error)
{
    g_autoptr(GString) valid_names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(FORMAT_ROWS); i++) {
        if (g_strcmp0(FORMAT_ROWS[i].name, request->format_name) == 0)
            return FORMAT_ROWS[i].write_export(request, error);
        text_append_item(valid_names, ", ", FORMAT_ROWS[i].name);
    }
    return fail_usage(error, "--format %s: choose from %s",
                      get_string_or(request->format_name, "is missing"), valid_names->str);
}
