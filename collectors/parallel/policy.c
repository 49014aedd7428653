#include "policy.h"

#include <gclab/object.h>

/* The limits of a survivor space, as divisors of the young generation's size. */
enum { MIN_SURVIVOR_DIVISOR = 64, MAX_SURVIVOR_DIVISOR = 5 };

void parallel_policy_record_collection(struct parallel_policy *policy,
                                       struct parallel_collection_sample sample)
{
    gc_predictor_add_sample(&policy->survived_bytes, (double)sample.survived_bytes);
    if (!sample.is_full && policy->survivor_used_bytes)
        gc_predictor_add_sample(&policy->resurvival_rate, (double)sample.resurvived_bytes /
                                                              (double)policy->survivor_used_bytes);
    policy->survivor_used_bytes = sample.is_full ? 0 : sample.survivor_used_bytes;
}

/* A survivor space saves work only if objects die in it; otherwise they are copied twice. It keeps
 * a minimum size so that `resurvival_rate` still gets samples. */
size_t parallel_policy_choose_survivor_bytes(const struct parallel_policy *policy,
                                             size_t young_bytes, size_t current_bytes)
{
    if (policy->is_survivor_size_fixed || !policy->survived_bytes.samples)
        return current_bytes;
    size_t min_bytes = young_bytes / MIN_SURVIVOR_DIVISOR;
    if (policy->resurvival_rate.mean >= 0.5)
        return min_bytes;
    double target_occupancy = (double)GC_MAX(policy->target_survivor_percent, 1) / 100;
    size_t target_bytes = (size_t)(gc_predict_value(&policy->survived_bytes, 3) / target_occupancy);
    return GC_MAX(GC_MIN(target_bytes, young_bytes / MAX_SURVIVOR_DIVISOR), min_bytes);
}
