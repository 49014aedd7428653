/* G1's state, and the functions that its files share. G1 evacuates regions in pauses that are sized
 * to a goal, and takes the old regions with the most garbage first. A function runs in a pause
 * unless its comment says otherwise. */
#ifndef GCLAB_G1_H
#define GCLAB_G1_H

#include "policy.h"
#include "remembered_set.h"

#include <gclab/runtime/assert.h>
#include <parts/compactor.h>
#include <parts/director.h>
#include <parts/evacuation.h>
#include <parts/satb.h>

/* The phases follow each other in this order. G1 returns to G1_NORMAL when no candidate is worth
 * evacuating, and after a full collection. */
enum g1_phase { G1_NORMAL, G1_MARKING, G1_REBUILDING, G1_PREPARE_MIXED, G1_MIXED };

enum g1_request { G1_REQUEST_MARKING = 1, G1_REQUEST_REFINEMENT = 2 };

/* G1's data for a region, in addition to struct gc_region. */
struct g1_region_data {
    struct g1_remembered_set remembered_set;
    uintptr_t rebuild_top; /* the region's top at remark; 0 once rebuilding has scanned it */
    size_t rebuilt_bytes;
    bool has_evacuation_failure;
};

struct g1 {
    gc_heap *heap;
    struct gc_regions regions;
    struct g1_region_data *region_data; /* by region index */
    struct gc_starts starts;
    struct g1_policy policy;
    enum g1_phase phase;

    /* Allocation. Humongous regions allocated since the last pause count against eden's target. */
    struct gc_open_region eden, copy_regions[GC_DESTINATIONS];
    _Atomic size_t eden_count, humongous_count;
    size_t survivor_count, max_survivor_count;

    /* Pauses. */
    struct gc_gang *gang;
    struct gc_evacuation evacuation;
    struct gc_compactor compactor;
    struct gc_list dirty_decks;
    struct gc_list candidates; /* region indices for mixed collections, emptiest first */
    size_t next_candidate_index;

    /* Mutators dirty the current table, while the director refines the other one. */
    struct gc_cards refinement_tables[2];
    _Atomic unsigned current_table_index;

    /* The marking cycle. */
    struct gc_director director;
    struct gc_satb satb;
    struct gc_list root_regions; /* the survivor regions that marking has yet to scan */
    size_t rebuild_region_index;
    uint64_t cycle_start_ns;
};

/* The inline functions may also run on the director. */

GC_INLINE struct g1_region_data *g1_get_region_data(const struct g1 *g1,
                                                    const struct gc_region *region)
{
    return &g1->region_data[gc_regions_get_index(&g1->regions, region)];
}

/* True from the pause that starts marking until the cleanup pause. */
GC_INLINE bool g1_is_cycle_active(const struct g1 *g1)
{
    return g1->phase == G1_MARKING || g1->phase == G1_REBUILDING;
}

/* Between remark and the rebuilding of its region, a dead object may have dangling references. */
GC_INLINE bool g1_is_dead(const struct g1 *g1, gc_ref object)
{
    return g1->phase == G1_REBUILDING && gc_satb_is_dead(&g1->satb, object);
}

/* Calls `visit_slots` for the slots on the cards of `deck` that have a bit in `dirty_bits`. */
GC_INLINE void g1_scan_cards(const struct g1 *g1, size_t deck, uint64_t dirty_bits,
                             void (*visit_slots)(void *data, gc_ref holder, struct gc_slots slots),
                             void *data)
{
    const struct gc_region *region =
        gc_regions_find_by_address(&g1->regions, gc_table_get_address(deck, GC_DECK_SHIFT));
    /* A remembered set may list a card of a region that has since been freed or reused. */
    if (region->kind == GC_REGION_FREE ||
        gc_region_get_traits(region) & (G1_YOUNG | GC_IN_COLLECTION_SET))
        return;
    while (dirty_bits) {
        struct gc_span run = gc_cards_pop_dirty_run(deck, &dirty_bits);
        run.end = GC_MIN(run.end, region->space.top);
        gc_cards_visit_slots(g1->starts, run, visit_slots, data);
    }
}

/* flags.c, before the heap exists. */
extern const struct gc_flag *const G1_FLAGS[];
bool g1_configure_settings(struct gc_settings *settings, struct gc_error *error);
struct g1_policy_config g1_read_policy_config(const struct gc_settings *settings);

/* g1.c */
void g1_set_phase(struct g1 *g1, enum g1_phase phase);
void g1_release_region(struct g1 *g1, struct gc_region *region);
/* Discards the remembered set of `region`, and stops recording references into it. */
void g1_untrack_region(struct g1 *g1, struct gc_region *region);

/* collect.c */
void g1_run_evacuation_pause(struct g1 *g1, bool starts_marking);
/* Drops the remaining candidates unless they justify a mixed collection. Returns true if it kept
 * them. */
bool g1_prune_candidates(struct g1 *g1);

/* refine.c */
gc_mutator_action g1_install_refinement_table; /* on attach, or in a handshake */
/* Adds the slots to the remembered sets of their targets. Also on the director. */
void g1_remember_slots(void *self, gc_ref holder, struct gc_slots slots);
void g1_refine_concurrently(struct g1 *g1); /* on the director */
void g1_refine_in_pause(struct g1 *g1);

/* cycle.c */
void g1_start_marking(struct g1 *g1); /* at the end of an evacuation pause */
void g1_finish_root_region_scan(struct g1 *g1);
/* Continues marking or rebuilding, whichever is in progress, until `deadline_ns`. */
void g1_advance_cycle_in_pause(struct g1 *g1, uint64_t deadline_ns);
void g1_run_marking_cycle(struct g1 *g1); /* on the director */
/* Overwrites the unmarked range that begins at `start` with a filler. Returns the address of the
 * next marked object, or `top`. Also on the director. */
uintptr_t g1_scrub_gap(struct g1 *g1, uintptr_t start, uintptr_t top);

/* invariants.c */
const char *g1_check_object(void *self, struct gc_span extent);
const char *g1_check_slot(void *self, gc_ref holder, gc_slot slot, gc_ref target);
const char *g1_check_heap(void *self);
/* For assertions outside an evacuation: the kinds, traits and counts of regions suit the phase. */
bool g1_are_regions_consistent(const struct g1 *g1);

extern const struct gc_guide g1_guide;

#endif
