/* --counters and --perf-record, as a user sees them. */
#include "backends/perf_record.h"
#include "sandbox.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

#define SHORT_TRIAL \
    "-w alloc --heap 32m --warmups 1 --iterations 2 --time 10ms --min-heaps 0 -f 1 -o out"
#define ENDLESS_TRIAL "-c serial -w alloc --heap 8m --warmups 0 --time 10m -o out"

/* ---- Counters ---- */

static void an_unknown_event_lists_the_choices(void **state G_GNUC_UNUSED)
{
    assert_usage_error("run --counters cycles,cylces",
                       "no event is called 'cylces'; choose from cycles, instructions,");
    assert_usage_error("sweep --counters ''", "no value");
}

static void append_counted_fork(const char *collector, int ops, const char *perf)
{
    g_autofree char *fields =
        g_strdup_printf("'collector': '%s', 'ops': %d, 'perf': {%s},"
                        "'mode': {'perf_events': ['LLC-loads', 'cycles', 'page-faults']}",
                        collector, ops, perf);
    append_forks("in", 1, ops, fields);
}

static void write_counted_forks(void)
{
#define NO_LLC_LOADS "'unavailable': [{'name': 'LLC-loads', 'reason': 'no such event'}]"
    append_forks("in", 2, 100, "'ops': 1000000");
    append_counted_fork(
        "serial", 1000,
        "'mutator': {'cycles': 20000, 'page-faults': 2},"
        "'collector': {'cycles': 3000, 'page-faults': 0},"
        "'user_only': ['page-faults'], 'running_share': {'cycles': 0.48}," NO_LLC_LOADS);
    append_counted_fork("serial", 4000,
                        "'mutator': {'cycles': 80400, 'page-faults': 8},"
                        "'collector': {'page-faults': 0}, 'user_only': ['page-faults'],"
                        "'running_share': {'cycles': 0.5}," NO_LLC_LOADS);
    append_counted_fork(
        "g1", 1000,
        "'mutator': {'cycles': 30000, 'page-faults': 5},"
        "'collector': {'page-faults': 1}, 'running_share': {'cycles': 0}," NO_LLC_LOADS);
}

static void the_table_gives_events_per_operation_and_their_limits(void **state G_GNUC_UNUSED)
{
    write_counted_forks();
    const char *report = run_gclab(0, "report in")->output;
    /* The forks have 20 and 20.1, and those without counters have no part in that. */
    assert_matches(report, "cycles +op +serial +20\\.[01] \\(±3\\.2%\\) +3\\.00 in 1 of 2 forks +"
                           "scaled: ran 48% of the time");
    assert_matches(report, "cycles +op +g1 +30\\.0 +unknown +scaled: ran 0% of the time");
    assert_matches(report, "page-faults +1k ops +serial +2\\.00 \\(±0\\.0%\\) +0 +user mode only");
    assert_contains(report, "LLC-loads: unavailable: no such event");
    assert_null(strstr(report, "LLC-loads  "));
    assert_contains(report, "trees, heap 1m, with counters");
}

static void the_summary_gives_intervals_per_operation(void **state G_GNUC_UNUSED)
{
    write_counted_forks();
    g_autoptr(json_t) rows = json_loads(run_gclab(0, "report in --format json")->output, 0, NULL);
    assert_int_equal(json_array_size(rows), 3);
    assert_true(
        json_is_null(json_object_get(json_array_get(rows, 0), "perf.cycles.mutator_per_op")));
    const json_t *row = json_array_get(rows, 1);
    /* 20.05 * exp(12.706 * 0.05 / 20.05) */
    assert_float_equal(json_number_value(json_object_get(row, "perf.cycles.mutator_per_op_high")),
                       20.695, 0.001);
    assert_string_equal(json_string_value(json_object_get(row, "perf.page-faults.remarks")),
                        "user mode only");
    assert_string_equal(json_string_value(json_object_get(row, "perf.LLC-loads.unavailable")),
                        "no such event");
}

static void profiled_trials_have_findings_of_their_own(void **state G_GNUC_UNUSED)
{
    append_forks("in", 3, 100, "'threads': 1");
    append_forks("in", 3, 50, "'threads': 1, 'mode': {'profiled': true}");
    const char *report = run_gclab(0, "report in --format markdown")->output;
    assert_contains(report, "\n## trees, 1 thread\n");
    assert_contains(report, "\n## trees, 1 thread, profiled\n");
}

