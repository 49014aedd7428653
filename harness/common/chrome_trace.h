/* Writes a stream of events in Chrome's trace format, which Perfetto opens. The runners and the
 * driver share it. One thread at a time. */
#ifndef GCLAB_COMMON_CHROME_TRACE_H
#define GCLAB_COMMON_CHROME_TRACE_H

#include <stdbool.h>
#include <stdint.h>

/* The track of pauses, which stop every mutator; and that of the measured iterations. */
#define TRACK_PAUSES "pauses"
#define TRACK_MEASURED "measured"

struct trace_span {
    const char *track; /* a thread's name */
    const char *category, *name;
    const char *cause; /* optional */
    uint64_t start_ns, duration_ns;
};

struct chrome_trace;

/* Times are written relative to `origin_ns`. Returns NULL, with errno set, if `path` cannot be
 * created. */
struct chrome_trace *chrome_trace_open(const char *path, const char *process_name,
                                       uint64_t origin_ns);

void chrome_trace_write_span(struct chrome_trace *trace, const struct trace_span *span);
void chrome_trace_write_occupancy(struct chrome_trace *trace, uint64_t time_ns,
                                  uint64_t used_bytes);

/* Returns 0, or the errno of the first write that failed. */
int chrome_trace_close(struct chrome_trace *trace);

#endif
