#include "results/file.h"
#include "sandbox.h"

#include <glib/gstdio.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define STUDY "sweep -c serial,g1 -w alloc -p seed=1,2 --heap 2x,64m --rate max,50% -f 2 "
enum { STUDY_TRIAL_COUNT = 2 * 2 * 2 * 2 * 2 };

static void use_fakes_with_speed(const char *names, const char *speed)
{
    use_fake_runners(names);
    g_setenv("FAKE_MIN_MIB", "11", true);
    g_setenv("FAKE_SPEED", speed, true);
}

static void assert_each_trial_once(const char *path, size_t expected_count)
{
    const json_t *records = read_records(path);
    g_autoptr(GHashTable) trials = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(records); i++) {
        g_autoptr(TrialRecord) record = decode_record(json_array_get(records, i));
        g_autofree char *key = config_make_key(&record->config, KEY_CELL);
        g_hash_table_add(trials, g_strdup_printf("%s %" PRId64, key, get_integer(record->fork)));
    }
    assert_int_equal(json_array_size(records), expected_count);
    assert_int_equal(g_hash_table_size(trials), expected_count);
}

static void truncate_file(const char *path, size_t line_count, size_t extra_bytes)
{
    const char *contents = read_file(path);
    const char *end = contents;
    while (line_count--)
        end = strchr(end, '\n') + 1;
    g_autofree char *prefix = g_strndup(contents, end - contents + extra_bytes);
    write_file(path, prefix);
}

static void a_dry_run_counts_trials_and_creates_no_file(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("serial g1", "");
    assert_matches(run_gclab(0, STUDY "--dry-run -o out")->output,
                   "^32 trials.*expected time \\d+ s");
    assert_false(g_file_test("out", G_FILE_TEST_EXISTS));
}

static void a_million_trials_are_the_limit(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("serial g1", "");
#define TEN "1,2,3,4,5,6,7,8,9,10 "
    assert_contains(
        run_gclab(0, "sweep -c g1 -w trees --heap 1m -p depth=" TEN "-t " TEN "-f 10000 --dry-run")
            ->output,
        "1000000 trials");
    assert_usage_error("sweep -w trees --heap 1m -p depth=" TEN "-t " TEN "-f 10000",
                       "2000000 trials, and the limit is 1000000");
}

static void bisection_finds_the_minimum_from_either_side(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("serial epsilon crash", "");
    const char *table = run_gclab(0, "minheap -c serial,epsilon -w alloc -o out")->output;
    assert_matches(table, "^  serial +11m\n  epsilon +unsupported$");
    assert_string_equal(capture_stderr("minheap -c serial,epsilon -w alloc -o out"), "");
    g_setenv("FAKE_MIN_MIB", "77", true);
    assert_matches(run_gclab(0, "minheap -c serial -w alloc")->output, "^  serial +77m$");
    assert_matches(run_gclab(1, "minheap -c crash -w alloc")->output, "^  crash +crashed$");
    assert_usage_error("minheap --flags -Xmx1g", "-Xmx1g");
}

static void all_collectors_get_multiples_of_serials_minimum(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("serial g1", "");
    run_gclab(0, "run -c g1 -w alloc --heap 1x,2.5x -f 1 -o out");
    assert_string_equal(read_fields("out", "heap_bytes"), "11534336 29360128");
    assert_string_equal(read_fields("out", "basis.min_heap_bytes"), "11534336 11534336");
}

static void the_slowest_successful_reclaiming_collector_sets_the_rate(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("serial g1 epsilon full", "g1:1000");
    run_gclab(0, "sweep -w alloc --heap 32m --rate 30% -f 1 -o a");
    assert_string_equal(read_fields("a", "request.rate"), "300 300 300 absent");
    g_setenv("FAKE_SPEED", "epsilon:1000", true);
    run_gclab(0, "sweep -c serial,epsilon -w alloc --heap 32m --rate 10% -f 1 -o b");
    assert_string_equal(read_fields("b", "rate"), "150000000 150000000");
    assert_usage_error("run -c epsilon --rate 50%", "sets no capacity");
}

