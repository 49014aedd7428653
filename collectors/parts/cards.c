#include "cards.h"

struct gc_cards gc_cards_new(gc_heap *heap)
{
    uintptr_t cards = (uintptr_t)gc_table_new(heap, GC_CARD_SHIFT, sizeof(gc_card));
    uintptr_t decks = (uintptr_t)gc_table_new(heap, GC_DECK_SHIFT, sizeof(gc_card));
    return (struct gc_cards){cards - (GC_HEAP_START >> GC_CARD_SHIFT),
                             decks - (GC_HEAP_START >> GC_DECK_SHIFT)};
}

const char *gc_starts_check_slot(struct gc_starts starts, gc_ref holder, gc_slot slot)
{
    uintptr_t address = gc_address(gc_starts_find_object(starts, (uintptr_t)slot.address));
    while (address >= GC_HEAP_START && address < gc_address(holder))
        address += gc_object_bytes(gc_ref_at(address), gc_header_of(gc_ref_at(address)));
    return address == gc_address(holder)
               ? NULL
               : "the object-start table does not lead a card scan to the slot's holder";
}

void gc_cards_mark_span_dirty(struct gc_cards table, struct gc_span span)
{
    for (uintptr_t address = gc_align_down(span.start, GC_CARD_BYTES); address < span.end;
         address += GC_CARD_BYTES)
        gc_cards_mark_dirty(table, address);
}

/* memchr() reads the table with the widest vectors that this processor has. */
static gc_card *find_dirty_deck(gc_card *deck, const gc_card *limit)
{
    return memchr(deck, true, (size_t)(limit - deck));
}

void gc_cards_find_dirty_decks(struct gc_cards table, uintptr_t end, struct gc_list *decks)
{
    gc_card *first = gc_cards_get_deck(table, GC_HEAP_START);
    gc_card *limit = gc_cards_get_deck(table, gc_align_up(end, GC_DECK_BYTES));
    decks->count = 0;
    for (gc_card *deck = first; (deck = find_dirty_deck(deck, limit)); deck++)
        gc_list_add(decks, (uint32_t)(deck - first));
}

uint64_t gc_cards_read_deck(struct gc_cards table, size_t deck)
{
    const gc_card *cards = gc_cards_get_card(table, gc_table_get_address(deck, GC_DECK_SHIFT));
    uint64_t dirty_mask = 0;
    for (unsigned i = 0; i < 64; i += 8) {
        uint64_t card_bytes = 0;
        memcpy(&card_bytes, cards + i, sizeof card_bytes);
        /* The product gathers the low bit of each byte into the top byte. */
        dirty_mask |= (card_bytes * UINT64_C(0x0102040810204080)) >> 56 << i;
    }
    return dirty_mask;
}

uint64_t gc_cards_take_deck(struct gc_cards table, size_t deck)
{
    uint64_t dirty_mask = gc_cards_read_deck(table, deck);
    memset(gc_cards_get_card(table, gc_table_get_address(deck, GC_DECK_SHIFT)), 0, 64);
    *gc_cards_get_deck(table, gc_table_get_address(deck, GC_DECK_SHIFT)) = false;
    return dirty_mask;
}

void gc_cards_merge_deck(struct gc_cards table, size_t deck, uint64_t dirty_mask)
{
    while (dirty_mask)
        gc_cards_mark_span_dirty(table, gc_cards_pop_dirty_run(deck, &dirty_mask));
}

void gc_cards_clear_span(struct gc_cards table, struct gc_span span)
{
    gc_card *limit = gc_cards_get_deck(table, gc_align_up(span.end, GC_DECK_BYTES));
    for (gc_card *deck = gc_cards_get_deck(table, span.start);
         (deck = find_dirty_deck(deck, limit));)
        gc_cards_take_deck(table, (size_t)(deck - gc_cards_get_deck(table, GC_HEAP_START)));
}
