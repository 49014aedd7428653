/* The evacuation pause. It collects all young regions and, in a mixed collection, some old ones. */
#include "g1.h"

/* ---- Choosing the collection set ---- */

static size_t merge_remembered_set(struct g1 *g1, const struct gc_region *region)
{
    GC_ASSERT(gc_region_get_traits(region) & G1_TRACKED);
    return g1_remembered_set_merge(&g1_get_region_data(g1, region)->remembered_set, &g1->regions,
                                   g1_young_cards);
}

/* For slots that no barrier has recorded, whatever their targets are. */
static void dirty_all_cards(struct g1 *g1, struct gc_span span)
{
    gc_cards_mark_span_dirty(g1_young_cards, span);
    gc_cards_mark_span_dirty(g1->refinement_tables[g1->current_table_index], span);
}

/* A humongous object is old from its allocation on, and its initialising stores had no barrier. One
 * with slots is never reclaimed eagerly, so it needs no remembered set. */
static void remember_new_humongous(struct g1 *g1, struct gc_region *region)
{
    dirty_all_cards(g1, gc_bump_used(&region->space));
    g1_has_unrefined_cards = true;
    g1_untrack_region(g1, region);
}

/* Returns true if this pause may reclaim the object eagerly. It must have no slots, so that it has
 * no entry in any remembered set, and be outside the snapshot, so that it is on no mark stack. */
static bool classify_humongous(struct g1 *g1, struct gc_region *region)
{
    gc_ref object = gc_ref_at(region->space.start);
    if (gc_region_get_traits(region) & G1_NEW_HUMONGOUS &&
        gc_object_slots(object, gc_header_of(object)).count)
        remember_new_humongous(g1, region);
    bool is_reclaimable =
        (gc_region_get_traits(region) & (G1_TRACKED | GC_IN_SNAPSHOT)) == G1_TRACKED &&
        !g1_get_region_data(g1, region)->remembered_set.deck_bitmap;
    gc_region_change_traits(region, G1_NEW_HUMONGOUS, is_reclaimable ? G1_RECLAIM_CANDIDATE : 0);
    return is_reclaimable;
}

/* Returns true if some humongous object is a candidate for eager reclamation. */
static bool add_young_regions(struct g1 *g1, struct g1_pause *pause)
{
    bool has_reclaim_candidates = false;
    bool tenures_in_place = g1->heap->stress.interval
                                ? gc_stress_sample_one_in(g1->heap, 4)
                                : g1_policy_should_tenure_in_place(&g1->policy);
    GC_EACH_REGION (region, &g1->regions) {
        if (region->kind == GC_REGION_EDEN || region->kind == GC_REGION_SURVIVOR) {
            GC_ASSERT(gc_region_get_traits(region) == G1_YOUNG);
            gc_region_change_traits(region, 0, GC_IN_COLLECTION_SET);
            if (tenures_in_place && region->kind == GC_REGION_EDEN)
                gc_region_change_traits(region, G1_YOUNG, G1_TENURE_IN_PLACE | G1_OLD_DESTINATION);
            pause->young_bytes += gc_bump_used_bytes(&region->space);
        } else if (region->kind == GC_REGION_HUMONGOUS) {
            has_reclaim_candidates |= classify_humongous(g1, region);
        }
    }
    return has_reclaim_candidates;
}

static struct gc_region *get_candidate(const struct g1 *g1, size_t index)
{
    GC_ASSERT(index < g1->candidates.count);
    struct gc_region *region = &g1->regions.table[g1->candidates.items[index]];
    GC_ASSERT(region->kind == GC_REGION_OLD && gc_region_get_traits(region) & G1_TRACKED);
    return region;
}

/* Adds at least one candidate, so that every mixed collection makes progress. */
static void add_old_regions(struct g1 *g1, struct g1_pause *pause)
{
    size_t free_count = gc_regions_get_free_count(&g1->regions);
    do {
        struct gc_region *region = get_candidate(g1, g1->next_candidate_index++);
        GC_ASSERT(region != g1->copy_regions[GC_TENURED].region);
        gc_region_change_traits(region, 0, GC_IN_COLLECTION_SET);
        pause->card_count += merge_remembered_set(g1, region);
        pause->old_live_bytes += region->live_bytes;
        pause->old_region_count++;
    } while (g1->next_candidate_index < g1->candidates.count &&
             g1_policy_should_add_old_region(&g1->policy, pause, free_count));
    gc_count(g1->heap, "evacuated_old_regions", pause->old_region_count);
}

