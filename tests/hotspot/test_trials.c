/* Trials on a real JVM, with special characters in TMPDIR and invalid options in the environment.
 */
#include "support.h"

#include <glib/gstdio.h>

enum { BYTES_PER_BOX = 16, BOXES_PER_ROUND = 1000000 };

static json_t *run_alloc(const char *collector, int heap_mib, const char *schedule)
{
    return run_twin(collector,
                    parse_json("{'workload': 'alloc', 'threads': 1, 'heap_bytes': %d, %s}",
                               heap_mib << 20, schedule));
}

static json_t *run_queue(const char *collector, const char *window)
{
    return run_twin(collector, parse_json("{'workload': 'queue', 'heap_bytes': %d, 'rounds': 1,"
                                          "'params': {'window': %s, 'bytes': 1024}}",
                                          32 << 20, window));
}

static void compiled_code_still_allocates_every_object(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) record =
        run_alloc("serial", 64, "'warmups': 3, 'iterations': 2, 'time_ns': 100000000");
    assert_int_equal(json_array_size(get_field(record, "iterations")), 2);
    assert_int_equal(get_integer_field(record, "ops") % BOXES_PER_ROUND, 0);
    assert_int_equal(get_integer_field(record, "allocated_bytes") /
                         get_integer_field(record, "ops"),
                     BYTES_PER_BOX);
    assert_false(has_field(record, "checksum"));
}

static void only_the_measured_collections_are_reported(G_GNUC_UNUSED void **state)
{
    /* A round of 16 MB fills an eden of 6.4 MiB two or three times, and ten more precede it. */
    g_autoptr(json_t) record = run_alloc(
        "serial", 64, "'flags': ['-Xmn8m'], 'warmups': 10, 'iterations': 1, 'time_ns': 1");
    assert_in_range(get_integer_field(record, "collections.young"), 2, 3);
    assert_int_equal(get_integer_field(record, "pauses.count"),
                     get_integer_field(record, "collections.young"));
    assert_fields_equal(record, "{'collections.full': 0}");
    assert_true(get_number_field(record, "gc_cpu_s") > 0);
    assert_true(get_number_field(record, "gc_cpu_s") < get_number_field(record, "cpu_s"));
    assert_true(get_integer_field(record, "machine.page_bytes") >= 4096);
    assert_contains(get_string_field(record, "build.command"), "-Xmn8m");
    assert_false(has_field(record, "window_ns"));
    /* The one measured round is also the longest. */
    assert_float_equal(get_number_field(record, "longest_round_ms"),
                       1000 * get_number_field(record, "seconds"), 0.001);
    assert_true(get_number_field(record, "phases_ms.Pause Young") > 0);
    assert_true(get_number_field(record, "to_safepoint_ms") <
                get_number_field(record, "pauses.total_ms"));
}

static void perf_events_are_split_by_thread_name(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) record = run_alloc(
        "serial", 64, "'flags': ['-Xmn8m'], 'rounds': 2, 'perf_events': ['context-switches']");
    /* The mutator and the VM thread each block for a pause, unless they happen to spin. */
    double pause_count = get_number_field(record, "pauses.count");
    assert_true(pause_count > 0);
    assert_true(get_number_field(record, "perf.mutator.context-switches") >= pause_count / 2);
    assert_true(get_number_field(record, "perf.collector.context-switches") >= pause_count / 2);
    assert_true(get_number_field(record, "perf.other.context-switches") > 0);
    assert_true(has_field(record, "perf.compiler"));
}

static void iterations_are_added_until_enough_is_allocated(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) record =
        run_alloc("serial", 64, "'iterations': 1, 'time_ns': 1, 'min_allocated_bytes': 70000000");
    assert_int_equal(json_array_size(get_field(record, "iterations")), 5);
}

static void twin_continues_until_old_space_is_collected(G_GNUC_UNUSED void **state)
{
    static const char *const COLLECTORS[] = {"serial", "g1"};
    for (size_t i = 0; i < G_N_ELEMENTS(COLLECTORS); i++) {
        g_autoptr(json_t) record = run_twin(
            COLLECTORS[i], parse_json("{'workload': 'queue', 'heap_bytes': %d, 'flags': ['-Xmn4m'],"
                                      "'params': {'window': 8000, 'bytes': 1024}, 'time_ns': 1,"
                                      "'steady_limit_ns': 300000000000}",
                                      96 << 20));
        assert_fields_equal(record, "{'steady_state': 'reached'}");
        assert_true(get_integer_field(record, "collections.full") +
                        get_integer_field(record, "collections.concurrent") >
                    0);
        assert_true(get_number_field(record, "longest_holdup_ms") > 0);
    }
}

