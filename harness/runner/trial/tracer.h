/* A trial's Chrome trace. While the trial runs, events are only copied to a temporary file, because
 * formatting them would delay the thread that reports them. Any thread may add events. */
#ifndef GCLAB_RUNNER_TRIAL_TRACER_H
#define GCLAB_RUNNER_TRIAL_TRACER_H

#include <gclab/events.h>

struct tracer;

struct tracer *tracer_new(const char *path);

/* A listener for the heap, with the tracer as its data. */
gc_listener tracer_handle_event;

/* Call it when a measured iteration has just ended. */
void tracer_add_iteration(struct tracer *tracer, uint64_t duration_ns);

/* Writes the trace, and frees the tracer. The heap must have been destroyed. Returns 0, or the
 * errno of a failed write to the trace or to the temporary file. */
int tracer_close(struct tracer *tracer);

#endif
