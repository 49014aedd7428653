/* An upper bound on the allocation rate: a loop that only stores to the heap, 8 bytes per
 * operation. */
#include "runner/trial/registry.h"

enum { ROUND_WORDS = 1000000, LINE_WORDS = 8 };

static uint64_t run_round(struct instance *instance)
{
    gc_ref block = must(gc_new_array_of(instance->mutator, GC_BYTES,
                                        (ROUND_WORDS + LINE_WORDS) * sizeof(uint64_t), NULL));
    /* A vector store that crosses a cache line is slower. */
    uint64_t *words =
        (uint64_t *)gc_align_up((uintptr_t)gc_bytes(block), LINE_WORDS * sizeof *words);
    for (uint64_t *line = words; line < words + ROUND_WORDS; line += LINE_WORDS) {
        __builtin_prefetch((void *)((uintptr_t)line + GC_ALLOCATION_PREFETCH_BYTES), 1);
        for (size_t i = 0; i < LINE_WORDS; i++)
            line[i] = 12;
    }
    __asm__ volatile("" : : "r"(words) : "memory");
    gc_release(instance->mutator, block);
    return ROUND_WORDS;
}

const struct workload BARE_STORES = {.name = "bare stores", .round = run_round};
