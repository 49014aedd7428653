/* The report of GC logs in HotSpot's unified format: a JVM's, or our own. One thread at a time. */
#ifndef GCLAB_REPORT_LOG_REPORT_H
#define GCLAB_REPORT_LOG_REPORT_H

#include "render/page.h"

/* `logs` holds a seekable FILE for each of `paths`. Fails if no line of a run's files is
 * recognised.
 */
bool log_report_write(Page *page, const GPtrArray *logs, const GPtrArray *paths, GError **error);

#endif
