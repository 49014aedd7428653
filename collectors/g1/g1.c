/* G1's allocation paths, the pauses that they trigger, and the collector's hooks. */
#include "g1.h"

#include <parts/region_compactor.h>
#include <parts/sizing.h>
#include <stdlib.h>

void g1_set_phase(struct g1 *g1, enum g1_phase phase)
{
    GC_ASSERT(gc_is_pause_leader());
    GC_ASSERT(phase == G1_NORMAL || phase == GC_MIN(g1->phase + 1, G1_MIXED));
    GC_ASSERT(gc_satb_marking == (phase == G1_MARKING));
    GC_ASSERT(phase > G1_MARKING || g1->candidates.count == 0);
    g1->phase = phase;
}

/* ---- Regions ---- */

void g1_untrack_region(struct g1 *g1, struct gc_region *region)
{
    gc_region_change_traits(region, G1_TRACKED, 0);
    g1_remembered_set_clear(&g1_get_region_data(g1, region)->remembered_set);
}

/* A dirty card must not outlive its region, or refinement could read an object of the region's next
 * use before that object is initialised. */
static void clear_region_metadata(struct g1 *g1, struct gc_region *region)
{
    GC_ASSERT(gc_is_pause_leader());
    GC_ASSERT(gc_region_has_objects(region));
    g1_untrack_region(g1, region);
    g1_get_region_data(g1, region)->rebuild_top = 0;
    if (gc_region_get_traits(region) & G1_YOUNG)
        return;
    gc_cards_clear_span(g1_young_cards, gc_region_get_span(region));
    gc_cards_clear_span(g1->refinement_tables[0], gc_region_get_span(region));
    gc_cards_clear_span(g1->refinement_tables[1], gc_region_get_span(region));
}

void g1_release_region(struct g1 *g1, struct gc_region *region)
{
    clear_region_metadata(g1, region);
    gc_regions_release_run(&g1->regions, region);
}

static size_t get_used_bytes(void *self)
{
    return gc_regions_get_used_bytes(&((struct g1 *)self)->regions);
}

static size_t get_allocated_count(const struct g1 *g1)
{
    return g1->eden_count + g1->humongous_count;
}

static struct g1_occupancy get_occupancy(const struct g1 *g1)
{
    return (struct g1_occupancy){.committed_count = g1->regions.count,
                                 .max_count = g1->regions.max_count,
                                 .used_count = g1->regions.used_count,
                                 .survivor_count = g1->survivor_count,
                                 .allocated_count = get_allocated_count(g1)};
}

/* ---- Copy buffers ---- */

static struct gc_region *open_survivor_region(void *self)
{
    struct g1 *g1 = self;
    struct gc_region *region =
        g1->survivor_count < g1->max_survivor_count
            ? gc_regions_allocate_run(&g1->regions, 1, GC_REGION_SURVIVOR, G1_YOUNG)
            : NULL;
    g1->survivor_count += region != NULL;
    return region;
}

static struct gc_region *open_old_region(void *self)
{
    return gc_regions_allocate_run(&((struct g1 *)self)->regions, 1, GC_REGION_OLD,
                                   G1_OLD_DESTINATION);
}

static struct gc_span allocate_copy_buffer(void *self, enum gc_destination destination,
                                           struct gc_request request)
{
    struct g1 *g1 = self;
    return gc_open_region_allocate(
        &g1->copy_regions[destination], request,
        destination == GC_SURVIVOR ? open_survivor_region : open_old_region, g1);
}

static void retire_copy_buffer(void *self, enum gc_destination destination, struct gc_span used,
                               struct gc_span unused)
{
    struct g1 *g1 = self;
    if (!gc_bump_give_back(&gc_regions_find_by_address(&g1->regions, used.start)->space, unused) &&
        destination == GC_TENURED)
        gc_starts_record_object(g1->starts, unused);
}

/* ---- Pauses ---- */

static void retire_eden(struct g1 *g1)
{
    GC_ASSERT(gc_is_pause_leader());
    GC_ASSERT_SLOW(g1_are_regions_consistent(g1));
    gc_retire_buffers(g1->heap);
    g1->eden.region = NULL;
}

static enum g1_old_work get_old_work(const struct g1 *g1)
{
    if (g1->phase == G1_NORMAL)
        return G1_OLD_WORK_NONE;
    return g1->phase == G1_MIXED ? G1_OLD_WORK_MIXED : G1_OLD_WORK_CYCLE;
}

/* Sizes eden for the time until the next collection. */
static void prepare_allocation(struct g1 *g1)
{
    struct g1_policy *policy = &g1->policy;
    size_t region_bytes = g1->regions.bytes;
    g1->eden_count = g1->humongous_count = 0;
    g1_policy_resize_eden(policy, get_occupancy(g1), get_old_work(g1));
    gc_size_buffers(g1->heap, policy->eden_target_count * region_bytes);
    gc_note_young_bytes(g1->heap, (policy->eden_target_count + g1->survivor_count) * region_bytes);
    if (g1_has_unrefined_cards)
        gc_director_request_cycle(&g1->director, G1_REQUEST_REFINEMENT);
    GC_ASSERT_SLOW(g1_are_regions_consistent(g1));
}

