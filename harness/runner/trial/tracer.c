#include "runner/trial/tracer.h"

#include "common/chrome_trace.h"

#include <errno.h>
#include <gclab/collector.h>
#include <stdlib.h>
#include <sys/prctl.h>

enum { THREAD_NAME_BYTES = 16 };

struct trace_entry {
    struct gc_event event; /* its strings outlive the heap; `name` is NULL for an iteration */
    char thread_name[THREAD_NAME_BYTES];
};

struct tracer {
    FILE *entry_file;        /* stdio locks it for each write */
    _Atomic int entry_errno; /* of a failed write to `entry_file`, or 0 */
    struct chrome_trace *trace;
};

struct tracer *tracer_new(const char *path)
{
    struct tracer *tracer = gc_native_new(1, sizeof *tracer);
    tracer->entry_file = tmpfile();
    tracer->trace = chrome_trace_open(path, gc_collector.title, gc_now_ns());
    if (!tracer->entry_file || !tracer->trace)
        gc_fatal("cannot write the trace %s: %s", path, strerror(errno));
    return tracer;
}

void tracer_handle_event(void *data, const struct gc_event *event)
{
    struct tracer *tracer = data;
    struct trace_entry entry = {.event = *event};
    if (event->kind != GC_EVENT_PAUSE)
        prctl(PR_GET_NAME, entry.thread_name);
    if (fwrite(&entry, sizeof entry, 1, tracer->entry_file) != 1)
        tracer->entry_errno = errno;
}

void tracer_add_iteration(struct tracer *tracer, uint64_t duration_ns)
{
    tracer_handle_event(tracer, &(struct gc_event){.start_ns = gc_now_ns() - duration_ns,
                                                   .duration_ns = duration_ns});
}

static void write_entry(struct chrome_trace *trace, const struct trace_entry *entry)
{
    static const char *const CATEGORIES[] = {[GC_EVENT_PAUSE] = "pause",
                                             [GC_EVENT_STALL] = "stall",
                                             [GC_EVENT_CONCURRENT] = "concurrent"};
    const struct gc_event *event = &entry->event;
    struct trace_span span = {TRACK_MEASURED, "harness",       "iteration",
                              event->cause,   event->start_ns, event->duration_ns};
    if (event->name) {
        span.track = event->kind == GC_EVENT_PAUSE ? TRACK_PAUSES : entry->thread_name;
        span.category = CATEGORIES[event->kind];
        span.name = event->name;
        chrome_trace_write_occupancy(trace, event->start_ns, event->used_before_bytes);
        chrome_trace_write_occupancy(trace, event->start_ns + event->duration_ns,
                                     event->used_after_bytes);
    }
    chrome_trace_write_span(trace, &span);
}

int tracer_close(struct tracer *tracer)
{
    int entry_errno = fflush(tracer->entry_file) == 0 ? tracer->entry_errno : errno;
    fseek(tracer->entry_file, 0, SEEK_SET);
    for (struct trace_entry entry; fread(&entry, sizeof entry, 1, tracer->entry_file) == 1;)
        write_entry(tracer->trace, &entry);
    fclose(tracer->entry_file);
    int trace_errno = chrome_trace_close(tracer->trace);
    free(tracer);
    return entry_errno ? entry_errno : trace_errno;
}
