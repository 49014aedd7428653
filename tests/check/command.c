/* Black-box tests of `gclab check`. */
#include "sandbox.h"

/* No machine builds and collects the long list in that time. */
#define TIMED_OUT_CHECK "--checks long-list --timeout 1ms"

static void each_collector_and_check_gets_a_line(void **state G_GNUC_UNUSED)
{
    const char *output =
        run_gclab(0, "check -c epsilon,serial --checks stress,size-overflow --time 1ms")->output;
    assert_matches(output, "\\Aepsilon +stress +unsupported +needs a collector that traces\n"
                           "epsilon +size-overflow +ok .*\n"
                           "serial +stress +ok .*\\(\\d+ episodes?\\)\n"
                           "serial +size-overflow +ok .*\n"
                           "\n3 passed, 0 failed, 1 unsupported\n\\z");
}

static void a_hang_fails_and_shows_how_to_replay_it(void **state G_GNUC_UNUSED)
{
    const char *output = run_gclab(1, "check -c serial,parallel --seed 7 --flags '-Xmn2m "
                                      "-XX:SurvivorRatio=3' " TIMED_OUT_CHECK)
                             ->output;
    assert_matches(output, "^serial +long-list +FAILED");
    assert_contains(output, "did not end in time");
    assert_contains(output, " check -c parallel --checks long-list --seed 7 "
                            "--flags '-Xmn2m -XX:SurvivorRatio=3'\n");
    assert_contains(output, "0 passed, 2 failed");
}

static void fail_fast_stops_at_the_first_failure(void **state G_GNUC_UNUSED)
{
    assert_contains(run_gclab(1, "check -c serial,parallel --fail-fast " TIMED_OUT_CHECK)->output,
                    " 1 failed");
}

static void a_flag_goes_only_to_the_collectors_that_have_it(void **state G_GNUC_UNUSED)
{
    const Process *process =
        run_gclab(0, "check -c epsilon,serial --checks model --time 1ms --flags -Xmn2m");
    assert_contains(process->stderr_text, "-Xmn2m does not apply to epsilon");
}

static void invalid_options_are_rejected_before_any_check(void **state G_GNUC_UNUSED)
{
    assert_usage_error("check --checks modle", "unknown check 'modle'; choose from all, verifier");
    assert_usage_error("check -c hotspot:g1", "only gclab's own collectors");
    assert_usage_error("check --flags -Xmx1g", "each check chooses its own heap");
    assert_usage_error("check --flags -XX:+NoSuchFlag", "unknown flag");
    assert_usage_error("check -c serial --flags -XX:NewRatio=0", "out of range");
    assert_usage_error("check --seed -1", "not a whole number");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(each_collector_and_check_gets_a_line),
        sandbox_test(a_hang_fails_and_shows_how_to_replay_it),
        sandbox_test(fail_fast_stops_at_the_first_failure),
        sandbox_test(a_flag_goes_only_to_the_collectors_that_have_it),
        sandbox_test(invalid_options_are_rejected_before_any_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
