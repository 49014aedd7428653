/* The roots, as collectors see them. Global roots are slots of reference arrays in the heap, which
 * one directory array refers to. They therefore use every barrier, are traced concurrently where
 * the heap is, and add nothing to a pause: only the shadow stacks and the directory are roots here.
 */
#ifndef GCLAB_RUNTIME_ROOTS_H
#define GCLAB_RUNTIME_ROOTS_H

#include <gclab/runtime/memory.h>
#include <pthread.h>

struct gc_globals {
    pthread_mutex_t lock; /* never held across a safepoint */
    gc_ref directory;
    uint32_t next_index;
    struct gc_list free_indices;
};

/* Returns the object's current address. */
typedef gc_ref gc_root_visitor(void *data, gc_ref object);

/* In a pause. Visits and updates every root that is not null. */
void gc_visit_roots(gc_heap *heap, gc_root_visitor *visit, void *data);

#endif
