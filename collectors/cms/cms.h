/* CMS: a parallel young generation above an old generation that is marked and swept concurrently.
 * cms.c connects the parts, cycle.c runs on the director's thread, and policy.c makes the
 * decisions. */
#ifndef GCLAB_CMS_H
#define GCLAB_CMS_H

#include "free_lists.h"
#include "policy.h"

#include <parts/director.h>
#include <parts/generations.h>

enum cms_phase { CMS_IDLE, CMS_MARKING, CMS_SWEEPING };

struct cms {
    struct gc_generations generations;
    struct cms_space space;
    struct gc_director director;
    _Atomic enum cms_phase phase;

    /* The concurrent marker. Pauses use the compactor's marker, which shares the bitmap. */
    struct gc_marker marker;
    /* The cards on which marked objects must be rescanned. Mutators and young collections write to
     * the table at `current_table_index`, while the director scans the other. */
    struct gc_cards modified_cards[2];
    _Atomic unsigned current_table_index;
    struct gc_list preclean_decks, pause_decks;
    size_t scanned_deck_count;
    unsigned pass_count;
    uintptr_t reset_cursor;

    struct cms_policy policy;
};

/* Any thread. */
void cms_request_cycle(struct cms *cms);

/* Runs one concurrent cycle, on the director's thread. */
void cms_collect_old(void *self, unsigned requests);

/* In a pause. Cancels any cycle and clears its state, so that a full collection can use the
 * bitmap. */
void cms_abort_cycle(struct cms *cms);

/* Sets the table that a mutator's barrier dirties: the current one during marking, otherwise
 * none. */
gc_mutator_action cms_update_barrier;

extern const struct gc_guide cms_guide;

#endif
