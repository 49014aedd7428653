/* The color, marker and dashes that identify a collector in every plot. Any thread. */
#ifndef GCLAB_REPORT_COLLECTOR_STYLE_H
#define GCLAB_REPORT_COLLECTOR_STYLE_H

#include "render/plot.h"
#include "results/series.h"

/* A HotSpot collector has the color of our collector of the same name, with dashes. */
struct plot_style collector_get_plot_style(const char *collector);

/* The collector's style, with another marker and other dashes for each further series that the
 * collector has in the comparison group. */
struct plot_style series_get_plot_style(const struct series *series);

#endif
