/* For workloads that keep their objects in rooted arrays, and their data in byte arrays. */
#ifndef GCLAB_WORKLOADS_ARRAYS_H
#define GCLAB_WORKLOADS_ARRAYS_H

#include "workload.h"

/* Safepoint. Points the root at a new array of null references. */
GC_INLINE void table_new(struct instance *instance, gc_root table, size_t length)
{
    gc_root_set(table, must(gc_new_array(instance->mutator, length)));
}

GC_INLINE size_t table_get_length(gc_root table)
{
    return gc_length(gc_root_get(table));
}

GC_INLINE gc_slot table_get_slot(gc_root table, size_t index)
{
    return gc_element(gc_root_get(table), index);
}

GC_INLINE gc_ref table_get(struct instance *instance, gc_root table, size_t index)
{
    return gc_load(instance->mutator, table_get_slot(table, index));
}

/* Draws one number. */
GC_INLINE gc_slot table_draw_slot(struct instance *instance, gc_root table)
{
    return table_get_slot(table, below(instance, table_get_length(table)));
}

/* Safepoint. Draws one number, and repeats its low byte. */
GC_INLINE gc_ref new_random_bytes(struct instance *instance, size_t length)
{
    return must(gc_new_bytes(instance->mutator, length, (uint8_t)next(instance)));
}

/* The contribution of a nonempty byte array to a checksum. The last byte detects a truncated copy.
 */
GC_INLINE uint64_t compute_digest(gc_ref bytes)
{
    size_t length = gc_length(bytes);
    return (uint64_t)length << 8 | ((const uint8_t *)gc_bytes(bytes))[length - 1];
}

/* Draws two numbers. Smaller results are more likely; the mean is `bound` / 4. */
GC_INLINE uint64_t draw_skewed_below(struct instance *instance, uint64_t bound)
{
    return below(instance, below(instance, bound) + 1);
}

#endif
