/* Shows that `gclab check` catches planted faults, and that only the runners made for this test
 * have them. Usage: test_check_faults planted|absent COLLECTOR FAULT... */
#include "sandbox.h"
#include "util/clock.h"
#include "util/text.h"

#include <string.h>

static const char *collector;
static char **faults;

/* The arguments are quoted as for a shell. */
static Process *run_faulty_check(const char *arguments, int expected_status)
{
    g_autofree char *executable = g_shell_quote(FAULTY_GCLAB);
    g_autofree char *line = g_strjoin(" ", executable, "check -c", collector, arguments, NULL);
    g_auto(GStrv) argv = NULL;
    assert_true(g_shell_parse_argv(line, NULL, &argv, NULL));
    struct process_setup setup = {.timeout_ns = 4 * NS_PER_MINUTE};
    Process *process = process_run((const char *const *)argv, &setup);
    print_message("%s%s\n", process->output, process->stderr_text);
    assert_int_equal(process->end, PROCESS_EXITED);
    assert_int_equal(process->code, expected_status);
    return process;
}

/* The first failure ends the run, so the long --time is spent only on a fault that is missed. */
static void the_fault_is_caught(void **state G_GNUC_UNUSED)
{
    g_setenv("GCLAB_FAULT", faults[0], true);
    g_autoptr(Process) process = run_faulty_check("--fail-fast --time 2m --timeout 30s", 1);
    assert_matches(process->output, "FAILED(.*\n)+    replay: .* check -c .* --seed \\d+");
    assert_contains(process->output, " 1 failed");
}

static void the_same_runner_passes_with_no_fault_enabled(void **state G_GNUC_UNUSED)
{
    g_unsetenv("GCLAB_FAULT");
    process_free(run_faulty_check("--time 2s", 0));
}

static void the_release_runner_ignores_gclab_fault(void **state G_GNUC_UNUSED)
{
    g_setenv("GCLAB_FAULT", faults[0], true);
    run_gclab(0,
              text_printf("check -c %s --checks verifier,stress,model --time 1s", collector).text);
}

static bool has_string_in_runner(const char *driver_path, const char *text)
{
    g_autofree char *directory = g_path_get_dirname(driver_path);
    g_autofree char *path = g_strconcat(directory, "/runners/gclab-", collector, NULL);
    g_autofree char *contents = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(path, &contents, &size, NULL));
    return memmem(contents, size, text, strlen(text) + 1) != NULL;
}

static void the_release_runner_contains_no_fault_names(void **state G_GNUC_UNUSED)
{
    assert_true(has_string_in_runner(FAULTY_GCLAB, "GCLAB_FAULT"));
    assert_false(has_string_in_runner(GCLAB, "GCLAB_FAULT"));
    for (char **fault = faults; *fault; fault++)
        if (has_string_in_runner(GCLAB, *fault))
            fail_msg("the release runner contains the fault name %s", *fault);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return EXIT_FAILURE;
    collector = argv[2];
    faults = argv + 3;
    const struct CMUnitTest planted[] = {sandbox_test(the_fault_is_caught)};
    const struct CMUnitTest without_faults[] = {
        sandbox_test(the_same_runner_passes_with_no_fault_enabled),
        sandbox_test(the_release_runner_ignores_gclab_fault),
        sandbox_test(the_release_runner_contains_no_fault_names),
    };
    if (g_str_equal(argv[1], "planted"))
        return cmocka_run_group_tests(planted, NULL, NULL);
    return cmocka_run_group_tests(without_faults, NULL, NULL);
}
