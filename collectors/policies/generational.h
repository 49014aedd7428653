/* The decisions of a heap with two contiguous generations: which generation receives an object,
 * whether a collection is young or full, and where the boundary lies after a full collection.
 * A function that takes the policy is called in a pause; the others are pure. */
#ifndef GCLAB_POLICIES_GENERATIONAL_H
#define GCLAB_POLICIES_GENERATIONAL_H

#include "heap_sizing.h"
#include "predictor.h"

struct gc_generational_policy {
    struct gc_heap_sizing sizing;
    size_t boundary_alignment_bytes; /* a power of two */
    /* These two have no effect if `sizing.is_young_size_fixed`. */
    size_t max_young_bytes; /* 0 for no limit */
    bool can_widen_eden;

    struct gc_predictor promoted_bytes; /* per collection */
    /* The bytes that the last young collection copied, less 1/8 for each full collection since. */
    size_t young_copied_bytes;
};

/* The young generation is the rest of the heap. */
struct gc_generation_sizes {
    size_t old_bytes;
    size_t survivor_bytes; /* of each survivor space */
};

/* ---- Allocation, and the kind of collection ---- */

/* Returns true if the object is to be allocated in the old generation. Inline, because every refill
 * of an allocation buffer calls it. */
static inline bool gc_generational_should_pretenure(size_t object_bytes, size_t eden_bytes)
{
    return object_bytes > eden_bytes / 2;
}

/* Returns false if a full collection should replace the young one, because the promoted objects are
 * predicted not to fit `old_free_bytes`. */
bool gc_generational_is_promotion_safe(const struct gc_generational_policy *policy,
                                       size_t young_used_bytes, size_t old_free_bytes);

void gc_generational_record_young_collection(struct gc_generational_policy *policy,
                                             size_t copied_bytes, size_t promoted_bytes);

/* Call it after gc_generational_should_widen_eden(), which must see the state before the decay. */
void gc_generational_record_full_collection(struct gc_generational_policy *policy,
                                            size_t young_live_bytes,
                                            size_t survivor_capacity_bytes);

/* ---- The sizes of the generations ---- */

/* Returns the bytes that the old generation must hold after a full collection. */
size_t gc_generational_choose_required_bytes(size_t live_bytes, size_t request_bytes,
                                             size_t max_heap_bytes);

/* The old generation gets at least `required_bytes`, if `heap_bytes` allows it. */
struct gc_generation_sizes gc_generational_choose_sizes(const struct gc_generational_policy *policy,
                                                        size_t heap_bytes, size_t required_bytes);

/* Returns `survivor_bytes`, reduced if a survivor space would be larger than eden. */
size_t gc_generational_limit_survivor_bytes(size_t survivor_bytes, size_t young_bytes);

/* ---- Widening eden ----
 * When most young objects survive, a young collection only copies what the next full collection
 * must move again. Eden then takes all free space: no space remains for promotion, so the next
 * collection is a full one, and objects have the longest time to die that the heap allows. */

/* The survival of the most recently allocated part of eden, measured by a full collection. */
struct gc_eden_sample {
    size_t max_bytes; /* from gc_generational_choose_sample_bytes() */
    size_t sampled_bytes, live_bytes;
};

bool gc_generational_can_widen_eden(const struct gc_generational_policy *policy);

/* Returns the size that eden has when it is not widened. */
size_t gc_generational_choose_sample_bytes(const struct gc_generational_policy *policy,
                                           size_t heap_bytes);

bool gc_generational_should_widen_eden(const struct gc_generational_policy *policy,
                                       struct gc_eden_sample sample, size_t heap_live_bytes);

/* Returns `sizes` with no survivor spaces and an old generation of just `required_bytes`. */
struct gc_generation_sizes gc_generational_widen_eden(const struct gc_generational_policy *policy,
                                                      struct gc_generation_sizes sizes,
                                                      size_t required_bytes);

#endif
