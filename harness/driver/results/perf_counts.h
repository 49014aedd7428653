/* The counts of perf events (`perf` in a record) as measurements, by role and per operation. */
#ifndef GCLAB_RESULTS_PERF_COUNTS_H
#define GCLAB_RESULTS_PERF_COUNTS_H

#include "common/perf_counters.h"
#include "results/measurement.h"

/* The name of the role's map within `perf`. */
const char *thread_role_get_name(enum thread_role role);

/* The event's count in that role, divided by `ops`. With a NULL `event_name`, the role's map. */
struct measurement_ref thread_role_get_ref(enum thread_role role, const char *event_name);

/* NULL unless the fork could not count the event. */
const char *perf_counts_find_unavailable_reason(const struct perf_counts *counts,
                                                const char *event_name);

#endif
