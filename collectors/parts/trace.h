/* The trace loop, for both marking and copying. It is inlined into each caller with that caller's
 * visitor, so each collector gets a specialised loop. One thread leads a trace, by calling
 * gc_trace_drain_tasks(); each worker uses only its own gc_tracer.
 *
 * The order is depth first, which places a copied child next to its parent. The slots of a long
 * array become tasks in bulk. The loop prefetches for the task GC_DEQUE_LOOKAHEAD entries below the
 * one that it pops. */
#ifndef GCLAB_PARTS_TRACE_H
#define GCLAB_PARTS_TRACE_H

#include "deque.h"
#include "gang.h"

struct gc_trace;

/* One worker's part of a trace. */
struct gc_tracer {
    struct gc_trace *trace;
    struct gc_deque *deque;
    void *context;            /* for the visitor */
    struct gc_list weak_refs; /* the weak reference objects that it has visited */
    uint64_t visited_count;   /* the cumulative number of objects visited */
} GC_CACHE_ALIGNED;

struct gc_trace {
    gc_heap *heap;
    struct gc_gang *gang; /* between drains, it may be replaced by one that is no larger */
    struct gc_deques deques;
    struct gc_tracer *tracers; /* by worker */
    /* A trace is interrupted if it is `concurrent` and a pause is requested, or if `interrupt_flag`
     * points to true and the time is at least `earliest_interrupt_ns`. */
    bool concurrent;
    const _Atomic bool *interrupt_flag;
    uint64_t earliest_interrupt_ns;
    bool can_drop_tasks;     /* its owner can recover from an overflow */
    _Atomic bool overflowed; /* a deque was full, and tasks were dropped */
    uint64_t reported_count;
};

/* An object that needs scanning, or null. */
struct gc_visit {
    gc_ref object;
    gc_header header;
};

/* Define each visitor as `static const`, with GC_INLINE functions, so that the calls are
 * inlined. */
struct gc_visitor {
    /* Returns the target of `slot` if the trace should visit it, and otherwise null. */
    gc_ref (*follow)(void *context, gc_slot slot);
    /* Marks or copies `object`. `is_parallel` is true if other workers may be running. */
    struct gc_visit (*visit)(void *context, gc_slot slot, gc_ref object, bool is_parallel);
    /* Optional. Prefetches the memory that visit() reads besides the object. */
    void (*prefetch)(void *context, gc_ref object);
};

void gc_trace_init(struct gc_trace *trace, gc_heap *heap, struct gc_gang *gang,
                   size_t max_stack_bytes);
void gc_trace_destroy(struct gc_trace *trace);

/* Calls `process` for the slot of each weak reference that the trace visited, and clears the
 * lists. */
void gc_trace_process_weak_refs(struct gc_trace *trace, void (*process)(void *data, gc_slot slot),
                                void *data);

/* Discards the tasks, the weak references and the overflow flag of an unfinished trace. */
void gc_trace_abort(struct gc_trace *trace);

/* Returns the number of objects visited since the last call. */
uint64_t gc_trace_take_object_count(struct gc_trace *trace);

enum {
    GC_TRACE_RUN_SLOTS = 256,   /* a longer run is halved, so that workers can share an array */
    GC_TRACE_SLICE_TASKS = 128, /* between checks for interruption and for publishing */
    GC_TRACE_SERIAL_SLICES = 32,
    GC_TRACE_PREFETCH_DISTANCE_BYTES = 256,
};

GC_INLINE uint32_t gc_task_encode_slot(const gc_word *slot)
{
    return (uint32_t)(((uintptr_t)slot - GC_HEAP_START) / sizeof(uint32_t));
}

bool gc_trace_grow_deque(struct gc_tracer *tracer, size_t task_count);

/* Returns false, and sets `overflowed`, if the deque cannot hold `task_count` more tasks. */
GC_INLINE bool gc_trace_reserve_tasks(struct gc_tracer *tracer, struct gc_task **top,
                                      size_t task_count)
{
    struct gc_deque *deque = tracer->deque;
    if (GC_LIKELY(*top + task_count <= deque->end))
        return true;
    deque->top = *top;
    bool has_grown = gc_trace_grow_deque(tracer, task_count);
    *top = deque->top;
    return has_grown;
}

GC_INLINE void gc_trace_push_run(struct gc_tracer *tracer, struct gc_task **top,
                                 struct gc_slots run)
{
    if (run.count && gc_trace_reserve_tasks(tracer, top, 1))
        *(*top)++ = (struct gc_task){gc_task_encode_slot(run.first), (uint32_t)run.count};
}

