/* Shenandoah's allocation paths, its fallbacks when allocation fails, and the collector's hooks. */
#include "shenandoah.h"

#include <parts/region_compactor.h>
#include <stdlib.h>

static const struct gc_flag REGION_SIZE = GC_REGION_SIZE_FLAG("ShenandoahRegionSize");

/* ---- Allocation ---- */

static bool can_allocate_regions(const struct shenandoah *shenandoah, size_t region_count)
{
    return shenandoah_policy_can_allocate(shenandoah_get_occupancy(shenandoah), region_count);
}

static void record_allocation(struct shenandoah *shenandoah, size_t region_count)
{
    struct gc_regions *regions = &shenandoah->regions;
    shenandoah->pacer.allocated_count += region_count;
    if (gc_trigger_record_allocation(&shenandoah->trigger, regions, region_count * regions->bytes,
                                     shenandoah->reserved_count) &&
        !shenandoah_is_cycle_active(shenandoah))
        gc_director_request_cycle(&shenandoah->director, SHENANDOAH_REQUEST_CYCLE);
}

static struct gc_region *open_mutator_region(void *self)
{
    struct shenandoah *shenandoah = self;
    struct gc_region *region =
        can_allocate_regions(shenandoah, 1)
            ? gc_regions_allocate_run(&shenandoah->regions, 1, GC_REGION_EDEN, 0)
            : NULL;
    if (region)
        record_allocation(shenandoah, 1);
    return region;
}

static struct gc_span try_allocate(void *self, struct gc_request request)
{
    struct shenandoah *shenandoah = self;
    if (!gc_is_humongous(&shenandoah->regions, request.min_bytes))
        return gc_open_region_allocate(&shenandoah->mutator_region, request, open_mutator_region,
                                       shenandoah);
    size_t region_count = gc_regions_count_required(&shenandoah->regions, request.min_bytes);
    struct gc_span span =
        can_allocate_regions(shenandoah, region_count)
            ? gc_regions_allocate_humongous(&shenandoah->regions, request.min_bytes, 0)
            : GC_NO_SPAN;
    if (span.start)
        record_allocation(shenandoah, region_count);
    return span;
}

/* ---- Fallbacks ---- */

static void collect_full(void *self)
{
    struct shenandoah *shenandoah = self;
    shenandoah->heap->record.pause.name = "Pause Full";
    if (shenandoah_is_cycle_active(shenandoah)) /* the compactor cannot follow forwarded objects */
        shenandoah_run_degenerated_cycle(shenandoah);
    GC_ASSERT(!gc_satb_marking && !shenandoah_has_collection_set);
    shenandoah_retire_regions(shenandoah);
    shenandoah->live_bytes = gc_compact_regions(&shenandoah->compactor, &shenandoah->regions);
    gc_count(shenandoah->heap, GC_MOVED_IN_PAUSES, shenandoah->compactor.moved_bytes);
    shenandoah_resize_heap(shenandoah);
}

static struct gc_span degenerate_and_allocate(struct shenandoah *shenandoah,
                                              struct gc_request request)
{
    struct gc_span span = GC_NO_SPAN;
    unsigned attempt_limit =
        shenandoah_policy_get_degeneration_limit(shenandoah_is_cycle_active(shenandoah));
    for (unsigned attempt = 0; attempt < attempt_limit && !span.start; attempt++) {
        shenandoah_run_degenerated_cycle(shenandoah);
        if (shenandoah_policy_has_freed_enough(shenandoah_get_occupancy(shenandoah)))
            span = try_allocate(shenandoah, request);
    }
    return span;
}

/* This is the last attempt before an out-of-memory error, so it may use the evacuation reserve,
 * and then the end of a compacted region. */
