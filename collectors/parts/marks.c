#include "marks.h"

void gc_marks_init(struct gc_marks *marks, gc_heap *heap)
{
    marks->words = gc_table_new(heap, GC_MARK_WORD_SHIFT, sizeof *marks->words);
    marks->spanning_objects = gc_table_new(heap, GC_CHUNK_SHIFT, sizeof *marks->spanning_objects);
}

void gc_mark_object_tail(const struct gc_marks *marks, gc_ref object, size_t bytes,
                         bool is_parallel)
{
    uintptr_t start = gc_address(object);
    uintptr_t last_granule = start + bytes - GC_GRANULE;
    uint64_t *word = gc_marks_get_word(marks, start);
    while (++word < gc_marks_get_word(marks, last_granule))
        __atomic_store_n(word, UINT64_MAX, __ATOMIC_RELAXED);
    gc_marks_set_bits(word, UINT64_MAX >> (63 - gc_marks_get_bit_index(last_granule)), is_parallel);

    size_t chunk = gc_table_get_index(start, GC_CHUNK_SHIFT);
    while (++chunk <= gc_table_get_index(last_granule, GC_CHUNK_SHIFT))
        marks->spanning_objects[chunk] = gc_compress(object);
}

static bool is_word_aligned(struct gc_span span)
{
    return (span.start | span.end) % (1 << GC_MARK_WORD_SHIFT) == 0;
}

size_t gc_marks_count_live_bytes(const struct gc_marks *marks, struct gc_span span)
{
    GC_ASSERT(is_word_aligned(span));
    size_t granule_count = 0;
    for (uint64_t *word = gc_marks_get_word(marks, span.start);
         word < gc_marks_get_word(marks, span.end); word++)
        granule_count += (size_t)__builtin_popcountll(*word);
    return granule_count * GC_GRANULE;
}

void gc_marks_clear_span(const struct gc_marks *marks, struct gc_span span)
{
    GC_ASSERT(is_word_aligned(span));
    memset(gc_marks_get_word(marks, span.start), 0,
           (gc_span_get_bytes(span) >> GC_MARK_WORD_SHIFT) * sizeof *marks->words);
    for (uintptr_t chunk = gc_align_up(span.start, GC_CHUNK_BYTES); chunk < span.end;
         chunk += GC_CHUNK_BYTES)
        marks->spanning_objects[gc_table_get_index(chunk, GC_CHUNK_SHIFT)] = 0;
}

const char *gc_marks_check_clear(const struct gc_marks *marks, const gc_heap *heap)
{
    struct gc_span heap_span = gc_heap_span(heap);
    return gc_marks_find_bit(marks, heap_span, true) == heap_span.end
               ? NULL
               : "the mark bitmap is not clear between collections";
}
