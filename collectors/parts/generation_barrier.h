/* The write barrier of a heap whose old generation lies below the young one, for a collector's
 * fastpath.h. Any running thread. */
#ifndef GCLAB_PARTS_GENERATION_BARRIER_H
#define GCLAB_PARTS_GENERATION_BARRIER_H

#include "card_barrier.h"

/* Changes only in a pause. */
struct gc_boundary {
    uintptr_t young_start;
    struct gc_cards cards;
};

extern GC_HIDDEN struct gc_boundary gc_boundary;

GC_INLINE bool gc_is_young(gc_ref object)
{
    return gc_address(object) >= gc_boundary.young_start;
}

GC_INLINE bool gc_slot_is_old(gc_slot slot)
{
    return (uintptr_t)slot.address < gc_boundary.young_start;
}

/* A young collection must find every reference from the old generation without tracing it. */
GC_INLINE void gc_remember_old_to_young(gc_slot slot, gc_ref value)
{
    if (GC_UNLIKELY(gc_slot_is_old(slot)) && gc_is_young(value) && !GC_FAULT("no-card-mark"))
        gc_cards_mark_dirty(gc_boundary.cards, (uintptr_t)slot.address);
}

#endif
