/* The write barrier's view of the card table, for a collector's fastpath.h. A card is a byte that
 * is set if its 512 bytes of the heap may contain a reference that the collector must scan. A deck
 * is a byte that summarises 64 cards, so that a pause need not read the cards of unmodified memory.
 * Any thread may dirty cards. */
#ifndef GCLAB_PARTS_CARD_BARRIER_H
#define GCLAB_PARTS_CARD_BARRIER_H

#include <gclab/object.h>

enum {
    GC_CARD_SHIFT = 9,
    GC_CARD_BYTES = 1 << GC_CARD_SHIFT,
    GC_DECK_SHIFT = GC_CARD_SHIFT + 6,
    GC_DECK_BYTES = 1 << GC_DECK_SHIFT,
};

/* The addresses of the tables, biased so that a shifted heap address indexes them. */
struct gc_cards {
    uintptr_t cards, decks;
};

/* Not a character type, so that the compiler need not assume that a card aliases everything. */
typedef bool gc_card;

GC_INLINE gc_card *gc_cards_get_card(struct gc_cards table, uintptr_t address)
{
    return (gc_card *)(table.cards + (address >> GC_CARD_SHIFT));
}

GC_INLINE gc_card *gc_cards_get_deck(struct gc_cards table, uintptr_t address)
{
    return (gc_card *)(table.decks + (address >> GC_DECK_SHIFT));
}

/* Relaxed: the pause or handshake that precedes every read of a card orders it after this store.
 * The deck is tested before it is written, because many threads share its cache line. */
GC_INLINE void gc_cards_mark_dirty(struct gc_cards table, uintptr_t address)
{
    GC_WRITE_ONCE(gc_cards_get_card(table, address), true);
    if (!GC_READ_ONCE(gc_cards_get_deck(table, address), __ATOMIC_RELAXED))
        GC_WRITE_ONCE(gc_cards_get_deck(table, address), true);
}

#endif