static void csv_has_a_column_for_each_event_and_role(void **state G_GNUC_UNUSED)
{
    write_counted_forks();
    g_auto(GStrv) rows = g_strsplit(run_gclab(0, "export in --format csv")->output, "\r\n", 0);
    assert_matches(rows[0], ",perf.LLC-loads.unavailable,perf.cycles.mutator_per_op,"
                            "perf.cycles.collector_per_op,perf.cycles.running_share,"
                            "perf.page-faults.mutator_per_op,perf.page-faults.collector_per_op,"
                            "perf.page-faults.user_only$");
    assert_matches(rows[3], ",no such event,20.0,3.0,0.48,0.002,0.0,true$");
    assert_matches(rows[5], ",no such event,30.0,,0.0,0.005,0.001,$");
    g_auto(GStrv) titles = g_strsplit(rows[0], ",", 0);
    g_auto(GStrv) uncounted_entries = g_strsplit(rows[1], ",", 0);
    assert_int_equal(g_strv_length(uncounted_entries), g_strv_length(titles));
}

static void a_sweep_resumes_only_trials_with_the_same_events(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
#define SWEEP "sweep -c serial -w trees --heap 8m -f 1 -o out "
    run_gclab(0, SWEEP);
    run_gclab(0, SWEEP "--counters faults,cycles");
    run_gclab(0, SWEEP "--counters cycles --counters page-faults,cpu-cycles");
    assert_int_equal(json_array_size(read_records("out")), 2);
    run_gclab(0, SWEEP "--counters cycles");
    assert_int_equal(json_array_size(read_records("out")), 3);
    assert_false(has_field(read_record("out", 0), "mode.perf_events"));
}

static void a_pause_on_a_mutators_thread_is_collector_work(void **state G_GNUC_UNUSED)
{
    const char *output =
        run_gclab(0, "run -c serial,epsilon --counters task-clock -w alloc --heap 64m --rounds 3 "
                     "--flags -Xmn4m -f 1 -o out")
            ->output;
    assert_matches(output, "task-clock, ns +(op|1k ops) +serial +[0-9.]+ +[0-9.]+");
    for (size_t i = 0; i < 2; i++) {
        const json_t *record = read_record("out", i);
        assert_true(get_number_field(record, "perf.mutator.task-clock") > 0);
        assert_int_equal(get_number_field(record, "perf.collector.task-clock") > 0,
                         g_str_equal(get_string_field(record, "collector"), "serial"));
    }
}

/* ---- Profiles ---- */

static bool is_perf_usable(void)
{
    g_autoptr(GError) error = NULL;
    if (!perf_recorder_check_usable(&error))
        print_message("skipped the profile: %s\n", error->message);
    return !error;
}

static void assert_profile_matches(const char *path, const char *pattern)
{
    g_autofree char *perf = g_find_program_in_path("perf");
    g_autoptr(Process) report = process_run(
        (const char *[]){perf, "report", "--stdio", "--sort=comm,symbol", "-i", path, NULL},
        &(struct process_setup){.timeout_ns = WAIT_TIMEOUT_NS});
    assert_matches(report->output, pattern);
}

static void a_profile_names_our_threads_and_functions(void **state G_GNUC_UNUSED)
{
    if (!is_perf_usable())
        skip();
    g_setenv("PERF_BUILDID_DIR", "build-ids", true);
    run_gclab(0, "run -c serial -w trees -p depth=14 --heap 16m --rounds 4 --perf-record - -o out");
    assert_string_equal(read_fields("out", "mode.profiled"), "true");
    assert_profile_matches("./-", "mutator-0 +\\[\\.\\] (build_tree|tree_count_nodes)");
}

/* A stand-in for perf that logs its commands. `hook` runs before each acknowledgement. */
static void use_fake_perf(const char *hook)
{
    g_autofree char *script = g_strdup_printf(
        "trap 'exit 0' INT\n"
        "for argument; do [ \"$previous\" = --output ] && output=$argument; previous=$argument; "
        "done\n"
        "echo profile > \"$output\"\n"
        "while read -r command; do\n"
        "  echo \"$command\" >> commands; echo $$ > perf.pid; %s\n"
        "  printf 'ack\\n\\000' >&0\n"
        "done",
        hook);
    g_mkdir_with_parents("tools", 0700);
    write_script("tools/perf", script);
    g_autofree char *directory = g_canonicalize_filename("tools", NULL);
    g_setenv("PATH", directory, true);
}

