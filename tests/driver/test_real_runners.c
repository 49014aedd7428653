#include "backends/hotspot/hotspot.h"
#include "sandbox.h"
#include "util/clock.h"

#include <glib/gstdio.h>
#include <signal.h>

#define TREES "-w trees -p depth=12 --rounds 2 --heap 64m -f 1 -o out"
#define TREES_CHECKSUM "cb309754939241ff"

static void every_collector_gives_the_known_checksum(void **state G_GNUC_UNUSED)
{
    assert_contains(run_gclab(0, "run " TREES)->output, TREES_CHECKSUM);
    assert_matches(read_fields("out", "checksum"), "^(" TREES_CHECKSUM " ?){2,}$");
    assert_matches(read_fields("out", "ops"), "^(777696 ?)+$");
}

static void a_timed_trial_records_its_iterations_and_pauses(void **state G_GNUC_UNUSED)
{
    run_gclab(0, "run -c serial -w alloc --heap 8m --warmups 1 --iterations 3 --time 10ms "
                 "--gc-log gc.log -o out");
    const json_t *record = read_record("out", 0);
    assert_int_equal(json_array_size(get_array_field(record, "iterations")), 3);
    assert_true(get_integer_field(record, "pauses.count") > 0);
    assert_contains(read_file("gc.log"), "Pause Young");
}

static void a_heap_that_is_too_small_runs_out_of_memory(void **state G_GNUC_UNUSED)
{
    run_gclab(1, "run -c serial -w cache --heap 8m --rounds 1 -f 1 -o out");
    assert_string_equal(read_fields("out", "status"), "out-of-memory");
}

/* Returns whether the default JVM has two header layouts. */
static bool skip_without_jvm(void)
{
    GPtrArray *jvms = jvms_probe(NULL, NULL);
    bool has_jvm = jvms && jvms->len > 0;
    bool has_layouts = has_jvm && ((struct jvm *)jvms->pdata[0])->compact_headers;
    g_clear_pointer(&jvms, g_ptr_array_unref);
    if (!has_jvm)
        skip();
    return has_layouts;
}

/* Writes ./java, a wrapper of the default JVM that first runs the shell `command` if its arguments
 * contain `argument`. */
static void intercept_java(const char *argument, const char *command)
{
    skip_without_jvm();
    g_autofree char *script = g_strdup_printf("case \"$*\" in *%s*) %s; esac\n"
                                              "exec \"${JAVA_HOME:+$JAVA_HOME/bin/}java\" \"$@\"",
                                              argument, command);
    write_script("java", script);
}

static void sigint_leaves_no_temporary_directory(void **state G_GNUC_UNUSED)
{
    for (const char *const *step = (const char *[]){"javac.Main", "gclab.twin", NULL}; *step;
         step++) {
        intercept_java(*step, "touch stray; kill -INT $PPID $$");
        g_auto(GStrv) argv = build_gclab_argv("run -c hotspot:serial --java ./java " TREES);
        g_autoptr(Process) driver = process_run(
            (const char *const *)argv, &(struct process_setup){.timeout_ns = NS_PER_MINUTE});
        assert_int_equal(driver->end, PROCESS_SIGNALLED);
        assert_int_equal(driver->code, SIGINT);
        g_autoptr(GDir) temporary_directory = g_dir_open("tmp", 0, NULL);
        assert_null(g_dir_read_name(temporary_directory));
    }
}

static void a_jvm_startup_failure_is_recorded_with_its_cause(void **state G_GNUC_UNUSED)
{
    intercept_java("gclab.twin", "echo 'Could not reserve the heap'; exit 1");
    run_gclab(1, "run -c hotspot:serial --java ./java " TREES);
    assert_string_equal(read_fields("out", "status"), "crashed");
    assert_contains(read_fields("out", "message"), "Could not reserve the heap");
}

