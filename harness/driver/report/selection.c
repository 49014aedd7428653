#include "report/selection.h"

#include "results/header_layout.h"
#include "util/strings.h"

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

static int compare_heaps_then_rates(const void *left, const void *right)
{
    const struct trial_config *a = comparison_group_get_config(*(GPtrArray *const *)left);
    const struct trial_config *b = comparison_group_get_config(*(GPtrArray *const *)right);
    int order = compare_numbers(get_number(a->heap_bytes), get_number(b->heap_bytes));
    return order ? order : compare_numbers(get_number(a->rate), get_number(b->rate));
}

GPtrArray *workload_group_list_comparison_groups(const struct workload_group *workload_group)
{
    GPtrArray *groups = g_ptr_array_new();
    for (unsigned i = 0; i < workload_group->series->len; i++) {
        const struct series *series = workload_group->series->pdata[i];
        if (series == series->comparison_group->pdata[0] && series->config.probe == PROBE_NONE)
            g_ptr_array_add(groups, series->comparison_group);
    }
    return groups;
}

GPtrArray *results_list_comparison_groups(const Results *results)
{
    GPtrArray *groups = g_ptr_array_new();
    for (unsigned i = 0; i < results->workload_groups->len; i++) {
        GPtrArray *sorted =
            workload_group_list_comparison_groups(results->workload_groups->pdata[i]);
        g_ptr_array_sort(sorted, compare_heaps_then_rates);
        g_ptr_array_extend_and_steal(groups, sorted);
    }
    return groups;
}

/* The median one of the `groups` that have the most series; NULL if `groups` is empty. */
static const GPtrArray *choose_representative(const GPtrArray *groups)
{
    g_autoptr(GPtrArray) largest_groups = g_ptr_array_new();
    for (unsigned i = 0, max_series_count = 0; i < groups->len; i++) {
        GPtrArray *group = groups->pdata[i];
        if (group->len > max_series_count)
            g_ptr_array_set_size(largest_groups, 0);
        max_series_count = MAX(max_series_count, group->len);
        if (group->len == max_series_count)
            g_ptr_array_add(largest_groups, group);
    }
    return largest_groups->len ? largest_groups->pdata[largest_groups->len / 2] : NULL;
}

static void filter_by_heap(GPtrArray *groups, optional_integer heap_bytes)
{
    unsigned kept_count = 0;
    for (unsigned i = 0; i < groups->len; i++)
        if (comparison_group_get_config(groups->pdata[i])->heap_bytes.encoded == heap_bytes.encoded)
            groups->pdata[kept_count++] = groups->pdata[i];
    g_ptr_array_set_size(groups, (int)kept_count);
}

GroupSelection *group_selection_new(const struct workload_group *workload_group)
{
    GPtrArray *closed_loops = g_ptr_array_new();
    GPtrArray *open_loops = g_ptr_array_new();
    g_autoptr(GPtrArray) groups = workload_group_list_comparison_groups(workload_group);
    for (unsigned i = 0; i < groups->len; i++) {
        bool is_open_loop = config_is_open_loop(comparison_group_get_config(groups->pdata[i]));
        g_ptr_array_add(is_open_loop ? open_loops : closed_loops, groups->pdata[i]);
    }
    g_ptr_array_sort(closed_loops, compare_heaps_then_rates);
    g_ptr_array_sort(open_loops, compare_heaps_then_rates);
    GPtrArray *all_open_loops = g_ptr_array_copy(open_loops, NULL, NULL);
    if (open_loops->len)
        filter_by_heap(open_loops,
                       comparison_group_get_config(choose_representative(open_loops))->heap_bytes);
    const struct series *first = workload_group->series->pdata[0];
    GroupSelection *selection = g_new(GroupSelection, 1);
    *selection = (GroupSelection){.workload_group = workload_group,
                                  .config = &first->config,
                                  .closed_loop_groups = closed_loops,
                                  .all_open_loop_groups = all_open_loops,
                                  .open_loop_groups = open_loops,
                                  .closed_loop_group = choose_representative(closed_loops),
                                  .open_loop_group = choose_representative(open_loops)};
    return selection;
}

