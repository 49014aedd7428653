/* How a real runner validates its requests. */
#include "trial_call.h"

/* `request` is JSON with ' for ". */
static void assert_request_rejected(const char *verb, const char *request,
                                    const char *expected_message)
{
    g_autofree char *path = get_runner_path("serial");
    g_autofree char *json = g_strdelimit(g_strdup(request), "'", '"');
    struct process_setup setup = {.timeout_ns = NS_PER_MINUTE};
    g_autoptr(Process) process = process_run((const char *[]){path, verb, json, NULL}, &setup);
    assert_int_equal(process->end, PROCESS_EXITED);
    assert_int_equal(process->code, 2);
    assert_string_equal(process->output, "");
    assert_contains(process->stderr_text, expected_message);
}

static void an_invalid_field_is_named_in_the_error(void **state G_GNUC_UNUSED)
{
    assert_request_rejected("run", "{'workload':'alloc', 'rounds':'1'}", "field `rounds`");
    assert_request_rejected("run", "{'workload':'alloc', 'threads':0}", "field `threads`");
    assert_request_rejected("run", "{'workload':'alloc', 'params':{'seed':-1}}",
                            "field `params.seed`");
    assert_request_rejected("resolve", "{'flags':['-Xmx8m', 3]}", "field `flags[1]`");
}

static void a_missing_or_unknown_name_is_rejected(void **state G_GNUC_UNUSED)
{
    assert_request_rejected("run", "{}", "field `workload` is missing");
    assert_request_rejected("run", "{'workload':'none'}", "field `workload` is \"none\"");
    assert_request_rejected("check", "{}", "field `check` is missing");
    assert_request_rejected("check", "{'check':'none'}", "field `check` is \"none\"");
}

static void a_request_must_be_a_json_object(void **state G_GNUC_UNUSED)
{
    assert_request_rejected("run", "{", "not JSON");
    assert_request_rejected("run", "[]", "must be an object");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_invalid_field_is_named_in_the_error),
        cmocka_unit_test(a_missing_or_unknown_name_is_rejected),
        cmocka_unit_test(a_request_must_be_a_json_object),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
