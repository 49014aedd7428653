#include "report/formatters.h"
#include "report/selection.h"
#include "results/results.h"
#include "sandbox.h"
#include "util/text.h"

#include <string.h>

#define STUDY_PATH "'" SOURCE_DIR "/results/study.jsonl'"

static void failed_cell_is_shown_as_failed(void **state G_GNUC_UNUSED)
{
    append_forks("in", 2, 100, "");
    append_forks("in", 2, 0, "'collector': 'zgc', 'status': 'out-of-memory'");
    assert_contains(capture_stdout("report in --plots plots"),
                    "Cells marked out-of-memory: zgc (1m)");
    assert_contains(read_file("plots/01-throughput-trees-heap-1m-out-of-memory-zgc.svg"),
                    "failed: out-of-memory");
}

static void special_characters_are_escaped(void **state G_GNUC_UNUSED)
{
    static const char NAME[] = "''1`touch ran`<b>_\"x\" @a 5%d \\";
    g_autoptr(json_t) record =
        json_pack("{si ss ss ss sf si}", "format", 1, "collector", NAME, "workload", NAME, "status",
                  "ok", "ops_per_s", 5.0, "heap_bytes", 1 << 20);
    g_autofree char *line = json_dumps(record, 0);
    write_file("=<it's `a`>.jsonl", line);
    const Process *process =
        run_gclab(0, "report \"=<it's \\`a\\`>.jsonl\" -o page.html --plots \"<'s\"");
    assert_null(strstr(process->stderr_text, "could not draw"));
    assert_null(strstr(read_file("page.html"), "<b>"));
    assert_contains(read_file("<'s/01-throughput-1-touch-ran-b-x-a-5-d-heap-1m.svg"),
                    "''1`touch ran`&lt;b>_\"x\" @a 5%d \\<");
    assert_false(g_file_test("<'s/ran", G_FILE_TEST_EXISTS));
    assert_contains(read_file("<'s/01-throughput-1-touch-ran-b-x-a-5-d-heap-1m.png"), "PNG");
}

static void tables_are_written_without_gnuplot(void **state G_GNUC_UNUSED)
{
    append_forks("in", 2, 100, "");
    hide_java_and_gnuplot();
    assert_contains(run_gclab(0, "report in -o page.html")->stderr_text, "apt install gnuplot-nox");
    assert_contains(read_file("page.html"), "<td class=\"left\">serial</td>");
    assert_contains(run_gclab(0, "report in --format markdown")->output, "| serial | 2 | 100 |");
}

static void reference_study_has_every_plot(void **state G_GNUC_UNUSED)
{
    static const char *const CAPTIONS[] = {"Throughput: ",
                                           "Throughput against tail latency",
                                           "Latency by percentile",
                                           "Latency against load",
                                           "Overhead in wall time",
                                           "Overhead in CPU time",
                                           "Pauses by percentile",
                                           "Stalls by percentile",
                                           "Minimum mutator utilisation",
                                           "Footprint",
                                           "The longest phases",
                                           "Occupancy of zgc"};
    assert_null(
        strstr(run_gclab(0, "report " STUDY_PATH " --cell server -o page.html")->stderr_text,
               "could not draw"));
    const char *page = read_file("page.html");
    for (size_t i = 0; i < G_N_ELEMENTS(CAPTIONS); i++) {
        g_autofree char *caption = g_strconcat("<figcaption>", CAPTIONS[i], NULL);
        assert_contains(page, caption);
    }
}

static void several_thread_counts_produce_scaling_plot(void **state G_GNUC_UNUSED)
{
    append_forks("in", 2, 100, "'threads': 2");
    append_forks("in", 2, 60, "'threads': 1");
    run_gclab(0, "report in -o page.html");
    assert_contains(read_file("page.html"), "<figcaption>Thread scaling");
}

