#include "report/counter_table.h"

#include "common/perf_events.h"
#include "render/markup.h"
#include "report/formatters.h"
#include "report/selection.h"
#include "results/perf_counts.h"
#include "util/strings.h"

/* Rare events are shown for more operations than one, so that their counts are readable. */
static const struct scale {
    double op_count;
    const char *title;
} SCALES[] = {{1, "op"}, {1e3, "1k ops"}, {1e6, "1M ops"}, {1e9, "1G ops"}};

struct event_row {
    const struct series *series;
    const char *event_name;
    const struct scale *scale;
};

struct table_layout {
    bool has_role[ROLE_COUNT];
    bool has_remarks;
};

static unsigned count_measured_forks(const struct series *series, struct measurement_ref ref)
{
    g_autoptr(GArray) values = series_collect_values(series, ref);
    return values->len;
}

/* The first at which the largest mean of a mutator or a collector is at least 0.1. NULL if no
 * series has such a mean. */
static const struct scale *choose_scale(const GPtrArray *group, const char *event_name)
{
    double max_per_op = NAN;
    for (unsigned i = 0; i < group->len; i++) {
        for (enum thread_role role = ROLE_MUTATOR; role <= ROLE_COLLECTOR; role++) {
            struct measurement_ref ref = thread_role_get_ref(role, event_name);
            max_per_op = fmax(max_per_op, series_estimate_mean(group->pdata[i], ref).value);
        }
    }
    const struct scale *scale = SCALES;
    while (max_per_op > 0 && max_per_op * scale->op_count < 0.1 &&
           scale + 1 < SCALES + G_N_ELEMENTS(SCALES))
        scale++;
    return isnan(max_per_op) ? NULL : scale;
}

static bool series_has_role(const struct series *series, enum thread_role role)
{
    for (unsigned i = 0; i < series->success_count; i++)
        if (measurement_get_map(series_get_fork(series, i), thread_role_get_ref(role, NULL)).items)
            return true;
    return role == ROLE_MUTATOR || role == ROLE_COLLECTOR;
}

/* " in 2 of 3 forks", or empty for all of them. */
static struct text format_fork_share(const struct series *series, unsigned fork_count)
{
    return fork_count < series->success_count
               ? text_printf(" in %u of %u forks", fork_count, series->success_count)
               : NO_TEXT;
}

static struct text format_count(struct event_row row, enum thread_role role)
{
    struct measurement_ref ref = thread_role_get_ref(role, row.event_name);
    unsigned fork_count = count_measured_forks(row.series, ref);
    if (fork_count == 0)
        return series_has_role(row.series, role) ? text_printf("unknown") : NO_TEXT;
    struct estimate mean = series_estimate_mean(row.series, ref);
    mean.value *= row.scale->op_count;
    mean.standard_error *= row.scale->op_count;
    struct text interval =
        mean.value > 0 ? format_interval(estimate_get_positive_interval(mean), format_two_digits)
                       : NO_TEXT;
    return text_printf("%s%s%s%s%s", mean.value > 0 ? format_number(mean.value).text : "0",
                       *interval.text ? " (" : "", interval.text, *interval.text ? ")" : "",
                       format_fork_share(row.series, fork_count).text);
}

char *series_format_counter_remarks(const struct series *series, const char *event_name)
{
    unsigned user_only_count = 0;
    unsigned procfs_count = 0;
    double min_running_share = NAN;
    for (unsigned i = 0; i < series->success_count; i++) {
        const struct perf_counts *counts = &series_get_fork(series, i)->perf;
        user_only_count += string_list_contains(counts->user_only, event_name);
        procfs_count += string_list_contains(counts->from_procfs, event_name);
        min_running_share =
            fmin(min_running_share, number_map_get(counts->running_share, event_name));
    }
    g_autoptr(GPtrArray) remarks = strings_new();
    if (!isnan(min_running_share))
        strings_add_printf(remarks, "scaled: ran %.0f%% of the time",
                           floor(100 * min_running_share + 1e-9));
    if (user_only_count)
        strings_add_printf(remarks, "user mode only%s",
                           format_fork_share(series, user_only_count).text);
    if (procfs_count)
        strings_add_printf(remarks, "from /proc%s", format_fork_share(series, procfs_count).text);
    return strings_join(remarks, "; ");
}

static struct table_layout choose_layout(const GPtrArray *group, struct string_list event_names)
{
    struct table_layout layout = {0};
    for (unsigned i = 0; i < group->len; i++) {
        for (enum thread_role role = 0; role < ROLE_COUNT; role++)
            layout.has_role[role] |= series_has_role(group->pdata[i], role);
        for (size_t e = 0; e < event_names.count; e++) {
            g_autofree char *remarks =
                series_format_counter_remarks(group->pdata[i], event_names.items[e]);
            layout.has_remarks |= *remarks != '\0';
        }
    }
    /* In a runner, the other thread is the harness's, which sleeps. */
    layout.has_role[ROLE_OTHER] = layout.has_role[ROLE_COMPILER];
    return layout;
}

