/* Finds the change points in a sequence of noisy values. */
#ifndef GCLAB_STATS_CHANGES_H
#define GCLAB_STATS_CHANGES_H

#include <glib.h>

/* A level has at least this many consecutive values. Fewer are outliers. */
enum { MIN_LEVEL_LENGTH = 3 };

struct level {
    size_t start, end; /* the first value, and one past the last */
    double median;
};

struct levels {
    GArray *levels; /* of struct level, in order and without gaps; the caller frees it */
    double noise;   /* the standard deviation of one value, as estimated */
};

/* Neighbouring levels differ by more than `min_shift`, and by far more than chance would give.
 * The noise is taken to be at least `min_noise`. There must be some values. */
struct levels levels_find(const double *values, size_t count, double min_shift, double min_noise);

#endif
