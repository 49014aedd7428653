/* A heap of two contiguous generations: a young generation that is scavenged, and an old generation
 * below it that a full collection compacts. This part is the allocation slow path and the sequence
 * of each collection; policies/generational.h makes its decisions.
 *
 * A full collection slides all live objects to the bottom of the heap and then sets the boundary.
 * The young generation shrinks if the live objects exceed the old generation's share, so every live
 * set that fits the heap can run. Sizes and the policy's state change only in a pause. */
#ifndef GCLAB_PARTS_GENERATIONS_H
#define GCLAB_PARTS_GENERATIONS_H

#include "compactor.h"
#include "sizing.h"
#include "young.h"

#include <policies/generational.h>

#define GC_GENERATION_FLAGS                                                 \
    &GC_XMN, &GC_NEW_RATIO, &GC_SURVIVOR_RATIO, &GC_MAX_TENURING_THRESHOLD, \
        &GC_TARGET_SURVIVOR_RATIO, &GC_MARK_STACK_SIZE_MAX

/* The interface of the old generation; `self` is `tenured.self`. Mutators also call
 * `tenured.allocate`, for pretenured objects. */
struct gc_old_generation {
    struct gc_tenured_space tenured;
    size_t (*get_used_bytes)(void *self);
    /* Returns the end of its objects. Any gap below that address contains a filler. */
    uintptr_t (*get_top)(void *self);
    /* Makes `bounds` its extent, of which the first `used_bytes` contain objects. */
    void (*reset_bounds)(void *self, struct gc_span bounds, size_t used_bytes);
};

struct gc_generations;

/* What a collector adds. Every member is optional. */
struct gc_generation_options {
    /* Runs in the pause, before a full collection marks. */
    void (*prepare_full_collection)(struct gc_generations *generations, bool is_allocation_failure);
    /* Runs in the pause after every collection, and may change `sizes.survivor_bytes` before
     * the young generation is partitioned. */
    void (*finish_collection)(struct gc_generations *generations, bool was_full);
    /* See struct gc_generational_policy. */
    bool can_widen_eden;
    size_t max_young_bytes;
};

struct gc_generations {
    gc_heap *heap;
    struct gc_gang *gang;
    struct gc_young young;
    struct gc_old_generation old;
    struct gc_bump contiguous_old; /* unused if the collector supplies an old generation */
    struct gc_compactor compactor;
    struct gc_generation_options options;
    struct gc_generational_policy policy;
    struct gc_heap_growth_policy growth; /* a collector may set its `gc_time_ratio` */
    struct gc_generation_sizes sizes;    /* only a full collection changes `old_bytes` */
    size_t survived_bytes; /* the young objects that were live in the last collection */
};

/* If `old` is NULL, the old generation is a bump-pointer space. */
void gc_generations_init(struct gc_generations *generations, gc_heap *heap,
                         struct gc_generation_options options, const struct gc_old_generation *old);

GC_INLINE struct gc_span gc_generations_get_young_span(const struct gc_generations *generations)
{
    return (struct gc_span){GC_HEAP_START + generations->sizes.old_bytes,
                            gc_heap_span(generations->heap).end};
}

/* Returns the part of the old generation that may contain objects. */
GC_INLINE struct gc_span gc_generations_get_old_used_span(const struct gc_generations *generations)
{
    return (struct gc_span){GC_HEAP_START, generations->old.get_top(generations->old.tenured.self)};
}

/* Hooks of struct gc_collector. `self` comes from gc_native_new(), and begins with a
 * struct gc_generations. */
void gc_generations_destroy(void *self);
struct gc_span gc_generations_allocate(void *self, gc_mutator *mutator, struct gc_request request);
void gc_generations_collect(void *self, gc_mutator *mutator);
void gc_generations_force_collection(void *self, gc_mutator *mutator);
size_t gc_generations_get_used_bytes(void *self);
const char *gc_generations_check_object(void *self, struct gc_span extent);
const char *gc_generations_check_slot(void *self, gc_ref holder, gc_slot slot, gc_ref target);
const char *gc_generations_check_marks(void *self);

/* All of those hooks, for a collector that has no space of its own. */
#define GC_GENERATION_HOOKS                                                        \
    .destroy = gc_generations_destroy, .allocate = gc_generations_allocate,        \
    .collect = gc_generations_collect, .provoke = gc_generations_force_collection, \
    .used_bytes = gc_generations_get_used_bytes,                                   \
    .invariants = {NULL, gc_generations_check_object, gc_generations_check_slot,   \
                   gc_generations_check_marks}

#endif
