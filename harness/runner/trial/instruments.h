/* What observes a trial's measured iterations for --counters and --perf-record: the runner's perf
 * counters, and the handshake by which the driver profiles it. The main thread only. */
#ifndef GCLAB_RUNNER_TRIAL_INSTRUMENTS_H
#define GCLAB_RUNNER_TRIAL_INSTRUMENTS_H

#include "common/trial_record.h"
#include "common/trial_request.h"

#include <gclab/heap.h>

struct instruments;

/* NULL if the request needs none. Call it before other threads start. */
struct instruments *instruments_new(const struct trial_request *request);

/* After the heap has been destroyed. */
void instruments_free(struct instruments *instruments);

/* These bracket each measured iteration. */
void instruments_start(struct instruments *instruments, gc_heap *heap);
void instruments_stop(struct instruments *instruments);

void instruments_fill_measurements(const struct instruments *instruments,
                                   struct measurements *measurements);

#endif
