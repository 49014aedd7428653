/* Paired ratios, the planner of forks on given inputs, and `--precision` and `--budget`. */
#include "sandbox.h"
#include "study/fork_planner.h"

#include <math.h>

/* `passes` has a letter for each value, and '-' for a value without a pass. */
static GArray *make_samples(const char *passes, const double *values)
{
    GArray *samples = g_array_new(false, false, sizeof(struct pass_sample));
    for (size_t i = 0; passes[i]; i++) {
        struct pass_sample sample = {values[i],
                                     passes[i] == '-' ? NULL : GINT_TO_POINTER(passes[i])};
        g_array_append_val(samples, sample);
    }
    return samples;
}

static const double NUMERATORS[] = {20, 44, 27, 29};
static const double DENOMINATORS[] = {10, 20, 15, 15};

static struct estimate estimate_example(const char *numerator_passes,
                                        const char *denominator_passes)
{
    g_autoptr(GArray) numerator = make_samples(numerator_passes, NUMERATORS);
    g_autoptr(GArray) denominator = make_samples(denominator_passes, DENOMINATORS);
    return paired_ratio_estimate(numerator, denominator);
}

static void a_paired_ratio_has_the_error_of_the_differences(void **state G_GNUC_UNUSED)
{
    /* The ratio is 2, and the numerators less twice the denominators are 0, 4, -3 and -1. */
    struct estimate ratio = estimate_example("abcd", "abcd");
    assert_float_equal(ratio.value, 2, 1e-6);
    assert_float_equal(ratio.standard_error, sqrt(26.0 / 3 / 4) / 15, 1e-6);
    assert_float_equal(ratio.degrees_of_freedom, 3, 0);
}

static void forks_without_a_common_pass_are_independent(void **state G_GNUC_UNUSED)
{
    struct estimate expected =
        estimate_ratio(estimate_mean(NUMERATORS, 4), estimate_mean(DENOMINATORS, 4));
    assert_float_equal(estimate_example("----", "----").standard_error, expected.standard_error,
                       1e-6);
    assert_float_equal(estimate_example("abcd", "efgh").degrees_of_freedom,
                       expected.degrees_of_freedom, 1e-6);
    assert_float_equal(estimate_example("abcd", "afgh").standard_error, expected.standard_error,
                       1e-6);
}

static void only_the_shared_passes_of_a_paired_ratio_count(void **state G_GNUC_UNUSED)
{
    assert_float_equal(estimate_example("abcd", "ba").value, (20.0 + 44) / (20 + 10), 1e-6);
    assert_float_equal(estimate_example("abcd", "ab").standard_error, 4.0 / 3 / 15, 1e-6);
    g_autoptr(GArray) numerator = make_samples("abc", (double[]){2, 800, 1e9});
    g_autoptr(GArray) denominator = make_samples("ab", (double[]){1, 100});
    assert_float_equal(paired_ratio_estimate_geometric(numerator, denominator).value, 4, 1e-6);
}

static void an_interval_of_a_positive_quantity_is_positive(void **state G_GNUC_UNUSED)
{
    struct estimate mean = estimate_mean((double[]){1, 3}, 2);
    assert_true(estimate_get_interval(mean).low < 0);
    assert_true(estimate_get_positive_interval(mean).low > 0);
    assert_float_equal(estimate_get_positive_interval(estimate_mean((double[]){0, 0}, 2)).high, 0,
                       0);
}

struct cell_model {
    double deviation; /* the forks alternate between 1 plus and minus this */
    double fork_s;
};

/* Returns the time that the study took. */
static double run_planner(ForkPlanner *planner, const struct cell_model *models, double budget_s)
{
    double total_s = 0;
    for (unsigned pass_number = 1;; pass_number++) {
        g_autoptr(GArray) pass = fork_planner_plan_pass(planner, budget_s - total_s);
        if (pass->len == 0)
            return total_s;
        for (unsigned i = 0; i < pass->len; i++) {
            unsigned index = g_array_index(pass, unsigned, i);
            struct planned_cell *cell = &planner->cells[index];
            double value = 1 + (cell->fork_count % 2 ? 1 : -1) * models[index].deviation;
            planned_cell_add_fork(cell, (struct pass_sample){value, GUINT_TO_POINTER(pass_number)},
                                  models[index].fork_s);
            total_s += models[index].fork_s;
        }
    }
}

static void each_cell_stops_at_its_own_precision(void **state G_GNUC_UNUSED)
{
    struct fork_goal goal = fork_goal_make_adaptive(0.05, 0);
    g_autoptr(ForkPlanner) planner = fork_planner_new(&goal, 4);
    run_planner(planner, (struct cell_model[]){{0, 1}, {0.01, 1}, {0.2, 1}, {NAN, 1}}, INFINITY);
    assert_int_equal(planner->cells[0].fork_count, MIN_PRECISE_PASSES);
    assert_int_equal(planner->cells[1].fork_count, MIN_PRECISE_PASSES);
    assert_in_range(planner->cells[2].fork_count, 90, 98); /* (1.2 * 1.96 * 0.2 / 0.05)² is 89 */
    assert_int_equal(planner->cells[3].fork_count, MIN_INTERVAL_PASSES);
}

