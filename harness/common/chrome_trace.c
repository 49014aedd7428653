#include "common/chrome_trace.h"

#include "common/allocation.h"
#include "common/schema_json.h"

#include <errno.h>

struct chrome_trace {
    FILE *file;
    int write_errno; /* of the first failed write, or 0 */
    uint64_t origin_ns;
    struct number_map track_ids; /* by name */
};

static void write_event(struct chrome_trace *trace, const char *prefix, json_t *event)
{
    /* json_pack() returns NULL for a name that is not valid UTF-8. */
    if (!event)
        return;
    json_object_set_new(event, "pid", json_integer(1));
    fputs(prefix, trace->file);
    json_dumpf(event, trace->file, SCHEMA_JSON_FLAGS);
    if (!trace->write_errno && ferror(trace->file))
        trace->write_errno = errno;
    json_decref(event);
}

struct chrome_trace *chrome_trace_open(const char *path, const char *process_name,
                                       uint64_t origin_ns)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return NULL;
    struct chrome_trace *trace = require_memory(malloc(sizeof *trace));
    *trace = (struct chrome_trace){.file = file, .origin_ns = origin_ns};
    write_event(trace, "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n",
                json_pack("{ss ss s{ss}}", "ph", "M", "name", "process_name", "args", "name",
                          process_name));
    return trace;
}

/* The first use of a track also writes the event that names it. */
static json_int_t get_track_id(struct chrome_trace *trace, const char *name)
{
    double existing_id = number_map_get(trace->track_ids, name);
    if (!isnan(existing_id))
        return (json_int_t)existing_id;
    json_int_t id = (json_int_t)trace->track_ids.count + 1;
    number_map_add(&trace->track_ids, name, (double)id);
    write_event(trace, ",\n",
                json_pack("{ss ss sI s{ss}}", "ph", "M", "name", "thread_name", "tid", id, "args",
                          "name", name));
    return id;
}

static double convert_to_trace_us(const struct chrome_trace *trace, uint64_t time_ns)
{
    return (double)(int64_t)(time_ns - trace->origin_ns) / 1e3;
}

void chrome_trace_write_span(struct chrome_trace *trace, const struct trace_span *span)
{
    json_int_t track_id = get_track_id(trace, span->track);
    write_event(trace, ",\n",
                json_pack("{ss ss ss sI sf sf s{ss*}}", "ph", "X", "cat", span->category, "name",
                          span->name, "tid", track_id, "ts",
                          convert_to_trace_us(trace, span->start_ns), "dur",
                          (double)span->duration_ns / 1e3, "args", "cause", span->cause));
}

void chrome_trace_write_occupancy(struct chrome_trace *trace, uint64_t time_ns, uint64_t used_bytes)
{
    write_event(trace, ",\n",
                json_pack("{ss ss sf s{sI}}", "ph", "C", "name", "heap", "ts",
                          convert_to_trace_us(trace, time_ns), "args", "used_bytes",
                          (json_int_t)used_bytes));
}

int chrome_trace_close(struct chrome_trace *trace)
{
    int error_number = trace->write_errno;
    if (fputs("\n]}\n", trace->file) == EOF && !error_number)
        error_number = errno;
    if (fclose(trace->file) != 0 && !error_number)
        error_number = errno;
    free(trace->track_ids.items);
    free(trace);
    return error_number;
}
