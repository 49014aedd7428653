/* CMS's decisions: when a concurrent cycle starts, when precleaning ends, and how large the young
 * generation may be. The predictors are used in pauses, and by the director between pauses. */
#ifndef GCLAB_CMS_POLICY_H
#define GCLAB_CMS_POLICY_H

#include <policies/predictor.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cms_policy {
    unsigned initiating_percent; /* CMSInitiatingOccupancyFraction */
    bool is_occupancy_only;      /* UseCMSInitiatingOccupancyOnly */

    struct gc_predictor cycle_ns, collection_interval_ns;
    uint64_t last_collection_ns; /* initially, when the heap was created */
    size_t fragmented_bytes;     /* the estimated free space in blocks too small for promotion */
};

/* Of the old generation. */
struct cms_occupancy {
    size_t capacity_bytes, free_bytes;
};

/* For each young or full collection. */
void cms_policy_record_collection(struct cms_policy *policy, uint64_t now_ns);

void cms_policy_record_cycle(struct cms_policy *policy, uint64_t duration_ns);

/* For a promotion that failed while no cycle was running. */
void cms_policy_record_promotion_failure(struct cms_policy *policy, struct cms_occupancy occupancy);

/* `promoted_bytes` predicts the promotion of one young collection. */
bool cms_policy_should_start_after_young(const struct cms_policy *policy,
                                         struct cms_occupancy occupancy,
                                         const struct gc_predictor *promoted_bytes);

/* After a mutator allocated in the old generation. Any thread, since it reads no predictor. */
bool cms_policy_should_start_after_pretenuring(const struct cms_policy *policy,
                                               struct cms_occupancy occupancy);

/* `pass_count` includes the pass of the concurrent mark phase. `deck_count` is the number of
 * modified decks that the last pass scanned. */
bool cms_policy_is_preclean_complete(unsigned pass_count, size_t deck_count);

size_t cms_policy_choose_max_young_bytes(size_t bytes_per_worker, unsigned worker_count);

#endif
