#include "tenuring.h"

unsigned gc_tenuring_choose_threshold(const struct gc_tenuring_policy *policy,
                                      const size_t *bytes_by_age, size_t survivor_capacity_bytes)
{
    size_t target_bytes = survivor_capacity_bytes * policy->target_survivor_percent / 100;
    size_t cumulative_bytes = 0;
    for (unsigned age = 1; age < policy->max_threshold; age++) {
        cumulative_bytes += bytes_by_age[age];
        if (cumulative_bytes > target_bytes)
            return age;
    }
    return policy->max_threshold;
}
