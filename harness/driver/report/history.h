/* Tracks each cell's metrics across builds, and reports the builds at which they changed. Main
 * thread only. */
#ifndef GCLAB_REPORT_HISTORY_H
#define GCLAB_REPORT_HISTORY_H

#include "render/page.h"
#include "results/results.h"

/* `threshold` is the smallest change of interest, as a fraction. */
void history_write(Page *page, const Results *results, double threshold);

#endif
