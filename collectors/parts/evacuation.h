/* Copying objects out of a collection set in a pause, on 1 to N workers: per-worker copy buffers,
 * ageing, promotion, and pinning when no space is left. The collector defines the set through its
 * trace visitor, and supplies the memory. Each worker uses only its own gc_evacuator. */
#ifndef GCLAB_PARTS_EVACUATION_H
#define GCLAB_PARTS_EVACUATION_H

#include "cards.h"
#include "copy.h"
#include "marks.h"
#include "trace.h"

#include <policies/tenuring.h>

extern const struct gc_flag GC_MAX_TENURING_THRESHOLD, GC_TARGET_SURVIVOR_RATIO;

enum gc_destination { GC_SURVIVOR, GC_TENURED, GC_DESTINATIONS };

/* Workers call these functions concurrently. */
struct gc_copy_space {
    struct gc_span (*allocate)(void *owner, enum gc_destination destination,
                               struct gc_request request);
    /* `used` and `unused` partition a span from allocate(); either may be empty. */
    void (*retire)(void *owner, enum gc_destination destination, struct gc_span used,
                   struct gc_span unused);
    void *owner;
};

struct gc_copy_buffer {
    uintptr_t start, cursor, end;
};

/* One worker's state, and the context of its tracer. */
struct gc_evacuator {
    void *owner;
    struct gc_evacuation *evacuation;
    struct gc_starts starts;
    unsigned tenuring_threshold;
    /* The second buffer of a destination holds one object that does not fit the first, when the
     * first still has too much free space to be retired. */
    struct gc_copy_buffer buffers[GC_DESTINATIONS][2];
    size_t copied_bytes[GC_DESTINATIONS][GC_AGE_MAX + 1]; /* by the age before the copy */
    size_t old_bytes; /* of `copied_bytes`, those from old objects */
    size_t in_place_bytes, in_place_objects;
    bool is_tenured_full;
    struct gc_list pinned;
} GC_CACHE_ALIGNED;

struct gc_evacuation {
    struct gc_trace trace;
    struct gc_copy_space space;
    struct gc_evacuator *evacuators; /* by worker */
    size_t buffer_bytes;
    struct gc_tenuring_policy tenuring_policy;
    unsigned tenuring_threshold;
    /* The results of the last evacuation. */
    size_t copied_bytes[GC_DESTINATIONS];
    size_t resurvived_bytes; /* of `copied_bytes`, those with an age above 0 */
    size_t in_place_bytes;
    size_t objects; /* the number copied, pinned or tenured in place */
    bool failed;
};

void gc_evacuation_init(struct gc_evacuation *evacuation, gc_heap *heap, struct gc_gang *gang,
                        struct gc_copy_space space, struct gc_starts starts);
void gc_evacuation_destroy(struct gc_evacuation *evacuation);

void gc_evacuation_begin(struct gc_evacuation *evacuation, size_t survivor_bytes);

/* Call it after the trace and the processing of weak references. Retires the buffers, unpins each
 * pinned object and passes it to `visit_pinned` unless that is NULL, and sets the next tenuring
 * threshold. */
void gc_evacuation_end(struct gc_evacuation *evacuation, size_t survivor_bytes,
                       void (*visit_pinned)(void *owner, gc_ref object));

/* Returns a buffer with `bytes` free, or NULL. Changes `*destination` to GC_TENURED if the survivor
 * space is full. */
struct gc_copy_buffer *gc_evacuator_refill_buffer(struct gc_evacuator *evacuator,
                                                  enum gc_destination *destination, size_t bytes);

/* For gc_visitor.prefetch. The children of a young object were usually allocated just before it. */
GC_INLINE void gc_evacuation_prefetch_children(void *context, gc_ref object)
{
    (void)context;
    __builtin_prefetch((char *)gc_header_at(object) - 64);
    __builtin_prefetch((char *)gc_header_at(object) - 128);
}

