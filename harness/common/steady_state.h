/* The steady-state rule of docs/metrics.md, which decides from samples between a trial's measured
 * iterations whether the trial has seen its collector's rarest routine pause. A JVM must decide in
 * its own process, so workloads/jvm/trial/SteadyState.java has the same rule; both are tested with
 * tests/steady-state-cases.txt. One thread at a time. */
#ifndef GCLAB_COMMON_STEADY_STATE_H
#define GCLAB_COMMON_STEADY_STATE_H

#include "common/trial_record.h"

/* The first concurrent cycle may have started in the warm-up, and G1's mixed collections follow the
 * end of a cycle. Only the time between the ends of two cycles has every kind of pause. */
enum { STEADY_CYCLE_COUNT = 2 };

/* After this many young collections, an object that survives them has been promoted. */
enum { STEADY_TENURING_COUNT = 16 };

/* The occupancy after a concurrent young collection includes what was allocated during it. So its
 * survivors are rounded down to a multiple of the heap's size over this number. */
enum { STEADY_CONCURRENT_STEP_COUNT = 64 };

/* Running totals. The counts include the warm-up. */
struct steady_sample {
    int64_t time_ns, allocated_bytes;
    int64_t young_count, cycle_count, full_count;
    int64_t promoted_bytes;
    int64_t retained_bytes; /* in use after the latest collection, with the survivors */
    int64_t young_bytes;    /* the size of the young generation, or 0 */
};

/* Growth is judged in consecutive windows of increasing length, so that a single promotion, such as
 * that of the workload's initial data, does not count as growth for ever. */
struct steady_state {
    int64_t heap_bytes;
    int64_t limit_ns; /* of the measured time; 0 if the trial is not extended */
    struct steady_sample start, window_start;
    /* Of the latest complete window. */
    bool is_growth_negligible;
    double growth_bytes_per_ns;
    unsigned growing_window_count; /* consecutive ones */
};

struct steady_state steady_state_make(int64_t heap_bytes, int64_t limit_ns,
                                      struct steady_sample start);

/* Returns the verdict on a trial that ends with `sample`. Only STEADY_TOO_SHORT is a reason to add
 * an iteration. */
enum steady_verdict steady_state_add_sample(struct steady_state *state,
                                            struct steady_sample sample);

bool steady_is_growth_negligible(double growth_bytes, double allocated_bytes);

#endif
