/* The definition of a workload, and the helpers that all workloads share. A workload sees only the
 * public heap interface. Each mutator thread runs an instance of its own. */
#ifndef GCLAB_WORKLOAD_H
#define GCLAB_WORKLOAD_H

#include <gclab/heap.h>

enum { WORKLOAD_MAX_PARAMS = 8 };

struct workload_param {
    const char *name;
    uint64_t initial, min, max;
    const char *help;
};

/* A short run on one thread with the default seed, and the result that it must produce on every
 * collector. */
struct known_answer {
    struct {
        const char *name;
        uint64_t value;
    } params[WORKLOAD_MAX_PARAMS]; /* those that differ from their defaults */
    uint64_t rounds;
    /* A heap in which a collector that reclaims completes, but has to collect if the rounds
     * allocate. One that does not reclaim needs KNOWN_ANSWER_MAX_BYTES. */
    uint64_t heap_bytes;
    uint64_t ops, checksum;
};

#define KNOWN_ANSWER_MAX_BYTES (256 * GC_MIB)

/* The state that the instances of one trial share. */
struct team {
    unsigned threads;
    gc_global shared; /* set by workload.prepare */
};

struct instance {
    gc_mutator *mutator;
    struct team *team;
    unsigned thread;                      /* from 0 */
    uint64_t params[WORKLOAD_MAX_PARAMS]; /* in the workload's order */
    uint64_t state;                       /* of the generator: initially `seed` plus the thread */
    uint64_t checksum;
    /* The workload's own state between rounds; initially null and zero. */
    gc_root kept, kept_too;
    uint64_t serial;
};

struct workload {
    const char *name;
    unsigned version;    /* changes when results stop being comparable */
    const char *summary; /* what it stresses */
    uint64_t heap_bytes; /* the default heap */
    unsigned needs;      /* capabilities */
    struct workload_param params[WORKLOAD_MAX_PARAMS]; /* besides `seed` */
    struct known_answer known;
    /* Optional. On thread 0, before any set-up. */
    void (*prepare)(struct instance *instance);
    void (*set_up)(struct instance *instance); /* optional */
    /* Returns the number of operations. */
    uint64_t (*round)(struct instance *instance);
    /* One operation of a round, if those are requests that can arrive at a rate; else NULL. */
    void (*operate)(struct instance *instance);
    /* Optional. After it, the trees in `kept` and `kept_too` are released. */
    void (*finish)(struct instance *instance);
    struct workload *next;
};

void workload_register(struct workload *workload);

/* Defines this file's workload: WORKLOAD(.name = "alloc", ...) */
#define WORKLOAD(...)                                                \
    __attribute__((constructor)) static void register_workload(void) \
    {                                                                \
        static struct workload workload = {__VA_ARGS__};             \
        workload_register(&workload);                                \
    }

/* Ends the trial on the calling thread, with the status out-of-memory. */
_Noreturn void workload_out_of_memory(void) __attribute__((cold));

/* Wraps every allocation. */
GC_INLINE gc_ref must(gc_ref allocated)
{
    if (GC_UNLIKELY(gc_is_null(allocated)))
        workload_out_of_memory();
    return allocated;
}

/* Makes the compiler assume that `object` is read, so that its stores are not optimised away. */
GC_INLINE void sink(gc_ref object, const gc_type *type)
{
    __asm__ volatile("" : : "m"(*(const char(*)[gc_type_bytes(type)])gc_address(object)));
}

/* Draws 31 random bits. */
GC_INLINE uint64_t next(struct instance *instance)
{
    instance->state =
        instance->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return instance->state >> 33;
}

/* Draws a number in [0, `bound`). */
GC_INLINE uint64_t below(struct instance *instance, uint64_t bound)
{
    return next(instance) * bound >> 31;
}

/* Adds `value` to the checksum. */
GC_INLINE void mix(struct instance *instance, uint64_t value)
{
    instance->checksum = instance->checksum * 31 + value;
}

#endif
