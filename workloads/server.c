/* A model of a service. A request's objects die with it, or join the sessions in `kept_too`, or
 * join the resident data in `kept`. An insertion into either table evicts an object at random, so
 * the live size is steady and lifetimes there are distributed geometrically. */
#include "arrays.h"

enum { LIVE_MIB, MIN_BYTES, MAX_BYTES, OBJECTS, SURVIVE, SETTLE, LIFETIME };
enum { PAYLOAD, NEXT };
enum { PER_MILLE = 1000, ROUND_OPERATIONS = 100 };

/* What an object costs beyond its payload with 32-bit references. It is a constant so that every
 * collector gets the same number of objects. */
enum { OVERHEAD_BYTES = 32 };

static const gc_type OBJECT = {.refs = 2};

static uint64_t get_min_bytes(const uint64_t *params)
{
    return GC_MIN(params[MIN_BYTES], params[MAX_BYTES]);
}

static uint64_t get_range_bytes(const uint64_t *params)
{
    return GC_MAX(params[MIN_BYTES], params[MAX_BYTES]) - get_min_bytes(params);
}

GC_INLINE gc_ref new_object(struct instance *instance)
{
    size_t length = get_min_bytes(instance->params) +
                    draw_skewed_below(instance, get_range_bytes(instance->params) + 1);
    gc_ref payload = new_random_bytes(instance, length);
    return must(gc_new(instance->mutator, &OBJECT, (gc_ref[]){payload, GC_NULL}));
}

GC_INLINE void mix_payload(struct instance *instance, gc_ref object)
{
    mix(instance, compute_digest(gc_load(instance->mutator, gc_field(object, PAYLOAD))));
}

static void populate_table(struct instance *instance, gc_root table, size_t count)
{
    table_new(instance, table, GC_MAX(count, 1));
    for (size_t i = 0; i < table_get_length(table); i++) {
        gc_ref object = new_object(instance);
        gc_store(instance->mutator, table_get_slot(table, i), object);
    }
}

static void set_up_instance(struct instance *instance)
{
    const uint64_t *params = instance->params;
    uint64_t mean_bytes = OVERHEAD_BYTES + get_min_bytes(params) + get_range_bytes(params) / 4;
    populate_table(instance, instance->kept, params[LIVE_MIB] * GC_MIB / mean_bytes);
    /* Little's law: the population is the arrivals per request times the mean lifetime. */
    uint64_t session_ppm = params[SURVIVE] * (PER_MILLE - params[SETTLE]);
    populate_table(instance, instance->kept_too,
                   params[OBJECTS] * session_ppm * params[LIFETIME] / PER_MILLE / PER_MILLE);
}

GC_INLINE void retain_object(struct instance *instance, gc_ref object)
{
    bool is_resident = below(instance, PER_MILLE) < instance->params[SETTLE];
    gc_slot slot = table_draw_slot(instance, is_resident ? instance->kept : instance->kept_too);
    mix_payload(instance, gc_load(instance->mutator, slot));
    gc_replace_tree(instance->mutator, slot, object);
}

GC_INLINE void serve_request(struct instance *instance)
{
    gc_mutator *mutator = instance->mutator;
    mix_payload(instance, gc_load(mutator, table_draw_slot(instance, instance->kept)));
    gc_root temporaries = gc_root_push(mutator, GC_NULL);
    for (uint64_t i = 0; i < instance->params[OBJECTS]; i++) {
        gc_ref object = new_object(instance);
        if (below(instance, PER_MILLE) < instance->params[SURVIVE]) {
            retain_object(instance, object);
        } else {
            gc_init(mutator, gc_field(object, NEXT), gc_root_get(temporaries));
            gc_root_set(temporaries, object);
        }
    }
    for (gc_ref object = gc_root_get(temporaries); !gc_is_null(object);
         object = gc_poll_with(mutator, gc_load(mutator, gc_field(object, NEXT))))
        mix_payload(instance, object);
    gc_release_tree(mutator, gc_root_pop(mutator, temporaries));
}

static uint64_t run_round(struct instance *instance)
{
    for (unsigned i = 0; i < ROUND_OPERATIONS; i++)
        serve_request(instance);
    return ROUND_OPERATIONS;
}

/* The bounds keep both tables within the length of an array. */
WORKLOAD(.name = "server", .version = 1,
         .summary = "your own service: requests with a set live size, object sizes and lifetimes",
         .heap_bytes = 256 * GC_MIB,
         .params =
             {{"live_mib", 64, 0, 1 << 15, "the resident data, in MiB"},
              {"min_bytes", 16, 1, 1 << 26, "one end of the range of payloads"},
              {"max_bytes", 512, 1, 1 << 26, "the other end; small payloads are the commonest"},
              {"objects", 32, 1, 4096, "the objects that a request allocates"},
              {"survive", 100, 0, PER_MILLE, "of 1000 objects, those that outlive their request"},
              {"settle", 100, 0, PER_MILLE,
               "of 1000 survivors, those that become resident; the rest are sessions"},
              {"lifetime", 5000, 1, 500000, "the mean life of a session object, in requests"}},
         .known = {.params = {{"live_mib", 4}, {"lifetime", 1000}},
                   .rounds = 150,
                   .heap_bytes = 24 * GC_MIB,
                   .ops = 15000,
                   .checksum = 0x4b2d9efdf8e5ad14},
         .set_up = set_up_instance, .round = run_round, .operate = serve_request)
