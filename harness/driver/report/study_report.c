#include "report/study_report.h"

#include "render/gnuplot.h"
#include "report/collector_style.h"
#include "report/counter_table.h"
#include "report/duration_plots.h"
#include "report/figures.h"
#include "report/findings.h"
#include "report/formatters.h"
#include "report/overhead_findings.h"
#include "report/provenance.h"
#include "report/selection.h"
#include "report/series_table.h"
#include "report/summary.h"
#include "report/titles.h"
#include "util/diagnostics.h"
#include "util/strings.h"

/* Once a page has PLOT_COUNT_LIMIT plots, further workload groups get none. */
enum { PLOT_COUNT_LIMIT = 150, MAX_SCALING_PLOTS = 12 };

static struct text format_safepoint_time(const struct series *series)
{
    return format_decimal_percent(
        series_compute_time_fraction(series, MEASUREMENT(to_safepoint_ms)));
}

static struct text format_stalled_time(const struct series *series)
{
    return format_decimal_percent(
        series_compute_time_fraction(series, MEASUREMENT(stalls.total_ms)));
}

static struct text format_concurrent_cpu(const struct series *series)
{
    return format_decimal_percent(
        series_divide_means(series, MEASUREMENT(concurrent_cpu_s), MEASUREMENT(seconds)));
}

static struct text format_promoted_fraction(const struct series *series)
{
    return format_decimal_percent(
        series_divide_means(series, MEASUREMENT(promoted_bytes), MEASUREMENT(allocated_bytes)));
}

static struct text format_moved_fraction(const struct series *series)
{
    return format_decimal_percent(
        series_divide_means(series, MEASUREMENT(moved_bytes), MEASUREMENT(allocated_bytes)));
}

static struct text format_live_bytes(const struct series *series)
{
    return format_optional_bytes(series_estimate_mean(series, MEASUREMENT(live_bytes)).value);
}

static struct text format_metadata_bytes(const struct series *series)
{
    return format_optional_bytes(series_estimate_mean(series, MEASUREMENT(metadata_bytes)).value);
}

static struct text format_min_heap(const struct series *series)
{
    return format_optional_bytes(series_find_min_heap_bytes(series));
}

static const struct series_column COST_COLUMNS[] = {
    {"collector", series_format_label, COLUMN_LEFT_ALIGNED},
    {"time\npaused", series_format_paused_time, 0},
    {"to\nsafepoint", format_safepoint_time, 0},
    {"stalled", format_stalled_time, 0},
    {"concurrent\nCPU", format_concurrent_cpu, 0},
    {"lost to\nmachine", series_format_machine_gaps, 0},
    {"bytes\npromoted", format_promoted_fraction, 0},
    {"bytes\nmoved", format_moved_fraction, 0},
    {"live", format_live_bytes, 0},
    {"metadata", format_metadata_bytes, 0},
};

static const struct series_column MIN_HEAP_COLUMNS[] = {
    {"collector", series_format_collector, COLUMN_LEFT_ALIGNED},
    {"flags", series_format_chosen_flags, COLUMN_LEFT_ALIGNED},
    {"minimum heap", format_min_heap, 0},
};

static void add_timeline_plots(Page *page, const GPtrArray *group)
{
    bool is_section_open = false;
    for (unsigned i = 0; i < MIN(group->len, MAX_DISPLAYED_SERIES); i++) {
        const struct series *series = group->pdata[i];
        if (!series->timeline)
            continue;
        if (!is_section_open && page->markup == MARKUP_HTML) {
            document_begin_collapsible(page->document,
                                       "Heap occupancy over time, for each collector");
            is_section_open = true;
        }
        page_add_plot(page, timeline_plot_new(series->timeline, series_get_plot_style(series)),
                      "Occupancy of %s: %s", series_format_label(series).text,
                      figures_describe_group(group).text);
    }
    if (is_section_open)
        document_end_collapsible(page->document);
}

static void add_plots(Page *page, const GroupSelection *selection)
{
    const GPtrArray *closed_loop = selection->closed_loop_group;
    const GPtrArray *open_loop = selection->open_loop_group;
    if (closed_loop)
        figures_add_throughput(page, closed_loop);
    figures_add_trade_off(page, selection);
    if (open_loop)
        figures_add_distribution(page, open_loop, HISTOGRAM_LATENCY);
    figures_add_latency_by_load(page, selection);
    figures_add_overhead(page, selection, COST_WALL);
    figures_add_overhead(page, selection, COST_CPU);
    const GPtrArray *group = closed_loop ? closed_loop : open_loop;
    if (!group)
        return;
    figures_add_distribution(page, group, HISTOGRAM_PAUSES);
    figures_add_distribution(page, group, HISTOGRAM_STALLS);
    figures_add_utilisation(page, group);
    figures_add_footprint(page, group);
    figures_add_phases(page, group);
    add_timeline_plots(page, group);
}