static size_t count_young_cards(struct g1 *g1)
{
    size_t card_count = 0;
    gc_cards_find_dirty_decks(g1_young_cards, gc_heap_span(g1->heap).end, &g1->dirty_decks);
    for (size_t i = 0; i < g1->dirty_decks.count; i++)
        card_count += (size_t)__builtin_popcountll(
            gc_cards_read_deck(g1_young_cards, g1->dirty_decks.items[i]));
    return card_count;
}

/* Afterwards every reference into the set from outside it is on a dirty card of g1_young_cards. */
static void choose_collection_set(struct g1 *g1, struct g1_pause *pause)
{
    bool has_reclaim_candidates = add_young_regions(g1, pause);
    pause->card_count = pause->young_card_count = count_young_cards(g1);
    if (has_reclaim_candidates || g1->phase == G1_MIXED)
        g1_refine_in_pause(g1);
    if (has_reclaim_candidates) {
        GC_EACH_REGION (region, &g1->regions)
            if (region->kind == GC_REGION_HUMONGOUS &&
                gc_region_get_traits(region) & G1_RECLAIM_CANDIDATE)
                pause->card_count += merge_remembered_set(g1, region);
    }
    if (g1->phase == G1_MIXED)
        add_old_regions(g1, pause);
}

bool g1_prune_candidates(struct g1 *g1)
{
    size_t garbage_bytes = 0;
    for (size_t i = g1->next_candidate_index; i < g1->candidates.count; i++)
        garbage_bytes += g1->regions.bytes - get_candidate(g1, i)->live_bytes;
    if (g1_policy_should_collect_mixed(&g1->policy, g1->regions.count, garbage_bytes))
        return true;
    for (size_t i = g1->next_candidate_index; i < g1->candidates.count; i++)
        g1_untrack_region(g1, get_candidate(g1, i));
    g1->next_candidate_index = g1->candidates.count = 0;
    return false;
}

/* ---- Tracing ---- */

GC_INLINE struct g1 *get_g1(void *evacuator)
{
    return ((struct gc_evacuator *)evacuator)->owner;
}

GC_INLINE void remember_reference(struct g1 *g1, gc_slot slot, gc_ref target)
{
    unsigned traits = gc_get_object_traits(target);
    if (traits & (G1_YOUNG | G1_TRACKED) && !(gc_get_slot_traits(slot) & G1_YOUNG))
        g1_dirty_card(&g1->refinement_tables[g1->current_table_index], slot, traits);
}

GC_COLD static void retain_humongous(struct g1 *g1, gc_ref object)
{
    struct gc_region *region = gc_regions_find_by_address(&g1->regions, gc_address(object));
    GC_ASSERT_SLOW(region->kind == GC_REGION_HUMONGOUS);
    gc_region_change_traits(region, G1_RECLAIM_CANDIDATE, 0);
}

/* A slot of a new copy is in no remembered set yet, even if its target does not move. */
GC_INLINE gc_ref follow_slot(void *evacuator, gc_slot slot)
{
    gc_ref target = gc_slot_read(slot);
    unsigned traits = gc_get_object_traits(target);
    if (GC_UNLIKELY(traits & G1_RECLAIM_CANDIDATE))
        retain_humongous(get_g1(evacuator), target);
    if (gc_get_slot_traits(slot) & G1_OLD_DESTINATION &&
        (traits & (G1_TRACKED | GC_IN_COLLECTION_SET)) == G1_TRACKED)
        remember_reference(get_g1(evacuator), slot, target);
    return (gc_ref){target.bits & -(uintptr_t)((traits & GC_IN_COLLECTION_SET) != 0)};
}

GC_INLINE struct gc_visit evacuate_object(void *evacuator, gc_ref *object, bool shared)
{
    unsigned traits = gc_get_object_traits(*object);
    GC_ASSERT_SLOW(traits & GC_IN_COLLECTION_SET);
    if (GC_UNLIKELY(traits & G1_TENURE_IN_PLACE))
        return gc_tenure_in_place(evacuator, &get_g1(evacuator)->satb.marker.marks, *object,
                                  shared);
    return gc_evacuate_object(evacuator, object, !(traits & G1_YOUNG), shared);
}

GC_INLINE struct gc_visit evacuate_slot(void *evacuator, gc_slot slot, gc_ref object, bool shared)
{
    struct gc_visit copy = evacuate_object(evacuator, &object, shared);
    gc_slot_write(slot, object);
    remember_reference(get_g1(evacuator), slot, object);
    return copy;
}

static const struct gc_visitor EVACUATION_VISITOR = {follow_slot, evacuate_slot,
                                                     gc_evacuation_prefetch_children};

static void run_evacuation_worker(void *trace, unsigned worker)
{
    gc_trace_run_worker(trace, worker, &EVACUATION_VISITOR);
}

