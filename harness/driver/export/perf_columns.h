/* The CSV columns of --counters and --perf-record, which depend on the events that were counted. */
#ifndef GCLAB_EXPORT_PERF_COLUMNS_H
#define GCLAB_EXPORT_PERF_COLUMNS_H

#include "results/config.h"

#include <jansson.h>

/* A new object with the record's value for each of its columns, by title. It is empty for a trial
 * without those options. */
json_t *perf_columns_encode(const TrialRecord *record);

#endif
