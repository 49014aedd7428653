/* The job array against mocks of Slurm's commands. tests/cluster has the test with the real ones.
 * Given arguments, this program is the driver under test, so that it can be signalled. */
#include "cluster/job.h"
#include "cluster/slurm.h"
#include "sandbox.h"
#include "util/clock.h"
#include "util/diagnostics.h"
#include "util/text.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define METACHARACTERS "it's \"50%a\" $(touch injected) `x`"
#define SQUEUE_PURGED_JOB "echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1"

/* Runs the tasks that are named in the file `started` synchronously, in another directory. */
#define SBATCH_RUNS_TASKS                                                                         \
    "for script; do :; done\n"                                                                    \
    "for task in $(cat started); do (cd tmp && SLURM_ARRAY_TASK_ID=$task sh \"$script\"); done\n" \
    "echo 'Welcome to cluster 9'; echo 42"

static char *test_executable;

/* The arguments are the directory, and then the options for sbatch. */
static int run_as_driver(char **arguments)
{
    static const unsigned SHARDS[] = {1, 2, 3, 5};
    catch_interrupts();
    g_autoptr(GArray) shards = g_array_new(false, false, sizeof *SHARDS);
    g_array_append_vals(shards, SHARDS, G_N_ELEMENTS(SHARDS));
    struct string_list options = string_list_intern((const char *const *)arguments + 1);
    const char *command[] = {"bin/task", METACHARACTERS, "", NULL};
    struct slurm_array array = {arguments[0], command, shards, 6, options};
    g_mkdir(array.directory, 0700);
    g_autoptr(GError) error = NULL;
    bool all_completed = false;
    if (slurm_wait_for_earlier_job(array.directory, &error) &&
        slurm_run_array(&array, &all_completed, &error))
        return all_completed ? EXIT_STATUS_OK : EXIT_STATUS_FAILED;
    print_notice("error: %s", error->message);
    return error->code;
}

/* `expected_code` is an exit status, or a signal. */
static Process *run_driver(int expected_code, const char *directory, const char *option)
{
    const char *argv[] = {test_executable, directory, option, NULL};
    Process *driver = process_run(argv, &(struct process_setup){.timeout_ns = NS_PER_MINUTE});
    if (driver->code != expected_code || driver->end == PROCESS_TIMED_OUT)
        fail_msg("expected %d, but %s", expected_code, process_describe_failure(driver));
    return driver;
}

static void assert_driver_stderr(int expected_code, const char *pattern)
{
    g_autoptr(Process) driver = run_driver(expected_code, "parts", NULL);
    assert_matches(driver->stderr_text, pattern);
}

/* Every call is a line of the file `calls`. The body has $n, which counts this program's calls. */
static void mock_program(const char *name, const char *body)
{
    g_autofree char *path = g_build_filename("bin", name, NULL);
    g_autofree char *script =
        g_strdup_printf("{ printf %s; printf ' [%%s]' \"$@\"; echo; } >>calls\n"
                        "n=$(grep -c ^%s calls)\n%s",
                        name, name, body);
    write_script(path, script);
}

static int enter_mock_cluster(void **state)
{
    if (enter_sandbox(state) != 0)
        return -1;
    mock_program("sbatch", SBATCH_RUNS_TASKS);
    mock_program("squeue", SQUEUE_PURGED_JOB);
    mock_program("scancel", "");
    mock_program("task", "echo out; echo err >&2");
    write_file("started", "1 2 3 5");
    static const char *const TOOLS[] = {"cat", "grep", "sh", "touch"};
    for (size_t i = 0; i < G_N_ELEMENTS(TOOLS); i++) {
        g_autofree char *tool = g_find_program_in_path(TOOLS[i]);
        g_autofree char *link = g_build_filename("bin", TOOLS[i], NULL);
        assert_int_equal(symlink(tool, link), 0);
    }
    /* With this PATH, no real Slurm command can run. */
    g_autofree char *bin = g_canonicalize_filename("bin", NULL);
    return !g_setenv("PATH", bin, true);
}

