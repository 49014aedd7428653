/* CMS's flags and hooks: connects the free lists to the young generation, applies policy.h, and
 * falls back to a full collection when a cycle ends too late. */
#include "cms.h"

static const struct gc_flag INITIATING_OCCUPANCY = {
    .name = "CMSInitiatingOccupancyFraction",
    .kind = GC_FLAG_NUMBER,
    .initial = 92,
    .max = 100,
    .help = "start a cycle when this percentage of the old generation is in use",
};
static const struct gc_flag OCCUPANCY_ONLY = {
    .name = "UseCMSInitiatingOccupancyOnly",
    .max = 1,
    .help = "do not also start a cycle when the old generation is predicted to fill up",
};

static const struct gc_flag YOUNG_PER_WORKER = {
    .name = "CMSYoungGenPerWorker",
    .kind = GC_FLAG_SIZE,
    .initial = 64 * GC_MIB,
    .min = GC_MIB,
    .max = GC_MAX_HEAP_BYTES,
    .help = "caps a young generation that no flag sizes at 1.3 times this for each parallel thread",
};

/* ---- Starting and aborting cycles ---- */

static struct cms_occupancy get_occupancy(const struct cms *cms)
{
    return (struct cms_occupancy){.capacity_bytes = gc_span_get_bytes(cms->space.bounds),
                                  .free_bytes = cms_space_get_free_bytes(&cms->space)};
}

static void finish_collection(struct gc_generations *generations, bool was_full)
{
    struct cms *cms = (struct cms *)generations;
    cms_policy_record_collection(&cms->policy, gc_now_ns());
    if (was_full)
        return;
    cms_space_report_fragmentation(&cms->space);
    if (cms->phase == CMS_IDLE &&
        cms_policy_should_start_after_young(&cms->policy, get_occupancy(cms),
                                            &generations->policy.promoted_bytes))
        cms_request_cycle(cms);
}

static void prepare_full_collection(struct gc_generations *generations, bool is_allocation_failure)
{
    struct cms *cms = (struct cms *)generations;
    if (is_allocation_failure && cms->phase != CMS_IDLE) {
        generations->heap->record.pause.cause = "Concurrent Mode Failure";
        gc_count(generations->heap, "concurrent_mode_failures", 1);
    }
    if (generations->young.evacuation.failed && cms->phase == CMS_IDLE)
        cms_policy_record_promotion_failure(&cms->policy, get_occupancy(cms));
    cms_abort_cycle(cms);
}

static struct gc_span allocate_span(void *self, gc_mutator *mutator, struct gc_request request)
{
    struct cms *cms = self;
    struct gc_span span = gc_generations_allocate(self, mutator, request);
    /* Pretenured objects can fill the old generation between two young collections. */
    if (gc_span_contains(cms->space.bounds, span.start) && cms->phase == CMS_IDLE &&
        cms_policy_should_start_after_pretenuring(&cms->policy, get_occupancy(cms)))
        cms_request_cycle(cms);
    return span;
}

static void force_collection(void *self, gc_mutator *mutator)
{
    struct cms *cms = self;
    if (gc_stress_sample_one_in(cms->director.heap, 3))
        cms_request_cycle(cms);
    else
        gc_generations_force_collection(self, mutator);
}

/* ---- The implementation of struct gc_old_generation ---- */

static struct gc_span allocate_old(void *self, struct gc_request request)
{
    return cms_space_allocate(&((struct cms *)self)->space, request);
}

static void retire_old_buffer(void *self, struct gc_span used, struct gc_span unused)
{
    struct cms *cms = self;
    if (cms->space.sweep_cursor < cms->space.bounds.end)
        gc_count(cms->director.heap, "promoted_during_sweep_bytes", gc_span_get_bytes(used));
    cms_space_free(&cms->space, unused);
}

/* Promotion turns references to young objects into references to unmarked old ones, so the marker
 * must rescan the cards that the young collection cleans. */
static void preserve_cards(void *self, size_t deck, uint64_t dirty_mask)
{
    struct cms *cms = self;
    if (cms->phase == CMS_MARKING && !GC_FAULT("cards-not-preserved"))
        gc_cards_merge_deck(cms->modified_cards[cms->current_table_index], deck, dirty_mask);
}

static bool is_old_object_dead(void *self, gc_ref object)
{
    return cms_space_is_dead(&((struct cms *)self)->space, object);
}

