/* The events of a GC log, which a reader emits and the summary, the analysis and the trace consume.
 * They do not depend on the log's format. */
#ifndef GCLAB_GCLOG_LOG_EVENT_H
#define GCLAB_GCLOG_LOG_EVENT_H

#include <stdbool.h>
#include <stdint.h>

enum log_event_kind {
    LOG_COLLECTOR,        /* a run starts, with the collector in `name` */
    LOG_STALLS_ENABLED,   /* from here on, the log has every stall */
    LOG_CYCLE_STATISTICS, /* a row of the table that Shenandoah's pacing follows, if it has a pacer
                           */
    LOG_PAUSE, /* one stop-the-world pause, with the time to safepoint if that was logged */
    LOG_STALL,
    LOG_PACING, /* the total of one thread's stalls in a period, without their times */
    LOG_PHASE,  /* a timed step of a collection, which may be nested in another */
    LOG_COLLECTION,
    LOG_OCCUPANCY,        /* of the whole heap, before and after a collection or a step of one */
    LOG_CYCLE_ALLOCATION, /* the same for one of ZGC's cycles, with the bytes allocated during it */
    LOG_PROMOTION,        /* by one young collection */
    LOG_LIVE_SIZE,
    LOG_YOUNG_SIZE,
};

enum log_collection { LOG_YOUNG, LOG_MIXED, LOG_CONCURRENT, LOG_FULL, LOG_COLLECTION_KINDS };

#define LOG_NO_TIME INT64_C(-1)

/* The strings are valid only during the call of the listener. */
struct log_event {
    enum log_event_kind kind;
    int64_t end_ns; /* by the line's most precise clock, or LOG_NO_TIME */
    /* Of a collector, a phase or a stall; or of a pause or a collection, with its cause. */
    const char *name;
    const char *thread_name; /* of a stall; may be "" */
    uint64_t duration_ns;    /* of a pause, a stall, pacing, a phase or a collection */
    uint64_t period_ns; /* up to `end_ns`: of pacing, or between the two sizes of an occupancy */
    int64_t to_safepoint_ns;        /* of a pause, or LOG_NO_TIME */
    enum log_collection collection; /* of a collection */
    uint64_t bytes;                 /* of a size or a promotion; of an occupancy, at `end_ns` */
    uint64_t before_bytes;          /* of an occupancy */
    uint64_t capacity_bytes;        /* of an occupancy, or 0 */
    uint64_t allocated_bytes;       /* of a cycle's allocation */
    bool is_first_collection;       /* of the run */
    bool is_concurrent;             /* mutators ran between the two sizes of an occupancy */
    bool is_superseded; /* a young collection that turned into a full one, which is logged first */
};

typedef void log_listener(const struct log_event *event, void *data);

/* An interval on the log's clock, which includes both bounds. */
struct log_window {
    int64_t start_ns, end_ns;
};

/* From the log's first event to its last, including the events that have no time. */
#define WHOLE_LOG_WINDOW ((struct log_window){LOG_NO_TIME, INT64_MAX})

#endif