GC_INLINE void gc_trace_expand_run(struct gc_tracer *tracer, const struct gc_visitor *visitor,
                                   struct gc_task **top, struct gc_slots run)
{
    while (run.count > GC_TRACE_RUN_SLOTS) {
        size_t half_count = run.count / 2;
        gc_trace_push_run(tracer, top,
                          (struct gc_slots){run.first + half_count, run.count - half_count});
        run.count = half_count;
    }
    if (!gc_trace_reserve_tasks(tracer, top, run.count))
        return;
    /* Pushes in reverse, so that the tasks pop in address order. Whether a slot is followed is hard
     * to predict, so the results go into a mask: no branch and no store address depends on them. */
    for (size_t end = run.count; end;) {
        size_t count = GC_MIN(end, 64);
        gc_word *slots = run.first + (end -= count);
        uint32_t targets[64];
        uint64_t followed_mask = 0;
        for (size_t i = 0; i < count; i++) {
            gc_ref target = visitor->follow(tracer->context, (gc_slot){slots + i});
            targets[i] = gc_compress(target);
            followed_mask = followed_mask << 1 | !gc_is_null(target);
        }
        for (; followed_mask; followed_mask &= followed_mask - 1) {
            size_t i = count - 1 - (size_t)__builtin_ctzll(followed_mask);
            *(*top)++ = (struct gc_task){gc_task_encode_slot(slots + i), targets[i]};
        }
    }
}

GC_INLINE void gc_trace_push_children(struct gc_tracer *tracer, const struct gc_visitor *visitor,
                                      struct gc_task **top, struct gc_visit visit)
{
    if (gc_header_is_array(visit.header)) {
        if (gc_header_is(visit.header, GC_REFS))
            gc_trace_push_run(tracer, top, gc_object_slots(visit.object, visit.header));
        else if (gc_header_is(visit.header, GC_WEAK))
            gc_list_add(&tracer->weak_refs, gc_compress(visit.object));
        return;
    }
    struct gc_slots slots = gc_object_slots(visit.object, visit.header);
    if (!gc_trace_reserve_tasks(tracer, top, slots.count))
        return;
    for (gc_word *slot = slots.first; slot < slots.first + slots.count; slot++) {
        gc_ref target = visitor->follow(tracer->context, (gc_slot){slot});
        if (!gc_is_null(target)) {
            __builtin_prefetch(gc_header_at(target));
            *(*top)++ = (struct gc_task){gc_task_encode_slot(slot), gc_compress(target)};
        }
    }
}

/* Pushes tasks for the slots of an object that was visited outside the loop, such as a root. */
GC_INLINE void gc_trace_scan_object(struct gc_tracer *tracer, const struct gc_visitor *visitor,
                                    struct gc_visit visit)
{
    if (gc_is_null(visit.object))
        return;
    tracer->visited_count++;
    gc_trace_push_children(tracer, visitor, &tracer->deque->top, visit);
}

/* Pushes tasks for some slots of `holder`, such as those on a dirty card. */
GC_INLINE void gc_trace_add_slots(struct gc_tracer *tracer, const struct gc_visitor *visitor,
                                  gc_ref holder, struct gc_slots slots)
{
    enum { MAX_INLINE_SLOTS = 8 };
    if (gc_header_is(gc_header_of(holder), GC_WEAK))
        gc_list_add(&tracer->weak_refs, gc_compress(holder));
    else if (slots.count <= MAX_INLINE_SLOTS)
        gc_trace_expand_run(tracer, visitor, &tracer->deque->top, slots);
    else
        gc_trace_push_run(tracer, &tracer->deque->top, slots);
}

