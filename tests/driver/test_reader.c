#include "common/schema_json.h"
#include "results/file.h"
#include "results/reader.h"
#include "results/results.h"
#include "sandbox.h"
#include "util/text.h"

#define RECORD                                                                            \
    "{\"format\":1,\"collector\":\"g1\",\"workload\":\"tr\\u00e9és\",\"status\":\"ok\"," \
    "\"x\":[true,null,-1.5e3],\"ops_per_s\":5.0}"

static Results *read_results(const char *path, GError **error)
{
    return results_read((const char *[]){path, NULL}, (struct string_list){0}, error);
}

static unsigned count_forks(const char *contents)
{
    write_file("in", contents);
    g_autoptr(Results) results = read_results("in", NULL);
    assert_non_null(results);
    assert_int_equal(results->series->len, 1);
    return ((struct series *)results->series->pdata[0])->success_count;
}

static void assert_read_error(const char *contents, const char *expected_message)
{
    write_file("in", contents);
    g_autoptr(GError) error = NULL;
    assert_null(read_results("in", &error));
    assert_contains(error->message, expected_message);
}

static void line_ends_and_byte_order_marks_are_ignored(void **state G_GNUC_UNUSED)
{
    assert_int_equal(count_forks(RECORD "\n" RECORD), 2);
    assert_int_equal(count_forks("\xef\xbb\xbf" RECORD "\r\n\r\n \n\xef\xbb\xbf" RECORD "\r\n"), 2);
}

static void record_truncated_at_any_byte_is_recognised(void **state G_GNUC_UNUSED)
{
    for (size_t length = 1; length < strlen(RECORD); length++)
        assert_true(is_truncated_record(RECORD, length));
    assert_false(is_truncated_record(RECORD, 0));
    assert_false(is_truncated_record(RECORD, strlen(RECORD)));
    assert_int_equal(count_forks(RECORD "\n{\"format\":1,\"collector\":\"g\n" RECORD "\n{\"form"),
                     2);
}

static void error_names_file_and_line(void **state G_GNUC_UNUSED)
{
    assert_read_error(RECORD "\n\n{\"format\":1,\"collector\":oops}\n", "in:3: a damaged record");
    assert_read_error(RECORD "oops\n", "in:1: not a result file");
    assert_read_error(RECORD RECORD "\noops" RECORD "\n", "in:2: a damaged record");
    assert_read_error(RECORD "\n{\"format\":1,\"status\":\"timeout\"}\n",
                      "in:2: a damaged record: field `collector` is missing");
    assert_read_error(RECORD "\n{\"format\":7,\"status\":[]}\n", "in:2: a record of format 7");
    assert_read_error("[1]\n", "in:1: not a result file");
    assert_read_error("\n", "in: has no records");
}

static void malformed_strings_and_deep_nesting_are_errors(void **state G_GNUC_UNUSED)
{
    assert_read_error(RECORD "\n{\"format\":1,\"collector\":\"\xff\"}\n", "not valid UTF-8");
    assert_read_error(RECORD "\n{\"format\":1,\"collector\":\"a\\u0000b\"}\n", "U+0000");
    g_autofree char *brackets = g_strnfill(100000, '[');
    g_autofree char *nested = g_strconcat("{\"format\":1,\"x\":", brackets, "\n", NULL);
    assert_read_error(nested, "nested more than 128 levels");
}

static void large_integers_are_exact(void **state G_GNUC_UNUSED)
{
    append_forks("in", 1, 5, "'params': {'seed': 9223372036854775807}");
    append_forks("in", 1, 5, "'params': {'seed': 9223372036854775806}");
    g_autoptr(Results) results = read_results("in", NULL);
    assert_int_equal(results->series->len, 2);
    const struct series *series = results->series->pdata[1];
    assert_true(series->config.params.items[0].value == INT64_MAX - 1);
    assert_read_error(RECORD "\n{\"format\":1,\"ops\":9223372036854775808}\n",
                      "field `ops` is 9.2");
    assert_read_error(RECORD "\n{\"format\":1,\"seconds\":1e999}\n", "field `seconds` is 1.79");
}

/* Each record must have a field for every member, and give the same JSON again. */
static void assert_file_round_trips(const char *path)
{
    g_autoptr(ResultReader) reader = result_reader_open(path, TRUNCATION_AT_END_ONLY, NULL);
    const json_t *expected_records = read_records(path);
    assert_true(json_array_size(expected_records) > 0);
    for (size_t i = 0; i < json_array_size(expected_records); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(TrialRecord) record = result_reader_read_record(reader, &error);
        if (!record) {
            fail_msg("%s", error ? error->message : "a record is missing");
            return;
        }
        assert_null(record->unknown_members);
        g_autoptr(json_t) encoded = schema_encode(trial_record_get_schema(), record);
        if (!json_equal(encoded, json_array_get(expected_records, i)))
            fail_msg("%s:%zu changes when it is written again", path, i + 1);
    }
}

