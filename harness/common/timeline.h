/* Heap occupancy, pauses and stalls over a whole measurement, in constant memory: a bounded number
 * of time slices, which double in width as needed. Times are relative to the start of the
 * measurement, and may be added in any order. The runners and the driver share it. One thread at a
 * time. */
#ifndef GCLAB_COMMON_TIMELINE_H
#define GCLAB_COMMON_TIMELINE_H

#include "common/trial_record.h"

enum { TIMELINE_RECORD_SLICES = 96 };

enum timeline_delay_kind { TIMELINE_PAUSE, TIMELINE_STALL, TIMELINE_DELAY_KINDS };

struct timeline;

/* `max_slices` must be at least 1. */
struct timeline *timeline_new(size_t max_slices);
void timeline_free(struct timeline *timeline);

void timeline_add_occupancy(struct timeline *timeline, uint64_t time_ns, uint64_t used_bytes);

/* Distributes `delay_ns` evenly from `start_ns` to `end_ns`. For a single pause or stall it is the
 * length of that interval. */
void timeline_add_delay(struct timeline *timeline, enum timeline_delay_kind kind, uint64_t start_ns,
                        uint64_t end_ns, uint64_t delay_ns);

/* Extends the timeline to `total_ns`, and returns a record's `timeline`, which owns its lists.
 * Absent if nothing was added. */
struct timeline_summary timeline_summarize(struct timeline *timeline, uint64_t total_ns);

#endif
