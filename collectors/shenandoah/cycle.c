/* The cycle, as a table of steps. The director runs them concurrently with the mutators. If memory
 * runs out first, a degenerated collection runs the remaining steps in one pause. */
#include "shenandoah.h"

#include <parts/sizing.h>

static struct gc_gang *get_active_gang(const struct shenandoah *shenandoah)
{
    return shenandoah->is_degenerated ? shenandoah->pause_gang : shenandoah->director.gang;
}

static struct gc_region *get_listed_region(const struct shenandoah *shenandoah,
                                           const struct gc_list *list, size_t index)
{
    return &shenandoah->regions.table[list->items[index]];
}

/* ---- A parallel loop over a list of regions, which can be interrupted after any region ---- */

/* Returns the bytes that it processed, for the pacer. */
typedef size_t region_action(struct shenandoah *shenandoah, unsigned worker,
                             struct gc_region *region);

struct region_job {
    struct shenandoah *shenandoah;
    const struct gc_list *list;
    region_action *action;
};

static void run_region_worker(void *data, unsigned worker)
{
    const struct region_job *job = data;
    struct shenandoah *shenandoah = job->shenandoah;
    while (worker < *gc_gang_get_active_limit(get_active_gang(shenandoah)) &&
           (shenandoah->is_degenerated || !gc_cycle_should_yield(&shenandoah->director))) {
        size_t index = shenandoah->next_list_index++;
        if (index >= job->list->count)
            return;
        gc_stress_yield(shenandoah->heap);
        shenandoah->pacer.completed_bytes +=
            job->action(shenandoah, worker, get_listed_region(shenandoah, job->list, index));
    }
}

/* Returns false if a pending pause interrupted it; the next call resumes from there. */
static bool process_regions(struct shenandoah *shenandoah, const struct gc_list *list,
                            region_action *action)
{
    gc_gang_run_job(get_active_gang(shenandoah), run_region_worker,
                    &(struct region_job){shenandoah, list, action});
    return shenandoah->next_list_index >= list->count;
}

/* ---- Marking ---- */

void shenandoah_retire_regions(struct shenandoah *shenandoah)
{
    GC_ASSERT(gc_is_pause_leader());
    gc_retire_buffers(shenandoah->heap);
    shenandoah->mutator_region.region = shenandoah->copy_region.region = NULL;
}

static bool start_marking(struct shenandoah *shenandoah)
{
    GC_ASSERT(!gc_satb_marking && !shenandoah_has_collection_set);
    GC_ASSERT_SLOW(!gc_marks_check_clear(&shenandoah->satb.marker.marks, shenandoah->heap));
    shenandoah->director.requests = 0;     /* this cycle satisfies them */
    shenandoah_retire_regions(shenandoah); /* no region may mix snapshot objects with new ones */
    GC_EACH_REGION (region, &shenandoah->regions) {
        if (!gc_region_has_objects(region))
            continue;
        GC_ASSERT(!gc_region_get_traits(region));
        gc_region_add_to_snapshot(region, GC_IN_SNAPSHOT);
    }
    gc_satb_add_roots(&shenandoah->satb);
    gc_satb_marking = true;
    size_t expected_bytes = shenandoah_policy_predict_marked_bytes(
        shenandoah->live_bytes, gc_regions_get_used_bytes(&shenandoah->regions));
    shenandoah_pacer_begin_phase(shenandoah, SHENANDOAH_PACED_MARKING, expected_bytes);
    return true;
}

/* A degenerated collection leaves all remaining work to finish_marking(). */
static bool mark_concurrently(struct shenandoah *shenandoah)
{
    GC_ASSERT(gc_satb_marking);
    return shenandoah->is_degenerated ||
           gc_satb_mark_concurrently(&shenandoah->satb, shenandoah->director.gang);
}

