/* CSV (RFC 4180), with a row for each trial. */
#include "export/csv.h"

#include "common/schema_json.h"
#include "export/formats.h"
#include "export/perf_columns.h"
#include "results/names.h"
#include "results/reader.h"
#include "util/text.h"

// clang-format off
#define COLUMN(member) {offsetof(TrialRecord, member), sizeof(((TrialRecord *)NULL)->member)}
// clang-format on

/* Users' scripts depend on this order, so a new column goes at the end. A column's title and the
 * format of its values come from the table of fields. */
static const struct {
    size_t offset, size;
} COLUMNS[] = {
    COLUMN(config.collector),
    COLUMN(config.workload),
    COLUMN(config.workload_version),
    COLUMN(config.params),
    COLUMN(config.heap_bytes),
    COLUMN(config.basis.heap_multiple),
    COLUMN(config.threads),
    COLUMN(config.rate),
    COLUMN(config.basis.rate_share),
    COLUMN(config.chosen_flags),
    COLUMN(config.mode),
    COLUMN(config.probe),
    COLUMN(fork),
    COLUMN(status),
    COLUMN(message),
    COLUMN(measurements.ops),
    COLUMN(measurements.seconds),
    COLUMN(measurements.ops_per_s),
    COLUMN(measurements.checksum),
    COLUMN(measurements.pauses.count),
    COLUMN(measurements.pauses.total_ms),
    COLUMN(measurements.pauses.p50_ms),
    COLUMN(measurements.pauses.p99_ms),
    COLUMN(measurements.pauses.weighted_p99_ms),
    COLUMN(measurements.pauses.max_ms),
    COLUMN(measurements.stalls.count),
    COLUMN(measurements.stalls.total_ms),
    COLUMN(measurements.stalls.max_ms),
    COLUMN(measurements.latency.p50_ms),
    COLUMN(measurements.latency.p99_ms),
    COLUMN(measurements.latency.p999_ms),
    COLUMN(measurements.latency.max_ms),
    COLUMN(measurements.latency.overloaded),
    COLUMN(measurements.latency.insufficient),
    COLUMN(measurements.collections.young),
    COLUMN(measurements.collections.mixed),
    COLUMN(measurements.collections.concurrent),
    COLUMN(measurements.collections.full),
    COLUMN(measurements.allocated_bytes),
    COLUMN(measurements.promoted_bytes),
    COLUMN(measurements.moved_bytes),
    COLUMN(measurements.cpu_s),
    COLUMN(measurements.gc_cpu_s),
    COLUMN(measurements.concurrent_cpu_s),
    COLUMN(measurements.peak_rss_bytes),
    COLUMN(measurements.live_bytes),
    COLUMN(measurements.metadata_bytes),
    COLUMN(measurements.young_bytes),
    COLUMN(config.machine.cpu_model),
    COLUMN(config.machine.cpus),
    COLUMN(config.build.commit),
    COLUMN(config.build.jvm),
    COLUMN(ended),
    COLUMN(config.machine.page_bytes),
    COLUMN(measurements.warnings),
    COLUMN(measurements.steady_state),
    COLUMN(measurements.longest_holdup_ms),
};
enum { COLUMN_COUNT = G_N_ELEMENTS(COLUMNS) };

struct csv_writer {
    struct string_list cell_patterns;
    const struct field *fields[COLUMN_COUNT];
    GPtrArray *rows; /* of struct csv_row */
    /* The titles of the columns after COLUMNS, as its keys in the order of first appearance. */
    json_t *extra_titles;
};

/* It lacks the extra columns that only later rows have. */
struct csv_row {
    size_t extra_count;
    char text[];
};

/* A spreadsheet evaluates text that starts like a formula, even if it is quoted, unless an
 * apostrophe precedes it. */
static void append_escaped(GString *out, const char *text)
{
    g_autoptr(GString) entry = g_string_new(text);
    if (*text && strchr("=+-@\t\r", *text))
        g_string_prepend_c(entry, '\'');
    g_string_replace(entry, "\"", "\"\"", 0);
    g_string_append_printf(out, strpbrk(text, ",;\"\t\r\n") ? "\"%s\"" : "%s", entry->str);
}

/* An array becomes "a b", and an object "a=1 b=2". */
static char *format_value(json_t *value)
{
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    if (!json_is_array(value) && !json_is_object(value))
        return json_dumps(value, SCHEMA_JSON_FLAGS);
    GString *items = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(value); i++) {
        g_autofree char *item = format_value(json_array_get(value, i));
        text_append_item(items, " ", item);
    }
    const char *name;
    json_t *member;
    json_object_foreach(value, name, member)
    {
        g_autofree char *text = format_value(member);
        g_string_append_printf(items, "%s%s=%s", items->len ? " " : "", name, text);
    }
    return g_string_free(items, false);
}

void csv_append_value(GString *out, json_t *value)
{
    if (!value)
        return;
    g_autofree char *text = format_value(value);
    if (json_is_number(value))
        g_string_append(out, text);
    else
        append_escaped(out, text);
}

static void append_entry(GString *out, const struct field *field, const void *member)
{
    json_auto_t *value = field_encode(field, member);
    csv_append_value(out, value);
}

static bool add_row(void *data, TrialRecord *record, GError **error G_GNUC_UNUSED)
{
    const struct csv_writer *writer = data;
    if (!name_matches_any(&record->config, writer->cell_patterns))
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        g_string_append(text, i ? "," : "");
        append_entry(text, writer->fields[i], (const char *)record + COLUMNS[i].offset);
    }
    json_auto_t *extra_values = perf_columns_encode(record);
    json_object_update_missing(writer->extra_titles, extra_values);
    const char *title;
    json_t *unused;
    json_object_foreach(writer->extra_titles, title, unused)
    {
        g_string_append_c(text, ',');
        csv_append_value(text, json_object_get(extra_values, title));
    }
    struct csv_row *row = g_malloc(sizeof *row + text->len + 1);
    row->extra_count = json_object_size(writer->extra_titles);
    memcpy(row->text, text->str, text->len + 1);
    g_ptr_array_add(writer->rows, row);
    return true;
}

/* `out` has the titles of COLUMNS. */
static void append_rows(GString *out, const struct csv_writer *writer)
{
    const char *title;
    json_t *unused;
    json_object_foreach(writer->extra_titles, title, unused)
    {
        g_string_append_c(out, ',');
        append_escaped(out, title);
    }
    g_string_append(out, "\r\n");
    for (unsigned i = 0; i < writer->rows->len; i++) {
        g_autofree struct csv_row *row = g_steal_pointer(&writer->rows->pdata[i]);
        g_string_append(out, row->text);
        for (size_t extra = row->extra_count; extra < json_object_size(writer->extra_titles);
             extra++)
            g_string_append_c(out, ',');
        g_string_append(out, "\r\n");
    }
}

bool export_write_csv(const struct export_request *request, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    json_auto_t *extra_titles = json_object();
    struct csv_writer writer = {request->cell_patterns, .rows = rows, .extra_titles = extra_titles};
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        struct field_path title = {""};
        writer.fields[i] = schema_find_field(trial_record_get_schema(), COLUMNS[i].offset,
                                             COLUMNS[i].size, &title);
        text_append_item(out, ",", title.text);
    }
    if (!result_files_read(request->input_paths, add_row, &writer, error))
        return false;
    append_rows(out, &writer);
    return export_write_output(request->output_path, out, error);
}