static struct gc_span compact_and_allocate(struct shenandoah *shenandoah, struct gc_request request)
{
    collect_full(shenandoah);
    size_t reserved_count = atomic_exchange(&shenandoah->reserved_count, 0);
    struct gc_span span = try_allocate(shenandoah, request);
    if (!span.start && !gc_is_humongous(&shenandoah->regions, request.min_bytes)) {
        shenandoah->mutator_region.region =
            gc_regions_find_remainder(&shenandoah->regions, request.min_bytes);
        span = try_allocate(shenandoah, request);
    }
    shenandoah->reserved_count = reserved_count;
    return span;
}

/* Only a full collection compacts dense regions and moves humongous objects. */
static struct gc_span collect_and_allocate(void *self, struct gc_request request)
{
    struct shenandoah *shenandoah = self;
    struct gc_span span = degenerate_and_allocate(shenandoah, request);
    if (span.start)
        gc_count_collection(shenandoah->heap, GC_FULL); /* as HotSpot counts it */
    else
        span = compact_and_allocate(shenandoah, request);
    gc_trigger_record_stall(&shenandoah->trigger,
                            gc_now_ns() - shenandoah->heap->record.pause.start_ns);
    return span;
}

/* ---- Invariants ---- */

static gc_ref resolve_slot(void *self, gc_ref holder, gc_slot slot)
{
    (void)self, (void)holder;
    gc_ref object = gc_slot_read(slot);
    bool is_forwarded = shenandoah_has_collection_set &&
                        gc_get_object_traits(object) & GC_IN_COLLECTION_SET &&
                        gc_header_is_forwarded(gc_header_of(object));
    return is_forwarded ? gc_expand(gc_header_of(object)) : object;
}

static const char *check_object(void *self, struct gc_span extent)
{
    struct shenandoah *shenandoah = self;
    gc_ref object = gc_ref_at(extent.start);
    if (!gc_satb_marking && gc_satb_is_dead(&shenandoah->satb, object))
        return "the reachable object is unmarked after final mark";
    if (!shenandoah_has_collection_set && gc_get_object_traits(object) & GC_IN_COLLECTION_SET)
        return "the reference was not updated, and points into a region that is about to be freed";
    return gc_regions_check_object(&shenandoah->regions, extent);
}

static const char *check_heap(void *self)
{
    struct shenandoah *shenandoah = self;
    const char *violation =
        shenandoah_is_cycle_active(shenandoah)
            ? NULL
            : gc_marks_check_clear(&shenandoah->satb.marker.marks, shenandoah->heap);
    return violation ? violation : gc_regions_check_table(&shenandoah->regions);
}

/* ---- Hooks ---- */

static struct gc_span allocate_span(void *self, gc_mutator *mutator, struct gc_request request)
{
    shenandoah_pace_allocation(self, mutator);
    struct gc_label label = {.name = "Pause Degenerated GC", .cause = "Allocation Failure"};
    return gc_allocate_or_pause(gc_mutator_get_thread(mutator)->heap, request, try_allocate, label,
                                collect_and_allocate);
}

static void collect_heap(void *self, gc_mutator *mutator)
{
    gc_pause(gc_mutator_get_thread(mutator)->heap,
             (struct gc_label){.name = "Pause Full", .cause = "System.gc()"}, collect_full, self);
}

static void force_collection(void *self, gc_mutator *mutator)
{
    gc_heap *heap = gc_mutator_get_thread(mutator)->heap;
    struct gc_label label = {.name = "Pause Degenerated GC", .cause = "Stress"};
    if (gc_stress_sample_one_in(heap, 16))
        gc_try_pause(heap, label,
                     gc_stress_sample_one_in(heap, 4) ? collect_full
                                                      : shenandoah_run_degenerated_cycle,
                     self);
    else
        gc_director_request_cycle(&((struct shenandoah *)self)->director, SHENANDOAH_REQUEST_CYCLE);
}

static size_t get_used_bytes(void *self)
{
    return gc_regions_get_used_bytes(&((struct shenandoah *)self)->regions);
}

static void attach_mutator(void *self, gc_mutator *mutator)
{
    gc_satb_attach_mutator(&((struct shenandoah *)self)->satb, mutator);
}

