/* When to start a concurrent cycle: early enough that it ends before the mutators, at their
 * predicted allocation rate, exhaust the free memory. A zeroed policy is the initial state.
 * Not thread-safe; parts/trigger.h adds a lock and the clock. */
#ifndef GCLAB_POLICIES_CYCLE_START_H
#define GCLAB_POLICIES_CYCLE_START_H

#include "predictor.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct gc_cycle_start_policy {
    struct gc_predictor bytes_per_ns, cycle_ns;
    /* The current sample of the allocation rate. Its start is 0 before the first allocation. */
    uint64_t sample_start_ns;
    size_t sample_bytes;
};

struct gc_heap_occupancy {
    size_t heap_bytes, free_bytes;
    size_t reserved_bytes; /* unavailable to mutators; may exceed `free_bytes` */
};

void gc_cycle_start_record_allocation(struct gc_cycle_start_policy *policy, size_t allocated_bytes,
                                      size_t heap_bytes, uint64_t now_ns);

/* Excludes the stall from the current sample, which measures the rate of unimpeded allocation. */
void gc_cycle_start_record_stall(struct gc_cycle_start_policy *policy, uint64_t duration_ns,
                                 uint64_t now_ns);

void gc_cycle_start_record_cycle(struct gc_cycle_start_policy *policy, uint64_t duration_ns);

bool gc_cycle_start_is_due(const struct gc_cycle_start_policy *policy,
                           struct gc_heap_occupancy occupancy);

#endif
