/* Generates the gnuplot script and the data file of a plot. Only render/ includes it. One thread at
 * a time. */
#ifndef GCLAB_RENDER_PLOT_SCRIPT_H
#define GCLAB_RENDER_PLOT_SCRIPT_H

#include "render/plot.h"

/* The script reads NAME.tsv in its working directory, and draws NAME.svg there; if
 * `with_all_images`, also NAME.png and NAME.pdf. */
char *plot_generate_script(const Plot *plot, const char *name, bool with_all_images);

/* The contents of NAME.tsv: a block of lines for each dataset that has a drawable point. */
char *plot_generate_data(const Plot *plot);

#endif
