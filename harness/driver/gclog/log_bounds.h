/* The times and collection ids at the start and the end of a GC log's file, found without reading
 * the rest. One thread at a time. */
#ifndef GCLAB_GCLOG_LOG_BOUNDS_H
#define GCLAB_GCLOG_LOG_BOUNDS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A time or an id is -1 if no line has one. */
struct log_bounds {
    bool is_run_start;
    int64_t first_ns, last_ns;
    int64_t head_max_ns; /* the latest of the first few lines, since a thread may log late */
    long first_id, min_id, max_id;
};

/* Rewinds `log`. */
struct log_bounds log_read_bounds(FILE *log);

#endif
