#include "support.h"

#include "backends/instrumented_trial.h"
#include "common/schema_json.h"
#include "util/clock.h"

enum { EXIT_SKIPPED = 77 };

static const struct process_setup PROCESS_SETUP = {.timeout_ns = 2 * NS_PER_MINUTE};

static GPtrArray *jvms;
static struct twins *twins;

void assert_fields_equal(const json_t *actual, const char *expected)
{
    g_autoptr(json_t) fields = parse_json("%s", expected);
    const char *path;
    json_t *value;
    json_object_foreach(fields, path, value)
    {
        if (!json_equal(get_field(actual, path), value))
            fail_msg("%s differs between %s and %s", path, expected, json_dumps(actual, 0));
    }
}

int open_installed_jvm(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) error = NULL;
    jvms = jvms_probe(NULL, &error);
    twins = twins_new(TWINS);
    if (!jvms || !jvms->len) {
        print_message("skipped: %s\n", error ? error->message : "no JVM was found");
        exit(EXIT_SKIPPED);
    }
    return 0;
}

int close_installed_jvm(G_GNUC_UNUSED void **state)
{
    twins_free(twins);
    g_ptr_array_unref(jvms);
    return 0;
}

const struct jvm *get_installed_jvm(void)
{
    return jvms->pdata[0];
}

Backend *create_backend(const char *collector)
{
    return hotspot_backend_new(twins, get_installed_jvm(), hotspot_collector_find(collector));
}

char *run_command(const char *const *argv)
{
    g_autoptr(Process) process = process_run(argv, &PROCESS_SETUP);
    if (!process_has_succeeded(process))
        fail_msg("waiting for %s to succeed: %s", argv[0], process_describe_failure(process));
    return g_strdup(process->output);
}

struct trial_request decode_request(const json_t *json)
{
    struct trial_request request = {0};
    struct schema_error error;
    if (!schema_decode(trial_request_get_schema(), json, &request, &error))
        fail_msg("invalid request: %s", error.message);
    return request;
}

json_t *run_twin(const char *collector, json_t *request)
{
    struct trial_request decoded_request = decode_request(request);
    json_decref(request);
    g_autoptr(Backend) backend = create_backend(collector);
    g_autoptr(TrialRecord) record = backend_run_instrumented_trial(
        backend, &(struct trial_config){.collector = intern_printf(HOTSPOT_PREFIX "%s", collector)},
        &decoded_request, &PROCESS_SETUP);
    assert_non_null(record);
    if (record->status == TRIAL_TIMEOUT)
        fail_msg("timed out waiting for the twin of %s", decoded_request.workload);
    return schema_encode(trial_record_get_schema(), record);
}
