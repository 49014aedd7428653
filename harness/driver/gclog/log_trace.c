#include "gclog/log_trace.h"

#include "common/chrome_trace.h"
#include "gclog/log_bounds.h"
#include "gclog/unified_log.h"

#include <errno.h>
#include <glib.h>
#include <string.h>

/* A log does not name the collector's threads. Each of ZGC's generations has its own. NULL for a
 * phase within a pause. */
static const char *get_concurrent_track(const char *phase)
{
    if (g_str_has_prefix(phase, "Y: Concurrent"))
        return "concurrent, young";
    if (g_str_has_prefix(phase, "O: Concurrent"))
        return "concurrent, old";
    return g_str_has_prefix(phase, "Concurrent") ? "concurrent" : NULL;
}

static void write_event(const struct log_event *event, void *trace)
{
    struct trace_span span = {.name = event->name,
                              .start_ns = event->end_ns - event->duration_ns,
                              .duration_ns = event->duration_ns};
    if (event->kind == LOG_PAUSE) {
        span.track = TRACK_PAUSES;
        span.category = "pause";
    } else if (event->kind == LOG_STALL) {
        span.track = *event->thread_name ? event->thread_name : "mutators";
        span.category = "stall";
    } else if (event->kind == LOG_PHASE) {
        span.track = get_concurrent_track(event->name);
        span.category = "concurrent";
    } else if (event->kind == LOG_OCCUPANCY) {
        chrome_trace_write_occupancy(trace, event->end_ns - event->period_ns, event->before_bytes);
        chrome_trace_write_occupancy(trace, event->end_ns, event->bytes);
    }
    if (span.track)
        chrome_trace_write_span(trace, &span);
}

int log_write_trace(FILE *log, const char *trace_path, struct log_window window)
{
    struct chrome_trace *trace =
        chrome_trace_open(trace_path, "HotSpot", MAX(log_read_bounds(log).first_ns, 0));
    if (!trace)
        return errno;
    if (window.end_ns > window.start_ns)
        chrome_trace_write_span(trace, &(struct trace_span){TRACK_MEASURED, "harness", "iterations",
                                                            NULL, window.start_ns,
                                                            window.end_ns - window.start_ns});
    unified_log_read(&log, 1, write_event, trace);
    return chrome_trace_close(trace);
}
