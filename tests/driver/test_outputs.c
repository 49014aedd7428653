#include "results/file.h"
#include "sandbox.h"

#include <string.h>
#include <sys/resource.h>

static void existing_results_are_appended_to_with_a_notice(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial g1");
    run_gclab(0, "run -c serial -w alloc -f 1 -o 'my résults'");
    assert_contains(run_gclab(0, "run -c g1 -w alloc -f 1 -o 'my résults'")->stderr_text,
                    "appending");
    assert_string_equal(read_fields("my résults", "collector"), "serial g1");
}

static void a_truncated_line_does_not_corrupt_the_next_record(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    write_file("out", "{\"format\":1,\"coll");
    assert_contains(run_gclab(0, "run -w alloc -f 1 -o out")->stderr_text,
                    "skipping a truncated record");
    assert_matches(read_file("out"), "\\A\\{\"format\":1,\"collector\":.*\\}\n\\z");
}

static void other_files_are_rejected_and_unmodified(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    write_file("notes", "{\"my\": \"notes\"}\n");
    write_file("newer", "{\"format\": 2}\n");
    assert_usage_error("run -o notes", "--out notes:1: not a result file");
    assert_usage_error("run -o newer", "newer:1: a record of format 2");
    assert_usage_error("run -w alloc --gc-log notes", "--gc-log notes: File exists");
    assert_string_equal(read_file("notes"), "{\"my\": \"notes\"}\n");
}

static void unwritable_paths_are_rejected(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    assert_usage_error("run -o missing/out", "--out missing/out: No such file or directory");
    assert_usage_error("run -o bin", "Is a directory");
    assert_usage_error("run --gc-log missing/gc.log", "No such file or directory");
    assert_usage_error("run --gc-log bin", "--gc-log bin: ");
    assert_usage_error("run -w alloc --gc-log out -o ./out", "the results go there too");
}

static void a_full_disk_stops_the_run_with_an_error(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    const char *stderr_text = run_gclab(1, "run -o /dev/full")->stderr_text;
    assert_contains(stderr_text, "cannot add a record: No space left on device");
    assert_null(strstr(stderr_text, "[2/"));
}

static void a_failed_append_leaves_no_partial_record(void **state G_GNUC_UNUSED)
{
    g_autoptr(ResultFile) file = result_file_open("out", NULL);
    TrialRecord record = {.format = make_integer(1)};
    assert_true(result_file_append(file, &record, NULL));
    struct rlimit original_limit;
    getrlimit(RLIMIT_FSIZE, &original_limit);
    void (*handler)(int) = signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE,
              &(struct rlimit){strlen(read_file("out")) + 5, original_limit.rlim_max});
    bool is_appended = result_file_append(file, &record, NULL);
    setrlimit(RLIMIT_FSIZE, &original_limit);
    signal(SIGXFSZ, handler);
    assert_false(is_appended);
    assert_string_equal(read_file("out"), "{\"format\":1}\n");
}

static void one_trial_logs_to_exactly_the_named_file(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    run_gclab(0, "run -w alloc --gc-log gc.log");
    assert_string_equal(read_file("gc.log"), "serial");
}

static void several_trials_get_a_log_each(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial g1");
    run_gclab(0, "run -w alloc -f 2 --gc-log gc.log -o out");
    assert_string_equal(read_file("gc-serial-alloc-cell1-fork2.log"), "serial");
    assert_string_equal(read_file(get_string_field(read_record("out", 1), "gc_log")), "g1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(existing_results_are_appended_to_with_a_notice),
        sandbox_test(a_truncated_line_does_not_corrupt_the_next_record),
        sandbox_test(other_files_are_rejected_and_unmodified),
        sandbox_test(unwritable_paths_are_rejected),
        sandbox_test(a_full_disk_stops_the_run_with_an_error),
        sandbox_test(a_failed_append_leaves_no_partial_record),
        sandbox_test(one_trial_logs_to_exactly_the_named_file),
        sandbox_test(several_trials_get_a_log_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
