/* An array of boxed integers, for the loops that measure a barrier and nothing else. */
#ifndef GCLAB_WORKLOADS_BOXES_H
#define GCLAB_WORKLOADS_BOXES_H

#include "arrays.h"

enum { LENGTH };
#define BOXES_LENGTH_PARAM                                                 \
    {                                                                      \
        "length", 262144, 1, GC_ARRAY_MAX_LENGTH, "the boxes in the array" \
    }

/* The loops poll once in this many elements, as HotSpot's counted loops do, so that the poll's cost
 * does not mask the barrier's. */
enum { POLL_STRIDE = 1000 };

static const gc_type BOX = {.u32s = 1};

GC_INLINE uint32_t get_box_value(gc_ref box)
{
    return *gc_u32(box, &BOX, 0);
}

/* Fills `kept`. Barriers treat young objects differently and the rounds never cause a collection,
 * so it ends with one: whatever the heap's size, all that was allocated so far is then old. */
static inline void boxes_set_up(struct instance *instance)
{
    table_new(instance, instance->kept, instance->params[LENGTH]);
    for (size_t i = 0; i < instance->params[LENGTH]; i++) {
        gc_ref box = must(gc_new(instance->mutator, &BOX, NULL));
        *gc_u32(box, &BOX, 0) = (uint32_t)next(instance);
        gc_store(instance->mutator, table_get_slot(instance->kept, i), box);
    }
    gc_collect(instance->mutator);
}

#endif