static bool should_start_marking(struct g1 *g1, size_t request_bytes)
{
    size_t young_bytes = (g1->eden_count + g1->survivor_count) * g1->regions.bytes;
    return g1_policy_should_start_marking(&g1->policy, g1->regions.count,
                                          get_used_bytes(g1) - young_bytes + request_bytes);
}

static void collect_young(struct g1 *g1, size_t request_bytes, bool forces_marking)
{
    retire_eden(g1);
    g1_run_evacuation_pause(g1, g1->phase == G1_NORMAL &&
                                    (forces_marking || should_start_marking(g1, request_bytes)));
    if (g1_is_cycle_active(g1) && g1_policy_should_advance_cycle_in_pause(get_occupancy(g1)))
        g1_advance_cycle_in_pause(g1, g1->heap->record.pause.start_ns +
                                          g1_policy_get_pause_budget_ns(&g1->policy));
    gc_regions_grow_for_pause_time(&g1->regions, &g1->policy.growth);
    prepare_allocation(g1);
}

static void abort_cycle(struct g1 *g1)
{
    gc_director_cancel_cycle(&g1->director);
    gc_satb_abort_marking(&g1->satb);
    gc_satb_marking = false;
    g1->root_regions.count = g1->candidates.count = g1->next_candidate_index = 0;
    g1_set_phase(g1, G1_NORMAL);
}

static void prepare_compaction(struct g1 *g1)
{
    g1->survivor_count = 0;
    g1->copy_regions[GC_TENURED].region = NULL;
    GC_EACH_REGION (region, &g1->regions) {
        if (!gc_region_has_objects(region))
            continue;
        if (gc_region_get_traits(region) & GC_IN_SNAPSHOT)
            gc_marks_clear_span(&g1->satb.marker.marks, gc_region_get_span(region));
        clear_region_metadata(g1, region);
    }
}

static void collect_full(struct g1 *g1, size_t request_bytes)
{
    g1->heap->record.pause.name = "Pause Full";
    retire_eden(g1);
    abort_cycle(g1);
    prepare_compaction(g1);
    size_t live_bytes = gc_compact_regions(&g1->compactor, &g1->regions);
    gc_regions_grow(&g1->regions, gc_sizing_get_target_heap_bytes(&g1->heap->settings,
                                                                  live_bytes + request_bytes));
    prepare_allocation(g1);
}

/* ---- Allocation ---- */

static bool can_allocate_regions(const struct g1 *g1, size_t region_count)
{
    return g1_policy_can_allocate(&g1->policy, get_allocated_count(g1), region_count);
}

static struct gc_region *open_eden_region(void *self)
{
    struct g1 *g1 = self;
    struct gc_region *region =
        can_allocate_regions(g1, 1)
            ? gc_regions_allocate_run(&g1->regions, 1, GC_REGION_EDEN, G1_YOUNG)
            : NULL;
    if (region && g1_policy_should_refine(++g1->eden_count) && g1_has_unrefined_cards)
        gc_director_request_cycle(&g1->director, G1_REQUEST_REFINEMENT);
    return region;
}

static struct gc_span allocate_humongous(struct g1 *g1, size_t object_bytes)
{
    size_t region_count = gc_regions_count_required(&g1->regions, object_bytes);
    if (!can_allocate_regions(g1, region_count))
        return GC_NO_SPAN;
    struct gc_span span =
        gc_regions_allocate_humongous(&g1->regions, object_bytes, G1_TRACKED | G1_NEW_HUMONGOUS);
    if (span.start) {
        g1->humongous_count += region_count;
        gc_starts_record_object(g1->starts, span);
    }
    return span;
}

static struct gc_span try_allocate(void *self, struct gc_request request)
{
    struct g1 *g1 = self;
    if (gc_is_humongous(&g1->regions, request.min_bytes))
        return allocate_humongous(g1, request.min_bytes);
    return gc_open_region_allocate(&g1->eden, request, open_eden_region, g1);
}

/* After a full collection that left no region free. The region becomes eden with its live objects,
 * and no card records the references to those, so the cards of all other objects are dirtied. */
static struct gc_span allocate_in_remainder(struct g1 *g1, struct gc_request request)
{
    struct gc_region *eden = gc_regions_find_remainder(&g1->regions, request.min_bytes);
    if (!eden)
        return GC_NO_SPAN;
    GC_EACH_REGION (region, &g1->regions)
        if (region != eden && gc_region_has_objects(region))
            gc_cards_mark_span_dirty(g1_young_cards, gc_bump_used(&region->space));
    eden->kind = GC_REGION_EDEN;
    gc_region_change_traits(eden, 0, G1_YOUNG);
    g1->eden.region = eden;
    g1->eden_count++;
    return gc_bump_allocate(&eden->space, request);
}

