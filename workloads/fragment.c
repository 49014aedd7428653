/* Phases that each fill memory with arrays of one size, twice that of the phase before. Evenly
 * spaced survivors outlive their phase, and leave holes that later sizes do not fit.
 *
 * `kept` has a table of survivors for each size, and `kept_too` the rest of the current phase. */
#include "arrays.h"

enum { PHASE, STRIDE };
enum {
    SIZE_CLASS_COUNT = 8,
    SMALLEST_BYTES = 64,
    OPERATION_BYTES = SMALLEST_BYTES << (SIZE_CLASS_COUNT - 1)
};
enum { ROUND_OPERATIONS = 100 };

static size_t count_arrays_per_operation(size_t size_class)
{
    return OPERATION_BYTES / SMALLEST_BYTES >> size_class;
}

static size_t count_arrays_per_phase(const struct instance *instance, size_t size_class)
{
    return instance->params[PHASE] * count_arrays_per_operation(size_class);
}

static void mix_if_present(struct instance *instance, gc_slot slot)
{
    gc_ref array = gc_load(instance->mutator, slot);
    if (!gc_is_null(array))
        mix(instance, compute_digest(array));
}

static void add_array(struct instance *instance, size_t size_class, size_t index)
{
    gc_ref array = new_random_bytes(instance, (size_t)SMALLEST_BYTES << size_class);
    uint64_t stride = instance->params[STRIDE];
    gc_slot slot = index % stride ? table_get_slot(instance->kept_too, index)
                                  : gc_element(table_get(instance, instance->kept, size_class),
                                               index / stride);
    mix_if_present(instance, slot);
    gc_replace_tree(instance->mutator, slot, array);
}

GC_INLINE void serve_request(struct instance *instance)
{
    size_t size_class = instance->serial / instance->params[PHASE] % SIZE_CLASS_COUNT;
    size_t first =
        instance->serial++ % instance->params[PHASE] * count_arrays_per_operation(size_class);
    if (first == 0) {
        gc_release_tree(instance->mutator, gc_root_get(instance->kept_too));
        gc_root_set(instance->kept_too, GC_NULL);
        table_new(instance, instance->kept_too, count_arrays_per_phase(instance, size_class));
    }
    size_t end = first + count_arrays_per_operation(size_class);
    for (size_t i = first; i < end; i++)
        add_array(instance, size_class, i);
    mix_if_present(instance, table_get_slot(instance->kept_too, below(instance, end)));
}

static void set_up_instance(struct instance *instance)
{
    table_new(instance, instance->kept, SIZE_CLASS_COUNT);
    for (size_t size_class = 0; size_class < SIZE_CLASS_COUNT; size_class++) {
        size_t count =
            (count_arrays_per_phase(instance, size_class) - 1) / instance->params[STRIDE] + 1;
        gc_ref survivors = must(gc_new_array(instance->mutator, count));
        gc_store(instance->mutator, table_get_slot(instance->kept, size_class), survivors);
    }
}

static uint64_t run_round(struct instance *instance)
{
    for (unsigned i = 0; i < ROUND_OPERATIONS; i++)
        serve_request(instance);
    return ROUND_OPERATIONS;
}

WORKLOAD(.name = "fragment", .version = 1,
         .summary = "fragmentation: object sizes shift while scattered survivors stay",
         .heap_bytes = 192 * GC_MIB,
         .params = {{"phase", 4096, 1, 1 << 23,
                     "the operations, of 8 KiB each, until the size shifts"},
                    {"stride", 8, 1, 1 << 30, "one array in this many outlives its phase"}},
         .known = {.params = {{"phase", 400}},
                   .rounds = 100,
                   .heap_bytes = 24 * GC_MIB,
                   .ops = 10000,
                   .checksum = 0xca2ef4bf8ed147cc},
         .set_up = set_up_instance, .round = run_round, .operate = serve_request)
