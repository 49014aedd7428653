#include "report/findings.h"

#include "report/eligibility.h"
#include "report/formatters.h"
#include "report/overhead_findings.h"
#include "report/ranking_findings.h"
#include "report/selection.h"
#include "report/titles.h"
#include "results/steadiness.h"
#include "results/warnings.h"
#include "util/strings.h"

enum { MAX_WORKLOAD_GROUPS = 30, MAX_LISTED_CELLS = 3 };

static void add_hotspot_finding(GPtrArray *findings, const GPtrArray *group)
{
    g_autoptr(GPtrArray) ratios = strings_new();
    for (unsigned i = 0; i < MIN(group->len, MAX_DISPLAYED_SERIES); i++) {
        const struct series *series = group->pdata[i];
        struct text ratio = series_format_hotspot_ratio(series);
        if (!*ratio.text)
            continue;
        struct text layout = series_format_compared_layout(series_find_hotspot_peer(series));
        strings_add_printf(ratios, "%s %s%s", series_format_label(series).text, ratio.text,
                           *layout.text ? text_printf(" against %s headers", layout.text).text
                                        : "");
    }
    g_autofree char *ratio_list = strings_join(ratios, ", ");
    if (ratios->len)
        strings_add_printf(findings,
                           "Throughput over that of HotSpot's same collector, at a heap of %s: %s.",
                           format_heap_title(comparison_group_get_config(group)).text, ratio_list);
}

/* "zgc (1.5x, 3x at 90% load)", for the series of one collector. */
static char *format_collector_cells(const GPtrArray *series_array)
{
    g_autoptr(GPtrArray) cells = strings_new();
    for (unsigned i = 0; i < series_array->len; i++) {
        const struct series *series = series_array->pdata[i];
        strings_add_printf(cells, "%s", format_heap_and_load(&series->config).text);
    }
    g_autofree char *cell_list = format_enumeration(cells, MAX_LISTED_CELLS);
    const struct series *first = series_array->pdata[0];
    return g_strdup_printf("%s (%s)", first->config.collector, cell_list);
}

static void add_marked_cells_finding(GPtrArray *findings, const char *mark,
                                     const GPtrArray *series_array)
{
    g_autoptr(GPtrArray) collectors = group_series_by_collector_name(series_array);
    g_autoptr(GPtrArray) items = strings_new();
    for (unsigned i = 0; i < collectors->len; i++)
        g_ptr_array_add(items, format_collector_cells(collectors->pdata[i]));
    g_autofree char *list = strings_join(items, ", ");
    strings_add_printf(findings, "Cells marked %s: %s.", mark, list);
}

/* `percentile` is the one by which the open loops are ranked. */
static void add_failure_findings(GPtrArray *findings, const struct workload_group *workload_group,
                                 enum percentile percentile)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) groups_by_mark =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < workload_group->series->len; i++) {
        struct series *series = workload_group->series->pdata[i];
        const char *mark = series_get_mark(series, percentile);
        if (mark && series->config.probe == PROBE_NONE &&
            (series->failure_count || !series_is_baseline(series)))
            g_ptr_array_add(find_or_add_group(groups, groups_by_mark, g_strdup(mark)), series);
    }
    for (unsigned i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        add_marked_cells_finding(findings, series_get_mark(group->pdata[0], percentile), group);
    }
}

static void add_steadiness_finding(GPtrArray *findings, const struct workload_group *workload_group)
{
    g_autoptr(GPtrArray) unsteady_series = g_ptr_array_new();
    for (unsigned i = 0; i < workload_group->series->len; i++) {
        struct series *series = workload_group->series->pdata[i];
        if (series_is_rankable(series) && series_get_steadiness(series) == STEADINESS_NOT_STEADY)
            g_ptr_array_add(unsteady_series, series);
    }
    g_autofree char *counts = format_collector_counts(unsteady_series);
    if (unsteady_series->len)
        strings_add_printf(findings,
                           "Cells not in steady state, whose pauses and latency may be "
                           "understated: %s.",
                           counts);
}

/* Ranks each of the `group_sets`. The rankings of the sets with index i go into `tables[i]`, an
 * array of Ranking, so that throughput and latency share a table. */
static void add_rankings(GPtrArray *findings, GPtrArray *tables, const GPtrArray *group_sets)
{
    for (unsigned i = 0; i < group_sets->len; i++) {
        if (i == tables->len)
            g_ptr_array_add(tables, g_ptr_array_new_with_free_func((GDestroyNotify)ranking_free));
        Ranking *ranking = ranking_new(group_sets->pdata[i]);
        g_ptr_array_add(tables->pdata[i], ranking);
        ranking_add_findings(findings, ranking);
    }
}

static void write_workload_group(Document *document, const struct workload_group *workload_group)
{
    g_autoptr(GroupSelection) selection = group_selection_new(workload_group);
    g_autoptr(GPtrArray) closed_loop_sets = ranking_partition_groups(selection->closed_loop_groups);
    g_autoptr(GPtrArray) open_loop_sets = ranking_partition_groups(selection->all_open_loop_groups);
    g_autoptr(GPtrArray) findings = strings_new();
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    add_rankings(findings, tables, closed_loop_sets);
    add_rankings(findings, tables, open_loop_sets);
    overhead_add_workload_finding(findings, selection);
    if (selection->closed_loop_group)
        add_hotspot_finding(findings, selection->closed_loop_group);
    add_failure_findings(findings, workload_group,
                         comparison_groups_choose_percentile(selection->all_open_loop_groups));
    add_steadiness_finding(findings, workload_group);
    if (findings->len == 0)
        return;
    g_autofree char *title = format_workload_group_title(selection->config);
    document_add_heading(document, 3, "%s", title);
    document_add_list(document, findings);
    for (unsigned i = 0; i < tables->len; i++)
        rankings_write_table(document, tables->pdata[i]);
}

void findings_write(Document *document, const Results *results)
{
    size_t trial_count = 0;
    for (unsigned i = 0; i < results->series->len; i++)
        trial_count += series_count_forks(results->series->pdata[i]);
    document_add_heading(document, 2, "Findings");
    document_add_paragraph(
        document,
        "From %zu trial%s in %u cell%s. Intervals are at 95%%, across forks, and a figure over "
        "several heaps is their geometric mean. Every collector of a tier leads every collector of "
        "a later tier; one that overlaps several tiers has their range. Epsilon and jemalloc "
        "collect nothing, so they are not ranked.",
        trial_count, get_plural_suffix(trial_count), results->series->len,
        get_plural_suffix(results->series->len));
    g_autoptr(GPtrArray) warnings = warnings_describe_series(results->series);
    document_add_list(document, warnings);
    const GPtrArray *groups = results->workload_groups;
    for (unsigned i = 0; i < MIN(groups->len, MAX_WORKLOAD_GROUPS); i++)
        write_workload_group(document, groups->pdata[i]);
    if (groups->len > MAX_WORKLOAD_GROUPS)
        document_add_paragraph(
            document,
            "That is the first %d of %u workloads and parameters; --cell chooses among the others.",
            MAX_WORKLOAD_GROUPS, groups->len);
}
