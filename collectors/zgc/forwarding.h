/* The forwarding table of a relocated page. It is outside the heap, so the page can be reused as
 * soon as its last object has moved. It holds a copy of the page's marks, and the number of marks
 * before an object is the index of that object's entry. Any running thread may use it. */
#ifndef GCLAB_ZGC_FORWARDING_H
#define GCLAB_ZGC_FORWARDING_H

#include <gclab/runtime/assert.h>
#include <parts/marks.h>
#include <parts/regions.h>

struct zgc_forwarding {
    struct gc_span page;
    struct gc_region *region;
    enum zgc_generation generation;
    unsigned target_age;
    enum zgc_size_class size_class;
    bool is_complete; /* a worker has visited every object */
    size_t table_bytes;
    _Atomic unsigned retain_count; /* mutators that are copying from the page, plus ZGC_CLAIMED */
    _Atomic uint32_t *entries;     /* compressed references; 0 until the object is relocated */
    struct zgc_forwarding_block {
        uint64_t marks;
        uint32_t first_entry_index;
    } blocks[]; /* one for each word of the page's marks */
};

enum { ZGC_CLAIMED = 1 << 30 };

struct zgc_forwarding *zgc_forwarding_new(gc_heap *heap, const struct gc_marks *marks,
                                          struct gc_region *region);
void zgc_forwarding_free(gc_heap *heap, struct zgc_forwarding *forwarding);

GC_INLINE const struct zgc_forwarding_block *
zgc_forwarding_get_block(const struct zgc_forwarding *forwarding, gc_ref object)
{
    GC_ASSERT_SLOW(gc_span_contains(forwarding->page, gc_address(object)));
    return &forwarding->blocks[(gc_address(object) - forwarding->page.start) >> GC_MARK_WORD_SHIFT];
}

GC_INLINE _Atomic uint32_t *zgc_forwarding_get_entry(const struct zgc_forwarding *forwarding,
                                                     gc_ref object)
{
    unsigned bit_index = gc_marks_get_bit_index(gc_address(object));
    const struct zgc_forwarding_block *block = zgc_forwarding_get_block(forwarding, object);
    GC_ASSERT_SLOW(block->marks >> bit_index & 1);
    uint32_t rank = (uint32_t)__builtin_popcountll(block->marks & ~(UINT64_MAX << bit_index));
    return &forwarding->entries[block->first_entry_index + rank];
}

/* Returns null if `object` has not been relocated yet. */
GC_INLINE gc_ref zgc_forwarding_get_forwardee(const struct zgc_forwarding *forwarding,
                                              gc_ref object)
{
    return gc_expand(*zgc_forwarding_get_entry(forwarding, object));
}

/* A mutator may read the page only between these two calls. Retaining returns false once a worker
 * has claimed the page, to free it or to compact it in place. */
bool zgc_forwarding_retain_page(struct zgc_forwarding *forwarding);
void zgc_forwarding_release_page(struct zgc_forwarding *forwarding);

/* Waits until every mutator that retained the page has released it. */
void zgc_forwarding_claim_page(struct zgc_forwarding *forwarding);

#endif