void group_selection_free(GroupSelection *selection)
{
    g_ptr_array_unref(selection->closed_loop_groups);
    g_ptr_array_unref(selection->all_open_loop_groups);
    g_ptr_array_unref(selection->open_loop_groups);
    g_free(selection);
}

enum percentile comparison_group_choose_percentile(const GPtrArray *group)
{
    for (unsigned i = 0; i < group->len; i++) {
        const struct series *series = group->pdata[i];
        if (!series_is_baseline(series) &&
            series_has_insufficient_latency(series, PERCENTILE_999) &&
            !series_has_insufficient_latency(series, PERCENTILE_99))
            return PERCENTILE_99;
    }
    return PERCENTILE_999;
}

enum percentile comparison_groups_choose_percentile(const GPtrArray *groups)
{
    for (unsigned i = 0; i < groups->len; i++)
        if (comparison_group_choose_percentile(groups->pdata[i]) == PERCENTILE_99)
            return PERCENTILE_99;
    return PERCENTILE_999;
}

char *series_make_collector_key(const struct series *series)
{
    const struct trial_config *config = &series->config;
    g_autofree char *key = config_make_key(config, KEY_COLLECTOR | KEY_BUILD);
    return g_strdup_printf(
        "%s %.0f %d", key, series->next_page_variant ? get_number(config->machine.page_bytes) : 0,
        series_has_both_layouts(series) ? header_layout_find(config->flags) : HEADERS_UNSPECIFIED);
}

GPtrArray *group_series_by_collector_config(const GPtrArray *comparison_groups)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) groups_by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned group_index = 0; group_index < comparison_groups->len; group_index++) {
        const GPtrArray *comparison_group = comparison_groups->pdata[group_index];
        for (unsigned i = 0; i < comparison_group->len; i++) {
            struct series *series = comparison_group->pdata[i];
            char *key = series_make_collector_key(series);
            g_ptr_array_add(find_or_add_group(groups, groups_by_key, key), series);
        }
    }
    return groups;
}

GPtrArray *group_series_by_collector_name(const GPtrArray *series_array)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) groups_by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < series_array->len; i++) {
        struct series *series = series_array->pdata[i];
        g_ptr_array_add(
            find_or_add_group(groups, groups_by_name, g_strdup(series->config.collector)), series);
    }
    return groups;
}

const char *series_find_defect(const struct series *series)
{
    if (series->failure_count)
        return TRIAL_STATUS_NAMES[series->failures[0].status];
    if (series_is_throttled(series))
        return "throttled";
    return series_is_overloaded(series) ? "overloaded" : NULL;
}

const char *series_get_mark(const struct series *series, enum percentile percentile)
{
    const char *defect = series_find_defect(series);
    if (defect)
        return defect;
    return series_has_insufficient_latency(series, percentile) ? "insufficient" : NULL;
}

bool series_is_baseline(const struct series *series)
{
    return g_strv_contains((const char *[]){"epsilon", HOTSPOT_PREFIX "epsilon", "jemalloc", NULL},
                           series->config.collector);
}

struct estimate series_estimate_hotspot_ratio(const struct series *series)
{
    const struct series *hotspot = series_find_hotspot_peer(series);
    if (!hotspot)
        return (struct estimate){NAN, NAN, NAN};
    return series_estimate_ratio(series, hotspot, MEASUREMENT(ops_per_s));
}

double series_compute_time_fraction(const struct series *series, struct measurement_ref duration_ms)
{
    return series_divide_means(series, duration_ms, MEASUREMENT(seconds)) / 1000;
}

double series_find_min_heap_bytes(const struct series *series)
{
    const struct trial_config *config = &series->config;
    bool is_base =
        g_str_equal(config->collector, BASE_COLLECTOR) && config->chosen_flags.count == 0;
    double min_bytes = is_base ? get_number(config->basis.min_heap_bytes) : NAN;
    const GPtrArray *probes = series_find_min_heap_probes(series);
    for (unsigned i = 0; probes && i < probes->len; i++) {
        const struct series *probe = probes->pdata[i];
        if (probe->failure_count == 0)
            min_bytes = fmin(min_bytes, get_number(probe->config.heap_bytes));
    }
    return min_bytes;
}
