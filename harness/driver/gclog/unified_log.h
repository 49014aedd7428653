/* Reads a GC log in HotSpot's unified format, JDK 11 or later, as a stream of events and in
 * constant memory. It matches messages, so it accepts any decorators, and it skips unknown lines.
 * One thread at a time. */
#ifndef GCLAB_GCLOG_UNIFIED_LOG_H
#define GCLAB_GCLOG_UNIFIED_LOG_H

#include "gclog/log_event.h"

#include <stdio.h>

/* Reads `logs` as one concatenated file. Events are in the order of their lines, except that a
 * pause is emitted at its safepoint's line. */
void unified_log_read(FILE *const *logs, size_t log_count, log_listener *listener, void *data);

#endif