/* Fills `empty_regions` and `live_regions`, and puts every candidate into `collection_set`. */
static struct shenandoah_marking_summary classify_regions(struct shenandoah *shenandoah)
{
    struct gc_regions *regions = &shenandoah->regions;
    struct shenandoah_marking_summary summary = {.free_bytes = gc_regions_get_free_count(regions) *
                                                               regions->bytes};
    shenandoah->empty_regions.count = shenandoah->live_regions.count = 0;
    shenandoah->collection_set.count = 0;
    GC_EACH_REGION (region, regions) {
        shenandoah_get_region_data(shenandoah, region)->update_top = region->space.top;
        if (!gc_region_has_objects(region) || !(gc_region_get_traits(region) & GC_IN_SNAPSHOT))
            continue;
        GC_ASSERT(region->live_bytes <= gc_bump_used_bytes(&region->space));
        if (!region->live_bytes) {
            gc_regions_append_index(regions, &shenandoah->empty_regions, region);
            summary.immediate_garbage_bytes += gc_bump_capacity(&region->space);
            continue;
        }
        gc_regions_append_index(regions, &shenandoah->live_regions, region);
        if (region->kind != GC_REGION_HUMONGOUS &&
            shenandoah_policy_is_candidate(regions->bytes, region->live_bytes)) {
            gc_regions_append_index(regions, &shenandoah->collection_set, region);
            summary.candidate_garbage_bytes += regions->bytes - region->live_bytes;
        }
    }
    return summary;
}

/* Returns the live bytes of the collection set. Stress mode evacuates whenever it can. */
static size_t choose_collection_set(struct shenandoah *shenandoah)
{
    struct gc_list *set = &shenandoah->collection_set;
    struct shenandoah_marking_summary summary = classify_regions(shenandoah);
    if (!shenandoah_policy_should_evacuate(summary) && !shenandoah->heap->stress.interval)
        set->count = 0;
    gc_regions_sort_by_liveness(&shenandoah->regions, set);
    size_t limit_bytes = shenandoah_policy_compute_evacuation_limit(summary);
    size_t live_bytes = 0;
    size_t region_count = 0;
    for (; region_count < set->count; region_count++) {
        struct gc_region *region = get_listed_region(shenandoah, set, region_count);
        if (live_bytes + region->live_bytes > limit_bytes)
            break;
        live_bytes += region->live_bytes;
        gc_region_change_traits(region, 0, GC_IN_COLLECTION_SET);
    }
    set->count = region_count;
    return live_bytes;
}

static gc_ref evacuate_root(void *self, gc_ref object)
{
    struct shenandoah *shenandoah = self;
    return gc_get_object_traits(object) & GC_IN_COLLECTION_SET
               ? shenandoah_evacuate_object(shenandoah, shenandoah->buffers, object)
               : object;
}

static void retire_worker_buffers(struct shenandoah *shenandoah, const char *counter_name)
{
    for (unsigned i = 0; i < shenandoah->satb.marker.trace.deques.count; i++)
        gc_move_retire_buffer(&shenandoah->buffers[i], &shenandoah->regions, counter_name);
}

/* Afterwards no root refers to an object that can still move. */
static void start_evacuation(struct shenandoah *shenandoah)
{
    shenandoah->reserved_count = shenandoah_policy_compute_evacuation_reserve(
        gc_regions_count_required(&shenandoah->regions, shenandoah->collection_set_live_bytes));
    gc_visit_roots(shenandoah->heap, evacuate_root, shenandoah);
    retire_worker_buffers(shenandoah, GC_MOVED_IN_PAUSES);
}

static bool finish_marking(struct shenandoah *shenandoah)
{
    GC_ASSERT(gc_satb_marking && !shenandoah_has_collection_set);
    gc_satb_mark_in_pause(&shenandoah->satb, get_active_gang(shenandoah), UINT64_MAX);
    gc_satb_marking = false;
    shenandoah->live_bytes = gc_satb_finish_marking(&shenandoah->satb);
    gc_note_live_bytes(shenandoah->heap, shenandoah->live_bytes);
    gc_retire_buffers(shenandoah->heap); /* so that new regions are parsable up to `update_top` */

    shenandoah->collection_set_live_bytes = choose_collection_set(shenandoah);
    shenandoah_has_collection_set = shenandoah->collection_set.count != 0;
    shenandoah->last_cycle_evacuated = shenandoah_has_collection_set;
    shenandoah_pacer_begin_cleanup(shenandoah);
    if (shenandoah_has_collection_set)
        start_evacuation(shenandoah);
    return true;
}

