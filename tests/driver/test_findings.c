#include "report/formatters.h"
#include "sandbox.h"
#include "stats/tiers.h"

#include <string.h>

#define FINDINGS_OF_STUDY "report '" SOURCE_DIR "/results/study.jsonl'"

/* Three forks in "in", within 0.1% of each other. */
static void append_cell(const char *collector, int heap_multiple, double ops_per_s,
                        const char *fields)
{
    g_autofree char *all_fields =
        g_strdup_printf("'collector': '%s', 'heap_bytes': %d, 'basis': {'heap_multiple': %d}%s%s",
                        collector, heap_multiple << 20, heap_multiple, *fields ? ", " : "", fields);
    append_forks("in", 3, ops_per_s, all_fields);
}

/* Each item of `rates` gives one fork in "in", in a pass of its own. The list ends with 0. */
static void append_passes(const char *collector, const double *rates)
{
    for (int pass = 0; rates[pass]; pass++)
        append_forks("in", 1, rates[pass],
                     text_printf("'collector': '%s', 'fork': %d, 'pass_id': 'p%d'", collector,
                                 pass + 1, pass)
                         .text);
}

static void tier_has_collectors_without_a_lead(void **state G_GNUC_UNUSED)
{
    append_cell("serial", 1, 100, "");
    append_cell("g1", 1, 200, "");
    append_cell("zgc", 1, 200.1, "");
    append_cell("epsilon", 1, 900, "");
    const char *output = capture_stdout("report in");
    assert_contains(output,
                    "Throughput at a heap of 1m (1x): zgc and g1 lead serial by at least 1.99x.");
    assert_contains(output, "zgc 1 201 ±0.2% g1 1 200 ±0.2% serial 2 100 ±0.2%");
}

static void insignificant_difference_gives_no_lead(void **state G_GNUC_UNUSED)
{
    append_cell("serial", 1, 100, "");
    append_cell("g1", 1, 100.1, "");
    assert_contains(capture_stdout("report in"),
                    "from g1 (100 ops/s) to serial (100 ops/s), but no lead is significant");
}

static void one_fork_gives_no_tiers(void **state G_GNUC_UNUSED)
{
    append_forks("in", 1, 100, "");
    append_forks("in", 1, 500, "'collector': 'g1'");
    assert_contains(capture_stdout("report in"),
                    "one fork gives no interval, so there are no tiers");
    append_forks("in", 3, 300, "'collector': 'cms'");
    append_forks("in", 3, 150, "'collector': 'zgc'");
    assert_contains(capture_stdout("report in"),
                    "cms leads zgc by at least 1.99x. One fork gives no tier to g1 and serial.");
}

static void drift_between_passes_does_not_hide_a_lead(void **state G_GNUC_UNUSED)
{
    append_passes("serial", (double[]){100, 200, 150, 0});
    append_passes("g1", (double[]){110.1, 220, 165, 0});
    assert_contains(capture_stdout("report in"), "g1 leads serial by at least 1.09x.");
}

static void overlapping_collector_has_a_range_of_tiers(void **state G_GNUC_UNUSED)
{
    append_passes("serial", (double[]){100, 100.1, 100, 0});
    append_passes("cms", (double[]){60, 240, 150, 0});
    append_passes("g1", (double[]){200, 200, 200.1, 0});
    const char *output = capture_stdout("report in");
    assert_matches(
        output,
        "g1 leads serial by at least 1.99x; cms could not be separated from the first tier");
    assert_matches(output, "g1 1 200 \\S+ cms 1–2 150 \\S+ serial 2 100");
}

static void assert_tiers_are_supported(const struct tiers *tiers, const item_set *led_sets,
                                       unsigned item)
{
    struct tier_range range = tiers->ranges[item];
    assert_int_equal(range.first == range.last,
                     item_set_contains(tiers->members[range.first], item));
    if (range.first == range.last)
        assert_int_equal(led_sets[item] & tiers->members[range.first], 0);
    for (unsigned tier = range.last + 1; tier < tiers->count; tier++)
        assert_int_equal(tiers->members[tier] & ~led_sets[item], 0);
    for (unsigned tier = 0; tier < range.first; tier++)
        for (unsigned other = 0; other < MAX_TIERED_ITEMS; other++)
            if (item_set_contains(tiers->members[tier], other))
                assert_true(item_set_contains(led_sets[other], item));
}

