#include "study/trial.h"

#include "backends/instrumented_trial.h"
#include "machine/conditions.h"
#include "results/measurement.h"
#include "results/steadiness.h"
#include "util/diagnostics.h"

#include <gclab/size.h>
#include <sys/resource.h>

static struct integer_list list_ranked_cpus(const Machine *machine)
{
    const GArray *ranked = machine->ranked_cpus;
    g_autofree int64_t *cpus = g_new(int64_t, ranked->len);
    for (unsigned i = 0; i < ranked->len; i++)
        cpus[i] = g_array_index(ranked, unsigned, i);
    return integer_list_intern(cpus, ranked->len);
}

static TrialRecord *run_backend(const struct cell *cell, const struct process_setup *setup)
{
    struct trial_request request = cell->request;
    request.cpus = list_ranked_cpus(setup->machine);
    return backend_run_instrumented_trial(cell->backend, &cell->config, &request, setup);
}

/* A percentile is insufficient without enough samples beyond it, or before the steady state; and
 * under overload it only grows with the length of the trial. */
static void mark_insufficient_percentiles(TrialRecord *record)
{
    struct latency_summary *latency = &record->measurements.latency;
    if (!schema_has_values(latency_summary_get_schema(), latency))
        return;
    bool is_steady =
        fork_get_steadiness(&record->config, &record->measurements) == STEADINESS_STEADY;
    latency->steady = make_boolean(is_steady);
    latency->insufficient = STRING_LIST(NULL);
    for (enum percentile i = 0; i < PERCENTILE_COUNT; i++) {
        const struct latency_percentile *percentile = &LATENCY_PERCENTILES[i];
        bool has_samples =
            get_number(latency->count) * percentile->tail_fraction >= MIN_SAMPLES_BEYOND;
        if (!is_steady || is_true(latency->overloaded) || !has_samples)
            latency->insufficient =
                string_list_append(latency->insufficient, percentile->field_name);
    }
}

/* The cell's configuration, with what only the trial's process could report. */
static struct trial_config complete_config(const struct cell *cell, const Machine *machine,
                                           const struct trial_config *reported)
{
    struct trial_config config = cell->config;
    config.machine = machine_get_info(machine);
    config.machine.page_bytes = reported->machine.page_bytes;
    config.machine.numa = reported->machine.numa;
    config.build = cell->backend->build;
    config.build.command = reported->build.command;
    return config;
}

static const char *keep_if_exists(const char *path)
{
    return path && g_file_test(path, G_FILE_TEST_EXISTS) ? path : NULL;
}

/* A heap that starts below its limit grows by measured pause times. */
static bool can_heap_grow(const struct trial_request *request)
{
    uint64_t initial_bytes = UINT64_MAX;
    for (size_t i = 0; i < request->flags.count; i++)
        if (g_str_has_prefix(request->flags.items[i], "-Xms"))
            gc_size_parse(request->flags.items[i] + strlen("-Xms"), &initial_bytes);
    return initial_bytes < (uint64_t)get_integer(request->heap_bytes);
}

static void complete_record(TrialRecord *record, const struct cell *cell, const Machine *machine)
{
    record->format = make_integer(RECORD_FORMAT);
    record->config = complete_config(cell, machine, &record->config);
    mark_insufficient_percentiles(record);
    if (cell->backend->is_deterministic && is_present(cell->request.rounds) &&
        get_number(cell->request.threads) == 1 && !can_heap_grow(&cell->request))
        record->measurements.deterministic = make_boolean(true);
    record->gc_log = keep_if_exists(cell->request.gc_log);
    record->trace = keep_if_exists(cell->request.trace);
    record->perf_record = keep_if_exists(cell->request.perf_record);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_free(record->ended);
    record->ended = g_date_time_format(now, "%FT%TZ");
    g_free(record->trial_id);
    record->trial_id = g_uuid_string_random();
}

/* Running totals, whose growth over a trial shows what else used the machine. */
struct machine_state {
    double time_s, others_cpu_s, throttled_ms;
};

static double read_cpu_s(int who)
{
    struct rusage usage;
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static struct machine_state sample_machine_state(const Machine *machine)
{
    return (struct machine_state){
        .time_s = (double)get_monotonic_ns() / NS_PER_S,
        .others_cpu_s = machine_read_busy_s(machine, "/") - read_cpu_s(RUSAGE_CHILDREN) -
                        read_cpu_s(RUSAGE_SELF),
        .throttled_ms = quota_read_throttled_ms(&machine->quota),
    };
}

static GArray *check_conditions(TrialRecord *record, const Machine *machine,
                                struct machine_state before)
{
    struct machine_state after = sample_machine_state(machine);
    /* The counter restarts if the cgroup is made anew. */
    double throttled_ms = fmax(after.throttled_ms - before.throttled_ms, 0);
    GArray *conditions = g_array_copy(machine->conditions);
    conditions_check_trial(conditions, &record->config, "/");
    conditions_check_load(conditions, after.others_cpu_s - before.others_cpu_s,
                          after.time_s - before.time_s);
    conditions_check_throttling(conditions, throttled_ms);
    if (machine->quota.stat_path)
        record->measurements.throttled_ms = make_real(throttled_ms);
    return conditions;
}

static void add_warnings(TrialRecord *record, const GArray *conditions, bool prints_notices)
{
    struct string_list *warnings = &record->measurements.warnings;
    for (unsigned i = 0; i < conditions->len; i++) {
        const struct condition *condition = &g_array_index(conditions, struct condition, i);
        if (!condition->remedy)
            continue;
        *warnings = string_list_append(*warnings, condition->name);
        if (prints_notices)
            print_notice("warning: %s: %s; `gclab doctor` has the remedy", condition->name,
                         condition->finding);
    }
}

static TrialRecord *run_and_complete(const struct cell *cell, const struct process_setup *setup,
                                     GArray *conditions)
{
    struct machine_state before = sample_machine_state(setup->machine);
    TrialRecord *record = run_backend(cell, setup);
    if (!record)
        return NULL;
    complete_record(record, cell, setup->machine);
    g_autoptr(GArray) checked = check_conditions(record, setup->machine, before);
    add_warnings(record, checked, !conditions);
    if (conditions)
        g_array_append_vals(conditions, checked->data, checked->len);
    return record;
}

TrialRecord *trial_run(const struct cell *cell, unsigned fork, const struct process_setup *setup,
                       GArray *conditions)
{
    TrialRecord *record = NULL;
    if (cell->unsupported_reason) {
        enum trial_status status = cell->probe_failure ? cell->probe_failure : TRIAL_UNSUPPORTED;
        record = trial_record_new(status, "%s", cell->unsupported_reason);
        if (!cell->backend->completes_records)
            complete_record(record, cell, setup->machine);
    } else if (cell->backend->completes_records) {
        record = run_backend(cell, setup);
    } else {
        record = run_and_complete(cell, setup, conditions);
    }
    if (record)
        record->fork = make_integer(fork);
    return record;
}
