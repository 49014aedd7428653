/* Applies the steady-state rule (common/steady_state.h) to a heap, from its statistics and events
 * alone, so that it suits any collector. The heap calls the listener, from one thread at a time;
 * the other functions are for the main thread, between iterations. */
#ifndef GCLAB_RUNNER_TRIAL_STEADY_MONITOR_H
#define GCLAB_RUNNER_TRIAL_STEADY_MONITOR_H

#include "common/steady_state.h"
#include "runner/trial/mutator_pool.h"

/* Starts zeroed. */
struct steady_monitor {
    /* After the latest pause, and the latest concurrent phase, that freed memory; or 0. */
    _Atomic uint64_t used_after_pause_bytes, used_after_phase_bytes;
    uint64_t measured_ns, allocated_bytes;
    struct steady_state state;
    enum steady_verdict verdict; /* after the latest iteration */
};

void steady_monitor_handle_event(struct steady_monitor *monitor, const struct gc_event *event);

/* Before the first measured iteration. `limit_ns` is as in struct steady_state. */
void steady_monitor_start(struct steady_monitor *monitor, gc_heap *heap, uint64_t limit_ns);
void steady_monitor_add_iteration(struct steady_monitor *monitor, gc_heap *heap,
                                  struct iteration_progress progress);

#endif
