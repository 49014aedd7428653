/* `gclab report --baseline`, and the summaries in CSV, JSON and LaTeX. */
#include "sandbox.h"

#include <string.h>

#define OUT_OF_MEMORY "'status': 'out-of-memory'"

static void append_cell(const char *collector, const char *workload, double ops_per_s,
                        const char *fields)
{
    g_autofree char *all_fields = g_strdup_printf("'collector': '%s', 'workload': '%s'%s%s",
                                                  collector, workload, *fields ? ", " : "", fields);
    append_forks("in", 3, ops_per_s, all_fields);
}

static json_t *report_json(const char *arguments)
{
    g_autofree char *command = g_strconcat("report in --format json ", arguments, NULL);
    json_t *rows = json_loads(run_gclab(0, command)->output, 0, NULL);
    assert_true(json_is_array(rows));
    return rows;
}

static json_t *find_row(const json_t *rows, const char *cell)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (g_str_equal(get_string_field(json_array_get(rows, i), "cell"), cell))
            return json_array_get(rows, i);
    fail_msg("expected a row for the cell %s", cell);
    return NULL;
}

static void assert_field_near(const json_t *row, const char *name, double expected)
{
    assert_field_in_range(row, name, expected * (1 - 1e-4), expected * (1 + 1e-4));
}

static void assert_field_null(const json_t *row, const char *name)
{
    assert_true(json_is_null(json_object_get(row, name)));
}

static void means_are_geometric_for_each_heap_and_overall(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *workload, *heap;
        double ratio;
    } CASES[] = {{"a", "'basis': {'heap_multiple': 4}", 1},
                 {"b", "'basis': {'heap_multiple': 4}", 0.25},
                 {"a", "'basis': {'heap_multiple': 2}", 2},
                 {"b", "'basis': {'heap_multiple': 2}", 32}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        append_cell("hotspot:g1", CASES[i].workload, 100, CASES[i].heap);
        append_cell("g1", CASES[i].workload, 100 * CASES[i].ratio, CASES[i].heap);
    }
    g_autoptr(json_t) rows = report_json("--baseline hotspot:g1");
    const json_t *row = find_row(rows, "g1/b/2x");
    assert_field_near(row, "ratio", 32);
    assert_field_near(row, "geomean", 8);
    assert_field_near(row, "overall_geomean", 2);
    assert_field_in_range(row, "overall_geomean_low", 1.99, 1.9999);
    assert_int_equal(get_integer_field(row, "overall_geomean_count"), 4);
    assert_field_equal(find_row(rows, "hotspot:g1/b/2x"), "ratio", 1);
    assert_field_null(find_row(rows, "hotspot:g1/b/2x"), "ratio_low");
    assert_contains(run_gclab(0, "report in --baseline hotspot:g1 --format markdown")->output,
                    "| g1 | 8.00x (7.99–8.01) | 0.50x (0.50–0.50) | 2.00x (2.00–2.00) |");
}

static void workload_that_one_collector_failed_is_in_no_mean(void **state G_GNUC_UNUSED)
{
    static const char *const WORKLOADS[] = {"a", "b", "c"};
    for (size_t i = 0; i < G_N_ELEMENTS(WORKLOADS); i++) {
        append_cell("serial", WORKLOADS[i], 100, "");
        append_cell("g1", WORKLOADS[i], i == 2 ? 5000 : 200, "");
        append_cell("zgc", WORKLOADS[i], 300, i == 2 ? OUT_OF_MEMORY : "");
        /* Neither a reference nor a collector that completed few workloads reduces the set. */
        append_cell("epsilon", WORKLOADS[i], 400, i == 0 ? OUT_OF_MEMORY : "");
        append_cell("cms", WORKLOADS[i], 500, i > 0 ? OUT_OF_MEMORY : "");
    }
    g_autoptr(json_t) rows = report_json("--baseline serial");
    const json_t *row = find_row(rows, "g1/c/1m");
    assert_field_near(row, "ratio", 50);
    assert_field_near(row, "geomean", 2);
    assert_int_equal(get_integer_field(row, "geomean_count"), 2);
    assert_false(get_boolean_field(row, "in_geomean"));
    assert_field_null(find_row(rows, "cms/a/1m"), "geomean");
    const char *text = capture_stdout("report in --baseline serial");
    assert_contains(text, "2 of 3 workloads");
    assert_contains(text, "every mean omits c (zgc: out-of-memory).");
    assert_contains(text, "epsilon has no mean, because it lacks a (out-of-memory).");
    assert_contains(text, "cms has no mean, because it lacks b (out-of-memory).");
}

