/* A table of weak references, in `kept`, whose values are recomputed when they have been cleared.
 * A value follows from its key, so the checksum does not show when that happened. The values used
 * last are also held strongly, in `kept_too`. */
#include "arrays.h"

enum { KEYS, BYTES, HELD };
enum { ROUND_OPERATIONS = 1000 };

static const gc_type VALUE = {.refs = 1, .u32s = 1}; /* payload; key */

/* Null on a miss. */
GC_INLINE gc_ref look_up_value(struct instance *instance, uint32_t key)
{
    gc_ref weak = table_get(instance, instance->kept, key);
    return gc_is_null(weak) ? GC_NULL : gc_weak_get(instance->mutator, weak);
}

GC_INLINE gc_ref compute_value(struct instance *instance, uint32_t key)
{
    gc_mutator *mutator = instance->mutator;
    gc_ref payload = must(gc_new_bytes(mutator, instance->params[BYTES], (uint8_t)key));
    gc_root value = gc_root_push(mutator, must(gc_new(mutator, &VALUE, &payload)));
    *gc_u32(gc_root_get(value), &VALUE, 0) = key;
    gc_ref weak = must(gc_new_weak(mutator, gc_root_get(value)));
    gc_store(mutator, table_get_slot(instance->kept, key), weak);
    return gc_root_pop(mutator, value);
}

GC_INLINE void retain_value(struct instance *instance, gc_ref value)
{
    gc_slot slot = table_get_slot(instance->kept_too, instance->serial++ % instance->params[HELD]);
    gc_ref oldest = gc_load(instance->mutator, slot);
    /* It has been strongly reachable all along, so its weak reference must still refer to it. */
    if (!gc_is_null(oldest))
        mix(instance, gc_same(look_up_value(instance, *gc_u32(oldest, &VALUE, 0)), oldest));
    gc_store(instance->mutator, slot, value);
}

static void set_up_instance(struct instance *instance)
{
    table_new(instance, instance->kept, instance->params[KEYS]);
    table_new(instance, instance->kept_too, instance->params[HELD]);
}

GC_INLINE void serve_request(struct instance *instance)
{
    gc_poll(instance->mutator); /* a hit does not allocate */
    uint32_t key = (uint32_t)draw_skewed_below(instance, instance->params[KEYS]);
    gc_ref value = look_up_value(instance, key);
    if (gc_is_null(value))
        value = compute_value(instance, key);
    mix(instance,
        *gc_u32(value, &VALUE, 0) + compute_digest(gc_load(instance->mutator, gc_field(value, 0))));
    retain_value(instance, value);
}

static uint64_t run_round(struct instance *instance)
{
    for (unsigned i = 0; i < ROUND_OPERATIONS; i++)
        serve_request(instance);
    return ROUND_OPERATIONS;
}

WORKLOAD(.name = "weak-cache", .version = 1,
         .summary = "weak references: a cache whose values are cleared, revived and made again",
         .heap_bytes = 128 * GC_MIB, .needs = GC_TRACES,
         .params = {{"keys", 500000, 1, GC_ARRAY_MAX_LENGTH, "the slots in the cache"},
                    {"bytes", 512, 1, GC_ARRAY_MAX_LENGTH, "the payload of a value"},
                    {"held", 10000, 1, GC_ARRAY_MAX_LENGTH,
                     "the latest results that are held strongly"}},
         .known = {.params = {{"keys", 80000}, {"held", 2000}},
                   .rounds = 200,
                   .heap_bytes = 24 * GC_MIB,
                   .ops = 200000,
                   .checksum = 0xd99cd96862990bce},
         .set_up = set_up_instance, .round = run_round, .operate = serve_request)
