/* Converts a twin's GC log to a Chrome trace. One thread at a time. */
#ifndef GCLAB_GCLOG_LOG_TRACE_H
#define GCLAB_GCLOG_LOG_TRACE_H

#include "gclog/log_event.h"

#include <stdio.h>

/* `window` is the measured time, and may be empty. Returns 0, or the errno of a failed write. */
int log_write_trace(FILE *log, const char *trace_path, struct log_window window);

#endif
