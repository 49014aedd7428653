/* The tables of fields: decoding, validation, encoding, and the keys that follow from them. */
#include "common/schema_json.h"
#include "common/trial_request.h"
#include "results/results.h"
#include "sandbox.h"

static void assert_decode_error(const char *members, const char *expected_message)
{
    g_autoptr(json_t) json =
        parse_json("{'status': 'ok', 'message': 'freed on error', %s}", members);
    struct trial_record record = {0};
    struct schema_error error;
    assert_false(schema_decode(trial_record_get_schema(), json, &record, &error));
    assert_contains(error.message, expected_message);
    assert_false(schema_has_values(trial_record_get_schema(), &record));
}

static TrialRecord *make_record(const char *members)
{
    return parse_record("{'format': 1, 'collector': 'g1', 'workload': 'trees', 'status': 'ok', "
                        "'ops_per_s': 1, %s}",
                        members);
}

static void absent_value_is_distinct_from_zero(void **state G_GNUC_UNUSED)
{
    g_autoptr(TrialRecord) record = make_record(
        "'pauses': {'count': 0, 'max_ms': 0, 'p50_ms': null}, 'deterministic': false, 'flags': []");
    const struct measurements *measurements = &record->measurements;
    assert_true(get_number(measurements->pauses.count) == 0);
    assert_true(get_number(measurements->pauses.max_ms) == 0);
    assert_true(get_number(measurements->deterministic) == 0);
    assert_non_null(record->config.flags.items);
    assert_false(is_present(measurements->pauses.p50_ms));
    assert_true(isnan(get_number(measurements->stalls.count)));
    assert_true(isnan(get_number(measurements->stalls.max_ms)));
    assert_true(isnan(get_number(measurements->latency.overloaded)));
    assert_null(record->config.chosen_flags.items);

    g_autoptr(json_t) encoded = schema_encode(trial_record_get_schema(), record);
    assert_field_equal(encoded, "pauses.max_ms", 0);
    assert_false(has_field(encoded, "pauses.p50_ms"));
    assert_false(has_field(encoded, "stalls"));
}

static void wrong_type_names_field(void **state G_GNUC_UNUSED)
{
    assert_decode_error("'pauses': {'max_ms': '900'}",
                        "field `pauses.max_ms` is \"900\", but must be a number from 0 to");
    assert_decode_error("'pauses': 3", "field `pauses` is 3, but must be an object");
    assert_decode_error("'threads': 1.5", "field `threads` is 1.5, but must be an integer");
    assert_decode_error("'flags': ['-Xmx1g', 7]", "field `flags[1]` is 7, but must be a string");
    assert_decode_error("'flags': {}", "field `flags` is {}, but must be an array");
    assert_decode_error("'params': {'depth': true}", "field `params.depth` is true");
    assert_decode_error("'iterations': [1, null]", "field `iterations[1]` is null");
    assert_decode_error("'latency': {'overloaded': 1}", "must be true or false");
    assert_decode_error("'probe': 'other'", "must be one of minheap, capacity, stores");
    assert_decode_error("'timeline': {'step_ms': 1}", "field `timeline.unit_bytes` is missing");
}

static void impossible_value_names_field(void **state G_GNUC_UNUSED)
{
    assert_decode_error("'peak_rss_bytes': -5", "field `peak_rss_bytes` is -5");
    assert_decode_error("'ops_per_s': 1e308", "field `ops_per_s` is 1e308");
    assert_decode_error("'threads': 0", "an integer from 1 to");
    assert_decode_error("'mmu': {'10': 1.5}",
                        "field `mmu.10` is 1.5, but must be a number from 0 to 1");
    assert_decode_error("'stalls': {'histogram': '1*'}", "must be a valid histogram");
}

static void numbers_rewritten_by_other_tools_are_accepted(void **state G_GNUC_UNUSED)
{
    g_autoptr(TrialRecord) record = make_record("'ops': 1e17, 'seconds': 2");
    assert_true(get_integer(record->measurements.ops) == INT64_C(100000000000000000));
    assert_true(get_number(record->measurements.seconds) == 2);
}

static void negative_values_of_released_files_are_accepted(void **state G_GNUC_UNUSED)
{
    g_autoptr(TrialRecord) record = make_record("'counters': {'gauge': -3}, 'throttled_ms': -12.5");
    assert_true(number_map_get(record->measurements.counters, "gauge") == -3);
    assert_true(get_number(record->measurements.throttled_ms) == -12.5);
}

static void unknown_members_survive_rewriting(void **state G_GNUC_UNUSED)
{
    g_autoptr(TrialRecord) record =
        make_record("'energy': {'joules': [1.5, null]}, 'machine': {'cpus': '0', 'rack': 7}");
    g_autoptr(json_t) encoded = schema_encode(trial_record_get_schema(), record);
    assert_int_equal(json_array_size(get_array_field(encoded, "energy.joules")), 2);
    assert_int_equal(get_integer_field(encoded, "machine.rack"), 7);
    assert_string_equal(get_string_field(encoded, "machine.cpus"), "0");
}

static void string_with_invalid_utf8_is_kept(void **state G_GNUC_UNUSED)
{
    g_autoptr(TrialRecord) record = trial_record_new(TRIAL_CRASHED, "truncated \xc3");
    g_autoptr(json_t) encoded = schema_encode(trial_record_get_schema(), record);
    assert_string_equal(get_string_field(encoded, "message"), "truncated ?");
}

