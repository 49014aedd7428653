#include "gclog/log_analysis.h"

#include "gclog/log_summary.h"
#include "gclog/unified_log.h"
#include "util/clock.h"

enum { TIMELINE_SLICES = 400, MAX_COLLECTION_GROUPS = 200, MIN_EXACT_LIVE_SAMPLES = 6 };

/* Sums the heap's growth from each collection to the next, which is what was allocated. */
struct allocation_counter {
    double allocated_bytes, last_used_bytes;
    int64_t last_ns;
    bool has_events;
};

struct analyser {
    GPtrArray *finished_analyses;
    /* The rest describes the current run. */
    struct log_analysis *analysis; /* NULL before its first event */
    struct log_summarizer *summarizer;
    int64_t origin_ns;
    unsigned collection_count, consecutive_full_count;
    double last_collection_ms;
    struct allocation_counter allocation_by_occupancy, allocation_by_cycle;
    GArray *occupancy_minima; /* of struct live_sample: one for each collection of old space */
    bool needs_new_minimum;
};

static void free_analysis(void *data)
{
    struct log_analysis *analysis = data;
    g_free(analysis->collector);
    schema_clear(measurements_get_schema(), &analysis->measurements);
    schema_clear(timeline_summary_get_schema(), &analysis->timeline);
    g_array_unref(analysis->collection_groups);
    g_array_unref(analysis->live_samples);
    g_free(analysis);
}

static void begin_run(struct analyser *analyser)
{
    *analyser = (struct analyser){
        .finished_analyses = analyser->finished_analyses,
        .analysis = g_new(struct log_analysis, 1),
        .summarizer = log_summarizer_new(WHOLE_LOG_WINDOW, TIMELINE_SLICES),
        .origin_ns = LOG_NO_TIME,
        .occupancy_minima = g_array_new(false, false, sizeof(struct live_sample)),
    };
    *analyser->analysis = (struct log_analysis){
        .collection_groups = g_array_new(false, false, sizeof(struct collection_group)),
        .capacity_bytes = NAN,
        .last_used_bytes = NAN,
        .live_samples = g_array_new(false, false, sizeof(struct live_sample)),
    };
}

static void end_run(struct analyser *analyser)
{
    struct log_analysis *analysis = g_steal_pointer(&analyser->analysis);
    if (!analysis)
        return;
    uint64_t span_ns = log_summarizer_get_span_ns(analyser->summarizer);
    analysis->duration_s = span_ns ? (double)span_ns / NS_PER_S : NAN;
    log_summarizer_finish(analyser->summarizer, &analysis->measurements, &analysis->timeline);

    bool has_cycles = analyser->allocation_by_cycle.has_events;
    const struct allocation_counter *counter =
        has_cycles ? &analyser->allocation_by_cycle : &analyser->allocation_by_occupancy;
    analysis->allocated_bytes = counter->has_events ? counter->allocated_bytes : NAN;
    analysis->is_allocation_lower_bound &= !has_cycles;

    /* Many upper bounds show a trend better than a few exact sizes. */
    const GArray *minima = analyser->occupancy_minima;
    analysis->is_live_upper_bound = analysis->live_samples->len < MIN_EXACT_LIVE_SAMPLES &&
                                    minima->len > analysis->live_samples->len;
    if (analysis->is_live_upper_bound)
        g_array_append_vals(g_array_set_size(analysis->live_samples, 0), minima->data, minima->len);
    g_array_unref(analyser->occupancy_minima);
    g_ptr_array_add(analyser->finished_analyses, analysis);
}

static struct live_sample make_sample(const struct analyser *analyser,
                                      const struct log_event *event)
{
    double time_s = event->end_ns == LOG_NO_TIME
                        ? analyser->collection_count
                        : (double)(event->end_ns - analyser->origin_ns) / NS_PER_S;
    return (struct live_sample){time_s, (double)event->bytes};
}

static struct collection_group *find_or_add_collection_group(GArray *groups, const char *name,
                                                             enum log_collection kind)
{
    static const char OVERFLOW_NAME[] = "others";
    for (unsigned i = 0; i < groups->len; i++)
        if (g_str_equal(g_array_index(groups, struct collection_group, i).name, name))
            return &g_array_index(groups, struct collection_group, i);
    if (name != OVERFLOW_NAME &&
        (groups->len >= MAX_COLLECTION_GROUPS || !g_utf8_validate(name, -1, NULL)))
        return find_or_add_collection_group(groups, OVERFLOW_NAME, kind);
    struct collection_group group = {intern_string(name), kind, 0, NAN, NAN};
    g_array_append_val(groups, group);
    return &g_array_index(groups, struct collection_group, groups->len - 1);
}

static void update_collection_group(GArray *groups, const struct log_event *event,
                                    double duration_ms)
{
    struct collection_group *group =
        find_or_add_collection_group(groups, event->name, event->collection);
    group->count++;
    if (g_str_has_prefix(group->name, "Pause")) {
        group->total_ms = fmax(group->total_ms, 0) + duration_ms;
        group->max_ms = fmax(group->max_ms, duration_ms);
    }
}