/* Runs up to GC_TRACE_SLICE_TASKS private tasks. */
GC_INLINE void gc_trace_run_slice(struct gc_tracer *tracer, const struct gc_visitor *visitor,
                                  bool is_parallel)
{
    struct gc_deque *deque = tracer->deque;
    void *context = tracer->context;
    struct gc_task *top = deque->top;
    uint64_t object_count = 0;
    for (unsigned remaining_tasks = GC_TRACE_SLICE_TASKS; remaining_tasks && top != deque->split;
         remaining_tasks--) {
        struct gc_task task = *--top;
        gc_ref prefetched = gc_expand(top[-GC_DEQUE_LOOKAHEAD].target | UINT32_C(1) << 31);
        __builtin_prefetch(gc_header_at(prefetched));
        __builtin_prefetch((char *)gc_header_at(prefetched) + 64);
        if (visitor->prefetch)
            visitor->prefetch(context, prefetched);

        gc_word *slot = (gc_word *)(GC_HEAP_START + (uintptr_t)task.slot * sizeof(uint32_t));
        if (GC_UNLIKELY((int32_t)task.target >= 0)) {
            gc_trace_expand_run(tracer, visitor, &top, (struct gc_slots){slot, task.target});
            continue;
        }
        struct gc_visit visit =
            visitor->visit(context, (gc_slot){slot}, gc_expand(task.target), is_parallel);
        if (!gc_is_null(visit.object)) {
            GC_ASSERT_SLOW(gc_memory_is_committed(
                tracer->trace->heap,
                (struct gc_span){gc_address(visit.object), gc_address(visit.object) + GC_GRANULE}));
            const struct gc_task *previous_top = top;
            object_count++;
            gc_trace_push_children(tracer, visitor, &top, visit);
            /* An object with several children was usually allocated, or last copied, next to
             * them. */
            if (top > previous_top + 1) {
                __builtin_prefetch((char *)gc_header_at(gc_expand(task.target)) -
                                   GC_TRACE_PREFETCH_DISTANCE_BYTES);
                __builtin_prefetch((char *)gc_header_at(gc_expand(task.target)) +
                                   GC_TRACE_PREFETCH_DISTANCE_BYTES);
            }
        }
    }
    deque->top = top;
    tracer->visited_count += object_count;
}

GC_INLINE bool gc_trace_is_interrupted(const struct gc_trace *trace)
{
    return (trace->concurrent && trace->heap->world.stopping) ||
           (trace->interrupt_flag && *trace->interrupt_flag &&
            gc_now_ns() >= trace->earliest_interrupt_ns);
}

GC_INLINE void gc_trace_yield_for_stress(const struct gc_trace *trace)
{
    if (GC_UNLIKELY(trace->heap->stress.yields))
        gc_stress_yield(trace->heap);
}

GC_INLINE bool gc_tracer_has_tasks(struct gc_tracer *tracer)
{
    return tracer->deque->top != tracer->deque->split || gc_deque_reclaim_tasks(tracer->deque);
}

/* The body of a gang's job. Runs, publishes and steals tasks until the trace is complete or
 * interrupted, or `worker` is no longer below the gang's active limit. */
GC_INLINE void gc_trace_run_worker(struct gc_trace *trace, unsigned worker,
                                   const struct gc_visitor *visitor)
{
    GC_ASSERT(worker < trace->deques.count);
    struct gc_tracer *tracer = &trace->tracers[worker];
    struct gc_deque *deque = tracer->deque;
    const _Atomic unsigned *active_limit = gc_gang_get_active_limit(trace->gang);
    trace->deques.busy_count++;
    while (gc_tracer_has_tasks(tracer) ||
           gc_deques_steal_tasks(&trace->deques, deque, active_limit)) {
        if (gc_trace_is_interrupted(trace) || worker >= *active_limit) {
            gc_deque_publish_tasks(deque, (size_t)(deque->top - deque->split));
            trace->deques.busy_count--;
            return;
        }
        if (!deque->public_count && deque->top - deque->split > 1)
            gc_deque_publish_tasks(deque, (size_t)(deque->top - deque->split) / 2);
        gc_trace_yield_for_stress(trace);
        gc_trace_run_slice(tracer, visitor, true);
    }
}

/* Runs all tasks and returns true, unless interrupted. The caller starts alone and without atomic
 * operations, so a small trace wakes no worker. `job` must call gc_trace_run_worker() with the same
 * visitor. */
GC_INLINE bool gc_trace_drain_tasks(struct gc_trace *trace, const struct gc_visitor *visitor,
                                    gc_job *job)
{
    const _Atomic unsigned *active_limit = gc_gang_get_active_limit(trace->gang);
    for (unsigned slice_count = 0; gc_tracer_has_tasks(&trace->tracers[0]); slice_count++) {
        if (gc_trace_is_interrupted(trace))
            return false;
        if (*active_limit > 1 &&
            (slice_count >= GC_TRACE_SERIAL_SLICES || trace->heap->stress.yields))
            break;
        gc_trace_yield_for_stress(trace);
        gc_trace_run_slice(&trace->tracers[0], visitor, false);
    }
    /* A spare worker that is deactivated at the end of a job may leave tasks behind. */
    while (!gc_deques_are_empty(&trace->deques)) {
        if (gc_trace_is_interrupted(trace))
            return false;
        gc_deques_publish_all(&trace->deques);
        gc_gang_run_job(trace->gang, job, trace);
    }
    return true;
}

#endif
