/* Summarises the ratios of several independent comparisons. Any thread. */
#ifndef GCLAB_STATS_RATIOS_H
#define GCLAB_STATS_RATIOS_H

#include "stats/estimate.h"

/* The geometric mean of results of estimate_ratio(), with its 95% interval. The interval covers the
 * error of measuring each ratio, and not the variation between the ratios. Its bounds are NAN if
 * any ratio has no standard error, and its value is NAN if `count` is 0 or any ratio is NAN. */
struct interval ratios_estimate_geometric_mean(const struct estimate *ratios, size_t count);

#endif
