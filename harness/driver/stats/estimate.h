/* Means and ratios with their confidence intervals. The samples must be independent: one per fork.
 */
#ifndef GCLAB_STATS_ESTIMATE_H
#define GCLAB_STATS_ESTIMATE_H

#include <stdbool.h>
#include <stddef.h>

struct estimate {
    double value;          /* NAN without samples */
    double standard_error; /* NAN with fewer than two */
    double degrees_of_freedom;
};

/* A value with the bounds of its interval, which are NAN if there is none. */
struct interval {
    double value, low, high;
};

struct estimate estimate_mean(const double *samples, size_t count);

/* The mean of log(sample + offset), for a quantity that varies by factors, as a percentile does. */
struct estimate estimate_log_mean(const double *samples, size_t count, double offset);

/* The ratio of two independent means, by the delta method with Welch's degrees of freedom. */
struct estimate estimate_ratio(struct estimate numerator, struct estimate denominator);

/* Of two independent means, likewise. */
struct estimate estimate_difference(struct estimate after, struct estimate before);

/* Of a positive quantity, by the delta method. */
struct estimate estimate_get_logarithm(struct estimate estimate);

/* The mean of independent estimates, with Welch's degrees of freedom. */
struct estimate estimate_average(const struct estimate *estimates, size_t count);

/* Half the width of the 95% Student-t interval, or NAN. */
double estimate_get_margin(struct estimate estimate);

struct interval estimate_get_interval(struct estimate estimate);

/* For a quantity that cannot be negative: the 95% interval of its logarithm, by the delta method.
 * It agrees with estimate_get_interval() where the margin is small. */
struct interval estimate_get_positive_interval(struct estimate estimate);

/* `alpha` is the probability that the true value lies beyond one given bound. */
struct interval estimate_get_interval_with_alpha(struct estimate estimate, double alpha);

/* The 95% interval of a quantity, from an estimate of its logarithm. */
struct interval estimate_get_exp_interval(struct estimate logarithm);

/* Also true if either has no bounds. */
bool intervals_overlap(struct interval a, struct interval b);

#endif
