/* The old slots that may refer to young objects, as one bit for each slot. There are two bitmaps.
 * The director empties the previous one at the start of young marking, while any running thread may
 * add to the current one for the next collection. */
#ifndef GCLAB_ZGC_REMEMBERED_SET_H
#define GCLAB_ZGC_REMEMBERED_SET_H

#include <parts/cards.h>
#include <parts/marks.h>

struct zgc_remembered_set {
    struct zgc_slot_bitmap {
        struct gc_marks slots; /* a slot is one granule */
        struct gc_cards cards; /* dirty for each word of `slots` that may be non-zero */
    } bitmaps[2];
    unsigned current_index; /* changes only in a pause */
};

void zgc_remembered_set_init(struct zgc_remembered_set *set, gc_heap *heap);

/* In a pause: the current bitmap becomes the previous one. */
void zgc_remembered_set_flip(struct zgc_remembered_set *set);

/* In a pause: true if either bitmap has `slot`. */
bool zgc_remembered_set_contains(const struct zgc_remembered_set *set, gc_slot slot);

/* ---- The current bitmap ---- */

GC_INLINE void zgc_remembered_set_add(struct zgc_remembered_set *set, gc_slot slot)
{
    const struct zgc_slot_bitmap *bitmap = &set->bitmaps[set->current_index];
    uintptr_t address = (uintptr_t)slot.address;
    if (!gc_is_marked(&bitmap->slots, gc_ref_at(address))) {
        gc_marks_set_bits(gc_marks_get_word(&bitmap->slots, address),
                          UINT64_C(1) << gc_marks_get_bit_index(address), true);
        gc_cards_mark_dirty(bitmap->cards, address);
    }
}

/* Other threads may add slots outside `span` concurrently. */
void zgc_remembered_set_remove_span(struct zgc_remembered_set *set, struct gc_span span);

bool zgc_remembered_set_intersects_span(const struct zgc_remembered_set *set, struct gc_span span);

/* ---- The previous bitmap ---- */

/* Replaces `decks` with the decks below `end` that may have a slot. */
void zgc_remembered_set_find_decks(const struct zgc_remembered_set *set, uintptr_t end,
                                   struct gc_list *decks);

/* Removes the slots of `deck`, and appends their compressed addresses to `slots`. */
void zgc_remembered_set_take_deck(struct zgc_remembered_set *set, size_t deck,
                                  struct gc_list *slots);

#endif
