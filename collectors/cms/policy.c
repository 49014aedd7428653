#include "policy.h"

#include <gclab/object.h>

enum {
    BOOTSTRAP_PERCENT = 50, /* the occupancy that starts a cycle when there is no prediction */
    MAX_PRECLEAN_PASSES = 4,
    TARGET_REMARK_DECKS = 64,
};

void cms_policy_record_collection(struct cms_policy *policy, uint64_t now_ns)
{
    gc_predictor_add_sample(&policy->collection_interval_ns,
                            (double)(now_ns - policy->last_collection_ns));
    policy->last_collection_ns = now_ns;
}

void cms_policy_record_cycle(struct cms_policy *policy, uint64_t duration_ns)
{
    gc_predictor_add_sample(&policy->cycle_ns, (double)duration_ns);
}

/* All of `free_bytes` was unusable. The estimate adds a margin of 50%. */
void cms_policy_record_promotion_failure(struct cms_policy *policy, struct cms_occupancy occupancy)
{
    policy->fragmented_bytes = GC_MIN(occupancy.free_bytes / 2 * 3, occupancy.capacity_bytes / 3);
}

static bool has_reached_percent(struct cms_occupancy occupancy, unsigned percent)
{
    size_t used_bytes = occupancy.capacity_bytes - occupancy.free_bytes;
    return used_bytes * 100 >= occupancy.capacity_bytes * percent;
}

/* Two promotions are added to those during the cycle: the next decision comes after one more, and
 * the cycle must end before the one that does not fit. */
static bool is_exhaustion_predicted(const struct cms_policy *policy, struct cms_occupancy occupancy,
                                    const struct gc_predictor *promoted_bytes)
{
    if (!policy->cycle_ns.samples)
        return has_reached_percent(occupancy, BOOTSTRAP_PERCENT);
    double promotion_count =
        2 + gc_predict_value(&policy->cycle_ns, 2) / policy->collection_interval_ns.mean;
    double required_bytes = promotion_count * gc_predict_value(promoted_bytes, 1);
    return required_bytes + (double)policy->fragmented_bytes >= (double)occupancy.free_bytes;
}

bool cms_policy_should_start_after_young(const struct cms_policy *policy,
                                         struct cms_occupancy occupancy,
                                         const struct gc_predictor *promoted_bytes)
{
    return has_reached_percent(occupancy, policy->initiating_percent) ||
           (!policy->is_occupancy_only &&
            is_exhaustion_predicted(policy, occupancy, promoted_bytes));
}

bool cms_policy_should_start_after_pretenuring(const struct cms_policy *policy,
                                               struct cms_occupancy occupancy)
{
    return has_reached_percent(occupancy, policy->initiating_percent) ||
           (!policy->is_occupancy_only && has_reached_percent(occupancy, BOOTSTRAP_PERCENT));
}

bool cms_policy_is_preclean_complete(unsigned pass_count, size_t deck_count)
{
    return pass_count > 1 &&
           (deck_count <= TARGET_REMARK_DECKS || pass_count > MAX_PRECLEAN_PASSES);
}

size_t cms_policy_choose_max_young_bytes(size_t bytes_per_worker, unsigned worker_count)
{
    return bytes_per_worker * worker_count * 13 / 10;
}
