#include "report/suite_overhead.h"

#include "report/eligibility.h"
#include "report/selection.h"
#include "util/strings.h"

static void free_suite(void *data)
{
    Suite *suite = data;
    g_ptr_array_unref(suite->workloads);
    g_ptr_array_unref(suite->omitted_workloads);
    g_array_unref(suite->rows);
    g_free(suite);
}

static double get_heap_multiple(const struct series *series)
{
    return get_number(series->config.basis.heap_multiple);
}

/* Also if it failed. */
static bool is_suite_cell(const struct series *series)
{
    return !isnan(get_heap_multiple(series)) && !series_is_open_loop(series) &&
           series->config.probe == PROBE_NONE && !series_is_baseline(series);
}

static unsigned count_suite_cells(const struct workload_group *workload)
{
    unsigned count = 0;
    for (unsigned i = 0; i < workload->series->len; i++)
        count += is_suite_cell(workload->series->pdata[i]);
    return count;
}

static void select_workloads(Suite *suite, const GPtrArray *workloads)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    unsigned max_count = 0;
    for (unsigned i = 0; i < workloads->len; i++) {
        unsigned count = count_suite_cells(workloads->pdata[i]);
        max_count = MAX(max_count, count);
        g_hash_table_add(names, (char *)workload_group_get_config(workloads->pdata[i])->workload);
    }
    suite->has_repeated_names = g_hash_table_size(names) < workloads->len;
    for (unsigned i = 0; i < workloads->len; i++)
        g_ptr_array_add(2 * count_suite_cells(workloads->pdata[i]) > max_count
                            ? suite->workloads
                            : suite->omitted_workloads,
                        workloads->pdata[i]);
}

static void add_heap_multiple(Suite *suite, double multiple)
{
    unsigned index = 0;
    while (index < suite->heap_count && suite->heap_multiples[index] < multiple)
        index++;
    if (index < suite->heap_count && suite->heap_multiples[index] == multiple)
        return;
    if (suite->heap_count == MAX_SUITE_HEAPS) {
        suite->is_truncated = true;
        return;
    }
    for (unsigned i = suite->heap_count++; i > index; i--)
        suite->heap_multiples[i] = suite->heap_multiples[i - 1];
    suite->heap_multiples[index] = multiple;
}

/* Maps each workload group to the undisturbed series with the most forks at `multiple`. */
static GHashTable *index_series_by_workload(const GPtrArray *series_array, double multiple)
{
    GHashTable *series_by_workload = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < series_array->len; i++) {
        struct series *series = series_array->pdata[i];
        if (get_heap_multiple(series) != multiple || !series_is_rankable(series))
            continue;
        const struct series *other =
            g_hash_table_lookup(series_by_workload, series->workload_group);
        if (!other || other->success_count < series->success_count)
            g_hash_table_insert(series_by_workload, series->workload_group, series);
    }
    return series_by_workload;
}

/* The mean of the bounds holds with more than their 95%: each workload has its whole margin, though
 * the errors of different workloads are independent and partly cancel. */
static void compute_mean(struct suite_point *point, enum cost_kind kind, const GPtrArray *workloads,
                         GHashTable *series_by_workload)
{
    struct overhead log_sum = {0, 0};
    for (unsigned i = 0; i < workloads->len; i++) {
        const struct workload_group *workload = workloads->pdata[i];
        const struct series *series = g_hash_table_lookup(series_by_workload, workload);
        struct overhead overhead =
            series ? series_estimate_overhead(series, kind) : (struct overhead){NAN, NAN};
        log_sum.estimate += log(overhead.estimate);
        log_sum.bound += log(overhead.bound);
        if (isnan(overhead.estimate) && point->missing_counts[kind]++ == 0)
            point->first_missing[kind] = workload_group_get_config(workload);
    }
    point->overheads[kind] = (struct overhead){exp(log_sum.estimate / workloads->len),
                                               exp(log_sum.bound / workloads->len)};
}

