/* The object-start table: for each card, the object that covers the card's first byte. A card scan
 * starts there, so that it can distinguish references from data. The thread that allocates an
 * object or a filler records it; threads may record different objects concurrently. */
#ifndef GCLAB_PARTS_STARTS_H
#define GCLAB_PARTS_STARTS_H

#include <gclab/collector.h>
#include <parts/card_barrier.h>

struct gc_starts {
    uint32_t *objects;
};

static inline void gc_starts_init(struct gc_starts *starts, gc_heap *heap)
{
    starts->objects = gc_table_new(heap, GC_CARD_SHIFT, sizeof *starts->objects);
}

GC_INLINE void gc_starts_record_object(struct gc_starts starts, struct gc_span object)
{
    for (uintptr_t card = gc_align_up(object.start, GC_CARD_BYTES); GC_UNLIKELY(card < object.end);
         card += GC_CARD_BYTES)
        starts.objects[gc_table_get_index(card, GC_CARD_SHIFT)] =
            gc_compress(gc_ref_at(object.start));
}

GC_INLINE gc_ref gc_starts_find_object(struct gc_starts starts, uintptr_t card)
{
    return gc_expand(starts.objects[gc_table_get_index(card, GC_CARD_SHIFT)]);
}

#endif
