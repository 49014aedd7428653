/* What a series shows of its collector's longest delays: whether its forks ran long enough to see
 * them, and how long the mutator was held up. Both are derived from other fields for a record that
 * has no `steady_state` or `longest_holdup_ms`. */
#ifndef GCLAB_RESULTS_STEADINESS_H
#define GCLAB_RESULTS_STEADINESS_H

#include "results/series.h"

/* In ascending order of confidence in the longest pause. */
enum steadiness { STEADINESS_NOT_STEADY, STEADINESS_UNKNOWN, STEADINESS_STEADY };

enum steadiness fork_get_steadiness(const struct trial_config *config,
                                    const struct measurements *fork);

/* The lowest of its successful forks; unknown if it has none. */
enum steadiness series_get_steadiness(const struct series *series);

/* The reason and the remedy, as a clause that can follow "not in steady state: ". NULL unless the
 * series is STEADINESS_NOT_STEADY. */
const char *series_explain_unsteadiness(const struct series *series);

/* Whether any fork's `latency.steady` is false. */
bool series_has_unsteady_latency(const struct series *series);

/* For two series of one cell that differ in the length of their trials: whether `series` is to be
 * used instead of `other`. */
bool series_is_steadier(const struct series *series, const struct series *other);

/* The longest hold-up (common/holdups.h) of any fork, which is at least the longest pause and the
 * longest stall. NAN if there is no successful fork, or one has no `pauses.max_ms`. */
double series_get_longest_holdup_ms(const struct series *series);
double fork_get_longest_holdup_ms(const struct measurements *fork);

#endif
