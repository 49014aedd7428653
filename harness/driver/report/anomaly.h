/* The table of the experiment `cms-anomaly`, and the conclusions that follow from it. Main thread
 * only. */
#ifndef GCLAB_REPORT_ANOMALY_H
#define GCLAB_REPORT_ANOMALY_H

#include "results/results.h"

/* The values of a record's `variant`. Each of the others differs from the first in one setting. */
#define ANOMALY_PUBLISHED "published"
#define ANOMALY_SMALL_HEAP "small-heap"
#define ANOMALY_LARGE_YOUNG "large-young"
#define ANOMALY_LONG_STRIDE "long-stride"

#define ANOMALY_STRIDE_CARDS "32768"

/* `results` must not be empty. A conclusion whose inputs were not measured is omitted. */
char *anomaly_format_report(const Results *results);

#endif
