/* The young generation, which is eden and two survivor spaces, and the scavenger that collects it
 * on 1 to N workers. The old generation lies below it, and is supplied by the collector.
 *
 * The survivor spaces are at the two ends, with eden between them. After a collection, eden and the
 * empty survivor space therefore form one free range that can be partitioned again. */
#ifndef GCLAB_PARTS_YOUNG_H
#define GCLAB_PARTS_YOUNG_H

#include "bump.h"
#include "evacuation.h"
#include "generation_barrier.h"

/* The scavenger's interface to the old generation. Workers call these functions concurrently. */
struct gc_tenured_space {
    struct gc_span (*allocate)(void *self, struct gc_request request);
    void (*retire)(void *self, struct gc_span used, struct gc_span unused);
    /* Optional. Receives the dirty cards of each deck that the scavenger cleans. */
    void (*preserve_cards)(void *self, size_t deck, uint64_t dirty_mask);
    /* Optional. Returns true for a known dead object, whose slots are then not treated as roots. */
    bool (*is_dead)(void *self, gc_ref object);
    void *self;
};

struct gc_young {
    struct gc_bump eden, from, to;
    struct gc_tenured_space tenured;
    struct gc_starts starts;
    struct gc_evacuation evacuation;
    struct gc_list dirty_decks;
    uintptr_t old_top;
};

void gc_young_init(struct gc_young *young, gc_heap *heap, struct gc_gang *gang,
                   struct gc_tenured_space tenured);
void gc_young_destroy(struct gc_young *young);

size_t gc_young_get_used_bytes(const struct gc_young *young);

/* The remaining functions run in a pause. */

/* For struct gc_invariants. `extent` must be in the young generation; `slot` may be anywhere. */
const char *gc_young_check_object(const struct gc_young *young, struct gc_span extent);
const char *gc_young_check_slot(const struct gc_young *young, gc_ref holder, gc_slot slot,
                                gc_ref target);

/* Divides `bounds` into eden and a to-space of `survivor_bytes`, around the survivors, which must
 * lie inside `bounds`. Eden must be empty. */
void gc_young_partition_spaces(struct gc_young *young, struct gc_span bounds,
                               size_t survivor_bytes);

/* Empties all three spaces, after a compaction has moved their objects. */
void gc_young_clear(struct gc_young *young);

/* Old objects end at `old_top`. Call gc_young_partition_spaces() afterwards. Returns false on a
 * promotion failure: the heap is then consistent, but a full collection must follow in the same
 * pause. */
bool gc_young_scavenge(struct gc_young *young, uintptr_t old_top);

#endif
