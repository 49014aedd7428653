/* The titles of tables, sections and plots, which describe a configuration. Main thread only. */
#ifndef GCLAB_REPORT_TITLES_H
#define GCLAB_REPORT_TITLES_H

#include "results/config.h"
#include "util/text.h"

/* "trees (depth=18, seed=1)". */
char *format_workload_title(const struct trial_config *config);

/* "trees (depth=18, seed=1), 1 thread". */
char *format_workload_group_title(const struct trial_config *config);

/* "trees (depth=18, seed=1), heap 128m, 1 thread", and the rate of an open loop. */
char *format_comparison_group_title(const struct trial_config *config);

/* "128m (2x)"; or "unknown size" if the record has neither a size nor a multiple. */
struct text format_heap_title(const struct trial_config *config);

/* The short form for a list: "2x" or "128m", and for an open loop "2x at 50% load". */
struct text format_heap_and_load(const struct trial_config *config);

/* "1.44 M ops/s (50% of capacity)". Empty for a closed loop. */
struct text format_rate_title(const struct trial_config *config);

/* ", with counters", ", profiled", both, or empty. */
const char *get_instrument_suffix(const struct trial_config *config);

#endif
