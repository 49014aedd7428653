/* A large table whose entries are replaced at random, with a little garbage for each request. */
#include "workload.h"

enum { ENTRIES, BYTES, TEMPORARIES };
enum { ROUND_OPERATIONS = 1000 };

static const gc_type ENTRY = {.tag = 1, .refs = 1, .u64s = 1}; /* payload; key */
static const gc_type CELL = {.tag = 2, .refs = 1, .u64s = 1};  /* next; value */

GC_INLINE gc_ref new_entry(struct instance *instance)
{
    uint64_t key = instance->serial++;
    gc_ref payload = must(gc_new_bytes(instance->mutator, instance->params[BYTES], 0));
    *(uint8_t *)gc_bytes(payload) = (uint8_t)key;
    gc_ref entry = must(gc_new(instance->mutator, &ENTRY, &payload));
    *gc_u64(entry, &ENTRY, 0) = key;
    return entry;
}

GC_INLINE void replace_entry(struct instance *instance, size_t index)
{
    gc_ref entry = new_entry(instance);
    gc_replace_tree(instance->mutator, gc_element(gc_root_get(instance->kept), index), entry);
}

static void set_up_instance(struct instance *instance)
{
    gc_root_set(instance->kept, must(gc_new_array(instance->mutator, instance->params[ENTRIES])));
    for (size_t i = 0; i < instance->params[ENTRIES]; i++)
        replace_entry(instance, i);
}

GC_INLINE uint64_t sum_temporaries(gc_mutator *mutator, uint64_t first, uint64_t count)
{
    gc_ref list = GC_NULL;
    gc_local local = gc_local_begin(mutator);
    for (uint64_t i = 0; i < count; i++) {
        list = must(gc_local_new(&local, &CELL, (gc_ref[]){list}));
        *gc_u64(list, &CELL, 0) = first + i;
    }
    gc_local_end(&local);

    uint64_t sum = 0;
    while (!gc_is_null(list)) {
        gc_ref cell = list;
        sum += *gc_u64(cell, &CELL, 0);
        list = gc_load(mutator, gc_field(cell, 0));
        gc_release(mutator, cell);
        list = gc_poll_with(mutator, list);
    }
    return sum;
}

GC_INLINE void serve_request(struct instance *instance)
{
    gc_mutator *mutator = instance->mutator;
    size_t index = below(instance, instance->params[ENTRIES]);
    gc_ref entry = gc_load(mutator, gc_element(gc_root_get(instance->kept), index));
    uint64_t sum =
        *gc_u64(entry, &ENTRY, 0) + *(uint8_t *)gc_bytes(gc_load(mutator, gc_field(entry, 0)));
    mix(instance, sum + sum_temporaries(mutator, instance->serial, instance->params[TEMPORARIES]));
    replace_entry(instance, index);
}

static uint64_t run_round(struct instance *instance)
{
    for (unsigned i = 0; i < ROUND_OPERATIONS; i++)
        serve_request(instance);
    return ROUND_OPERATIONS;
}

WORKLOAD(.name = "cache", .version = 1,
         .summary = "a large live set, old-to-young references and random deaths in old space",
         .heap_bytes = GC_GIB,
         .params = {{"entries", 2000000, 1, GC_ARRAY_MAX_LENGTH, "the entries in the table"},
                    {"bytes", 96, 1, GC_ARRAY_MAX_LENGTH, "the payload of an entry"},
                    {"temporaries", 8, 0, GC_ARRAY_MAX_LENGTH,
                     "the short-lived cells of an operation"}},
         .known = {.params = {{"entries", 50000}},
                   .rounds = 500,
                   .heap_bytes = 32 * GC_MIB,
                   .ops = 500000,
                   .checksum = 0x60c28d8d04320610},
         .set_up = set_up_instance, .round = run_round, .operate = serve_request)
