#include "render/gnuplot.h"
#include "render/grouped_bars.h"
#include "report/published.h"
#include "sandbox.h"
#include "study/study.h"

#include <glob.h>
#include <math.h>
#include <string.h>

static void the_table_shows_measured_and_published_ratios(void **state G_GNUC_UNUSED)
{
    hide_java_and_gnuplot();
    use_fake_runners("epsilon cms newcomer");
    const char *table = run_gclab(0, "reproduce --quick --heap 64m")->output;
    assert_matches(table, "^epsilon +12 +2.00 G +±0.0%\n"
                          "cms +12 +1.50 G +±0.0%\n");
    assert_matches(table, "^cms +55.3% +75.0% +±0.0% +differs\n"
                          "newcomer +- +75.0% +±0.0% +-$");
    assert_contains(table, "Shares within ±3%: 2 of 2.");
    assert_contains(table, "a heap of 64.0 MiB; the published figures used 8 GB");
}

static void each_run_gets_a_new_directory_even_without_gnuplot(void **state G_GNUC_UNUSED)
{
    hide_java_and_gnuplot();
    use_fake_runners("serial");
    run_gclab(0, "reproduce --quick");
    assert_contains(run_gclab(0, "reproduce --quick")->stderr_text, "apt install gnuplot-nox");
    glob_t matches;
    assert_int_equal(
        glob("data/gclab/2*/allocation.{jsonl,gnuplot,tsv}", GLOB_BRACE, NULL, &matches), 0);
    assert_int_equal(matches.gl_pathc, 6);
    globfree(&matches);
}

static void
only_a_full_run_waits_for_steady_state_and_has_the_store_loop(void **state G_GNUC_UNUSED)
{
    hide_java_and_gnuplot();
    use_fake_runners("epsilon serial jemalloc");
    assert_contains(run_gclab(0, "reproduce --heap 64m -f 2 -o full.jsonl")->output,
                    "A bare loop of 8-byte stores");
    assert_string_equal(read_fields("full.jsonl", "collector"), "epsilon serial jemalloc epsilon "
                                                                "epsilon serial jemalloc epsilon");
    assert_true(json_is_true(get_field(read_record("full.jsonl", 1), "mode.until_steady")));
    run_gclab(0, "reproduce --quick -c serial -f 1 -o directory/");
    assert_string_equal(read_fields("directory/allocation.jsonl", "mode.until_steady"), "absent");
}

/* Each pair of values is one pass of Epsilon and of the collector. */
static const char *format_shares(const char *collector, const double ops_per_s[][2],
                                 size_t pass_count)
{
    g_autoptr(Results) results = results_new();
    for (size_t i = 0; i < 2 * pass_count; i++) {
        g_autoptr(TrialRecord) record = trial_record_new(TRIAL_OK, NULL);
        record->config =
            (struct trial_config){.collector = i % 2 ? collector : "epsilon", .workload = "alloc"};
        record->measurements.ops_per_s = make_real(ops_per_s[i / 2][i % 2]);
        record->measurements.pass_id = intern_printf("%zu", i / 2);
        results_add(results, record);
    }
    g_autofree char *table = published_format_table(results);
    return intern_string(table);
}

static void a_share_agrees_differs_or_is_undecided(void **state G_GNUC_UNUSED)
{
    /* The machine's speed doubles between the passes, which pairing cancels. */
    const double paired[][2] = {{100, 93}, {200, 188}, {150, 140}, {120, 112}};
    assert_matches(format_shares("g1", paired, 4), "^g1 +93.5% +93.5% +±0.[0-9]% +agrees$");
    assert_matches(format_shares("parallel", paired, 4), "^parallel +99.0% +93.5% .* differs$");
    const double noisy[][2] = {{100, 80}, {100, 107}};
    assert_matches(format_shares("g1", noisy, 2),
                   "^g1 +93.5% +93.5% +14.9%–585.[0-9]% +undecided$");
    assert_matches(format_shares("g1", noisy, 1), "^g1 +93.5% +80.0% +undecided$");
}

