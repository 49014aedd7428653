/* How a mutator waits for its next operation without delaying a pause. Any mutator thread. */
#ifndef GCLAB_RUNNER_TRIAL_IDLE_WAIT_H
#define GCLAB_RUNNER_TRIAL_IDLE_WAIT_H

#include "common/gaps.h"

#include <gclab/heap.h>

/* Safepoint. Waits for part or all of `interval`, and returns whether the thread yielded its CPU.
 */
bool wait_during_idle_time(gc_mutator *mutator, struct time_interval interval, bool shares_cpu);

#endif