static void request_round_trips(void **state G_GNUC_UNUSED)
{
    g_autoptr(json_t) json =
        parse_json("{'workload': 'trees', 'params': {'depth': 4}, 'warmups': 0, "
                   "'flags': ['-Xmn1m'], 'cpus': [3, 1]}");
    struct trial_request request = {0};
    struct schema_error error;
    assert_true(schema_decode(trial_request_get_schema(), json, &request, &error));
    assert_int_equal(request.cpus.items[1], 1);
    assert_null(request.flags.items[1]);
    g_autoptr(json_t) encoded = schema_encode(trial_request_get_schema(), &request);
    assert_true(json_equal(encoded, json));
}

static bool have_same_key(const char *first_members, const char *second_members, unsigned key_parts)
{
    g_autoptr(TrialRecord) first = make_record(first_members);
    g_autoptr(TrialRecord) second = make_record(second_members);
    g_autofree char *first_key = config_make_key(&first->config, key_parts);
    g_autofree char *second_key = config_make_key(&second->config, key_parts);
    return g_str_equal(first_key, second_key);
}

static void key_depends_only_on_its_parts(void **state G_GNUC_UNUSED)
{
    assert_true(
        have_same_key("'params': {'a': 1, 'b': 2}", "'params': {'b': 2, 'a': 1}", KEY_SERIES));
    assert_false(
        have_same_key("'params': {'a': 1, 'b': 2}", "'params': {'a': 2, 'b': 1}", KEY_SERIES));
    assert_false(have_same_key("'flags': ['a', 'b']", "'flags': ['b', 'a']", KEY_SERIES));
    assert_false(have_same_key("'mode': {'warmups': 0}", "'mode': {}", KEY_SERIES));
    assert_true(
        have_same_key("'build': {'command': 'a'}", "'build': {'command': 'b'}", KEY_SERIES));
    assert_false(have_same_key("'build': {'commit': 'a'}", "'build': {'commit': 'b'}", KEY_SERIES));
    assert_true(have_same_key("'build': {'commit': 'a'}", "'build': {'commit': 'b'}", KEY_CELL));
}

static void cell_key_uses_relative_heap_if_present(void **state G_GNUC_UNUSED)
{
    const char *planned = "'basis': {'heap_multiple': 3.0}";
    const char *resolved = "'basis': {'heap_multiple': 3}, 'heap_bytes': 3145728";
    assert_true(have_same_key(planned, resolved, KEY_CELL));
    assert_false(have_same_key(planned, resolved, KEY_SERIES));
    assert_false(have_same_key("'heap_bytes': 1048576", "'heap_bytes': 3145728", KEY_CELL));
}

static void add_pauses(Results *results, GRand *rng, struct durations *expected)
{
    struct durations *pauses = durations_new();
    for (int count = g_rand_int_range(rng, 0, 200); count > 0; count--)
        durations_add_many(pauses, (uint64_t)exp2(g_rand_double_range(rng, 0, 40)),
                           g_rand_int_range(rng, 1, 100));
    g_autoptr(TrialRecord) record = make_record("'fork': 1");
    record->measurements.pauses = durations_summarize(pauses);
    durations_merge(expected, pauses);
    durations_free(pauses);
    results_add(results, record);
}

static void series_histogram_is_sum_of_forks(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    g_autoptr(Results) results = results_new();
    struct durations *expected = durations_new();
    for (int fork = 0; fork < 50; fork++)
        add_pauses(results, rng, expected);
    struct durations *actual = series_decode_histogram(results->series->pdata[0], HISTOGRAM_PAUSES);
    struct duration_summary summaries[] = {durations_summarize(expected),
                                           durations_summarize(actual)};
    assert_string_equal(summaries[0].histogram, summaries[1].histogram);
    free(summaries[0].histogram);
    free(summaries[1].histogram);
    durations_free(expected);
    durations_free(actual);
}

static void assert_fields_documented(const struct schema *schema, const char *documentation)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        g_autofree char *pattern = g_strdup_printf("`[^` ]*(\\{[^`]*)?\\b%s\\b[^`]*`", field->name);
        if (field->type != FIELD_INLINE && field->type != FIELD_UNKNOWN_MEMBERS &&
            !g_regex_match_simple(pattern, documentation, 0, 0))
            fail_msg("the field `%s` is not in the documentation", field->name);
        if (field_is_nested(field))
            assert_fields_documented(field->get_schema(), documentation);
    }
}

static void every_field_is_documented(void **state G_GNUC_UNUSED)
{
    g_autofree char *pages = g_strconcat(read_file(SOURCE_DIR "/docs/results.md"),
                                         read_file(SOURCE_DIR "/docs/latency.md"),
                                         read_file(SOURCE_DIR "/docs/metrics.md"), NULL);
    assert_fields_documented(trial_record_get_schema(), pages);
    assert_fields_documented(trial_request_get_schema(), read_file(SOURCE_DIR "/docs/runners.md"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(absent_value_is_distinct_from_zero),
        cmocka_unit_test(wrong_type_names_field),
        cmocka_unit_test(impossible_value_names_field),
        cmocka_unit_test(numbers_rewritten_by_other_tools_are_accepted),
        cmocka_unit_test(negative_values_of_released_files_are_accepted),
        cmocka_unit_test(unknown_members_survive_rewriting),
        cmocka_unit_test(string_with_invalid_utf8_is_kept),
        cmocka_unit_test(request_round_trips),
        cmocka_unit_test(key_depends_only_on_its_parts),
        cmocka_unit_test(cell_key_uses_relative_heap_if_present),
        cmocka_unit_test(series_histogram_is_sum_of_forks),
        sandbox_test(every_field_is_documented),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
