/* `gclab advise`, on synthetic records and on the published ones. */
#include "common/durations.h"
#include "sandbox.h"
#include "util/text.h"

#include <string.h>

#define STEADY "'steady_state': 'reached'"
#define RESULTS_DIRECTORY SOURCE_DIR "/results/"

/* Asserts the exit status. Returns standard output on one line, until the next call. */
static const char *capture_advice(int expected_status, const char *arguments)
{
    g_autofree char *command = g_strconcat("advise ", arguments, NULL);
    return capture_stdout_with_status(expected_status, command);
}

/* Asserts the exit status. */
static json_t *capture_json(int expected_status, const char *arguments)
{
    g_autofree char *command = g_strconcat("advise --format json ", arguments, NULL);
    json_t *advice = json_loads(run_gclab(expected_status, command)->output, 0, NULL);
    assert_non_null(advice);
    return advice;
}

static const json_t *get_answer(const json_t *advice, size_t index)
{
    return json_array_get(json_object_get(advice, "answers"), index);
}

/* `expected` is JSON, with ' for ". `path` has dots between the names of nested members. */
static void assert_member_equal(const json_t *object, const char *path, const char *expected)
{
    g_auto(GStrv) names = g_strsplit(path, ".", 0);
    for (char **name = names; *name; name++)
        object = json_is_array(object) ? json_array_get(object, g_ascii_strtoull(*name, NULL, 10))
                                       : json_object_get(object, *name);
    assert_non_null(object);
    g_autofree char *actual =
        json_dumps(object, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(3));
    assert_string_equal(g_strdelimit(actual, "\"", '\''), expected);
}

/* A closed loop, and an open loop at 50 ops/s. The peak RSS equals the heap size. */
static void append_configuration(const char *collector, double ops_per_s, int heap_mib,
                                 double pause_ms, double p999_ms)
{
    g_autofree char *closed_loop_fields = g_strdup_printf(
        "'collector': '%s', 'heap_bytes': %d, 'peak_rss_bytes': %d, 'pauses': {'max_ms': %g}, %s",
        collector, heap_mib << 20, heap_mib << 20, pause_ms, STEADY);
    g_autofree char *open_loop_fields =
        g_strdup_printf("%s, 'rate': 50, 'latency': {'p999_ms': %g}", closed_loop_fields, p999_ms);
    append_forks("in", 3, ops_per_s, closed_loop_fields);
    append_forks("in", 3, 50, open_loop_fields);
}

static void best_configuration_is_within_the_limits(void **state G_GNUC_UNUSED)
{
    append_configuration("epsilon", 900, 64, 0, 0.1);
    append_configuration("parallel", 200, 64, 40, 50);
    append_configuration("g1", 150, 128, 8, 9);
    append_configuration("zgc", 100, 256, 1, 2);
    append_forks("in", 3, 500,
                 "'collector': 'cms', 'rate': 50, 'latency': {'p999_ms': 1, 'overloaded': true}");
    assert_matches(capture_advice(0, "in"), "Best: parallel .* Runner-up: g1 .* throughput -25.0%");
    assert_matches(capture_advice(0, "in --max-latency 10ms --max-memory 512m"),
                   "Best: g1 .* Runner-up: zgc .* capacity -33.3%.* overloaded: cms \\(1\\)");
    assert_matches(capture_advice(0, "in --max-pause 10ms --max-memory 200m"),
                   "Best: g1 .* No other configuration qualifies");
    assert_matches(capture_advice(0, "in --min-throughput 120"), "shortest pauses.* Best: g1 ");
    assert_matches(capture_advice(0, "in --min-throughput 120 --max-pause 50ms"),
                   "least memory.* Best: parallel ");
    assert_matches(capture_advice(1, "in --max-latency 1ms"),
                   "No measured configuration qualifies.* Nearest: zgc .* by a factor of 2.00");
    append_forks("closed", 3, 100, "");
    assert_contains(capture_advice(1, "closed --max-latency 1ms"),
                    "was not measured (that needs --rate)");
    assert_usage_error("advise in --max-memory 2x", "such as 512m");
    assert_usage_error("advise in --format csv", "choose text, markdown or json");
}

/* `fields` gives a faster g1 every measurement except that of `quantity`, which `limit` limits. */
static void assert_unmeasured_cell_is_undecided(const char *fields, const char *limit,
                                                const char *quantity)
{
    write_file("in", "");
    append_forks("in", 3, 200, text_printf("'collector': 'g1', %s", fields).text);
    struct text arguments = text_printf("in %s", limit);
    const char *advice = capture_advice(1, arguments.text);
    assert_contains(advice, "No measured configuration qualifies");
    assert_contains(advice, text_printf("its %s was not measured.", quantity).text);

    append_configuration("serial", 100, 1, 5, 5);
    advice = capture_advice(0, arguments.text);
    assert_matches(advice, "Best: serial .* No other configuration qualifies");
    assert_contains(
        advice, text_printf("undecided because their %s was not measured: g1 (1).", quantity).text);
}