/* Returns false, with the current header in `*header`, if another worker claimed the object first.
 * The claim precedes the copy, so a worker that loses has nothing to undo. Relaxed: the
 * competitor uses only the address, and the end of the gang's job orders all reads of the copy. */
GC_INLINE bool gc_claim_object(gc_ref object, gc_header *header, gc_header new_header,
                               bool is_parallel)
{
    if (is_parallel)
        return __atomic_compare_exchange_n(gc_header_at(object), header, new_header, false,
                                           __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    *gc_header_at(object) = new_header;
    return true;
}

/* Replaces `*object`, which is in the collection set, by its new address. Returns the object for
 * scanning if this call copied it, or pinned it for lack of space. */
GC_INLINE struct gc_visit gc_evacuate_object(struct gc_evacuator *evacuator, gc_ref *object,
                                             bool is_old, bool is_parallel)
{
    gc_ref from = *object;
    gc_header header = gc_header_of(from);
    if (header >= GC_HEADER_PINNED) {
        *object = gc_get_evacuated_ref(from, header);
        return (struct gc_visit){0};
    }
    size_t bytes = gc_object_bytes(from, header);
    unsigned age = gc_header_age(header);
    GC_ASSERT_SLOW(!gc_header_is(header, GC_FILLER));
    enum gc_destination destination =
        is_old || age >= evacuator->tenuring_threshold ? GC_TENURED : GC_SURVIVOR;
    struct gc_copy_buffer *buffer = evacuator->buffers[destination];
    if (GC_UNLIKELY(buffer->cursor + bytes > buffer->end)) {
        enum gc_destination actual_destination = destination;
        buffer = gc_evacuator_refill_buffer(evacuator, &actual_destination, bytes);
        destination = actual_destination;
    }
    gc_ref to = GC_LIKELY(buffer) ? gc_ref_at(buffer->cursor) : from;
    gc_header seen_header = header;
    if (!gc_claim_object(from, &seen_header, buffer ? gc_compress(to) : header | GC_HEADER_PINNED,
                         is_parallel)) {
        *object = gc_get_evacuated_ref(from, seen_header);
        return (struct gc_visit){0};
    }
    if (GC_UNLIKELY(!buffer)) {
        gc_list_add(&evacuator->pinned, gc_compress(from));
        return (struct gc_visit){from, header};
    }

    struct gc_span extent = {gc_address(to), gc_address(to) + bytes};
    GC_ASSERT_SLOW(extent.end <= buffer->end);
    GC_ASSERT_SLOW(destination == GC_TENURED || age < GC_AGE_MAX);
    buffer->cursor = extent.end;
    __builtin_prefetch((void *)(extent.end + 512), 1);
    evacuator->copied_bytes[destination][age] += bytes;
    evacuator->old_bytes += is_old ? bytes : 0;
    if (destination == GC_SURVIVOR)
        header += 1U << GC_AGE_SHIFT;
    else
        gc_starts_record_object(evacuator->starts, extent);
    *gc_header_at(to) = header;
    gc_copy_body(to, from, bytes);
    *object = to;
    return (struct gc_visit){to, header};
}

/* Tenures an object of the collection set without moving it, by marking it. Returns the object for
 * scanning if this call marked it. */
GC_INLINE struct gc_visit gc_tenure_in_place(struct gc_evacuator *evacuator,
                                             const struct gc_marks *marks, gc_ref object,
                                             bool is_parallel)
{
    gc_header header = gc_header_of(object);
    size_t bytes = gc_object_bytes(object, header);
    if (!gc_mark_object(marks, object, bytes, is_parallel))
        return (struct gc_visit){0};
    gc_starts_record_object(evacuator->starts,
                            (struct gc_span){gc_address(object), gc_address(object) + bytes});
    evacuator->in_place_bytes += bytes;
    evacuator->in_place_objects++;
    return (struct gc_visit){object, header};
}

#endif
