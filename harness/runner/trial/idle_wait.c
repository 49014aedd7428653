#include "runner/trial/idle_wait.h"

#include <errno.h>
#include <sched.h>
#include <time.h>

/* A sleep ends this much early and the thread then spins, so that a late wake-up does not count as
 * latency. The margin covers the timer slack and the exit latency of a deep CPU idle state. */
enum { WAKE_MARGIN_NS = 2000000, NS_PER_S = 1000000000 };

static void sleep_until_time(uint64_t wake_ns)
{
    struct timespec wake_time = {(time_t)(wake_ns / NS_PER_S), (long)(wake_ns % NS_PER_S)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake_time, NULL) == EINTR)
        continue;
}

bool wait_during_idle_time(gc_mutator *mutator, struct time_interval interval, bool shares_cpu)
{
    bool is_long = interval.end_ns - interval.start_ns > 2 * WAKE_MARGIN_NS;
    if (!is_long && !shares_cpu) {
        gc_poll(mutator);
        return false;
    }
    gc_blocking_begin(mutator);
    if (is_long)
        sleep_until_time(interval.end_ns - WAKE_MARGIN_NS);
    /* Another mutator may have work for this CPU, and a thread that is not running cannot poll. */
    while (shares_cpu && gc_now_ns() < interval.end_ns)
        sched_yield();
    gc_blocking_end(mutator);
    return true;
}
