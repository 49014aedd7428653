#include "report/cell_summary.h"

#include "common/schema_json.h"
#include "export/csv.h"
#include "report/cell_columns.h"
#include "report/counter_table.h"
#include "report/formatters.h"
#include "report/selection.h"
#include "report/titles.h"
#include "results/perf_counts.h"
#include "util/strings.h"

#define CSV_SIGNATURE "cell,label,"
#define JSON_SIGNATURE "[\n{\"cell\":"

/* ---- CSV and JSON ---- */

static void set_member(json_t *object, const char *name, const char *suffix, json_t *value)
{
    json_object_set_new(object, text_printf("%s%s", name, suffix).text,
                        value ? value : json_null());
}

static void set_interval(json_t *object, const char *name, struct interval interval)
{
    set_member(object, name, "", encode_finite_number(interval.value));
    set_member(object, name, "_low", encode_finite_number(interval.low));
    set_member(object, name, "_high", encode_finite_number(interval.high));
}

static void set_event_members(json_t *object, const struct series *series, const char *event_name)
{
    struct text prefix = text_printf("perf.%s.", event_name);
    for (enum thread_role role = 0; role < ROLE_COUNT; role++) {
        struct estimate mean = series_estimate_mean(series, thread_role_get_ref(role, event_name));
        set_interval(object,
                     text_printf("%s%s_per_op", prefix.text, thread_role_get_name(role)).text,
                     estimate_get_positive_interval(mean));
    }
    g_autofree char *remarks = series_format_counter_remarks(series, event_name);
    set_member(object, prefix.text, "remarks", *remarks ? json_string(remarks) : NULL);
    const char *reason = NULL;
    for (unsigned i = 0; i < series->success_count && !reason; i++)
        reason = perf_counts_find_unavailable_reason(&series_get_fork(series, i)->perf, event_name);
    set_member(object, prefix.text, "unavailable", reason ? json_string(reason) : NULL);
}

/* The events that any of the comparison groups counted. */
static struct string_list collect_event_names(const GPtrArray *groups)
{
    struct string_list all_names = {0};
    for (unsigned i = 0; i < groups->len; i++) {
        struct string_list names = comparison_group_get_config(groups->pdata[i])->mode.perf_events;
        for (size_t e = 0; e < names.count; e++)
            all_names = string_list_append_unique(all_names, names.items[e]);
    }
    return all_names;
}

/* Every row has the same members, in the order of the columns. */
static json_t *encode_row(const struct cell_row *row, struct string_list event_names)
{
    json_t *object = json_object();
    for (const struct cell_column *column = CELL_COLUMNS; column->name; column++) {
        if ((column->flags & CELL_COLUMN_NEEDS_BASELINE) && !row->baseline)
            continue;
        if (column->encode) {
            set_member(object, column->name, "", column->encode(row, column));
            continue;
        }
        set_interval(object, column->name, column->estimate(row, column));
    }
    for (size_t i = 0; i < event_names.count; i++)
        set_event_members(object, row->series, event_names.items[i]);
    return object;
}

static void append_csv_line(GString *out, json_t *object, bool is_header)
{
    const char *separator = "";
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(object, name, value)
    {
        g_string_append(out, separator);
        separator = ",";
        if (is_header)
            g_string_append(out, name);
        else if (!json_is_null(value))
            csv_append_value(out, value);
    }
    g_string_append(out, "\r\n");
}

static void append_row(GString *out, enum output_syntax syntax, const struct cell_row *row,
                       struct string_list event_names)
{
    json_auto_t *object = encode_row(row, event_names);
    if (syntax == SYNTAX_JSON) {
        g_autofree char *text = json_dumps(object, SCHEMA_JSON_FLAGS);
        g_string_append(g_string_append(out, out->len ? ",\n" : "[\n"), text);
        return;
    }
    if (out->len == 0)
        append_csv_line(out, object, true);
    append_csv_line(out, object, false);
}

