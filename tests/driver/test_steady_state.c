/* Steady state: the rule, the trials that apply it, and what the commands make of their verdicts.
 */
#include "common/steady_state.h"
#include "results/results.h"
#include "results/steadiness.h"
#include "sandbox.h"
#include "util/text.h"

static int64_t parse_word(char **words, size_t index)
{
    assert_true(index < g_strv_length(words));
    return g_ascii_strtoll(words[index], NULL, 10);
}

static struct steady_sample parse_sample(char **words, char **header)
{
    return (struct steady_sample){
        .time_ns = parse_word(words, 1) * NS_PER_MS,
        .allocated_bytes = parse_word(words, 2) * 1024,
        .young_count = parse_word(words, 3),
        .cycle_count = parse_word(words, 4),
        .full_count = parse_word(words, 5),
        .promoted_bytes = parse_word(words, 6) * 1024,
        .retained_bytes = parse_word(words, 7) * 1024,
        .young_bytes = parse_word(header, 4) * 1024,
    };
}

/* `text` is one case, without the word `case`. */
static void check_case(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    g_auto(GStrv) header = g_regex_split_simple(" +", lines[0], 0, 0);
    g_auto(GStrv) start = g_regex_split_simple(" +", lines[1], 0, 0);
    struct steady_state rule =
        steady_state_make(parse_word(header, 2) * 1024, parse_word(header, 3) * NS_PER_MS,
                          parse_sample(start, header));
    for (char **line = lines + 2; *line && **line; line++) {
        g_auto(GStrv) words = g_regex_split_simple(" +", *line, 0, 0);
        const char *verdict =
            STEADY_VERDICT_NAMES[steady_state_add_sample(&rule, parse_sample(words, header))];
        if (!g_str_equal(verdict, words[0]))
            fail_msg("%s: got %s for: %s", header[1], verdict, *line);
    }
}

static void rule_gives_the_shared_verdicts(void **state G_GNUC_UNUSED)
{
    g_auto(GStrv) cases =
        g_strsplit(read_file(SOURCE_DIR "/tests/steady-state-cases.txt"), "\ncase", 0);
    assert_true(g_strv_length(cases) > 10);
    for (char **each = cases + 1; *each; each++)
        check_case(*each);
}

#define SHORT_TRIAL "-c serial -f 1 --warmups 0 --iterations 1 --time 1ms -o out.jsonl "
#define GROWING_WORKLOAD "-w cache -p entries=100000 --heap 64m --flags -Xmn2m"

static void trial_continues_until_old_space_is_collected(void **state G_GNUC_UNUSED)
{
    const char *table = capture_stdout("run " SHORT_TRIAL GROWING_WORKLOAD);
    assert_null(strstr(table, "steady"));
    const json_t *record = read_record("out.jsonl", 0);
    assert_string_equal(get_string_field(record, "steady_state"), "reached");
    assert_true(get_integer_field(record, "collections.full") >= 1);
    assert_true(get_number_field(record, "longest_holdup_ms") >=
                get_number_field(record, "pauses.max_ms"));
}

static void min_heaps_of_zero_gives_a_short_trial_with_a_note(void **state G_GNUC_UNUSED)
{
    assert_contains(capture_stdout("run " SHORT_TRIAL GROWING_WORKLOAD " --min-heaps 0"),
                    "not in steady state, so the longest pauses may be missing");
    assert_string_equal(read_fields("out.jsonl", "mode.until_steady"), "absent");
    assert_int_equal(json_array_size(get_field(read_record("out.jsonl", 0), "iterations")), 1);
    assert_contains(capture_stdout("export out.jsonl --format csv"), ",too-short,");
}

static void trial_without_survivors_ends_without_an_old_collection(void **state G_GNUC_UNUSED)
{
    run_gclab(0, "run " SHORT_TRIAL "-w alloc --heap 64m");
    run_gclab(0, "run " SHORT_TRIAL "-w alloc --heap 64m --min-heaps 4");
    assert_string_equal(read_fields("out.jsonl", "steady_state"), "reached reached");
    assert_string_equal(read_fields("out.jsonl", "collections.full"), "0 0");
    assert_true(get_integer_field(read_record("out.jsonl", 0), "allocated_bytes") < 256 << 20);
    assert_true(get_integer_field(read_record("out.jsonl", 1), "allocated_bytes") >= 256 << 20);
}

static void sweep_with_a_length_still_asks_for_steady_state(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    run_gclab(0, "sweep -w trees --heap 16m -f 1 --time 5ms --iterations 1 -o out.jsonl");
    run_gclab(0, "sweep -w trees --heap 16m -f 1 --min-heaps 0 -o out.jsonl");
    assert_string_equal(read_fields("out.jsonl", "mode.until_steady"), "true absent");
}