static gc_ref evacuate_root(void *data, gc_ref object)
{
    struct gc_tracer *tracer = data;
    if (gc_get_object_traits(object) & G1_RECLAIM_CANDIDATE)
        retain_humongous(get_g1(tracer->context), object);
    if (gc_get_object_traits(object) & GC_IN_COLLECTION_SET)
        gc_trace_scan_object(tracer, &EVACUATION_VISITOR,
                             evacuate_object(tracer->context, &object, false));
    return object;
}

GC_INLINE void push_slots(void *data, gc_ref holder, struct gc_slots slots)
{
    struct gc_tracer *tracer = data;
    if (!g1_is_dead(get_g1(tracer->context), holder))
        gc_trace_add_slots(tracer, &EVACUATION_VISITOR, holder, slots);
}

static void scan_dirty_deck(void *self, unsigned worker, size_t index)
{
    struct g1 *g1 = self;
    size_t deck = g1->dirty_decks.items[index];
    g1_scan_cards(g1, deck, gc_cards_take_deck(g1_young_cards, deck), push_slots,
                  &g1->evacuation.trace.tracers[worker]);
}

static void update_weak_slot(void *self, gc_slot slot)
{
    struct g1 *g1 = self;
    gc_ref referent = gc_slot_read(slot);
    if (gc_get_object_traits(referent) & G1_TENURE_IN_PLACE)
        referent = gc_is_marked(&g1->satb.marker.marks, referent) ? referent : GC_NULL;
    else if (gc_get_object_traits(referent) & GC_IN_COLLECTION_SET)
        referent = gc_get_evacuated_ref(referent, gc_header_of(referent));
    else if (gc_get_object_traits(referent) & G1_RECLAIM_CANDIDATE)
        referent = GC_NULL;
    gc_slot_write(slot, referent);
    remember_reference(g1, slot, referent);
}

/* The collection set is outside the snapshot, so its part of the mark bitmap is free for this. */
static void record_evacuation_failure(void *self, gc_ref object)
{
    struct g1 *g1 = self;
    struct gc_region *region = gc_regions_find_by_address(&g1->regions, gc_address(object));
    GC_ASSERT_SLOW((gc_region_get_traits(region) & (GC_IN_COLLECTION_SET | GC_IN_SNAPSHOT)) ==
                   GC_IN_COLLECTION_SET);
    gc_mark_object(&g1->satb.marker.marks, object, gc_object_bytes(object, gc_header_of(object)),
                   false);
    g1_get_region_data(g1, region)->has_evacuation_failure = true;
}

/* Returns the capacity of the survivor regions, in bytes. */
static size_t prepare_copy_regions(struct g1 *g1)
{
    g1->max_survivor_count = g1_policy_compute_survivor_limit(&g1->policy, g1->survivor_count);
    g1->survivor_count = 0;
    g1->copy_regions[GC_SURVIVOR].region = NULL;
    if (g1->copy_regions[GC_TENURED].region)
        gc_region_change_traits(g1->copy_regions[GC_TENURED].region, 0, G1_OLD_DESTINATION);
    return g1->max_survivor_count * g1->regions.bytes;
}

static void scan_dirty_cards(struct g1 *g1)
{
    gc_cards_find_dirty_decks(g1_young_cards, gc_heap_span(g1->heap).end, &g1->dirty_decks);
    gc_gang_run_loop(g1->gang, g1->dirty_decks.count, GC_DECKS_PER_BATCH, scan_dirty_deck, g1);
    gc_count(g1->heap, "scanned_decks", g1->dirty_decks.count);
}

static void evacuate_collection_set(struct g1 *g1, struct g1_pause *pause)
{
    struct gc_trace *trace = &g1->evacuation.trace;
    size_t survivor_bytes = prepare_copy_regions(g1);
    uint64_t start_ns = gc_now_ns();

    gc_phase(g1->heap, "Scan Cards");
    gc_evacuation_begin(&g1->evacuation, survivor_bytes);
    scan_dirty_cards(g1);

    gc_phase(g1->heap, "Copy");
    gc_visit_roots(g1->heap, evacuate_root, &trace->tracers[0]);
    gc_trace_drain_tasks(trace, &EVACUATION_VISITOR, run_evacuation_worker);
    gc_trace_process_weak_refs(trace, update_weak_slot, g1);
    gc_evacuation_end(&g1->evacuation, survivor_bytes, record_evacuation_failure);
    GC_ASSERT(g1->survivor_count <= g1->max_survivor_count);

    pause->copy_ns = gc_now_ns() - start_ns;
    pause->in_place_bytes = g1->evacuation.in_place_bytes;
    pause->object_count = g1->evacuation.objects;
    pause->promoted_bytes = g1->evacuation.copied_bytes[GC_TENURED];
    pause->copied_bytes = pause->promoted_bytes + g1->evacuation.copied_bytes[GC_SURVIVOR];
}

