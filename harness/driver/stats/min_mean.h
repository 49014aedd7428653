/* A lower confidence bound on a mean divided by the least of many means. The least sample mean
 * understates the least true mean, because chance takes part in selecting it. Any thread. */
#ifndef GCLAB_STATS_MIN_MEAN_H
#define GCLAB_STATS_MIN_MEAN_H

#include "stats/estimate.h"

/* The relative variance of one sample, pooled over several means. A few samples that miss a
 * slow outlier understate both their mean and their variance, so no mean is given less variance
 * than this. */
struct variance_pool {
    double weighted_sum, degrees_of_freedom;
};

/* All means here are positive results of estimate_mean(). One of a single sample adds nothing. */
void variance_pool_add(struct variance_pool *pool, struct estimate mean);

/* `mean` with the moderated standard error and its degrees of freedom. `pool` includes `mean`. */
struct estimate variance_pool_moderate(const struct variance_pool *pool, struct estimate mean);

struct min_mean {
    struct estimate mean; /* its value is NAN if there was no candidate */
    double alpha;         /* 5%, divided among the candidates */
};

/* Selects the candidate with the least upper bound; or the least value, if none has a bound. */
struct min_mean min_mean_select(const struct estimate *candidates, size_t count);

/* With 95% confidence, the true `numerator` divided by the least true candidate is at least this.
 * NAN if `numerator` or every candidate has a single sample. */
double min_mean_bound_ratio(struct estimate numerator, const struct min_mean *denominator);

#endif
