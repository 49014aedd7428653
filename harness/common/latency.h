/* What the mutators of an open-loop trial report, and the record's `latency` that follows from it.
 * One thread at a time. The runners and the Java twins follow the same rules:
 *
 * - Each thread has its own schedule, on a clock that runs only during its iterations. A backlog
 *   therefore carries over to the next iteration. Clock and schedule are reset after warm-up.
 * - With even arrivals, operation k of thread i of T is due at (k * T + i + 1) / rate seconds, with
 *   k and i from 0. Poisson intervals, the first included, are exponential with a mean of T / rate
 *   seconds.
 * - An operation starts when it is due and the previous one has ended. Its latency is the time from
 *   when it was due until it ends.
 * - An iteration ends at the first clock reading past its deadline, whether the thread has a
 *   backlog or is idle. No operation starts after that reading.
 * - After the last iteration, a thread that is not overloaded drains its backlog, for at most one
 *   more iteration's time, so that a pause at the very end counts like any other. Those operations
 *   are added to the histogram only. */
#ifndef GCLAB_COMMON_LATENCY_H
#define GCLAB_COMMON_LATENCY_H

#include "common/durations.h"

/* One thread's counts, at the end of its last measured iteration. */
struct latency_load {
    uint64_t served_ops; /* in all its measured iterations */
    /* Incremented for each operation, and reset to 0 at every clock reading at which the next
     * operation is not yet due, the last reading included. */
    uint64_t ops_since_idle;
};

/* Whether the thread served more than half of its operations since it was last idle. Counting
 * operations instead of time keeps a late pause of any length from being classed as overload. */
bool latency_is_overload(struct latency_load load);

struct latency {
    uint64_t rate;                     /* offered: operations a second, over all threads */
    const struct durations *durations; /* the latencies of all threads */
    bool overloaded;                   /* latency_is_overload() is true for some thread */
};

/* The result owns its `histogram`. If no operation was served, it has only `rate`, `count` and
 * `overloaded`. */
struct latency_summary latency_summarize(const struct latency *latency);

#endif
