/* Parsing the standard output of a twin's process. */
#include "backends/hotspot/twin_answer.h"
#include "support.h"

/* `members` follow the status, with ' for ". */
static struct twin_answer parse_answer(const char *members)
{
    g_autofree char *output = g_strdelimit(
        g_strdup_printf("[warning] first\n{'status':'ok',%s}\n[info] last\n", members), "'", '"');
    return twin_answer_parse(output, make_integer(7));
}

static void loads_of_all_threads_merge_into_one_latency(G_GNUC_UNUSED void **state)
{
    struct twin_answer answer = parse_answer(
        "'loads': [{'served': 3, 'streak': 2, 'durations': [[1000000, 3]]},"
        "          {'served': 2, 'streak': 0, 'durations': [[1000000, 1], [6000000, 1]]}]");
    assert_int_equal(get_integer(answer.latency.rate), 7);
    assert_int_equal(get_integer(answer.latency.count), 5);
    assert_true(get_number(answer.latency.mean_ms) == 2);
    assert_true(get_number(answer.latency.max_ms) == 6);
    assert_true(is_true(answer.latency.overloaded));
    twin_answer_clear(&answer);
}

static void private_members_are_removed_from_the_answer(G_GNUC_UNUSED void **state)
{
    struct twin_answer answer = parse_answer("'window_ns': [5, 9], 'loads': [], 'ops': 1");
    assert_true(answer.has_window);
    assert_int_equal(answer.window.start_ns, 5);
    assert_int_equal(answer.window.end_ns, 9);
    g_autoptr(json_t) expected = parse_json("{'status': 'ok', 'ops': 1}");
    assert_true(json_equal(answer.json, expected));
    twin_answer_clear(&answer);
}

static void invalid_private_members_are_rejected_by_name(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *name, *value;
    } INVALID_MEMBERS[] = {
        {"window_ns", "'soon'"},
        {"window_ns", "[1]"},
        {"window_ns", "[1, 2, 3]"},
        {"window_ns", "[1, '2']"},
        {"window_ns", "[2, 1]"},
        {"loads", "{}"},
        {"loads", "[{'served': 1, 'durations': []}]"},
        {"loads", "[{'served': '1', 'streak': 0, 'durations': []}]"},
        {"loads", "[{'served': 1, 'streak': -1, 'durations': []}]"},
        {"loads", "[{'served': 1, 'streak': 0, 'durations': 5}]"},
        {"loads", "[{'served': 1, 'streak': 0, 'durations': [[0.5, 1]]}]"},
        {"loads", "[{'served': 1, 'streak': 0, 'durations': [[5, 0]]}]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(INVALID_MEMBERS); i++) {
        g_autofree char *member =
            g_strdup_printf("'%s': %s", INVALID_MEMBERS[i].name, INVALID_MEMBERS[i].value);
        struct twin_answer answer = parse_answer(member);
        assert_null(answer.json);
        assert_non_null(answer.error);
        assert_contains(answer.error, INVALID_MEMBERS[i].name);
    }
}

static void empty_or_truncated_output_has_no_answer(G_GNUC_UNUSED void **state)
{
    assert_null(twin_answer_parse("", ABSENT_INTEGER).json);
    assert_null(twin_answer_parse("{\"status\":\"ok\",\"ops\":1", ABSENT_INTEGER).json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_of_all_threads_merge_into_one_latency),
        cmocka_unit_test(private_members_are_removed_from_the_answer),
        cmocka_unit_test(invalid_private_members_are_rejected_by_name),
        cmocka_unit_test(empty_or_truncated_output_has_no_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
