#include "mover.h"

static void free_unused_space(struct gc_move_buffer *buffer, struct gc_regions *regions)
{
    GC_ASSERT(buffer->cursor <= buffer->end);
    if (buffer->cursor != buffer->end)
        gc_bump_give_back(&gc_regions_find_by_address(regions, buffer->cursor)->space,
                          (struct gc_span){buffer->cursor, buffer->end});
    buffer->cursor = buffer->end = 0;
}

bool gc_move_refill_buffer(struct gc_move_buffer *buffer, struct gc_move_target target,
                           size_t bytes)
{
    enum { BUFFERS_PER_REGION = 16 };
    free_unused_space(buffer, target.regions);
    gc_stress_yield(target.regions->heap);
    if (gc_stress_should_fail(target.regions->heap))
        return false;
    struct gc_request request = {bytes, GC_MAX(bytes, target.regions->bytes / BUFFERS_PER_REGION)};
    struct gc_span span =
        gc_open_region_allocate(target.open, request, target.open_next, target.data);
    gc_revive(span);
    buffer->cursor = span.start;
    buffer->end = span.end;
    return span.start != 0;
}

void gc_move_count_bytes(struct gc_move_buffer *buffer, gc_heap *heap, const char *counter)
{
    if (!buffer->moved_bytes)
        return;
    gc_count(heap, counter, buffer->moved_bytes);
    gc_count(heap, GC_MOVED_BYTES, buffer->moved_bytes);
    buffer->moved_bytes = 0;
}

void gc_move_retire_buffer(struct gc_move_buffer *buffer, struct gc_regions *regions,
                           const char *counter)
{
    free_unused_space(buffer, regions);
    gc_move_count_bytes(buffer, regions->heap, counter);
}
