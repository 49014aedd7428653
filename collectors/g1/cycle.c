/* The marking cycle. It measures the live bytes of each old region, frees the empty regions, and
 * builds remembered sets for the candidates of mixed collections. */
#include "g1.h"

#include <parts/sizing.h>

enum { REBUILD_STEP_BYTES = 64 << 10 };

/* ---- Marking ---- */

/* Eden is empty, so the snapshot is the old and humongous regions, and the survivors are roots. */
void g1_start_marking(struct g1 *g1)
{
    GC_ASSERT(g1->root_regions.count == 0);
    GC_ASSERT_SLOW(!gc_marks_check_clear(&g1->satb.marker.marks, g1->heap));
    g1->copy_regions[GC_TENURED].region = NULL;
    GC_EACH_REGION (region, &g1->regions) {
        GC_ASSERT(region->kind != GC_REGION_EDEN);
        if (region->kind == GC_REGION_SURVIVOR)
            gc_regions_append_index(&g1->regions, &g1->root_regions, region);
        else if (gc_region_has_objects(region))
            gc_region_add_to_snapshot(region, GC_IN_SNAPSHOT);
    }
    gc_satb_add_roots(&g1->satb);
    gc_satb_marking = true;
    g1_set_phase(g1, G1_MARKING);
    g1->cycle_start_ns = gc_now_ns();
    gc_director_request_cycle(&g1->director, G1_REQUEST_MARKING);
}

/* Returns true if there was no root region left to scan. A weak reference in a survivor region is
 * treated as strong, because the reference object may move before remark. */
static bool scan_next_root_region(void *self)
{
    struct g1 *g1 = self;
    if (!g1->root_regions.count)
        return true;
    struct gc_region *region = &g1->regions.table[g1->root_regions.items[--g1->root_regions.count]];
    GC_ASSERT(g1->phase == G1_MARKING && region->kind == GC_REGION_SURVIVOR);
    struct gc_span used = gc_bump_used(&region->space);
    for (uintptr_t cursor = used.start; cursor < used.end;) {
        gc_ref object = gc_ref_at(cursor);
        gc_header header = gc_header_of(object);
        gc_satb_add_slots(&g1->satb, gc_object_slots(object, header));
        cursor += gc_object_bytes(object, header);
    }
    return false;
}

void g1_finish_root_region_scan(struct g1 *g1)
{
    while (!scan_next_root_region(g1))
        continue;
}

static bool mark_concurrently(void *self)
{
    struct g1 *g1 = self;
    GC_ASSERT(g1->phase == G1_MARKING && g1->root_regions.count == 0);
    return gc_satb_mark_concurrently(&g1->satb, g1->director.gang);
}

/* Frees an empty region, and schedules any other for rebuilding. From now on the barrier records
 * references into a candidate; rebuilding finds the existing ones. */
static void classify_region(struct g1 *g1, struct gc_region *region)
{
    bool is_in_snapshot = gc_region_get_traits(region) & GC_IN_SNAPSHOT;
    if (is_in_snapshot && !region->live_bytes) {
        gc_count(g1->heap, "regions_freed_at_remark",
                 gc_bump_capacity(&region->space) >> g1->regions.shift);
        g1_release_region(g1, region);
        return;
    }
    GC_ASSERT(!is_in_snapshot || region->live_bytes <= gc_bump_used_bytes(&region->space));
    g1_get_region_data(g1, region)->rebuild_top = region->space.top;
    g1_get_region_data(g1, region)->rebuilt_bytes = 0;
    if (is_in_snapshot && region->kind == GC_REGION_OLD &&
        g1_policy_is_candidate(&g1->policy, region->live_bytes)) {
        gc_region_change_traits(region, 0, G1_TRACKED);
        gc_regions_append_index(&g1->regions, &g1->candidates, region);
    }
}

static void run_remark_pause(void *self)
{
    struct g1 *g1 = self;
    GC_ASSERT(g1->phase == G1_MARKING && g1->root_regions.count == 0);
    gc_phase(g1->heap, "Remark");
    gc_satb_mark_in_pause(&g1->satb, g1->gang, UINT64_MAX);
    gc_satb_marking = false;
    size_t live_bytes = gc_satb_finish_marking(&g1->satb);
    gc_note_live_bytes(g1->heap, live_bytes);
    GC_EACH_REGION (region, &g1->regions)
        if (region->kind == GC_REGION_OLD || region->kind == GC_REGION_HUMONGOUS)
            classify_region(g1, region);
    gc_regions_grow(&g1->regions, gc_sizing_get_target_heap_bytes(&g1->heap->settings, live_bytes));
    g1_prune_candidates(g1);
    g1->rebuild_region_index = 0;
    g1_set_phase(g1, G1_REBUILDING); /* dead objects are scrubbed even if there is no candidate */
    GC_ASSERT_SLOW(g1_are_regions_consistent(g1));
}

/* ---- Rebuilding remembered sets and scrubbing dead objects ---- */

uintptr_t g1_scrub_gap(struct g1 *g1, uintptr_t start, uintptr_t top)
{
    struct gc_span gap = {
        start, gc_marks_find_bit(&g1->satb.marker.marks, (struct gc_span){start, top}, true)};
    if (gap.start != gap.end) {
        gc_fill_span(gap);
        gc_starts_record_object(g1->starts, gap);
        gc_discard(g1->heap, (struct gc_span){gap.start + GC_GRANULE, gap.end});
    }
    return gap.end;
}

