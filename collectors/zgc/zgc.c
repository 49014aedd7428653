/* The invariants that the heap verifier checks for ZGC, and the collector's hooks. */
#include "zgc.h"

#include "forwarding.h"

#include <policies/worker_count.h>
#include <stdlib.h>

static const struct gc_flag SMALL_PAGE_SIZE = GC_REGION_SIZE_FLAG("ZSmallPageSize");
static const struct gc_flag TENURING_THRESHOLD = {
    .name = "ZTenuringThreshold",
    .kind = GC_FLAG_NUMBER,
    .initial = 2,
    .max = ZGC_OLD_AGE - 1,
    .help = "the young collections that an object survives without being promoted",
};

/* ---- Invariants ---- */

static bool is_dead(const struct zgc *zgc, gc_ref object)
{
    const struct zgc_generation_state *generation = &zgc->generations[zgc_get_generation(object)];
    return generation->is_clearing_weak_refs && gc_satb_is_dead(&generation->satb, object);
}

static gc_ref resolve_slot(void *self, gc_ref holder, gc_slot slot)
{
    gc_word word = gc_slot_word(slot);
    gc_ref object = gc_word_ref(word);
    if (!gc_is_null(object) &&
        !gc_span_contains(gc_heap_span(((struct zgc *)self)->heap), gc_address(object)))
        return object;
    const struct zgc_forwarding *forwarding = zgc_find_forwarding(self, word);
    if (forwarding && !gc_is_null(zgc_forwarding_get_forwardee(forwarding, object)))
        object = zgc_forwarding_get_forwardee(forwarding, object);
    return gc_header_is(gc_header_of(holder), GC_WEAK) && is_dead(self, object) ? GC_NULL : object;
}

static const char *check_object(void *self, struct gc_span extent)
{
    struct zgc *zgc = self;
    if (is_dead(zgc, gc_ref_at(extent.start)))
        return "the reachable object is unmarked after the end of marking";
    return gc_regions_check_object(&zgc->regions, extent);
}

static const char *check_slot(void *self, gc_ref holder, gc_slot slot, gc_ref target)
{
    struct zgc *zgc = self;
    if (!zgc_has_valid_colour(gc_slot_word(slot)))
        return "the reference's colour does not have exactly one remap bit for each generation";
    /* The slots of promoted or moved objects are remembered only by the end of relocation. */
    bool is_set_complete = !zgc->is_relocating && !zgc->promoted_in_place.count;
    if (is_set_complete && zgc_get_generation(holder) == ZGC_OLD &&
        zgc_get_generation(target) == ZGC_YOUNG &&
        !zgc_remembered_set_contains(&zgc->remembered_set, slot))
        return "the old-to-young reference is missing from the remembered set";
    return NULL;
}

static const char *check_heap(void *self)
{
    return gc_regions_check_table(&((struct zgc *)self)->regions);
}

/* ---- Hooks ---- */

static size_t get_used_bytes(void *self)
{
    return gc_regions_get_used_bytes(&((struct zgc *)self)->regions);
}

static void force_collection(void *self, gc_mutator *mutator)
{
    struct zgc *zgc = self;
    (void)mutator;
    zgc->is_minor_requested = true;
    gc_director_request_cycle(&zgc->director, gc_stress_sample_one_in(zgc->heap, 16)
                                                  ? ZGC_REQUEST_MAJOR
                                                  : ZGC_REQUEST_ANY);
}

static void attach_mutator(void *self, gc_mutator *mutator)
{
    for (unsigned i = 0; i < ZGC_GENERATIONS; i++)
        gc_satb_attach_mutator(&((struct zgc *)self)->generations[i].satb, mutator);
}

static void detach_mutator(void *self, gc_mutator *mutator)
{
    for (unsigned i = 0; i < ZGC_GENERATIONS; i++)
        gc_satb_detach_mutator(&((struct zgc *)self)->generations[i].satb, mutator);
    zgc_retire_buffers(self, &mutator->state.buffers, GC_MOVED_CONCURRENTLY);
}