static void unmeasured_quantity_does_not_qualify(void **state G_GNUC_UNUSED)
{
    assert_unmeasured_cell_is_undecided("'peak_rss_bytes': 1, 'stalls': {'count': 0, 'max_ms': 0}",
                                        "--max-pause 10ms", "longest hold-up");
    assert_unmeasured_cell_is_undecided("'pauses': {'max_ms': 1}", "--max-memory 512m", "peak RSS");
    assert_unmeasured_cell_is_undecided("'peak_rss_bytes': 1, 'pauses': {'max_ms': 1}, 'rate': 90",
                                        "--max-latency 10ms", "p99.9 latency");
}

static void quantity_that_one_fork_lacks_is_unmeasured(void **state G_GNUC_UNUSED)
{
    append_forks("in", 2, 100, "'peak_rss_bytes': 1");
    capture_advice(0, "in --max-memory 1m");
    append_forks("in", 1, 101, "");
    assert_contains(capture_advice(1, "in --max-memory 1m"), "its peak RSS was not measured");
}

static void measured_zero_pause_qualifies(void **state G_GNUC_UNUSED)
{
    append_forks("in", 3, 100, "'pauses': {'count': 0, 'max_ms': 0}, " STEADY);
    assert_matches(capture_advice(0, "in --max-pause 1ms"), "Best: serial .* longest hold-up 0 ms");
}

static void only_a_steady_state_meets_a_pause_or_latency_limit(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *steady_state, *expected_reason;
    } CASES[] = {{"'too-short'", "'not-steady'"}, {"null", "'steadiness-unknown'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        write_file("in", "");
        append_forks("in", 3, 50,
                     text_printf("'steady_state': %s, 'pauses': {'max_ms': 41}, 'rate': 50,"
                                 "'latency': {'p999_ms': 41}",
                                 CASES[i].steady_state)
                         .text);
        g_autoptr(json_t) advice = capture_json(1, "in --max-pause 200ms --max-latency 200ms");
        const json_t *answer = get_answer(advice, 0);
        assert_member_equal(answer, "nearest.verdict", "'undecided'");
        assert_member_equal(answer, "nearest.criteria.longest_holdup_ms.reason",
                            CASES[i].expected_reason);
        assert_member_equal(answer, "nearest.criteria.latency_p999_ms.reason",
                            CASES[i].expected_reason);
        assert_contains(capture_advice(1, "in --max-pause 20ms"), "misses the limit by a factor");
    }
}

static void unsteady_cell_does_not_have_the_shortest_pauses(void **state G_GNUC_UNUSED)
{
    append_forks("in", 3, 100, "'pauses': {'max_ms': 1}, 'steady_state': 'too-short'");
    append_forks("in", 3, 100, "'collector': 'g1', 'pauses': {'max_ms': 9}, " STEADY);
    assert_matches(capture_advice(0, "in --min-throughput 5"),
                   "No clear best. First: g1 .* rank last because their longest hold-up was not "
                   "measured in steady state: serial \\(1\\)");
}

/* One fork of 100,000 requests, of which `slow_count` take `slow_ms` and the others 0.1 ms. */
static void append_latency_fork(uint64_t slow_count, double slow_ms)
{
    enum { REQUEST_COUNT = 100000 };
    struct durations *latencies = durations_new();
    durations_add_many(latencies, NS_PER_MS / 10, REQUEST_COUNT - slow_count);
    durations_add_many(latencies, (uint64_t)(slow_ms * NS_PER_MS), slow_count);
    g_autofree char *histogram = durations_encode(latencies);
    g_autofree char *fields = g_strdup_printf(
        STEADY ", 'rate': 50, 'latency': {'count': %d, 'p999_ms': %g, 'histogram': '%s'}",
        REQUEST_COUNT, durations_compute_quantile_ms(latencies, 0.999), histogram);
    durations_free(latencies);
    append_forks("in", 1, 50, fields);
}

/* The geometric mean of the forks' p99.9 is 0.12 ms, and its interval ends at 0.19 ms. */
static void latency_is_that_of_all_requests(void **state G_GNUC_UNUSED)
{
    for (int i = 0; i < 19; i++)
        append_latency_fork(0, 0);
    append_latency_fork(5000, 8);
    g_autoptr(json_t) advice = capture_json(1, "in --max-latency 1ms");
    const json_t *nearest = json_object_get(get_answer(advice, 0), "nearest");
    const json_t *latency =
        json_object_get(json_object_get(nearest, "criteria"), "latency_p999_ms");
    assert_float_equal(json_number_value(json_object_get(latency, "value")), 8, 0.08);
}

