/* `gclab export` in each format, on synthetic records. */
#include "sandbox.h"
#include "util/text.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

static json_t *export_sample_as_json(const char *format)
{
    append_forks("in", 2, 100,
                 "'iterations': [99.0, 101.0, 100.0], 'params': {'depth': 4}, 'pauses': "
                 "{'weighted_p99_ms': 2}");
    append_forks("in", 1, 100, "'collector': 'g1', 'status': 'crashed'");
    const Process *process = run_gclab(0, text_printf("export in --format %s", format).text);
    assert_contains(process->stderr_text, "g1/trees/1m: leaving out");
    return json_loads(process->output, 0, NULL);
}

static void jmh_has_forks_and_iterations(void **state G_GNUC_UNUSED)
{
    g_autoptr(json_t) benchmarks = export_sample_as_json("jmh");
    assert_int_equal(json_array_size(benchmarks), 1);
    const json_t *benchmark = json_array_get(benchmarks, 0);
    g_autofree char *raw_data =
        json_dumps(get_field(benchmark, "primaryMetric.rawData"), JSON_COMPACT);
    assert_string_equal(raw_data, "[[99.0,101.0,100.0],[99.0,101.0,100.0]]");
    assert_string_equal(get_string_field(benchmark, "params.depth"), "4");
    assert_string_equal(get_string_field(benchmark, "params.heap"), "1m");
    assert_float_equal(get_number_field(benchmark, "primaryMetric.score"), 100.15, 1e-4);
    /* Student's t for one degree of freedom at 99.9% is 636.62. */
    assert_float_equal(get_number_field(benchmark, "primaryMetric.scoreError"), 31.831, 1e-3);
}

static void github_formats_separate_metrics_by_direction(void **state G_GNUC_UNUSED)
{
    g_autoptr(json_t) bigger = export_sample_as_json("github-bigger");
    g_autoptr(json_t) smaller = export_sample_as_json("github-smaller");
    g_autofree char *bigger_names = join_string_items(bigger, "name", ", ");
    g_autofree char *smaller_names = join_string_items(smaller, "name", ", ");
    assert_string_equal(bigger_names, "serial/trees/depth=4/1m: throughput");
    assert_string_equal(smaller_names, "serial/trees/depth=4/1m: pause p99");
    assert_string_equal(get_string_field(json_array_get(bigger, 0), "range"), "± 0.635");
}

static void bencher_durations_are_in_nanoseconds(void **state G_GNUC_UNUSED)
{
    g_autoptr(json_t) version_0 = export_sample_as_json("bencher");
    g_autoptr(json_t) version_1 = export_sample_as_json("bencher-v1");
    assert_float_equal(get_number_field(version_0, "serial/trees/depth=4/1m.pause-p99-ns.value"),
                       2e6, 1);
    assert_float_equal(
        get_number_field(version_0, "serial/trees/depth=4/1m.throughput.lower_value"), 99.517,
        1e-3);
    assert_true(get_number_field(json_array_get(get_field(version_1, "serial/trees/depth=4/1m"), 0),
                                 "measures.throughput.value") > 100);
}

static void csv_escapes_formulas_and_separators(void **state G_GNUC_UNUSED)
{
    append_forks("in", 1, 100,
                 "'collector': '=1+1', 'status': 'crashed', 'message': 'a,\\'b\\'\\nc', "
                 "'chosen_flags': ['-Xmn1m']");
    const char *output = run_gclab(0, "export in --format csv")->output;
    assert_contains(
        output, "\r\n'=1+1,trees,1,,1048576,,,,,'-Xmn1m,,,1,crashed,\"a,\"\"b\"\"\nc\",,,100.1,");
    assert_usage_error("export in --format csv -o in", "a result file");
    assert_usage_error("export in", "--format is missing: choose from jmh");
}

