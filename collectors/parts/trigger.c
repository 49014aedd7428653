#include "trigger.h"

bool gc_trigger_record_allocation(struct gc_trigger *trigger, const struct gc_regions *regions,
                                  size_t bytes, size_t reserved_count)
{
    uint64_t now_ns = gc_now_ns();
    gc_spin_lock(&trigger->lock);
    struct gc_heap_occupancy occupancy = {
        .heap_bytes = regions->count * regions->bytes,
        .free_bytes = gc_regions_get_free_count(regions) * regions->bytes,
        .reserved_bytes = reserved_count * regions->bytes,
    };
    gc_cycle_start_record_allocation(&trigger->policy, bytes, occupancy.heap_bytes, now_ns);
    bool is_due = gc_cycle_start_is_due(&trigger->policy, occupancy);
    gc_spin_unlock(&trigger->lock);
    return is_due;
}

void gc_trigger_record_stall(struct gc_trigger *trigger, uint64_t duration_ns)
{
    uint64_t now_ns = gc_now_ns();
    gc_spin_lock(&trigger->lock);
    gc_cycle_start_record_stall(&trigger->policy, duration_ns, now_ns);
    gc_spin_unlock(&trigger->lock);
}

void gc_trigger_record_cycle(struct gc_trigger *trigger, uint64_t duration_ns)
{
    gc_spin_lock(&trigger->lock);
    gc_cycle_start_record_cycle(&trigger->policy, duration_ns);
    gc_spin_unlock(&trigger->lock);
}
