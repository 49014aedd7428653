#include "sandbox.h"
#include "util/text.h"

static void every_command_has_help_with_an_example(void **state G_GNUC_UNUSED)
{
    for (const char *const *name = (const char *[]){"run", "list", "reproduce", "check", NULL};
         *name; name++) {
        struct text example = text_printf("\n  gclab %s", *name);
        assert_contains(run_gclab(0, "--help")->output, example.text);
        assert_contains(run_gclab(0, text_printf("%s --help", *name).text)->output, example.text);
    }
    assert_contains(run_gclab(0, "help run")->output, "-p, --param NAME=V1,V2");
    assert_matches(run_gclab(0, "--version")->output, "^gclab \\d+\\.\\d+\\.\\d+$");
}

static void list_shows_new_collectors_after_the_known_ones(void **state G_GNUC_UNUSED)
{
    use_fake_runners("aardvark zgc serial epsilon");
    const char *list = run_gclab(0, "list")->output;
    assert_matches(list, "^  epsilon .*\n  serial .*\n  zgc .*\n  aardvark ");
    assert_matches(list, "^  trees .*heap 16m; needs a collector that reclaims.*\n +depth=18 ");
    assert_matches(list, "^Flags of epsilon, serial, zgc, aardvark:\n  -Xmx<size> ");
}

static void unknown_names_are_rejected_with_the_valid_ones(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial epsilon");
    assert_usage_error("", "Usage: gclab COMMAND");
    assert_usage_error("walk", "unknown command 'walk'; choose from reproduce, run, ");
    assert_usage_error("run --quick", "`gclab run` takes --collector --workload");
    assert_usage_error("run serial", "unexpected argument 'serial'");
    assert_usage_error("run -c serial,g9",
                       "'g9'; choose from epsilon, serial, all, hotspot:epsilon");
    assert_usage_error("run -c hotspot:g9", "unknown collector 'hotspot:g9'");
    assert_usage_error("run -w all,tree", "unknown workload 'tree'; choose from alloc, trees, all");
    assert_usage_error("run -w alloc -p depth=3", "unknown parameter 'depth'; alloc has seed");
    assert_usage_error("run -c epsilon --flags -Xmn1m", "unknown flag '-Xmn1m'");
    assert_usage_error("run --flags -XX:+Nope", "serial: -Xmx<size>");
    assert_usage_error("reproduce everything",
                       "unknown experiment 'everything'; choose from alloc");
}

static void invalid_values_are_rejected_with_the_cause(void **state G_GNUC_UNUSED)
{
    static const char *const CASES[][2] = {
        {"--heap 0", "--heap 0: a size cannot be zero"},
        {"--heap -1", "cannot be negative"},
        {"--heap 1m,12q", "unknown unit"},
        {"--heap 99999999999t", "overflows"},
        {"--heap 0x", "not a multiple"},
        {"--heap 1e1x", "not a multiple"},
        {"--rate 0", "not a rate"},
        {"--rate 1.5", "not a rate"},
        {"--rate nan%", "not a share"},
        {"--rate 5 --rounds 2", "conflicts with --rate"},
        {"--arrivals bursts", "even or poisson"},
        {"--heap ''", "no value"},
        {"--heap 1000t", "more than its heap; try --heap"},
        {"--heap 16m --flags -Xmx32m", "-Xmx32m: conflicts with --heap"},
        {"--flags -Xmx12q", "unknown unit"},
        {"--flags -XX:NewRatio=0", "serial with a heap of 16m: NewRatio must be positive"},
        {"-p depth", "write NAME=V1,V2"},
        {"-p depth=deep", "'deep' is not a whole number"},
        {"-p depth=1,0", "depth=0: out of range for trees; choose 1 to 1000"},
        {"-t 0", "--threads 0: not a whole number from 1 to 1024"},
        {"-f 1e3", "--forks 1e3: not a whole number"},
        {"--time 500", "such as 500ms"},
        {"--time nans", "not a time"},
        {"--timeout 0s", "not a time"},
        {"--rounds 2 --time 1s", "--rounds does fixed work"},
        {"--cpus 0-", "not a list of CPUs"},
        {"--cpus 99999", "may use only CPUs"},
        {"-c \xff", "not valid UTF-8"},
        {"--forks", "--forks"},
    };
    use_fake_runners("serial");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        assert_usage_error(text_printf("run %s", CASES[i][0]).text, CASES[i][1]);
}

static void a_heap_above_the_collectors_maximum_is_rejected(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial tiny");
    assert_usage_error("run --heap 64m", "--heap 64m: tiny can address at most 32.0 MiB");
}

static void a_study_above_the_size_limits_is_rejected(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    g_autoptr(GString) values = g_string_new("1");
    for (int value = 2; value <= 101; value++)
        g_string_append_printf(values, ",%d", value);
    g_autofree char *many_cells =
        g_strdup_printf("run -p seed=%s -p depth=%s", values->str, values->str);
    assert_usage_error(many_cells, "10302 cells, and the limit is 10000");
    g_autofree char *many_trials = g_strdup_printf("run -w alloc -p seed=%s -f 10000", values->str);
    assert_usage_error(many_trials, "1010000 trials, and the limit is 1000000");
}

static void missing_and_broken_runners_are_named(void **state G_GNUC_UNUSED)
{
    use_fake_runners("");
    assert_contains(run_gclab(1, "list")->stderr_text, "runners: no runners");
    use_fake_runners("broken");
    assert_contains(run_gclab(1, "list")->stderr_text,
                    "gclab-broken describe: the process exited with");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(every_command_has_help_with_an_example),
        sandbox_test(list_shows_new_collectors_after_the_known_ones),
        sandbox_test(unknown_names_are_rejected_with_the_valid_ones),
        sandbox_test(invalid_values_are_rejected_with_the_cause),
        sandbox_test(a_heap_above_the_collectors_maximum_is_rejected),
        sandbox_test(a_study_above_the_size_limits_is_rejected),
        sandbox_test(missing_and_broken_runners_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
