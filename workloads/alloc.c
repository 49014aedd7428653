/* The published comparison: nothing but allocating the smallest object. */
#include "workload.h"

enum { ROUND_OPERATIONS = 1000000 };

static const gc_type BOX = {.u32s = 1};

static uint64_t run_round(struct instance *instance)
{
    gc_local local = gc_local_begin(instance->mutator);
    for (unsigned i = 0; i < ROUND_OPERATIONS; i++) {
        gc_ref box = must(gc_local_new(&local, &BOX, NULL));
        *gc_u32(box, &BOX, 0) = 12;
        sink(box, &BOX);
        gc_release(local.mutator, box);
    }
    gc_local_end(&local);
    return ROUND_OPERATIONS;
}

WORKLOAD(.name = "alloc", .version = 1,
         .summary = "the allocation fast path: tiny objects that die at once",
         .heap_bytes = 8 * GC_GIB,
         .known = {.rounds = 3, .heap_bytes = 16 * GC_MIB, .ops = 3000000, .checksum = 0},
         .round = run_round)
