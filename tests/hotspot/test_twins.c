/* The twins do the same work as the workloads in C. */
#include "support.h"

static json_t *call_runner(const char *verb, const json_t *request)
{
    g_autofree char *text = request ? json_dumps(request, 0) : NULL;
    g_autofree char *output = run_command((const char *[]){RUNNER, verb, text, NULL});
    json_t *json = json_loads(output, 0, NULL);
    assert_non_null(json);
    return json;
}

static bool has_twin(const char *workload)
{
    g_autoptr(Backend) backend = create_backend("serial");
    g_autofree char *reason = backend->ops->check_workload(backend, workload);
    return !reason;
}

static void fixed_workloads_give_the_expected_checksums(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *workload, *params;
        int rounds, ops;
        const char *checksum;
    } EXPECTED_RESULTS[] = {
        {"alloc", "", 2, 2000000, "0000000000000000"},
        {"trees", "'depth': 12", 2, 777696, "cb309754939241ff"},
        {"gcbench", "'depth': 10", 2, 261408, "4fe11fc9ecd6c2c9"},
        {"cache", "'entries': 50000, 'bytes': 96, 'temporaries': 8", 500, 500000,
         "60c28d8d04320610"},
        {"queue", "'window': 5000, 'bytes': 1024", 200, 200000, "8d9306376a4846a0"},
        {"splay", "'nodes': 1000, 'depth': 5", 200, 16000, "357e7fc6e98a0219"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(EXPECTED_RESULTS); i++) {
        g_autoptr(json_t) record = run_twin(
            "serial",
            parse_json("{'workload': '%s', 'params': {%s}, 'rounds': %d, 'heap_bytes': %d}",
                       EXPECTED_RESULTS[i].workload, EXPECTED_RESULTS[i].params,
                       EXPECTED_RESULTS[i].rounds, 64 << 20));
        assert_int_equal(get_integer_field(record, "ops"), EXPECTED_RESULTS[i].ops);
        assert_string_equal(get_string_field(record, "checksum"), EXPECTED_RESULTS[i].checksum);
    }
}

/* The defaults, with the large sizes reduced for a quick setup, and a different seed. */
static json_t *build_small_params(const json_t *workload)
{
    enum { MAX_VALUE = 5000, MAX_DEPTH = 8, SEED = 7 };
    json_t *params = json_object();
    const json_t *descriptions = get_field(workload, "params");
    for (size_t i = 0; i < json_array_size(descriptions); i++) {
        const json_t *param = json_array_get(descriptions, i);
        const char *name = get_string_field(param, "name");
        json_int_t max_value = g_str_equal(name, "depth") ? MAX_DEPTH : MAX_VALUE;
        json_object_set_new(params, name,
                            json_integer(MIN(get_integer_field(param, "default"), max_value)));
    }
    json_object_set_new(params, "seed", json_integer(SEED));
    return params;
}

static void every_twin_matches_its_c_workload_on_two_threads(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) description = call_runner("describe", NULL);
    const json_t *workloads = get_field(description, "workloads");
    assert_true(json_array_size(workloads) > 0);
    for (size_t i = 0; i < json_array_size(workloads); i++) {
        const json_t *workload = json_array_get(workloads, i);
        const char *name = get_string_field(workload, "name");
        if (!has_twin(name))
            continue;
        json_t *request = parse_json("{'workload': '%s', 'threads': 2, 'rounds': 3, 'flags': [],"
                                     "'heap_bytes': %d}",
                                     name, 1 << 30);
        json_object_set_new(request, "params", build_small_params(workload));
        g_autoptr(json_t) runner_record = call_runner("run", request);
        g_autofree char *expected = g_strdup_printf(
            "{'status': 'ok', 'ops': %lld, 'checksum': '%s'}",
            get_integer_field(runner_record, "ops"), get_string_field(runner_record, "checksum"));
        g_autoptr(json_t) twin_record = run_twin("parallel", request);
        assert_fields_equal(twin_record, expected);
    }
}

static void a_twin_is_found_by_its_workloads_name(G_GNUC_UNUSED void **state)
{
    assert_true(has_twin("gcbench"));
    assert_true(has_twin("store-loop"));
    assert_false(has_twin("no-such-workload"));
}

static void steady_state_rule_gives_the_shared_verdicts(G_GNUC_UNUSED void **state)
{
    const char *java = get_installed_jvm()->java;
    const char *rule_path = TWINS "/trial/SteadyState.java";
    const char *checker_path = SOURCE_DIR "/tests/hotspot/SteadyStateCases.java";
    const char *cases_path = SOURCE_DIR "/tests/steady-state-cases.txt";
    g_free(run_command((const char *[]){java, "-XX:TieredStopAtLevel=1", "-m",
                                        "jdk.compiler/com.sun.tools.javac.Main", "-d", ".",
                                        rule_path, checker_path, NULL}));
    g_autofree char *verdict_count =
        run_command((const char *[]){java, "-cp", ".", "trial.SteadyStateCases", cases_path, NULL});
    assert_true(g_ascii_strtoll(verdict_count, NULL, 10) > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(steady_state_rule_gives_the_shared_verdicts),
        cmocka_unit_test(fixed_workloads_give_the_expected_checksums),
        cmocka_unit_test(every_twin_matches_its_c_workload_on_two_threads),
        cmocka_unit_test(a_twin_is_found_by_its_workloads_name),
    };
    return cmocka_run_group_tests(tests, open_installed_jvm, close_installed_jvm);
}