/* Processes about REBUILD_STEP_BYTES from `cursor`. Returns the address at which to continue. */
static uintptr_t rebuild_span(struct g1 *g1, const struct gc_region *region, uintptr_t cursor,
                              uintptr_t top)
{
    struct gc_span step = {cursor, GC_MIN(cursor + REBUILD_STEP_BYTES, top)};
    if (region->kind == GC_REGION_HUMONGOUS) {
        gc_ref object = gc_ref_at(region->space.start);
        if (g1->candidates.count)
            g1_remember_slots(g1, object, gc_get_slots_in_span(object, gc_header_of(object), step));
        return step.end;
    }
    GC_ASSERT(region->kind == GC_REGION_OLD);
    bool is_in_snapshot = gc_region_get_traits(region) & GC_IN_SNAPSHOT;
    if (!g1->candidates.count && !is_in_snapshot)
        return top;
    while (cursor < step.end &&
           (!is_in_snapshot || (cursor = g1_scrub_gap(g1, cursor, top)) < top)) {
        if (!g1->candidates.count) {
            cursor =
                gc_marks_find_bit(&g1->satb.marker.marks, (struct gc_span){cursor, top}, false);
            continue;
        }
        gc_ref object = gc_ref_at(cursor);
        gc_header header = gc_header_of(object);
        __builtin_prefetch((void *)(cursor + 1024));
        g1_remember_slots(g1, object, gc_object_slots(object, header));
        cursor += gc_object_bytes(object, header);
    }
    GC_ASSERT(cursor <= top);
    return cursor;
}

/* Returns false if it stopped early: at `deadline_ns` or, if that is 0, for a pending pause. It
 * reads only regions with a `rebuild_top`, because mutators may be allocating the others. A pause
 * that frees a region clears its `rebuild_top`. */
static bool rebuild_regions(struct g1 *g1, uint64_t deadline_ns)
{
    GC_ASSERT(g1->phase == G1_REBUILDING);
    for (; g1->rebuild_region_index < g1->regions.count; g1->rebuild_region_index++) {
        struct gc_region *region = &g1->regions.table[g1->rebuild_region_index];
        struct g1_region_data *data = &g1->region_data[g1->rebuild_region_index];
        if (!data->rebuild_top)
            continue;
        while (region->space.start + data->rebuilt_bytes < data->rebuild_top) {
            if (deadline_ns ? gc_now_ns() >= deadline_ns : gc_cycle_should_yield(&g1->director))
                return false;
            uintptr_t start = region->space.start;
            data->rebuilt_bytes =
                rebuild_span(g1, region, start + data->rebuilt_bytes, data->rebuild_top) - start;
        }
        data->rebuild_top = 0;
        gc_region_change_traits(region, GC_IN_SNAPSHOT, 0);
        gc_marks_clear_span(&g1->satb.marker.marks, gc_region_get_span(region));
    }
    return true;
}

static bool rebuild_concurrently(void *g1)
{
    return rebuild_regions(g1, 0);
}

static void run_cleanup_pause(void *self)
{
    struct g1 *g1 = self;
    GC_ASSERT(g1->phase == G1_REBUILDING && g1->next_candidate_index == 0);
    size_t remembered_set_bytes = 0; /* the sets are at their largest now */
    GC_EACH_REGION (region, &g1->regions)
        remembered_set_bytes += g1_remembered_set_get_bytes(
            &g1_get_region_data(g1, region)->remembered_set, &g1->regions);
    gc_note_list_bytes(g1->heap, remembered_set_bytes);
    gc_regions_sort_by_liveness(&g1->regions, &g1->candidates);
    g1_set_phase(g1, g1_prune_candidates(g1) ? G1_PREPARE_MIXED : G1_NORMAL);
    g1_policy_record_cycle(&g1->policy, gc_now_ns() - g1->cycle_start_ns);
    gc_count_collection(g1->heap, GC_CONCURRENT);
    GC_ASSERT_SLOW(g1_are_regions_consistent(g1));
}

/* ---- The cycle ---- */

void g1_run_marking_cycle(struct g1 *g1)
{
    struct gc_director *director = &g1->director;
    director->id = gc_allocate_collection_id(g1->heap);
    gc_cycle_run_concurrent_phase(director, "Concurrent Scan Root Regions", scan_next_root_region);
    gc_cycle_run_concurrent_phase(director, "Concurrent Mark", mark_concurrently);
    gc_cycle_run_pause(director, "Pause Remark", run_remark_pause);
    gc_cycle_run_concurrent_phase(director, "Concurrent Rebuild Remembered Sets and Scrub Regions",
                                  rebuild_concurrently);
    gc_cycle_run_pause(director, "Pause Cleanup", run_cleanup_pause);
}

void g1_advance_cycle_in_pause(struct g1 *g1, uint64_t deadline_ns)
{
    GC_ASSERT(gc_is_pause_leader() && g1_is_cycle_active(g1));
    gc_phase(g1->heap, "Hurry Cycle");
    if (g1->phase == G1_REBUILDING) {
        rebuild_regions(g1, deadline_ns);
        return;
    }
    g1_finish_root_region_scan(g1);
    gc_satb_mark_in_pause(&g1->satb, g1->gang, deadline_ns);
}
