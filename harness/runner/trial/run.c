/* The verb `run`: one trial, with a heap, a pool of mutators, warm-up and measured iterations. */
#include "runner/trial/meter.h"
#include "runner/trial/private_code.h"
#include "runner/trial/registry.h"
#include "runner/trial/steady_monitor.h"
#include "runner/trial/tracer.h"
#include "runner/verbs.h"

#include <gclab/collector.h>
#include <inttypes.h>

struct trial {
    const struct trial_request *request;
    struct workload_config config;
    gc_heap *heap;
    struct mutator_pool *pool;
    struct meter *meter;
    struct tracer *tracer; /* optional */
    struct steady_monitor steady;
    bool is_pool_unused;
};

/* For the fields of a request that default to 0. */
static uint64_t get_count_or_zero(optional_integer field)
{
    return (uint64_t)get_integer_or(field, 0);
}

static uint64_t get_param_value(const struct trial_request *request,
                                const struct workload_param *param)
{
    const struct integer_entry *entry = integer_map_find(request->params, param->name);
    return entry ? (uint64_t)entry->value : param->initial;
}

static const struct workload *select_workload(const struct trial_request *request)
{
    if (get_count_or_zero(request->bare_stores))
        return &BARE_STORES;
    if (!request->workload)
        reject_request("field `workload` is missing");
    const struct workload *workload = workload_find(request->workload);
    if (!workload)
        reject_request("field `workload` is \"%s\", but must be a workload of this runner",
                       request->workload);
    return workload;
}

static struct workload_config build_workload_config(const struct trial_request *request)
{
    struct workload_config config = {
        .workload = select_workload(request),
        .seed = get_param_value(request, &WORKLOAD_SEED),
        .thread_count = (unsigned)get_integer_or(request->threads, 1),
        .cpu_count = (unsigned)GC_MIN(request->cpus.count, MAX_PINNED_CPUS),
    };
    for (size_t i = 0; i < workload_count_params(config.workload); i++)
        config.params[i] = get_param_value(request, &config.workload->params[i]);
    for (unsigned i = 0; i < config.cpu_count; i++)
        config.cpus[i] = (uint16_t)request->cpus.items[i];
    return config;
}

/* A heap that does not reclaim is reset, and the workload set up again, for each iteration. */
static void prepare_pool(struct trial *trial)
{
    if (!(GC_CAPABILITIES & GC_RECLAIMS) && !trial->is_pool_unused) {
        uint64_t checksum = 0;
        mutator_pool_stop(trial->pool, &checksum);
        gc_heap_reset(trial->heap);
        trial->pool = mutator_pool_start(trial->heap, &trial->config);
    }
    trial->is_pool_unused = false;
}

/* Returns false if the workload ran out of memory. */
static bool run_iteration(struct trial *trial, struct iteration_limits limits, bool is_measured)
{
    prepare_pool(trial);
    if (is_measured)
        meter_start(trial->meter, trial->heap);
    struct iteration_progress progress = mutator_pool_run_iteration(trial->pool, limits);
    if (is_measured)
        meter_stop(trial->meter, trial->heap, progress);
    if (is_measured)
        steady_monitor_add_iteration(&trial->steady, trial->heap, progress);
    if (is_measured && trial->tracer)
        tracer_add_iteration(trial->tracer, progress.duration_ns);
    return !mutator_pool_is_out_of_memory(trial->pool);
}

static bool is_measurement_complete(const struct trial *trial, uint64_t iteration_count)
{
    const struct trial_request *request = trial->request;
    uint64_t max_iterations = get_count_or_zero(request->max_iterations);
    uint64_t allocated_bytes = meter_get_allocated_bytes(trial->meter);
    bool awaits_steady_state =
        get_count_or_zero(request->steady_limit_ns) && trial->steady.verdict == STEADY_TOO_SHORT;
    return iteration_count >= get_count_or_zero(request->iterations) && !awaits_steady_state &&
           (allocated_bytes >= get_count_or_zero(request->min_allocated_bytes) ||
            allocated_bytes == 0 || (max_iterations && iteration_count >= max_iterations));
}

static void run_timed_iterations(struct trial *trial)
{
    struct iteration_limits limits = {UINT64_MAX, get_count_or_zero(trial->request->time_ns)};
    for (uint64_t i = 0; i < get_count_or_zero(trial->request->warmups); i++)
        if (!run_iteration(trial, limits, false))
            return;
    mutator_monitor_reset(trial->config.monitor);
    steady_monitor_start(&trial->steady, trial->heap,
                         get_count_or_zero(trial->request->steady_limit_ns));
    uint64_t iteration_count = 0;
    do {
        if (!run_iteration(trial, limits, true))
            return;
    } while (!is_measurement_complete(trial, ++iteration_count));
    if (mutator_monitor_has_drainable_backlog(trial->config.monitor)) {
        prepare_pool(trial);
        mutator_pool_drain_backlog(trial->pool, limits.time_ns);
    }
}

