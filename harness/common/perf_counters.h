/* Counts perf events on every thread of one process over some intervals, and sums them by the
 * threads' roles. A runner counts on itself, and the driver on a JVM. One controlling thread calls
 * everything but the two functions for pauses. */
#ifndef GCLAB_COMMON_PERF_COUNTERS_H
#define GCLAB_COMMON_PERF_COUNTERS_H

#include "common/trial_record.h"

#include <sys/types.h>

enum thread_role { ROLE_MUTATOR, ROLE_COLLECTOR, ROLE_COMPILER, ROLE_OTHER, ROLE_COUNT };

/* Gives the role of a thread that is neither the main thread (ROLE_OTHER) nor named "mutator-N".
 * `name` is the kernel's, of at most 15 bytes. */
typedef enum thread_role thread_classifier(void *data, const char *name);

struct perf_counters;

/* An event that is unknown or cannot be counted is no error: the summary gives the reason. */
struct perf_counters *perf_counters_new(pid_t process_id, struct string_list event_names,
                                        thread_classifier *classify_thread, void *classifier_data);
void perf_counters_free(struct perf_counters *counters);

/* These bracket an interval. A thread that starts within it has the role of the thread that created
 * it until the interval ends. */
void perf_counters_start(struct perf_counters *counters);
void perf_counters_stop(struct perf_counters *counters);

/* The events on the calling thread between these calls are the collector's. A beginning without an
 * end has no effect. Any thread of the counted process, at any time. */
void perf_counters_begin_pause(struct perf_counters *counters);
void perf_counters_end_pause(struct perf_counters *counters);

/* Of the completed intervals. */
struct perf_counts perf_counters_summarize(const struct perf_counters *counters);

#endif
