/* The baseline's inline paths: malloc() and free() for each object. The allocation buffer supplies
 * no memory here; it only counts bytes against the heap's limit. */
#ifndef GCLAB_JEMALLOC_FASTPATH_H
#define GCLAB_JEMALLOC_FASTPATH_H

#include <stdlib.h>

struct jemalloc_thread {
    size_t freed_bytes; /* not yet subtracted from the heap's `used_bytes` */
};

#define GC_CAPABILITIES GC_RECLAIMS
#define GC_RAW_REFS 1
#define GC_THREAD_STATE struct jemalloc_thread
#define GC_PLACE(mutator, bytes, ...) ((gc_ref){(uintptr_t)malloc(bytes)})
#define GC_RELEASE jemalloc_release_object

#include <gclab/mutator.h>

void jemalloc_flush_freed_bytes(gc_mutator *mutator);

GC_INLINE void jemalloc_release_object(gc_mutator *mutator, gc_ref object)
{
    enum { FLUSH_THRESHOLD_BYTES = 64 << 10 };
    mutator->state.freed_bytes += gc_object_bytes(object, *gc_header_at(object));
    free(gc_header_at(object));
    if (GC_UNLIKELY(mutator->state.freed_bytes > FLUSH_THRESHOLD_BYTES))
        jemalloc_flush_freed_bytes(mutator);
}

#endif
