/* The background thread that runs a collector's concurrent cycles, one at a time, on request.
 * During a cycle it counts as running (see gclab/runtime/world.h), so a cycle must yield often. A
 * pause that completes the collection itself cancels the cycle, whose remaining steps are then
 * skipped. */
#ifndef GCLAB_PARTS_DIRECTOR_H
#define GCLAB_PARTS_DIRECTOR_H

#include "gang.h"

extern const struct gc_flag GC_CONC_GC_THREADS;

/* For a collector whose stalled mutators call gc_gang_activate_spare(). */
extern const struct gc_flag GC_USE_DYNAMIC_THREADS;

/* Sets the defaults of ConcGCThreads and ParallelGCThreads. */
void gc_director_configure(struct gc_settings *settings);

struct gc_director {
    gc_heap *heap;
    struct gc_gang *gang; /* the director is its worker 0 */
    void *owner;
    void (*run_cycle)(void *owner, unsigned requests);
    struct gc_background background;
    _Atomic unsigned requests; /* a bit mask whose meaning `owner` defines */
    _Atomic bool is_stopping;
    struct gc_signal wakeup_signal;
    bool cancelled;
    unsigned id; /* of the cycle, in the log */
};

void gc_director_start(struct gc_director *director, gc_heap *heap,
                       void (*run_cycle)(void *owner, unsigned requests), void *owner);

/* Returns `director->gang` or `other`, whichever has more workers. */
struct gc_gang *gc_director_get_larger_gang(const struct gc_director *director,
                                            struct gc_gang *other);

/* Waits for the current cycle to end, then joins the director and its gang. */
void gc_director_stop(struct gc_director *director);

/* Adds bits to `director->requests`, and wakes the director. Any thread. */
void gc_director_request_cycle(struct gc_director *director, unsigned requests);

/* In a pause. Cancels the current cycle, if any, and discards the pending requests. */
void gc_director_cancel_cycle(struct gc_director *director);

/* The remaining functions are for `run_cycle`. Each `step` receives `owner` as its argument. */

void gc_cycle_run_pause(struct gc_director *director, const char *name, void (*step)(void *owner));

/* Calls `step` until it returns true, and lets any requested pause run between the calls. */
void gc_cycle_run_concurrent_phase(struct gc_director *director, const char *name,
                                   bool (*step)(void *owner));

/* Returns true if a step should return because a pause has been requested. */
GC_INLINE bool gc_cycle_should_yield(const struct gc_director *director)
{
    return director->heap->world.stopping;
}

#endif
