#include "backends/runner.h"

#include "common/schema_json.h"
#include "util/clock.h"
#include "util/diagnostics.h"
#include "util/text.h"

#include <gclab/size.h>

struct runner_backend {
    Backend base;
    char *path;
    struct runner_description description;
};

Process *runner_call_verb(const char *path, const char *verb, struct runner_message request,
                          const struct process_setup *setup)
{
    json_auto_t *json = request.schema ? schema_encode(request.schema, request.object) : NULL;
    g_autofree char *argument = json ? json_dumps(json, JSON_COMPACT) : NULL;
    return process_run((const char *[]){path, verb, argument, NULL}, setup);
}

json_t *runner_parse_output(const Process *process)
{
    json_auto_t *answer = json_loads(process->output, 0, NULL);
    return process_has_succeeded(process) && json_is_object(answer) ? json_incref(answer) : NULL;
}

char *runner_decode_answer(const Process *process, struct runner_message answer)
{
    json_auto_t *json = runner_parse_output(process);
    struct schema_error error;
    if (!json)
        return process_describe_failure(process);
    if (!schema_decode(answer.schema, json, answer.object, &error))
        return g_strdup_printf("an invalid answer: %s", error.message);
    return NULL;
}

bool runner_query(const char *path, const char *verb, struct runner_message request,
                  struct runner_message answer, const Machine *machine, GError **error)
{
    struct process_setup setup = {.machine = machine, .timeout_ns = NS_PER_MINUTE};
    g_autoptr(Process) process = runner_call_verb(path, verb, request, &setup);
    g_autofree char *failure = runner_decode_answer(process, answer);
    return !failure ||
           fail_run(error, "%s %s: %s; rebuild this runner, or remove it", path, verb, failure);
}

static TrialRecord *run_trial(Backend *backend, const struct trial_config *config,
                              const struct trial_request *request,
                              const struct process_setup *setup)
{
    const struct runner_backend *runner = (const struct runner_backend *)backend;
    g_autoptr(Process) process = runner_call_verb(
        runner->path, "run", RUNNER_MESSAGE(trial_request, (void *)request), setup);
    json_auto_t *answer = runner_parse_output(process);
    return backend_decode_answer(config->collector, process, answer, setup);
}

static char *check_workload(const Backend *backend, const char *workload)
{
    const struct runner_description *description =
        &((const struct runner_backend *)backend)->description;
    for (size_t i = 0; i < description->workloads.count; i++)
        if (g_str_equal(description->workloads.items[i].name, workload))
            return NULL;
    return g_strdup_printf("%s was built without %s", description->name, workload);
}

static bool resolve_flags(const Backend *backend, const struct trial_request *request,
                          const Machine *machine, struct flag_resolution *resolution,
                          GError **error)
{
    return runner_query(((const struct runner_backend *)backend)->path, "resolve",
                        RUNNER_MESSAGE(trial_request, (void *)request),
                        RUNNER_MESSAGE(flag_resolution, resolution), machine, error);
}

static char *describe_flags(const Backend *backend)
{
    struct flag_description_list flags =
        ((const struct runner_backend *)backend)->description.flags;
    GString *usages = g_string_new(flags.count ? NULL : "none");
    for (size_t i = 0; i < flags.count; i++)
        text_append_item(usages, " ", flags.items[i].usage);
    return g_string_free(usages, false);
}

static void destroy_backend(Backend *backend)
{
    g_free(((struct runner_backend *)backend)->path);
    g_free(backend);
}

Backend *runner_backend_open(const char *path, const Machine *machine,
                             struct runner_description *description, GError **error)
{
    static const struct backend_ops OPS = {
        .run_trial = run_trial,
        .check_workload = check_workload,
        .resolve_flags = resolve_flags,
        .describe_flags = describe_flags,
        .destroy = destroy_backend,
    };
    if (!runner_query(path, "describe", NO_RUNNER_MESSAGE,
                      RUNNER_MESSAGE(runner_description, description), machine, error))
        return NULL;
    struct runner_backend *runner = g_new(struct runner_backend, 1);
    *runner = (struct runner_backend){
        .base = {.ops = &OPS,
                 .build = description->build,
                 .max_heap_bytes = description->max_heap_bytes,
                 .native_bytes = 8 * GC_MIB,
                 .startup_ns = 40 * NS_PER_MS,
                 .is_deterministic = is_true(description->deterministic)},
        .path = g_strdup(path),
        .description = *description,
    };
    return &runner->base;
}
