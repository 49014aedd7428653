/* A distribution of durations in constant memory: a log-linear histogram, precise to 1%, with an
 * exact count, total and maximum. The runners and the driver share it. One thread at a time. */
#ifndef GCLAB_COMMON_DURATIONS_H
#define GCLAB_COMMON_DURATIONS_H

#include "common/trial_record.h"

struct durations;

struct durations *durations_new(void);
void durations_free(struct durations *durations);
void durations_add(struct durations *durations, uint64_t duration_ns);
void durations_add_many(struct durations *durations, uint64_t duration_ns, uint64_t count);

void durations_merge(struct durations *target, const struct durations *source);
uint64_t durations_get_count(const struct durations *durations);
double durations_get_total_ms(const struct durations *durations);
double durations_get_max_ms(const struct durations *durations);

/* The duration that `fraction` of all durations do not exceed; 0 if the count is 0. */
double durations_compute_quantile_ms(const struct durations *durations, double fraction);

/* Calls `visit` for each non-empty bucket, in ascending order. */
void durations_visit_buckets(const struct durations *durations,
                             void (*visit)(void *data, double duration_ns, uint64_t count),
                             void *data);

/* A record's `histogram`, in the encoding of common/histogram.h. The caller frees it. */
char *durations_encode(const struct durations *durations);

/* Adds an encoded histogram, with each duration at the midpoint of its bucket. Returns false if
 * `text` is not a valid histogram. */
bool durations_decode(struct durations *target, const char *text);

/* A record's `pauses` or `stalls`. The result owns its `histogram`, absent if the count is 0. */
struct duration_summary durations_summarize(const struct durations *durations);

#endif
