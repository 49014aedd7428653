/* `gclab report` on logs that a real JVM writes here, and on our own. */
#include "support.h"

#include "report/log_report.h"

/* 600,000 blocks of 1 KiB, in Service.java. */
#define ALLOCATED_MIB 586

static void close_file(void *file)
{
    fclose(file);
}

/* The report of all files whose names start with `prefix`, on one line; or the error message. */
static char *render_report(const char *prefix)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(close_file);
    g_autoptr(GDir) entries = g_dir_open(".", 0, NULL);
    for (const char *name; (name = g_dir_read_name(entries));) {
        if (g_str_has_prefix(name, prefix)) {
            g_ptr_array_add(paths, g_strdup(name));
            g_ptr_array_add(logs, fopen(name, "re"));
        }
    }
    g_autoptr(Page) page = page_open(&(struct destination){0}, "", NULL);
    g_autoptr(GError) error = NULL;
    if (!log_report_write(page, logs, paths, &error))
        return g_strdup(error->message);
    g_autofree char *text = document_render(page->document, MARKUP_TEXT);
    g_auto(GStrv) words = g_regex_split_simple("\\s+", text, 0, 0);
    return g_strjoinv(" ", words);
}

static void run_service(const char *options, const char *mode)
{
    g_autofree char *java = g_shell_quote(get_installed_jvm()->java);
    g_autofree char *command_line = g_strdup_printf("%s %s -cp . Service %s", java, options, mode);
    g_auto(GStrv) argv = NULL;
    assert_true(g_shell_parse_argv(command_line, NULL, &argv, NULL));
    g_autofree char *output = run_command((const char *const *)argv);
    assert_contains(output, "008\n");
}

static double extract_number(const char *report, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, report, 0, &match))
        fail_msg("no /%s/ in: %s", pattern, report);
    g_autofree char *number = g_match_info_fetch(match, 1);
    return g_ascii_strtod(number, NULL);
}

static void a_leak_is_distinguished_from_a_small_heap(void **state G_GNUC_UNUSED)
{
    run_service("-XX:+UseSerialGC -Xmx64m -Xmn8m -Xlog:gc:leak.log", "leak");
    g_autofree char *leak = render_report("leak.log");
    assert_contains(leak, "the live set is rising");
    run_service("-XX:+UseSerialGC -Xmx18m -Xlog:gc:small.log", "steady");
    g_autofree char *small = render_report("small.log");
    assert_contains(small, "repeated full collections");
    assert_contains(small, "the heap is too small");
    assert_contains(small, "of Pause Full (Allocation Failure)");
    run_service("-XX:+UseSerialGC -Xms256m -Xmx256m -Xmn200m -Xlog:gc:large.log", "steady");
    g_autofree char *large = render_report("large.log");
    assert_null(strstr(large, "Warning"));
}

/* One JVM writes all of these at once, with so many files that rotation overwrites none. */
static void tags_decorators_and_rotation_change_no_count(void **state G_GNUC_UNUSED)
{
    run_service(
        "-XX:+UseG1GC -Xmx64m -Xlog:gc:plain.log -Xlog:gc*:all.log:time,level,tags "
        "-Xlog:gc:bare.log:none "
        "-Xlog:gc*=debug:rotated.log:utctime,uptimemillis,pid,tid:filecount=1000,filesize=64k",
        "steady");
    assert_true(g_file_test("rotated.log.001", G_FILE_TEST_EXISTS));
    g_autofree char *plain = render_report("plain.log");
    assert_float_equal(extract_number(plain, "allocated about ([0-9.]+) MiB"), ALLOCATED_MIB,
                       0.12 * ALLOCATED_MIB);

    const char *text = read_file("all.log");
    g_autoptr(GRegex) point = g_regex_new("(?<=\\d)\\.(?=\\d)", 0, 0, NULL);
    g_autofree char *commas = g_regex_replace_literal(point, text, -1, 0, ",", 0, NULL);
    g_autofree char *truncated = g_strconcat(
        commas,
        "[2027-01-02T10:00:00,000+0000][info][gc] GC(999) Pause Young (Normal) 9M->1M(64M) 12",
        NULL);
    write_file("commas.log", truncated);
    static const char *const LOG_VARIANTS[] = {"all.log", "bare.log", "rotated.log", "commas.log"};
    for (size_t i = 0; i < G_N_ELEMENTS(LOG_VARIANTS); i++) {
        g_autofree char *variant = render_report(LOG_VARIANTS[i]);
        assert_float_equal(extract_number(variant, "(\\d+) pauses took"),
                           extract_number(plain, "(\\d+) pauses took"), 0);
        assert_float_equal(extract_number(variant, "pauses took ([0-9.]+) ms"),
                           extract_number(plain, "pauses took ([0-9.]+) ms"), 0);
        assert_contains(variant, i == 1 ? "The lines have no time" : "an allocation rate of");
    }
}

