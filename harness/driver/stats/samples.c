#include "stats/samples.h"

#include "stats/estimate.h"

#include <glib.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* A change from the first to the last sample below this fraction of the mean is no trend. */
#define MIN_TREND_FRACTION 0.05

double samples_compute_median(const double *samples, size_t count)
{
    g_autofree double *copy = g_memdup2(samples, count * sizeof *samples);
    return count ? gsl_stats_median(copy, 1, count) : NAN;
}

double samples_compute_max(const double *samples, size_t count)
{
    return count ? gsl_stats_max(samples, 1, count) : NAN;
}

double samples_compute_quantile(const double *samples, size_t count, double fraction)
{
    if (count == 0)
        return NAN;
    g_autofree double *sorted = g_memdup2(samples, count * sizeof *samples);
    gsl_sort(sorted, 1, count);
    return gsl_stats_quantile_from_sorted_data(sorted, 1, count, fraction);
}

int samples_find_trend(const double *samples, size_t count)
{
    if (count < 3)
        return 0;
    g_autofree double *indices = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        indices[i] = (double)i;
    struct {
        double intercept, slope, intercept_variance, covariance, slope_variance, residual;
    } fit;
    gsl_fit_linear(indices, 1, samples, 1, count, &fit.intercept, &fit.slope,
                   &fit.intercept_variance, &fit.covariance, &fit.slope_variance, &fit.residual);
    struct estimate slope = {fit.slope, sqrt(fit.slope_variance), (double)count - 2};
    double total_change = fabs(fit.slope) * (double)(count - 1);
    bool has_trend = total_change > MIN_TREND_FRACTION * gsl_stats_mean(samples, 1, count) &&
                     fabs(fit.slope) > estimate_get_margin(slope);
    return !has_trend ? 0 : fit.slope > 0 ? 1 : -1;
}
