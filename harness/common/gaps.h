/* The intervals in which one mutator made no progress, according to its own clock readings, divided
 * between the collector and the machine. Any thread may call gaps_add_delay() at any time; the
 * other functions are for one thread at a time. */
#ifndef GCLAB_COMMON_GAPS_H
#define GCLAB_COMMON_GAPS_H

#include "common/trial_record.h"

struct time_interval {
    uint64_t start_ns, end_ns;
};

struct gaps;

struct gaps *gaps_new(uint64_t threshold_ns);
void gaps_free(struct gaps *gaps);

/* Discards the gaps so far, but keeps the estimate of a step's median duration. */
void gaps_reset(struct gaps *gaps);

/* In `interval` the mutator ran one step: a round or an operation. */
void gaps_add_step(struct gaps *gaps, struct time_interval interval);

/* In `interval` the mutator only read the clock. */
void gaps_add_idle_time(struct gaps *gaps, struct time_interval interval);

/* Records a pause, or a stall of this mutator, that has ended. A pause may be reported after the
 * gap that it caused, because the mutators are released first. */
void gaps_add_delay(struct gaps *gaps, struct time_interval delay);

/* A record's `gaps` for these threads, after every delay has been added. Absent if some thread's
 * steps were too long to be distinguished from gaps. */
struct gap_summary gaps_summarize(struct gaps *const *thread_gaps, size_t thread_count);

#endif
