/* The settings in which two configurations of one workload differ, although they can be compared.
 * Main thread only. */
#ifndef GCLAB_RESULTS_DIFFERENCES_H
#define GCLAB_RESULTS_DIFFERENCES_H

#include "results/config.h"

/* A plain value: its strings are literals or interned. */
struct setting_difference {
    const char *setting; /* "heap", "flags", "header layout", "trial length" or "page size" */
    const char *before, *after; /* of the flags, only those that the other side lacks */
};

/* An array of struct setting_difference. */
GArray *differences_new(void);

/* Appends those that `differences` lacks. A setting that either record omits is not compared. */
void differences_collect(GArray *differences, const struct trial_config *before,
                         const struct trial_config *after);

/* "heap from 32m to 64m; flags from none to -Xmn8m". */
char *differences_format(const GArray *differences);

#endif
