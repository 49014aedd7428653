/* The mutator threads of a trial, each with its instance of the workload. One thread, which is not
 * a mutator, calls these functions. Each call returns when all mutators have finished its task. */
#ifndef GCLAB_RUNNER_TRIAL_MUTATOR_POOL_H
#define GCLAB_RUNNER_TRIAL_MUTATOR_POOL_H

#include "runner/trial/mutator_monitor.h"

#include <workload.h>

enum { MAX_PINNED_CPUS = 1024 };

struct workload_config {
    const struct workload *workload;
    uint64_t params[WORKLOAD_MAX_PARAMS];
    uint64_t seed;
    unsigned thread_count;
    uint16_t cpus[MAX_PINNED_CPUS];  /* by thread index */
    unsigned cpu_count;              /* below `thread_count`, no thread is pinned */
    struct mutator_monitor *monitor; /* optional */
};

/* Each thread runs whole rounds until either limit is reached. In an open loop, it runs its
 * schedule for `time_ns`. */
struct iteration_limits {
    uint64_t rounds, time_ns;
};

struct iteration_progress {
    uint64_t ops, allocated_bytes;
    uint64_t duration_ns;      /* from the first thread's start to the last one's end */
    uint64_t longest_round_ns; /* in an open loop, the longest operation */
};

struct mutator_pool;

/* Attaches the threads to `heap` and sets up the instances. `config` must outlive the pool. */
struct mutator_pool *mutator_pool_start(gc_heap *heap, const struct workload_config *config);

/* On a heap that does not reclaim, a timed iteration also ends before it would exhaust the heap. */
struct iteration_progress mutator_pool_run_iteration(struct mutator_pool *pool,
                                                     struct iteration_limits limits);

/* Runs the operations of an open loop that are still due, for at most `time_ns`. */
void mutator_pool_drain_backlog(struct mutator_pool *pool, uint64_t time_ns);

void mutator_pool_collect_heap(struct mutator_pool *pool);

/* Finishes the instances and frees the pool. Returns false if any task ran out of memory. */
bool mutator_pool_stop(struct mutator_pool *pool, uint64_t *checksum);

/* Once this is true, the mutators skip all further tasks. */
bool mutator_pool_is_out_of_memory(const struct mutator_pool *pool);

#endif
