/* Distribution-free intervals for paired differences. `alpha` is the probability that the true
 * difference lies beyond one given bound. */
#ifndef GCLAB_STATS_SHIFT_H
#define GCLAB_STATS_SHIFT_H

#include "stats/estimate.h"

/* The fewest pairs that give an interval. */
size_t shift_get_min_pairs(double alpha);

/* How many of the pairs' Walsh averages lie beyond each bound, by the exact distribution of
 * Wilcoxon's signed-rank statistic. It takes time cubic in `pair_count`, which must be at least
 * shift_get_min_pairs(). */
size_t shift_compute_rank(size_t pair_count, double alpha);

/* The Hodges-Lehmann estimate. It assumes only that the differences are symmetric about the true
 * one, which a random order within each pair ensures if the builds are the same. */
struct interval shift_estimate_paired(const double *differences, size_t pair_count, size_t rank);

#endif
