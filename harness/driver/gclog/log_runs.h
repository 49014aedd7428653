/* Groups the files of GC logs by the run of a JVM that wrote them. Rotation reuses file names, so
 * the order comes from the contents. One thread at a time. */
#ifndef GCLAB_GCLOG_LOG_RUNS_H
#define GCLAB_GCLOG_LOG_RUNS_H

#include <glib.h>

/* `logs` holds a seekable FILE for each file. Returns an array of runs, each a GArray of unsigned
 * indices into `logs`, oldest first. */
GPtrArray *log_group_by_run(const GPtrArray *logs);

#endif