static void printed_command_reproduces_study(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial g1");
    run_gclab(
        0, "sweep -w alloc -p seed=1,2 --heap 2x,64m --rate max,30% --flags '' --flags -Xmn1m -f "
           "2 -o out");
    g_autofree char *command =
        g_strdup(strstr(run_gclab(0, "report out")->output, "gclab sweep") + strlen("gclab"));
    g_autofree char *dry_run_command = g_strconcat(g_strchomp(command), " --dry-run -o out", NULL);
    assert_contains(run_gclab(0, dry_run_command)->output,
                    "64 trials: 32 cells of 2 forks; 64 are done");
}

/* Fails on a number that is 0, and on what printf() gives for NULL or NAN. */
static void assert_no_placeholder_values(const char *text)
{
    static const char PATTERN[] = "\\(null\\)|\\bnan\\b|(?<![\\d.])0(\\.0+)?(?![\\d.])";
    if (g_regex_match_simple(PATTERN, text, 0, 0))
        fail_msg("expected no 0, nan or (null) in:\n%s", text);
}

static void minimal_records_show_no_absent_value(void **state G_GNUC_UNUSED)
{
    static const char *const COMMANDS[] = {
        "report in",
        "report in --format markdown",
        "advise in",
        "history in",
    };
    static const char RECORDS[] =
        "{'format':1,'collector':'serial','workload':'trees','status':'ok','ops_per_s':11}\n"
        "{'format':1,'collector':'serial','workload':'trees','status':'ok','ops_per_s':12}\n"
        "{'format':1,'collector':'hotspot:serial','workload':'trees','status':'ok','ops_per_s':7}\n"
        "{'format':1,'collector':'g1','workload':'trees','status':'ok','ops_per_s':13}\n"
        "{'format':1,'collector':'g1','workload':'trees','status':'crashed'}\n";
    g_autofree char *records = g_strdelimit(g_strdup(RECORDS), "'", '"');
    write_file("in", records);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        assert_no_placeholder_values(capture_stdout(COMMANDS[i]));
    assert_contains(capture_stdout("report in"),
                    "gclab sweep -w trees -c serial,hotspot:serial,g1 --rate max -f 2");
    assert_no_placeholder_values(capture_stdout_with_status(
        1, "advise in --max-pause 1ms --max-memory 1m --max-latency 1ms"));
    const char *advice = capture_stdout_with_status(1, "advise in --min-throughput 5");
    assert_no_placeholder_values(advice);
    assert_contains(advice, "rank last because their longest hold-up was not measured");

    run_gclab(0, "report in -o report.html");
    run_gclab(0, "history in -o history.html");
    assert_contains(read_file("report.html"), "<td class=\"left\">serial</td>");
    for (const char *const *path = (const char *[]){"report.html", "history.html", NULL}; *path;
         path++) {
        g_auto(GStrv) text_nodes =
            g_regex_split_simple("<style>.*?</style>|<[^>]*>", read_file(*path), G_REGEX_DOTALL, 0);
        g_autofree char *text = g_strjoinv(" ", text_nodes);
        assert_no_placeholder_values(text);
    }
}

static bool is_event_type(const json_t *event, const char *type)
{
    return g_str_equal(get_string_field(event, "ph"), type);
}

/* A metadata event gives the ID of `track` before the track's first span. */
static size_t count_spans(const json_t *events, const char *category, const char *track)
{
    json_int_t track_id = -1;
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        if (is_event_type(event, "M") && g_str_equal(get_string_field(event, "args.name"), track))
            track_id = get_integer_field(event, "tid");
        count += is_event_type(event, "X") &&
                 g_str_equal(get_string_field(event, "cat"), category) &&
                 get_integer_field(event, "tid") == track_id;
    }
    return count;
}

static void trace_has_each_event_on_its_thread(void **state G_GNUC_UNUSED)
{
    run_gclab(
        0, "run -c zgc -w splay -p nodes=2000 --heap 14m --rounds 200 --trace trace.json -o out");
    g_autoptr(json_t) trace = json_load_file("trace.json", 0, NULL);
    const json_t *events = get_field(trace, "traceEvents");
    const json_t *record = read_record("out", 0);
    assert_string_equal(get_string_field(record, "trace"), "trace.json");
    assert_true(get_integer_field(record, "pauses.count") > 0);
    assert_true(count_spans(events, "pause", "pauses") >=
                (size_t)get_integer_field(record, "pauses.count"));
    assert_true(count_spans(events, "stall", "mutator-0") >=
                (size_t)get_integer_field(record, "stalls.count"));
    assert_true(count_spans(events, "concurrent", "gc director") > 0);
    assert_int_equal(count_spans(events, "harness", "measured"), 1);
    assert_usage_error("run -c zgc -w splay --trace trace.json", "--trace trace.json: File exists");
}