static void a_rate_needs_a_workload_of_requests(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("serial", "");
    assert_contains(run_gclab(0, "run --rate 2k -f 1 -o out")->output,
                    "trees is not made of requests");
    assert_string_equal(read_fields("out", "status"), "ok unsupported");
}

static void a_resumed_study_keeps_its_bases_and_runs_only_missing_trials(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("serial g1", "g1:1000");
    run_gclab(0, STUDY "-o out");
    g_autofree char *rates = g_strdup(read_fields("out", "rate"));
    g_autofree char *heaps = g_strdup(read_fields("out", "heap_bytes"));
    g_setenv("FAKE_SPEED", "g1:5000", true);
    g_setenv("FAKE_MIN_MIB", "5", true);
    /* From the probes, and then from the records alone. */
    for (size_t kept_count = 3; kept_count < STUDY_TRIAL_COUNT; kept_count += 17) {
        truncate_file("out", kept_count, 40);
        const char *stderr_text = run_gclab(0, STUDY "-o out")->stderr_text;
        assert_null(strstr(stderr_text, PROBE_KIND_NAMES[PROBE_CAPACITY]));
        assert_each_trial_once("out", STUDY_TRIAL_COUNT);
        assert_string_equal(read_fields("out", "rate"), rates);
        assert_string_equal(read_fields("out", "heap_bytes"), heaps);
        g_remove("out.bases");
    }
    assert_contains(run_gclab(0, STUDY "-o out")->stderr_text, "32 are done, and 0 to run");
}

/* Reads until `line_count` lines have ended, or until the end of the stream. */
static void skip_lines(int fd, unsigned line_count, const char *description)
{
    int64_t deadline_ns = get_monotonic_ns() + WAIT_TIMEOUT_NS;
    for (char byte = 0; line_count > 0; line_count -= byte == '\n') {
        int64_t remaining_ms = (deadline_ns - get_monotonic_ns()) / NS_PER_MS;
        if (remaining_ms <= 0 || poll(&(struct pollfd){fd, POLLIN, 0}, 1, (int)remaining_ms) != 1)
            fail_msg("timed out waiting for %s", description);
        if (read(fd, &byte, 1) != 1)
            return;
    }
}

static void sigkill_neither_loses_nor_duplicates_trials(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("serial g1", "");
    g_auto(GStrv) argv = build_gclab_argv(STUDY "-o out");
    for (unsigned line_count = 2; line_count <= 12; line_count += 2) {
        GPid pid = 0;
        int stderr_fd = -1;
        assert_true(g_spawn_async_with_pipes(NULL, argv, NULL,
                                             G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                                             NULL, NULL, &pid, NULL, NULL, &stderr_fd, NULL));
        skip_lines(stderr_fd, line_count, "the sweep's progress lines");
        kill(pid, SIGKILL);
        wait_for_child(pid, "the killed sweep to exit");
        /* A child that has yet to exec still shares the locks, and this pipe. */
        skip_lines(stderr_fd, UINT_MAX, "the sweep's children to close its standard error");
        close(stderr_fd);
    }
    run_gclab(0, STUDY "-o out");
    assert_each_trial_once("out", STUDY_TRIAL_COUNT);
}

static void shards_split_whole_comparisons_and_share_their_bases(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("serial g1", "");
#define SHARDED "sweep -w alloc --heap 2x,3x,4x --rate max,50% -f 1 "
    run_gclab(0, SHARDED "--shard 1/2 -o a");
    g_setenv("FAKE_MIN_MIB", "5", true);
    run_gclab(0, SHARDED "--shard 2/2 -o b");
    assert_string_equal(read_fields("b", "heap_bytes"), "34603008 34603008 34603008 34603008");
    g_autofree char *first = g_strdup(read_file("a"));
    g_autofree char *both = g_strconcat(first, read_file("b"), NULL);
    write_file("all", both);
    assert_contains(run_gclab(0, SHARDED "-o all")->stderr_text, "12 are done, and 0 to run");
    assert_usage_error(SHARDED "--shard 3/2", "I from 1 to N");
}

