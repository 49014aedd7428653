/* Pauses, concurrent phases and stalls: running them, timing them, and reporting them to the
 * listener, the log and the statistics. Any thread, except where a function says otherwise. */
#ifndef GCLAB_RUNTIME_RECORD_H
#define GCLAB_RUNTIME_RECORD_H

#include <gclab/heap.h>
#include <pthread.h>
#include <stdio.h>

/* Brackets each pause that a thread other than a background thread runs, on that thread, and at the
 * points between which its CPU time is the collector's. `end` is not called if another thread's
 * pause came first. Several threads may be in these functions at once. */
struct gc_pause_observer {
    void (*begin)(void *data);
    void (*end)(void *data);
    void *data;
};

struct gc_record {
    pthread_mutex_t lock;
    gc_listener *listener;
    void *listener_data;
    /* Optional. Called in a pause with `listener_data`: at the start of each phase, and with a NULL
     * `phase` at the end of the pause. */
    void (*phase_observer)(void *data, const char *phase);
    const struct gc_pause_observer *_Atomic pause_observer; /* optional */
    FILE *log;
    int log_errno; /* of the first failed write to `log`, or 0 */
    uint64_t start_ns;
    _Atomic unsigned next_id;
    struct gc_stats stats;
    struct gc_background *backgrounds;

    struct gc_event pause; /* the one in progress; its body may rename it */
    const char *phase;
    uint64_t phase_start_ns;
    /* The total of the finished pauses, with their verification. It changes only in a pause. */
    uint64_t paused_ns;
};

bool gc_record_open(gc_heap *heap, const struct gc_options *options, struct gc_error *error);
void gc_record_close(gc_heap *heap);

/* Closes the log, if it is open. Returns 0, or the errno of the first write that failed. If the
 * program does not call it, gc_heap_destroy() reports that failure on standard error. */
int gc_record_close_log(gc_heap *heap);

/* Returns the ID for a new collection, as in the log's GC(n). */
unsigned gc_allocate_collection_id(gc_heap *heap);

struct gc_label {
    const char *name, *cause; /* as in struct gc_event */
    const unsigned *id;       /* the cycle that this is part of; NULL for a collection of its own */
};

/* From a running thread: stops the world, runs the body and resumes. False, with the body not run,
 * if another thread's pause came first; the caller must then check whether it still needs a pause.
 */
bool gc_try_pause(gc_heap *heap, struct gc_label label, void (*body)(void *), void *data);
void gc_pause(gc_heap *heap, struct gc_label label, void (*body)(void *), void *data);

/* In a pause: attributes the time until the next phase, or the end of the pause, to `name`. */
void gc_phase(gc_heap *heap, const char *name);

/* Whether this thread is running the body of a pause. */
bool gc_is_pause_leader(void);

/* Bracket a thread's work in a pause, so that its CPU time is attributed to the pause. */
uint64_t gc_pause_cpu_begin(void);
void gc_pause_cpu_end(gc_heap *heap, uint64_t start_cpu_ns);

/* Brackets a stall or concurrent work. */
struct gc_event gc_event_begin(gc_heap *heap, enum gc_event_kind kind, struct gc_label label);
void gc_event_end(gc_heap *heap, struct gc_event *event);

/* Names must outlive the heap. */
void gc_count(gc_heap *heap, const char *name, uint64_t amount);
void gc_count_collection(gc_heap *heap, enum gc_collection_kind kind);
/* Adds pause CPU time of threads that the runtime did not start. */
void gc_count_cpu(gc_heap *heap, uint64_t cpu_ns);

void gc_note_list_bytes(gc_heap *heap, size_t bytes); /* metadata that is not a table */
void gc_note_live_bytes(gc_heap *heap, size_t bytes);
void gc_note_free_space(gc_heap *heap, size_t bytes, size_t largest_block_bytes);
void gc_note_young_bytes(gc_heap *heap, size_t bytes);

/* A collector's thread, whose CPU time counts as the collector's. It starts in the safe state,
 * blocks signals, and must be joined by gc_collector.destroy. */
struct gc_background {
    pthread_t thread;
    void (*run)(void *);
    void *data;
    struct gc_background *next;
    bool only_in_pauses; /* set before the start, if none of its CPU time is concurrent */
    _Atomic uint64_t pause_cpu_ns;
};

void gc_background_start(gc_heap *heap, struct gc_background *background, const char *name,
                         void (*run)(void *), void *data);
void gc_background_join(gc_heap *heap, struct gc_background *background);

#endif
