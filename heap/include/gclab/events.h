/* What a heap reports: an event for each pause, stall and concurrent phase, and running totals. */
#ifndef GCLAB_EVENTS_H
#define GCLAB_EVENTS_H

#include <stddef.h>
#include <stdint.h>

enum gc_event_kind {
    GC_EVENT_PAUSE,      /* from the request to stop until the threads are released */
    GC_EVENT_STALL,      /* any other time that one mutator waits for the collector */
    GC_EVENT_CONCURRENT, /* a phase, or a whole cycle, concurrent with the mutators */
};

struct gc_event {
    enum gc_event_kind kind;
    unsigned id;       /* the collection that it belongs to */
    const char *name;  /* as in HotSpot's log: "Pause Young" */
    const char *cause; /* "Allocation Failure"; may be NULL */
    uint64_t start_ns; /* by gc_now_ns() */
    uint64_t duration_ns;
    uint64_t to_safepoint_ns; /* the part of a pause that elapsed until all threads had stopped */
    uint64_t used_before_bytes, used_after_bytes, capacity_bytes;
};

/* Called when an event ends, on any thread, one call at a time. It must not use the heap. */
typedef void gc_listener(void *data, const struct gc_event *event);

/* CLOCK_MONOTONIC. */
uint64_t gc_now_ns(void);

enum gc_collection_kind { GC_YOUNG, GC_MIXED, GC_CONCURRENT, GC_FULL, GC_COLLECTION_KINDS };

enum { GC_MAX_TALLIES = 48 };

/* Totals by name. An entry's index never changes. */
struct gc_tallies {
    size_t count;
    struct gc_tally {
        const char *name;
        uint64_t value;
    } entries[GC_MAX_TALLIES];
};

/* Returns 0 if `name` is absent. */
uint64_t gc_tally(const struct gc_tallies *tallies, const char *name);
void gc_tally_add(struct gc_tallies *tallies, const char *name, uint64_t amount);

/* Counters that mean the same everywhere. Each is present from the start, if it applies at all. */
#define GC_MARKED_OBJECTS "marked_objects" /* in pauses and concurrently */
#define GC_MOVED_BYTES "moved_bytes"       /* to a new address, by any thread and any means */
#define GC_PROMOTED_BYTES "promoted_bytes" /* promoted by young collections */

struct gc_stats {
    uint64_t collections[GC_COLLECTION_KINDS];
    uint64_t cpu_ns;            /* in pauses and on collector threads */
    uint64_t concurrent_cpu_ns; /* the part of that outside pauses */
    uint64_t used_bytes;        /* counts whole allocation buffers */
    uint64_t capacity_bytes;    /* the current size, from -Xms to -Xmx */
    uint64_t limit_bytes;
    uint64_t live_bytes;     /* as the last trace of the whole heap found it; 0 before that */
    uint64_t young_bytes;    /* the size of the young generation, if there is one */
    uint64_t metadata_bytes; /* tables and lists outside the heap */
    /* Of a non-moving space, if there is one: how fragmented it is. */
    uint64_t free_bytes, largest_free_bytes;
    struct gc_tallies counters; /* each collector's page lists its own */
    struct gc_tallies phase_ns;
};

#endif
