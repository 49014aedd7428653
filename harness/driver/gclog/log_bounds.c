#include "gclog/log_bounds.h"

#include "gclog/log_event.h"
#include "gclog/log_line.h"

enum { HEAD_BYTES = 512, SCANNED_BYTES = 1 << 18 };

static void scan_lines(FILE *log, struct log_bounds *bounds)
{
    char text[MAX_LINE_BYTES];
    for (long offset = ftell(log), end = offset + SCANNED_BYTES;
         offset < end && fgets(text, sizeof text, log); offset = ftell(log)) {
        struct log_line line = log_line_parse(text);
        if (offset < HEAD_BYTES || bounds->head_max_ns == LOG_NO_TIME)
            bounds->head_max_ns = MAX(bounds->head_max_ns, line.time_ns);
        if (line.id != NO_ID && (bounds->min_id == NO_ID || line.id < bounds->min_id))
            bounds->min_id = line.id;
        bounds->is_run_start |= bounds->first_id == NO_ID && log_line_has_known_collector(&line);
        bounds->first_ns = bounds->first_ns == LOG_NO_TIME ? line.time_ns : bounds->first_ns;
        bounds->first_id = bounds->first_id == NO_ID ? line.id : bounds->first_id;
        bounds->last_ns = line.time_ns == LOG_NO_TIME ? bounds->last_ns : line.time_ns;
        bounds->max_id = MAX(bounds->max_id, line.id);
    }
}

struct log_bounds log_read_bounds(FILE *log)
{
    struct log_bounds bounds = {false, LOG_NO_TIME, LOG_NO_TIME, LOG_NO_TIME, NO_ID, NO_ID, NO_ID};
    fseek(log, 0, SEEK_SET);
    scan_lines(log, &bounds);
    if (fseek(log, -SCANNED_BYTES, SEEK_END) == 0)
        scan_lines(log, &bounds);
    fseek(log, 0, SEEK_SET);
    return bounds;
}