/* `series_array` has the suite's cells of one collector configuration. */
static void add_row(Suite *suite, const GPtrArray *series_array)
{
    struct suite_row row = {.series = series_array->pdata[0]};
    for (unsigned i = 0; i < suite->heap_count; i++) {
        g_autoptr(GHashTable) series_by_workload =
            index_series_by_workload(series_array, suite->heap_multiples[i]);
        for (enum cost_kind kind = 0; kind < COST_KIND_COUNT; kind++)
            compute_mean(&row.points[i], kind, suite->workloads, series_by_workload);
    }
    g_array_append_val(suite->rows, row);
}

static Suite *create_suite(const GPtrArray *workloads)
{
    Suite *suite = g_new(Suite, 1);
    *suite = (Suite){.workloads = g_ptr_array_new(),
                     .omitted_workloads = g_ptr_array_new(),
                     .rows = g_array_new(false, false, sizeof(struct suite_row))};
    select_workloads(suite, workloads);
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    for (unsigned workload_index = 0; workload_index < suite->workloads->len; workload_index++) {
        const struct workload_group *workload = suite->workloads->pdata[workload_index];
        for (unsigned i = 0; i < workload->series->len; i++) {
            if (is_suite_cell(workload->series->pdata[i])) {
                g_ptr_array_add(cells, workload->series->pdata[i]);
                add_heap_multiple(suite, get_heap_multiple(workload->series->pdata[i]));
            }
        }
    }
    g_autoptr(GPtrArray) rows = group_series_by_collector_config(&(GPtrArray){(void **)&cells, 1});
    for (unsigned i = 0; i < MIN(rows->len, MAX_DISPLAYED_SERIES); i++)
        add_row(suite, rows->pdata[i]);
    suite->is_truncated = suite->is_truncated || rows->len > MAX_DISPLAYED_SERIES;
    return suite;
}

GPtrArray *suites_collect(const Results *results)
{
    g_autoptr(GPtrArray) machines =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) machines_by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < results->workload_groups->len; i++) {
        struct workload_group *workload = results->workload_groups->pdata[i];
        if (count_suite_cells(workload) == 0)
            continue;
        char *key =
            config_make_key(workload_group_get_config(workload), KEY_MACHINE | KEY_INSTRUMENTS);
        g_ptr_array_add(find_or_add_group(machines, machines_by_key, key), workload);
    }
    GPtrArray *suites = g_ptr_array_new_with_free_func(free_suite);
    for (unsigned i = 0; i < machines->len; i++) {
        Suite *suite = create_suite(machines->pdata[i]);
        if (suite->workloads->len > 1)
            g_ptr_array_add(suites, suite);
        else
            free_suite(suite);
    }
    return suites;
}

static void index_points(const Suite *suite, GHashTable *points_by_series)
{
    g_autoptr(GHashTable) rows_by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < suite->rows->len; i++) {
        struct suite_row *row = &g_array_index(suite->rows, struct suite_row, i);
        g_hash_table_insert(rows_by_key, series_make_collector_key(row->series), row);
    }
    for (unsigned workload_index = 0; workload_index < suite->workloads->len; workload_index++) {
        const struct workload_group *workload = suite->workloads->pdata[workload_index];
        for (unsigned i = 0; i < workload->series->len; i++) {
            struct series *series = workload->series->pdata[i];
            g_autofree char *key = series_make_collector_key(series);
            struct suite_row *row =
                is_suite_cell(series) ? g_hash_table_lookup(rows_by_key, key) : NULL;
            for (unsigned heap_index = 0; row && heap_index < suite->heap_count; heap_index++)
                if (suite->heap_multiples[heap_index] == get_heap_multiple(series))
                    g_hash_table_insert(points_by_series, series, &row->points[heap_index]);
        }
    }
}

GHashTable *suites_index_points(const GPtrArray *suites)
{
    GHashTable *points_by_series = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < suites->len; i++)
        index_points(suites->pdata[i], points_by_series);
    return points_by_series;
}
