#include "gclog/log_summary.h"

#include "common/durations.h"
#include "common/holdups.h"
#include "common/timeline.h"
#include "common/utilisation.h"
#include "gclog/unified_log.h"
#include "util/clock.h"

struct log_summarizer {
    struct log_window window;
    bool has_events, has_stall_logging, has_promotion_logging;
    struct durations *pauses, *stalls;
    int64_t collection_counts[LOG_COLLECTION_KINDS];
    optional_integer live_bytes, young_bytes;
    double to_safepoint_ms; /* NAN until a pause has one */
    uint64_t promoted_bytes;

    /* Of struct number_entry, in ms. A log may have any number of phase names, hence the index. */
    GPtrArray *phases;
    GHashTable *phases_by_name;

    int64_t origin_ns, latest_ns; /* of the measured time; LOG_NO_TIME until an event has a time */
    bool can_pace, has_cycle_statistics, has_untimed_delays;
    struct utilisation *utilisation;
    struct holdups holdups;
    struct timeline *timeline;
};

struct log_summarizer *log_summarizer_new(struct log_window window, size_t timeline_slices)
{
    struct log_summarizer *summarizer = g_new(struct log_summarizer, 1);
    *summarizer = (struct log_summarizer){
        .window = window,
        .pauses = durations_new(),
        .stalls = durations_new(),
        .to_safepoint_ms = NAN,
        .phases = g_ptr_array_new_with_free_func(g_free),
        .phases_by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .origin_ns = window.start_ns,
        .latest_ns = LOG_NO_TIME,
        .utilisation = utilisation_new(),
        .timeline = timeline_new(timeline_slices),
    };
    return summarizer;
}

static void add_phase(struct log_summarizer *summarizer, const struct log_event *event)
{
    struct number_entry *phase = g_hash_table_lookup(summarizer->phases_by_name, event->name);
    if (!phase) {
        phase = g_new0(struct number_entry, 1);
        phase->name = intern_string(event->name);
        g_ptr_array_add(summarizer->phases, phase);
        g_hash_table_insert(summarizer->phases_by_name, (char *)phase->name, phase);
    }
    phase->value += (double)event->duration_ns / NS_PER_MS;
}

static void add_pause(struct log_summarizer *summarizer, const struct log_event *pause)
{
    durations_add(summarizer->pauses, pause->duration_ns);
    if (pause->to_safepoint_ns != LOG_NO_TIME)
        summarizer->to_safepoint_ms =
            fmax(summarizer->to_safepoint_ms, 0) + (double)pause->to_safepoint_ns / NS_PER_MS;
}

/* Returns the event's end, relative to `origin_ns`. */
static uint64_t advance_clock(struct log_summarizer *summarizer, const struct log_event *event)
{
    if (summarizer->origin_ns == LOG_NO_TIME)
        summarizer->origin_ns =
            MAX(event->end_ns - (int64_t)MAX(event->duration_ns, event->period_ns), 0);
    summarizer->latest_ns = MAX(summarizer->latest_ns, event->end_ns);
    return MAX(event->end_ns - summarizer->origin_ns, 0);
}

static void update_timeline(struct log_summarizer *summarizer, const struct log_event *event)
{
    bool is_delay = event->kind == LOG_PAUSE || event->kind == LOG_STALL;
    summarizer->has_untimed_delays |=
        event->kind == LOG_PACING || (is_delay && event->end_ns == LOG_NO_TIME);
    if (event->end_ns == LOG_NO_TIME)
        return;
    uint64_t end_ns = advance_clock(summarizer, event);
    uint64_t length_ns = is_delay ? event->duration_ns : event->period_ns;
    uint64_t start_ns = end_ns - MIN(length_ns, end_ns);
    if (is_delay) {
        utilisation_add_delay(summarizer->utilisation, start_ns, end_ns);
        holdups_add_delay(&summarizer->holdups, start_ns, end_ns);
        timeline_add_delay(summarizer->timeline,
                           event->kind == LOG_PAUSE ? TIMELINE_PAUSE : TIMELINE_STALL, start_ns,
                           end_ns, end_ns - start_ns);
    } else if (event->kind == LOG_PACING) {
        timeline_add_delay(summarizer->timeline, TIMELINE_STALL, start_ns, end_ns,
                           event->duration_ns);
    } else if (event->kind == LOG_OCCUPANCY) {
        if (length_ns <= end_ns)
            timeline_add_occupancy(summarizer->timeline, start_ns, event->before_bytes);
        timeline_add_occupancy(summarizer->timeline, end_ns, event->bytes);
    }
}

/* A size that was rounded down to 0 says nothing. */
static optional_integer get_logged_size(const struct log_event *event)
{
    return event->bytes ? make_integer((int64_t)event->bytes) : ABSENT_INTEGER;
}