static void hgrm_merges_the_forks_of_one_cell(void **state G_GNUC_UNUSED)
{
    /* 40 durations of 1004 ns, and one of 1012. */
    append_forks("in", 2, 100, "'rate': 5, 'latency': {'histogram': '0z9e11'}");
    append_forks("in", 2, 100, "'collector': 'g1'");
    assert_usage_error("export in --format hgrm", "holds one cell, and there are 2");
    const char *output = run_gclab(0, "export in --format hgrm --cell serial")->output;
    assert_matches(output, "\\A +Value +Percentile +TotalCount +1/\\(1-Percentile\\)\n\n +0.001004 "
                           "0.000000000000 +80 +1.00\n");
    assert_matches(output, "^ +0.001004 0.550000000000 +80 +2.22$");
    assert_matches(output, "^ +0.001012 1.000000000000 +82\n#\\[Mean += +0.001004,.*\n#\\[Max += "
                           "+0.001012, Total count += +82\\]");
    run_gclab(0, "export in --format hgrm -o histograms");
    assert_contains(read_file("histograms/serial_trees_1m_rate=5.hgrm"), "Total count");
}

static void csv_titles_are_field_paths(void **state G_GNUC_UNUSED)
{
    append_forks("in", 1, 100, "'ended': '2026-01-02T03:04:05Z', 'warnings': ['swap', 'numa']");
    const char *output = run_gclab(0, "export in --format csv")->output;
    assert_matches(output, "\\Acollector,workload,workload_version,params,heap_bytes,"
                           "basis\\.heap_multiple,threads,");
    assert_contains(output,
                    ",build.commit,build.jvm,ended,machine.page_bytes,warnings,steady_state,"
                    "longest_holdup_ms\r\nserial,trees,");
    assert_contains(output, ",2026-01-02T03:04:05Z,,swap numa,,\r\n");
}

static void jmh_omits_absent_fields(void **state G_GNUC_UNUSED)
{
    write_file("in",
               "{\"format\":1,\"collector\":\"serial\",\"workload\":\"trees\",\"status\":\"ok\","
               "\"ops_per_s\":2.5}\n");
    g_autoptr(json_t) benchmarks =
        json_loads(run_gclab(0, "export in --format jmh")->output, 0, NULL);
    const json_t *benchmark = json_array_get(benchmarks, 0);
    assert_field_equal(benchmark, "primaryMetric.score", 2.5);
    assert_false(has_field(benchmark, "threads"));
    assert_false(has_field(benchmark, "measurementTime"));
    assert_false(has_field(benchmark, "params.heap"));
}

static json_t *export_as_json(const char *path, const char *format)
{
    g_autofree char *arguments = g_strdup_printf("export '%s' --format %s", path, format);
    return json_loads(run_gclab(0, arguments)->output, 0, NULL);
}

static void jmh_has_a_parameter_for_each_setting(void **state G_GNUC_UNUSED)
{
    append_forks("in", 1, 100, "");
    append_forks("in", 1, 100,
                 "'threads': 2, 'rate': 9, 'mode': {'arrivals': 'poisson'}, "
                 "'chosen_flags': ['-Xmn1k', '-XX:-A', '-XX:B=c=d e']");
    g_autoptr(json_t) benchmarks = export_as_json("in", "jmh");
    g_autoptr(json_t) expected = parse_json(
        "{'collector': 'serial', 'heap': '1m', 'threads': '2', 'rate': '9', 'arrivals': 'poisson', "
        "'-Xmn': '1k', '-XX:A': 'false', '-XX:B': 'c_d_e'}");
    assert_true(json_equal(get_field(json_array_get(benchmarks, 1), "params"), expected));
    assert_string_equal(get_string_field(json_array_get(benchmarks, 0), "params.-Xmn"), "default");
}

/* jmh-visualizer labels a bar with the values alone, each up to a space or an equals sign. */
static void jmh_values_distinguish_every_cell_of_a_study(void **state G_GNUC_UNUSED)
{
    g_autoptr(json_t) benchmarks = export_as_json(SOURCE_DIR "/results/study.jsonl", "jmh");
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        const json_t *benchmark = json_array_get(benchmarks, i);
        GString *label = g_string_new(get_string_field(benchmark, "benchmark"));
        json_t *params = get_field(benchmark, "params");
        for (void *each = json_object_iter(params); each;
             each = json_object_iter_next(params, each)) {
            const char *value = json_string_value(json_object_iter_value(each));
            g_string_append_printf(label, ":%.*s", (int)strcspn(value, " ="), value);
        }
        assert_true(g_hash_table_add(labels, g_string_free(label, false)));
    }
    assert_true(g_hash_table_size(labels) > 300);
}

