#include "study/trial_loop.h"

#include "machine/suspension.h"
#include "study/trial.h"
#include "util/diagnostics.h"

#include <gclab/size.h>

/* A scheduler that time-slices jobs with SIGSTOP would otherwise cause repetitions without end. */
enum { MAX_ATTEMPTS = 10 };

void trial_batch_add(struct trial_batch *batch, const struct cell *cell, unsigned fork)
{
    g_assert(batch->trial_count < MAX_BATCH_TRIALS);
    batch->trials[batch->trial_count++] = (struct trial){.cell = *cell, .fork = fork};
}

static struct process_setup make_process_setup(struct trial_loop *loop, const struct cell *cell)
{
    /* Fixed work has none of these, and no planned time. */
    const struct trial_request *request = &cell->request;
    int64_t iteration_count =
        get_integer_or(request->warmups, 0) +
        MAX(get_integer_or(request->iterations, 0), get_integer_or(request->max_iterations, 0));
    int64_t planned_ns = iteration_count * get_integer_or(request->time_ns, 0);
    return (struct process_setup){
        .machine = loop->machine,
        .timeout_ns = get_integer_or(loop->timeout_ns, 2 * planned_ns + 10 * NS_PER_MINUTE),
        .tick = progress_redraw,
        .tick_data = &loop->progress,
    };
}

static void begin_step(struct trial_loop *loop, const struct trial_config *config,
                       const char *purpose)
{
    struct text heap =
        is_present(config->heap_bytes)
            ? text_printf(" %s", gc_size_format(get_integer(config->heap_bytes)).text)
            : NO_TEXT;
    struct text rate = is_present(config->rate)
                           ? text_printf(" at %s/s", format_rate(get_number(config->rate)).text)
                           : NO_TEXT;
    progress_begin_step(&loop->progress,
                        text_printf("%s %s%s%s, %s", config->collector, config->workload, heap.text,
                                    rate.text, purpose));
}

static struct text describe_outcome(const TrialRecord *record)
{
    if (!record || record->status != TRIAL_OK)
        return text_printf("%s", record ? TRIAL_STATUS_NAMES[record->status] : "interrupted");
    const struct measurements *measurements = &record->measurements;
    if (is_present(record->config.rate) && is_true(measurements->latency.overloaded))
        return text_printf("overload");
    if (is_present(record->config.rate) && is_present(measurements->latency.p99_ms))
        return text_printf("p99 %s ms",
                           format_number(get_number(measurements->latency.p99_ms)).text);
    return text_printf("%s ops/s", format_rate(get_number(measurements->ops_per_s)).text);
}

/* `attempt` counts from 1. */
static void report_suspension(const struct trial_loop *loop, unsigned attempt)
{
    print_notice("%s: suspended during attempt %u of %d, which is discarded%s",
                 loop->progress.step_name.text, attempt, MAX_ATTEMPTS,
                 attempt < MAX_ATTEMPTS ? " and repeated" : "");
}

/* No plan counts the probes that search for a basis. */
static bool is_planned_step(const struct cell *cell)
{
    return cell->config.probe != PROBE_MINHEAP && cell->config.probe != PROBE_CAPACITY;
}

static TrialRecord *run_with_progress(struct trial_loop *loop, const struct cell *cell,
                                      unsigned fork)
{
    enum probe_kind probe = cell->config.probe;
    loop->progress.step_count += !is_planned_step(cell);
    begin_step(loop, &cell->config,
               probe != PROBE_NONE ? PROBE_KIND_NAMES[probe] : text_printf("fork %u", fork).text);
    struct process_setup setup = make_process_setup(loop, cell);
    unsigned suspension_count = suspension_get_count();
    TrialRecord *record = trial_run(cell, fork, &setup, NULL);
    bool was_suspended =
        record && record->status != TRIAL_CRASHED && suspension_get_count() != suspension_count;
    progress_end_step(&loop->progress, was_suspended ? "suspended" : describe_outcome(record).text);
    return record;
}

