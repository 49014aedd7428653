#include "stats/ratios.h"

#include <glib.h>

struct interval ratios_estimate_geometric_mean(const struct estimate *ratios, size_t count)
{
    g_autofree struct estimate *logarithms = g_new(struct estimate, count);
    for (size_t i = 0; i < count; i++)
        logarithms[i] = estimate_get_logarithm(ratios[i]);
    return estimate_get_exp_interval(estimate_average(logarithms, count));
}