static void a_collector_runs_once_if_the_flags_do_not_apply_to_it(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("serial epsilon", "");
    const char *table =
        run_gclab(0, "sweep -w alloc --heap 32m --flags -Xmn1m --flags -Xmn2m -f 1 -o out")->output;
    assert_string_equal(read_fields("out", "collector"), "epsilon serial serial");
    assert_matches(table, "^serial +-Xmn2m +1 ");
    assert_usage_error("sweep -w alloc --flags -Xmx16m --flags -Xmx32m", "differ in -Xmx");
}

static void assert_edit_prevents_resume(const char *old_text, const char *new_text,
                                        const char *expected_message)
{
    g_autoptr(GString) changed = g_string_new(read_file("out"));
    assert_true(g_string_replace(changed, old_text, new_text, 1));
    write_file("changed", changed->str);
    assert_usage_error("sweep -w alloc --heap 32m -o changed", expected_message);
    assert_string_equal(read_file("changed"), changed->str);
}

static void incompatible_or_damaged_results_are_not_resumed(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("serial", "");
    run_gclab(0, "sweep -w alloc --heap 32m -f 2 -o out");
    assert_edit_prevents_resume("\"fake\"", "\"other\"",
                                "changed:1: cannot resume into results from another build");
    assert_edit_prevents_resume("\"architecture\":\"", "\"architecture\":\"z",
                                "another kind of machine");
    assert_edit_prevents_resume("\n", "\n{\"format\":1,\"collector\":\"se\n",
                                "changed:2: a damaged record");
    assert_edit_prevents_resume("\n{\"format\":1", "\n{\"format\":2",
                                "changed:2: a record of format 2");
}

static void two_sweeps_cannot_run_the_same_trials(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("serial", "");
    g_autoptr(ResultFile) file = result_file_open("out", NULL);
    assert_true(result_file_lock_shard(file, 1, NULL));
    assert_usage_error("sweep -w alloc -o out", "another gclab is running these trials");
    run_gclab(0, "sweep -w alloc --heap 16m,32m --shard 2/2 -o out");
}

static void out_of_memory_is_a_result_and_a_crash_is_a_failure(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("full crash", "");
    run_gclab(0, "sweep -c full -w alloc --heap 32m -o out");
    assert_contains(run_gclab(1, "sweep -w alloc --heap 32m -o out")->stderr_text,
                    "3 trials crashed");
}

static void each_resume_repeats_a_failed_trial_once(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("serial", "");
#define FAILING "sweep -w alloc --heap 8m,32m -f 1 -o out "
    run_gclab(0, "sweep -w alloc --heap 8m -f 1 -o out");
    g_setenv("FAKE_FAILURE", "crash", true);
    run_gclab(1, FAILING);
    assert_contains(run_gclab(0, FAILING "--dry-run")->output,
                    "1 to run; repeating 1 that crashed");
    g_setenv("FAKE_FAILURE", "hang", true);
    run_gclab(1, FAILING "--timeout 50ms");
    g_unsetenv("FAKE_FAILURE");
    assert_contains(run_gclab(0, FAILING)->output, "crashed");
    assert_contains(run_gclab(0, FAILING)->stderr_text, "2 are done, and 0 to run");
    assert_string_equal(read_fields("out", "status"), "out-of-memory crashed timeout ok");
}

