/* The mark bitmap: a bit for each granule, set for the whole extent of a live object. Live bytes
 * are therefore a population count and free space is a run of zeros, so neither requires reading
 * the heap. Threads may mark concurrently if they pass `is_parallel`. Counting and clearing need
 * exclusive access to their span. */
#ifndef GCLAB_PARTS_MARKS_H
#define GCLAB_PARTS_MARKS_H

#include <gclab/collector.h>

/* A chunk is the unit of parallel work on the bitmap, and the unit in which compaction packs. */
#ifndef GC_CHUNK_SHIFT
#define GC_CHUNK_SHIFT 15
#endif

enum {
    GC_MARK_WORD_SHIFT = GC_GRANULE_SHIFT + 6, /* a word covers 512 bytes */
    GC_CHUNK_BYTES = 1 << GC_CHUNK_SHIFT,
};

struct gc_marks {
    uint64_t *words;
    /* By chunk: the marked object that extends into it from an earlier chunk, or 0. This lets an
     * iteration over marked objects start at any chunk. */
    uint32_t *spanning_objects;
};

void gc_marks_init(struct gc_marks *marks, gc_heap *heap);

GC_INLINE uint64_t *gc_marks_get_word(const struct gc_marks *marks, uintptr_t address)
{
    return &marks->words[gc_table_get_index(address, GC_MARK_WORD_SHIFT)];
}

GC_INLINE unsigned gc_marks_get_bit_index(uintptr_t address)
{
    return address >> GC_GRANULE_SHIFT & 63;
}

GC_INLINE bool gc_is_marked(const struct gc_marks *marks, gc_ref object)
{
    uintptr_t address = gc_address(object);
    return __atomic_load_n(gc_marks_get_word(marks, address), __ATOMIC_RELAXED) >>
               gc_marks_get_bit_index(address) &
           1;
}

/* Returns the previous value of `*word`. Every access to the bitmap is relaxed: a mark publishes no
 * data, and the end of the gang's job orders the marks before their use. */
GC_INLINE uint64_t gc_marks_set_bits(uint64_t *word, uint64_t bits, bool is_parallel)
{
    if (is_parallel)
        return __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
    uint64_t previous_bits = __atomic_load_n(word, __ATOMIC_RELAXED);
    __atomic_store_n(word, previous_bits | bits, __ATOMIC_RELAXED);
    return previous_bits;
}

/* Marks the part of the object beyond its first bitmap word. */
void gc_mark_object_tail(const struct gc_marks *marks, gc_ref object, size_t bytes,
                         bool is_parallel);

/* Returns true if `object` was newly marked. */
GC_INLINE bool gc_mark_object(const struct gc_marks *marks, gc_ref object, size_t bytes,
                              bool is_parallel)
{
    GC_ASSERT_SLOW(bytes >= GC_GRANULE && bytes % GC_GRANULE == 0);
    uintptr_t address = gc_address(object);
    unsigned first_bit = gc_marks_get_bit_index(address);
    size_t end_bit = first_bit + (bytes >> GC_GRANULE_SHIFT);
    uint64_t bits = UINT64_MAX << first_bit & UINT64_MAX >> (64 - GC_MIN(end_bit, 64));
    if (gc_marks_set_bits(gc_marks_get_word(marks, address), bits, is_parallel) & bits)
        return false;
    if (GC_UNLIKELY(end_bit > 64))
        gc_mark_object_tail(marks, object, bytes, is_parallel);
    return true;
}

/* Returns the first address in `span` whose bit equals `marked`, or `span.end`. */
GC_INLINE uintptr_t gc_marks_find_bit(const struct gc_marks *marks, struct gc_span span,
                                      bool marked)
{
    for (uintptr_t address = span.start; address < span.end;) {
        uint64_t word = __atomic_load_n(gc_marks_get_word(marks, address), __ATOMIC_RELAXED);
        word = (marked ? word : ~word) >> gc_marks_get_bit_index(address);
        if (word)
            return GC_MIN(address + (uintptr_t)__builtin_ctzll(word) * GC_GRANULE, span.end);
        address = gc_align_up(address + 1, 1 << GC_MARK_WORD_SHIFT);
    }
    return span.end;
}

/* For these two, both ends of `span` must be aligned to the 512 bytes that a bitmap word covers. */
size_t gc_marks_count_live_bytes(const struct gc_marks *marks, struct gc_span span);
void gc_marks_clear_span(const struct gc_marks *marks, struct gc_span span);

/* For the verifier, between collections. */
const char *gc_marks_check_clear(const struct gc_marks *marks, const gc_heap *heap);

#endif
