/* Minor and major collections, on the director. A pause only changes the good colour and visits the
 * shadow stacks, so its length does not depend on the heap, the live set or the global roots. */
#include "forwarding.h"
#include "zgc.h"

#include <parts/sizing.h>

static struct zgc_generation_state *get_current_generation(struct zgc *zgc)
{
    return &zgc->generations[zgc->current_generation];
}

static bool are_colours_consistent(void)
{
    return zgc_has_valid_colour(zgc_colours.store_good) &&
           zgc_has_valid_colour(zgc_colours.load_bad) &&
           !(zgc_colours.store_good & zgc_colours.load_bad) &&
           zgc_colours.store_good >= ZGC_EPOCH_STEP;
}

/* ---- Starting to mark ---- */

static void retire_mutator_buffers(void *zgc, gc_mutator *mutator)
{
    gc_retire_buffer(mutator);
    zgc_retire_buffers(zgc, &mutator->state.buffers, GC_MOVED_CONCURRENTLY);
}

/* Nothing may be allocated in a page that is about to enter a snapshot. */
static void retire_open_pages(struct zgc *zgc)
{
    gc_visit_mutators(zgc->heap, retire_mutator_buffers, zgc);
    for (unsigned age = 0; age < (zgc->starts_major ? ZGC_AGES : ZGC_OLD_AGE); age++)
        zgc->open_pages[age][ZGC_SMALL].region = zgc->open_pages[age][ZGC_MEDIUM].region = NULL;
}

static void advance_epoch(void)
{
    do
        zgc_colours.store_good += ZGC_EPOCH_STEP;
    while (zgc_colours.store_good < ZGC_EPOCH_STEP); /* epoch 0 is reserved for healed slots */
    GC_ASSERT(are_colours_consistent());
}

static void start_marking(struct zgc_generation_state *generation)
{
    GC_ASSERT(!generation->is_marking && !generation->is_clearing_weak_refs);
    GC_ASSERT(generation->snapshot.count == 0);
    generation->is_marking = true;
    gc_satb_add_roots(&generation->satb);
}

/* Pages that are allocated from now on have the new sequence number, and enter no snapshot. */
static void run_mark_start_pause(void *self)
{
    struct zgc *zgc = self;
    GC_ASSERT(zgc->young_counts.started == zgc->young_counts.finished);
    GC_ASSERT(!zgc->is_relocating && zgc->promoted_in_place.count == 0);
    retire_open_pages(zgc);
    zgc->young_counts.started++;
    zgc->is_minor_requested = false;
    zgc->director.requests &= ~(unsigned)ZGC_REQUEST_ANY; /* this collection satisfies it */

    advance_epoch();
    zgc_remembered_set_flip(&zgc->remembered_set);
    start_marking(&zgc->generations[ZGC_YOUNG]);
    if (zgc->starts_major)
        start_marking(&zgc->generations[ZGC_OLD]);
}

static void take_snapshots(struct zgc *zgc)
{
    size_t young_bytes = 0;
    GC_EACH_REGION (region, &zgc->regions) {
        uint64_t sequence = zgc_get_page(zgc, region)->sequence;
        if (!sequence || sequence == zgc->young_counts.started)
            continue;
        bool is_young = zgc_get_page(zgc, region)->age != ZGC_OLD_AGE;
        GC_ASSERT(gc_region_has_objects(region));
        GC_ASSERT(is_young == ((gc_region_get_traits(region) & ZGC_IN_YOUNG) != 0));
        struct zgc_generation_state *generation = &zgc->generations[is_young ? ZGC_YOUNG : ZGC_OLD];
        if (is_young || zgc->starts_major) {
            GC_ASSERT_SLOW(!gc_marks_count_live_bytes(&zgc->marks, gc_region_get_span(region)));
            gc_region_add_to_snapshot(region, generation->satb.trait);
            gc_regions_append_index(&zgc->regions, &generation->snapshot, region);
        }
        young_bytes += is_young ? gc_bump_capacity(&region->space) : 0;
    }
    gc_note_young_bytes(zgc->heap, young_bytes);
}

