/* The generic hardware, cache and software events of perf_event_open(2), under the names that `perf
 * list` gives them, and the arithmetic of their readings. Any thread. */
#ifndef GCLAB_COMMON_PERF_EVENTS_H
#define GCLAB_COMMON_PERF_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

/* The statistic in /proc/PID/task/TID that counts the same as a software event. */
enum procfs_statistic {
    PROCFS_NONE,
    PROCFS_CPU_NS,
    PROCFS_FAULTS,
    PROCFS_MINOR_FAULTS,
    PROCFS_MAJOR_FAULTS,
    PROCFS_SWITCHES,
    PROCFS_MIGRATIONS,
};

struct perf_event {
    const char *name;
    uint32_t type; /* with `config`, as in struct perf_event_attr */
    uint64_t config;
    const char *alias; /* optional */
    enum procfs_statistic procfs_statistic;
    bool is_kernel_only; /* it never occurs in user mode */
};

/* Ends with an entry whose name is NULL. */
extern const struct perf_event PERF_EVENTS[];

/* By name or alias. NULL if there is no such event. */
const struct perf_event *perf_event_find(const char *name);

/* A clock counts the nanoseconds that a thread is on a CPU, in either mode. */
static inline bool perf_event_is_clock(const struct perf_event *event)
{
    return event->procfs_statistic == PROCFS_CPU_NS;
}

/* What read(2) returns for a counter, or a sum of differences of that. Both times advance only
 * while the thread is on a CPU. `running_ns` is the lower if the kernel multiplexed the counter. */
struct perf_reading {
    uint64_t count, enabled_ns, running_ns;
};

/* Adds `end - start` to `total`. */
void perf_reading_add_difference(struct perf_reading *total, struct perf_reading start,
                                 struct perf_reading end);

/* 1 unless the counter was multiplexed. */
double perf_reading_get_running_share(struct perf_reading reading);

/* The count, extrapolated to the whole of `enabled_ns`. NAN if it was enabled but never ran. */
double perf_reading_scale_count(struct perf_reading reading);

#endif
