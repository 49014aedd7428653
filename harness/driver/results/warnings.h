/* Summarises the `warnings` of successful trials as sentences, for every command that draws
 * conclusions from records. Main thread only. */
#ifndef GCLAB_RESULTS_WARNINGS_H
#define GCLAB_RESULTS_WARNINGS_H

#include "results/series.h"

/* For an array of struct series, an array of strings with one sentence for each warning that any
 * fork has, in the order of first appearance. It is empty if there is none. For example:
 * "Warning: other processes used the same CPUs (busy-machine) in 3 of 40 trials, of g1/cache." */
GPtrArray *warnings_describe_series(const GPtrArray *series_list);

/* The same in steps, for trials that are not in one array of series. */
typedef struct warning_counts WarningCounts;

WarningCounts *warning_counts_new(void);
void warning_counts_free(WarningCounts *counts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WarningCounts, warning_counts_free)

/* The address `cell` identifies the trial's cell, and must stay valid as long as `counts`. */
void warning_counts_add_trial(WarningCounts *counts, const struct trial_config *cell,
                              const struct measurements *trial);
void warning_counts_add_series(WarningCounts *counts, const struct trial_config *cell,
                               const struct series *series);
GPtrArray *warning_counts_describe(const WarningCounts *counts);

#endif