static void workload_without_the_baseline_is_named(void **state G_GNUC_UNUSED)
{
    append_cell("serial", "a", 100, "");
    append_cell("g1", "a", 200, "");
    append_cell("g1", "b", 200, "");
    const char *text = capture_stdout("report in --baseline serial");
    assert_contains(text, "every mean omits b (serial: not measured).");
    assert_contains(text, "no baseline");
}

/* Each pass is ten times as slow as the one before, for both collectors. */
static void ratios_are_paired_within_a_pass(void **state G_GNUC_UNUSED)
{
    static const double LATENCY_RATIOS[] = {1, 2, 4};
    for (int pass = 0; pass < 3; pass++) {
        for (int is_g1 = 0; is_g1 < 2; is_g1++) {
            double slowdown = pow(10, pass);
            g_autofree char *closed_loop = g_strdup_printf("'collector': '%s', 'pass_id': 'p%d'",
                                                           is_g1 ? "g1" : "serial", pass);
            g_autofree char *open_loop =
                g_strdup_printf("%s, 'rate': 50, 'latency': {'p999_ms': %g}", closed_loop,
                                slowdown * (is_g1 ? LATENCY_RATIOS[pass] : 1));
            append_forks("in", 1, (is_g1 ? 3000 : 1000) / slowdown, closed_loop);
            append_forks("in", 1, 50, open_loop);
        }
    }
    g_autoptr(json_t) rows = report_json("--baseline serial");
    assert_field_near(find_row(rows, "g1/trees/1m"), "ratio_low", 3);
    const json_t *row = find_row(rows, "g1/trees/1m/rate=50");
    assert_string_equal(get_string_field(row, "ratio_metric"), "latency_p999_ms");
    assert_field_near(row, "latency_p999_ms", 20);
    assert_field_near(row, "ratio", 2);
    /* The logarithms of the ratios have a standard deviation of log(2); t is 4.30265. */
    assert_field_near(row, "ratio_high", 2 * pow(2, 4.30265 / sqrt(3)));
}

static void overloaded_cell_has_no_latency_and_no_ratio(void **state G_GNUC_UNUSED)
{
    append_cell("serial", "a", 50, "'rate': 50, 'latency': {'p999_ms': 2}");
    append_cell("g1", "a", 40, "'rate': 50, 'latency': {'p999_ms': 900, 'overloaded': true}");
    g_autoptr(json_t) rows = report_json("--baseline serial");
    const json_t *row = find_row(rows, "g1/a/1m/rate=50");
    assert_string_equal(get_string_field(row, "status"), "overloaded");
    assert_field_null(row, "latency_p999_ms");
    assert_field_null(row, "ratio");
    assert_field_null(row, "geomean");
}

