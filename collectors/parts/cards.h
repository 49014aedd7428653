/* The collector's operations on the card table. No mutator may write to a deck while a collector
 * thread reads or cleans it; threads may process different decks concurrently. */
#ifndef GCLAB_PARTS_CARDS_H
#define GCLAB_PARTS_CARDS_H

#include "starts.h"

enum { GC_DECKS_PER_BATCH = 16 }; /* the batch size for gc_gang_run_loop() */

struct gc_cards gc_cards_new(gc_heap *heap);

GC_INLINE bool gc_card_is_dirty(struct gc_cards table, uintptr_t address)
{
    return *gc_cards_get_card(table, address) && *gc_cards_get_deck(table, address);
}

/* For the verifier: checks that a scan of the card of `slot` would find the object `holder`. */
const char *gc_starts_check_slot(struct gc_starts starts, gc_ref holder, gc_slot slot);

void gc_cards_mark_span_dirty(struct gc_cards table, struct gc_span span);

/* Replaces the contents of `decks` with the indices of the dirty decks below `end`, ascending. */
void gc_cards_find_dirty_decks(struct gc_cards table, uintptr_t end, struct gc_list *decks);

/* Both return a mask with a bit for each dirty card of `deck`. The second also cleans the deck. */
uint64_t gc_cards_read_deck(struct gc_cards table, size_t deck);
uint64_t gc_cards_take_deck(struct gc_cards table, size_t deck);

/* Dirties each card of `deck` whose bit is set in `dirty_mask`. */
void gc_cards_merge_deck(struct gc_cards table, size_t deck, uint64_t dirty_mask);

/* Cleans every deck that overlaps `span`. */
void gc_cards_clear_span(struct gc_cards table, struct gc_span span);

/* Removes the lowest run of consecutive bits from `*dirty_mask`, which must not be zero, and
 * returns the addresses of those cards. */
GC_INLINE struct gc_span gc_cards_pop_dirty_run(size_t deck, uint64_t *dirty_mask)
{
    GC_ASSERT_SLOW(*dirty_mask != 0);
    unsigned first = (unsigned)__builtin_ctzll(*dirty_mask);
    uint64_t carry = *dirty_mask + (UINT64_C(1) << first);
    unsigned end = carry ? (unsigned)__builtin_ctzll(carry) : 64;
    *dirty_mask &= carry;
    uintptr_t start = gc_table_get_address(deck, GC_DECK_SHIFT);
    return (struct gc_span){start + (uintptr_t)first * GC_CARD_BYTES,
                            start + (uintptr_t)end * GC_CARD_BYTES};
}

GC_INLINE struct gc_slots gc_get_slots_in_span(gc_ref object, gc_header header, struct gc_span span)
{
    struct gc_slots slots = gc_object_slots(object, header);
    gc_word *first = GC_MAX(slots.first, (gc_word *)span.start);
    gc_word *end = GC_MIN(slots.first + slots.count, (gc_word *)span.end);
    return (struct gc_slots){first, first < end ? (size_t)(end - first) : 0};
}

/* Calls `process` for each object that has slots in `span`, with those slots. `span` must start at
 * a card boundary. */
GC_INLINE void
gc_cards_visit_slots(struct gc_starts starts, struct gc_span span,
                     void (*process)(void *data, gc_ref object, struct gc_slots slots), void *data)
{
    if (span.start >= span.end)
        return;
    GC_ASSERT_SLOW(span.start % GC_CARD_BYTES == 0);
    for (uintptr_t address = gc_address(gc_starts_find_object(starts, span.start));
         address < span.end;) {
        gc_ref object = gc_ref_at(address);
        gc_header header = gc_header_of(object);
        struct gc_slots slots = gc_get_slots_in_span(object, header, span);
        if (slots.count)
            process(data, object, slots);
        address += gc_object_bytes(object, header);
    }
}

#endif