static void latency_limit_applies_to_the_upper_bound(void **state G_GNUC_UNUSED)
{
    append_latency_fork(5000, 4);
    assert_contains(capture_advice(1, "in --max-latency 100ms"), "needs a second fork");
    append_latency_fork(5000, 5);
    append_latency_fork(5000, 6);
    capture_advice(0, "in --max-latency 11ms");
    assert_matches(capture_advice(1, "in --max-latency 7ms"),
                   "Nearest, and undecided: .* has an interval that includes the limit");
    assert_matches(capture_advice(1, "in --max-latency 2ms"), "Nearest: .* misses the limit");
}

static void insufficient_percentile_does_not_qualify(void **state G_GNUC_UNUSED)
{
    append_forks("in", 3, 50,
                 STEADY ", 'rate': 50, 'latency': {'p999_ms': 1, 'insufficient': ['p999_ms']}");
    assert_contains(capture_advice(1, "in --max-latency 10ms"),
                    "its p99.9 latency is insufficiently measured");
}

/* The mean is 100 ops/s, and its interval is from 78 to 128. */
static void throughput_limit_applies_to_the_lower_bound(void **state G_GNUC_UNUSED)
{
    for (int ops_per_s = 90; ops_per_s <= 110; ops_per_s += 10)
        append_forks("in", 1, ops_per_s, "");
    capture_advice(0, "in --min-throughput 75");
    assert_matches(capture_advice(1, "in --min-throughput 95"),
                   "Nearest, and undecided: .* its throughput has an interval that includes");
    assert_contains(capture_advice(1, "in --min-throughput 120"),
                    "would miss the limit by a factor of 1.20, but has an interval that includes");
    assert_matches(capture_advice(1, "in --min-throughput 150"),
                   "Nearest: .* misses the limit by a factor of 1.50");
}

static void published_results_do_not_qualify_by_a_mean_or_a_slice(void **state G_GNUC_UNUSED)
{
    assert_contains(capture_advice(1, "'" RESULTS_DIRECTORY "latency.jsonl' --cell zgc/queue "
                                      "--max-latency 1ms"),
                    "p99.9 latency 1.53 ms");
    assert_contains(capture_advice(1, "'" RESULTS_DIRECTORY "versus-hotspot.jsonl' "
                                      "--cell shenandoah/splay --max-pause 10ms"),
                    "its longest hold-up misses the limit");
}

static void pause_limit_applies_to_consecutive_stalls(void **state G_GNUC_UNUSED)
{
    append_forks("in", 2, 100,
                 STEADY ", 'pauses': {'max_ms': 1}, 'stalls': {'max_ms': 2},"
                        "'longest_holdup_ms': 30");
    assert_contains(capture_advice(1, "in --max-pause 10ms"), "by a factor of 3.00");
}

#define HOTSPOT_G1                                                                          \
    "'collector': 'hotspot:g1', 'build': {'jvm': '25'}, 'flags': ['-XX:-DoEscapeAnalysis'," \
    "'-Xmx1m', '-XX:+UseG1GC', '-XX:+UseCompactObjectHeaders']"

static void hotspot_has_its_own_answer(void **state G_GNUC_UNUSED)
{
    append_forks("in", 3, 900, "'peak_rss_bytes': 1000");
    append_forks("in", 3, 100, HOTSPOT_G1 ", 'peak_rss_bytes': 9000");
    const char *text = capture_advice(0, "in");
    assert_matches(text, "gclab's collectors - Best: serial [^:]* No other configuration qualifies"
                         ".* HotSpot's collectors - Best: hotspot:g1 at a heap of 1m on Java 25 "
                         "with compact headers");
    assert_contains(text, ": -Xmx1m -XX:+UseG1GC -XX:+UseCompactObjectHeaders");

    g_autoptr(json_t) advice = capture_json(0, "in");
    assert_member_equal(get_answer(advice, 0), "family", "'gclab'");
    assert_member_equal(get_answer(advice, 1), "family", "'hotspot'");
    assert_member_equal(get_answer(advice, 1), "best.header_layout", "'compact'");
    assert_member_equal(get_answer(advice, 1), "best.flags",
                        "['-Xmx1m','-XX:+UseG1GC','-XX:+UseCompactObjectHeaders']");
    capture_advice(1, "in --max-memory 4k");
    capture_advice(0, "in --max-memory 4k --cell serial");
}

static void baselines_alone_give_no_answer(void **state G_GNUC_UNUSED)
{
    append_forks("in", 2, 900, "'collector': 'hotspot:epsilon'");
    assert_contains(capture_advice(1, "in"), "No measured configuration qualifies");
    append_forks("in", 2, 100, "");
    assert_null(strstr(capture_advice(0, "in"), "HotSpot"));
}

