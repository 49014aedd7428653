#include "runner/trial/steady_monitor.h"

#include <gclab/collector.h>
#include <stdatomic.h>
#include <string.h>

void steady_monitor_handle_event(struct steady_monitor *monitor, const struct gc_event *event)
{
    if (event->kind == GC_EVENT_STALL || event->used_after_bytes >= event->used_before_bytes)
        return;
    /* Relaxed: the value publishes no other memory, and this runs inside every pause. */
    atomic_store_explicit(event->kind == GC_EVENT_PAUSE ? &monitor->used_after_pause_bytes
                                                        : &monitor->used_after_phase_bytes,
                          event->used_after_bytes, memory_order_relaxed);
}

static uint64_t estimate_retained_bytes(const struct steady_monitor *monitor,
                                        const struct gc_stats *stats)
{
    if (monitor->used_after_pause_bytes)
        return monitor->used_after_pause_bytes;
    uint64_t promoted_bytes = gc_tally(&stats->counters, GC_PROMOTED_BYTES);
    uint64_t used_bytes = monitor->used_after_phase_bytes;
    uint64_t survivor_bytes = used_bytes - GC_MIN(promoted_bytes, used_bytes);
    uint64_t step_bytes = GC_MAX(stats->limit_bytes / STEADY_CONCURRENT_STEP_COUNT, 1);
    return promoted_bytes + survivor_bytes - survivor_bytes % step_bytes;
}

static bool counts_promotion(const struct gc_stats *stats)
{
    for (size_t i = 0; i < stats->counters.count; i++)
        if (strcmp(stats->counters.entries[i].name, GC_PROMOTED_BYTES) == 0)
            return true;
    return false;
}

/* A collector need not count its promotion. Then `retained_bytes` is the only measure of growth. */
static struct steady_sample make_sample(const struct steady_monitor *monitor,
                                        const struct gc_stats *stats)
{
    uint64_t promoted_bytes = gc_tally(&stats->counters, GC_PROMOTED_BYTES);
    uint64_t retained_bytes = estimate_retained_bytes(monitor, stats);
    return (struct steady_sample){
        .time_ns = (int64_t)monitor->measured_ns,
        .allocated_bytes = (int64_t)monitor->allocated_bytes,
        .young_count = (int64_t)(stats->collections[GC_YOUNG] + stats->collections[GC_MIXED]),
        .cycle_count = (int64_t)stats->collections[GC_CONCURRENT],
        .full_count = (int64_t)stats->collections[GC_FULL],
        .promoted_bytes = (int64_t)(counts_promotion(stats) ? promoted_bytes : retained_bytes),
        .retained_bytes = (int64_t)retained_bytes,
        .young_bytes = (int64_t)stats->young_bytes,
    };
}

void steady_monitor_start(struct steady_monitor *monitor, gc_heap *heap, uint64_t limit_ns)
{
    struct gc_stats stats;
    gc_heap_stats(heap, &stats);
    monitor->state = steady_state_make((int64_t)stats.limit_bytes, (int64_t)limit_ns,
                                       make_sample(monitor, &stats));
}

void steady_monitor_add_iteration(struct steady_monitor *monitor, gc_heap *heap,
                                  struct iteration_progress progress)
{
    monitor->measured_ns += progress.duration_ns;
    monitor->allocated_bytes += progress.allocated_bytes;
    struct gc_stats stats;
    gc_heap_stats(heap, &stats);
    /* A heap that does not trace has no rare pause to wait for. */
    monitor->verdict = GC_CAPABILITIES & GC_TRACES
                           ? steady_state_add_sample(&monitor->state, make_sample(monitor, &stats))
                           : STEADY_REACHED;
}