static void runs_are_reported_separately(void **state G_GNUC_UNUSED)
{
    static const char RUN[] =
        "[0.001s] Using G1\n[1.000s] GC(0) Pause Young (Normal) 9M->1M(64M) 2.000ms\n"
        "[1.000s][gc] GC(0) Pause Young (Normal) 9M->1M(64M) 2.000ms\n";
    g_autofree char *twice = g_strconcat(RUN, RUN, NULL);
    write_file("runs.log", twice);
    write_file("runs.log.0", RUN);
    g_autofree char *report = render_report("runs.log");
    g_auto(GStrv) parts = g_strsplit(report, "1 pause took 2.00 ms", 0);
    assert_int_equal(g_strv_length(parts), 3 + 1);
}

static void a_cycle_that_spans_rotated_files_belongs_to_one_run(void **state G_GNUC_UNUSED)
{
    write_file("tail.log.0", "[1.000s] GC(7) Concurrent Mark Cycle\n"
                             "[1.200s] GC(8) Pause Young (Normal) 9M->1M(64M) 2.000ms\n");
    write_file("tail.log", "[1.199s] GC(7) Concurrent Mark 190.000ms\n"
                           "[1.300s] GC(7) Pause Remark 9M->9M(64M) 1.000ms\n");
    g_autofree char *report = render_report("tail.log");
    assert_contains(report, "2 pauses took 3.00 ms");
}

static void a_runner_log_is_recognised(void **state G_GNUC_UNUSED)
{
    g_autofree char *output = run_command((const char *[]){
        RUNNER, "run",
        "{\"workload\":\"queue\",\"params\":{\"window\":9000},\"heap_bytes\":33554432,"
        "\"rounds\":300,\"gc_log\":\"own.log\"}",
        NULL});
    g_autoptr(json_t) record = json_loads(output, 0, NULL);
    g_autofree char *report = render_report("own.log");
    /* Only the log has the collections of the setup, and the final one. */
    assert_in_range(extract_number(report, "(\\d+) pauses took") -
                        get_number_field(record, "pauses.count"),
                    1, 3);
    assert_contains(report, "own.log: Serial");
    assert_contains(report, "1 of Pause Full (System.gc())");
}

static void an_unrecognised_file_gives_an_error(void **state G_GNUC_UNUSED)
{
    write_file(
        "jdk8.log",
        "Using Spring\n0.5: [GC (Allocation Failure)  65536K->1234K(251392K), 0.0012 secs]\n");
    g_autofree char *message = render_report("jdk8.log");
    assert_contains(message, "jdk8.log: nothing recognisable. Expected");
}

static int compile_service(void **state)
{
    open_installed_jvm(state);
    int status = enter_sandbox(state);
    const char *source = LOGS "/../Service.java";
    g_free(run_command((const char *[]){get_installed_jvm()->java, "-m",
                                        "jdk.compiler/com.sun.tools.javac.Main", "-d", ".", source,
                                        NULL}));
    return status;
}

static int remove_service(void **state)
{
    close_installed_jvm(state);
    return leave_sandbox(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_leak_is_distinguished_from_a_small_heap),
        cmocka_unit_test(tags_decorators_and_rotation_change_no_count),
        cmocka_unit_test(runs_are_reported_separately),
        cmocka_unit_test(a_cycle_that_spans_rotated_files_belongs_to_one_run),
        cmocka_unit_test(a_runner_log_is_recognised),
        cmocka_unit_test(an_unrecognised_file_gives_an_error),
    };
    return cmocka_run_group_tests(tests, compile_service, remove_service);
}
