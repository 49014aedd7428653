#include "trace.h"

#include <stdlib.h>

void gc_trace_init(struct gc_trace *trace, gc_heap *heap, struct gc_gang *gang,
                   size_t max_stack_bytes)
{
    unsigned worker_count = gc_gang_get_worker_count(gang);
    trace->heap = heap;
    trace->gang = gang;
    gc_deques_init(&trace->deques, worker_count, max_stack_bytes);
    trace->tracers = gc_native_new(worker_count, sizeof *trace->tracers);
    for (unsigned i = 0; i < worker_count; i++)
        trace->tracers[i] = (struct gc_tracer){.trace = trace, .deque = &trace->deques.table[i]};
}

void gc_trace_destroy(struct gc_trace *trace)
{
    for (unsigned i = 0; i < trace->deques.count; i++)
        gc_list_free(&trace->tracers[i].weak_refs);
    free(trace->tracers);
    gc_deques_destroy(&trace->deques);
}

bool gc_trace_grow_deque(struct gc_tracer *tracer, size_t task_count)
{
    struct gc_trace *trace = tracer->trace;
    bool has_grown = !(trace->can_drop_tasks && gc_stress_should_fail(trace->heap)) &&
                     gc_deque_grow(tracer->deque, task_count);
    if (!has_grown)
        trace->overflowed = true;
    return has_grown;
}

void gc_trace_process_weak_refs(struct gc_trace *trace, void (*process)(void *data, gc_slot slot),
                                void *data)
{
    for (unsigned worker = 0; worker < trace->deques.count; worker++) {
        struct gc_list *weak_refs = &trace->tracers[worker].weak_refs;
        for (size_t i = 0; i < weak_refs->count; i++)
            process(data, gc_element(gc_expand(weak_refs->items[i]), 0));
        weak_refs->count = 0;
    }
}

void gc_trace_abort(struct gc_trace *trace)
{
    gc_deques_clear(&trace->deques);
    trace->overflowed = false;
    for (unsigned i = 0; i < trace->deques.count; i++)
        trace->tracers[i].weak_refs.count = 0;
}

uint64_t gc_trace_take_object_count(struct gc_trace *trace)
{
    uint64_t previous_count = trace->reported_count;
    trace->reported_count = 0;
    for (unsigned i = 0; i < trace->deques.count; i++)
        trace->reported_count += trace->tracers[i].visited_count;
    return trace->reported_count - previous_count;
}
