/* CMS's inline paths: plain loads, and a card mark after a store into the old generation. */
#ifndef GCLAB_CMS_FASTPATH_H
#define GCLAB_CMS_FASTPATH_H

#include <parts/generation_barrier.h>

struct cms_thread {
    struct gc_cards modified_cards; /* zeroed except during marking */
};

#define GC_CAPABILITIES (GC_RECLAIMS | GC_TRACES | GC_MOVES)
#define GC_THREAD_STATE struct cms_thread
#define GC_AFTER_STORE cms_after_store

#include <gclab/mutator.h>

/* Incremental update: the marker may already have scanned `slot`, so it must scan it again. Remark
 * also reads the old-to-young cards, so a store needs to dirty only one of the two tables. */
GC_INLINE void cms_after_store(gc_mutator *mutator, gc_slot slot, gc_ref value)
{
    gc_remember_old_to_young(slot, value);
    if (GC_UNLIKELY(gc_slot_is_old(slot)) && !gc_is_young(value) &&
        mutator->state.modified_cards.cards && !GC_FAULT("no-incremental-update"))
        gc_cards_mark_dirty(mutator->state.modified_cards, (uintptr_t)slot.address);
}

#endif