static void intervals_of_two_forks_are_positive(void **state G_GNUC_UNUSED)
{
    append_forks("in", 1, 100, "'pauses': {'weighted_p99_ms': 1}");
    append_forks("in", 1, 100, "'pauses': {'weighted_p99_ms': 3}");
    /* The mean is 2 ms, and Student's margin 12.706 ms. */
    g_autoptr(json_t) bencher = export_as_json("in", "bencher");
    assert_field_in_range(bencher, "serial/trees/1m.pause-p99-ns.lower_value", 3480, 3485);
    g_autoptr(json_t) github = export_as_json("in", "github-smaller");
    assert_string_equal(get_string_field(json_array_get(github, 0), "range"), "0.00348 to 1149");
    g_autoptr(json_t) jmh = export_as_json("in", "jmh");
    const json_t *pause = json_object_get(get_field(json_array_get(jmh, 0), "secondaryMetrics"),
                                          "pauses.weighted_p99_ms");
    assert_true(json_number_value(json_array_get(get_field(pause, "scoreConfidence"), 0)) > 0);
}

static void page_sizes_are_exported_separately(void **state G_GNUC_UNUSED)
{
    append_forks("in", 1, 100, "'machine': {'page_bytes': 4096}, 'warnings': ['huge-pages']");
    append_forks("in", 1, 200, "'machine': {'page_bytes': 2097152}");
    g_autoptr(json_t) bencher = export_as_json("in", "bencher");
    assert_field_in_range(bencher, "serial/trees/1m/pages=4k.throughput.value", 100, 101);
    assert_field_in_range(bencher, "serial/trees/1m/pages=2m.throughput.value", 200, 201);
    g_autoptr(json_t) jmh = export_as_json("in", "jmh");
    assert_string_equal(get_string_field(json_array_get(jmh, 1), "params.pages"), "2m");
    assert_contains(run_gclab(0, "export in --format jmh")->stderr_text, "(huge-pages) in 1 of 2");
}

static void result_file_with_invalid_field_is_not_replaced(void **state G_GNUC_UNUSED)
{
    append_forks("in", 1, 100, "'threads': 1");
    append_forks("invalid", 1, 100, "'threads': 'many'");
    assert_usage_error("export in --format jmh -o invalid", "a result file");
}

static rlim_t data_limit_bytes;

static void limit_data_size(void *data G_GNUC_UNUSED)
{
    setrlimit(RLIMIT_DATA, &(struct rlimit){data_limit_bytes, data_limit_bytes});
}

static void export_under_a_memory_limit_is_complete_or_absent(void **state G_GNUC_UNUSED)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip(); /* the shadow memory alone exceeds the limit */
#endif
    for (int i = 0; i < 1000; i++)
        append_forks("in", 1, 100,
                     text_printf("'params': {'depth': %d}, 'live_bytes': 1, 'peak_rss_bytes': 2, "
                                 "'pauses': {'weighted_p99_ms': 2}",
                                 i)
                         .text);
    run_gclab(0, "export in --format jmh -o expected");
    unsigned failure_count = 0;
    for (data_limit_bytes = 8 << 20;; data_limit_bytes += 1 << 20, failure_count++) {
        assert_true(data_limit_bytes < 256 << 20);
        GPid pid = start_gclab("export in --format jmh -o out", limit_data_size);
        int status = wait_for_child(pid, "the export");
        assert_true(WIFEXITED(status));
        if (WEXITSTATUS(status) == 0)
            break;
        assert_int_equal(WEXITSTATUS(status), 1);
        assert_false(g_file_test("out", G_FILE_TEST_EXISTS));
    }
    assert_true(failure_count > 0);
    assert_true(g_str_equal(read_file("out"), read_file("expected")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(jmh_has_forks_and_iterations),
        sandbox_test(github_formats_separate_metrics_by_direction),
        sandbox_test(bencher_durations_are_in_nanoseconds),
        sandbox_test(csv_escapes_formulas_and_separators),
        sandbox_test(hgrm_merges_the_forks_of_one_cell),
        sandbox_test(csv_titles_are_field_paths),
        sandbox_test(jmh_omits_absent_fields),
        sandbox_test(jmh_has_a_parameter_for_each_setting),
        sandbox_test(jmh_values_distinguish_every_cell_of_a_study),
        sandbox_test(intervals_of_two_forks_are_positive),
        sandbox_test(page_sizes_are_exported_separately),
        sandbox_test(result_file_with_invalid_field_is_not_replaced),
        sandbox_test(export_under_a_memory_limit_is_complete_or_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
