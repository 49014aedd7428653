#include "machine/suspension.h"
#include "sandbox.h"
#include "util/text.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void each_failure_is_recorded_and_later_trials_run(void **state G_GNUC_UNUSED)
{
    use_fake_runners("crash full garbage incomplete killed steady");
    const char *table = run_gclab(1, "run -w alloc -f 1 -o out")->output;
    assert_string_equal(read_fields("out", "status"),
                        "crashed out-of-memory crashed crashed crashed ok");
    assert_string_equal(read_fields("out", "ops_per_s"),
                        "absent absent absent absent absent 1500000000.0");
    assert_matches(table, "^  crash: crashed .*signal 6.*heap is corrupt$");
    assert_matches(table, "^  killed: crashed .*probably by the kernel");
    assert_matches(table, "^steady +1 +1.50 G");
}

static pid_t wait_for_hanging_runner(void)
{
    wait_for_file("hanging.pid");
    return (pid_t)g_ascii_strtoll(read_file("hanging.pid"), NULL, 10);
}

static void a_hang_becomes_a_timeout(void **state G_GNUC_UNUSED)
{
    use_fake_runners("hang");
    run_gclab(1, "run -w alloc -f 2 --timeout 100ms -o out");
    assert_string_equal(read_fields("out", "status"), "timeout timeout");
}

static void assert_killed_by_signal(pid_t pid, int signal_number)
{
    int status = wait_for_child(pid, "a process to be terminated by its signal");
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), signal_number);
}

/* Signals the driver during its second trial, and returns that trial's PID. */
static pid_t signal_driver(int signal_number)
{
    use_fake_runners("serial hang");
    pid_t driver = start_gclab("run -w alloc -o out", NULL);
    pid_t runner = wait_for_hanging_runner();
    kill(driver, signal_number);
    assert_killed_by_signal(driver, signal_number);
    assert_string_equal(read_fields("out", "collector"), "serial");
    return runner;
}

static void sigint_keeps_finished_trials_and_leaves_no_process(void **state G_GNUC_UNUSED)
{
    assert_int_equal(kill(signal_driver(SIGINT), 0), -1);
}

static void sigterm_keeps_finished_trials_and_leaves_no_process(void **state G_GNUC_UNUSED)
{
    assert_int_equal(kill(signal_driver(SIGTERM), 0), -1);
}

