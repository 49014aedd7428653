/* Intervals of a series whose number of forks depends on its own results. Any thread. */
#ifndef GCLAB_STATS_PRECISION_H
#define GCLAB_STATS_PRECISION_H

#include "stats/estimate.h"

/* A series that stops when its interval is narrow tends to stop when its variance is
 * underestimated. Returns the estimate of such a series, with a standard error that allows for
 * that. */
struct estimate precision_widen_estimate(struct estimate estimate);

/* The margin of the widened 95% interval of a mean of `fork_count` forks, which is at least 2, if
 * one fork has the standard deviation `deviation`. */
double precision_predict_margin(double deviation, double fork_count);

/* The inverse: about the fewest forks that give at most `margin`, which is positive. */
double precision_predict_fork_count(double deviation, double margin);

#endif
