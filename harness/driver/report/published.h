/* Compares `alloc` results with the published benchmark of HotSpot's collectors, and with HotSpot
 * on this machine. The first comparison group of `results` has the collectors. Main thread only. */
#ifndef GCLAB_REPORT_PUBLISHED_H
#define GCLAB_REPORT_PUBLISHED_H

#include "results/results.h"
#include "util/text.h"

#include <gclab/size.h>

#define PUBLISHED_HEAP_BYTES (8 * GC_GIB)

/* The collector of which a cell's throughput is a share: our Epsilon, or HotSpot's. */
const char *published_get_baseline(const struct trial_config *config);

/* A sentence that says whether the first record's heap is PUBLISHED_HEAP_BYTES. */
struct text published_describe_heap(const Results *results);

char *published_format_table(const Results *results);

/* `stem` is the path of the chart's files without their extension. */
bool published_save_chart(const Results *results, const char *stem, GError **error);

#endif
