#include "cycle_start.h"

enum {
    SAMPLES_PER_HEAP = 16,
    SPIKE_HEADROOM_PERCENT = 10,   /* of the heap, for bursts above the predicted rate */
    INITIAL_HEADROOM_PERCENT = 60, /* of the heap, until one cycle has been measured */
};

void gc_cycle_start_record_allocation(struct gc_cycle_start_policy *policy, size_t allocated_bytes,
                                      size_t heap_bytes, uint64_t now_ns)
{
    policy->sample_bytes += allocated_bytes;
    if (policy->sample_start_ns && policy->sample_bytes < heap_bytes / SAMPLES_PER_HEAP)
        return;
    if (policy->sample_start_ns && now_ns > policy->sample_start_ns)
        gc_predictor_add_sample(&policy->bytes_per_ns,
                                (double)policy->sample_bytes /
                                    (double)(now_ns - policy->sample_start_ns));
    policy->sample_start_ns = now_ns;
    policy->sample_bytes = 0;
}

/* Threads that stall together each report the same interval, so `sample_start_ns` must be kept from
 * passing `now_ns`. */
void gc_cycle_start_record_stall(struct gc_cycle_start_policy *policy, uint64_t duration_ns,
                                 uint64_t now_ns)
{
    if (policy->sample_start_ns + duration_ns < now_ns)
        policy->sample_start_ns += duration_ns;
}

void gc_cycle_start_record_cycle(struct gc_cycle_start_policy *policy, uint64_t duration_ns)
{
    gc_predictor_add_sample(&policy->cycle_ns, (double)duration_ns);
}

static double predict_headroom_bytes(const struct gc_cycle_start_policy *policy, size_t heap_bytes)
{
    if (!policy->cycle_ns.samples)
        return (double)heap_bytes * INITIAL_HEADROOM_PERCENT / 100;
    return gc_predict_value(&policy->bytes_per_ns, 1) * gc_predict_value(&policy->cycle_ns, 2) +
           (double)heap_bytes * SPIKE_HEADROOM_PERCENT / 100;
}

bool gc_cycle_start_is_due(const struct gc_cycle_start_policy *policy,
                           struct gc_heap_occupancy occupancy)
{
    return (double)occupancy.free_bytes - (double)occupancy.reserved_bytes <=
           predict_headroom_bytes(policy, occupancy.heap_bytes);
}
