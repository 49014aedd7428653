#include "remembered_set.h"

#include <gclab/runtime/assert.h>

_Static_assert((int)GC_MARK_WORD_SHIFT == (int)GC_CARD_SHIFT, "a card covers one word of bits");

void zgc_remembered_set_init(struct zgc_remembered_set *set, gc_heap *heap)
{
    for (size_t i = 0; i < 2; i++) {
        set->bitmaps[i].slots.words = gc_table_new(heap, GC_MARK_WORD_SHIFT, sizeof(uint64_t));
        set->bitmaps[i].cards = gc_cards_new(heap);
    }
}

void zgc_remembered_set_flip(struct zgc_remembered_set *set)
{
    GC_ASSERT(gc_is_pause_leader());
    set->current_index ^= 1;
}

bool zgc_remembered_set_contains(const struct zgc_remembered_set *set, gc_slot slot)
{
    gc_ref granule = gc_ref_at((uintptr_t)slot.address);
    return gc_is_marked(&set->bitmaps[0].slots, granule) ||
           gc_is_marked(&set->bitmaps[1].slots, granule);
}

/* Relaxed: the bitmap is scanned only after the next flip, which the safepoint protocol orders. */
void zgc_remembered_set_remove_span(struct zgc_remembered_set *set, struct gc_span span)
{
    const struct gc_marks *slots = &set->bitmaps[set->current_index].slots;
    for (; (span.start = gc_marks_find_bit(slots, span, true)) < span.end; span.start += GC_GRANULE)
        __atomic_fetch_and(gc_marks_get_word(slots, span.start),
                           ~(UINT64_C(1) << gc_marks_get_bit_index(span.start)), __ATOMIC_RELAXED);
}

bool zgc_remembered_set_intersects_span(const struct zgc_remembered_set *set, struct gc_span span)
{
    return gc_marks_find_bit(&set->bitmaps[set->current_index].slots, span, true) < span.end;
}

void zgc_remembered_set_find_decks(const struct zgc_remembered_set *set, uintptr_t end,
                                   struct gc_list *decks)
{
    gc_cards_find_dirty_decks(set->bitmaps[!set->current_index].cards, end, decks);
}

void zgc_remembered_set_take_deck(struct zgc_remembered_set *set, size_t deck,
                                  struct gc_list *slots)
{
    const struct zgc_slot_bitmap *bitmap = &set->bitmaps[!set->current_index];
    for (uint64_t cards = gc_cards_take_deck(bitmap->cards, deck); cards; cards &= cards - 1) {
        uintptr_t card_start = gc_table_get_address(deck, GC_DECK_SHIFT) +
                               (uintptr_t)__builtin_ctzll(cards) * GC_CARD_BYTES;
        uint64_t *word = gc_marks_get_word(&bitmap->slots, card_start);
        for (uint64_t bits = *word; bits; bits &= bits - 1)
            gc_list_add(slots,
                        gc_compress(gc_ref_at(card_start)) + (uint32_t)__builtin_ctzll(bits));
        *word = 0;
    }
}
