/* Plots of pauses, stalls and latencies, which the reports of records and of GC logs share. One
 * thread at a time. */
#ifndef GCLAB_REPORT_DURATION_PLOTS_H
#define GCLAB_REPORT_DURATION_PLOTS_H

#include "common/durations.h"
#include "common/trial_record.h"
#include "render/plot.h"

/* x is 1 / (1 - quantile) on a logarithmic axis, whose ticks are percentiles. */
Plot *percentile_plot_new(const char *y_title);

/* Adds points up to the percentile that `min_samples_beyond` samples exceed; with 1, up to the
 * maximum. */
void percentile_plot_add_points(struct dataset *dataset, const struct durations *durations,
                                double min_samples_beyond);

/* x is the width of a window in ms, and y is a percentage. */
Plot *utilisation_plot_new(void);

/* Heap occupancy over time, with the pauses and stalls. */
Plot *timeline_plot_new(const struct timeline_summary *timeline, struct plot_style style);

#endif
