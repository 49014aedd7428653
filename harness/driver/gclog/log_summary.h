/* Aggregates the events of a GC log into the fields of a result record. One thread at a time. */
#ifndef GCLAB_GCLOG_LOG_SUMMARY_H
#define GCLAB_GCLOG_LOG_SUMMARY_H

#include "common/trial_record.h"
#include "gclog/log_event.h"

#include <stdio.h>

/* Sets the fields that the log shows, which must be absent so far, and leaves the others. An event
 * counts if it ends inside `window`. `live_bytes` may also come from after it, because a trial
 * collects once more to measure that. */
void log_summarize(FILE *log, struct log_window window, struct measurements *measurements,
                   struct timeline_summary *timeline);

/* The same in steps, for a caller that also consumes the events. */
struct log_summarizer *log_summarizer_new(struct log_window window, size_t timeline_slices);
void log_summarizer_add_event(struct log_summarizer *summarizer, const struct log_event *event);

/* The length of the window, or for WHOLE_LOG_WINDOW that of the events so far; 0 without times. */
uint64_t log_summarizer_get_span_ns(const struct log_summarizer *summarizer);

/* Also frees `summarizer`. */
void log_summarizer_finish(struct log_summarizer *summarizer, struct measurements *measurements,
                           struct timeline_summary *timeline);

#endif
