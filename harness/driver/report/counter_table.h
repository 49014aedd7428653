/* The table of --counters: each event per operation, for each collector and each role of thread,
 * with the notes that say what a count lacks. Main thread only. */
#ifndef GCLAB_REPORT_COUNTER_TABLE_H
#define GCLAB_REPORT_COUNTER_TABLE_H

#include "render/document.h"
#include "results/series.h"

/* Adds nothing unless the group's trials counted events. */
void counter_table_write(Document *document, const GPtrArray *comparison_group);

/* The same for the terminal, after a blank line. */
void counter_table_append(GString *out, const GPtrArray *comparison_group);

/* What limits the event's counts, such as "user mode only"; or an empty string. */
char *series_format_counter_remarks(const struct series *series, const char *event_name);

#endif