/* An `index` past the end gives the last slot, so that prefetching needs no bounds check. */
static gc_slot get_listed_slot(const struct gc_list *slots, size_t index)
{
    return (gc_slot){
        (gc_word *)gc_address(gc_expand(slots->items[GC_MIN(index, slots->count - 1)]))};
}

/* Healing a slot takes three dependent loads: the slot, its block of the forwarding table, and its
 * entry. Each is likely to miss the cache, so each is prefetched in its own pipeline stage. */
static void scan_remembered_slots(struct zgc *zgc, const struct gc_list *slots)
{
    enum { SLOTS_PER_STAGE = 8 };
    for (size_t i = 0; i < slots->count; i++) {
        __builtin_prefetch(get_listed_slot(slots, i + (size_t)3 * SLOTS_PER_STAGE).address, 1);
        for (size_t stage = 2; stage > 0; stage--) {
            gc_word word = gc_slot_word(get_listed_slot(slots, i + stage * SLOTS_PER_STAGE));
            const struct zgc_forwarding *forwarding = zgc_find_forwarding(zgc, word);
            if (forwarding && stage == 2)
                __builtin_prefetch(zgc_forwarding_get_block(forwarding, gc_word_ref(word)));
            else if (forwarding)
                __builtin_prefetch(zgc_forwarding_get_entry(forwarding, gc_word_ref(word)));
        }
        gc_ref target = zgc_load_ref(NULL, get_listed_slot(slots, i));
        if (gc_get_object_traits(target) & ZGC_IN_YOUNG) {
            zgc_remembered_set_add(&zgc->remembered_set, get_listed_slot(slots, i));
            gc_satb_add_object(&zgc->generations[ZGC_YOUNG].satb, target);
        }
    }
}

static void scan_remembered_set(struct zgc *zgc)
{
    enum { BATCH_SLOTS = 1024 };
    struct gc_list decks = {0};
    struct gc_list slots = {0};
    zgc_remembered_set_find_decks(&zgc->remembered_set, gc_heap_span(zgc->heap).end, &decks);
    for (size_t i = 0; i < decks.count; i++) {
        zgc_remembered_set_take_deck(&zgc->remembered_set, decks.items[i], &slots);
        if (slots.count >= BATCH_SLOTS || i + 1 == decks.count) {
            scan_remembered_slots(zgc, &slots);
            slots.count = 0;
        }
    }
    gc_count(zgc->heap, "scanned_decks", decks.count);
    gc_list_free(&slots);
    gc_list_free(&decks);
}

static bool prepare_marking(void *zgc)
{
    take_snapshots(zgc);
    scan_remembered_set(zgc);
    return true;
}

/* ---- Marking ---- */

static void collect_minor(struct zgc *zgc);

/* Runs a minor collection in the middle of a major one, whose state it saves and restores. */
static void interrupt_old_marking(struct zgc *zgc, uint64_t start_ns)
{
    unsigned major_id = zgc->director.id;
    unsigned major_requests = zgc->active_requests;
    zgc->active_requests = ZGC_REQUEST_ANY;
    collect_minor(zgc);
    zgc->generations[ZGC_OLD].satb.marker.trace.earliest_interrupt_ns =
        zgc_policy_compute_next_interruption_ns(start_ns, gc_now_ns());
    zgc->current_generation = ZGC_OLD;
    zgc->director.id = major_id;
    zgc->active_requests = major_requests;
}

static bool mark_concurrently(void *self)
{
    struct zgc *zgc = self;
    GC_ASSERT(get_current_generation(zgc)->is_marking);
    struct gc_satb *satb = &get_current_generation(zgc)->satb;
    if (gc_satb_mark_concurrently(satb, zgc->director.gang))
        return true;
    uint64_t now_ns = gc_now_ns();
    if (zgc->current_generation == ZGC_OLD && zgc->is_minor_requested &&
        now_ns >= satb->marker.trace.earliest_interrupt_ns)
        interrupt_old_marking(zgc, now_ns);
    return false;
}