static void throttled_cell_is_excluded_and_warnings_are_stated(void **state G_GNUC_UNUSED)
{
    append_forks("in", 2, 900, "'throttled_ms': 5, 'warnings': ['throttled']");
    assert_matches(capture_advice(1, "in"), "No measured configuration qualifies.* throttled a "
                                            "fork: serial \\(1\\).* Warning: .* in every trial");
    append_forks("in", 2, 100, "'collector': 'g1', 'warnings': ['swap']");
    g_autoptr(json_t) advice = capture_json(0, "in");
    const json_t *answer = get_answer(advice, 0);
    assert_member_equal(answer, "best.collector", "'g1'");
    assert_member_equal(answer, "excluded", "[{'cell':'serial/trees/1m','reason':'throttled'}]");
    assert_int_equal(json_array_size(json_object_get(answer, "warnings")), 2);
}

/* The machine's speed varies fourfold between passes, and g1 is 5% faster in each. */
static void append_drifting_passes(const char *path, bool is_paired)
{
    for (int pass = 1; pass <= 4; pass++) {
        struct text pass_id = is_paired ? text_printf("'%d'", pass) : text_printf("null");
        append_forks(path, 1, 100 * pass, text_printf("'pass_id': %s", pass_id.text).text);
        append_forks(path, 1, 105 * pass,
                     text_printf("'collector': 'g1', 'pass_id': %s", pass_id.text).text);
    }
}

static void best_is_claimed_only_if_the_paired_ratio_shows_it(void **state G_GNUC_UNUSED)
{
    append_drifting_passes("paired", true);
    assert_contains(capture_advice(0, "paired"), "Best: g1 ");
    append_drifting_passes("unpaired", false);
    assert_matches(capture_advice(0, "unpaired"),
                   "No clear best. First: g1 .* do not show that it is better than: serial ");
    g_autoptr(json_t) advice = capture_json(0, "unpaired");
    assert_member_equal(get_answer(advice, 0), "is_clear_best", "false");
    assert_member_equal(get_answer(advice, 0), "ties.0.collector", "'serial'");
}

static void faster_undecided_cell_is_named(void **state G_GNUC_UNUSED)
{
    append_forks("in", 3, 100, "'pauses': {'max_ms': 5}, " STEADY);
    append_forks("in", 3, 200,
                 "'collector': 'g1', 'pauses': {'max_ms': 5}, 'steady_state': 'too-short'");
    assert_matches(capture_advice(0, "in --max-pause 10ms"),
                   "Best: serial .* Undecided, and may be better: g1 .* not measured in steady");
}

static void json_has_null_for_what_is_absent(void **state G_GNUC_UNUSED)
{
    append_forks("in", 1, 100, "'collector': 'a\\\"<b', 'peak_rss_bytes': 4096");
    g_autoptr(json_t) advice = capture_json(0, "in --max-memory 1m");
    assert_member_equal(advice, "objective", "'ops_per_s'");
    assert_member_equal(advice, "limits", "{'peak_rss_bytes':1048576}");
    assert_member_equal(advice, "is_satisfied", "true");
    const json_t *answer = get_answer(advice, 0);
    assert_member_equal(answer, "runner_up", "null");
    assert_member_equal(answer, "best.collector", "'a\\'<b'");
    assert_member_equal(answer, "best.flags", "[]");
    assert_member_equal(answer, "best.criteria.ops_per_s",
                        "{'value':100.0,'low':null,'high':null,'verdict':null,'reason':null}");
    assert_member_equal(answer, "best.criteria.longest_holdup_ms.value", "null");
    assert_member_equal(answer, "best.criteria.peak_rss_bytes.verdict", "'met'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(best_configuration_is_within_the_limits),
        sandbox_test(unmeasured_quantity_does_not_qualify),
        sandbox_test(quantity_that_one_fork_lacks_is_unmeasured),
        sandbox_test(measured_zero_pause_qualifies),
        sandbox_test(only_a_steady_state_meets_a_pause_or_latency_limit),
        sandbox_test(unsteady_cell_does_not_have_the_shortest_pauses),
        sandbox_test(latency_is_that_of_all_requests),
        sandbox_test(latency_limit_applies_to_the_upper_bound),
        sandbox_test(insufficient_percentile_does_not_qualify),
        sandbox_test(throughput_limit_applies_to_the_lower_bound),
        sandbox_test(published_results_do_not_qualify_by_a_mean_or_a_slice),
        sandbox_test(pause_limit_applies_to_consecutive_stalls),
        sandbox_test(hotspot_has_its_own_answer),
        sandbox_test(baselines_alone_give_no_answer),
        sandbox_test(throttled_cell_is_excluded_and_warnings_are_stated),
        sandbox_test(best_is_claimed_only_if_the_paired_ratio_shows_it),
        sandbox_test(faster_undecided_cell_is_named),
        sandbox_test(json_has_null_for_what_is_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
