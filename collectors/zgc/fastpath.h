/* ZGC's barriers, which run on mutators and in the marker. A slot has 64 bits: a compressed
 * reference, and above it the colour that was good when the slot was written. A pause changes the
 * good colour, which sends the next access to every slot down a slow path without writing to any
 * slot.
 *
 *   63..36                  35..34          33..32            31..0
 *   marking epoch           old remap bit   young remap bit   reference
 *
 * One bit of each pair is good. A generation's pair flips when its relocation starts. */
#ifndef GCLAB_ZGC_FASTPATH_H
#define GCLAB_ZGC_FASTPATH_H

#define GC_SLOT_BITS 64
#define GC_MARKS_EXTENTS false

#include <parts/region_barrier.h>

enum zgc_generation { ZGC_YOUNG, ZGC_OLD, ZGC_GENERATIONS };

/* Objects have the age of their page. */
enum { ZGC_OLD_AGE = 4, ZGC_AGES };

/* A large page holds one object; the others are shared by many. */
enum zgc_size_class { ZGC_SMALL, ZGC_MEDIUM, ZGC_LARGE, ZGC_SHARED_SIZE_CLASSES = ZGC_LARGE };

/* A buffer for each kind of page that a thread may relocate into. */
struct zgc_buffers {
    struct gc_move_buffer table[ZGC_AGES][ZGC_SHARED_SIZE_CLASSES];
};

struct zgc_thread {
    struct zgc_buffers buffers;
    struct gc_satb_log logs[ZGC_GENERATIONS];
};

#define GC_CAPABILITIES (GC_RECLAIMS | GC_TRACES | GC_MOVES)
#define GC_THREAD_STATE struct zgc_thread
#define GC_LOAD zgc_load_ref
#define GC_LOAD_WEAK zgc_load_weak_ref
#define GC_BEFORE_STORE zgc_record_store
#define GC_ENCODE(mutator, ref) ((void)(mutator), (ref).bits | zgc_colours.store_good)

#include <gclab/mutator.h>

/* These change only in a pause. Their type differs from gc_word, so that the compiler need not
 * reload them after a store to a slot. */
struct zgc_colours {
    unsigned long long load_bad;   /* the remap bits that are not good */
    unsigned long long store_good; /* the good remap bits and the current epoch */
};

extern GC_HIDDEN struct zgc_colours zgc_colours;

/* Relocates or remaps, and heals the slot. `mutator` is NULL for the marker. */
GC_COLD gc_ref zgc_load_ref_slow(gc_mutator *mutator, gc_slot slot, gc_word word);
GC_COLD void zgc_record_store_slow(gc_mutator *mutator, gc_slot slot, gc_word word);
gc_ref zgc_load_weak_ref(gc_mutator *mutator, gc_slot slot);

GC_INLINE gc_ref zgc_load_ref(gc_mutator *mutator, gc_slot slot)
{
    gc_word word = gc_slot_word(slot);
    if (GC_UNLIKELY(word & zgc_colours.load_bad) && !(mutator && GC_FAULT("no-load-barrier")))
        return zgc_load_ref_slow(mutator, slot, word);
    /* Without the empty asm, the compiler shifts and masks `word` instead of using one scaled
     * addressing mode. */
    gc_ref object = gc_word_ref(word);
    __asm__("" : "+r"(object.bits));
    return object;
}

/* Only the first store to a slot in an epoch must be logged and remembered. */
GC_INLINE void zgc_record_store(gc_mutator *mutator, gc_slot slot)
{
    gc_word word = gc_slot_word(slot);
    if (GC_UNLIKELY((word ^ zgc_colours.store_good) >> 32))
        zgc_record_store_slow(mutator, slot, word);
}

#endif
