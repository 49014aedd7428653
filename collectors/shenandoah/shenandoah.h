/* Shenandoah's state, and the functions that its files share. It has one generation of regions,
 * which the director marks, evacuates and updates concurrently with the mutators. */
#ifndef GCLAB_SHENANDOAH_H
#define GCLAB_SHENANDOAH_H

#include "policy.h"

#include <gclab/runtime/assert.h>
#include <parts/compactor.h>
#include <parts/director.h>
#include <parts/mover.h>
#include <parts/satb.h>
#include <parts/trigger.h>

enum shenandoah_request { SHENANDOAH_REQUEST_CYCLE = 1 };

/* Shenandoah's data for a region, in addition to struct gc_region. */
struct shenandoah_region_data {
    uintptr_t update_top; /* objects above it are too new to refer to the collection set */
    _Atomic bool has_pinned_objects;
};

/* The shared counters of struct shenandoah_phase_progress. */
struct shenandoah_pacer {
    _Atomic size_t budget_count, allocated_count; /* a budget of 0 turns pacing off */
    _Atomic size_t expected_bytes, completed_bytes;
};

struct shenandoah {
    gc_heap *heap;
    struct gc_regions regions;
    struct shenandoah_region_data *region_data; /* by region index */
    struct gc_open_region mutator_region, copy_region;
    _Atomic size_t reserved_count; /* free regions that only evacuation may allocate */

    struct gc_director director;
    struct gc_gang *pause_gang;
    struct gc_satb satb;
    struct gc_compactor compactor;
    struct gc_trigger trigger;
    struct shenandoah_pacer pacer;
    struct gc_heap_growth_policy growth;

    /* The state of the cycle, from which a pause can finish it at any point. */
    _Atomic size_t step_index; /* of the next step; 0 between cycles */
    bool is_degenerated;
    /* Lists of region indices. The first two partition the snapshot. */
    struct gc_list empty_regions, live_regions, collection_set, update_regions;
    _Atomic size_t next_list_index; /* in the list that the current step processes */
    struct gc_move_buffer *buffers; /* by worker */
    size_t live_bytes, collection_set_live_bytes;
    bool last_cycle_evacuated;
};

/* The inline functions may run on any thread. */

GC_INLINE struct shenandoah_region_data *
shenandoah_get_region_data(const struct shenandoah *shenandoah, const struct gc_region *region)
{
    return &shenandoah->region_data[gc_regions_get_index(&shenandoah->regions, region)];
}

GC_INLINE bool shenandoah_is_cycle_active(const struct shenandoah *shenandoah)
{
    return shenandoah->step_index != 0;
}

GC_INLINE struct shenandoah_occupancy shenandoah_get_occupancy(const struct shenandoah *shenandoah)
{
    return (struct shenandoah_occupancy){.committed_count = shenandoah->regions.count,
                                         .max_count = shenandoah->regions.max_count,
                                         .used_count = shenandoah->regions.used_count,
                                         .reserved_count = shenandoah->reserved_count};
}

/* cycle.c */
void shenandoah_run_concurrent_cycle(void *self, unsigned requests); /* on the director */
/* In a pause: finishes the active cycle, or runs a whole one if there is none. */
void shenandoah_run_degenerated_cycle(void *self);
/* In a pause: nothing more is allocated in the regions that are in use now. */
void shenandoah_retire_regions(struct shenandoah *shenandoah);
/* After a collection: sizes the heap and the evacuation reserve for `live_bytes`. */
void shenandoah_resize_heap(struct shenandoah *shenandoah);

/* evacuate.c */
/* On any running thread. Returns the address of `object` after its evacuation. */
gc_ref shenandoah_evacuate_object(struct shenandoah *shenandoah, struct gc_move_buffer *buffer,
                                  gc_ref object);
/* These two run on a worker, and return the bytes that they processed. */
size_t shenandoah_evacuate_region(struct shenandoah *shenandoah, unsigned worker,
                                  struct gc_region *region);
size_t shenandoah_update_region(struct shenandoah *shenandoah, unsigned worker,
                                struct gc_region *region);
void shenandoah_unpin_region(struct shenandoah *shenandoah, struct gc_region *region);

/* pacer.c */
extern const struct gc_flag SHENANDOAH_PACING;
void shenandoah_pacer_begin_phase(struct shenandoah *shenandoah, enum shenandoah_paced_phase phase,
                                  size_t expected_bytes);
/* Before a step that frees regions: a mutator is delayed only while no region is available. */
void shenandoah_pacer_begin_cleanup(struct shenandoah *shenandoah);
void shenandoah_pacer_end_cycle(struct shenandoah *shenandoah);
/* On a mutator, before it allocates. May reach a safepoint. */
void shenandoah_pace_allocation(struct shenandoah *shenandoah, gc_mutator *mutator);

extern const struct gc_guide shenandoah_guide;

#endif