static void assert_slurm_calls(const char *expected_programs)
{
    g_auto(GStrv) lines = g_strsplit(read_file("calls"), "\n", 0);
    g_autoptr(GString) list = g_string_new(NULL);
    for (char **line = lines; *line && **line; line++) {
        (*line)[strcspn(*line, " ")] = '\0';
        if (!g_str_equal(*line, "task"))
            text_append_item(list, " ", *line);
    }
    assert_string_equal(list->str, expected_programs);
}

static void the_array_is_exclusive_and_user_options_come_last(void **state G_GNUC_UNUSED)
{
    process_free(run_driver(0, "parts", "--comment=a b"));
    assert_matches(read_file("calls"), "^sbatch \\[--array=1-3,5] .*\\[--exclusive].*"
                                       "\\[--no-requeue] \\[--comment=a b] \\[/[^]]*/job.sh]$");
    assert_matches(read_file("calls"),
                   "^task .*\\[--shard] \\[5/6] \\[--out] \\[.*/parts/5.jsonl]$");
    assert_string_equal(read_file("parts/5.log"), "out\nerr\n");
}

static void paths_and_arguments_are_quoted(void **state G_GNUC_UNUSED)
{
    process_free(run_driver(0, METACHARACTERS, NULL));
    const char *calls = read_file("calls");
    assert_contains(calls, "/it's \"50%%a\" $(touch injected) `x`/%a.log]");
    assert_contains(calls, "task [" METACHARACTERS "] [] [--shard] [1/6]");
    assert_contains(calls, "/" METACHARACTERS "/1.jsonl]");
    assert_false(g_file_test("injected", G_FILE_TEST_EXISTS));
    assert_false(g_file_test("tmp/injected", G_FILE_TEST_EXISTS));

    process_free(run_driver(0, "back\\slash", NULL));
    assert_contains(read_file("calls"), "[--output=/dev/null]");
    assert_string_equal(read_file("back\\slash/2.log"), "out\nerr\n");
}

static void the_wait_lasts_until_every_task_has_ended(void **state G_GNUC_UNUSED)
{
    write_file("started", "");
    mock_program("squeue", "case $n in\n"
                           "1) printf '%s\\n' '1 RUNNING None' '2 PENDING Resources';;\n"
                           "2) echo 'Unable to contact slurm controller' >&2; exit 1;;\n"
                           "3) printf '%s\\n' '1 COMPLETED None' '5 COMPLETING None';;\n"
                           "*) printf '%s COMPLETED None\\n' 2 3 5;;\n"
                           "esac");
    assert_driver_stderr(0, "job 42: 1 running, 1 waiting \\(Resources\\)\n"
                            ".*Unable to contact slurm controller\n"
                            ".*job 42: 1 running, 0 waiting$");
    assert_slurm_calls("sbatch squeue squeue squeue squeue");
}

static void tasks_that_did_not_complete_are_named(void **state G_GNUC_UNUSED)
{
    write_file("started", "1 2");
    mock_program("task", "[ $n = 1 ] && exit 1; exit 143");
    mock_program("squeue", "printf '%s None\\n' '1 FAILED' '2 TIMEOUT' '3 NODE_FAIL' '5 FAILED'");
    assert_driver_stderr(1, "task 1 of Slurm job 42 .*FAILED with exit status 1; see parts/1.log\n"
                            ".*task 2 .*TIMEOUT; see parts/2.log\n"
                            ".*task 3 .*NODE_FAIL; there is no parts/3.log\n"
                            ".*task 5 .*FAILED; .*check that the nodes share that directory$");
}

