#include "stats/precision.h"

#include <math.h>

/* Real forks have rare outliers, and a series tends to stop before it has seen one. This factor was
 * chosen for that with tests/driver/test_precision_simulation.c. */
#define OUTLIER_FACTOR 1.2

/* With normal noise, stopping lowers the expected sample variance of n forks by about 2/n of
 * itself. */
struct estimate precision_widen_estimate(struct estimate estimate)
{
    estimate.standard_error *= OUTLIER_FACTOR * sqrt(1 + 2 / estimate.degrees_of_freedom);
    return estimate;
}

double precision_predict_margin(double deviation, double fork_count)
{
    struct estimate mean = {.standard_error = deviation / sqrt(fork_count),
                            .degrees_of_freedom = fork_count - 1};
    return estimate_get_margin(precision_widen_estimate(mean));
}

double precision_predict_fork_count(double deviation, double margin)
{
    double fork_count = 2;
    while (precision_predict_margin(deviation, fork_count) > margin)
        fork_count = ceil(fork_count * 1.05);
    return fork_count;
}