/* Runs a collection, after the measured iterations. Absent if the heap does not reclaim. */
static optional_integer measure_live_bytes(struct trial *trial)
{
    if (!(GC_CAPABILITIES & GC_RECLAIMS))
        return ABSENT_INTEGER;
    mutator_pool_collect_heap(trial->pool);
    struct gc_stats stats;
    gc_heap_stats(trial->heap, &stats);
    return make_integer(
        (int64_t)(GC_CAPABILITIES & GC_TRACES ? stats.live_bytes : stats.used_bytes));
}

/* Returns a record with the status, and the fields that need the heap or the mutators. */
static struct trial_record *run_workload(struct trial *trial)
{
    uint64_t rounds = get_count_or_zero(trial->request->rounds);
    trial->pool = mutator_pool_start(trial->heap, &trial->config);
    trial->is_pool_unused = true;
    if (rounds) {
        steady_monitor_start(&trial->steady, trial->heap, 0);
        run_iteration(trial, (struct iteration_limits){rounds, UINT64_MAX}, true);
    } else {
        run_timed_iterations(trial);
    }

    const struct gc_memory *memory = &trial->heap->memory;
    struct machine_info machine = {
        .page_bytes = make_integer((int64_t)gc_memory_get_page_bytes(trial->heap)),
        .numa = intern_string(memory->placement),
    };
    optional_integer live_bytes = measure_live_bytes(trial);
    uint64_t checksum = 0;
    struct trial_record *record = NULL;
    if (mutator_pool_stop(trial->pool, &checksum)) {
        record = trial_record_new(TRIAL_OK, NULL);
        record->measurements.live_bytes = live_bytes;
        record->measurements.steady_state = trial->steady.verdict;
        record->measurements.checksum = rounds ? intern_printf("%016" PRIx64, checksum) : NULL;
    } else {
        record = trial_record_new(TRIAL_OUT_OF_MEMORY, "%s does not fit a heap of %s",
                                  trial->config.workload->name,
                                  gc_size_format(memory->limit_bytes).text);
    }
    record->config.machine = machine;
    return record;
}

/* Returns NULL, or the reason why this runner cannot run the trial. */
static const char *check_trial_supported(const struct trial *trial)
{
    const struct workload *workload = trial->config.workload;
    if (workload->needs & ~(unsigned)(GC_CAPABILITIES))
        return intern_printf("%s lacks a capability that %s needs", gc_collector.name,
                             workload->name);
    if (!is_present(trial->request->rate))
        return NULL;
    if (!workload->operate)
        return intern_printf("%s is not made of requests, so it takes no rate", workload->name);
    if (is_present(trial->request->rounds))
        return "a rate needs timed iterations, not a number of rounds";
    return NULL;
}

static void dispatch_event(void *data, const struct gc_event *event)
{
    struct trial *trial = data;
    meter_handle_event(trial->meter, event);
    mutator_monitor_handle_event(trial->config.monitor, event);
    steady_monitor_handle_event(&trial->steady, event);
    if (trial->tracer)
        tracer_handle_event(trial->tracer, event);
}

static gc_heap *create_heap(struct trial *trial)
{
    struct gc_options options = get_heap_options(trial->request);
    options.listener = dispatch_event;
    options.listener_data = trial;
    struct gc_error error;
    gc_heap *heap = gc_heap_create(&options, &error);
    if (!heap)
        gc_fatal("%s", error.message);
    return heap;
}

/* Fails the trial unless `error_number` is 0. An earlier failure stays in the message. */
static void check_user_file(struct trial_record **record, const char *option, const char *path,
                            int error_number)
{
    if (!error_number)
        return;
    struct trial_record *previous = *record;
    bool has_failed = previous->status != TRIAL_OK;
    *record = trial_record_new(has_failed ? previous->status : TRIAL_CRASHED,
                               "%s%s" INCOMPLETE_FILE_FORMAT, has_failed ? previous->message : "",
                               has_failed ? "; " : "", option, path, strerror(error_number));
    (*record)->config.machine = previous->config.machine;
    trial_record_free(previous);
}

struct trial_record *runner_run_trial(const struct trial_request *request)
{
    struct trial trial = {.request = request, .config = build_workload_config(request)};
    const char *unsupported_reason = check_trial_supported(&trial);
    if (unsupported_reason)
        return trial_record_new(TRIAL_UNSUPPORTED, "%s", unsupported_reason);

    copy_code_to_private_pages();
    trial.config.monitor = mutator_monitor_new((struct arrival_config){
        .rate = get_count_or_zero(request->rate),
        .is_poisson = get_count_or_zero(request->poisson),
        .seed = trial.config.seed,
        .thread_count = trial.config.thread_count,
    });
    trial.meter = meter_new(request);
    trial.tracer = request->trace ? tracer_new(request->trace) : NULL;
    trial.heap = create_heap(&trial);
    struct trial_record *record = run_workload(&trial);
    check_user_file(&record, "--gc-log", request->gc_log, gc_record_close_log(trial.heap));
    gc_heap_destroy(trial.heap);
    if (trial.tracer)
        check_user_file(&record, "--trace", request->trace, tracer_close(trial.tracer));

    if (record->status == TRIAL_OK) {
        meter_fill_record(trial.meter, record);
        mutator_monitor_fill_measurements(trial.config.monitor, &record->measurements);
    }
    mutator_monitor_free(trial.config.monitor);
    meter_free(trial.meter);
    return record;
}
