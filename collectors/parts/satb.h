/* Concurrent marking from a snapshot at the beginning (SATB), over regions. The snapshot is the set
 * of regions that have `trait`; nothing more is allocated in them. Marking finds every object in
 * them that was reachable when it began: mutators log each reference that they overwrite, and the
 * marker treats the logs as roots. It reads slots through the load barrier, so it also updates
 * stale references.
 *
 * Only the director or the leader of a pause calls these functions, except where noted. */
#ifndef GCLAB_PARTS_SATB_H
#define GCLAB_PARTS_SATB_H

#include "marker.h"
#include "regions.h"

struct gc_satb {
    struct gc_marker marker;
    struct gc_regions *regions;
    unsigned trait;
    size_t log_offset; /* of each thread's log within its gc_mutator */
    /* The marker of another generation, or NULL. References into its snapshot are logged to it. */
    struct gc_satb *other_generation;
    struct gc_satb_worker *workers;
    pthread_mutex_t lock;
    struct gc_list shared_log;      /* the flushed logs, under `lock` */
    struct gc_list pending_objects; /* taken from `shared_log`, or added as roots */
};

/* `gang` must be at least as large as every gang that will mark. */
void gc_satb_init(struct gc_satb *satb, struct gc_regions *regions, struct gc_gang *gang,
                  struct gc_marks marks, unsigned trait, size_t log_offset);
void gc_satb_destroy(struct gc_satb *satb);

/* For the collector's attach and detach hooks, on the mutator's thread. */
void gc_satb_attach_mutator(struct gc_satb *satb, gc_mutator *mutator);
void gc_satb_detach_mutator(struct gc_satb *satb, gc_mutator *mutator);

/* In the pause that takes the snapshot. Copies the roots to the log, and marks nothing. */
void gc_satb_add_roots(struct gc_satb *satb);

/* Add more roots. `slots` are read immediately, so their memory may then be freed. */
void gc_satb_add_object(struct gc_satb *satb, gc_ref object);
void gc_satb_add_slots(struct gc_satb *satb, struct gc_slots slots);

/* Marks concurrently with the mutators. Returns false if interrupted, and true once flushing all
 * logs yields no unmarked object; only a pause can confirm completion. */
bool gc_satb_mark_concurrently(struct gc_satb *satb, struct gc_gang *gang);

/* In a pause. Marks until `deadline_ns`, or to completion if that is UINT64_MAX. */
void gc_satb_mark_in_pause(struct gc_satb *satb, struct gc_gang *gang, uint64_t deadline_ns);

/* In a pause. Returns true if marking is complete. The cost depends only on the number of
 * threads. */
bool gc_satb_is_finished(struct gc_satb *satb);

/* After marking is complete. Clears weak references, sets `live_bytes` of the snapshot's regions,
 * and returns their sum. */
size_t gc_satb_finish_marking(struct gc_satb *satb);

/* In a pause. Discards the logs, the tasks and the live counts; the caller clears the bitmap. */
void gc_satb_abort_marking(struct gc_satb *satb);

/* Returns the bytes marked so far. Any thread. */
uint64_t gc_satb_get_marked_bytes(const struct gc_satb *satb);

GC_INLINE bool gc_satb_is_dead(const struct gc_satb *satb, gc_ref object)
{
    return gc_get_object_traits(object) & satb->trait && !gc_is_marked(&satb->marker.marks, object);
}

#endif