/* A search through a group for each of its rows would make a report quadratic, so the groups are
 * emptied before the queries. */
static void table_rows_do_not_search_their_groups(void **state G_GNUC_UNUSED)
{
    append_forks("in", 1, 100, "'chosen_flags': ['-Xa']");
    append_forks("in", 1, 100, "'chosen_flags': ['-Xb']");
    append_forks("in", 1, 100, "'collector': 'hotspot:serial'");
    append_forks("in", 1, 100, "'collector': 'hotspot:serial', 'chosen_flags': ['-Xb']");
    append_forks("in", 1, 100, "'chosen_flags': ['-Xb'], 'probe': 'minheap'");
    g_autoptr(Results) results =
        results_read((const char *[]){"in", NULL}, (struct string_list){0}, NULL);
    struct series **series = (struct series **)results->series->pdata;
    g_ptr_array_set_size(series[0]->comparison_group, 0);
    g_ptr_array_set_size(series[0]->workload_group->series, 0);
    assert_ptr_equal(series_find_hotspot_peer(series[0]), series[2]);
    assert_ptr_equal(series_find_hotspot_peer(series[1]), series[3]);
    assert_null(series_find_hotspot_peer(series[2]));
    assert_string_equal(series_format_label(series[1]).text, "serial -Xb");
    assert_true(isnan(series_find_min_heap_bytes(series[0])));
    assert_true(series_find_min_heap_bytes(series[1]) == 1 << 20);
}

static void change_from_zero_is_unbounded(void **state G_GNUC_UNUSED)
{
    append_forks("base", 3, 100, "'pauses': {'weighted_p99_ms': 0}");
    append_forks("candidate", 3, 100, "'pauses': {'weighted_p99_ms': 0.5}");
    const char *output = run_gclab(1, "compare base candidate")->output;
    assert_matches(output, "0.500 ms +unbounded +unbounded +3 +regressed");
    assert_contains(output, "pause p99 regressed, unbounded");
}

static void page_sizes_form_separate_labelled_series(void **state G_GNUC_UNUSED)
{
    append_forks("in", 1, 0, "'status': 'crashed', 'machine': {}");
    append_forks("in", 2, 100, "'machine': {'page_bytes': 4096}");
    assert_null(strstr(capture_stdout("report in"), "pages"));
    append_forks("in", 2, 200, "'machine': {'page_bytes': 2097152}");
    append_forks("in", 1, 100, "'machine': {'page_bytes': 4096}");
    const char *output = capture_stdout("report in");
    assert_contains(output, "From 6 trials in 2 cells");
    assert_contains(output, "serial 4.0 KiB pages 3/4 100");
    assert_contains(output, "serial 2.0 MiB pages 2 200");
    assert_contains(output, "serial on 4.0 KiB pages: crashed in 1 of 4 forks");
    assert_contains(output, "serial on 2.0 MiB pages (200 ops/s) is the only collector");
    assert_contains(capture_stdout("advise in"), "serial on 2.0 MiB pages at a heap");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(failed_cell_is_shown_as_failed),
        sandbox_test(special_characters_are_escaped),
        sandbox_test(tables_are_written_without_gnuplot),
        sandbox_test(reference_study_has_every_plot),
        sandbox_test(several_thread_counts_produce_scaling_plot),
        sandbox_test(printed_command_reproduces_study),
        sandbox_test(trace_has_each_event_on_its_thread),
        sandbox_test(minimal_records_show_no_absent_value),
        sandbox_test(table_rows_do_not_search_their_groups),
        sandbox_test(change_from_zero_is_unbounded),
        sandbox_test(page_sizes_form_separate_labelled_series),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
