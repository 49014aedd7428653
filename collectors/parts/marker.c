#include "marker.h"

const struct gc_flag GC_MARK_STACK_SIZE_MAX = {
    .name = "MarkStackSizeMax",
    .kind = GC_FLAG_SIZE,
    .initial = 512 * GC_MIB,
    .min = GC_DEQUE_MIN_TASKS * sizeof(struct gc_task),
    .max = 64 * GC_GIB,
    .help = "the maximum size of a worker's mark stack; on overflow, marking rescans the bitmap",
};

void gc_marker_init(struct gc_marker *marker, gc_heap *heap, struct gc_gang *gang,
                    struct gc_marks marks)
{
    marker->marks = marks;
    marker->trace.can_drop_tasks = true;
    gc_trace_init(&marker->trace, heap, gang,
                  gc_flag_get_value(&heap->settings, &GC_MARK_STACK_SIZE_MAX));
    for (unsigned i = 0; i < gc_gang_get_worker_count(gang); i++)
        marker->trace.tracers[i].context = marker;
}

void gc_marker_destroy(struct gc_marker *marker)
{
    gc_trace_destroy(&marker->trace);
}

void gc_marker_recover_overflow(struct gc_marker *marker,
                                void (*rescan)(struct gc_marker *, struct gc_visit))
{
    gc_heap *heap = marker->trace.heap;
    while (atomic_exchange(&marker->trace.overflowed, false)) {
        gc_count(heap, "mark_stack_overflows", 1);
        struct gc_span remaining = gc_heap_span(heap);
        while ((remaining.start = gc_marks_find_bit(&marker->marks, remaining, true)) <
               remaining.end) {
            gc_ref object = gc_ref_at(remaining.start);
            gc_header header = gc_header_of(object);
            rescan(marker, (struct gc_visit){object, header});
            remaining.start += gc_object_bytes(object, header);
        }
    }
}

static void clear_if_unmarked(void *marks, gc_slot slot)
{
    gc_ref referent = gc_slot_read(slot);
    if (!gc_is_null(referent) && !gc_is_marked(marks, referent) &&
        !GC_FAULT("uncleared-weak-reference"))
        gc_slot_write(slot, GC_NULL);
}

void gc_marker_clear_weak_refs(struct gc_marker *marker)
{
    gc_trace_process_weak_refs(&marker->trace, clear_if_unmarked, &marker->marks);
}

void gc_marker_count_concurrent_marks(struct gc_marker *marker)
{
    uint64_t objects = gc_trace_take_object_count(&marker->trace);
    gc_count(marker->trace.heap, "concurrently_marked_objects", objects);
    gc_count(marker->trace.heap, GC_MARKED_OBJECTS, objects);
}

static void run_mark_worker(void *trace, unsigned worker)
{
    gc_trace_run_worker(trace, worker, &GC_MARK_ALL);
}

static void mark_from_object(struct gc_marker *marker, struct gc_visit visit)
{
    gc_trace_scan_object(&marker->trace.tracers[0], &GC_MARK_ALL, visit);
    gc_trace_drain_tasks(&marker->trace, &GC_MARK_ALL, run_mark_worker);
}

static gc_ref mark_root(void *data, gc_ref object)
{
    struct gc_marker *marker = data;
    gc_trace_scan_object(&marker->trace.tracers[0], &GC_MARK_ALL,
                         gc_marker_visit_object(marker, (gc_slot){0}, object, false));
    return object;
}

void gc_mark_heap(struct gc_marker *marker)
{
    GC_ASSERT(gc_is_pause_leader());
    gc_heap *heap = marker->trace.heap;
    gc_phase(heap, "Mark");
    gc_visit_roots(heap, mark_root, marker);
    mark_from_object(marker, (struct gc_visit){0});
    gc_marker_recover_overflow(marker, mark_from_object);
    GC_ASSERT(gc_deques_are_empty(&marker->trace.deques) && !marker->trace.overflowed);
    gc_marker_clear_weak_refs(marker);
    gc_count(heap, GC_MARKED_OBJECTS, gc_trace_take_object_count(&marker->trace));
}
