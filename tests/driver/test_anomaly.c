#include "report/anomaly.h"
#include "sandbox.h"
#include "util/text.h"

#include <gclab/size.h>
#include <sched.h>
#include <string.h>

/* One second of a trial with a young generation of 1 GiB, which allocates 1 G objects a second
 * while it is not paused. */
static void add_trial(Results *results, const char *collector, const char *variant, int heap_gib,
                      double pause_ms)
{
    enum { PAUSE_COUNT = 10 };
    double paused_ms = PAUSE_COUNT * pause_ms;
    g_autoptr(TrialRecord) record = parse_record(
        "{'collector': '%s', 'workload': 'alloc', 'variant': '%s', 'flags': ['%s'], 'status': 'ok',"
        "'heap_bytes': %.0f, 'young_bytes': %.0f, 'seconds': 1, 'ops_per_s': %f,"
        "'pauses': {'count': %d, 'total_ms': %f}, 'collections': {'young': %d},"
        "'phases_ms': {'Scan Cards': %f}, 'counters': {'scanned_decks': %d}}",
        collector, variant, variant, heap_gib * (double)GC_GIB, (double)GC_GIB,
        1e6 * (1000 - paused_ms), PAUSE_COUNT, paused_ms, PAUSE_COUNT, paused_ms / 4,
        3 * PAUSE_COUNT);
    results_add(results, record);
}

/* The parameters are mean pauses. The result is on one line, so that a phrase is found wherever it
 * was wrapped. */
static char *format_report(double published_ms, double variant_ms, double parallel_ms)
{
    g_autoptr(Results) results = results_new();
    add_trial(results, "hotspot:parallel", ANOMALY_PUBLISHED, 8, parallel_ms);
    add_trial(results, "hotspot:cms", ANOMALY_PUBLISHED, 8, published_ms);
    add_trial(results, "hotspot:cms", ANOMALY_SMALL_HEAP, 2, variant_ms);
    add_trial(results, "hotspot:cms", ANOMALY_LONG_STRIDE, 8, variant_ms);
    add_trial(results, "cms", ANOMALY_PUBLISHED, 8, 0.4);
    g_autofree char *report = anomaly_format_report(results);
    g_auto(GStrv) words = g_regex_split_simple("\\s+", report, 0, 0);
    return g_strjoinv(" ", words);
}

static void conclusions_are_computed_from_pauses(void **state G_GNUC_UNUSED)
{
    g_autofree char *report = format_report(40, 4, 1);
    assert_contains(report, "10.0 times a second, for 40.0 ms each, so it is paused 40.0%");
    assert_contains(report, "reaches 61% of its rate, and pauses account for 100%");
    assert_contains(report, "each GiB of old generation adds 6.00 ms");
    assert_contains(report, "at least 90% of the pause");
    assert_contains(report, "3.00 decks in a pause");
    assert_contains(report, "takes 0.100 ms, or 25% of the pause");
    assert_contains(report, "pause is 100 times as long as ours");
}

static void insignificant_effects_are_not_reported_as_causes(void **state G_GNUC_UNUSED)
{
    g_autofree char *report = format_report(2, 2, 3);
    assert_contains(report, "the anomaly does not show here");
    assert_contains(report, "does not clearly lengthen");
    assert_contains(report, "no clear part of the pause");
    assert_null(strstr(report, "each GiB"));
}

static void only_own_variants_run_without_jvm(void **state G_GNUC_UNUSED)
{
    hide_java_and_gnuplot();
    use_fake_runners("cms serial");
    /* On one CPU, HotSpot's default young generation is 83 MiB. */
    struct text command =
        text_printf("reproduce cms-anomaly --heap 384m -f 1 -o out/ --cpus %d", sched_getcpu());
    const char *report = run_gclab(0, command.text)->output;
    assert_contains(report, "HotSpot's CMS was not measured");
    assert_string_equal(read_fields("out/cms-anomaly.jsonl", "variant"),
                        "published small-heap large-young");
    assert_string_equal(read_fields("out/cms-anomaly.jsonl", "heap_bytes"),
                        "402653184 174063616 402653184");
    assert_matches(read_fields("out/cms-anomaly.jsonl", "flags"), "-Xmn83m.*-Xmn83m.*-Xmn128m");
}

static void unsupported_options_are_usage_errors(void **state G_GNUC_UNUSED)
{
    use_fake_runners("cms");
    assert_usage_error("reproduce cms-anomaly -c cms", "a fixed set of collectors");
    assert_usage_error("reproduce cms-anomaly --heap 1m", "try --heap 32m");
    assert_usage_error("reproduce cms-anomaly --java missing/java", "missing/java");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conclusions_are_computed_from_pauses),
        cmocka_unit_test(insignificant_effects_are_not_reported_as_causes),
        sandbox_test(only_own_variants_run_without_jvm),
        sandbox_test(unsupported_options_are_usage_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
