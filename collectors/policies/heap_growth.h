/* Growing the heap from -Xms towards -Xmx while pauses take too much of the time. A larger heap
 * makes collections less frequent, whatever makes each of them slow. Not thread-safe. */
#ifndef GCLAB_POLICIES_HEAP_GROWTH_H
#define GCLAB_POLICIES_HEAP_GROWTH_H

#include "predictor.h"

#include <stddef.h>
#include <stdint.h>

/* For a collector that has no throughput goal in HotSpot: pauses may take half of the time. */
enum { GC_FALLBACK_TIME_RATIO = 1 };

/* Totals since the heap was created. */
struct gc_time_sample {
    uint64_t elapsed_ns, paused_ns;
};

struct gc_heap_growth_policy {
    /* HotSpot's GCTimeRatio: the goal is that pauses take at most 1 / (1 + N) of the time. */
    uint64_t gc_time_ratio;
    struct gc_time_sample last_sample;
    struct gc_predictor pause_fraction;
};

/* Call it once for each collection. */
void gc_heap_growth_record_sample(struct gc_heap_growth_policy *policy,
                                  struct gc_time_sample sample);

/* Returns `heap_bytes`, or more if pauses exceed the goal. The caller limits it to -Xmx. */
size_t gc_heap_growth_choose_heap_bytes(const struct gc_heap_growth_policy *policy,
                                        size_t heap_bytes);

/* The same for a young generation, which does not grow beyond `max_young_bytes`. */
size_t gc_heap_growth_choose_young_bytes(const struct gc_heap_growth_policy *policy,
                                         size_t young_bytes, size_t max_young_bytes);

#endif
