#include "stats/shift.h"

#include <glib.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

size_t shift_get_min_pairs(double alpha)
{
    return (size_t)ceil(-log2(alpha));
}

size_t shift_compute_rank(size_t pair_count, double alpha)
{
    /* The probability of each sum of ranks up to the median sum. Each rank is in it or not. */
    size_t median_sum = pair_count * (pair_count + 1) / 4;
    g_autofree double *probability = g_new0(double, median_sum + 1);
    probability[0] = 1;
    for (size_t rank = 1; rank <= pair_count; rank++)
        for (size_t sum = MIN(median_sum, rank * (rank + 1) / 2) + 1; sum-- > 0;)
            probability[sum] = (probability[sum] + (sum >= rank ? probability[sum - rank] : 0)) / 2;
    size_t excluded = 0;
    for (double tail = probability[0];
         excluded < median_sum && tail + probability[excluded + 1] <= alpha;)
        tail += probability[++excluded];
    return excluded;
}

struct interval shift_estimate_paired(const double *differences, size_t pair_count, size_t rank)
{
    size_t count = 0;
    size_t average_count = pair_count * (pair_count + 1) / 2;
    g_autofree double *averages = g_new(double, average_count);
    for (size_t i = 0; i < pair_count; i++)
        for (size_t j = i; j < pair_count; j++)
            averages[count++] = (differences[i] + differences[j]) / 2;
    struct interval shift = {.value = gsl_stats_median(averages, 1, count)};
    shift.low = gsl_stats_select(averages, 1, count, rank);
    shift.high = gsl_stats_select(averages, 1, count, count - 1 - rank);
    return shift;
}