/* If the mutators' logs hold more than a bounded amount of work, concurrent marking resumes. */
static void run_mark_end_pause(void *self)
{
    struct zgc_generation_state *generation = get_current_generation(self);
    GC_ASSERT(generation->is_marking && !generation->is_clearing_weak_refs);
    if (gc_satb_is_finished(&generation->satb)) {
        generation->is_marking = false;
        generation->is_clearing_weak_refs = true;
    }
}

/* ---- Between marking and relocation ---- */

/* The slots of a dead object become dangling references once its generation is relocated. */
static void remove_dead_slots(struct zgc *zgc, const struct gc_region *region)
{
    struct gc_span remaining = gc_bump_used(&region->space);
    if (!zgc_remembered_set_intersects_span(&zgc->remembered_set, remaining))
        return;
    while (remaining.start < remaining.end) {
        struct gc_span gap = {remaining.start, gc_marks_find_bit(&zgc->marks, remaining, true)};
        zgc_remembered_set_remove_span(&zgc->remembered_set, gap);
        if (gap.end == remaining.end)
            return;
        gc_ref object = gc_ref_at(gap.end);
        remaining.start = gap.end + gc_object_bytes(object, gc_header_of(object));
    }
}

static void acknowledge_handshake(void *data, gc_mutator *mutator)
{
    (void)data, (void)mutator;
}

static bool prepare_relocation(void *self)
{
    struct zgc *zgc = self;
    struct zgc_generation_state *generation = get_current_generation(zgc);
    GC_ASSERT(!generation->is_marking && generation->is_clearing_weak_refs);
    generation->live_bytes = gc_satb_finish_marking(&generation->satb);
    generation->is_clearing_weak_refs = false;
    /* After this, no mutator is still testing a referent's mark or reading a previous table. */
    gc_run_handshake(zgc->heap, acknowledge_handshake, NULL);
    zgc_free_forwarding_tables(zgc, zgc->current_generation);
    for (size_t i = 0; zgc->current_generation == ZGC_OLD && i < generation->snapshot.count; i++)
        remove_dead_slots(zgc, &zgc->regions.table[generation->snapshot.items[i]]);
    zgc_select_relocation_set(zgc);
    return true;
}

static void run_relocate_start_pause(void *self)
{
    struct zgc *zgc = self;
    GC_ASSERT(!zgc->is_relocating && get_current_generation(zgc)->snapshot.count == 0);
    zgc_colours.load_bad ^= ZGC_REMAP_BITS(zgc->current_generation);
    zgc_colours.store_good ^= ZGC_REMAP_BITS(zgc->current_generation);
    GC_ASSERT(are_colours_consistent());
    zgc->is_relocating = true;
    zgc_relocate_roots(zgc);
}

/* This phase must not yield to a pause: a mutator may be waiting for an object in a barrier, where
 * it cannot reach a safepoint. */
static void relocate_concurrently(struct zgc *zgc)
{
    struct gc_event event =
        gc_event_begin(zgc->heap, GC_EVENT_CONCURRENT,
                       (struct gc_label){.name = "Concurrent Relocate", .id = &zgc->director.id});
    zgc_relocate_pages(zgc);
    zgc->is_relocating = false;
    gc_event_end(zgc->heap, &event);
}

/* ---- Collections ---- */

static void mark_and_relocate(struct zgc *zgc, enum zgc_generation generation)
{
    struct gc_director *director = &zgc->director;
    GC_ASSERT(zgc->generations[generation].is_marking);
    zgc->current_generation = generation;
    while (zgc->generations[generation].is_marking) {
        gc_cycle_run_concurrent_phase(
            director, generation == ZGC_OLD ? "Concurrent Mark Old" : "Concurrent Mark",
            mark_concurrently);
        gc_cycle_run_pause(director, "Pause Mark End", run_mark_end_pause);
    }
    gc_cycle_run_concurrent_phase(director, "Concurrent Select Relocation Set", prepare_relocation);
    gc_cycle_run_pause(director, "Pause Relocate Start", run_relocate_start_pause);
    relocate_concurrently(zgc);
}

