/* A non-moving space: segregated free lists, and the sweep that refills them. Any running threads
 * may allocate, free and sweep concurrently.
 *
 * A free block is a filler, so the space stays iterable; the lists are outside the heap. The sweep
 * empties all lists and makes a block of each run of unmarked granules, which coalesces earlier
 * blocks with new garbage. Nothing is therefore allocated above `sweep_cursor`. */
#ifndef GCLAB_CMS_FREE_LISTS_H
#define GCLAB_CMS_FREE_LISTS_H

#include <parts/marks.h>
#include <parts/starts.h>

enum { CMS_SIZE_CLASSES = 64 };

struct cms_space {
    gc_heap *heap;
    struct gc_starts starts;
    struct gc_marks marks;
    struct gc_span bounds;
    _Atomic size_t used_bytes; /* including the blocks that are too small for a list */

    _Atomic uint64_t nonempty_classes; /* a bit for each class that has a block */
    struct cms_size_class {
        GC_CACHE_ALIGNED gc_spinlock lock;
        struct gc_list blocks; /* pairs of a compressed address and a size in granules */
    } classes[CMS_SIZE_CLASSES];

    pthread_mutex_t sweep_lock;
    _Atomic uintptr_t sweep_cursor; /* equals `bounds.end` when no sweep is running */
};

void cms_space_init(struct cms_space *space, gc_heap *heap);
void cms_space_destroy(struct cms_space *space);

GC_INLINE size_t cms_space_get_free_bytes(const struct cms_space *space)
{
    return gc_span_get_bytes(space->bounds) - space->used_bytes;
}

/* If no block fits, continues the sweep until one does or the sweep ends. */
struct gc_span cms_space_allocate(struct cms_space *space, struct gc_request request);
void cms_space_free(struct cms_space *space, struct gc_span span);

/* Sweeps about 256 KiB. Returns false if the sweep had already ended. */
bool cms_space_sweep_step(struct cms_space *space);

/* Reports the free bytes, the largest block and the size of the lists to the heap's statistics. */
void cms_space_report_fragmentation(struct cms_space *space);

/* The remaining functions run in a pause. */

/* Makes `bounds` the space's extent, with objects in the first `used_bytes` and no sweep
 * running. */
void cms_space_reset(struct cms_space *space, struct gc_span bounds, size_t used_bytes);

/* Requires that marking is complete. */
void cms_space_start_sweep(struct cms_space *space);

/* Returns true if `object` is unmarked and the sweep has not reached it. */
bool cms_space_is_dead(const struct cms_space *space, gc_ref object);

/* For the verifier. Returns NULL, or a description of the first inconsistency in the lists. */
const char *cms_space_check_lists(struct cms_space *space);

#endif
