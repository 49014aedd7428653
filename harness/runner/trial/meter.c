#include "runner/trial/meter.h"

#include "common/durations.h"
#include "common/holdups.h"
#include "common/timeline.h"
#include "common/utilisation.h"
#include "runner/trial/instruments.h"

#include <gclab/collector.h>
#include <stdlib.h>
#include <sys/resource.h>

/* Between two events the mutator evicts the statistics from the CPU cache, so events are buffered
 * and recorded in batches. */
enum { BATCH_EVENTS = 128 };

struct resource_sample {
    struct gc_stats heap;
    struct rusage usage;
};

struct meter {
    _Atomic bool is_running;
    uint64_t start_ns;     /* of the current iteration */
    uint64_t completed_ns; /* the total length of the completed iterations */
    size_t batch_count;
    struct gc_event batch[BATCH_EVENTS];
    struct resource_sample start_sample;
    struct durations *pauses, *stalls;
    struct utilisation *utilisation;
    struct holdups holdups;
    struct timeline *timeline;
    struct instruments *instruments; /* optional */
    struct iteration_progress progress;
    struct number_list iteration_ops_per_s;
    struct gc_stats heap;
    uint64_t cpu_us, page_faults, to_safepoint_ns;
};

struct meter *meter_new(const struct trial_request *request)
{
    struct meter *meter = gc_native_new(1, sizeof *meter);
    meter->pauses = durations_new();
    meter->stalls = durations_new();
    meter->utilisation = utilisation_new();
    meter->timeline = timeline_new(TIMELINE_RECORD_SLICES);
    meter->instruments = instruments_new(request);
    return meter;
}

void meter_free(struct meter *meter)
{
    durations_free(meter->pauses);
    durations_free(meter->stalls);
    utilisation_free(meter->utilisation);
    timeline_free(meter->timeline);
    if (meter->instruments)
        instruments_free(meter->instruments);
    free(meter->iteration_ops_per_s.items);
    free(meter);
}

/* Uses a time axis on which the measured iterations are contiguous. The part of `event` before the
 * current iteration is cut off. */
static void record_event_times(struct meter *meter, const struct gc_event *event)
{
    uint64_t origin_ns = meter->start_ns - meter->completed_ns;
    uint64_t start_ns = GC_MAX(event->start_ns, meter->start_ns) - origin_ns;
    uint64_t end_ns = event->start_ns + event->duration_ns - origin_ns;
    if (event->start_ns >= meter->start_ns)
        timeline_add_occupancy(meter->timeline, start_ns, event->used_before_bytes);
    timeline_add_occupancy(meter->timeline, end_ns, event->used_after_bytes);
    if (event->kind == GC_EVENT_CONCURRENT)
        return;
    utilisation_add_delay(meter->utilisation, start_ns, end_ns);
    holdups_add_delay(&meter->holdups, start_ns, end_ns);
    timeline_add_delay(meter->timeline,
                       event->kind == GC_EVENT_PAUSE ? TIMELINE_PAUSE : TIMELINE_STALL, start_ns,
                       end_ns, end_ns - start_ns);
}

static void record_batch(struct meter *meter)
{
    for (const struct gc_event *event = meter->batch; event < meter->batch + meter->batch_count;
         event++) {
        record_event_times(meter, event);
        if (event->kind != GC_EVENT_CONCURRENT)
            durations_add(event->kind == GC_EVENT_PAUSE ? meter->pauses : meter->stalls,
                          event->duration_ns);
        meter->to_safepoint_ns += event->to_safepoint_ns;
    }
    meter->batch_count = 0;
}

void meter_handle_event(void *data, const struct gc_event *event)
{
    struct meter *meter = data;
    if (!meter->is_running || event->start_ns + event->duration_ns < meter->start_ns)
        return;
    meter->batch[meter->batch_count++] = *event;
    if (meter->batch_count == BATCH_EVENTS)
        record_batch(meter);
}

static void sample_resources(gc_heap *heap, struct resource_sample *sample)
{
    gc_heap_stats(heap, &sample->heap);
    getrusage(RUSAGE_SELF, &sample->usage);
}

void meter_start(struct meter *meter, gc_heap *heap)
{
    if (meter->instruments)
        instruments_start(meter->instruments, heap);
    sample_resources(heap, &meter->start_sample);
    meter->start_ns = gc_now_ns();
    meter->is_running = true;
}

