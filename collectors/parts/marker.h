/* Marking into the bitmap: the functions of a marking visitor, recovery from a mark stack overflow,
 * and a complete stop-the-world mark. Workers run the visitor's functions concurrently; only the
 * thread that leads the trace calls the others. */
#ifndef GCLAB_PARTS_MARKER_H
#define GCLAB_PARTS_MARKER_H

#include "marks.h"
#include "trace.h"

extern const struct gc_flag GC_MARK_STACK_SIZE_MAX;

/* A collector that neither sweeps nor compacts by the bitmap may define this as false, to mark only
 * the first granule of each object. */
#ifndef GC_MARKS_EXTENTS
#define GC_MARKS_EXTENTS true
#endif

/* The context of each of its tracers is the marker, which a collector may embed first in a struct
 * of its own. */
struct gc_marker {
    struct gc_marks marks;
    struct gc_trace trace;
};

void gc_marker_init(struct gc_marker *marker, gc_heap *heap, struct gc_gang *gang,
                    struct gc_marks marks);
void gc_marker_destroy(struct gc_marker *marker);

GC_INLINE struct gc_visit gc_marker_visit_object(void *context, gc_slot slot, gc_ref object,
                                                 bool is_parallel)
{
    (void)slot;
    const struct gc_marks *marks = context;
    if (gc_is_marked(marks, object))
        return (struct gc_visit){0};
    gc_header header = gc_header_of(object);
    if (!gc_mark_object(marks, object,
                        GC_MARKS_EXTENTS ? gc_object_bytes(object, header) : GC_GRANULE,
                        is_parallel))
        return (struct gc_visit){0};
    return (struct gc_visit){object, header};
}

GC_INLINE void gc_marker_prefetch_mark(void *context, gc_ref object)
{
    __builtin_prefetch(gc_marks_get_word(context, gc_address(object)), 1);
}

/* Dropped tasks are slots of marked objects, so calling `rescan` for every marked object recovers
 * them. The tasks of one object always fit an empty deque, so every pass makes progress. */
void gc_marker_recover_overflow(struct gc_marker *marker,
                                void (*rescan)(struct gc_marker *, struct gc_visit));

/* Clears the weak references, among those traced, whose referents are not marked. */
void gc_marker_clear_weak_refs(struct gc_marker *marker);

/* Adds the objects that a concurrent marking visited to the heap's counters. */
void gc_marker_count_concurrent_marks(struct gc_marker *marker);

/* GC_MARK_ALL follows every reference. It is exported for collectors that add roots of their
 * own. */
GC_INLINE gc_ref gc_marker_follow_slot(void *context, gc_slot slot)
{
    (void)context;
    return gc_slot_read(slot);
}

static const struct gc_visitor GC_MARK_ALL = {gc_marker_follow_slot, gc_marker_visit_object,
                                              gc_marker_prefetch_mark};

/* In a pause. Marks every reachable object, without scanning those that are already marked, and
 * clears weak references to unmarked objects. */
void gc_mark_heap(struct gc_marker *marker);

#endif
