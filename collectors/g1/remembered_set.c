#include "remembered_set.h"

#include <gclab/runtime/assert.h>
#include <parts/cards.h>
#include <stdlib.h>

enum { CARDS_PER_DECK = GC_DECK_BYTES / GC_CARD_BYTES, REGION_BYTES_PER_ENTRY = 256 };

static size_t count_bitmap_words(const struct gc_regions *regions)
{
    return gc_align_up(regions->heap->memory.limit_bytes >> GC_DECK_SHIFT, 64) / 64;
}

/* Relaxed: the bits are read only in a later pause, which the safepoint protocol orders. */
static void set_deck_bit(uint64_t *deck_bitmap, size_t card)
{
    size_t deck = card / CARDS_PER_DECK;
    if (!(__atomic_load_n(&deck_bitmap[deck / 64], __ATOMIC_RELAXED) >> deck % 64 & 1))
        __atomic_fetch_or(&deck_bitmap[deck / 64], UINT64_C(1) << deck % 64, __ATOMIC_RELAXED);
}

static void coarsen_set(struct g1_remembered_set *set, const struct gc_regions *regions)
{
    GC_ASSERT(!set->deck_bitmap);
    uint64_t *deck_bitmap = gc_native_new(count_bitmap_words(regions), sizeof *deck_bitmap);
    for (size_t i = 0; i < set->cards.count; i++)
        set_deck_bit(deck_bitmap, set->cards.items[i]);
    gc_list_free(&set->cards);
    set->deck_bitmap = deck_bitmap;
    gc_count(regions->heap, "coarsened_remembered_sets", 1);
}

void g1_remembered_set_add(struct g1_remembered_set *set, const struct gc_regions *regions,
                           uintptr_t slot_address)
{
    GC_ASSERT_SLOW(gc_span_contains(gc_heap_span(regions->heap), slot_address));
    uint32_t card = (uint32_t)gc_table_get_index(slot_address, GC_CARD_SHIFT);
    if (!set->deck_bitmap) {
        gc_spin_lock(&set->lock);
        if (set->cards.count == regions->bytes / REGION_BYTES_PER_ENTRY)
            coarsen_set(set, regions);
        if (!set->deck_bitmap &&
            (!set->cards.count || set->cards.items[set->cards.count - 1] != card))
            gc_list_add(&set->cards, card);
        gc_spin_unlock(&set->lock);
    }
    if (set->deck_bitmap)
        set_deck_bit(set->deck_bitmap, card);
}

size_t g1_remembered_set_merge(const struct g1_remembered_set *set,
                               const struct gc_regions *regions, struct gc_cards table)
{
    GC_ASSERT(gc_is_pause_leader());
    GC_ASSERT(set->cards.count <= (set->deck_bitmap ? 0 : regions->bytes / REGION_BYTES_PER_ENTRY));
    size_t dirtied_count = 0;
    for (size_t i = 0; i < set->cards.count; i++) {
        uintptr_t address = gc_table_get_address(set->cards.items[i], GC_CARD_SHIFT);
        dirtied_count += !*gc_cards_get_card(table, address);
        gc_cards_mark_dirty(table, address);
    }
    const uint64_t *deck_bitmap = set->deck_bitmap;
    for (size_t i = 0; deck_bitmap && i < count_bitmap_words(regions); i++) {
        for (uint64_t bits = deck_bitmap[i]; bits; bits &= bits - 1) {
            size_t deck = i * 64 + (size_t)__builtin_ctzll(bits);
            uint64_t clean_bits = ~gc_cards_read_deck(table, deck);
            dirtied_count += (size_t)__builtin_popcountll(clean_bits);
            gc_cards_merge_deck(table, deck, clean_bits);
        }
    }
    return dirtied_count;
}

bool g1_remembered_set_contains(const struct g1_remembered_set *set, uintptr_t slot_address)
{
    size_t deck = gc_table_get_index(slot_address, GC_DECK_SHIFT);
    for (size_t i = 0; i < set->cards.count; i++)
        if (set->cards.items[i] == gc_table_get_index(slot_address, GC_CARD_SHIFT))
            return true;
    return set->deck_bitmap && set->deck_bitmap[deck / 64] >> deck % 64 & 1;
}

size_t g1_remembered_set_get_bytes(const struct g1_remembered_set *set,
                                   const struct gc_regions *regions)
{
    return set->deck_bitmap ? count_bitmap_words(regions) * sizeof(uint64_t)
                            : set->cards.capacity * sizeof(uint32_t);
}

void g1_remembered_set_clear(struct g1_remembered_set *set)
{
    gc_list_free(&set->cards);
    free(set->deck_bitmap);
    set->deck_bitmap = NULL;
}
