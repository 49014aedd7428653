/* Sliding mark-compact on 1 to N workers, called by the leader of a pause. New addresses are
 * computed from the mark bitmap by population count, so there are no forwarding pointers, and one
 * pass over the heap both moves objects and updates their references. Objects keep their order,
 * unless a gc_relocation_callback changes it. */
#ifndef GCLAB_PARTS_COMPACTOR_H
#define GCLAB_PARTS_COMPACTOR_H

#include "marker.h"
#include "starts.h"

/* Returns the new address for `bytes` of consecutive live objects, the first of which is now at
 * `from`. It is called in address order, and must not return an address above `from`. */
typedef uintptr_t gc_relocation_callback(void *data, uintptr_t from, size_t bytes);

struct gc_compactor {
    struct gc_marker marker;
    struct gc_starts starts; /* updated for moved objects, unless it is zeroed */
    struct gc_chunk *chunks;
    uint16_t *preceding_granules; /* by bitmap word: live granules before it in its chunk */
    struct gc_list live_chunks;
    uintptr_t first_moved_address; /* no object below it moves */
    size_t moved_bytes;            /* in the last compaction */
    uint64_t *moved_chunk_counts;  /* by worker, cumulative */
};

void gc_compactor_init(struct gc_compactor *compactor, gc_heap *heap, struct gc_gang *gang,
                       struct gc_marks marks, struct gc_starts starts);
void gc_compactor_destroy(struct gc_compactor *compactor);

/* After gc_mark_heap() on `compactor->marker`: moves the live objects, clears the bitmap, and
 * returns the live bytes. If `choose_address` is NULL, they move to the start of the heap. */
size_t gc_compact_heap(struct gc_compactor *compactor, gc_relocation_callback *choose_address,
                       void *data);

#endif
