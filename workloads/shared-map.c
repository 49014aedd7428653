/* One map of counters for all threads. A bucket is an immutable chain: an update copies it as far
 * as its key, and swaps the copy in. Additions commute, so the final contents do not depend on the
 * interleaving. No thread knows when the others have stopped reading a replaced chain, so none can
 * free it. */
#include "arrays.h"

enum { BUCKETS, CHAIN, SKEW };
enum { KEY, TOTAL };
enum { ROUND_OPERATIONS = 1000 };

static const gc_type COUNTER = {.refs = 1, .u64s = 2}; /* the rest of the chain; key, total */

GC_INLINE gc_ref new_counter(gc_mutator *mutator, uint64_t key, uint64_t total, gc_ref rest)
{
    gc_ref counter = must(gc_new(mutator, &COUNTER, &rest));
    *gc_u64(counter, &COUNTER, KEY) = key;
    *gc_u64(counter, &COUNTER, TOTAL) = total;
    return counter;
}

static void create_shared_map(struct instance *instance)
{
    gc_mutator *mutator = instance->mutator;
    if (!gc_global_new(mutator, &instance->team->shared))
        workload_out_of_memory();
    table_new(instance, instance->kept, instance->params[BUCKETS]);
    for (size_t bucket = 0; bucket < instance->params[BUCKETS]; bucket++) {
        gc_ref chain = GC_NULL;
        for (uint64_t i = 0; i < instance->params[CHAIN]; i++)
            chain = new_counter(mutator, bucket * instance->params[CHAIN] + i, 0, chain);
        gc_store(mutator, table_get_slot(instance->kept, bucket), chain);
    }
    gc_store(mutator, gc_global_slot(mutator, instance->team->shared), gc_root_get(instance->kept));
}

static void set_up_instance(struct instance *instance)
{
    gc_slot shared = gc_global_slot(instance->mutator, instance->team->shared);
    gc_root_set(instance->kept, gc_load(instance->mutator, shared));
}

static gc_ref copy_chain_adding(gc_mutator *mutator, gc_ref chain, uint64_t key, uint64_t amount)
{
    uint64_t first_key = *gc_u64(chain, &COUNTER, KEY);
    uint64_t total = *gc_u64(chain, &COUNTER, TOTAL);
    gc_ref rest = gc_load(mutator, gc_field(chain, 0));
    if (first_key == key)
        return new_counter(mutator, key, total + amount, rest);
    return new_counter(mutator, first_key, total, copy_chain_adding(mutator, rest, key, amount));
}

GC_INLINE bool try_add_amount(struct instance *instance, size_t bucket, uint64_t key,
                              uint64_t amount)
{
    gc_mutator *mutator = instance->mutator;
    gc_root expected = gc_root_push(mutator, table_get(instance, instance->kept, bucket));
    gc_ref copy = copy_chain_adding(mutator, gc_root_get(expected), key, amount);
    return gc_compare_and_swap(mutator, table_get_slot(instance->kept, bucket),
                               gc_root_pop(mutator, expected), copy);
}

GC_INLINE void serve_request(struct instance *instance)
{
    size_t bucket = below(instance, instance->params[BUCKETS]);
    bucket >>= below(instance, instance->params[SKEW] + 1);
    uint64_t key = bucket * instance->params[CHAIN] + below(instance, instance->params[CHAIN]);
    uint64_t amount = next(instance);
    while (!try_add_amount(instance, bucket, key, amount))
        continue;
}

static uint64_t run_round(struct instance *instance)
{
    for (unsigned i = 0; i < ROUND_OPERATIONS; i++)
        serve_request(instance);
    return ROUND_OPERATIONS;
}

static void finish_instance(struct instance *instance)
{
    gc_mutator *mutator = instance->mutator;
    if (instance->thread != 0)
        return;
    for (size_t bucket = 0; bucket < instance->params[BUCKETS]; bucket++) {
        gc_poll(mutator);
        for (gc_ref counter = table_get(instance, instance->kept, bucket); !gc_is_null(counter);
             counter = gc_load(mutator, gc_field(counter, 0)))
            mix(instance, *gc_u64(counter, &COUNTER, KEY) + *gc_u64(counter, &COUNTER, TOTAL));
    }
    gc_global_free(mutator, instance->team->shared);
}

WORKLOAD(.name = "shared-map", .version = 1,
         .summary = "compare-and-swap on references: all threads update one lock-free map",
         .heap_bytes = 128 * GC_MIB, .needs = GC_TRACES,
         .params = {{"buckets", 65536, 1, GC_ARRAY_MAX_LENGTH, "the buckets in the map"},
                    {"chain", 4, 1, 256, "the counters in a bucket"},
                    {"skew", 16, 0, 31,
                     "how much the updates favour the first buckets; 0 is evenly"}},
         .known = {.params = {{"buckets", 16384}},
                   .rounds = 500,
                   .heap_bytes = 16 * GC_MIB,
                   .ops = 500000,
                   .checksum = 0x1f9285552d32c54d},
         .prepare = create_shared_map, .set_up = set_up_instance, .round = run_round,
         .operate = serve_request, .finish = finish_instance)
