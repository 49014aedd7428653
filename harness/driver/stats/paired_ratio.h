/* Ratios of means whose samples were taken in passes. What slows a whole pass changes both sides
 * alike, so it is no error of the ratio.
 *
 * If the sides share at least two passes, and at least half of the smaller side's, only those
 * passes count, and they are paired. Otherwise all samples count as independent. Any thread. */
#ifndef GCLAB_STATS_PAIRED_RATIO_H
#define GCLAB_STATS_PAIRED_RATIO_H

#include "stats/estimate.h"

#include <glib.h>

/* A side is an array of these, with at most one for each pass. */
struct pass_sample {
    double value;
    const void *pass; /* compared by address; NULL if unknown */
};

/* Of the arithmetic means, by the delta method. */
struct estimate paired_ratio_estimate(const GArray *numerator, const GArray *denominator);

/* Of the geometric means. */
struct estimate paired_ratio_estimate_geometric(const GArray *numerator, const GArray *denominator);

#endif
