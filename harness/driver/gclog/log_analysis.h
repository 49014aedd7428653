/* Derives the collections, the allocation and the live set of each run of a JVM from its GC log.
 * One thread at a time. */
#ifndef GCLAB_GCLOG_LOG_ANALYSIS_H
#define GCLAB_GCLOG_LOG_ANALYSIS_H

#include "common/trial_record.h"
#include "gclog/log_event.h"

#include <glib.h>
#include <stdio.h>

struct live_sample {
    double time_s; /* from the log's start; without a clock, the number of collections so far */
    double bytes;
};

/* The collections that the log describes with the same name and cause. */
struct collection_group {
    const char *name; /* interned, and valid UTF-8 */
    enum log_collection kind;
    uint64_t count;
    double total_ms, max_ms; /* NAN unless they are pauses */
};

struct log_analysis {
    char *collector;                  /* as the log names it; NULL if the run's start is missing */
    struct measurements measurements; /* see log_summarize() */
    struct timeline_summary timeline;
    double duration_s;         /* NAN without a clock */
    GArray *collection_groups; /* of struct collection_group, in order of first occurrence */
    /* The full collections that the collector itself started. */
    struct {
        unsigned count;
        unsigned max_consecutive; /* with no other collection between them */
        double total_ms;
    } forced_full;
    unsigned explicit_full_count;           /* requested by System.gc() or a tool */
    double capacity_bytes, last_used_bytes; /* NAN if not logged */
    double allocated_bytes;                 /* NAN if not logged */
    bool is_allocation_lower_bound; /* the log omits what was allocated during concurrent work */
    GArray *live_samples;           /* of struct live_sample */
    bool is_live_upper_bound; /* the samples are the minimum occupancies between old collections */
};

/* Reads `logs` as one concatenated file. Returns an array of struct log_analysis, which frees them:
 * one for each start of a JVM, and none if no line was recognised. */
GPtrArray *log_analyse_runs(FILE *const *logs, size_t log_count);

#endif
