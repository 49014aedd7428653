/* Refinement, which converts the cards that mutators have dirtied into remembered-set entries. */
#include "g1.h"

struct gc_cards g1_young_cards;
_Atomic bool g1_has_unrefined_cards;

void g1_install_refinement_table(void *self, gc_mutator *mutator)
{
    struct g1 *g1 = self;
    /* GCC would not load the index atomically if it appeared only as a subscript. */
    unsigned table_index = g1->current_table_index;
    mutator->state.refinement_table = g1->refinement_tables[table_index];
}

void g1_remember_slots(void *self, gc_ref holder, struct gc_slots slots)
{
    struct g1 *g1 = self;
    if (g1_is_dead(g1, holder))
        return;
    size_t holder_index = gc_table_get_index(gc_address(holder), g1->regions.shift);
    for (gc_word *slot = slots.first; slot < slots.first + slots.count; slot++) {
        gc_ref target = gc_slot_read((gc_slot){slot});
        size_t target_index = gc_table_get_index(gc_address(target), g1->regions.shift);
        if (gc_get_object_traits(target) & G1_TRACKED && target_index != holder_index)
            g1_remembered_set_add(&g1->region_data[target_index].remembered_set, &g1->regions,
                                  (uintptr_t)slot);
    }
}

/* Returns the number of cards that were dirty. */
static size_t refine_deck(struct g1 *g1, struct gc_cards table, size_t deck)
{
    uint64_t dirty_bits = gc_cards_take_deck(table, deck);
    if (dirty_bits)
        g1_scan_cards(g1, deck, dirty_bits, g1_remember_slots, g1);
    return (size_t)__builtin_popcountll(dirty_bits);
}

/* A pause during the loop may refine some of the listed decks itself, which leaves them clean. */
void g1_refine_concurrently(struct g1 *g1)
{
    GC_ASSERT(!gc_is_pause_leader());
    struct gc_cards table = g1->refinement_tables[g1->current_table_index];
    g1_has_unrefined_cards = false;
    g1->current_table_index ^= 1;
    gc_run_handshake(g1->heap, g1_install_refinement_table, g1);

    struct gc_list decks = {0};
    gc_cards_find_dirty_decks(table, gc_heap_span(g1->heap).end, &decks);
    size_t card_count = 0;
    for (size_t i = 0; i < decks.count; i++) {
        gc_stress_yield(g1->heap);
        gc_world_yield(g1->heap);
        card_count += refine_deck(g1, table, decks.items[i]);
    }
    gc_list_free(&decks);
    gc_count(g1->heap, "concurrently_refined_cards", card_count);
}

struct refinement_job {
    struct g1 *g1;
    struct gc_cards table;
};

static void refine_listed_deck(void *data, unsigned worker, size_t index)
{
    (void)worker;
    struct refinement_job *job = data;
    refine_deck(job->g1, job->table, job->g1->dirty_decks.items[index]);
}

void g1_refine_in_pause(struct g1 *g1)
{
    GC_ASSERT(gc_is_pause_leader());
    for (size_t i = 0; i < 2; i++) {
        struct gc_cards table = g1->refinement_tables[i];
        gc_cards_find_dirty_decks(table, gc_heap_span(g1->heap).end, &g1->dirty_decks);
        gc_gang_run_loop(g1->gang, g1->dirty_decks.count, GC_DECKS_PER_BATCH, refine_listed_deck,
                         &(struct refinement_job){g1, table});
    }
    g1_has_unrefined_cards = false;
}