static void epsilon_fits_any_schedule_into_one_heap(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) record = run_alloc("epsilon", 256,
                                         "'warmups': 5, 'iterations': 3, 'time_ns': 60000000000,"
                                         "'min_allocated_bytes': 5000000000");
    assert_fields_equal(record, "{'status': 'ok', 'pauses.count': 0}");
    assert_int_equal(json_array_size(get_field(record, "iterations")), 3);
    assert_true(get_integer_field(record, "allocated_bytes") > 128 << 20);
}

static void live_bytes_is_measured_after_the_last_round(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) record = run_queue("serial", "10000");
    assert_in_range(get_integer_field(record, "live_bytes"), 9 << 20, 14 << 20);
}

static void heap_exhaustion_gives_the_out_of_memory_status(G_GNUC_UNUSED void **state)
{
    static const char *const COLLECTORS[] = {"epsilon", "serial", "g1"};
    for (size_t i = 0; i < G_N_ELEMENTS(COLLECTORS); i++) {
        g_autoptr(json_t) record = run_queue(COLLECTORS[i], "100000");
        assert_fields_equal(record, "{'status': 'out-of-memory'}");
    }
}

static void a_parameter_beyond_javas_integers_is_unsupported(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) record = run_queue("serial", "4294967297");
    assert_fields_equal(record, "{'status': 'unsupported'}");
    assert_contains(get_string_field(record, "message"), "window=4294967297");
}

static void gc_log_accepts_a_path_with_special_characters(G_GNUC_UNUSED void **state)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "gc %p:1,2.log", NULL);
    g_autofree char *schedule = g_strdup_printf("'rounds': 3, 'gc_log': '%s'", path);
    json_decref(run_alloc("serial", 32, schedule));
    g_autofree char *log = NULL;
    assert_true(g_file_get_contents(path, &log, NULL, NULL));
    g_remove(path);
    assert_true(g_regex_match_simple("s\\]\\[info\\]\\[gc *\\] GC\\(0\\) Pause Young", log, 0, 0));
}

static void a_failed_start_is_a_crash_with_the_jvm_output_and_the_build(G_GNUC_UNUSED void **state)
{
    /* The JVM reports the conflict between two collectors on standard output. */
    g_autoptr(json_t) record = run_alloc("serial", 32, "'rounds': 1, 'flags': ['-XX:+UseG1GC']");
    assert_fields_equal(record, "{'status': 'crashed'}");
    assert_contains(get_string_field(record, "message"), "Multiple garbage collectors");
    assert_string_equal(get_string_field(record, "build.jvm"), get_installed_jvm()->version);
    assert_contains(get_string_field(record, "build.command"),
                    "-Dgclab.threads=1 -Dgclab.rounds=1");
}

static char temporary_directory[] = "/tmp/gclab a:b,%p \xC3\xA9-XXXXXX";

static int set_up_environment(void **state)
{
    open_installed_jvm(state);
    g_setenv("JAVA_TOOL_OPTIONS", "-XX:+NoSuchOption", TRUE);
    g_setenv("_JAVA_OPTIONS", "-Xmx1k", TRUE);
    g_setenv("JDK_JAVA_OPTIONS", "--no-such-option", TRUE);
    return !g_setenv("TMPDIR", g_mkdtemp(temporary_directory), TRUE);
}

static void a_gc_log_or_trace_on_a_full_disk_fails_the_trial(G_GNUC_UNUSED void **state)
{
    static const char *const CASES[][2] = {
        {"'rounds': 3, 'gc_log': '/dev/full'", "--gc-log /dev/full: No space left on device"},
        {"'rounds': 3, 'trace': '/dev/full'", "--trace /dev/full: No space left on device"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(json_t) record = run_alloc("serial", 32, CASES[i][0]);
        assert_fields_equal(record, "{'status': 'crashed'}");
        assert_contains(get_string_field(record, "message"), CASES[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compiled_code_still_allocates_every_object),
        cmocka_unit_test(only_the_measured_collections_are_reported),
        cmocka_unit_test(perf_events_are_split_by_thread_name),
        cmocka_unit_test(iterations_are_added_until_enough_is_allocated),
        cmocka_unit_test(twin_continues_until_old_space_is_collected),
        cmocka_unit_test(epsilon_fits_any_schedule_into_one_heap),
        cmocka_unit_test(live_bytes_is_measured_after_the_last_round),
        cmocka_unit_test(heap_exhaustion_gives_the_out_of_memory_status),
        cmocka_unit_test(a_parameter_beyond_javas_integers_is_unsupported),
        cmocka_unit_test(gc_log_accepts_a_path_with_special_characters),
        cmocka_unit_test(a_failed_start_is_a_crash_with_the_jvm_output_and_the_build),
        cmocka_unit_test(a_gc_log_or_trace_on_a_full_disk_fails_the_trial),
    };
    int failure_count = cmocka_run_group_tests(tests, set_up_environment, close_installed_jvm);
    if (g_rmdir(temporary_directory) == 0)
        return failure_count;
    print_error("the trials left files in %s\n", temporary_directory);
    return 1;
}
