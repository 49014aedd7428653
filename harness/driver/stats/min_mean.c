#include "stats/min_mean.h"

#include <gsl/gsl_pow_int.h>
#include <math.h>

#define ALPHA 0.05

/* The degrees of freedom that the pool adds to a mean. They are few because the true variances of
 * collectors differ severalfold. With 4, the bound fails over 5% of the time in a simulation. */
#define MAX_POOLED_DEGREES 2.0

static double compute_relative_variance(struct estimate mean)
{
    return gsl_pow_2(mean.standard_error / mean.value) * (mean.degrees_of_freedom + 1);
}

void variance_pool_add(struct variance_pool *pool, struct estimate mean)
{
    if (isnan(mean.standard_error))
        return;
    pool->weighted_sum += mean.degrees_of_freedom * compute_relative_variance(mean);
    pool->degrees_of_freedom += mean.degrees_of_freedom;
}

struct estimate variance_pool_moderate(const struct variance_pool *pool, struct estimate mean)
{
    if (isnan(mean.standard_error))
        return mean;
    double own_degrees = mean.degrees_of_freedom;
    double pooled_degrees = fmin(MAX_POOLED_DEGREES, pool->degrees_of_freedom - own_degrees);
    double variance =
        fmax(compute_relative_variance(mean), pool->weighted_sum / pool->degrees_of_freedom);
    return (struct estimate){mean.value, mean.value * sqrt(variance / (own_degrees + 1)),
                             own_degrees + pooled_degrees};
}

struct min_mean min_mean_select(const struct estimate *candidates, size_t count)
{
    size_t bounded_count = 0;
    for (size_t i = 0; i < count; i++)
        bounded_count += !isnan(candidates[i].standard_error);
    struct min_mean selected = {{NAN, NAN, NAN}, ALPHA / fmax((double)bounded_count, 1)};
    double min_score = INFINITY;
    for (size_t i = 0; i < count; i++) {
        struct interval interval =
            estimate_get_interval_with_alpha(estimate_get_logarithm(candidates[i]), selected.alpha);
        double score = bounded_count ? interval.high : interval.value;
        if (score < min_score) {
            min_score = score;
            selected.mean = candidates[i];
        }
    }
    return selected;
}

/* The bounds on the ratios to all candidates hold together (Bonferroni), and each of those ratios
 * is at most the ratio to the least. The bound is therefore valid however one was selected. */
double min_mean_bound_ratio(struct estimate numerator, const struct min_mean *denominator)
{
    struct estimate log_ratio = estimate_difference(estimate_get_logarithm(numerator),
                                                    estimate_get_logarithm(denominator->mean));
    return exp(estimate_get_interval_with_alpha(log_ratio, denominator->alpha).low);
}
