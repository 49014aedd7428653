#include "stats/changes.h"

#include "stats/samples.h"

#include <math.h>
#include <stdbool.h>

/* The median absolute difference of two normal values, in standard deviations of one. */
#define MEDIAN_DIFFERENCE 0.9539
#define OUTLIER_DEVIATIONS 3

/* From neighbours, so that neither shifts nor outliers count as noise. */
static double estimate_noise(const double *values, size_t count)
{
    g_autofree double *differences = g_new(double, count);
    for (size_t i = 1; i < count; i++)
        differences[i - 1] = fabs(values[i] - values[i - 1]);
    return count > 1 ? samples_compute_median(differences, count - 1) / MEDIAN_DIFFERENCE : 0;
}

/* Running sums, with each outlier replaced by the median of its neighbourhood (Hampel's filter). */
static double *compute_filtered_sums(const double *values, size_t count, double noise)
{
    size_t window = MIN(2 * MIN_LEVEL_LENGTH - 1, count);
    double *sums = g_new0(double, count + 1);
    for (size_t i = 0; i < count; i++) {
        double local_median =
            samples_compute_median(values + MIN(i - MIN(i, window / 2), count - window), window);
        sums[i + 1] =
            sums[i] + (fabs(values[i] - local_median) > OUTLIER_DEVIATIONS * noise ? local_median
                                                                                   : values[i]);
    }
    return sums;
}

/* How much of the sum of squares a split at index `split` explains. */
static double compute_split_gain(const double *sums, size_t start, size_t split, size_t end)
{
    double before = (double)(split - start);
    double after = (double)(end - split);
    double shift = (sums[end] - sums[split]) / after - (sums[split] - sums[start]) / before;
    return shift * shift * before * after / (before + after);
}

/* Searches overlapping windows of every length, since a long window can mask a short level. 0 if
 * no split gains enough. */
static size_t find_best_split(const double *sums, size_t start, size_t end, double min_gain)
{
    size_t best = 0;
    for (size_t length = end - start; length >= (size_t)2 * MIN_LEVEL_LENGTH;
         length = length * 2 / 3) {
        for (size_t from = start, last = end - length;; from = MIN(from + length / 3, last)) {
            for (size_t split = from + MIN_LEVEL_LENGTH; split + MIN_LEVEL_LENGTH <= from + length;
                 split++) {
                double gain = compute_split_gain(sums, from, split, from + length);
                best = gain > min_gain ? split : best;
                min_gain = fmax(min_gain, gain);
            }
            if (from == last)
                break;
        }
    }
    return best;
}

static void merge_close_levels(GArray *levels, const double *values, double min_shift)
{
    for (unsigned i = 1; i < levels->len;) {
        struct level *before = &g_array_index(levels, struct level, i - 1);
        if (fabs(before[1].median - before->median) > min_shift) {
            i++;
            continue;
        }
        before->end = before[1].end;
        before->median =
            samples_compute_median(values + before->start, before->end - before->start);
        g_array_remove_index(levels, i);
        i -= i > 1;
    }
}

struct levels levels_find(const double *values, size_t count, double min_shift, double min_noise)
{
    double noise = fmax(estimate_noise(values, count), min_noise);
    /* About five standard errors; more where there are many candidate splits, or few values to
     * estimate the noise from. */
    double n = (double)count;
    double min_gain = noise * noise * (20 + 3 * log(n)) * (1 + 20 / n);
    g_autofree double *sums = compute_filtered_sums(values, count, noise);
    GArray *levels = g_array_new(false, false, sizeof(struct level));
    g_array_append_val(levels, ((struct level){0, count, NAN}));
    for (unsigned i = 0; i < levels->len;) {
        struct level *level = &g_array_index(levels, struct level, i);
        struct level rest = {find_best_split(sums, level->start, level->end, min_gain), level->end,
                             NAN};
        if (rest.start) {
            level->end = rest.start;
            g_array_insert_val(levels, i + 1, rest);
        } else {
            level->median =
                samples_compute_median(values + level->start, level->end - level->start);
            i++;
        }
    }
    merge_close_levels(levels, values, fmax(min_shift, noise));
    return (struct levels){levels, noise};
}