static void a_purged_job_is_evaluated_from_its_status_files(void **state G_GNUC_UNUSED)
{
    write_file("parts/5.status", "0\n");
    write_file("parts/5.log", "of an earlier job\n");
    write_file("started", "1 2 3");
    mock_program("task", "case $n in 2) exit 143;; 3) kill -KILL $PPID;; esac");
    assert_driver_stderr(1, "4 tasks\n"
                            ".*task 2 .*signal 15.*; see parts/2.log\n"
                            ".*task 3 .*left no exit status.*; see parts/3.log\n"
                            ".*task 5 .*cancelled or never started");
}

static void squeue_queries_the_jobs_cluster_and_ignores_user_filters(void **state G_GNUC_UNUSED)
{
    mock_program("sbatch", "echo '42;far'");
    mock_program("squeue", "echo 'CLUSTER: far'\n"
                           "[ \"$SQUEUE_PARTITION\" ] || printf '%s COMPLETED None\\n' 1 2 3 5");
    g_setenv("SQUEUE_PARTITION", "other", true);
    assert_driver_stderr(0, "submitted Slurm job 42 ");
    g_unsetenv("SQUEUE_PARTITION");
    assert_matches(read_file("calls"), "^squeue \\[--clusters=far].*\\[--jobs=42]");
}

static void a_failed_submission_reports_its_cause(void **state G_GNUC_UNUSED)
{
    g_autoptr(Process) driver = run_driver(2, "parts", "--array=1-9");
    assert_matches(driver->stderr_text, "--array=1-9: .*leave it out");
    assert_int_equal(g_rename("bin/sbatch", "bin/hidden"), 0);
    assert_driver_stderr(2, "no sbatch on PATH.*--shard");
    mock_program("sbatch", "echo 'sbatch: error: invalid partition specified: x' >&2; exit 1");
    assert_driver_stderr(1, "submitted no job.*\nsbatch: error: invalid partition specified: x$");
    assert_slurm_calls("sbatch");
}

static void without_squeue_the_job_is_left_for_a_later_run(void **state G_GNUC_UNUSED)
{
    assert_int_equal(g_remove("bin/squeue"), 0);
    assert_driver_stderr(1, "squeue: .*could not be started.*\n.*run this again");
    mock_program("squeue", SQUEUE_PURGED_JOB);
    assert_driver_stderr(0, "waiting for Slurm job 42");
}

static void an_interrupt_cancels_the_job(void **state G_GNUC_UNUSED)
{
    mock_program("squeue", "echo '1 RUNNING None'; kill -INT $PPID");
    assert_driver_stderr(1, "cancelled Slurm job 42$");
    assert_matches(read_file("calls"), "^scancel \\[42]$");
    mock_program("scancel", "exit 1");
    assert_driver_stderr(1, "could not cancel.*`scancel 42`");
}

static void the_job_of_a_killed_driver_is_awaited_once(void **state G_GNUC_UNUSED)
{
    mock_program("squeue", "case $n in 1) kill -KILL $PPID;; 2) echo '1 RUNNING None';; esac");
    assert_driver_stderr(SIGKILL, "submitted");
    assert_driver_stderr(0, "waiting for Slurm job 42");
    assert_slurm_calls("sbatch squeue squeue squeue sbatch squeue");
    assert_driver_stderr(0, "\\Agclab: submitted");
}

static void a_job_whose_id_was_not_saved_is_found(void **state G_GNUC_UNUSED)
{
    mock_program("sbatch", "for script; do :; done; echo \"$script\" >script; kill -KILL $PPID");
    process_free(run_driver(SIGKILL, "parts", NULL));
    mock_program("sbatch", SBATCH_RUNS_TASKS);
    mock_program("squeue", "[ $n != 1 ] || printf '%s\\n' \"41 $(cat script)\" '7 /other/job.sh'");
    assert_driver_stderr(0, "waiting for Slurm job 41");
    assert_matches(read_file("calls"), "^squeue .*\\[--jobs=41].*\nsbatch");
}

