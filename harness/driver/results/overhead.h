/* Lower-bound overhead (Cai et al., arXiv 2112.07880). No run without a collector's costs exists,
 * but each run less its measured collector work costs at least as much as that ideal one. A cost
 * over the smallest such remainder is therefore a lower bound on the true overhead. */
#ifndef GCLAB_RESULTS_OVERHEAD_H
#define GCLAB_RESULTS_OVERHEAD_H

#include "results/series.h"

/* "wall time" or "CPU time". */
const char *cost_kind_get_title(enum cost_kind kind);

/* 1 is no overhead, and neither member is below 1. Both are NAN for an open loop, whose time is set
 * by its schedule. */
struct overhead {
    double estimate; /* the quotient of the sample means, which chance can make too high */
    double bound;    /* the overhead is at least this, with 95% confidence; NAN for one fork */
};

/* The smallest remainder is taken over the workload group, separately for our collectors and for
 * HotSpot's. */
struct overhead series_estimate_overhead(const struct series *series, enum cost_kind kind);

#endif
