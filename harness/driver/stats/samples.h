/* Descriptive statistics of an array of samples. Each is NAN if `count` is too small for it. */
#ifndef GCLAB_STATS_SAMPLES_H
#define GCLAB_STATS_SAMPLES_H

#include <stdbool.h>
#include <stddef.h>

double samples_compute_median(const double *samples, size_t count);
double samples_compute_max(const double *samples, size_t count);

/* The fraction is from 0 to 1, and the result is interpolated between two samples. */
double samples_compute_quantile(const double *samples, size_t count, double fraction);

/* 1 if consecutive samples rise, both significantly and by enough to matter; -1 if they fall so;
 * and otherwise 0. */
int samples_find_trend(const double *samples, size_t count);

#endif