static bool has_explicit_cause(const char *collection_name)
{
    static const char *const CAUSES[] = {"System.gc()", "Heap Dump", "Heap Inspection",
                                         "Diagnostic Command", "JvmtiEnv"};
    for (size_t i = 0; i < G_N_ELEMENTS(CAUSES); i++)
        if (strstr(collection_name, CAUSES[i]))
            return true;
    return false;
}

static void add_collection(struct analyser *analyser, const struct log_event *event)
{
    struct log_analysis *analysis = analyser->analysis;
    analyser->collection_count++;
    double duration_ms = (double)event->duration_ns / NS_PER_MS;
    /* The duration of a superseded collection includes that of the full one. */
    update_collection_group(
        analysis->collection_groups, event,
        event->is_superseded ? fmax(duration_ms - analyser->last_collection_ms, 0) : duration_ms);
    analyser->last_collection_ms = duration_ms;
    if (event->collection != LOG_YOUNG)
        analyser->needs_new_minimum = true;
    if (event->collection != LOG_FULL) {
        if (event->collection != LOG_YOUNG || !event->is_superseded)
            analyser->consecutive_full_count = 0;
    } else if (has_explicit_cause(event->name)) {
        analysis->explicit_full_count++;
    } else {
        analysis->forced_full.count++;
        analysis->forced_full.total_ms += duration_ms;
        analyser->consecutive_full_count++;
        analysis->forced_full.max_consecutive =
            MAX(analysis->forced_full.max_consecutive, analyser->consecutive_full_count);
    }
}

/* `concurrent_bytes` were allocated between the event's two sizes. */
static void count_allocation(struct allocation_counter *counter, const struct log_event *event,
                             double concurrent_bytes)
{
    /* The line of a whole cycle overlaps those of its steps, which are already counted. The
     * tolerance is for a clock with a resolution of 1 ms. */
    const int64_t tolerance_ns = 2 * NS_PER_MS;
    bool has_overlap = event->end_ns != LOG_NO_TIME &&
                       event->end_ns - (int64_t)event->period_ns + tolerance_ns < counter->last_ns;
    if (counter->has_events && !has_overlap && !event->is_superseded)
        counter->allocated_bytes +=
            fmax((double)event->before_bytes - counter->last_used_bytes, 0) + concurrent_bytes;
    else if (!counter->has_events && event->is_first_collection)
        counter->allocated_bytes += (double)event->before_bytes + concurrent_bytes;
    counter->last_used_bytes = (double)event->bytes;
    counter->last_ns = event->end_ns;
    counter->has_events = true;
}

static void add_occupancy(struct analyser *analyser, const struct log_event *event)
{
    struct log_analysis *analysis = analyser->analysis;
    analysis->last_used_bytes = (double)event->bytes;
    if (event->capacity_bytes)
        analysis->capacity_bytes = fmax(analysis->capacity_bytes, (double)event->capacity_bytes);
    double growth_bytes = (double)event->bytes - (double)event->before_bytes;
    analysis->is_allocation_lower_bound |=
        event->is_concurrent && event->bytes < event->before_bytes;
    count_allocation(&analyser->allocation_by_occupancy, event,
                     event->is_concurrent ? fmax(growth_bytes, 0) : 0);

    GArray *minima = analyser->occupancy_minima;
    struct live_sample sample = make_sample(analyser, event);
    if (analyser->needs_new_minimum)
        g_array_append_val(minima, sample);
    analyser->needs_new_minimum = false;
    if (minima->len) {
        struct live_sample *minimum = &g_array_index(minima, struct live_sample, minima->len - 1);
        minimum->bytes = fmin(minimum->bytes, sample.bytes);
    }
}

static void handle_event(const struct log_event *event, void *data)
{
    struct analyser *analyser = data;
    if (event->kind == LOG_COLLECTOR)
        end_run(analyser);
    if (!analyser->analysis)
        begin_run(analyser);
    if (analyser->origin_ns == LOG_NO_TIME)
        analyser->origin_ns = event->end_ns;
    log_summarizer_add_event(analyser->summarizer, event);
    if (event->kind == LOG_COLLECTOR)
        analyser->analysis->collector = g_utf8_make_valid(event->name, -1);
    else if (event->kind == LOG_COLLECTION)
        add_collection(analyser, event);
    else if (event->kind == LOG_OCCUPANCY)
        add_occupancy(analyser, event);
    else if (event->kind == LOG_CYCLE_ALLOCATION)
        count_allocation(&analyser->allocation_by_cycle, event, (double)event->allocated_bytes);
    else if (event->kind == LOG_LIVE_SIZE)
        g_array_append_vals(analyser->analysis->live_samples,
                            (struct live_sample[]){make_sample(analyser, event)}, 1);
}

GPtrArray *log_analyse_runs(FILE *const *logs, size_t log_count)
{
    struct analyser analyser = {.finished_analyses = g_ptr_array_new_with_free_func(free_analysis)};
    unified_log_read(logs, log_count, handle_event, &analyser);
    end_run(&analyser);
    return analyser.finished_analyses;
}