static void killing_the_driver_kills_its_trial(void **state G_GNUC_UNUSED)
{
    /* The orphaned trial then becomes our child, so that we can see how it ends. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    assert_killed_by_signal(signal_driver(SIGKILL), SIGKILL);
}

static void progress_is_plain_lines_without_a_terminal(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    assert_string_equal(capture_stderr("run -w alloc -f 2"),
                        "[1/2] serial alloc 16m, fork 1: 1.50 G ops/s\n"
                        "[2/2] serial alloc 16m, fork 2: 1.50 G ops/s");
}

static unsigned closed_descriptor_mask;

static void close_standard_descriptors(void *unused G_GNUC_UNUSED)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (closed_descriptor_mask & (1U << descriptor))
            close(descriptor);
}

static void closed_standard_descriptors_do_not_change_the_records(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    for (closed_descriptor_mask = 1; closed_descriptor_mask < 8; closed_descriptor_mask++) {
        struct text path = text_printf("out%u", closed_descriptor_mask);
        pid_t driver = start_gclab(text_printf("run -w alloc -f 2 -o %s", path.text).text,
                                   close_standard_descriptors);
        assert_int_equal(wait_for_child(driver, "gclab to exit"), 0);
        assert_string_equal(read_fields(path.text, "status"), "ok ok");
    }
}

static void no_runner_inherits_allocator_settings(void **state G_GNUC_UNUSED)
{
    use_fake_runners("");
    assert_int_equal(symlink(FAKE_RUNNER, "gclab-serial"), 0);
    write_script("bin/runners/gclab-serial", "env >>environment; exec ./gclab-serial \"$@\"");
    static const char *const NAMES[] = {"MALLOC_CONF", "MALLOC_ARENA_MAX", "GC_DONT_GC",
                                        "GC_MARKERS",  "GLIBC_TUNABLES",   "GCLAB_KEPT"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        g_setenv(NAMES[i], "1", true);
    run_gclab(0, "run -w alloc -f 1");
    const char *environment = read_file("environment");
    assert_contains(environment, "GCLAB_KEPT=1");
    assert_false(
        g_regex_match_simple("^(MALLOC_|GC_|GLIBC_TUNABLES)", environment, G_REGEX_MULTILINE, 0));
}

static bool is_process_stopped(const void *pid)
{
    return strstr(read_file(text_printf("/proc/%d/status", *(const pid_t *)pid).text),
                  "(stopped)") != NULL;
}

static void stop_process(pid_t pid)
{
    assert_int_equal(kill(pid, SIGSTOP), 0);
    wait_until(is_process_stopped, &pid, "a process to stop");
}

enum { STOP_DRIVER = 1, STOP_RUNNER = 2 };

/* Stops and continues the processes in `targets` during the first trial, which measures 1 op/s. */
static void suspend_first_trial(const char *arguments, unsigned targets)
{
    unlink("release");
    unlink("hanging.pid");
    g_setenv("FAKE_FAILURE", "blocked", true);
    pid_t driver = start_gclab(arguments, NULL);
    pid_t runner = wait_for_hanging_runner();
    if (targets & STOP_DRIVER)
        stop_process(driver);
    if (targets & STOP_RUNNER)
        stop_process(runner);
    write_file("release", "");
    if (targets & STOP_RUNNER)
        kill(runner, SIGCONT);
    if (targets & STOP_DRIVER)
        kill(driver, SIGCONT);
    assert_int_equal(wait_for_child(driver, "gclab to exit"), 0);
}

static void a_trial_is_repeated_whichever_process_was_stopped(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    suspend_first_trial("run -w alloc -f 1 -o out", STOP_DRIVER | STOP_RUNNER);
    suspend_first_trial("run -w alloc -f 1 -o out", STOP_DRIVER);
    suspend_first_trial("run -w alloc -f 1 -o out", STOP_RUNNER);
    suspend_first_trial("run -w alloc -f 1 -o out", 0);
    assert_string_equal(read_fields("out", "ops_per_s"),
                        "1500000000.0 1500000000.0 1500000000.0 1.0");
}

static void a_stopped_probe_does_not_set_the_rate(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    suspend_first_trial("sweep -w alloc --heap 32m --rate 10% -f 1 -o out",
                        STOP_DRIVER | STOP_RUNNER);
    assert_string_equal(read_fields("out.bases", "ops_per_s"), "1500000000.0");
    assert_string_equal(read_fields("out", "rate"), "150000000");
}

static void repeated_suspensions_end_with_an_error(void **state G_GNUC_UNUSED)
{
    use_fake_runners("");
    assert_int_equal(symlink(FAKE_RUNNER, "gclab-serial"), 0);
    write_script("bin/runners/gclab-serial", "kill -CONT $PPID; exec ./gclab-serial \"$@\"");
    const char *stderr_text = run_gclab(1, "run -w alloc -f 1 -o out")->stderr_text;
    assert_contains(stderr_text,
                    "fork 1: suspended during attempt 1 of 10, which is discarded and repeated");
    assert_contains(stderr_text, "suspended in each of 10 attempts");
    assert_string_equal(read_file("out"), "");
}

static void a_timeout_does_not_count_a_stop(void **state G_GNUC_UNUSED)
{
    const char *argv[] = {"/bin/sh", "-c", "(sleep 4; kill -CONT $$) & kill -STOP $$", NULL};
    g_autoptr(Process) process =
        process_run(argv, &(struct process_setup){.timeout_ns = 3 * NS_PER_S});
    assert_true(process_has_succeeded(process));
}

static bool is_suspension(int64_t monotonic_s, int64_t boottime_s, optional_integer run_delay_ns)
{
    return wait_times_show_suspension(
        (struct wait_times){NS_PER_S, monotonic_s * NS_PER_S, boottime_s * NS_PER_S, run_delay_ns});
}

static void clocks_distinguish_a_freeze_from_a_busy_machine(void **state G_GNUC_UNUSED)
{
    assert_false(is_suspension(1, 1, make_integer(0)));
    assert_true(is_suspension(6, 6, make_integer(NS_PER_MS)));
    assert_false(is_suspension(6, 6, make_integer(5 * NS_PER_S)));
    assert_false(is_suspension(6, 6, ABSENT_INTEGER));
    assert_true(is_suspension(1, 6, ABSENT_INTEGER));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(each_failure_is_recorded_and_later_trials_run),
        sandbox_test(a_hang_becomes_a_timeout),
        sandbox_test(sigint_keeps_finished_trials_and_leaves_no_process),
        sandbox_test(sigterm_keeps_finished_trials_and_leaves_no_process),
        sandbox_test(killing_the_driver_kills_its_trial),
        sandbox_test(progress_is_plain_lines_without_a_terminal),
        sandbox_test(closed_standard_descriptors_do_not_change_the_records),
        sandbox_test(no_runner_inherits_allocator_settings),
        sandbox_test(a_trial_is_repeated_whichever_process_was_stopped),
        sandbox_test(a_stopped_probe_does_not_set_the_rate),
        sandbox_test(repeated_suspensions_end_with_an_error),
        sandbox_test(a_timeout_does_not_count_a_stop),
        sandbox_test(clocks_distinguish_a_freeze_from_a_busy_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