static Table *create_table(struct table_layout layout)
{
    static const char *const ROLE_TITLES[ROLE_COUNT] = {
        [ROLE_MUTATOR] = "mutator\nwork (95%)",
        [ROLE_COLLECTOR] = "collector\nwork (95%)",
        [ROLE_COMPILER] = "compiler\nthreads",
        [ROLE_OTHER] = "other\nthreads",
    };
    static const struct table_column COLUMNS[] = {
        {"event", ALIGN_LEFT}, {"per", ALIGN_LEFT}, {"collector", ALIGN_LEFT}};
    Table *table = table_new(COLUMNS, G_N_ELEMENTS(COLUMNS));
    for (enum thread_role role = 0; role < ROLE_COUNT; role++)
        if (layout.has_role[role])
            table_add_column(table, ROLE_TITLES[role], ALIGN_RIGHT);
    if (layout.has_remarks)
        table_add_column(table, "remarks", ALIGN_LEFT);
    return table;
}

static void add_row(Table *table, struct table_layout layout, struct event_row row)
{
    const struct perf_event *event = perf_event_find(row.event_name);
    bool is_clock = event && perf_event_is_clock(event);
    table_add_entry(table, text_printf("%s%s", row.event_name, is_clock ? ", ns" : "").text);
    table_add_entry(table, row.scale->title);
    table_add_entry(table, series_format_label(row.series).text);
    for (enum thread_role role = 0; role < ROLE_COUNT; role++)
        if (layout.has_role[role])
            table_add_entry(table, format_count(row, role).text);
    g_autofree char *remarks = series_format_counter_remarks(row.series, row.event_name);
    if (layout.has_remarks)
        table_add_entry(table, remarks);
}

/* A note for each reason, with the events that had it in any fork. */
static GPtrArray *collect_notes(const GPtrArray *group, struct string_list event_names)
{
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) lists_by_reason =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t e = 0; e < event_names.count; e++) {
        for (unsigned i = 0; i < group->len; i++) {
            const struct series *series = group->pdata[i];
            for (unsigned fork = 0; fork < series->success_count; fork++) {
                const char *reason = perf_counts_find_unavailable_reason(
                    &series_get_fork(series, fork)->perf, event_names.items[e]);
                if (!reason)
                    continue;
                /* A list has the reason, and then its events. */
                GPtrArray *list = find_or_add_group(lists, lists_by_reason, g_strdup(reason));
                if (list->len == 0)
                    g_ptr_array_add(list, (char *)reason);
                if (list->pdata[list->len - 1] != event_names.items[e])
                    g_ptr_array_add(list, (char *)event_names.items[e]);
            }
        }
    }
    GPtrArray *notes = strings_new();
    for (unsigned i = 0; i < lists->len; i++) {
        const char *reason = g_ptr_array_remove_index(lists->pdata[i], 0);
        g_autofree char *events = strings_join(lists->pdata[i], ", ");
        strings_add_printf(notes, "%s: unavailable: %s", events, reason);
    }
    return notes;
}

static bool is_always_unavailable(struct event_row row)
{
    for (unsigned i = 0; i < row.series->success_count; i++)
        if (!perf_counts_find_unavailable_reason(&series_get_fork(row.series, i)->perf,
                                                 row.event_name))
            return false;
    return true;
}

/* An event that was unavailable in every trial has only its note. */
static void add_table(Document *document, const GPtrArray *group, struct string_list event_names)
{
    struct table_layout layout = choose_layout(group, event_names);
    g_autoptr(Table) table = create_table(layout);
    for (size_t e = 0; e < event_names.count; e++) {
        const char *event_name = event_names.items[e];
        const struct scale *scale = choose_scale(group, event_name);
        for (unsigned i = 0; i < group->len; i++) {
            struct event_row row = {group->pdata[i], event_name, scale ? scale : SCALES};
            if (row.series->success_count && (scale || !is_always_unavailable(row)))
                add_row(table, layout, row);
        }
    }
    if (table_get_row_count(table))
        document_add_table(document, g_steal_pointer(&table));
}

void counter_table_write(Document *document, const GPtrArray *comparison_group)
{
    struct string_list event_names =
        comparison_group_get_config(comparison_group)->mode.perf_events;
    if (event_names.count == 0)
        return;
    add_table(document, comparison_group, event_names);
    g_autoptr(GPtrArray) notes = collect_notes(comparison_group, event_names);
    document_add_list(document, notes);
}

void counter_table_append(GString *out, const GPtrArray *comparison_group)
{
    g_autoptr(Document) document = document_new();
    counter_table_write(document, comparison_group);
    g_autofree char *text = document_render(document, MARKUP_TEXT);
    if (*text)
        g_string_append_printf(out, "\n%s", text);
}
