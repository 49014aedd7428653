#include "stats/estimate.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_pow_int.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#define CONFIDENCE 0.95

struct estimate estimate_mean(const double *samples, size_t count)
{
    double n = (double)count;
    return (struct estimate){
        .value = count > 0 ? gsl_stats_mean(samples, 1, count) : NAN,
        .standard_error = count > 1 ? gsl_stats_sd(samples, 1, count) / sqrt(n) : NAN,
        .degrees_of_freedom = n - 1,
    };
}

struct estimate estimate_log_mean(const double *samples, size_t count, double offset)
{
    g_autofree double *logarithms = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        logarithms[i] = log(samples[i] + offset);
    return estimate_mean(logarithms, count);
}

static double compute_welch_degrees(double variance_a, struct estimate a, double variance_b,
                                    struct estimate b)
{
    return gsl_pow_2(variance_a + variance_b) / (gsl_pow_2(variance_a) / a.degrees_of_freedom +
                                                 gsl_pow_2(variance_b) / b.degrees_of_freedom);
}

struct estimate estimate_ratio(struct estimate numerator, struct estimate denominator)
{
    double numerator_variance = gsl_pow_2(numerator.standard_error / numerator.value);
    double denominator_variance = gsl_pow_2(denominator.standard_error / denominator.value);
    double ratio = numerator.value / denominator.value;
    return (struct estimate){
        .value = ratio,
        .standard_error = ratio * sqrt(numerator_variance + denominator_variance),
        .degrees_of_freedom =
            compute_welch_degrees(numerator_variance, numerator, denominator_variance, denominator),
    };
}

struct estimate estimate_difference(struct estimate after, struct estimate before)
{
    double after_variance = gsl_pow_2(after.standard_error);
    double before_variance = gsl_pow_2(before.standard_error);
    return (struct estimate){after.value - before.value, sqrt(after_variance + before_variance),
                             compute_welch_degrees(after_variance, after, before_variance, before)};
}

struct estimate estimate_get_logarithm(struct estimate estimate)
{
    return (struct estimate){log(estimate.value), estimate.standard_error / estimate.value,
                             estimate.degrees_of_freedom};
}

struct estimate estimate_average(const struct estimate *estimates, size_t count)
{
    double sum = 0;
    double variance = 0;
    double welch_denominator = 0;
    for (size_t i = 0; i < count; i++) {
        double term = gsl_pow_2(estimates[i].standard_error);
        sum += estimates[i].value;
        variance += term;
        welch_denominator += term == 0 ? 0 : gsl_pow_2(term) / estimates[i].degrees_of_freedom;
    }
    return (struct estimate){sum / (double)count, sqrt(variance) / (double)count,
                             gsl_pow_2(variance) / welch_denominator};
}

/* `get_quantile` is an inverse distribution function of Student's t. */
static double compute_margin(struct estimate estimate, double (*get_quantile)(double, double),
                             double probability)
{
    if (!isfinite(estimate.standard_error))
        return NAN;
    if (estimate.standard_error == 0)
        return 0;
    return get_quantile(probability, estimate.degrees_of_freedom) * estimate.standard_error;
}

double estimate_get_margin(struct estimate estimate)
{
    return compute_margin(estimate, gsl_cdf_tdist_Pinv, (1 + CONFIDENCE) / 2);
}

static struct interval make_interval(double value, double margin)
{
    return (struct interval){value, value - margin, value + margin};
}

struct interval estimate_get_interval(struct estimate estimate)
{
    return make_interval(estimate.value, estimate_get_margin(estimate));
}

struct interval estimate_get_positive_interval(struct estimate estimate)
{
    double margin = estimate_get_margin(estimate);
    double factor = margin == 0 ? 1 : exp(margin / estimate.value);
    return (struct interval){estimate.value, estimate.value / factor, estimate.value * factor};
}

struct interval estimate_get_interval_with_alpha(struct estimate estimate, double alpha)
{
    return make_interval(estimate.value, compute_margin(estimate, gsl_cdf_tdist_Qinv, alpha));
}

struct interval estimate_get_exp_interval(struct estimate logarithm)
{
    struct interval interval = estimate_get_interval(logarithm);
    return (struct interval){exp(interval.value), exp(interval.low), exp(interval.high)};
}

bool intervals_overlap(struct interval a, struct interval b)
{
    return !(a.low > b.high || b.low > a.high);
}
