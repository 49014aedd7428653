/* Detects suspensions: intervals in which the driver or its child was not allowed to run, because
 * of a stop signal, a frozen cgroup or a system suspend. Waiting for a CPU is not a suspension.
 * Main thread only. */
#ifndef GCLAB_MACHINE_SUSPENSION_H
#define GCLAB_MACHINE_SUSPENSION_H

#include "common/optional.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* From now on, a SIGCONT to the driver counts as a suspension. */
void suspension_catch_sigcont(void);

/* Differs between two calls if a suspension was detected between them. */
unsigned suspension_get_count(void);

/* The state of the detection for one child process. */
struct suspension_monitor {
    pid_t child;
    bool is_child_stopped;
    optional_integer run_delay_ns; /* the driver's total wait for a CPU, when it was last read */
};

struct suspension_monitor suspension_monitor_make(pid_t child);

/* Waits for SIGCHLD, which the caller has blocked, for at most `timeout_ns`. Returns the time that
 * passed, or 0 if it included a suspension. */
int64_t suspension_monitor_wait(struct suspension_monitor *monitor, int64_t timeout_ns);

/* What the clocks show of one such wait. */
struct wait_times {
    int64_t timeout_ns;
    int64_t monotonic_ns, boottime_ns; /* elapsed; only the second includes a system suspend */
    optional_integer run_delay_ns;     /* an upper bound on the wait for a CPU */
};

bool wait_times_show_suspension(struct wait_times times);

#endif
