/* Observes from outside a collector that its worker threads exist and run. One mutator thread. */
#ifndef GCLAB_CHECK_WORKER_ACTIVITY_H
#define GCLAB_CHECK_WORKER_ACTIVITY_H

#include "runner/check/mutator_group.h"

/* Safepoint. Fails unless the collector has started the threads that ParallelGCThreads and
 * ConcGCThreads request. Then calls `run_round`, which must collect, until as many workers as the
 * larger flag requests have used CPU time. That shows that they wake, not that each gets a task. A
 * library that owns the memory also owns its threads, so it gets one round and no check. */
void expect_workers_to_run(struct check_thread *thread,
                           void (*run_round)(struct check_thread *thread));

#endif