static size_t release_region(struct shenandoah *shenandoah, unsigned worker,
                             struct gc_region *region)
{
    (void)worker;
    struct shenandoah_region_data *data = shenandoah_get_region_data(shenandoah, region);
    GC_ASSERT(gc_region_get_traits(region) & GC_IN_SNAPSHOT && !data->has_pinned_objects);
    GC_ASSERT(!region->live_bytes || gc_region_get_traits(region) & GC_IN_COLLECTION_SET);
    data->update_top = 0;
    gc_regions_release_run(&shenandoah->regions, region);
    return 0;
}

static bool release_empty_regions(struct shenandoah *shenandoah)
{
    if (!process_regions(shenandoah, &shenandoah->empty_regions, release_region))
        return false;
    gc_count(shenandoah->heap, "regions_freed_at_once", shenandoah->empty_regions.count);
    if (shenandoah_has_collection_set)
        shenandoah_pacer_begin_phase(shenandoah, SHENANDOAH_PACED_EVACUATION,
                                     shenandoah->collection_set_live_bytes);
    return true;
}

/* ---- Evacuating, and updating references ---- */

static bool evacuate_collection_set(struct shenandoah *shenandoah)
{
    bool is_complete =
        process_regions(shenandoah, &shenandoah->collection_set, shenandoah_evacuate_region);
    retire_worker_buffers(shenandoah,
                          shenandoah->is_degenerated ? GC_MOVED_IN_PAUSES : GC_MOVED_CONCURRENTLY);
    return is_complete;
}

static void retire_mutator_buffer(void *self, gc_mutator *mutator)
{
    gc_move_retire_buffer(&mutator->state.copy_buffer, &((struct shenandoah *)self)->regions,
                          GC_MOVED_CONCURRENTLY);
}

/* Every live object of the collection set is now forwarded or pinned, so no more copies are made.
 * The regions that received the copies have the kind GC_REGION_SURVIVOR. */
static bool start_reference_update(struct shenandoah *shenandoah)
{
    gc_visit_mutators(shenandoah->heap, retire_mutator_buffer, shenandoah);
    size_t expected_bytes = 0;
    shenandoah->update_regions.count = 0;
    GC_EACH_REGION (region, &shenandoah->regions) {
        struct shenandoah_region_data *data = shenandoah_get_region_data(shenandoah, region);
        unsigned traits = gc_region_get_traits(region);
        GC_ASSERT(!data->has_pinned_objects || traits & GC_IN_COLLECTION_SET);
        if (region->kind == GC_REGION_SURVIVOR)
            data->update_top = region->space.top;
        if (gc_region_has_objects(region) && data->update_top > region->space.start &&
            (!(traits & GC_IN_COLLECTION_SET) || data->has_pinned_objects)) {
            gc_regions_append_index(&shenandoah->regions, &shenandoah->update_regions, region);
            expected_bytes += traits & GC_IN_SNAPSHOT ? region->live_bytes
                                                      : data->update_top - region->space.start;
        }
    }
    shenandoah->reserved_count = 0;
    shenandoah_pacer_begin_phase(shenandoah, SHENANDOAH_PACED_UPDATE, expected_bytes);
    return true;
}

static bool update_references(struct shenandoah *shenandoah)
{
    return process_regions(shenandoah, &shenandoah->update_regions, shenandoah_update_region);
}

/* The roots need no update: they have held only final addresses since start_evacuation(). */
static bool finish_reference_update(struct shenandoah *shenandoah)
{
    for (size_t i = 0; i < shenandoah->collection_set.count; i++) {
        struct gc_region *region = get_listed_region(shenandoah, &shenandoah->collection_set, i);
        if (shenandoah_get_region_data(shenandoah, region)->has_pinned_objects) {
            shenandoah_unpin_region(shenandoah, region);
            gc_region_change_traits(region, GC_IN_COLLECTION_SET, 0);
        }
    }
    shenandoah_has_collection_set = false;
    shenandoah_pacer_begin_cleanup(shenandoah);
    return true;
}

/* ---- Resetting ---- */

