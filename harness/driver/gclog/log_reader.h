/* The state of the unified log reader between lines, and its tables of message handlers. Private to
 * unified_log.c and log_sizes.c. */
#ifndef GCLAB_GCLOG_LOG_READER_H
#define GCLAB_GCLOG_LOG_READER_H

#include "gclog/log_event.h"
#include "gclog/log_line.h"

/* Exceeds the pauses in any one safepoint: a young collection and a few full ones. */
enum { MAX_PENDING_PAUSES = 8 };

/* A line's message, up to its sizes or its duration. */
struct label {
    char text[128];
};

/* A pause whose safepoint's line has not been read yet. */
struct pending_pause {
    int64_t end_ns;
    uint64_t duration_ns;
    long id;
    bool is_full;
    struct label label;
};

struct log_reader {
    log_listener *listener;
    void *data;
    GRegex *phase_name_regex;
    long previous_id;
    GString *previous_text; /* with `previous_id`, of the previous line */
    struct pending_pause pending_pauses[MAX_PENDING_PAUSES]; /* oldest first */
    int pending_pause_count;
    long last_cleanup_id;
    double region_bytes, eden_region_count; /* G1 */
    double young_live_bytes;                /* ZGC */
    int64_t mark_start_ns;                  /* ZGC */
    double cycle_used_bytes[2];             /* ZGC: at the start and the end; NAN once reported */
    struct label trigger;                   /* Shenandoah */
    long old_growth_id, last_full_id;
    double old_growth_bytes; /* Serial, Parallel and CMS */
};

struct message_handler {
    const char *prefix; /* NULL ends a table */
    void (*read_message)(struct log_reader *reader, const struct log_line *line);
};

extern const struct message_handler LOG_SIZE_HANDLERS[];

static inline void emit_event(const struct log_reader *reader, const struct log_line *line,
                              struct log_event event)
{
    event.end_ns = line->time_ns;
    reader->listener(&event, reader->data);
}

/* Sizes are rounded down, so 0 means only that the size is below the log's unit. */
static inline void emit_size(const struct log_reader *reader, const struct log_line *line,
                             enum log_event_kind kind, double bytes)
{
    if (is_valid_quantity(bytes) && bytes > 0)
        emit_event(reader, line, (struct log_event){.kind = kind, .bytes = (uint64_t)bytes});
}

#endif
