/* Saves the scripts and data of plots, and runs gnuplot on them. A stem is a path without an
 * extension. One thread at a time. */
#ifndef GCLAB_RENDER_GNUPLOT_H
#define GCLAB_RENDER_GNUPLOT_H

#include "render/plot.h"

#define GNUPLOT_INSTALL "install it (on Debian and Ubuntu: apt install gnuplot-nox)"

bool gnuplot_is_installed(void);

/* Writes STEM.gnuplot and STEM.tsv. The script draws STEM.svg, and also STEM.png and STEM.pdf if
 * `with_all_images`. */
bool gnuplot_save_plot(const Plot *plot, const char *stem, bool with_all_images, GError **error);

/* Runs STEM.gnuplot. Prints a notice and returns false if gnuplot fails. */
bool gnuplot_run_script(const char *stem);

/* Writes STEM.gnuplot and STEM.tsv, and if gnuplot is installed, STEM.svg, .png and .pdf. If any of
 * them exists, it uses STEM-2, then STEM-3, and so on. A notice gives the path. */
bool gnuplot_draw_standalone(const Plot *plot, const char *stem, GError **error);

#endif