bool cell_summary_write_data(const struct destination *destination, enum output_syntax syntax,
                             const Results *results, const Baseline *baseline, GError **error)
{
    if (!destination_check_replaceable(
            destination, syntax == SYNTAX_CSV ? CSV_SIGNATURE : JSON_SIGNATURE, error))
        return false;
    g_autoptr(Variants) variants = variants_new(results);
    g_autoptr(GPtrArray) suites = suites_collect(results);
    g_autoptr(GHashTable) suite_points = suites_index_points(suites);
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GPtrArray) groups = results_list_comparison_groups(results);
    struct string_list event_names = collect_event_names(groups);
    for (unsigned group_index = 0; group_index < groups->len; group_index++) {
        const GPtrArray *group = groups->pdata[group_index];
        for (unsigned i = 0; i < group->len; i++) {
            const struct series *series = group->pdata[i];
            const struct cell_ratio *ratio = baseline ? baseline_get_cell(baseline, series) : NULL;
            const struct variant *variant =
                ratio ? ratio->variant : variants_get_for_series(variants, series);
            struct cell_row row = {series, variant, g_hash_table_lookup(suite_points, series),
                                   baseline, ratio};
            append_row(out, syntax, &row, event_names);
        }
    }
    g_assert(out->len > 0);
    g_string_append(out, syntax == SYNTAX_JSON ? "\n]\n" : "");
    return destination_write(destination, out, "summary", error);
}

/* ---- Tables ---- */

static char *format_value(const json_t *value, const struct cell_column *column)
{
    if (json_is_number(value))
        return g_strdup(column->format_number(json_number_value(value)).text);
    if (json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "yes" : "no");
    GString *text = g_string_new(json_string_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        text_append_item(text, " ", json_string_value(json_array_get(value, i)));
    return g_string_free(text, false);
}

static char *format_entry(const struct cell_row *row, const struct cell_column *column)
{
    if (column->encode) {
        json_auto_t *value = column->encode(row, column);
        return format_value(value, column);
    }
    struct interval interval = column->estimate(row, column);
    if (isnan(interval.value))
        return g_strdup("");
    struct text value = column->format_number(interval.value);
    struct text bounds = format_interval(interval, column->format_number);
    return *bounds.text ? g_strdup_printf("%s (%s)", value.text, bounds.text)
                        : g_strdup(value.text);
}

/* An entry for each series of `group`; or NULL if they are all empty, or all the usual text. */
static GPtrArray *format_column(const GPtrArray *group, const Variants *variants,
                                const struct cell_column *column)
{
    g_autoptr(GPtrArray) entries = strings_new();
    bool has_text = false;
    bool has_unusual_entry = false;
    for (unsigned i = 0; i < group->len; i++) {
        const struct series *series = group->pdata[i];
        struct cell_row row = {.series = series,
                               .variant = variants_get_for_series(variants, series)};
        char *entry = format_entry(&row, column);
        g_ptr_array_add(entries, entry);
        has_text = has_text || *entry;
        has_unusual_entry = has_unusual_entry || g_strcmp0(entry, column->usual_text) != 0;
    }
    return has_text && has_unusual_entry ? g_steal_pointer(&entries) : NULL;
}

static Table *build_table(const GPtrArray *group, const Variants *variants)
{
    unsigned loop_flag =
        series_is_open_loop(group->pdata[0]) ? CELL_COLUMN_OPEN_LOOP : CELL_COLUMN_CLOSED_LOOP;
    Table *table = table_new(NULL, 0);
    g_autoptr(GPtrArray) columns =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (const struct cell_column *column = CELL_COLUMNS; column->name; column++) {
        GPtrArray *entries =
            column->flags & loop_flag ? format_column(group, variants, column) : NULL;
        if (!entries)
            continue;
        table_add_column(table, column->title, column->format_number ? ALIGN_RIGHT : ALIGN_LEFT);
        g_ptr_array_add(columns, entries);
    }
    for (unsigned row = 0; row < group->len; row++)
        for (unsigned i = 0; i < columns->len; i++)
            table_add_entry(table, ((const GPtrArray *)columns->pdata[i])->pdata[row]);
    return table;
}

void cell_summary_write_tables(Document *document, const Results *results)
{
    g_autoptr(Variants) variants = variants_new(results);
    g_autoptr(GPtrArray) groups = results_list_comparison_groups(results);
    for (unsigned i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        g_autofree char *title = format_comparison_group_title(comparison_group_get_config(group));
        document_add_heading(document, 3, "%s", title);
        document_add_table(document, build_table(group, variants));
        counter_table_write(document, group);
    }
}
