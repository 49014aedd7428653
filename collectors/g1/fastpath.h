/* G1's barriers, which run on mutators. Loads have none. A store is preceded by the SATB barrier,
 * and followed by a card mark if its target's region can be collected without its own. */
#ifndef GCLAB_G1_FASTPATH_H
#define GCLAB_G1_FASTPATH_H

#include <parts/card_barrier.h>
#include <parts/region_barrier.h>

struct g1_thread {
    struct gc_cards refinement_table;
    struct gc_satb_log log;
};

#define GC_CAPABILITIES (GC_RECLAIMS | GC_TRACES | GC_MOVES)
#define GC_THREAD_STATE struct g1_thread
#define GC_BEFORE_STORE(mutator, slot) gc_satb_log_previous_value(&(mutator)->state.log, slot)
#define GC_AFTER_STORE g1_record_store
#define GC_LOAD_WEAK(mutator, slot) \
    gc_satb_log_weak_referent(&(mutator)->state.log, gc_slot_read(slot))

#include <gclab/mutator.h>

enum g1_trait {
    G1_YOUNG = GC_FIRST_COLLECTOR_TRAIT,
    /* An old or humongous region with a remembered set. */
    G1_TRACKED = GC_FIRST_COLLECTOR_TRAIT << 1,
    /* A region in which the current pause places old objects. */
    G1_OLD_DESTINATION = GC_FIRST_COLLECTOR_TRAIT << 2,
    /* A humongous object that the current pause frees unless it finds a reference to it. */
    G1_RECLAIM_CANDIDATE = GC_FIRST_COLLECTOR_TRAIT << 3,
    /* A humongous object that was allocated since the last evacuation pause. */
    G1_NEW_HUMONGOUS = GC_FIRST_COLLECTOR_TRAIT << 4,
    /* An eden region that the current pause makes old without copying its objects. */
    G1_TENURE_IN_PLACE = GC_FIRST_COLLECTOR_TRAIT << 5,
};

/* The remembered set that all young regions share. */
extern GC_HIDDEN struct gc_cards g1_young_cards;

extern GC_HIDDEN _Atomic bool g1_has_unrefined_cards;

/* Records a reference from `slot`, which is not in a young region. A young target needs no
 * refinement, because the card table itself is its remembered set. */
GC_INLINE void g1_dirty_card(const struct gc_cards *refinement_table, gc_slot slot,
                             unsigned target_traits)
{
    if (target_traits & G1_YOUNG && !GC_FAULT("no-card-mark")) {
        gc_cards_mark_dirty(g1_young_cards, (uintptr_t)slot.address);
    } else if (target_traits & G1_TRACKED && !GC_FAULT("no-refinement-card")) {
        gc_cards_mark_dirty(*refinement_table, (uintptr_t)slot.address);
        if (!g1_has_unrefined_cards)
            g1_has_unrefined_cards = true;
    }
}

/* No fence is needed: refinement reads a table only after a handshake has switched every mutator to
 * the other one. */
GC_INLINE void g1_record_store(gc_mutator *mutator, gc_slot slot, gc_ref value)
{
    if (GC_UNLIKELY(!(gc_get_slot_traits(slot) & G1_YOUNG)))
        g1_dirty_card(&mutator->state.refinement_table, slot, gc_get_object_traits(value));
}

#endif