static void write_min_heap_table(Document *document, const struct workload_group *workload_group)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_autoptr(GHashTable) seen_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < workload_group->series->len; i++) {
        struct series *series = workload_group->series->pdata[i];
        if (series->config.probe == PROBE_MINHEAP &&
            g_hash_table_add(seen_keys, config_make_key(&series->config, KEY_COLLECTOR)))
            g_ptr_array_add(rows, series);
    }
    if (rows->len == 0)
        return;
    document_add_heading(document, 3, "Minimum heaps");
    series_table_write(document, MIN_HEAP_COLUMNS, G_N_ELEMENTS(MIN_HEAP_COLUMNS), rows);
}

static void write_tables(Document *document, const GroupSelection *selection)
{
    g_autoptr(GPtrArray) groups = workload_group_list_comparison_groups(selection->workload_group);
    for (unsigned i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        document_add_heading(document, 3, "%s", figures_describe_group(group).text);
        summary_write_table(document, group, SUMMARY_WITH_OVERHEAD);
        series_table_write_notes(document, group);
        counter_table_write(document, group);
    }
    const GPtrArray *closed_loop = selection->closed_loop_group;
    if (closed_loop && closed_loop->len <= MAX_DISPLAYED_SERIES) {
        document_add_heading(document, 3, "Where the time went: %s",
                             figures_describe_group(closed_loop).text);
        series_table_write(document, COST_COLUMNS, G_N_ELEMENTS(COST_COLUMNS), closed_loop);
    }
    write_min_heap_table(document, selection->workload_group);
}

static void write_workload_group(Page *page, const struct workload_group *workload_group)
{
    g_autoptr(GroupSelection) selection = group_selection_new(workload_group);
    g_autofree char *title = format_workload_group_title(selection->config);
    document_add_heading(page->document, 2, "%s", title);
    size_t earlier_plot_count = page_get_plot_count(page);
    if (page_has_plot_output(page) && earlier_plot_count < PLOT_COUNT_LIMIT)
        add_plots(page, selection);
    else if (page_has_plot_output(page))
        print_notice("only the first workloads have plots; --cell chooses among the others");
    /* In HTML, the tables are collapsed only if the section has plots to show instead. */
    bool is_collapsed = page->markup == MARKUP_MARKDOWN ||
                        (page_get_plot_count(page) > earlier_plot_count && gnuplot_is_installed());
    if (is_collapsed)
        document_begin_collapsible(page->document, "Tables");
    write_tables(page->document, selection);
    if (is_collapsed)
        document_end_collapsible(page->document);
}

static int compare_thread_counts(const void *left, const void *right)
{
    int64_t a = get_integer(comparison_group_get_config(*(GPtrArray *const *)left)->threads);
    int64_t b = get_integer(comparison_group_get_config(*(GPtrArray *const *)right)->threads);
    return (a > b) - (a < b);
}

/* Each item is an array of closed-loop comparison groups that differ only in `threads`, which is
 * present. */
static GPtrArray *collect_scaling_sets(const Results *results)
{
    GPtrArray *sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) sets_by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < results->comparison_groups->len; i++) {
        GPtrArray *group = results->comparison_groups->pdata[i];
        struct trial_config config = *comparison_group_get_config(group);
        if (config_is_open_loop(&config) || config.probe != PROBE_NONE ||
            !is_present(config.threads))
            continue;
        config.threads = ABSENT_INTEGER;
        char *key = config_make_key(&config, KEY_WORKLOAD_GROUP | KEY_HEAP | KEY_LOAD | KEY_LENGTH);
        g_ptr_array_add(find_or_add_group(sets, sets_by_key, key), group);
    }
    return sets;
}

static void add_scaling_plots(Page *page, const Results *results)
{
    g_autoptr(GPtrArray) sets = collect_scaling_sets(results);
    for (unsigned i = 0, plot_count = 0; i < sets->len && plot_count < MAX_SCALING_PLOTS; i++) {
        GPtrArray *groups = sets->pdata[i];
        g_ptr_array_sort(groups, compare_thread_counts);
        if (compare_thread_counts(&groups->pdata[0], &groups->pdata[groups->len - 1]) == 0)
            continue;
        if (plot_count++ == 0 && page->markup == MARKUP_HTML)
            document_add_heading(page->document, 2, "Thread scaling");
        figures_add_scaling(page, groups);
    }
}

void study_report_write_workloads(Page *page, const Results *results)
{
    for (unsigned i = 0; i < results->workload_groups->len; i++)
        write_workload_group(page, results->workload_groups->pdata[i]);
    if (page_has_plot_output(page))
        add_scaling_plots(page, results);
}

void study_report_write(Page *page, const Results *results)
{
    findings_write(page->document, results);
    overhead_write_suites(page, results);
    study_report_write_workloads(page, results);
    provenance_write(page->document, results);
}
