#include "generational.h"

#include <gclab/object.h>

bool gc_generational_is_promotion_safe(const struct gc_generational_policy *policy,
                                       size_t young_used_bytes, size_t old_free_bytes)
{
    return young_used_bytes <= old_free_bytes ||
           gc_predict_value(&policy->promoted_bytes, 1) <= (double)old_free_bytes;
}

void gc_generational_record_young_collection(struct gc_generational_policy *policy,
                                             size_t copied_bytes, size_t promoted_bytes)
{
    gc_predictor_add_sample(&policy->promoted_bytes, (double)promoted_bytes);
    policy->young_copied_bytes = copied_bytes;
}

/* The sample is what a young collection would have had to promote. Without it, one burst of
 * promotion would keep the prediction high, and rule out young collections permanently. */
void gc_generational_record_full_collection(struct gc_generational_policy *policy,
                                            size_t young_live_bytes, size_t survivor_capacity_bytes)
{
    size_t overflow_bytes = young_live_bytes - GC_MIN(young_live_bytes, survivor_capacity_bytes);
    gc_predictor_add_sample(&policy->promoted_bytes, (double)overflow_bytes);
    policy->young_copied_bytes -= policy->young_copied_bytes / 8;
}

/* A request that cannot be satisfied must not shrink the young generation. */
size_t gc_generational_choose_required_bytes(size_t live_bytes, size_t request_bytes,
                                             size_t max_heap_bytes)
{
    return live_bytes + request_bytes > max_heap_bytes ? live_bytes : live_bytes + request_bytes;
}

struct gc_generation_sizes gc_generational_choose_sizes(const struct gc_generational_policy *policy,
                                                        size_t heap_bytes, size_t required_bytes)
{
    const struct gc_heap_sizing *sizing = &policy->sizing;
    size_t free_bytes = heap_bytes - GC_MIN(required_bytes, heap_bytes);
    size_t young_bytes = gc_heap_sizing_choose_young_bytes(sizing, heap_bytes);
    if (policy->max_young_bytes && !sizing->is_young_size_fixed)
        young_bytes = GC_MIN(young_bytes, policy->max_young_bytes);
    /* Leave a quarter of `free_bytes` for promotion, or every collection would be a full one. */
    if (young_bytes > free_bytes || !sizing->is_young_size_fixed)
        young_bytes = GC_MIN(young_bytes, free_bytes - free_bytes / 4);
    young_bytes = gc_align_down(young_bytes, policy->boundary_alignment_bytes);
    return (struct gc_generation_sizes){
        .old_bytes = heap_bytes - young_bytes,
        .survivor_bytes = gc_heap_sizing_choose_survivor_bytes(sizing, young_bytes),
    };
}

size_t gc_generational_limit_survivor_bytes(size_t survivor_bytes, size_t young_bytes)
{
    return GC_MIN(survivor_bytes, young_bytes / 3);
}

bool gc_generational_can_widen_eden(const struct gc_generational_policy *policy)
{
    return policy->can_widen_eden && !policy->sizing.is_young_size_fixed;
}

size_t gc_generational_choose_sample_bytes(const struct gc_generational_policy *policy,
                                           size_t heap_bytes)
{
    size_t young_bytes = gc_heap_sizing_choose_young_bytes(&policy->sizing, heap_bytes);
    size_t survivor_bytes = gc_heap_sizing_choose_survivor_bytes(&policy->sizing, young_bytes);
    return gc_align_down(young_bytes - 2 * survivor_bytes, policy->boundary_alignment_bytes);
}

bool gc_generational_should_widen_eden(const struct gc_generational_policy *policy,
                                       struct gc_eden_sample sample, size_t heap_live_bytes)
{
    bool is_sample_valid = sample.sampled_bytes > sample.max_bytes / 4;
    bool is_mostly_live = is_sample_valid && 2 * sample.live_bytes > sample.sampled_bytes;
    /* References from dead old objects can make a young collection copy more than is live. */
    return is_mostly_live || policy->young_copied_bytes > heap_live_bytes;
}

struct gc_generation_sizes gc_generational_widen_eden(const struct gc_generational_policy *policy,
                                                      struct gc_generation_sizes sizes,
                                                      size_t required_bytes)
{
    size_t old_bytes = gc_align_up(required_bytes, policy->boundary_alignment_bytes);
    return (struct gc_generation_sizes){.old_bytes = GC_MIN(sizes.old_bytes, old_bytes)};
}
