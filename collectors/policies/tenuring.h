/* The tenuring threshold: the age at which a young collection promotes an object instead of copying
 * it to a survivor space. A pure function, for any thread. */
#ifndef GCLAB_POLICIES_TENURING_H
#define GCLAB_POLICIES_TENURING_H

#include <stddef.h>

struct gc_tenuring_policy {
    unsigned max_threshold;           /* MaxTenuringThreshold */
    unsigned target_survivor_percent; /* TargetSurvivorRatio */
};

/* Returns the threshold for the next collection: the lowest age at which the survivors up to that
 * age exceed the target occupancy, and at most `max_threshold`. `bytes_by_age[age]` is the size of
 * the survivors that now have that age, for ages from 1 to below `max_threshold`. */
unsigned gc_tenuring_choose_threshold(const struct gc_tenuring_policy *policy,
                                      const size_t *bytes_by_age, size_t survivor_capacity_bytes);

#endif