static uint64_t get_cpu_us(const struct rusage *usage)
{
    return (uint64_t)((usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000000 +
                      usage->ru_utime.tv_usec + usage->ru_stime.tv_usec);
}

static uint64_t count_page_faults(const struct rusage *usage)
{
    return (uint64_t)(usage->ru_minflt + usage->ru_majflt);
}

static void add_tally_deltas(struct gc_tallies *total, const struct gc_tallies *before,
                             const struct gc_tallies *after)
{
    total->count = after->count;
    for (size_t i = 0; i < after->count; i++) {
        total->entries[i].name = after->entries[i].name;
        total->entries[i].value += after->entries[i].value - before->entries[i].value;
    }
}

static double compute_ops_per_s(struct iteration_progress progress)
{
    return (double)progress.ops * 1e9 / (double)progress.duration_ns;
}

void meter_stop(struct meter *meter, gc_heap *heap, struct iteration_progress progress)
{
    meter->is_running = false;
    struct resource_sample now;
    sample_resources(heap, &now); /* also waits for any call of the listener in progress */
    uint64_t end_ns = gc_now_ns();
    if (meter->instruments)
        instruments_stop(meter->instruments);
    record_batch(meter);
    meter->completed_ns += end_ns - meter->start_ns;
    const struct resource_sample *start = &meter->start_sample;
    meter->cpu_us += get_cpu_us(&now.usage) - get_cpu_us(&start->usage);
    meter->page_faults += count_page_faults(&now.usage) - count_page_faults(&start->usage);
    meter->heap.cpu_ns += now.heap.cpu_ns - start->heap.cpu_ns;
    /* The first sample is too high if it was taken during a pause that a collector thread ran. */
    meter->heap.concurrent_cpu_ns +=
        now.heap.concurrent_cpu_ns -
        GC_MIN(start->heap.concurrent_cpu_ns, now.heap.concurrent_cpu_ns);
    for (int kind = 0; kind < GC_COLLECTION_KINDS; kind++)
        meter->heap.collections[kind] += now.heap.collections[kind] - start->heap.collections[kind];
    add_tally_deltas(&meter->heap.counters, &start->heap.counters, &now.heap.counters);
    add_tally_deltas(&meter->heap.phase_ns, &start->heap.phase_ns, &now.heap.phase_ns);
    meter->heap.young_bytes = now.heap.young_bytes;
    meter->heap.free_bytes = now.heap.free_bytes;
    meter->heap.largest_free_bytes = now.heap.largest_free_bytes;
    meter->heap.metadata_bytes = now.heap.metadata_bytes;

    meter->progress.ops += progress.ops;
    meter->progress.allocated_bytes += progress.allocated_bytes;
    meter->progress.duration_ns += progress.duration_ns;
    meter->progress.longest_round_ns =
        GC_MAX(meter->progress.longest_round_ns, progress.longest_round_ns);
    number_list_append(&meter->iteration_ops_per_s, compute_ops_per_s(progress));
}

uint64_t meter_get_allocated_bytes(const struct meter *meter)
{
    return meter->progress.allocated_bytes;
}

static optional_integer make_count(uint64_t value)
{
    return make_integer((int64_t)value);
}

/* Each value is divided by `divisor`. */
static struct number_map convert_tallies(const struct gc_tallies *tallies, double divisor)
{
    struct number_map map = number_map_new(0);
    for (size_t i = 0; i < tallies->count; i++)
        number_map_add(&map, tallies->entries[i].name, (double)tallies->entries[i].value / divisor);
    return map;
}

/* Absent if the collector does not have the counter. */
static optional_integer find_counter(struct number_map counters, const char *name)
{
    double value = number_map_get(counters, name);
    return isnan(value) ? ABSENT_INTEGER : make_integer((int64_t)value);
}

static void fill_heap_measurements(const struct gc_stats *heap, struct measurements *measurements)
{
    measurements->collections = (struct collection_counts){
        .young = make_count(heap->collections[GC_YOUNG]),
        .mixed = make_count(heap->collections[GC_MIXED]),
        .concurrent = make_count(heap->collections[GC_CONCURRENT]),
        .full = make_count(heap->collections[GC_FULL]),
    };
    measurements->gc_cpu_s = make_real((double)heap->cpu_ns / 1e9);
    measurements->concurrent_cpu_s =
        make_real((double)GC_MIN(heap->concurrent_cpu_ns, heap->cpu_ns) / 1e9);
    measurements->phases_ms = convert_tallies(&heap->phase_ns, 1e6);
    measurements->counters = convert_tallies(&heap->counters, 1);
    measurements->promoted_bytes = find_counter(measurements->counters, GC_PROMOTED_BYTES);
    measurements->moved_bytes = find_counter(measurements->counters, GC_MOVED_BYTES);
    if (GC_OWNS_MEMORY)
        measurements->metadata_bytes = make_count(heap->metadata_bytes);
    if (heap->young_bytes)
        measurements->young_bytes = make_count(heap->young_bytes);
    if (heap->free_bytes)
        measurements->fragmentation = (struct fragmentation){
            .free_bytes = make_count(heap->free_bytes),
            .largest_free_bytes = make_count(heap->largest_free_bytes),
        };
}

void meter_fill_record(struct meter *meter, struct trial_record *record)
{
    struct measurements *measurements = &record->measurements;
    measurements->ops = make_count(meter->progress.ops);
    measurements->seconds = make_real((double)meter->progress.duration_ns / 1e9);
    measurements->ops_per_s = make_real(compute_ops_per_s(meter->progress));
    measurements->iterations = meter->iteration_ops_per_s;
    meter->iteration_ops_per_s = (struct number_list){0};
    measurements->allocated_bytes = make_count(meter->progress.allocated_bytes);
    measurements->longest_round_ms = make_real((double)meter->progress.longest_round_ns / 1e6);
    measurements->pauses = durations_summarize(meter->pauses);
    measurements->stalls = durations_summarize(meter->stalls);
    measurements->to_safepoint_ms = make_real((double)meter->to_safepoint_ns / 1e6);
    measurements->mmu = utilisation_compute_mmu(meter->utilisation, meter->completed_ns);
    measurements->longest_holdup_ms = make_real((double)meter->holdups.longest_ns / 1e6);
    measurements->cpu_s = make_real((double)meter->cpu_us / 1e6);
    measurements->page_faults = make_count(meter->page_faults);
    fill_heap_measurements(&meter->heap, measurements);
    if (meter->instruments)
        instruments_fill_measurements(meter->instruments, measurements);
    record->timeline = timeline_summarize(meter->timeline, meter->completed_ns);
}
