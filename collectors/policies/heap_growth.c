#include "heap_growth.h"

#include <gclab/object.h>

enum { HEAP_GROWTH_DIVISOR = 4, YOUNG_GROWTH_FACTOR = 2 };

void gc_heap_growth_record_sample(struct gc_heap_growth_policy *policy,
                                  struct gc_time_sample sample)
{
    struct gc_time_sample last = policy->last_sample;
    if (sample.elapsed_ns == last.elapsed_ns)
        return;
    gc_predictor_add_sample(&policy->pause_fraction,
                            (double)(sample.paused_ns - last.paused_ns) /
                                (double)(sample.elapsed_ns - last.elapsed_ns));
    policy->last_sample = sample;
}

static bool is_over_goal(const struct gc_heap_growth_policy *policy)
{
    return policy->pause_fraction.mean > 1 / (1 + (double)policy->gc_time_ratio);
}

size_t gc_heap_growth_choose_heap_bytes(const struct gc_heap_growth_policy *policy,
                                        size_t heap_bytes)
{
    return heap_bytes + (is_over_goal(policy) ? heap_bytes / HEAP_GROWTH_DIVISOR : 0);
}

size_t gc_heap_growth_choose_young_bytes(const struct gc_heap_growth_policy *policy,
                                         size_t young_bytes, size_t max_young_bytes)
{
    size_t grown_bytes = GC_MIN(YOUNG_GROWTH_FACTOR * young_bytes, max_young_bytes);
    return is_over_goal(policy) ? GC_MAX(grown_bytes, young_bytes) : young_bytes;
}