static void every_relation_of_five_items_gives_supported_tiers(void **state G_GNUC_UNUSED)
{
    enum { ITEM_COUNT = 5, PAIR_COUNT = ITEM_COUNT * (ITEM_COUNT - 1) / 2 };
    for (unsigned relation = 0; relation < 1U << PAIR_COUNT; relation++) {
        item_set led_sets[MAX_TIERED_ITEMS] = {0};
        for (unsigned i = 0, pair = 0; i < ITEM_COUNT; i++)
            for (unsigned j = i + 1; j < ITEM_COUNT; j++)
                led_sets[i] |= (relation >> pair++ & 1) << j;
        struct tiers tiers = tiers_assign(led_sets, item_set_from_index(ITEM_COUNT) - 1);
        assert_int_equal(tiers.count > 1, relation != 0);
        for (unsigned item = 0; item < ITEM_COUNT; item++)
            assert_tiers_are_supported(&tiers, led_sets, item);
    }
}

static void ranking_combines_heaps_and_names_a_reversal(void **state G_GNUC_UNUSED)
{
    static const double G1_RATES[] = {50, 90, 6000};
    for (int i = 0; i < 3; i++) {
        append_cell("serial", i + 1, 100, "");
        append_cell("g1", i + 1, G1_RATES[i], "");
    }
    const char *output = capture_stdout("report in");
    assert_contains(output, "over heaps of 1x, 2x and 3x: g1 leads serial by at least 2.99x.");
    assert_matches(output, "g1 leads serial by at least 59.\\dx in a heap of 3x, but serial leads "
                           "g1 by at least 1.99x in a heap of 1x");
}

static void failed_heap_is_left_out_for_every_collector(void **state G_GNUC_UNUSED)
{
    for (int heap = 1; heap <= 3; heap++) {
        append_cell("serial", heap, heap == 1 ? 1 : 200, "");
        append_cell("g1", heap, 100, heap == 1 ? "'status': 'out-of-memory'" : "");
        append_cell("zgc", heap, 900, heap < 3 ? "'throttled_ms': 5" : "");
        append_cell("cms", heap, 50, "");
        append_cell("parallel", heap, 50, "");
    }
    const char *output = capture_stdout("report in");
    assert_contains(output, "over heaps of 2x and 3x: serial leads g1 by at least 1.99x");
    assert_contains(output, "That leaves out 1 heap at which a collector has no usable result. Too "
                            "few usable results to rank: zgc.");
    assert_contains(output, "Cells marked out-of-memory: g1 (1x).");
    assert_contains(output, "Cells marked throttled: zgc (1x and 2x).");
}

static void collectors_without_a_common_load_have_separate_rankings(void **state G_GNUC_UNUSED)
{
    append_cell("serial", 1, 9, "'rate': 9, 'latency': {'p999_ms': 8}");
    append_cell("g1", 1, 9, "'rate': 9, 'latency': {'p999_ms': 2}");
    append_cell("cms", 1, 7, "'rate': 7, 'latency': {'p999_ms': 3}");
    append_cell("zgc", 1, 7, "'rate': 7, 'latency': {'p999_ms': 1}");
    const char *output = capture_stdout("report in");
    assert_contains(output, "9.00 ops/s: g1 leads serial by at least 4.00x.");
    assert_contains(output, "7.00 ops/s: zgc leads cms by at least 3.00x.");
}

static void warnings_and_unsteady_cells_are_stated(void **state G_GNUC_UNUSED)
{
    append_cell("serial", 1, 100, "'warnings': ['busy-machine']");
    append_cell("g1", 1, 200, "'steady_state': 'too-short'");
    const char *output = capture_stdout("report in");
    assert_contains(output, "(busy-machine) in 3 of 6 trials, of serial");
    assert_contains(output, "whose pauses and latency may be understated: g1 (1).");
}

static void only_plots_of_delays_name_unsteady_cells(void **state G_GNUC_UNUSED)
{
    append_cell("g1", 1, 200, "'steady_state': 'too-short', 'mmu': {'1': 0.5, '2': 0.6}");
    run_gclab(0, "report in -o page.html");
    assert_contains(read_file("page.html"), "Throughput: trees, heap 1m (1x)<");
    assert_contains(read_file("page.html"), "fork: trees, heap 1m (1x); not in steady state: g1<");
}

static void hotspot_ratio_has_only_its_own_interval(void **state G_GNUC_UNUSED)
{
    append_passes("g1", (double[]){150, 300, 225, 0});
    append_passes("hotspot:g1", (double[]){100, 200, 150, 0});
    assert_contains(capture_stdout("report in"),
                    "same collector, at a heap of 1m: g1 1.50x (1.50–1.50).");
}

/* An operation takes 1 s outside pauses, and `overhead` seconds in all. */
static void append_overhead(const char *collector, const char *workload, int heap_multiple,
                            double overhead)
{
    append_cell(collector, heap_multiple, 1 / overhead,
                text_printf("'workload': '%s', 'ops': 1, 'seconds': %g, 'pauses': {'total_ms': %g}",
                            workload, overhead, 1000 * (overhead - 1))
                    .text);
}

