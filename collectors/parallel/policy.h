/* Parallel's adaptive sizing: the size of the survivor spaces, from what the collections measure.
 * Called only in pauses. */
#ifndef GCLAB_PARALLEL_POLICY_H
#define GCLAB_PARALLEL_POLICY_H

#include <policies/predictor.h>
#include <stdbool.h>
#include <stddef.h>

struct parallel_policy {
    unsigned target_survivor_percent; /* TargetSurvivorRatio */
    bool is_survivor_size_fixed;      /* by a SurvivorRatio other than the default */

    struct gc_predictor survived_bytes;
    struct gc_predictor resurvival_rate; /* the fraction of survivors that survive again */
    size_t survivor_used_bytes;          /* after the last collection */
};

struct parallel_collection_sample {
    size_t survived_bytes; /* the live young objects */
    bool is_full;
    /* These two are ignored if `is_full`. */
    size_t resurvived_bytes;    /* the live objects that were in a survivor space */
    size_t survivor_used_bytes; /* the objects that were copied to a survivor space */
};

void parallel_policy_record_collection(struct parallel_policy *policy,
                                       struct parallel_collection_sample sample);

/* Returns the size of each survivor space, which is now `current_bytes`. */
size_t parallel_policy_choose_survivor_bytes(const struct parallel_policy *policy,
                                             size_t young_bytes, size_t current_bytes);

#endif
