/* Moving objects while mutators run. Any thread that needs an object moved copies it to its own
 * buffer and then tries to publish the copy atomically; if another thread was first, the copy is
 * discarded. No thread writes to an object that may be moving, so all copies are identical. */
#ifndef GCLAB_PARTS_MOVER_H
#define GCLAB_PARTS_MOVER_H

#include "copy.h"
#include "regions.h"

/* The source of new buffers. */
struct gc_move_target {
    struct gc_regions *regions;
    struct gc_open_region *open;
    gc_region_opener *open_next;
    void *data;
};

bool gc_move_refill_buffer(struct gc_move_buffer *buffer, struct gc_move_target target,
                           size_t bytes);

/* Both add `buffer->moved_bytes` to `counter`. The second also frees the unused part of the
 * buffer. */
void gc_move_count_bytes(struct gc_move_buffer *buffer, gc_heap *heap, const char *counter);
void gc_move_retire_buffer(struct gc_move_buffer *buffer, struct gc_regions *regions,
                           const char *counter);

#define GC_MOVED_CONCURRENTLY "moved_concurrently_bytes"
#define GC_MOVED_IN_PAUSES "moved_in_pauses_bytes"

GC_INLINE bool gc_move_has_space(const struct gc_move_buffer *buffer, size_t bytes)
{
    return buffer->cursor + bytes <= buffer->end;
}

/* The next copy overwrites this one, unless gc_move_commit_copy() is called first. */
GC_INLINE gc_ref gc_move_copy_object(const struct gc_move_buffer *buffer, gc_ref object,
                                     gc_header header, size_t bytes)
{
    GC_ASSERT_SLOW(gc_move_has_space(buffer, bytes));
    gc_ref copy = gc_ref_at(buffer->cursor);
    __builtin_prefetch((void *)(buffer->cursor + bytes + 512), 1);
    *gc_header_at(copy) = header;
    gc_copy_body(copy, object, bytes);
    return copy;
}

GC_INLINE void gc_move_commit_copy(struct gc_move_buffer *buffer, size_t bytes)
{
    GC_ASSERT_SLOW(gc_move_has_space(buffer, bytes));
    buffer->cursor += bytes;
    buffer->moved_bytes += bytes;
}

#endif