static void a_budget_goes_to_noisy_and_cheap_cells(void **state G_GNUC_UNUSED)
{
    struct fork_goal goal = fork_goal_make_adaptive(0.001, 0);
    g_autoptr(ForkPlanner) planner = fork_planner_new(&goal, 3);
    double total_s = run_planner(planner, (struct cell_model[]){{0.1, 1}, {0.4, 1}, {0.1, 9}}, 400);
    assert_in_range(total_s, 399, 400);
    assert_true(planner->cells[1].fork_count > 1.5 * planner->cells[0].fork_count);
    assert_true(planner->cells[0].fork_count > 1.5 * planner->cells[2].fork_count);
}

static void a_reference_joins_each_pass_of_its_dependents(void **state G_GNUC_UNUSED)
{
    struct fork_goal goal = fork_goal_make_adaptive(0.05, 0);
    g_autoptr(ForkPlanner) planner = fork_planner_new(&goal, 4);
    for (unsigned i = 1; i < 4; i++)
        planner->cells[i].reference = &planner->cells[0];
    /* Two cells vary exactly as their reference does, so their ratios are precise at once. */
    run_planner(planner, (struct cell_model[]){{0.3, 1}, {0.3, 1}, {0.3, 1}, {0.1, 1}}, INFINITY);
    assert_int_equal(planner->cells[1].fork_count, MIN_PRECISE_PASSES);
    assert_true(planner->cells[3].fork_count > 60);
    assert_int_equal(planner->cells[0].fork_count, planner->cells[3].fork_count);
}

static void run_adds_forks_until_the_precision_is_reached(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial g1");
    assert_contains(capture_stdout("run -w alloc --precision 2% -o a.jsonl"),
                    "Throughputs within ±2%: 2 of 2.");
    assert_string_equal(read_fields("a.jsonl", "fork"),
                        "1 1 2 2 3 3 4 4 5 5 6 6 7 7 8 8 9 9 10 10 11 11 12 12");
    assert_float_equal(get_number_field(read_record("a.jsonl", 0), "target_precision"), 0.02, 1e-9);
    const json_t *first_pass = get_field(read_record("a.jsonl", 0), "pass_id");
    assert_true(json_equal(first_pass, get_field(read_record("a.jsonl", 1), "pass_id")));
    assert_false(json_equal(first_pass, get_field(read_record("a.jsonl", 2), "pass_id")));
}

static void a_spent_budget_still_gives_an_interval(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    assert_contains(capture_stderr("run -w alloc --budget 1ms -o a.jsonl"), "was exceeded");
    assert_string_equal(read_fields("a.jsonl", "fork"), "1 2");
}

static void explicit_forks_are_fixed(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    assert_contains(capture_stderr("run -w alloc -f 3 --precision 1% -o a.jsonl"), "are ignored");
    assert_string_equal(read_fields("a.jsonl", "target_precision"), "absent absent absent");
}

static void bad_precisions_are_refused(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    assert_usage_error("run --precision 0%", "choose from 0.1% to 100%");
    assert_usage_error("sweep --precision 5", "not a percentage");
    assert_usage_error("run --precision 5% --gc-log gc.log", "need a fixed number of forks");
}

static void a_sweep_resumes_towards_its_precision(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    run_gclab(0, "sweep -w alloc --heap 16m -f 3 -o a.jsonl");
    g_setenv("FAKE_FAILURE", "crash", true);
    run_gclab(1, "sweep -w alloc --heap 16m --precision 5% -o a.jsonl");
    assert_string_equal(read_fields("a.jsonl", "status"), "ok ok ok crashed");
    g_unsetenv("FAKE_FAILURE");
    for (int attempt = 0; attempt < 2; attempt++) {
        run_gclab(0, "sweep -w alloc --heap 16m --precision 5% -o a.jsonl");
        assert_string_equal(read_fields("a.jsonl", "fork"), "1 2 3 4 4 5 6 7 8 9 10 11 12");
    }
}

static void an_imprecise_study_says_what_more_time_would_buy(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    run_gclab(0, "sweep -w alloc --heap 16m -f 1 -o a.jsonl");
    g_setenv("FAKE_SPEED", "serial:1.48e9", true);
    /* The two forks have a deviation of 0.95%, and t is 12.7 for them, and 2.36 for eight. */
    assert_matches(
        capture_stdout("sweep -w alloc --heap 16m --precision 1% --budget 1ms -o a.jsonl"),
        "within ±1%: 0 of 1. The median interval is ±17.7%, and would be about ±1.1% in 4 "
        "times the time. .* would take a --budget of about");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_paired_ratio_has_the_error_of_the_differences),
        cmocka_unit_test(forks_without_a_common_pass_are_independent),
        cmocka_unit_test(only_the_shared_passes_of_a_paired_ratio_count),
        cmocka_unit_test(an_interval_of_a_positive_quantity_is_positive),
        cmocka_unit_test(each_cell_stops_at_its_own_precision),
        cmocka_unit_test(a_budget_goes_to_noisy_and_cheap_cells),
        cmocka_unit_test(a_reference_joins_each_pass_of_its_dependents),
        sandbox_test(run_adds_forks_until_the_precision_is_reached),
        sandbox_test(a_spent_budget_still_gives_an_interval),
        sandbox_test(explicit_forks_are_fixed),
        sandbox_test(bad_precisions_are_refused),
        sandbox_test(a_sweep_resumes_towards_its_precision),
        sandbox_test(an_imprecise_study_says_what_more_time_would_buy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
