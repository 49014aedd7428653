/* Recognises the records of trials that were read before. One thread at a time. */
#ifndef GCLAB_RESULTS_DUPLICATES_H
#define GCLAB_RESULTS_DUPLICATES_H

#include "results/config.h"

#include <sys/stat.h>

typedef struct duplicate_filter DuplicateFilter;

DuplicateFilter *duplicate_filter_new(void);
void duplicate_filter_free(DuplicateFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DuplicateFilter, duplicate_filter_free)

/* The records that follow are those of this file, in order. */
void duplicate_filter_begin_file(DuplicateFilter *filter, const struct stat *status);

/* Returns false if the trial was added before. `record` must come from the decoder, which interns
 * its names. */
bool duplicate_filter_add(DuplicateFilter *filter, const TrialRecord *record);

#endif
