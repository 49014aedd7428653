/* Builds a plot with a group of vertical bars for each category. One thread at a time. */
#ifndef GCLAB_RENDER_GROUPED_BARS_H
#define GCLAB_RENDER_GROUPED_BARS_H

#include "render/plot.h"
#include "util/text.h"

enum { MAX_BARS_PER_GROUP = 3 };

struct bar {
    double value, low, high; /* NAN if absent; the error bar spans `low` to `high` */
    struct text label;       /* above the bar, or instead of an absent one */
};

struct bar_group {
    struct text name;
    struct bar bars[MAX_BARS_PER_GROUP];
};

struct grouped_bars {
    const char *title, *subtitle, *y_title;
    /* By index in `bars`. An index at which no group has a label is omitted from the plot. */
    const char *legend[MAX_BARS_PER_GROUP];
    const GArray *groups; /* of struct bar_group */
};

/* gnuplot_draw_standalone(), in render/gnuplot.h, saves and draws the result. */
Plot *grouped_bars_build_plot(const struct grouped_bars *bars);

#endif
