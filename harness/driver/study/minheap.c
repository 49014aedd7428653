#include "study/minheap.h"

#include "study/flags.h"

#include <gclab/size.h>

/* The result is within 1 MiB, or this fraction of itself, of the largest heap that failed. */
#define PRECISION 0.01

const struct trial_mode MINHEAP_MODE = {.warmups = INTEGER_CONSTANT(0),
                                        .iterations = INTEGER_CONSTANT(2),
                                        .time_ns = INTEGER_CONSTANT(50 * NS_PER_MS),
                                        .min_heaps = INTEGER_CONSTANT(2)};

/* A collector that is nearly out of memory is slow, so a probe does not wait for `min_heaps`. */
enum { MAX_PROBE_ITERATIONS = 20 };

struct bisection {
    struct minheap_search *search;
    const Machine *machine;
    uint64_t max_bytes;
    uint64_t failed_bytes, completed_bytes; /* the bounds so far, or 0 */
    uint64_t heap_bytes;                    /* of the next probe; 0 when the search is over */
    unsigned completed_fork_count;          /* at that heap */
    bool accepts_stored_timeouts;
    bool has_timed_out; /* any probe so far */
};

/* False if the collector refuses to start with this heap. */
static bool make_probe(const struct bisection *bisection, struct cell *probe)
{
    const struct minheap_search *search = bisection->search;
    *probe = cell_make(search->collector_config, search->workload_config, search->mode);
    probe->config.probe = PROBE_MINHEAP;
    if (!collector_has_capability(probe->collector, "reclaims") &&
        !is_present(search->mode->rounds))
        cell_mark_unsupported(
            probe, "it reclaims nothing, so its heap depends on the work; give --rounds");
    uint64_t heap_bytes =
        flags_align_heap(search->collector_config, 1, bisection->machine, bisection->heap_bytes);
    if (!cell_set_heap(probe, bisection->machine, heap_bytes, NULL) && !probe->unsupported_reason)
        return false;
    if (is_present(probe->request.max_iterations))
        probe->request.max_iterations =
            make_integer(MAX(get_integer(search->mode->iterations), MAX_PROBE_ITERATIONS));
    return true;
}

/* Doubles until a heap completes, and then halves the distance between the bounds. */
static uint64_t choose_next_heap(const struct bisection *bisection)
{
    uint64_t failed_bytes = bisection->failed_bytes;
    if (!bisection->completed_bytes)
        return failed_bytes < bisection->max_bytes ? MIN(2 * failed_bytes, bisection->max_bytes)
                                                   : 0;
    uint64_t distance_bytes = bisection->completed_bytes - failed_bytes;
    uint64_t middle_bytes = round_down_to_mib(failed_bytes + distance_bytes / 2);
    bool is_precise = (double)distance_bytes <= PRECISION * (double)bisection->completed_bytes;
    return is_precise || middle_bytes <= failed_bytes ? 0 : middle_bytes;
}

static void add_probe_status(struct bisection *bisection, enum trial_status status)
{
    bisection->search->status = status;
    bisection->has_timed_out |= status == TRIAL_TIMEOUT;
    if (status == TRIAL_OK && ++bisection->completed_fork_count < bisection->search->fork_count)
        return;
    bisection->completed_fork_count = 0;
    if (status == TRIAL_CRASHED || status == TRIAL_UNSUPPORTED) {
        bisection->completed_bytes = bisection->heap_bytes = 0;
        return;
    }
    if (status == TRIAL_OK)
        bisection->completed_bytes = bisection->heap_bytes;
    else
        bisection->failed_bytes = bisection->heap_bytes;
    bisection->heap_bytes = choose_next_heap(bisection);
}

static bool choose_probe(void *state, struct trial_batch *batch, GError **error G_GNUC_UNUSED)
{
    struct bisection *bisection = state;
    struct cell probe;
    while (bisection->heap_bytes && !make_probe(bisection, &probe))
        add_probe_status(bisection, TRIAL_OUT_OF_MEMORY);
    if (bisection->heap_bytes) {
        trial_batch_add(batch, &probe, bisection->completed_fork_count + 1);
        batch->trials[0].accepts_stored_timeout = bisection->accepts_stored_timeouts;
    }
    return true;
}

static void observe_probe(void *state, struct trial_batch *batch)
{
    add_probe_status(state, batch->trials[0].outcome.status);
}

/* Replays a search that has not started, until a heap completes or the store lacks a probe. */
static bool has_stored_completion(struct bisection replay, const TrialStore *store)
{
    struct minheap_search search = *replay.search;
    replay.search = &search;
    while (!replay.completed_bytes) {
        struct trial_batch batch = {0};
        choose_probe(&replay, &batch, NULL);
        const struct trial *probe = &batch.trials[0];
        const struct trial_outcome *stored =
            batch.trial_count ? trial_store_find(store, &probe->cell.config, probe->fork) : NULL;
        if (!stored)
            return false;
        add_probe_status(&replay, stored->status);
    }
    return true;
}

bool minheap_run_search(struct minheap_search *search, struct trial_loop *loop, TrialStore *store,
                        GError **error)
{
    static const struct trial_scheduler SCHEDULER = {choose_probe, observe_probe};
    uint64_t max_bytes =
        round_down_to_mib(MIN(loop->machine->memory.available_bytes / 4 * 3,
                              collector_get_max_heap_bytes(search->collector_config->collector)));
    uint64_t default_bytes = get_integer(search->workload_config->workload->heap_bytes);
    struct bisection bisection = {search, loop->machine, max_bytes,
                                  .heap_bytes = MIN(default_bytes, max_bytes)};
    /* A timeout below a heap that completes is part of the result, which every shard and every
     * resumed run must find again. So stored timeouts are repeated only if they left no minimum. */
    bisection.accepts_stored_timeouts = has_stored_completion(bisection, store);
    search->min_heap_bytes = ABSENT_INTEGER;
    search->status = TRIAL_OUT_OF_MEMORY;
    if (!trial_loop_run(loop, store, &SCHEDULER, &bisection, error))
        return false;
    if (bisection.completed_bytes) {
        search->min_heap_bytes = make_integer((int64_t)flags_align_heap(
            search->collector_config, 1, loop->machine, bisection.completed_bytes));
        search->status = TRIAL_OK;
    } else if (search->status == TRIAL_OUT_OF_MEMORY && bisection.has_timed_out) {
        search->status = TRIAL_TIMEOUT;
    }
    return true;
}
