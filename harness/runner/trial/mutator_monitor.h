/* What the mutators of a trial measure with their own clock readings: gaps and, in an open loop,
 * latency. It outlives a mutator_pool. Unless noted, the main thread calls these functions while
 * the mutators are between tasks. */
#ifndef GCLAB_RUNNER_TRIAL_MUTATOR_MONITOR_H
#define GCLAB_RUNNER_TRIAL_MUTATOR_MONITOR_H

#include "common/schedule.h"

#include <gclab/events.h>

struct mutator_monitor;

/* An `arrivals.rate` of 0 means a closed loop. */
struct mutator_monitor *mutator_monitor_new(struct arrival_config arrivals);
void mutator_monitor_free(struct mutator_monitor *monitor);

/* Each mutator calls this. Its stalls are then added to the gaps that are returned. */
struct gaps *mutator_monitor_attach_thread(struct mutator_monitor *monitor, unsigned thread_index);

/* NULL in a closed loop. Any thread. */
struct schedule *mutator_monitor_get_schedule(struct mutator_monitor *monitor,
                                              unsigned thread_index);

/* A listener for the heap, with the monitor as its data. */
gc_listener mutator_monitor_handle_event;

/* Discards the gaps, latencies and backlog of the warm-up. */
void mutator_monitor_reset(struct mutator_monitor *monitor);

bool mutator_monitor_has_drainable_backlog(const struct mutator_monitor *monitor);

/* Sets `latency` and `gaps`, where they apply. The heap must have been destroyed. */
void mutator_monitor_fill_measurements(const struct mutator_monitor *monitor,
                                       struct measurements *measurements);

#endif