static void an_earlier_chart_is_kept_and_a_failure_is_drawn_as_one(void **state G_GNUC_UNUSED)
{
    hide_java_and_gnuplot();
    use_fake_runners("serial crash");
    write_file("out.png", "mine");
    assert_matches(run_gclab(1, "reproduce --quick -o out.jsonl")->output, "^crash +0/2 +crashed");
    assert_string_equal(read_file("out.png"), "mine");
    assert_matches(read_file("out-2.tsv"), "^1\tnan\tnan\tnan\t\"crash\"$");
    assert_contains(read_file("out-2.gnuplot"), "set label \"failed\" at 1,0");
    assert_contains(read_file("out-2.gnuplot"), "the published figures used 8 GB");
}

static void a_named_jvm_must_work(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    assert_usage_error("reproduce --quick --java missing/java", "missing/java");
}

static void a_missed_deadline_still_runs_the_minimum_forks(void **state G_GNUC_UNUSED)
{
    g_autoptr(Machine) machine = machine_open(NULL, 1, NULL);
    Backend backend = {0};
    struct collector collector = {.name = "serial", .backend = &backend};
    struct cell cell = {
        .backend = &backend,
        .collector = &collector,
        .config = {.collector = "serial", .workload = "alloc"},
        .unsupported_reason = "needs no process",
    };
    g_autoptr(GArray) cells = cells_new();
    g_array_append_val(cells, cell);
    struct study study = {
        .machine = machine, .cells = cells, .goal = fork_goal_make_adaptive(0.03, 1)};
    g_autoptr(Results) results = results_new();
    assert_true(study_run(&study, results, NULL));
    assert_int_equal(((struct series *)results->series->pdata[0])->failure_count, 2);
    study.goal.min_pass_count = 1;
    assert_true(study_run(&study, results, NULL));
    assert_int_equal(((struct series *)results->series->pdata[0])->failure_count, 2 + 1);
}

static void gnuplot_metacharacters_are_escaped_in_a_chart(void **state G_GNUC_UNUSED)
{
    g_autofree char *gnuplot = g_find_program_in_path("gnuplot");
    if (!gnuplot)
        skip();
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(struct bar_group));
    struct bar_group group = {{"a_b `x` 5%d"},
                              {{2, 1.5, 2.75, {"two"}}, {NAN, NAN, NAN, {"failed"}}}};
    struct bar_group empty_group = {{"gap"}, {{NAN, NAN, NAN, {""}}, {NAN, NAN, NAN, {""}}}};
    g_array_append_val(groups, group);
    g_array_append_val(groups, empty_group);
    struct grouped_bars chart = {"it's `y` @z", "x^2", "ops", {"ours", "theirs", "unused"}, groups};
    g_autoptr(Plot) plot = grouped_bars_build_plot(&chart);
    assert_true(gnuplot_draw_standalone(plot, "<it's `a`", NULL));
    const char *svg = read_file("<it's `a`.svg");
    assert_contains(svg, "a_b `x` 5%d");
    assert_contains(svg, "it's `y` @z");
    assert_contains(svg, "x^2");
    assert_contains(svg, "failed");
    assert_null(strstr(svg, "unused"));
    assert_null(strstr(svg, ">nan"));
    assert_contains(read_file("<it's `a`.png"), "PNG");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(the_table_shows_measured_and_published_ratios),
        sandbox_test(each_run_gets_a_new_directory_even_without_gnuplot),
        sandbox_test(only_a_full_run_waits_for_steady_state_and_has_the_store_loop),
        sandbox_test(a_share_agrees_differs_or_is_undecided),
        sandbox_test(an_earlier_chart_is_kept_and_a_failure_is_drawn_as_one),
        sandbox_test(a_named_jvm_must_work),
        sandbox_test(a_missed_deadline_still_runs_the_minimum_forks),
        sandbox_test(gnuplot_metacharacters_are_escaped_in_a_chart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
