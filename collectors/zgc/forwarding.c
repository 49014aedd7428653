#include "forwarding.h"

#include <stdlib.h>

struct zgc_forwarding *zgc_forwarding_new(gc_heap *heap, const struct gc_marks *marks,
                                          struct gc_region *region)
{
    struct gc_span page = gc_region_get_span(region);
    size_t block_count = gc_span_get_bytes(page) >> GC_MARK_WORD_SHIFT;
    /* ZGC marks only the first granule of an object. */
    size_t object_count = gc_marks_count_live_bytes(marks, page) / GC_GRANULE;
    GC_ASSERT(object_count > 0 && object_count <= region->live_bytes / GC_GRANULE);
    size_t table_bytes = sizeof(struct zgc_forwarding) +
                         block_count * sizeof(struct zgc_forwarding_block) +
                         (object_count + 1) * sizeof(uint32_t);
    struct zgc_forwarding *forwarding = gc_native_new(1, table_bytes);
    forwarding->page = page;
    forwarding->region = region;
    forwarding->table_bytes = table_bytes;
    forwarding->entries = (_Atomic uint32_t *)(forwarding->blocks + block_count);
    const uint64_t *words = gc_marks_get_word(marks, page.start);
    for (uint32_t i = 0, entry_index = 0; i < block_count;
         entry_index += (uint32_t)__builtin_popcountll(words[i++]))
        forwarding->blocks[i] = (struct zgc_forwarding_block){words[i], entry_index};
    heap->memory.metadata_bytes += table_bytes;
    return forwarding;
}

void zgc_forwarding_free(gc_heap *heap, struct zgc_forwarding *forwarding)
{
    GC_ASSERT(forwarding->is_complete && !(forwarding->retain_count & ~(unsigned)ZGC_CLAIMED));
    heap->memory.metadata_bytes -= forwarding->table_bytes;
    free(forwarding);
}

bool zgc_forwarding_retain_page(struct zgc_forwarding *forwarding)
{
    for (unsigned count = forwarding->retain_count; !(count & ZGC_CLAIMED);)
        if (atomic_compare_exchange_weak(&forwarding->retain_count, &count, count + 1))
            return true;
    return false;
}

void zgc_forwarding_release_page(struct zgc_forwarding *forwarding)
{
    GC_ASSERT_SLOW(forwarding->retain_count & ~(unsigned)ZGC_CLAIMED);
    forwarding->retain_count--;
}

void zgc_forwarding_claim_page(struct zgc_forwarding *forwarding)
{
    GC_ASSERT(!(forwarding->retain_count & ZGC_CLAIMED));
    forwarding->retain_count |= ZGC_CLAIMED;
    for (unsigned spin_count = 0; forwarding->retain_count != ZGC_CLAIMED;)
        gc_spin_once(&spin_count);
}