static void short_open_loop_serves_enough_operations_for_a_percentile(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    const char *command = "run -w alloc -f 1 --iterations 2 --time 50ms --rate 1k,100k,320k,10M";
    run_gclab(0, text_printf("%s -o a.jsonl", command).text);
    /* 210 operations for p50; 10,500 for p99; 105,000 for p99.9; enough already. */
    assert_string_equal(read_fields("a.jsonl", "request.iterations"), "5 3 7 2");
    run_gclab(0, text_printf("%s --min-heaps 0 -o b.jsonl", command).text);
    assert_string_equal(read_fields("b.jsonl", "request.iterations"), "2 2 2 2");
}

static void steadiness_is_derived_for_records_without_a_verdict(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *fields;
        enum steadiness expected;
    } CASES[] = {
        {"'collections': {'young': 9, 'full': 1}", STEADINESS_STEADY},
        {"'collections': {'young': 9, 'concurrent': 2}", STEADINESS_STEADY},
        {"'collections': {'young': 20}, 'promoted_bytes': 0", STEADINESS_STEADY},
        {"'collections': {'young': 4}, 'promoted_bytes': 0", STEADINESS_UNKNOWN},
        {"'collections': {'young': 20, 'concurrent': 1}", STEADINESS_UNKNOWN},
        {"'collections': {'young': 20}, 'promoted_bytes': 4000000", STEADINESS_NOT_STEADY},
        {"'collections': {'full': 1}, 'steady_state': 'too-short'", STEADINESS_NOT_STEADY},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(TrialRecord) record = parse_record(
            "{'collector': 'g1', 'workload': 'cache', 'status': 'ok', 'heap_bytes': 9000000,"
            "'young_bytes': 3000000, 'allocated_bytes': 60000000, %s}",
            CASES[i].fields);
        assert_int_equal(fork_get_steadiness(&record->config, &record->measurements),
                         CASES[i].expected);
    }
}

#define SHORT_FORK "'mode': {'iterations': 3, 'time_ns': 200000000}, 'pauses': {'max_ms': 41}"
#define LONG_FORK \
    "'mode': {'iterations': 3, 'time_ns': 200000000, 'min_heaps': 5}, 'pauses': {'max_ms': 503}"

static void steadier_series_supersedes_the_shorter_one(void **state G_GNUC_UNUSED)
{
    append_forks("a.jsonl", 3, 900, SHORT_FORK);
    append_forks("a.jsonl", 3, 800, SHORT_FORK ", 'collector': 'g1'");
    append_forks("a.jsonl", 3, 700, LONG_FORK);
    g_autoptr(Results) results =
        results_read((const char *[]){"a.jsonl", NULL}, (struct string_list){0}, NULL);
    assert_int_equal(results->series->len, 2);
    assert_int_equal(results->comparison_groups->len, 1);

    const char *report = capture_stdout("report a.jsonl");
    assert_contains(report, " 503");
    assert_contains(report, "serial: measured with min-heaps=5; `--cell min-heaps=0` selects");
    assert_null(strstr(capture_stdout("report a.jsonl --cell min-heaps=0"), " 503"));
    assert_contains(capture_stdout("export a.jsonl --format bencher --cell serial"), "701.4");
    assert_contains(capture_stdout("export a.jsonl --format bencher --cell serial/min-heaps=0"),
                    "901.8");

    append_forks("b.jsonl", 3, 800, SHORT_FORK ", 'collector': 'g1'");
    append_forks("b.jsonl", 3, 700, LONG_FORK);
    assert_contains(capture_stderr("compare a.jsonl b.jsonl"), "using the steadier");
}

static void longer_steady_series_supersedes_one_that_gave_up(void **state G_GNUC_UNUSED)
{
    append_forks("a.jsonl", 1, 900,
                 "'mode': {'iterations': 3, 'time_ns': 200000000, 'until_steady': true},"
                 "'seconds': 1, 'steady_state': 'slow-growth'");
    append_forks("a.jsonl", 1, 700,
                 "'mode': {'iterations': 500, 'time_ns': 200000000},"
                 "'seconds': 100, 'steady_state': 'reached'");
    g_autoptr(Results) results =
        results_read((const char *[]){"a.jsonl", NULL}, (struct string_list){0}, NULL);
    assert_int_equal(results->series->len, 1);
    assert_int_equal(series_get_steadiness(results->series->pdata[0]), STEADINESS_STEADY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(rule_gives_the_shared_verdicts),
        sandbox_test(trial_continues_until_old_space_is_collected),
        sandbox_test(min_heaps_of_zero_gives_a_short_trial_with_a_note),
        sandbox_test(trial_without_survivors_ends_without_an_old_collection),
        sandbox_test(sweep_with_a_length_still_asks_for_steady_state),
        sandbox_test(short_open_loop_serves_enough_operations_for_a_percentile),
        cmocka_unit_test(steadiness_is_derived_for_records_without_a_verdict),
        sandbox_test(steadier_series_supersedes_the_shorter_one),
        sandbox_test(longer_steady_series_supersedes_one_that_gave_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
