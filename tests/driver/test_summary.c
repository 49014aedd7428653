#include "report/summary.h"
#include "results/overhead.h"
#include "sandbox.h"

#include <string.h>

/* Each item of `overrides` gives one record, as the fields in which it differs from a default. */
static char *format_summary(enum summary_extent extent, const char *const *overrides)
{
    g_autoptr(Results) results = results_new();
    for (; *overrides; overrides++) {
        g_autoptr(json_t) json =
            parse_json("{'collector': 'serial', 'workload': 'trees', 'params': {'depth': 4},"
                       "'heap_bytes': 1048576, 'threads': 1, 'status': 'ok', 'ops': 100,"
                       "'seconds': 2.0}");
        assert_int_equal(json_object_update_new(json, parse_json("{%s}", *overrides)), 0);
        g_autoptr(TrialRecord) record = decode_record(json);
        results_add(results, record);
    }
    return summary_format_tables(results, extent);
}

#define FORMAT_SUMMARY(...) format_summary(SUMMARY_PLAIN, (const char *const[]){__VA_ARGS__, NULL})

static void interval_is_computed_from_forks_not_iterations(void **state G_GNUC_UNUSED)
{
    g_autofree char *table = FORMAT_SUMMARY("'ops_per_s': 9e6, 'iterations': [1, 17999999]",
                                            "'ops_per_s': 10e6", "'ops_per_s': 11e6");
    assert_contains(table, "trees (depth=4), heap 1m, 1 thread\n");
    assert_matches(table, "^serial +3 +10.0 M +7.80 M–12.8 M$");
}

static void row_shows_gc_costs_and_throughput(void **state G_GNUC_UNUSED)
{
    g_autofree char *table = FORMAT_SUMMARY(
        "'ops_per_s': 50, 'gc_cpu_s': 0.5, 'pauses': {'count': 4, 'total_ms': 10, 'max_ms': 7},"
        "'stalls': {'count': 1, 'max_ms': 300}, 'checksum': '00000000000000ab'");
    assert_matches(table, "^serial +1 +50.0 +25.0% +4 +2.50 +7.00 +1 +300 +00000000000000ab$");
}

static void longest_round_is_median_over_forks(void **state G_GNUC_UNUSED)
{
    g_autofree char *table = FORMAT_SUMMARY("'ops_per_s': 50, 'longest_round_ms': 900",
                                            "'ops_per_s': 50, 'longest_round_ms': 2",
                                            "'ops_per_s': 50, 'longest_round_ms': 7");
    assert_matches(table, "longest\n.* round ms\nserial .* 7.00$");
}

static void hotspot_ratio_is_shown_with_both_allocation_sizes(void **state G_GNUC_UNUSED)
{
    g_autofree char *table =
        FORMAT_SUMMARY("'ops_per_s': 50, 'allocated_bytes': 800",
                       "'collector': 'hotspot:serial', 'ops_per_s': 20, 'allocated_bytes': 1600");
    assert_matches(table, "^serial +1 +50.0 +8.00 +16.0 +2.50x$");
}

static void different_heaps_have_no_ratio(void **state G_GNUC_UNUSED)
{
    g_autofree char *table = FORMAT_SUMMARY(
        "'ops_per_s': 50", "'collector': 'hotspot:serial', 'ops_per_s': 20, 'heap_bytes': 4096");
    assert_contains(table, "heap 4k");
    assert_null(strstr(table, "ratio"));
}

static void different_builds_are_never_pooled(void **state G_GNUC_UNUSED)
{
    g_autofree char *table = FORMAT_SUMMARY("'ops_per_s': 10, 'build': {'commit': 'a'}",
                                            "'ops_per_s': 30, 'build': {'commit': 'b'}");
    assert_matches(table, "^serial +a +1 +10.0\nserial +b +1 +30.0$");
}

static void failures_are_shown_and_never_averaged(void **state G_GNUC_UNUSED)
{
    g_autofree char *table =
        FORMAT_SUMMARY("'ops_per_s': 10", "'status': 'crashed', 'message': 'oops'",
                       "'collector': 'g1', 'status': 'timeout'");
    assert_matches(table, "^serial +1/2 +10.0\ng1 +0/1 +timeout$");
    assert_contains(table, "serial: crashed in 1 of 2 forks: oops");
    assert_contains(table, "g1: timeout in 1 of 1 forks\n");
}