static void assert_perf_has_ended(void)
{
    assert_int_equal(kill((pid_t)g_ascii_strtoll(read_file("perf.pid"), NULL, 10), 0), -1);
}

static void only_measured_iterations_are_sampled(void **state G_GNUC_UNUSED)
{
    use_fake_perf("");
    run_gclab(0, "run -c serial --perf-record perf.data " SHORT_TRIAL);
    assert_string_equal(read_file("commands"), "ping\nping\nenable\ndisable\nenable\ndisable\n");
    assert_string_equal(read_fields("out", "perf_record"), "perf.data");
    assert_usage_error("run -c serial --perf-record perf.data " SHORT_TRIAL, "File exists");
}

static void a_sweep_overwrites_no_profile_and_pools_no_other_trial(void **state G_GNUC_UNUSED)
{
    use_fake_perf("");
    write_file("p-serial-alloc-cell1-fork1.data", "earlier");
    run_gclab(0, "sweep -c serial " SHORT_TRIAL);
    assert_contains(run_gclab(0, "sweep -c serial --perf-record p.data " SHORT_TRIAL)->output,
                    "1 thread, profiled");
    assert_string_equal(read_fields("out", "perf_record"),
                        "absent p-serial-alloc-cell1-fork1-2.data");
    assert_string_equal(read_file("p-serial-alloc-cell1-fork1.data"), "earlier");
    assert_usage_error("sweep --perf-record missing/p.data", "No such file or directory");
    assert_usage_error("sweep --perf-record p.data --precision 5%", "a fixed number of forks");
}

static void a_missing_or_refused_perf_is_a_usage_error(void **state G_GNUC_UNUSED)
{
    hide_java_and_gnuplot();
    assert_usage_error("run --perf-record p.data", "there is no `perf` on PATH");
    use_fake_perf("echo 'Access to performance monitoring is limited.' >&2; exit 255");
    assert_usage_error("sweep --perf-record p.data", "performance monitoring is limited");
}

static void a_failure_of_perf_fails_the_trial(void **state G_GNUC_UNUSED)
{
    use_fake_perf("i=0; while [ $((i += 1)) -lt 200 ]; do echo 'Events enabled' >&2; done\n"
                  "[ $command = disable ] && echo 'No space left' >&2 && exit 1");
    run_gclab(1, "run -c serial --perf-record p.data " SHORT_TRIAL);
    assert_string_equal(read_fields("out", "status"), "crashed");
    assert_matches(read_fields("out", "message"),
                   "^--perf-record p.data: perf failed: .{0,8}No space left$");
    assert_false(g_file_test("p.data", G_FILE_TEST_EXISTS));
}

static void a_timeout_ends_perf(void **state G_GNUC_UNUSED)
{
    use_fake_perf("");
    run_gclab(1, "run --perf-record p.data --timeout 300ms " ENDLESS_TRIAL);
    assert_string_equal(read_fields("out", "status"), "timeout");
    assert_perf_has_ended();
}

static void an_interrupt_ends_perf_and_leaves_no_profile(void **state G_GNUC_UNUSED)
{
    use_fake_perf("[ $command = enable ] && : > sampling");
    GPid gclab = start_gclab("run --perf-record p.data " ENDLESS_TRIAL, NULL);
    wait_for_file("sampling");
    kill(gclab, SIGINT);
    assert_int_equal(WTERMSIG(wait_for_child(gclab, "gclab to end")), SIGINT);
    assert_perf_has_ended();
    assert_false(g_file_test("p.data", G_FILE_TEST_EXISTS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(an_unknown_event_lists_the_choices),
        sandbox_test(the_table_gives_events_per_operation_and_their_limits),
        sandbox_test(the_summary_gives_intervals_per_operation),
        sandbox_test(profiled_trials_have_findings_of_their_own),
        sandbox_test(csv_has_a_column_for_each_event_and_role),
        sandbox_test(a_sweep_resumes_only_trials_with_the_same_events),
        sandbox_test(a_pause_on_a_mutators_thread_is_collector_work),
        sandbox_test(a_profile_names_our_threads_and_functions),
        sandbox_test(only_measured_iterations_are_sampled),
        sandbox_test(a_sweep_overwrites_no_profile_and_pools_no_other_trial),
        sandbox_test(a_missing_or_refused_perf_is_a_usage_error),
        sandbox_test(a_failure_of_perf_fails_the_trial),
        sandbox_test(a_timeout_ends_perf),
        sandbox_test(an_interrupt_ends_perf_and_leaves_no_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