static struct gc_span collect_and_allocate(void *self, struct gc_request request)
{
    struct g1 *g1 = self;
    struct gc_span span = GC_NO_SPAN;
    if (g1_policy_should_try_young_collection(get_occupancy(g1))) {
        collect_young(g1, request.min_bytes, false);
        span = try_allocate(g1, request);
    }
    if (!span.start) {
        g1->heap->record.pause.cause = "G1 Compaction Pause";
        collect_full(g1, request.min_bytes);
        span = try_allocate(g1, request);
    }
    if (!span.start && !gc_is_humongous(&g1->regions, request.min_bytes))
        span = allocate_in_remainder(g1, request);
    return span;
}

/* ---- Hooks ---- */

static struct gc_span allocate_span(void *self, gc_mutator *mutator, struct gc_request request)
{
    bool is_humongous = gc_is_humongous(&((struct g1 *)self)->regions, request.min_bytes);
    const char *cause = is_humongous ? "G1 Humongous Allocation" : "G1 Evacuation Pause";
    return gc_allocate_or_pause(gc_mutator_get_thread(mutator)->heap, request, try_allocate,
                                (struct gc_label){.name = "Pause Young", .cause = cause},
                                collect_and_allocate);
}

static void run_explicit_pause(void *g1)
{
    collect_full(g1, 0);
}

static void collect_heap(void *self, gc_mutator *mutator)
{
    gc_pause(gc_mutator_get_thread(mutator)->heap,
             (struct gc_label){.name = "Pause Full", .cause = "System.gc()"}, run_explicit_pause,
             self);
}

static void run_stress_pause(void *self)
{
    struct g1 *g1 = self;
    if (gc_stress_sample_one_in(g1->heap, 64))
        collect_full(g1, 0);
    else
        collect_young(g1, 0, gc_stress_sample_one_in(g1->heap, 2));
}

static void force_collection(void *self, gc_mutator *mutator)
{
    gc_try_pause(gc_mutator_get_thread(mutator)->heap,
                 (struct gc_label){.name = "Pause Young", .cause = "Stress"}, run_stress_pause,
                 self);
}

static void handle_requests(void *self, unsigned requests)
{
    if (requests & G1_REQUEST_MARKING)
        g1_run_marking_cycle(self);
    else
        g1_refine_concurrently(self);
}

static void attach_mutator(void *self, gc_mutator *mutator)
{
    g1_install_refinement_table(self, mutator);
    gc_satb_attach_mutator(&((struct g1 *)self)->satb, mutator);
}

static void detach_mutator(void *self, gc_mutator *mutator)
{
    gc_satb_detach_mutator(&((struct g1 *)self)->satb, mutator);
}

static void *create_collector(gc_heap *heap)
{
    struct g1 *g1 = gc_native_new(1, sizeof *g1);
    g1->heap = heap;
    struct g1_policy_config config = g1_read_policy_config(&heap->settings);
    gc_regions_init(&g1->regions, heap, config.region_bytes);
    g1->region_data = gc_table_new(heap, g1->regions.shift, sizeof *g1->region_data);
    gc_starts_init(&g1->starts, heap);
    g1_young_cards = gc_cards_new(heap);
    g1->refinement_tables[0] = gc_cards_new(heap);
    g1->refinement_tables[1] = gc_cards_new(heap);
    g1_has_unrefined_cards = gc_satb_marking = false;
    struct gc_marks marks;
    gc_marks_init(&marks, heap);

    g1->gang = gc_gang_new_for_pauses(heap);
    gc_evacuation_init(&g1->evacuation, heap, g1->gang,
                       (struct gc_copy_space){allocate_copy_buffer, retire_copy_buffer, g1},
                       g1->starts);
    gc_compactor_init(&g1->compactor, heap, g1->gang, marks, g1->starts);
    gc_director_start(&g1->director, heap, handle_requests, g1);
    gc_satb_init(&g1->satb, &g1->regions, gc_director_get_larger_gang(&g1->director, g1->gang),
                 marks, GC_IN_SNAPSHOT, offsetof(gc_mutator, state.log));
    g1_policy_init(&g1->policy, config, gc_now_ns());
    prepare_allocation(g1);
    return g1;
}

static void destroy_collector(void *self)
{
    struct g1 *g1 = self;
    gc_director_stop(&g1->director);
    gc_gang_free(g1->gang);
    gc_satb_destroy(&g1->satb);
    gc_compactor_destroy(&g1->compactor);
    gc_evacuation_destroy(&g1->evacuation);
    GC_EACH_REGION (region, &g1->regions)
        g1_untrack_region(g1, region);
    gc_regions_destroy(&g1->regions);
    gc_list_free(&g1->dirty_decks);
    gc_list_free(&g1->candidates);
    gc_list_free(&g1->root_regions);
    free(g1);
}

const struct gc_collector gc_collector = {
    .name = "g1",
    .title = "G1",
    .summary = "regions: concurrent marking, then the emptiest evacuated within a pause goal",
    .flags = G1_FLAGS,
    .configure = g1_configure_settings,
    .create = create_collector,
    .destroy = destroy_collector,
    .allocate = allocate_span,
    .attach = attach_mutator,
    .detach = detach_mutator,
    .collect = collect_heap,
    .provoke = force_collection,
    .used_bytes = get_used_bytes,
    .guide = &g1_guide,
    .invariants = {NULL, g1_check_object, g1_check_slot, g1_check_heap},
};