void log_summarizer_add_event(struct log_summarizer *summarizer, const struct log_event *event)
{
    if (event->kind == LOG_CYCLE_STATISTICS) {
        summarizer->has_cycle_statistics = true;
        return;
    }
    bool has_window_started = event->end_ns >= summarizer->window.start_ns;
    bool is_stall = event->kind == LOG_STALL || event->kind == LOG_PACING;
    summarizer->has_events = true;
    summarizer->has_stall_logging |= event->kind == LOG_STALLS_ENABLED || is_stall;
    summarizer->has_promotion_logging |= event->kind == LOG_PROMOTION;
    summarizer->can_pace |=
        event->kind == LOG_COLLECTOR && g_str_has_prefix(event->name, "Shenandoah");
    if (event->kind == LOG_LIVE_SIZE && has_window_started)
        summarizer->live_bytes = get_logged_size(event);
    if (!has_window_started || event->end_ns > summarizer->window.end_ns)
        return;
    update_timeline(summarizer, event);
    if (event->kind == LOG_PAUSE)
        add_pause(summarizer, event);
    else if (event->kind == LOG_PHASE)
        add_phase(summarizer, event);
    else if (event->kind == LOG_PROMOTION)
        summarizer->promoted_bytes += event->bytes;
    else if (is_stall)
        durations_add(summarizer->stalls, event->duration_ns);
    else if (event->kind == LOG_COLLECTION)
        summarizer->collection_counts[event->collection]++;
    else if (event->kind == LOG_YOUNG_SIZE)
        summarizer->young_bytes = get_logged_size(event);
}

uint64_t log_summarizer_get_span_ns(const struct log_summarizer *summarizer)
{
    int64_t end_ns =
        summarizer->window.end_ns == INT64_MAX ? summarizer->latest_ns : summarizer->window.end_ns;
    return summarizer->origin_ns == LOG_NO_TIME ? 0 : MAX(end_ns - summarizer->origin_ns, 0);
}

/* The MMU and hold-ups need the time of every delay. Omitting stalls would overstate the MMU, and
 * treating a period's pacing as one stall would understate it. Statistics without pacing show that
 * there is no pacer, as after JDK 25 or with -XX:-ShenandoahPacing. */
static bool has_all_delay_times(const struct log_summarizer *summarizer)
{
    return !summarizer->has_untimed_delays &&
           (!summarizer->can_pace || summarizer->has_stall_logging ||
            summarizer->has_cycle_statistics);
}

static void fill_measurements(const struct log_summarizer *summarizer,
                              struct measurements *measurements)
{
    const int64_t *counts = summarizer->collection_counts;
    measurements->collections = (struct collection_counts){
        .young = make_integer(counts[LOG_YOUNG]),
        .mixed = make_integer(counts[LOG_MIXED]),
        .concurrent = make_integer(counts[LOG_CONCURRENT]),
        .full = make_integer(counts[LOG_FULL]),
    };
    measurements->pauses = durations_summarize(summarizer->pauses);
    measurements->live_bytes = summarizer->live_bytes;
    measurements->young_bytes = summarizer->young_bytes;
    measurements->to_safepoint_ms = make_real(summarizer->to_safepoint_ms);
    if (summarizer->has_stall_logging)
        measurements->stalls = durations_summarize(summarizer->stalls);
    if (summarizer->has_promotion_logging)
        measurements->promoted_bytes = make_integer((int64_t)summarizer->promoted_bytes);
    if (has_all_delay_times(summarizer)) {
        measurements->longest_holdup_ms =
            make_real((double)summarizer->holdups.longest_ns / NS_PER_MS);
        measurements->mmu = utilisation_compute_mmu(summarizer->utilisation,
                                                    log_summarizer_get_span_ns(summarizer));
    }
    if (summarizer->phases->len)
        measurements->phases_ms = number_map_new(summarizer->phases->len);
    for (unsigned i = 0; i < summarizer->phases->len; i++)
        measurements->phases_ms.items[i] = *(struct number_entry *)summarizer->phases->pdata[i];
}

static void fill_timeline(const struct log_summarizer *summarizer,
                          struct timeline_summary *timeline)
{
    *timeline = timeline_summarize(summarizer->timeline, log_summarizer_get_span_ns(summarizer));
    if (!summarizer->has_stall_logging) {
        free(timeline->stalled_us.items);
        timeline->stalled_us = (struct number_list){0};
    }
}

void log_summarizer_finish(struct log_summarizer *summarizer, struct measurements *measurements,
                           struct timeline_summary *timeline)
{
    if (summarizer->has_events) {
        fill_measurements(summarizer, measurements);
        fill_timeline(summarizer, timeline);
    }
    durations_free(summarizer->pauses);
    durations_free(summarizer->stalls);
    utilisation_free(summarizer->utilisation);
    timeline_free(summarizer->timeline);
    g_hash_table_unref(summarizer->phases_by_name);
    g_ptr_array_unref(summarizer->phases);
    g_free(summarizer);
}

static void forward_event(const struct log_event *event, void *summarizer)
{
    log_summarizer_add_event(summarizer, event);
}

void log_summarize(FILE *log, struct log_window window, struct measurements *measurements,
                   struct timeline_summary *timeline)
{
    struct log_summarizer *summarizer = log_summarizer_new(window, TIMELINE_RECORD_SLICES);
    unified_log_read(&log, 1, forward_event, summarizer);
    log_summarizer_finish(summarizer, measurements, timeline);
}
