#include "render/destination.h"

#include "render/markup_writer.h"
#include "util/diagnostics.h"
#include "util/files.h"
#include "util/text.h"

#include <stdio.h>
#include <string.h>

static const struct output_format FORMATS[] = {
    {"text", {".txt"}, .markup = MARKUP_TEXT},
    {"markdown", {".md", ".markdown"}, .markup = MARKUP_MARKDOWN},
    {"html", {".html", ".htm"}, .markup = MARKUP_HTML},
    {"latex", {".tex"}, .markup = MARKUP_LATEX, .is_summary = true},
    {"csv", {".csv"}, SYNTAX_CSV, .is_summary = true},
    {"json", {".json"}, SYNTAX_JSON, .is_summary = true},
};

static bool is_format_allowed(const struct destination *destination,
                              const struct output_format *format)
{
    return destination->allows_summary_formats || !format->is_summary;
}

/* "text (.txt), markdown (.md)". */
static char *list_allowed_formats(const struct destination *destination)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++)
        if (is_format_allowed(destination, &FORMATS[i]))
            text_append_item(
                list, ", ", text_printf("%s (%s)", FORMATS[i].name, FORMATS[i].extensions[0]).text);
    return g_string_free(list, false);
}

/* In lower case, with its dot; or NULL. The end of "report-1.2" or of "tmp.Xk3vQ81bZp" names no
 * file type, so it is no extension. */
static char *extract_extension(const char *path)
{
    return g_regex_match_simple("[^/]\\.([a-z]{1,5}|markdown)\\z", path,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0)
               ? g_ascii_strdown(strrchr(path, '.'), -1)
               : NULL;
}

const struct output_format *destination_choose_format(const struct destination *destination,
                                                      GError **error)
{
    const char *name = destination->format;
    g_autofree char *extension =
        !name && destination->out ? extract_extension(destination->out) : NULL;
    if (!name && !extension)
        name = destination->out ? "html" : "text";
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        const struct output_format *format = &FORMATS[i];
        if (is_format_allowed(destination, format) &&
            (name ? g_str_equal(format->name, name)
                  : g_strv_contains(format->extensions, extension)))
            return format;
    }
    g_autofree char *choices = list_allowed_formats(destination);
    if (name)
        fail_usage(error, "--format %s: choose one of %s", name, choices);
    else
        fail_usage(error,
                   "--out %s: this command writes no %s file; choose one of %s, by the extension "
                   "or with --format",
                   destination->out, extension, choices);
    return NULL;
}

bool destination_check_replaceable(const struct destination *destination, const char *signature,
                                   GError **error)
{
    /* Opening a pipe for reading would block. */
    if (!destination->out || !g_file_test(destination->out, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autoptr(GMappedFile) existing = g_mapped_file_new(destination->out, false, NULL);
    size_t byte_count = existing ? g_mapped_file_get_length(existing) : 0;
    if (byte_count == 0)
        return true;
    const char *contents = g_mapped_file_get_contents(existing);
    return markup_has_file_signature(contents, byte_count) ||
           (byte_count >= strlen(signature) &&
            memcmp(contents, signature, strlen(signature)) == 0) ||
           fail_usage(error,
                      "--out %s: exists, and is not a page that gclab made; choose another name",
                      destination->out);
}

bool destination_write(const struct destination *destination, const GString *contents,
                       const char *description, GError **error)
{
    if (!destination->out) {
        fputs(contents->str, stdout);
        return true;
    }
    if (!file_write(destination->out, contents, error))
        return false;
    print_notice("the %s is in %s", description, destination->out);
    return true;
}