/* ---- Releasing the collection set ---- */

static void convert_to_old(struct g1 *g1, struct gc_region *region)
{
    GC_ASSERT(gc_region_get_traits(region) & GC_IN_COLLECTION_SET);
    gc_marks_clear_span(&g1->satb.marker.marks, gc_region_get_span(region));
    gc_region_change_traits(region, UINT8_MAX, 0);
    region->kind = GC_REGION_OLD;
}

/* The region becomes old, and retains the objects that could not be copied. Their cards are dirtied
 * here, because no slot was remembered while the region was in the collection set. */
static void retain_failed_region(struct g1 *g1, struct gc_region *region)
{
    uintptr_t top = region->space.top;
    for (uintptr_t cursor = region->space.start; (cursor = g1_scrub_gap(g1, cursor, top)) < top;) {
        gc_ref object = gc_ref_at(cursor);
        struct gc_span extent = {cursor, cursor + gc_object_bytes(object, gc_header_of(object))};
        gc_starts_record_object(g1->starts, extent);
        dirty_all_cards(g1, extent);
        cursor = extent.end;
    }
    g1_has_unrefined_cards = true;
    g1_untrack_region(g1, region);
    convert_to_old(g1, region);
    g1_get_region_data(g1, region)->has_evacuation_failure = false;
}

/* The trace has already recorded the starts of the live objects, and remembered their slots. */
static void tenure_region_in_place(struct g1 *g1, struct gc_region *region)
{
    GC_ASSERT(region->kind == GC_REGION_EDEN);
    const struct gc_marks *marks = &g1->satb.marker.marks;
    struct gc_span remaining = gc_bump_used(&region->space);
    if (gc_marks_find_bit(marks, remaining, true) == remaining.end) {
        g1_release_region(g1, region);
        return;
    }
    while ((remaining.start = g1_scrub_gap(g1, remaining.start, remaining.end)) < remaining.end)
        remaining.start = gc_marks_find_bit(marks, remaining, false);
    convert_to_old(g1, region);
    gc_count(g1->heap, "regions_tenured_in_place", 1);
}

static void release_collection_set(struct g1 *g1)
{
    GC_EACH_REGION (region, &g1->regions) {
        unsigned traits = gc_region_has_objects(region) ? gc_region_get_traits(region) : 0;
        if (traits & G1_RECLAIM_CANDIDATE)
            gc_count(g1->heap, "eagerly_reclaimed_objects", 1);
        if (traits & G1_TENURE_IN_PLACE)
            tenure_region_in_place(g1, region);
        else if (g1_get_region_data(g1, region)->has_evacuation_failure)
            retain_failed_region(g1, region);
        else if (traits & (GC_IN_COLLECTION_SET | G1_RECLAIM_CANDIDATE))
            g1_release_region(g1, region);
        else if (traits & G1_OLD_DESTINATION)
            gc_region_change_traits(region, G1_OLD_DESTINATION, 0);
    }
}

/* ---- The pause ---- */

static const char *get_pause_name(enum g1_phase phase, bool starts_marking)
{
    if (starts_marking)
        return "Pause Young (Concurrent Start)";
    if (phase == G1_PREPARE_MIXED)
        return "Pause Young (Prepare Mixed)";
    return phase == G1_MIXED ? "Pause Young (Mixed)" : "Pause Young (Normal)";
}

void g1_run_evacuation_pause(struct g1 *g1, bool starts_marking)
{
    GC_ASSERT(gc_is_pause_leader());
    GC_ASSERT(!g1->eden.region);
    gc_heap *heap = g1->heap;
    heap->record.pause.name = get_pause_name(g1->phase, starts_marking);
    gc_count_collection(heap, g1->phase == G1_MIXED ? GC_MIXED : GC_YOUNG);
    struct g1_pause pause = {.start_ns = heap->record.pause.start_ns,
                             .humongous_bytes = g1->humongous_count * g1->regions.bytes};

    gc_phase(heap, "Choose Regions");
    g1_finish_root_region_scan(g1); /* before their objects move */
    choose_collection_set(g1, &pause);
    evacuate_collection_set(g1, &pause);
    gc_phase(heap, "Release Regions");
    release_collection_set(g1);

    if (starts_marking)
        g1_start_marking(g1);
    else if (g1->phase >= G1_PREPARE_MIXED)
        g1_set_phase(g1, g1_prune_candidates(g1) ? G1_MIXED : G1_NORMAL);
    pause.end_ns = gc_now_ns();
    g1_policy_record_pause(&g1->policy, &pause);
}
