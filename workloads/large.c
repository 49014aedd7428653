/* Bursts of arrays that are too large for an allocation buffer or a region. One of each burst is
 * retained, in `kept`, so that the free memory does not remain contiguous. */
#include "arrays.h"

enum { KIB, BURST, RETAINED };

/* Both ends are marked, which detects a misplaced or overlapping array at no cost in bandwidth. */
static gc_ref new_large_array(struct instance *instance)
{
    size_t max_length = instance->params[KIB] * GC_KIB;
    size_t length = max_length - below(instance, max_length / 2);
    gc_ref array = must(gc_new_bytes(instance->mutator, length, 0));
    uint8_t *bytes = gc_bytes(array);
    bytes[0] = (uint8_t)next(instance);
    bytes[length - 1] = (uint8_t)next(instance);
    return array;
}

static void mix_array(struct instance *instance, gc_ref array)
{
    const uint8_t *bytes = gc_bytes(array);
    mix(instance, compute_digest(array) + bytes[0] + bytes[below(instance, gc_length(array))]);
}

static void fill_table(struct instance *instance, gc_root table, size_t count)
{
    table_new(instance, table, count);
    for (size_t i = 0; i < count; i++) {
        gc_ref array = new_large_array(instance);
        gc_store(instance->mutator, table_get_slot(table, i), array);
    }
}

static void set_up_instance(struct instance *instance)
{
    fill_table(instance, instance->kept, instance->params[RETAINED]);
}

static uint64_t run_round(struct instance *instance)
{
    gc_mutator *mutator = instance->mutator;
    gc_root burst = gc_root_push(mutator, GC_NULL);
    fill_table(instance, burst, instance->params[BURST]);

    gc_slot retained = table_draw_slot(instance, instance->kept);
    gc_ref evicted = gc_load(mutator, retained);
    gc_store(mutator, retained, table_get(instance, burst, 0));
    gc_store(mutator, table_get_slot(burst, 0), evicted);

    for (size_t i = 0; i < instance->params[BURST]; i++) {
        gc_poll(mutator);
        mix_array(instance, table_get(instance, burst, i));
    }
    gc_release_tree(mutator, gc_root_pop(mutator, burst));
    return instance->params[BURST];
}

WORKLOAD(.name = "large", .version = 1,
         .summary = "contiguous space and its prompt reuse: bursts of humongous arrays",
         .heap_bytes = 256 * GC_MIB,
         .params = {{"kib", 4096, 1, 1 << 20,
                     "the largest array, in KiB; the smallest is half that"},
                    {"burst", 4, 1, 1 << 20, "the arrays that are allocated together"},
                    {"retained", 16, 1, 1 << 20, "the arrays that outlive their bursts"}},
         .known = {.params = {{"kib", 2048}, {"burst", 3}, {"retained", 3}},
                   .rounds = 30,
                   .heap_bytes = 48 * GC_MIB,
                   .ops = 90,
                   .checksum = 0x9867ce3ce327c053},
         .set_up = set_up_instance, .round = run_round)