static void versus_hotspot_has_ratios_their_mean_and_the_limit(void **state G_GNUC_UNUSED)
{
    bool has_layouts = skip_without_jvm();
    const char *table =
        run_gclab(
            0, "reproduce versus-hotspot --quick -c serial -w alloc,trees --heap 64m -f 1 -o out")
            ->output;
    assert_matches(table, "^serial +[0-9.]+x\\?? +[0-9.]+x\\?? +[0-9.]+x$");
    assert_matches(table, "^serial .* 8.00 / [0-9.]+ .* [0-9]+%$");
    assert_string_equal(read_fields("out", "probe"),
                        has_layouts ? "absent absent absent stores absent absent absent"
                                    : "absent absent stores absent absent");
    if (has_layouts)
        assert_matches(read_fields("out", "build.command"),
                       "-XX:\\+UseCompactObjectHeaders.*-XX:-UseCompactObjectHeaders");
    assert_usage_error("reproduce versus-hotspot -c jemalloc", "nothing to compare");
    assert_usage_error("reproduce -w trees", "always runs alloc");
}

static void hotspot_trials_are_recorded_like_native_ones(void **state G_GNUC_UNUSED)
{
    bool has_layouts = skip_without_jvm();
    assert_matches(run_gclab(0, "run -c serial,hotspot:serial " TREES)->output,
                   "^serial .* [0-9.]+x ");
    assert_string_equal(read_fields("out", "checksum"), TREES_CHECKSUM " " TREES_CHECKSUM);
    assert_matches(read_fields("out", "build.jvm"), "^absent \\d+");
    if (has_layouts)
        assert_contains(read_fields("out", "flags"), "-XX:+UseCompactObjectHeaders");
    assert_int_equal(g_rmdir("tmp"), 0);
}

/* A few hundred collections. */
#define MANY_PAUSES "-w alloc --rounds 8 --heap 16m --flags -Xmn1m -f 1 -o out"

static void a_truncated_jvm_log_fails_the_trial(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *command, *expected_message;
    } CASES[] = {
        {"ulimit -f 16", "summary.log is incomplete: File too large"},
        {"ln -sf /dev/full summary.log; exec 2>/dev/null", /* a JVM that reports nothing */
         "summary.log is incomplete: No space left on device"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        intercept_java("gclab.twin", CASES[i].command);
        run_gclab(1, "run -c hotspot:serial --java ./java " MANY_PAUSES);
        assert_string_equal(read_fields("out", "status"), "crashed");
        assert_string_equal(read_fields("out", "pauses"), "absent");
        assert_contains(read_fields("out", "message"), CASES[i].expected_message);
        g_remove("out");
    }
}

/* The limit applies to the driver too. It leaves room for a record and for the twins' classes. */
static void assert_truncated_file_fails(const char *collector, const char *option)
{
    g_autofree char *arguments = g_strdup_printf(
        "run -c %s -w alloc --rounds 20 --heap 16m --flags -Xmn512k -o out %s events", collector,
        option);
    g_auto(GStrv) gclab_argv = build_gclab_argv(arguments);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "/bin/sh", "-c", "ulimit -f 40 && exec \"$@\"", "sh", NULL);
    g_strv_builder_addv(builder, (const char **)gclab_argv);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(Process) driver = process_run((const char *const *)argv,
                                            &(struct process_setup){.timeout_ns = WAIT_TIMEOUT_NS});
    assert_int_equal(driver->end, PROCESS_EXITED);
    assert_int_equal(driver->code, 1);
    assert_string_equal(read_fields("out", "status"), "crashed");
    g_autofree char *pattern = g_strdup_printf("%s events: .*File too large", option);
    assert_matches(read_fields("out", "message"), pattern);
    g_remove("out");
    g_remove("events");
}

static void a_truncated_gc_log_or_trace_fails_the_run(void **state G_GNUC_UNUSED)
{
    assert_truncated_file_fails("serial", "--gc-log");
    assert_truncated_file_fails("serial", "--trace");
    skip_without_jvm();
    assert_truncated_file_fails("hotspot:serial", "--gc-log");
}

static unsigned count_temporary_entries(void)
{
    unsigned entry_count = 0;
    g_autoptr(GDir) directory = g_dir_open("tmp", 0, NULL);
    while (g_dir_read_name(directory))
        entry_count++;
    return entry_count;
}