static void a_failed_capacity_probe_fails_the_cell_until_it_is_repeated(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("serial", "serial:1000");
#define AT_HALF_CAPACITY "-w alloc --heap 32m --rate 50% -f 2 "
    g_setenv("FAKE_FAILURE", "hang", true);
    run_gclab(1, "run " AT_HALF_CAPACITY "--timeout 50ms");
    assert_contains(
        run_gclab(1, "compare bin/gclab bin/gclab " AT_HALF_CAPACITY "--timeout 50ms")->stderr_text,
        "cannot compare serial/alloc: the capacity probe of serial timed out");
    assert_contains(run_gclab(1, "sweep " AT_HALF_CAPACITY "--timeout 50ms -o out")->output,
                    "the capacity probe of serial timed out");
    g_setenv("FAKE_FAILURE", "crash", true);
    run_gclab(1, "sweep " AT_HALF_CAPACITY "-o out");
    g_unsetenv("FAKE_FAILURE");
    run_gclab(0, "sweep " AT_HALF_CAPACITY "-o out");
    assert_string_equal(read_fields("out.bases", "status"), "timeout crashed ok");
    assert_string_equal(read_fields("out", "status"), "timeout timeout crashed crashed ok ok");
    assert_int_equal(json_integer_value(get_field(read_record("out", 5), "rate")), 500);
}

static void a_timed_out_minimum_heap_search_is_repeated(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("serial", "");
    g_setenv("FAKE_FAILURE", "hang", true);
    run_gclab(1, "sweep -w alloc --heap 2x -f 1 --timeout 20ms -o out");
    assert_matches(run_gclab(1, "minheap -w alloc --timeout 20ms -o probes")->output,
                   "serial +timeout$");
    g_unsetenv("FAKE_FAILURE");
    run_gclab(0, "sweep -w alloc --heap 2x -f 1 -o out");
    assert_string_equal(read_fields("out", "status"), "timeout ok");
    assert_string_equal(read_fields("out", "heap_bytes"), "absent 23068672");
    assert_matches(run_gclab(0, "minheap -w alloc -o probes")->output, "serial +11m$");
}

static void a_timeout_below_the_minimum_heap_is_not_repeated(void **state G_GNUC_UNUSED)
{
    use_fakes_with_speed("serial", "");
    run_gclab(0, "minheap -w alloc -o probes");
    g_autoptr(GString) probes = g_string_new(read_file("probes"));
    assert_true(g_string_replace(probes, "out-of-memory", "timeout", 0));
    write_file("probes", probes->str);
    g_setenv("FAKE_MIN_MIB", "5", true);
    assert_matches(run_gclab(0, "minheap -w alloc -o probes")->output, "serial +11m$");
    assert_string_equal(read_file("probes"), probes->str);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_dry_run_counts_trials_and_creates_no_file),
        sandbox_test(a_million_trials_are_the_limit),
        sandbox_test(bisection_finds_the_minimum_from_either_side),
        sandbox_test(all_collectors_get_multiples_of_serials_minimum),
        sandbox_test(the_slowest_successful_reclaiming_collector_sets_the_rate),
        sandbox_test(a_rate_needs_a_workload_of_requests),
        sandbox_test(a_resumed_study_keeps_its_bases_and_runs_only_missing_trials),
        sandbox_test(sigkill_neither_loses_nor_duplicates_trials),
        sandbox_test(shards_split_whole_comparisons_and_share_their_bases),
        sandbox_test(a_collector_runs_once_if_the_flags_do_not_apply_to_it),
        sandbox_test(incompatible_or_damaged_results_are_not_resumed),
        sandbox_test(two_sweeps_cannot_run_the_same_trials),
        sandbox_test(out_of_memory_is_a_result_and_a_crash_is_a_failure),
        sandbox_test(each_resume_repeats_a_failed_trial_once),
        sandbox_test(a_failed_capacity_probe_fails_the_cell_until_it_is_repeated),
        sandbox_test(a_timed_out_minimum_heap_search_is_repeated),
        sandbox_test(a_timeout_below_the_minimum_heap_is_not_repeated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