static void detach_mutator(void *self, gc_mutator *mutator)
{
    struct shenandoah *shenandoah = self;
    gc_satb_detach_mutator(&shenandoah->satb, mutator);
    gc_move_retire_buffer(&mutator->state.copy_buffer, &shenandoah->regions, GC_MOVED_CONCURRENTLY);
}

static bool configure_settings(struct gc_settings *settings, struct gc_error *error)
{
    gc_director_configure(settings);
    return gc_regions_configure(settings, &REGION_SIZE, error);
}

static void *create_collector(gc_heap *heap)
{
    struct shenandoah *shenandoah = gc_native_new(1, sizeof *shenandoah);
    shenandoah->heap = heap;
    shenandoah->growth.gc_time_ratio = GC_FALLBACK_TIME_RATIO;
    struct gc_regions *regions = &shenandoah->regions;
    gc_regions_init(regions, heap, gc_flag_get_value(&heap->settings, &REGION_SIZE));
    shenandoah->region_data = gc_table_new(heap, regions->shift, sizeof *shenandoah->region_data);
    struct gc_marks marks;
    gc_marks_init(&marks, heap);

    shenandoah->pause_gang = gc_gang_new_for_pauses(heap);
    gc_compactor_init(&shenandoah->compactor, heap, shenandoah->pause_gang, marks,
                      (struct gc_starts){0});
    gc_director_start(&shenandoah->director, heap, shenandoah_run_concurrent_cycle, shenandoah);
    struct gc_gang *larger_gang =
        gc_director_get_larger_gang(&shenandoah->director, shenandoah->pause_gang);
    gc_satb_init(&shenandoah->satb, regions, larger_gang, marks, GC_IN_SNAPSHOT,
                 offsetof(gc_mutator, state.log));
    shenandoah->buffers =
        gc_native_new(gc_gang_get_worker_count(larger_gang), sizeof *shenandoah->buffers);
    shenandoah_resize_heap(shenandoah);
    gc_size_buffers(heap, heap->memory.limit_bytes / 4);
    gc_count(heap, GC_MOVED_CONCURRENTLY, 0);
    gc_count(heap, GC_MOVED_IN_PAUSES, 0);
    return shenandoah;
}

static void destroy_collector(void *self)
{
    struct shenandoah *shenandoah = self;
    gc_director_stop(&shenandoah->director);
    GC_ASSERT(!shenandoah_is_cycle_active(shenandoah));
    gc_gang_free(shenandoah->pause_gang);
    gc_satb_destroy(&shenandoah->satb);
    gc_compactor_destroy(&shenandoah->compactor);
    gc_regions_destroy(&shenandoah->regions);
    gc_list_free(&shenandoah->empty_regions);
    gc_list_free(&shenandoah->live_regions);
    gc_list_free(&shenandoah->collection_set);
    gc_list_free(&shenandoah->update_regions);
    free(shenandoah->buffers);
    free(shenandoah);
}

const struct gc_collector gc_collector = {
    .name = "shenandoah",
    .title = "Shenandoah",
    .summary = "regions: marking, evacuation and reference update all beside the mutators",
    .flags =
        (const struct gc_flag *const[]){&REGION_SIZE, &SHENANDOAH_PACING, &GC_PARALLEL_GC_THREADS,
                                        &GC_CONC_GC_THREADS, &GC_USE_DYNAMIC_THREADS,
                                        &GC_MARK_STACK_SIZE_MAX, NULL},
    .configure = configure_settings,
    .create = create_collector,
    .destroy = destroy_collector,
    .allocate = allocate_span,
    .attach = attach_mutator,
    .detach = detach_mutator,
    .collect = collect_heap,
    .provoke = force_collection,
    .used_bytes = get_used_bytes,
    .guide = &shenandoah_guide,
    .invariants = {resolve_slot, check_object, NULL, check_heap},
};