static void baseline_is_chosen_by_flags_or_build(void **state G_GNUC_UNUSED)
{
    append_cell("g1", "a", 100, "'chosen_flags': ['-Xmn1m']");
    append_cell("g1", "a", 200, "'chosen_flags': ['-Xmn2m']");
    append_cell("zgc", "a", 400, "'build': {'commit': 'old'}");
    append_cell("zgc", "a", 800, "'build': {'commit': 'new'}");
    assert_usage_error("report in --baseline g1",
                       "--baseline g1: ambiguous; choose one of 'g1 -Xmn1m', 'g1 -Xmn2m'");
    assert_usage_error("report in --baseline cms",
                       "choose one of 'g1 -Xmn1m', 'g1 -Xmn2m', 'zgc old', 'zgc new'");
    g_autoptr(json_t) by_flags = report_json("--baseline g1/-Xmn2m");
    assert_field_near(json_array_get(by_flags, 0), "ratio", 0.5);
    g_autoptr(json_t) by_build = report_json("--baseline 'zgc new'");
    assert_field_near(json_array_get(by_build, 2), "ratio", 0.5);
    append_cell("g1", "a", 50, "");
    g_autoptr(json_t) without_flags = report_json("--baseline g1");
    assert_field_near(json_array_get(without_flags, 0), "ratio", 2);
}

static void summary_has_positive_bounds_and_no_zero_for_absent(void **state G_GNUC_UNUSED)
{
    append_forks("in", 1, 10, "'warnings': ['swap']");
    append_forks("in", 1, 90, "'warnings': ['swap', 'numa']");
    append_forks("in", 1, 70, "'collector': 'g1', 'chosen_flags': ['-XX:A=1,2']");
    append_forks("in", 2, 0, "'collector': 'zgc', " OUT_OF_MEMORY);
    g_autoptr(json_t) rows = report_json("");
    const json_t *row = json_array_get(rows, 0);
    assert_field_in_range(row, "ops_per_s_low", 1e-3, 1);
    g_autofree char *warnings = join_string_items(get_array_field(row, "warnings"), NULL, " ");
    assert_string_equal(warnings, "swap numa");
    assert_field_null(row, "max_pause_ms");
    assert_null(json_object_get(row, "ratio"));
    assert_field_null(json_array_get(rows, 1), "ops_per_s_low");
    assert_field_null(json_array_get(rows, 2), "ops_per_s");
    assert_int_equal(get_integer_field(json_array_get(rows, 2), "failed_forks"), 2);

    const char *csv = run_gclab(0, "report in --format csv")->output;
    assert_matches(csv, "\\Acell,label,collector,flags,.*,status,steady,warnings,ops_per_s,"
                        "ops_per_s_low,ops_per_s_high,");
    assert_contains(csv, ",g1,\"'-XX:A=1,2\",trees,");
    assert_contains(csv, ",1,0,ok,,,70.07,,,");
    assert_matches(csv, "^zgc/trees/1m,.*,0,2,out-of-memory,+$");
}

static void summary_has_the_overhead_of_cell_and_suite(void **state G_GNUC_UNUSED)
{
    static const char *const WORKLOADS[] = {"a", "b"};
    static const int PAUSED_MS[] = {500, 875};
    for (size_t i = 0; i < G_N_ELEMENTS(WORKLOADS); i++) {
        g_autofree char *fields = g_strdup_printf(
            "'basis': {'heap_multiple': 2}, 'ops': 100, 'seconds': 1, 'pauses': {'total_ms': %d}",
            PAUSED_MS[i]);
        append_cell("serial", WORKLOADS[i], 100, fields);
    }
    g_autoptr(json_t) rows = report_json("");
    const json_t *row = find_row(rows, "serial/b/2x");
    assert_field_near(row, "wall_overhead", 8);
    assert_field_near(row, "suite_wall_overhead", 4);
    assert_field_in_range(row, "suite_wall_overhead_bound", 3.9, 4.001);
    assert_field_null(row, "suite_cpu_overhead");
    assert_contains(capture_stdout("report in --format latex"), "overhead over 2 workloads");
}