static bool configure_settings(struct gc_settings *settings, struct gc_error *error)
{
    gc_flag_set_default(settings, &GC_CONC_GC_THREADS,
                        gc_choose_concurrent_worker_count(gc_get_usable_cpu_count()));
    return gc_regions_configure(settings, &SMALL_PAGE_SIZE, error);
}

static void *create_collector(gc_heap *heap)
{
    struct zgc *zgc = zgc_instance = gc_native_new(1, sizeof *zgc);
    zgc->heap = heap;
    zgc->growth.gc_time_ratio = GC_FALLBACK_TIME_RATIO;
    gc_regions_init(&zgc->regions, heap, gc_flag_get_value(&heap->settings, &SMALL_PAGE_SIZE));
    zgc->pages = gc_table_new(heap, zgc->regions.shift, sizeof *zgc->pages);
    zgc->medium_page_bytes =
        zgc_policy_compute_medium_page_regions(zgc->regions.max_count) * zgc->regions.bytes;
    zgc->policy.tenuring_threshold =
        (unsigned)gc_flag_get_value(&heap->settings, &TENURING_THRESHOLD);
    zgc->young_counts.started = zgc->young_counts.finished = 1; /* sequence 0 means a free page */
    zgc_remembered_set_init(&zgc->remembered_set, heap);
    gc_marks_init(&zgc->marks, heap);
    pthread_mutex_init(&zgc->stall_lock, NULL);
    uint64_t good_bits = UINT64_C(0x5) << 32;
    zgc_colours =
        (struct zgc_colours){.load_bad = good_bits << 1, .store_good = good_bits | ZGC_EPOCH_STEP};

    gc_director_start(&zgc->director, heap, zgc_handle_requests, zgc);
    static const unsigned SNAPSHOT_TRAITS[] = {GC_IN_SNAPSHOT, ZGC_IN_OLD_SNAPSHOT};
    for (size_t i = 0; i < ZGC_GENERATIONS; i++)
        gc_satb_init(&zgc->generations[i].satb, &zgc->regions, zgc->director.gang, zgc->marks,
                     SNAPSHOT_TRAITS[i],
                     offsetof(gc_mutator, state.logs) + i * sizeof(struct gc_satb_log));
    zgc->generations[ZGC_OLD].satb.marker.trace.interrupt_flag = &zgc->is_minor_requested;
    zgc->buffers =
        gc_native_new(gc_gang_get_worker_count(zgc->director.gang), sizeof *zgc->buffers);
    gc_size_buffers(heap, heap->memory.limit_bytes / 4);
    gc_count(heap, GC_MOVED_CONCURRENTLY, 0);
    gc_count(heap, GC_MOVED_IN_PAUSES, 0);
    gc_count(heap, GC_PROMOTED_BYTES, 0);
    return zgc;
}

static void destroy_collector(void *self)
{
    struct zgc *zgc = self;
    gc_director_stop(&zgc->director);
    for (enum zgc_generation i = 0; i < ZGC_GENERATIONS; i++) {
        zgc_free_forwarding_tables(zgc, i);
        gc_satb_destroy(&zgc->generations[i].satb);
        gc_list_free(&zgc->generations[i].snapshot);
        gc_list_free(&zgc->generations[i].relocation_set);
    }
    gc_regions_destroy(&zgc->regions);
    gc_list_free(&zgc->promoted_in_place);
    free(zgc->buffers);
    free(zgc);
}

const struct gc_collector gc_collector = {
    .name = "zgc",
    .title = "The Z Garbage Collector",
    .summary = "two generations, coloured references: no pause grows with the heap",
    .flags = (const struct gc_flag *const[]){&GC_CONC_GC_THREADS, &GC_USE_DYNAMIC_THREADS,
                                             &SMALL_PAGE_SIZE, &TENURING_THRESHOLD,
                                             &GC_MARK_STACK_SIZE_MAX, NULL},
    .configure = configure_settings,
    .create = create_collector,
    .destroy = destroy_collector,
    .allocate = zgc_allocate_span,
    .attach = attach_mutator,
    .detach = detach_mutator,
    .collect = zgc_collect_heap,
    .provoke = force_collection,
    .used_bytes = get_used_bytes,
    .guide = &zgc_guide,
    .invariants = {resolve_slot, check_object, check_slot, check_heap},
};