/* With `arguments`, gclab must start a process that runs BLOCK_COMMAND. */
static void assert_directory_lasts_until_sigkill(const char *arguments)
{
    GPid driver = start_gclab(arguments, NULL);
    wait_for_file("ready");
    run_gclab(0, "list");
    unsigned live_count = count_temporary_entries();
    kill(driver, SIGKILL);
    wait_for_child(driver, "the killed driver");
    assert_int_equal(live_count, 1);
    assert_int_equal(count_temporary_entries(), 1);
    run_gclab(0, "list");
    assert_int_equal(count_temporary_entries(), 0);
}

#define BLOCK_COMMAND "touch \"$TMPDIR/../ready\"; exec sleep 60"

static void the_next_run_removes_the_classes_of_a_killed_driver(void **state G_GNUC_UNUSED)
{
    intercept_java("gclab.twin", BLOCK_COMMAND);
    assert_directory_lasts_until_sigkill("run -c hotspot:serial --java ./java " TREES);
}

static void the_next_run_removes_the_plots_of_a_killed_driver(void **state G_GNUC_UNUSED)
{
    write_script("bin/gnuplot", BLOCK_COMMAND);
    g_autofree char *directory = g_canonicalize_filename("bin", NULL);
    g_autofree char *search_path = g_strconcat(directory, ":", g_getenv("PATH"), NULL);
    g_setenv("PATH", search_path, true);
    assert_directory_lasts_until_sigkill("report '" SOURCE_DIR
                                         "/tests/hotspot/logs/jdk17-g1.log' -o page.html");
}

static void directories_without_a_valid_marker_are_kept(void **state G_GNUC_UNUSED)
{
    g_autofree char *copied_marker =
        g_strdup_printf("tmp/gclab-tmp-copied/.gclab-owner-%s-0", g_get_host_name());
    write_file(copied_marker, "");
    write_file("tmp/gclab-tmp-manual/notes", "text");
    assert_int_equal(symlink("gclab-tmp-manual", "tmp/gclab-tmp-linked"), 0);
    run_gclab(0, "list");
    assert_int_equal(count_temporary_entries(), 3);
    assert_string_equal(read_file("tmp/gclab-tmp-linked/notes"), "text");
}

static void both_sides_of_a_ratio_get_the_heap_that_the_jvm_rounds_to(void **state G_GNUC_UNUSED)
{
    skip_without_jvm();
    for (const char *const *heap = (const char *[]){"--heap 13m", "--flags -Xmx13m", NULL}; *heap;
         heap++) {
        g_autofree char *arguments = g_strdup_printf(
            "run -c serial,hotspot:serial -w alloc --rounds 1 -f 1 -o out %s", *heap);
        assert_contains(run_gclab(0, arguments)->stderr_text, "a heap of 13m becomes");
        /* The JVM's alignment is 2 MiB with 4 KiB pages, and larger with larger ones. */
        json_int_t heap_bytes = get_integer_field(read_record("out", 0), "heap_bytes");
        assert_true(heap_bytes > 13 << 20 && heap_bytes % (2 << 20) == 0);
        g_autofree char *flag = g_strdup_printf("-Xmx%dm", (int)(heap_bytes >> 20));
        for (size_t i = 0; i < 2; i++) {
            assert_int_equal(get_integer_field(read_record("out", i), "heap_bytes"), heap_bytes);
            assert_true(has_string_item(get_field(read_record("out", i), "flags"), flag));
        }
        g_remove("out");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(every_collector_gives_the_known_checksum),
        sandbox_test(a_timed_trial_records_its_iterations_and_pauses),
        sandbox_test(a_heap_that_is_too_small_runs_out_of_memory),
        sandbox_test(sigint_leaves_no_temporary_directory),
        sandbox_test(a_jvm_startup_failure_is_recorded_with_its_cause),
        sandbox_test(versus_hotspot_has_ratios_their_mean_and_the_limit),
        sandbox_test(hotspot_trials_are_recorded_like_native_ones),
        sandbox_test(a_truncated_jvm_log_fails_the_trial),
        sandbox_test(a_truncated_gc_log_or_trace_fails_the_run),
        sandbox_test(the_next_run_removes_the_classes_of_a_killed_driver),
        sandbox_test(the_next_run_removes_the_plots_of_a_killed_driver),
        sandbox_test(directories_without_a_valid_marker_are_kept),
        sandbox_test(both_sides_of_a_ratio_get_the_heap_that_the_jvm_rounds_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