static void latex_has_tables_in_which_flags_are_text(void **state G_GNUC_UNUSED)
{
    append_cell("serial", "a_b", 100, "");
    append_cell("g1", "a_b", 200, "'chosen_flags': ['--x=5%&<']");
    const char *latex = run_gclab(0, "report in --format latex --baseline serial")->output;
    assert_contains(latex, "g1 -{}-x=5\\%\\&\\textless{} & 2.00x (");
    assert_contains(latex, "collector & forks & ops/s (95\\%) \\\\\n\\midrule\n"
                           "serial & 3 & 100 ($\\pm$0.2\\%) \\\\\n");
    assert_null(strstr(latex, "a_b"));
    assert_null(strstr(latex, "Findings"));
}

static void plot_of_the_means_is_in_html_and_latex(void **state G_GNUC_UNUSED)
{
    append_cell("serial", "a", 100, "");
    append_cell("g1", "a", 200, "");
    run_gclab(0, "report in --baseline serial -o page.html");
    assert_contains(read_file("page.html"), "<figcaption>Throughput relative to serial: heap 1m");
    run_gclab(0, "report in --baseline serial -o tables.tex --plots plots");
    assert_contains(read_file("tables.tex"),
                    "{plots/01-throughput-relative-to-serial-heap-1m-1-workload.pdf}");
    assert_contains(read_file("plots/02-throughput-a-heap-1m.pdf"), "%PDF");
}

static void extension_or_option_selects_the_format(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *path, *option, *start;
    } CASES[] = {{"r.csv", "", "cell,"},
                 {"r.JSON", "", "[\n{"},
                 {"r.tex", "", "% gclab\n"},
                 {"r.md", "", "<!-- gclab -->\n# "},
                 {"r.txt", "", "Garbage collectors"},
                 {"r-1.2", "", "<!DOCTYPE html>"},
                 {"r.dat", "--format csv", "cell,"}};
    append_forks("in", 2, 100, "");
    hide_java_and_gnuplot();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *command =
            g_strdup_printf("report in -o %s %s", CASES[i].path, CASES[i].option);
        run_gclab(0, command);
        assert_string_equal(run_gclab(0, command)->output, "");
        assert_true(g_str_has_prefix(read_file(CASES[i].path), CASES[i].start));
    }
    assert_usage_error("report in -o r.pdf", "--out r.pdf: this command writes no .pdf file");
    assert_false(g_file_test("r.pdf", G_FILE_TEST_EXISTS));
    assert_usage_error("history in -o h.csv", "text (.txt), markdown (.md), html (.html), by");
    assert_usage_error("report in --format xml", "--format xml: choose one of text");
    assert_usage_error("report in --format json -o in", "--out in: exists");
}

static void summary_needs_measured_cells(void **state G_GNUC_UNUSED)
{
    write_file("gc.log",
               "[0.1s][info][gc] GC(0) Pause Young (Allocation Failure) 4M->1M(9M) 1ms\n");
    assert_usage_error("report gc.log --format csv", "for a GC log, choose text, markdown or html");
    assert_usage_error("report gc.log -o r.tex", "the format latex has only the cells");
    assert_usage_error("report gc.log --baseline g1", "no cells to compare with --baseline");
    append_forks("in", 1, 100, "'probe': 'minheap'");
    assert_usage_error("report in --format csv", "only probes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(means_are_geometric_for_each_heap_and_overall),
        sandbox_test(workload_that_one_collector_failed_is_in_no_mean),
        sandbox_test(workload_without_the_baseline_is_named),
        sandbox_test(ratios_are_paired_within_a_pass),
        sandbox_test(overloaded_cell_has_no_latency_and_no_ratio),
        sandbox_test(baseline_is_chosen_by_flags_or_build),
        sandbox_test(summary_has_positive_bounds_and_no_zero_for_absent),
        sandbox_test(summary_has_the_overhead_of_cell_and_suite),
        sandbox_test(latex_has_tables_in_which_flags_are_text),
        sandbox_test(plot_of_the_means_is_in_html_and_latex),
        sandbox_test(extension_or_option_selects_the_format),
        sandbox_test(summary_needs_measured_cells),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
