/* Chooses the range and the ticks of an axis from a plot's data. Only render/ includes it. One
 * thread at a time. */
#ifndef GCLAB_RENDER_AXIS_RANGE_H
#define GCLAB_RENDER_AXIS_RANGE_H

#include "render/plot.h"

/* Sets the limits that are NAN, and widens a range that is empty. */
void axis_fit_range(struct axis *axis, const Plot *plot, bool is_x);

/* gnuplot's automatic ticks may leave a short logarithmic axis without any. */
void axis_add_logarithmic_ticks(struct axis *axis, double min, double max);

/* 1, 2 or 5 times a power of ten, which divides the range into at most `max_step_count` steps. */
double axis_choose_tick_step(const struct axis *axis, int max_step_count);

#endif
