#include "backends/backend.h"

#include "common/schema_json.h"
#include "util/clock.h"
#include "util/diagnostics.h"
#include "util/text.h"

void backend_free(Backend *backend)
{
    g_clear_pointer(&backend->resolutions, g_hash_table_unref);
    backend->ops->destroy(backend);
}

bool backend_prepare(Backend *backend, GError **error)
{
    return !backend->ops->prepare || backend->ops->prepare(backend, error);
}

const struct flag_resolution *backend_resolve_flags(Backend *backend,
                                                    const struct trial_request *request,
                                                    const Machine *machine, GError **error)
{
    if (!backend->resolutions)
        backend->resolutions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    /* The request's members are interned, so equal requests have equal bytes. */
    void *key = (void *)intern_bytes(request, sizeof *request);
    if (!g_hash_table_contains(backend->resolutions, key)) {
        struct flag_resolution resolution = {0};
        if (!backend->ops->resolve_flags(backend, request, machine, &resolution, error))
            return NULL;
        g_hash_table_insert(backend->resolutions, key, g_memdup2(&resolution, sizeof resolution));
    }
    return g_hash_table_lookup(backend->resolutions, key);
}

static TrialRecord *decode_answer(const Process *process, const json_t *answer)
{
    g_autofree char *failure = process_describe_failure(process);
    if (process->end != PROCESS_EXITED || !answer)
        return trial_record_new(TRIAL_CRASHED, "%s", failure);
    g_autoptr(TrialRecord) record = g_new0(TrialRecord, 1);
    struct schema_error error;
    const char *violation = schema_decode(trial_record_get_schema(), answer, record, &error)
                                ? trial_record_check_consistency(record)
                                : error.message;
    if (!violation && record->status == TRIAL_TIMEOUT)
        violation = "field `status` has a value that only the driver may set";
    return violation ? trial_record_new(TRIAL_CRASHED, "%s (%s)", failure, violation)
                     : g_steal_pointer(&record);
}

TrialRecord *backend_decode_answer(const char *collector, const Process *process,
                                   const json_t *answer, const struct process_setup *setup)
{
    if (process->end == PROCESS_INTERRUPTED)
        return NULL;
    TrialRecord *record =
        process->end == PROCESS_TIMED_OUT
            ? trial_record_new(TRIAL_TIMEOUT,
                               "still running after %s s; a larger --timeout allows more",
                               format_number((double)setup->timeout_ns / NS_PER_S).text)
            : decode_answer(process, answer);
    if (record->status == TRIAL_OK && *process->stderr_text)
        print_notice("%s: %s", collector, process->stderr_text);
    if (process->peak_rss_bytes)
        record->measurements.peak_rss_bytes = make_integer((int64_t)process->peak_rss_bytes);
    return record;
}