static void suite_mean_is_geometric_and_needs_every_workload(void **state G_GNUC_UNUSED)
{
    for (int heap = 2; heap <= 3; heap++) {
        append_overhead("serial", "cache", heap, heap == 2 ? 2 : 1);
        append_overhead("serial", "queue", heap, heap == 2 ? 8 : 4);
        append_overhead("g1", "cache", heap, 3);
    }
    append_cell("g1", 2, 0, "'workload': 'queue', 'status': 'out-of-memory'");
    append_overhead("g1", "queue", 3, 12);
    append_overhead("serial", "splay", 3, 50);
    const char *output = capture_stdout("report in --plots plots");
    assert_contains(output, "the geometric mean over cache and queue.");
    assert_contains(output, "serial ≥4.00x ≥2.00x g1 - ≥6.00x");
    assert_contains(
        output,
        "at least 4.00x at a heap of 2x, and 2.00x (serial) to 6.00x (g1) at a heap of 3x.");
    assert_contains(output, "there is none for g1 at 2x (queue).");
    assert_contains(output, "Left out, with too few collectors or heaps: splay.");
    assert_contains(
        read_file("plots/01-overhead-in-wall-time-the-geometric-mean-over-2-workloads.tsv"),
        "2\t4\t4\t4\n3\t2\t2\t2\n");
}

static void plots_of_two_noisy_forks_have_positive_bounds(void **state G_GNUC_UNUSED)
{
    for (int i = 0; i < 4; i++)
        append_forks("in", 1, i % 2 ? 100 : 150,
                     text_printf("'heap_bytes': %d, 'fork': %d, 'ops': %d, 'seconds': 1, 'pauses': "
                                 "{'total_ms': 500}",
                                 (1 + i / 2) << 20, 1 + i % 2, i % 2 ? 100 : 150)
                         .text);
    assert_contains(capture_stdout("report in --plots plots"), "serial 2 125 9.86–1.59 k");
    assert_matches(read_file("plots/01-throughput-trees-heap-2m.tsv"),
                   "^125.125\t0\t9.8\\d+\t158\\d");
    assert_matches(read_file("plots/02-overhead-in-wall-time-against-heap-size-trees.tsv"),
                   "^1\t1\t1\t2$");
}

static void interval_is_a_margin_only_while_nearly_symmetric(void **state G_GNUC_UNUSED)
{
    assert_string_equal(format_interval((struct interval){100, 95.2, 105}, format_rate).text,
                        "±4.9%");
    assert_string_equal(format_interval((struct interval){2e6, 1e6, 4e6}, format_rate).text,
                        "1.00 M–4.00 M");
    assert_string_equal(format_interval((struct interval){1, 0, INFINITY}, format_rate).text,
                        "unbounded");
    assert_string_equal(format_interval((struct interval){1, NAN, NAN}, format_rate).text, "");
    assert_string_equal(format_ratio_interval((struct interval){2, 2e-4, 2e4}).text,
                        "2.00x (unbounded)");
    assert_string_equal(format_min_ratio(1.999).text, "1.99x");
    assert_string_equal(format_min_ratio(1.15).text, "1.15x");
}

static void reference_study_separates_every_ranking(void **state G_GNUC_UNUSED)
{
    const char *output = capture_stdout(FINDINGS_OF_STUDY);
    assert_matches(output,
                   "(Throughput over heaps of [^:]+: [a-z0-9, ]+ leads? .*?){4}Lower-bound");
    assert_null(strstr(output, "no lead is significant"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(tier_has_collectors_without_a_lead),
        sandbox_test(insignificant_difference_gives_no_lead),
        sandbox_test(one_fork_gives_no_tiers),
        sandbox_test(drift_between_passes_does_not_hide_a_lead),
        sandbox_test(overlapping_collector_has_a_range_of_tiers),
        cmocka_unit_test(every_relation_of_five_items_gives_supported_tiers),
        sandbox_test(ranking_combines_heaps_and_names_a_reversal),
        sandbox_test(failed_heap_is_left_out_for_every_collector),
        sandbox_test(collectors_without_a_common_load_have_separate_rankings),
        sandbox_test(warnings_and_unsteady_cells_are_stated),
        sandbox_test(only_plots_of_delays_name_unsteady_cells),
        sandbox_test(hotspot_ratio_has_only_its_own_interval),
        sandbox_test(suite_mean_is_geometric_and_needs_every_workload),
        sandbox_test(plots_of_two_noisy_forks_have_positive_bounds),
        cmocka_unit_test(interval_is_a_margin_only_while_nearly_symmetric),
        sandbox_test(reference_study_separates_every_ranking),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