static size_t get_old_used_bytes(void *self)
{
    return ((struct cms *)self)->space.used_bytes;
}

static uintptr_t get_old_top(void *self)
{
    return ((struct cms *)self)->space.bounds.end;
}

static void reset_old_bounds(void *self, struct gc_span bounds, size_t used_bytes)
{
    struct cms *cms = self;
    cms->space.starts = cms->generations.young.starts;
    cms->space.marks = cms->generations.compactor.marker.marks;
    cms_space_reset(&cms->space, bounds, used_bytes);
}

/* ---- Invariants ---- */

static const char *check_object(void *self, struct gc_span extent)
{
    struct cms *cms = self;
    if (!gc_span_contains(cms->space.bounds, extent.start))
        return gc_generations_check_object(self, extent);
    gc_ref object = gc_ref_at(extent.start);
    if (cms_space_is_dead(&cms->space, object))
        return "marking missed the object, and the sweep will free it";
    return gc_starts_check_slot(cms->space.starts, object, (gc_slot){(gc_word *)extent.start})
               ? "the target is inside a free block"
               : NULL;
}

static const char *check_heap(void *self)
{
    struct cms *cms = self;
    const char *error_message = cms->phase == CMS_IDLE ? gc_generations_check_marks(self) : NULL;
    return error_message ? error_message : cms_space_check_lists(&cms->space);
}

/* ---- Creation and destruction ---- */

static bool configure_flags(struct gc_settings *settings, struct gc_error *error)
{
    gc_director_configure(settings);
    return gc_sizing_configure(settings, error);
}

static void *create_collector(gc_heap *heap)
{
    const struct gc_settings *settings = &heap->settings;
    struct cms *cms = gc_native_new(1, sizeof *cms);
    cms_space_init(&cms->space, heap);
    struct gc_old_generation old = {
        .tenured = {allocate_old, retire_old_buffer, preserve_cards, is_old_object_dead, cms},
        .get_used_bytes = get_old_used_bytes,
        .get_top = get_old_top,
        .reset_bounds = reset_old_bounds,
    };
    struct gc_generation_options options = {
        .prepare_full_collection = prepare_full_collection,
        .finish_collection = finish_collection,
        .max_young_bytes = cms_policy_choose_max_young_bytes(
            gc_flag_get_value(settings, &YOUNG_PER_WORKER),
            (unsigned)gc_flag_get_value(settings, &GC_PARALLEL_GC_THREADS)),
    };
    gc_generations_init(&cms->generations, heap, options, &old);
    cms->modified_cards[0] = gc_cards_new(heap);
    cms->modified_cards[1] = gc_cards_new(heap);
    cms->policy = (struct cms_policy){
        .initiating_percent = (unsigned)gc_flag_get_value(settings, &INITIATING_OCCUPANCY),
        .is_occupancy_only = gc_flag_get_value(settings, &OCCUPANCY_ONLY),
        .last_collection_ns = gc_now_ns(),
    };
    gc_director_start(&cms->director, heap, cms_collect_old, cms);
    gc_marker_init(&cms->marker, heap, cms->director.gang, cms->space.marks);
    cms->marker.trace.concurrent = true;
    return cms;
}

static void destroy_collector(void *self)
{
    struct cms *cms = self;
    gc_director_stop(&cms->director);
    gc_marker_destroy(&cms->marker);
    gc_list_free(&cms->preclean_decks);
    gc_list_free(&cms->pause_decks);
    cms_space_destroy(&cms->space);
    gc_generations_destroy(self);
}

const struct gc_collector gc_collector = {
    .name = "cms",
    .title = "Concurrent Mark Sweep",
    .summary = "parallel young generation; old one marked and swept concurrently, in place",
    .flags = (const struct gc_flag *const[]){GC_GENERATION_FLAGS, &GC_PARALLEL_GC_THREADS,
                                             &GC_CONC_GC_THREADS, &INITIATING_OCCUPANCY,
                                             &OCCUPANCY_ONLY, &YOUNG_PER_WORKER, NULL},
    .configure = configure_flags,
    .create = create_collector,
    .destroy = destroy_collector,
    .allocate = allocate_span,
    .attach = cms_update_barrier,
    .collect = gc_generations_collect,
    .provoke = force_collection,
    .used_bytes = gc_generations_get_used_bytes,
    .guide = &cms_guide,
    .invariants = {NULL, check_object, gc_generations_check_slot, check_heap},
};