static size_t reset_region(struct shenandoah *shenandoah, unsigned worker, struct gc_region *region)
{
    gc_marks_clear_span(&shenandoah->satb.marker.marks, gc_region_get_span(region));
    if (gc_region_get_traits(region) & GC_IN_COLLECTION_SET)
        return release_region(shenandoah, worker, region);
    gc_region_change_traits(region, GC_IN_SNAPSHOT, 0);
    return 0;
}

void shenandoah_resize_heap(struct shenandoah *shenandoah)
{
    struct gc_regions *regions = &shenandoah->regions;
    gc_regions_grow(regions, gc_sizing_get_target_heap_bytes(&shenandoah->heap->settings,
                                                             shenandoah->live_bytes));
    shenandoah->reserved_count = shenandoah_policy_compute_idle_reserve(
        shenandoah_get_occupancy(shenandoah),
        gc_regions_count_required(regions, shenandoah->live_bytes));
}

static bool reset_snapshot(struct shenandoah *shenandoah)
{
    GC_ASSERT(!gc_satb_marking && !shenandoah_has_collection_set);
    if (!process_regions(shenandoah, &shenandoah->live_regions, reset_region))
        return false;
    gc_regions_grow_for_pause_time(&shenandoah->regions, &shenandoah->growth);
    shenandoah_resize_heap(shenandoah);
    shenandoah_pacer_end_cycle(shenandoah);
    return true;
}

/* ---- The cycle ---- */

static const struct cycle_step {
    const char *name;
    bool (*run)(struct shenandoah *shenandoah); /* returns false if it was interrupted */
    bool is_pause, needs_collection_set;
} STEPS[] = {
    {"Pause Init Mark", start_marking, true, false},
    {"Concurrent marking", mark_concurrently, false, false},
    {"Pause Final Mark", finish_marking, true, false},
    {"Concurrent cleanup", release_empty_regions, false, false},
    {"Concurrent evacuation", evacuate_collection_set, false, true},
    {"Pause Init Update Refs", start_reference_update, true, true},
    {"Concurrent update references", update_references, false, true},
    {"Pause Final Update Refs", finish_reference_update, true, true},
    {"Concurrent reset", reset_snapshot, false, false},
};

/* Returns false if the step was interrupted, and must be run again. */
static bool run_next_step(void *self)
{
    struct shenandoah *shenandoah = self;
    size_t index = shenandoah->step_index;
    GC_ASSERT(gc_is_pause_leader() == (STEPS[index].is_pause || shenandoah->is_degenerated));
    GC_ASSERT(shenandoah_has_collection_set || !STEPS[index].needs_collection_set);
    if (!STEPS[index].run(shenandoah))
        return false;
    do
        index = (index + 1) % (sizeof STEPS / sizeof *STEPS);
    while (STEPS[index].needs_collection_set && !shenandoah_has_collection_set);
    shenandoah->next_list_index = 0;
    shenandoah->step_index = index;
    return true;
}

static void run_pause_step(void *self)
{
    run_next_step(self);
}

void shenandoah_run_concurrent_cycle(void *self, unsigned requests)
{
    (void)requests;
    struct shenandoah *shenandoah = self;
    GC_ASSERT(!shenandoah_is_cycle_active(shenandoah));
    struct gc_director *director = &shenandoah->director;
    uint64_t start_ns = gc_now_ns();
    director->id = gc_allocate_collection_id(director->heap);
    do {
        const struct cycle_step *step = &STEPS[shenandoah->step_index];
        if (step->is_pause)
            gc_cycle_run_pause(director, step->name, run_pause_step);
        else
            gc_cycle_run_concurrent_phase(director, step->name, run_next_step);
    } while (shenandoah_is_cycle_active(shenandoah));
    gc_trigger_record_cycle(&shenandoah->trigger, gc_now_ns() - start_ns);
    if (!director->cancelled)
        gc_count_collection(director->heap, GC_CONCURRENT);
}

void shenandoah_run_degenerated_cycle(void *self)
{
    struct shenandoah *shenandoah = self;
    gc_director_cancel_cycle(&shenandoah->director);
    shenandoah->is_degenerated = true;
    do
        run_next_step(shenandoah);
    while (shenandoah_is_cycle_active(shenandoah));
    shenandoah->is_degenerated = false;
    gc_count(shenandoah->heap, "degenerated_collections", 1);
}
