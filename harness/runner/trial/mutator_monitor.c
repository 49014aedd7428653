#include "runner/trial/mutator_monitor.h"

#include <gclab/collector.h>
#include <stdlib.h>

/* A closed loop reads the clock once a round, an open loop once an operation. The thresholds are
 * the same for every collector, so that their gaps can be compared. */
enum { CLOSED_LOOP_THRESHOLD_NS = 1000000, OPEN_LOOP_THRESHOLD_NS = 100000 };

/* Each mutator writes its own, so they must not share a cache line. */
struct aligned_schedule {
    struct schedule schedule;
} GC_CACHE_ALIGNED;

struct mutator_monitor {
    struct arrival_config arrivals;
    struct gaps **gaps;
    struct aligned_schedule *schedules;
    unsigned schedule_count; /* 0 in a closed loop */
};

static _Thread_local struct gaps *current_thread_gaps;

struct mutator_monitor *mutator_monitor_new(struct arrival_config arrivals)
{
    struct mutator_monitor *monitor = gc_native_new(1, sizeof *monitor);
    monitor->arrivals = arrivals;
    monitor->gaps = gc_native_new(arrivals.thread_count, sizeof(struct gaps *));
    for (unsigned i = 0; i < arrivals.thread_count; i++)
        monitor->gaps[i] =
            gaps_new(arrivals.rate ? OPEN_LOOP_THRESHOLD_NS : CLOSED_LOOP_THRESHOLD_NS);
    monitor->schedules = gc_native_new(arrivals.thread_count, sizeof *monitor->schedules);
    monitor->schedule_count = arrivals.rate ? arrivals.thread_count : 0;
    for (unsigned i = 0; i < monitor->schedule_count; i++)
        schedule_init(&monitor->schedules[i].schedule, arrivals, i);
    return monitor;
}

void mutator_monitor_free(struct mutator_monitor *monitor)
{
    for (unsigned i = 0; i < monitor->arrivals.thread_count; i++)
        gaps_free(monitor->gaps[i]);
    for (unsigned i = 0; i < monitor->schedule_count; i++)
        schedule_clear(&monitor->schedules[i].schedule);
    free(monitor->gaps);
    free(monitor->schedules);
    free(monitor);
}

struct gaps *mutator_monitor_attach_thread(struct mutator_monitor *monitor, unsigned thread_index)
{
    return current_thread_gaps = monitor->gaps[thread_index];
}

struct schedule *mutator_monitor_get_schedule(struct mutator_monitor *monitor,
                                              unsigned thread_index)
{
    return monitor->schedule_count ? &monitor->schedules[thread_index].schedule : NULL;
}

void mutator_monitor_handle_event(void *data, const struct gc_event *event)
{
    struct mutator_monitor *monitor = data;
    struct time_interval delay = {event->start_ns, event->start_ns + event->duration_ns};
    if (event->kind == GC_EVENT_STALL && current_thread_gaps)
        gaps_add_delay(current_thread_gaps, delay);
    for (unsigned i = 0; event->kind == GC_EVENT_PAUSE && i < monitor->arrivals.thread_count; i++)
        gaps_add_delay(monitor->gaps[i], delay);
}

void mutator_monitor_reset(struct mutator_monitor *monitor)
{
    for (unsigned i = 0; i < monitor->arrivals.thread_count; i++)
        gaps_reset(monitor->gaps[i]);
    for (unsigned i = 0; i < monitor->schedule_count; i++) {
        schedule_clear(&monitor->schedules[i].schedule);
        schedule_init(&monitor->schedules[i].schedule, monitor->arrivals, i);
    }
}

bool mutator_monitor_has_drainable_backlog(const struct mutator_monitor *monitor)
{
    for (unsigned i = 0; i < monitor->schedule_count; i++)
        if (schedule_has_drainable_backlog(&monitor->schedules[i].schedule))
            return true;
    return false;
}

static struct latency_summary summarize_latencies(const struct mutator_monitor *monitor)
{
    struct durations *merged = durations_new();
    struct latency latency = {.rate = monitor->arrivals.rate, .durations = merged};
    for (unsigned i = 0; i < monitor->schedule_count; i++) {
        durations_merge(merged, monitor->schedules[i].schedule.latencies);
        latency.overloaded |= latency_is_overload(monitor->schedules[i].schedule.load);
    }
    struct latency_summary summary = latency_summarize(&latency);
    durations_free(merged);
    return summary;
}

void mutator_monitor_fill_measurements(const struct mutator_monitor *monitor,
                                       struct measurements *measurements)
{
    if (monitor->schedule_count)
        measurements->latency = summarize_latencies(monitor);
    measurements->gaps = gaps_summarize(monitor->gaps, monitor->arrivals.thread_count);
}