/* False after an interrupt. */
static bool find_or_run_trial(struct trial_loop *loop, const TrialStore *store, struct trial *trial)
{
    const struct trial_outcome *stored = trial_store_find(store, &trial->cell.config, trial->fork);
    if (stored && (!stored->needs_repeat ||
                   (trial->accepts_stored_timeout && stored->status == TRIAL_TIMEOUT))) {
        trial->outcome = *stored;
        return true;
    }
    trial->record =
        get_interrupt_signal() ? NULL : run_with_progress(loop, &trial->cell, trial->fork);
    if (trial->record)
        trial->outcome = trial_outcome_from_record(trial->record);
    return trial->record != NULL;
}

static bool attempt_batch(struct trial_loop *loop, const TrialStore *store,
                          struct trial_batch *batch)
{
    int64_t start_ns = get_monotonic_ns();
    for (unsigned i = 0; i < batch->trial_count; i++)
        if (!find_or_run_trial(loop, store, &batch->trials[i]))
            return false;
    batch->duration_ns = get_monotonic_ns() - start_ns;
    return true;
}

static void discard_attempt(struct trial_loop *loop, struct trial_batch *batch)
{
    batch->discarded_ns += batch->duration_ns;
    for (unsigned i = 0; i < batch->trial_count; i++) {
        struct trial *trial = &batch->trials[i];
        loop->progress.step_count += trial->record && is_planned_step(&trial->cell);
        g_clear_pointer(&trial->record, trial_record_free);
    }
}

static bool has_crashed_trial(const struct trial_batch *batch)
{
    for (unsigned i = 0; i < batch->trial_count; i++)
        if (batch->trials[i].outcome.status == TRIAL_CRASHED)
            return true;
    return false;
}

/* A suspension repeats the whole batch, because its trials must run back to back. A crash is kept,
 * since a suspension does not explain it. */
static bool run_batch(struct trial_loop *loop, const TrialStore *store, struct trial_batch *batch,
                      GError **error)
{
    progress_begin_batch(&loop->progress);
    for (unsigned attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
        unsigned suspension_count = suspension_get_count();
        if (!attempt_batch(loop, store, batch))
            return false;
        if (suspension_get_count() == suspension_count || has_crashed_trial(batch))
            return true;
        report_suspension(loop, attempt);
        discard_attempt(loop, batch);
    }
    return fail_run(error,
                    "%s: suspended in each of %d attempts; run gclab where nothing stops or "
                    "freezes it, or choose a shorter --time",
                    loop->progress.step_name.text, MAX_ATTEMPTS);
}

/* `loop_id` is random, so that the passes of different runs in one file are never paired. */
static bool store_batch(TrialStore *store, const struct trial_batch *batch, uint32_t loop_id,
                        GError **error)
{
    for (unsigned i = 0; i < batch->trial_count; i++) {
        TrialRecord *record = batch->trials[i].record;
        if (record && batch->pass_number)
            record->measurements.pass_id = intern_printf("%08x-%u", loop_id, batch->pass_number);
        if (record && !trial_store_add(store, record, error))
            return false;
    }
    return true;
}

bool trial_loop_run(struct trial_loop *loop, TrialStore *store,
                    const struct trial_scheduler *scheduler, void *state, GError **error)
{
    uint32_t loop_id = g_random_int();
    for (bool is_running = true; is_running;) {
        struct trial_batch batch = {0};
        if (get_interrupt_signal() || !scheduler->choose_batch(state, &batch, error))
            break;
        if (batch.trial_count == 0) {
            progress_clear_line();
            return true;
        }
        is_running = run_batch(loop, store, &batch, error);
        if (is_running && scheduler->observe_batch)
            scheduler->observe_batch(state, &batch);
        is_running = is_running && store_batch(store, &batch, loop_id, error);
        for (unsigned i = 0; i < batch.trial_count; i++)
            trial_record_free(batch.trials[i].record);
    }
    return false;
}