static void held_tasks_are_shown_with_their_reason(void **state G_GNUC_UNUSED)
{
    mock_program("squeue",
                 "case $n in\n"
                 "1) printf '%s\\n' '1 RUNNING None' '2 REQUEUE_HOLD JobHeldUser';;\n"
                 "2) printf '%s\\n' '2 RESV_DEL_HOLD None' '3 SPECIAL_EXIT None';;\n"
                 "3) printf '%s\\n' '2 PENDING launch failed requeued held' '3 REQUEUED None';;\n"
                 "esac");
    assert_driver_stderr(
        0, "`scontrol release 42`\n"
           ".*: 1 running, 0 waiting, 1 held \\(REQUEUE_HOLD: JobHeldUser\\)\n"
           ".*: 0 running, 0 waiting, 2 held \\(RESV_DEL_HOLD\\)\n"
           ".*: 0 running, 1 waiting, 1 held \\(PENDING: launch failed requeued held\\)$");
}

static void the_wait_for_held_tasks_has_a_timeout(void **state G_GNUC_UNUSED)
{
    mock_program("squeue", "[ $n != 1 ] || echo '1 RUNNING None'\n"
                           "[ $n -gt 2 ] || echo '2 PENDING JobHeldAdmin'");
    g_autoptr(Job) job = job_new("42");
    job->max_hold_ns = 0;
    g_autoptr(GError) error = NULL;
    assert_false(job_wait_for_end(job, &error));
    assert_matches(error->message, "held \\(PENDING: JobHeldAdmin\\).*`scancel 42`");
    assert_slurm_calls("squeue squeue");
}

static void a_resumed_sweep_merges_each_repetition_once(void **state G_GNUC_UNUSED)
{
    use_fake_runners("crash steady");
    write_file("started", "1");
#define SWEEP "sweep -w alloc --heap 32m -f 1 -o out --slurm"
    g_setenv("FAKE_FAILURE", "crash", true);
    run_gclab(1, SWEEP);
    g_unsetenv("FAKE_FAILURE");
    run_gclab(1, SWEEP);
    assert_string_equal(read_fields("out", "status"), "crashed crashed crashed ok");
    /* As a driver leaves it that is killed between merging a part file and removing it. */
    write_file("out.parts/1.jsonl", read_file("out"));
    run_gclab(1, SWEEP);
    assert_string_equal(read_fields("out", "status"), "crashed crashed crashed ok crashed");
    assert_string_equal(read_fields("out", "collector"), "crash steady crash steady crash");
    /* A copy of each record, as concatenating the file with its parts gives, is no repetition. */
    g_autofree char *doubled = g_strconcat(read_file("out"), read_file("out"), NULL);
    write_file("out", doubled);
    run_gclab(1, SWEEP);
    assert_int_equal(json_array_size(read_records("out")), 2 * 5 + 1);
}

#define cluster_test(test) cmocka_unit_test_setup_teardown(test, enter_mock_cluster, leave_sandbox)

int main(int argc, char **argv)
{
    if (argc > 1)
        return run_as_driver(argv + 1);
    test_executable = g_file_read_link("/proc/self/exe", NULL);
    const struct CMUnitTest tests[] = {
        cluster_test(the_array_is_exclusive_and_user_options_come_last),
        cluster_test(paths_and_arguments_are_quoted),
        cluster_test(the_wait_lasts_until_every_task_has_ended),
        cluster_test(tasks_that_did_not_complete_are_named),
        cluster_test(a_purged_job_is_evaluated_from_its_status_files),
        cluster_test(squeue_queries_the_jobs_cluster_and_ignores_user_filters),
        cluster_test(a_failed_submission_reports_its_cause),
        cluster_test(without_squeue_the_job_is_left_for_a_later_run),
        cluster_test(an_interrupt_cancels_the_job),
        cluster_test(the_job_of_a_killed_driver_is_awaited_once),
        cluster_test(a_job_whose_id_was_not_saved_is_found),
        cluster_test(held_tasks_are_shown_with_their_reason),
        cluster_test(the_wait_for_held_tasks_has_a_timeout),
        cluster_test(a_resumed_sweep_merges_each_repetition_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
