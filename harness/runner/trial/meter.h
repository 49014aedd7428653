/* Accumulates the costs of a trial's measured iterations, each of which runs from meter_start() to
 * meter_stop(). The heap calls the listener, from one thread at a time; the other functions are for
 * the main thread. */
#ifndef GCLAB_RUNNER_TRIAL_METER_H
#define GCLAB_RUNNER_TRIAL_METER_H

#include "common/trial_record.h"
#include "common/trial_request.h"
#include "runner/trial/mutator_pool.h"

struct meter;

struct meter *meter_new(const struct trial_request *request);
void meter_free(struct meter *meter);

/* A listener for the heap, with the meter as its data. */
gc_listener meter_handle_event;

void meter_start(struct meter *meter, gc_heap *heap);
void meter_stop(struct meter *meter, gc_heap *heap, struct iteration_progress progress);

uint64_t meter_get_allocated_bytes(const struct meter *meter);

/* Call it once, after the heap has been destroyed, so that no call of the listener is in progress.
 */
void meter_fill_record(struct meter *meter, struct trial_record *record);

#endif
