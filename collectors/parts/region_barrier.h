/* The barriers' view of a heap of regions, for a collector's fastpath.h: the traits (flag bits of a
 * region) that barriers test, and the log of a snapshot-at-the-beginning (SATB) barrier. Any
 * running thread; each has its own log. */
#ifndef GCLAB_PARTS_REGION_BARRIER_H
#define GCLAB_PARTS_REGION_BARRIER_H

#include <gclab/object.h>

/* Compaction wastes up to a chunk at the end of each region. */
#define GC_CHUNK_SHIFT 13

/* Traits are stored for each tile, which has the minimum size of a region, so that the shift is a
 * constant. The table covers every compressed reference, including null. */
enum { GC_TILE_SHIFT = 18, GC_TILES = 1 << (32 + GC_GRANULE_SHIFT - GC_TILE_SHIFT) };

enum gc_trait {
    GC_IN_SNAPSHOT = 1, /* its objects are live only if they are marked */
    GC_IN_COLLECTION_SET = 2,
    GC_FIRST_COLLECTOR_TRAIT = 4,
};

extern GC_HIDDEN uint8_t gc_traits[GC_TILES];

/* Relaxed: traits publish no other data. Where every thread must see a change, the collector makes
 * it in a pause or follows it with a handshake. */
GC_INLINE unsigned gc_get_object_traits(gc_ref object)
{
    return GC_READ_ONCE(&gc_traits[object.bits >> (GC_TILE_SHIFT - GC_GRANULE_SHIFT)],
                        __ATOMIC_RELAXED);
}

GC_INLINE unsigned gc_get_slot_traits(gc_slot slot)
{
    return gc_get_object_traits(gc_ref_at((uintptr_t)slot.address));
}

/* A thread's buffer for the objects that it moves concurrently; see mover.h. */
struct gc_move_buffer {
    uintptr_t cursor, end;
    size_t moved_bytes; /* not yet added to a counter */
};

enum { GC_SATB_LOG_ENTRIES = 254 };

/* One thread's log of references that the marker must visit, because the thread may have removed
 * the last path to them. */
struct gc_satb_log {
    struct gc_satb *satb;
    uint32_t count;
    uint32_t entries[GC_SATB_LOG_ENTRIES];
};

void gc_satb_flush_log(struct gc_satb_log *log);

GC_INLINE void gc_satb_log_object(struct gc_satb_log *log, gc_ref object)
{
    log->entries[log->count++] = gc_compress(object);
    if (GC_UNLIKELY(log->count == GC_SATB_LOG_ENTRIES))
        gc_satb_flush_log(log);
}

/* For a collector with one marker. Changes only in a pause. */
extern GC_HIDDEN bool gc_satb_marking;

/* Marking must find every object that was reachable when it began, so each overwritten reference
 * into the snapshot is logged. */
GC_INLINE void gc_satb_log_previous_value(struct gc_satb_log *log, gc_slot slot)
{
    if (GC_UNLIKELY(gc_satb_marking) && !GC_FAULT("no-satb-barrier")) {
        gc_ref previous = gc_slot_read(slot);
        if (gc_get_object_traits(previous) & GC_IN_SNAPSHOT)
            gc_satb_log_object(log, previous);
    }
}

/* A weak referent may have been unreachable in the snapshot, but this load makes it reachable. */
GC_INLINE gc_ref gc_satb_log_weak_referent(struct gc_satb_log *log, gc_ref referent)
{
    if (gc_satb_marking && gc_get_object_traits(referent) & GC_IN_SNAPSHOT &&
        !GC_FAULT("no-weak-barrier"))
        gc_satb_log_object(log, referent);
    return referent;
}

#endif
