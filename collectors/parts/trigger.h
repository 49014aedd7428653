/* Applies policies/cycle_start.h to a heap of regions: it supplies the time and the free space, and
 * serialises the calls. Any thread. */
#ifndef GCLAB_PARTS_TRIGGER_H
#define GCLAB_PARTS_TRIGGER_H

#include "regions.h"

#include <policies/cycle_start.h>

struct gc_trigger {
    gc_spinlock lock;
    struct gc_cycle_start_policy policy;
};

/* Records that a mutator allocated `bytes`, and returns true if a cycle should start.
 * `reserved_count` regions do not count as free. */
bool gc_trigger_record_allocation(struct gc_trigger *trigger, const struct gc_regions *regions,
                                  size_t bytes, size_t reserved_count);

/* Records that a mutator could not allocate for `duration_ns`. */
void gc_trigger_record_stall(struct gc_trigger *trigger, uint64_t duration_ns);

void gc_trigger_record_cycle(struct gc_trigger *trigger, uint64_t duration_ns);

#endif