static void released_result_files_lose_no_field(void **state G_GNUC_UNUSED)
{
    assert_file_round_trips(SOURCE_DIR "/tests/driver/format-1.jsonl");
    g_autoptr(GDir) directory = g_dir_open(SOURCE_DIR "/results", 0, NULL);
    unsigned file_count = 0;
    for (const char *name; (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(SOURCE_DIR, "results", name, NULL);
        if (g_str_has_suffix(name, ".jsonl")) {
            assert_file_round_trips(path);
            file_count++;
        }
    }
    assert_true(file_count > 0);
}

static void whole_records_beside_a_truncated_one_are_read(void **state G_GNUC_UNUSED)
{
    for (int length = 1; length < (int)strlen(RECORD); length++) {
        g_autofree char *once = g_strdup_printf("%.*s" RECORD "\n" RECORD "\n", length, RECORD);
        assert_int_equal(count_forks(once), 2);
        g_autofree char *repeated =
            g_strdup_printf(RECORD "%.*s%.*s\xef\xbb\xbf" RECORD RECORD "%.*s", length, RECORD,
                            length, RECORD, length, RECORD);
        assert_int_equal(count_forks(repeated), 3);
    }
    write_file("in", "{" RECORD "\n");
    assert_contains(capture_stdout("report in"), "From 1 trial in");
    assert_contains(capture_stderr("report in"), "in:1: skipping a truncated record");
}

static void appending_keeps_a_whole_record_after_a_truncated_one(void **state G_GNUC_UNUSED)
{
    write_file("in", "{\"format\":1,\"collector\":" RECORD);
    g_autoptr(ResultReader) reader = result_reader_open("in", TRUNCATION_AT_END_ONLY, NULL);
    g_autoptr(TrialRecord) record = result_reader_read_record(reader, NULL);
    assert_non_null(record);
    g_autoptr(ResultFile) file = result_file_open("in", NULL);
    assert_true(result_file_append(file, record, NULL));
    assert_contains(capture_stdout("report in"), "From 2 trials in");
}

#define ENDED "'ended': '2026-01-02T03:04:05Z'"
#define FAILED ENDED ", 'status': 'crashed', 'ops_per_s': null"

static void concatenate_files(const char *path, const char *first, const char *second)
{
    g_autofree char *contents = g_strconcat(read_file(first), read_file(second), NULL);
    write_file(path, contents);
}

static void repeated_trial_counts_once_in_every_command(void **state G_GNUC_UNUSED)
{
    static const char *const COMMANDS[] = {
        "report", "advise", "history", "export --format csv", "export --format jmh", "compare all"};
    append_forks("a", 3, 100, ENDED);
    append_forks("b", 2, 110, ENDED);
    concatenate_files("all", "a", "b");
    concatenate_files("doubled", "all", "all");
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        g_autofree char *expected =
            g_strdup(run_gclab(0, text_printf("%s all", COMMANDS[i]).text)->output);
        const Process *process = run_gclab(0, text_printf("%s doubled", COMMANDS[i]).text);
        assert_string_equal(process->output, expected);
        assert_contains(process->stderr_text, "doubled: skipping 5 duplicate records");
    }
    assert_contains(capture_stdout("report a all b a"), "From 5 trials in");
}

static void reformatted_record_is_a_duplicate(void **state G_GNUC_UNUSED)
{
    append_forks("a", 1, 100,
                 ENDED ", 'params': {'x': 1, 'y': 2}, 'seconds': 2.0, 'flags': ['-Xa'], "
                       "'phases_ms': {'Mark': 1.0, 'Sweep': 2.5}");
    append_forks("b", 1, 100,
                 "'phases_ms': {'Sweep': 2.5, 'Mark': 1}, 'flags': ['-Xa'], 'seconds': 2, "
                 "'params': {'y': 2, 'x': 1}, 'ops': null, 'note': 'copied', " ENDED);
    assert_contains(capture_stdout("report a b"), "From 1 trial in");
}

static void different_trials_with_equal_fields_are_kept(void **state G_GNUC_UNUSED)
{
    append_forks("a", 1, 100, FAILED);
    append_forks("a", 1, 100, FAILED);
    append_forks("b", 1, 100, FAILED);
    assert_contains(capture_stdout("report a b a"), "From 3 trials in");
    append_forks("fixed", 1, 100, ENDED ", 'mode': {'rounds': 1}, 'seconds': 0.100000001");
    append_forks("fixed", 1, 100, ENDED ", 'mode': {'rounds': 1}, 'seconds': 0.100000002");
    append_forks("fixed", 1, 100, FAILED);
    concatenate_files("merged", "fixed", "b");
    assert_contains(capture_stdout("report fixed merged"), "From 4 trials in");
}

static void trial_id_distinguishes_equal_outcomes(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    run_gclab(0, "run -c serial -w trees -f 1 -o a");
    run_gclab(0, "run -c serial -w trees -f 1 -o a");
    assert_string_not_equal(get_string_field(read_record("a", 0), "trial_id"),
                            get_string_field(read_record("a", 1), "trial_id"));
    append_forks("a", 1, 100, FAILED ", 'trial_id': 'first'");
    append_forks("b", 1, 100, FAILED ", 'trial_id': 'second'");
    concatenate_files("merged", "b", "a");
    assert_contains(capture_stdout("report a b merged"), "From 4 trials in");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(line_ends_and_byte_order_marks_are_ignored),
        sandbox_test(record_truncated_at_any_byte_is_recognised),
        sandbox_test(error_names_file_and_line),
        sandbox_test(malformed_strings_and_deep_nesting_are_errors),
        sandbox_test(large_integers_are_exact),
        sandbox_test(released_result_files_lose_no_field),
        sandbox_test(whole_records_beside_a_truncated_one_are_read),
        sandbox_test(appending_keeps_a_whole_record_after_a_truncated_one),
        sandbox_test(repeated_trial_counts_once_in_every_command),
        sandbox_test(reformatted_record_is_a_duplicate),
        sandbox_test(different_trials_with_equal_fields_are_kept),
        sandbox_test(trial_id_distinguishes_equal_outcomes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
