#include "common/timeline.h"

#include "common/allocation.h"

#include <math.h>

enum { NS_PER_MS = 1000000, MAX_UNITS = 999 };

struct slice {
    uint64_t min_bytes, max_bytes; /* `min_bytes` is the larger until an occupancy is added */
    double delay_ns[TIMELINE_DELAY_KINDS];
};

static const struct slice EMPTY_SLICE = {.min_bytes = UINT64_MAX};

struct timeline {
    unsigned width_shift; /* a slice is 2^width_shift ms wide */
    size_t slice_count;   /* up to the last slice in use */
    size_t max_slices;
    struct slice slices[];
};

struct timeline *timeline_new(size_t max_slices)
{
    struct timeline *timeline =
        require_memory(malloc(sizeof *timeline + max_slices * sizeof *timeline->slices));
    *timeline = (struct timeline){.max_slices = max_slices};
    for (size_t i = 0; i < max_slices; i++)
        timeline->slices[i] = EMPTY_SLICE;
    return timeline;
}

void timeline_free(struct timeline *timeline)
{
    free(timeline);
}

/* ---- Recording ---- */

static void extend_range(struct slice *slice, uint64_t min_bytes, uint64_t max_bytes)
{
    slice->min_bytes = min_bytes < slice->min_bytes ? min_bytes : slice->min_bytes;
    slice->max_bytes = max_bytes > slice->max_bytes ? max_bytes : slice->max_bytes;
}

static void double_slice_width(struct timeline *timeline)
{
    for (size_t i = 1; i < timeline->slice_count; i++) {
        struct slice source = timeline->slices[i];
        struct slice *target = &timeline->slices[i / 2];
        timeline->slices[i] = EMPTY_SLICE;
        extend_range(target, source.min_bytes, source.max_bytes);
        for (size_t kind = 0; kind < TIMELINE_DELAY_KINDS; kind++)
            target->delay_ns[kind] += source.delay_ns[kind];
    }
    timeline->slice_count = (timeline->slice_count + 1) / 2;
    timeline->width_shift++;
}

static size_t get_slice_index(const struct timeline *timeline, uint64_t time_ns)
{
    return time_ns / NS_PER_MS >> timeline->width_shift;
}

/* Returns the index of the slice that contains `time_ns`. */
static size_t extend_to_time(struct timeline *timeline, uint64_t time_ns)
{
    while (get_slice_index(timeline, time_ns) >= timeline->max_slices)
        double_slice_width(timeline);
    size_t index = get_slice_index(timeline, time_ns);
    if (index >= timeline->slice_count)
        timeline->slice_count = index + 1;
    return index;
}

void timeline_add_occupancy(struct timeline *timeline, uint64_t time_ns, uint64_t used_bytes)
{
    extend_range(&timeline->slices[extend_to_time(timeline, time_ns)], used_bytes, used_bytes);
}

void timeline_add_delay(struct timeline *timeline, enum timeline_delay_kind kind, uint64_t start_ns,
                        uint64_t end_ns, uint64_t delay_ns)
{
    size_t last_index = extend_to_time(timeline, end_ns > start_ns ? end_ns - 1 : start_ns);
    double remaining_ns = (double)delay_ns;
    for (size_t i = get_slice_index(timeline, start_ns); i < last_index; i++) {
        uint64_t slice_end_ns = ((uint64_t)(i + 1) << timeline->width_shift) * NS_PER_MS;
        double part_ns =
            remaining_ns * (double)(slice_end_ns - start_ns) / (double)(end_ns - start_ns);
        timeline->slices[i].delay_ns[kind] += part_ns;
        remaining_ns -= part_ns;
        start_ns = slice_end_ns;
    }
    timeline->slices[last_index].delay_ns[kind] += remaining_ns;
}

/* ---- The summary ---- */

/* Rounds to the nearest unit. */
static uint64_t convert_to_units(uint64_t bytes, uint64_t unit_bytes)
{
    return bytes / unit_bytes + (bytes % unit_bytes > (unit_bytes - 1) / 2);
}

static uint64_t choose_unit_bytes(const struct timeline *timeline)
{
    uint64_t unit_bytes = 1;
    for (size_t i = 0; i < timeline->slice_count; i++)
        while (convert_to_units(timeline->slices[i].max_bytes, unit_bytes) > MAX_UNITS)
            unit_bytes *= 2;
    return unit_bytes;
}

struct timeline_summary timeline_summarize(struct timeline *timeline, uint64_t total_ns)
{
    if (!timeline->slice_count)
        return (struct timeline_summary){0};
    extend_to_time(timeline, total_ns ? total_ns - 1 : 0);
    uint64_t unit_bytes = choose_unit_bytes(timeline);
    struct timeline_summary summary = {
        .step_ms = make_integer(INT64_C(1) << timeline->width_shift),
        .unit_bytes = make_integer((int64_t)unit_bytes),
        .used_min = number_list_new(timeline->slice_count),
        .used_max = number_list_new(timeline->slice_count),
        .paused_us = number_list_new(timeline->slice_count),
        .stalled_us = number_list_new(timeline->slice_count),
    };
    for (size_t i = 0; i < timeline->slice_count; i++) {
        const struct slice *slice = &timeline->slices[i];
        bool has_occupancy = slice->min_bytes <= slice->max_bytes;
        summary.used_min.items[i] =
            has_occupancy ? (double)convert_to_units(slice->min_bytes, unit_bytes) : NAN;
        summary.used_max.items[i] =
            has_occupancy ? (double)convert_to_units(slice->max_bytes, unit_bytes) : NAN;
        summary.paused_us.items[i] = round(slice->delay_ns[TIMELINE_PAUSE] / 1e3);
        summary.stalled_us.items[i] = round(slice->delay_ns[TIMELINE_STALL] / 1e3);
    }
    return summary;
}