static void trending_fork_is_reported(void **state G_GNUC_UNUSED)
{
    g_autofree char *table = FORMAT_SUMMARY("'ops_per_s': 25, 'iterations': [10, 20, 31, 40]",
                                            "'ops_per_s': 25, 'iterations': [25, 24, 26, 25]");
    assert_contains(table, "serial: iterations still trend in 1 of 2 forks");
    g_autofree char *drifting = FORMAT_SUMMARY("'ops_per_s': 25, 'iterations': [10, 20, 31, 40]",
                                               "'ops_per_s': 25, 'iterations': [40, 31, 20, 10]",
                                               "'ops_per_s': 25, 'iterations': [25, 24, 26, 25]");
    assert_null(strstr(drifting, "trend"));
}

static void distinct_checksums_are_all_shown(void **state G_GNUC_UNUSED)
{
    g_autofree char *table =
        FORMAT_SUMMARY("'ops_per_s': 1, 'checksum': 'aa'", "'ops_per_s': 1, 'checksum': 'bb'");
    assert_contains(table, "aa or bb");
}

/* The expected values are those of the example in Cai et al. */
static void overhead_is_relative_to_min_cost_excluding_pauses(void **state G_GNUC_UNUSED)
{
    g_autoptr(Results) results = results_new();
    static const double TOTAL_S[] = {108.33, 108.12, 218.72}, PAUSED_S[] = {4.46, 2.75, 0.03},
                        EXPECTED_OVERHEADS[] = {1.043, 1.041, 2.106};
    for (int i = 0; i < 3; i++) {
        /* Each record has a different `heap_bytes` and `ops`. */
        double ops = i + 1;
        g_autoptr(TrialRecord) record = parse_record(
            "{'collector': 'serial', 'workload': 'trees', 'status': 'ok', 'heap_bytes': %d,"
            "'ops': %.0f, 'seconds': %f, 'pauses': {'total_ms': %f}, 'cpu_s': %f, 'gc_cpu_s': %f}",
            i + 1, ops, ops * TOTAL_S[i], ops * PAUSED_S[i] * 1000, ops * TOTAL_S[2 - i],
            ops * PAUSED_S[2 - i]);
        results_add(results, record);
    }
    for (int i = 0; i < 3; i++) {
        const struct series *series = results->series->pdata[i];
        assert_float_equal(series_estimate_overhead(series, COST_WALL).estimate,
                           EXPECTED_OVERHEADS[i], 0.0005);
        assert_float_equal(series_estimate_overhead(series, COST_CPU).estimate,
                           EXPECTED_OVERHEADS[2 - i], 0.0005);
    }
}

static void hotspot_has_separate_min_cost(void **state G_GNUC_UNUSED)
{
    g_autofree char *table = format_summary(
        SUMMARY_WITH_OVERHEAD,
        (const char *[]){
            "'ops_per_s': 50, 'pauses': {'total_ms': 1000}",
            "'ops_per_s': 10, 'ops': 20, 'collector': 'hotspot:g1', 'pauses': {'total_ms': 400}",
            NULL});
    assert_matches(table, "^serial .* ~2.00x\nhotspot:g1 .* ~1.25x$");
}

static void percentile_shows_interval_insufficiency_or_overload(void **state G_GNUC_UNUSED)
{
    g_autofree char *table =
        FORMAT_SUMMARY("'ops_per_s': 9, 'rate': 9, 'latency': {'p50_ms': 1, 'p999_ms': 4}",
                       "'ops_per_s': 9, 'rate': 9, 'latency': {'p50_ms': 1.1, 'p999_ms': 4, "
                       "'insufficient': ['p999_ms']}",
                       "'ops_per_s': 5, 'rate': 9, 'collector': 'g1', 'latency': {'p50_ms': 80, "
                       "'overloaded': true}");
    assert_contains(table, "1 thread, at 9.00 ops/s\n");
    assert_matches(table, "^serial +2 +9.00 +1.05 \\(0.57–1.9\\) +- +4.00\\? ");
    assert_matches(table, "^g1 +1 +5.00 +overload +overload +overload$");
    assert_contains(table, "? insufficient: under 100 samples");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interval_is_computed_from_forks_not_iterations),
        cmocka_unit_test(row_shows_gc_costs_and_throughput),
        cmocka_unit_test(longest_round_is_median_over_forks),
        cmocka_unit_test(hotspot_ratio_is_shown_with_both_allocation_sizes),
        cmocka_unit_test(different_heaps_have_no_ratio),
        cmocka_unit_test(different_builds_are_never_pooled),
        cmocka_unit_test(failures_are_shown_and_never_averaged),
        cmocka_unit_test(trending_fork_is_reported),
        cmocka_unit_test(distinct_checksums_are_all_shown),
        cmocka_unit_test(overhead_is_relative_to_min_cost_excluding_pauses),
        cmocka_unit_test(hotspot_has_separate_min_cost),
        cmocka_unit_test(percentile_shows_interval_insufficiency_or_overload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