static void collect_young(struct zgc *zgc, bool starts_major)
{
    uint64_t start_ns = gc_now_ns();
    zgc->starts_major = starts_major;
    zgc->generations[ZGC_YOUNG].satb.other_generation =
        starts_major ? &zgc->generations[ZGC_OLD].satb : NULL;
    gc_cycle_run_pause(&zgc->director, "Pause Mark Start", run_mark_start_pause);
    gc_cycle_run_concurrent_phase(&zgc->director, "Concurrent Scan Remembered Set",
                                  prepare_marking);
    mark_and_relocate(zgc, ZGC_YOUNG);
    gc_trigger_record_cycle(&zgc->trigger, gc_now_ns() - start_ns);
    if (!(zgc->active_requests & ZGC_REQUEST_EXPLICIT))
        gc_regions_grow_for_pause_time(&zgc->regions, &zgc->growth);
    zgc->young_counts.finished++;
    gc_signal_add(&zgc->progress, 1);
}

static struct gc_event begin_collection_event(struct zgc *zgc, const char *name)
{
    const char *cause = zgc->active_requests & ZGC_REQUEST_EXPLICIT ? "System.gc()"
                        : zgc->stalled_count                        ? "Allocation Stall"
                                                                    : "Allocation Rate";
    zgc->director.id = gc_allocate_collection_id(zgc->heap);
    return gc_event_begin(zgc->heap, GC_EVENT_CONCURRENT,
                          (struct gc_label){name, cause, &zgc->director.id});
}

static void collect_minor(struct zgc *zgc)
{
    struct gc_event event = begin_collection_event(zgc, "Minor Collection");
    collect_young(zgc, false);
    gc_count_collection(zgc->heap, GC_YOUNG);
    gc_event_end(zgc->heap, &event);
}

/* The young collection at its start finds the references from young objects to old ones. An
 * exhaustive collection first promotes everything; otherwise a dead old object could keep a young
 * one alive, and that one further old objects. */
static void collect_major(struct zgc *zgc)
{
    struct gc_event event = begin_collection_event(zgc, "Major Collection");
    if (zgc->active_requests & ZGC_REQUEST_EXHAUSTIVE) {
        zgc->must_promote_all = true;
        collect_young(zgc, false);
        zgc->must_promote_all = false;
    }
    collect_young(zgc, true);
    size_t young_live_bytes = zgc->generations[ZGC_YOUNG].live_bytes;
    mark_and_relocate(zgc, ZGC_OLD);

    size_t live_bytes = young_live_bytes + zgc->generations[ZGC_OLD].live_bytes;
    gc_note_live_bytes(zgc->heap, live_bytes);
    gc_regions_grow(&zgc->regions,
                    gc_sizing_get_target_heap_bytes(&zgc->heap->settings, live_bytes));
    zgc_policy_record_major(&zgc->policy, zgc_measure_occupancy(zgc));
    gc_count_collection(zgc->heap, GC_CONCURRENT);
    gc_event_end(zgc->heap, &event);
}

void zgc_handle_requests(void *self, unsigned requests)
{
    struct zgc *zgc = self;
    GC_ASSERT(requests & ZGC_REQUEST_EXHAUSTIVE ||
              !(requests & (ZGC_REQUEST_DEFRAGMENT | ZGC_REQUEST_EXPLICIT)));
    zgc->active_requests = requests;
    zgc->exhaustive_counts.started += (requests & ZGC_REQUEST_EXHAUSTIVE) != 0;
    zgc->defragment_counts.started += (requests & ZGC_REQUEST_DEFRAGMENT) != 0;
    if (requests & (ZGC_REQUEST_MAJOR | ZGC_REQUEST_EXHAUSTIVE) ||
        zgc_policy_should_collect_major(&zgc->policy, zgc_measure_occupancy(zgc)))
        collect_major(zgc);
    else
        collect_minor(zgc);
    GC_ASSERT(!zgc->generations[ZGC_YOUNG].is_marking && !zgc->generations[ZGC_OLD].is_marking);
    if (requests & ZGC_REQUEST_DEFRAGMENT)
        zgc_open_remainder(zgc);
    zgc->active_requests = 0;
    zgc->exhaustive_counts.finished = zgc->exhaustive_counts.started;
    zgc->defragment_counts.finished = zgc->defragment_counts.started;
    gc_signal_add(&zgc->progress, 1);
}
