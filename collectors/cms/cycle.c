/* The concurrent cycle. Marking uses incremental update: mutators dirty a card for each old slot
 * that they change, and the remark pause marks everything that concurrent marking missed.
 *
 * Concurrent marking stays in the old generation, where nothing moves. Objects that are promoted
 * during it arrive unmarked, and are found like any others: from a modified card, or at remark. */
#include "cms.h"

enum { RESET_STEP_BYTES = 8 << 20 };

void cms_request_cycle(struct cms *cms)
{
    gc_director_request_cycle(&cms->director, 1);
}

void cms_update_barrier(void *self, gc_mutator *mutator)
{
    struct cms *cms = self;
    unsigned current_table_index =
        cms->current_table_index; /* GCC does not load an atomic array subscript atomically */
    mutator->state.modified_cards =
        cms->phase == CMS_MARKING ? cms->modified_cards[current_table_index] : (struct gc_cards){0};
}

static void enter_phase(struct cms *cms, enum cms_phase phase)
{
    cms->phase = phase;
    gc_visit_mutators(cms->director.heap, cms_update_barrier, cms);
}

static struct gc_marker *get_pause_marker(struct cms *cms)
{
    return &cms->generations.compactor.marker;
}

/* Each of the two pauses traces the whole young generation, and must leave no mark in it. */
static void clear_young_marks(struct cms *cms)
{
    const struct gc_bump *spaces[] = {&cms->generations.young.eden, &cms->generations.young.from};
    for (size_t i = 0; i < 2; i++) {
        struct gc_span used = gc_bump_used(spaces[i]);
        if (used.start != used.end)
            gc_marks_clear_span(&cms->marker.marks,
                                (struct gc_span){used.start, gc_align_up(used.end, GC_CARD_BYTES)});
    }
}

/* Pushes tasks for the slots that marked objects have on the dirty cards. It finds the objects by
 * their marks, because a mutator may be allocating a large object from an adjacent free block. */
GC_INLINE void rescan_cards(const struct cms *cms, struct gc_tracer *tracer,
                            const struct gc_visitor *visitor, size_t deck, uint64_t dirty_mask)
{
    const struct gc_marks *marks = &cms->marker.marks;
    while (dirty_mask) {
        struct gc_span run = gc_cards_pop_dirty_run(deck, &dirty_mask);
        uintptr_t address = gc_marks_find_bit(marks, run, true);
        if (address == run.start)
            address = gc_address(gc_starts_find_object(cms->space.starts, address));
        while (address < run.end) {
            gc_ref object = gc_ref_at(address);
            gc_header header = gc_header_of(object);
            gc_trace_add_slots(tracer, visitor, object, gc_get_slots_in_span(object, header, run));
            address = gc_marks_find_bit(
                marks, (struct gc_span){address + gc_object_bytes(object, header), run.end}, true);
        }
    }
}

/* ---- Initial mark: through the young generation, to the first old objects ---- */

/* An old object is marked, and left on a modified card for the concurrent marker to scan. */
GC_INLINE struct gc_visit visit_for_initial_mark(void *context, gc_slot slot, gc_ref object,
                                                 bool is_parallel)
{
    struct gc_visit visit = gc_marker_visit_object(context, slot, object, is_parallel);
    if (gc_is_null(visit.object) || gc_is_young(object))
        return visit;
    struct cms *cms = ((struct gc_marker *)context)->trace.heap->collector;
    if (gc_object_slots(object, visit.header).count) {
        struct gc_span extent = {gc_address(object),
                                 gc_address(object) + gc_object_bytes(object, visit.header)};
        gc_cards_mark_span_dirty(cms->modified_cards[cms->current_table_index], extent);
    }
    return (struct gc_visit){0};
}

static const struct gc_visitor INITIAL_MARK_VISITOR = {
    gc_marker_follow_slot, visit_for_initial_mark, gc_marker_prefetch_mark};

static void run_initial_mark_worker(void *trace, unsigned worker)
{
    gc_trace_run_worker(trace, worker, &INITIAL_MARK_VISITOR);
}

static gc_ref mark_root(void *data, gc_ref object)
{
    struct gc_marker *marker = data;
    gc_trace_scan_object(&marker->trace.tracers[0], &INITIAL_MARK_VISITOR,
                         visit_for_initial_mark(marker, (gc_slot){0}, object, false));
    return object;
}

GC_INLINE gc_ref follow_young_slot(void *context, gc_slot slot)
{
    (void)context;
    gc_ref target = gc_slot_read(slot);
    return gc_is_young(target) ? target : GC_NULL;
}

GC_INLINE void add_young_targets(void *tracer, gc_ref holder, struct gc_slots slots)
{
    static const struct gc_visitor YOUNG_TARGET_VISITOR = {follow_young_slot, NULL, NULL};
    /* Expands short runs immediately, because the trace would follow every reference of a queued
     * run. */
    for (size_t offset = 0; offset < slots.count && !gc_header_is(gc_header_of(holder), GC_WEAK);
         offset += GC_TRACE_RUN_SLOTS)
        gc_trace_expand_run(tracer, &YOUNG_TARGET_VISITOR,
                            &((struct gc_tracer *)tracer)->deque->top,
                            (struct gc_slots){slots.first + offset,
                                              GC_MIN(slots.count - offset, GC_TRACE_RUN_SLOTS)});
}

static void scan_old_to_young_deck(void *self, unsigned worker, size_t list_index)
{
    struct cms *cms = self;
    size_t deck = cms->pause_decks.items[list_index];
    for (uint64_t dirty_mask = gc_cards_read_deck(gc_boundary.cards, deck); dirty_mask;)
        gc_cards_visit_slots(cms->space.starts, gc_cards_pop_dirty_run(deck, &dirty_mask),
                             add_young_targets, &get_pause_marker(cms)->trace.tracers[worker]);
}

static void process_dirty_decks(struct cms *cms, struct gc_cards table, gc_loop_body *job)
{
    gc_cards_find_dirty_decks(table, cms->space.bounds.end, &cms->pause_decks);
    gc_gang_run_loop(cms->generations.gang, cms->pause_decks.count, GC_DECKS_PER_BATCH, job, cms);
}

/* Remark would be correct without this marking, whose purpose is to shorten remark. */
static void run_initial_mark(void *self)
{
    struct cms *cms = self;
    struct gc_marker *marker = get_pause_marker(cms);
    GC_ASSERT(cms->phase == CMS_IDLE);
    GC_ASSERT_SLOW(gc_generations_check_marks(cms) == NULL);
    gc_phase(cms->director.heap, "Initial Mark");
    enter_phase(cms, CMS_MARKING);
    cms->director.requests = 0; /* this cycle satisfies them */
    cms->preclean_decks.count = cms->scanned_deck_count = cms->pass_count = 0;
    process_dirty_decks(cms, gc_boundary.cards, scan_old_to_young_deck);
    gc_visit_roots(cms->director.heap, mark_root, marker);
    gc_trace_drain_tasks(&marker->trace, &INITIAL_MARK_VISITOR, run_initial_mark_worker);
    gc_trace_abort(&marker->trace);
    clear_young_marks(cms);
}

/* ---- Concurrent mark and preclean ---- */

GC_INLINE gc_ref follow_old_slot(void *context, gc_slot slot)
{
    (void)context;
    gc_ref target = gc_slot_read(slot);
    return gc_is_young(target) ? GC_NULL : target;
}

static const struct gc_visitor CONCURRENT_MARK_VISITOR = {follow_old_slot, gc_marker_visit_object,
                                                          gc_marker_prefetch_mark};

static void run_concurrent_mark_worker(void *trace, unsigned worker)
{
    gc_trace_run_worker(trace, worker, &CONCURRENT_MARK_VISITOR);
}

/* After the handshake, no mutator writes to the previous table, and all writes to it are
 * visible. */
static void swap_modified_tables(struct cms *cms)
{
    cms->current_table_index ^= 1;
    gc_run_handshake(cms->director.heap, cms_update_barrier, cms);
    gc_cards_find_dirty_decks(cms->modified_cards[!cms->current_table_index], cms->space.bounds.end,
                              &cms->preclean_decks);
    cms->scanned_deck_count = 0;
    cms->pass_count++;
}

/* Scans the remaining decks of the pass, then drains the mark stack. Returns false if interrupted.
 * The cards come first: otherwise the objects that the drain marks on them would be scanned
 * twice. */
static bool finish_pass(struct cms *cms)
{
    for (; cms->scanned_deck_count < cms->preclean_decks.count; cms->scanned_deck_count++) {
        if (gc_cycle_should_yield(&cms->director))
            return false;
        size_t deck = cms->preclean_decks.items[cms->scanned_deck_count];
        rescan_cards(cms, &cms->marker.trace.tracers[0], &CONCURRENT_MARK_VISITOR, deck,
                     gc_cards_take_deck(cms->modified_cards[!cms->current_table_index], deck));
    }
    return gc_trace_drain_tasks(&cms->marker.trace, &CONCURRENT_MARK_VISITOR,
                                run_concurrent_mark_worker);
}

static bool mark_old_generation(void *self)
{
    struct cms *cms = self;
    if (cms->pass_count == 0)
        swap_modified_tables(cms);
    return finish_pass(cms);
}

/* Each pass is shorter than the last, so fewer cards are modified during it. */
static bool preclean_cards(void *self)
{
    struct cms *cms = self;
    if (!finish_pass(cms))
        return false;
    if (cms_policy_is_preclean_complete(cms->pass_count, cms->preclean_decks.count))
        return true;
    swap_modified_tables(cms);
    return false;
}

/* ---- Remark ---- */

static void rescan_modified_deck(void *self, unsigned worker, size_t list_index)
{
    struct cms *cms = self;
    size_t deck = cms->pause_decks.items[list_index];
    rescan_cards(cms, &get_pause_marker(cms)->trace.tracers[worker], &GC_MARK_ALL, deck,
                 gc_cards_take_deck(cms->modified_cards[cms->current_table_index], deck));
}

static void preserve_deck(void *self, unsigned worker, size_t list_index)
{
    (void)worker;
    struct cms *cms = self;
    size_t deck = cms->pause_decks.items[list_index];
    gc_cards_merge_deck(cms->modified_cards[cms->current_table_index], deck,
                        gc_cards_read_deck(gc_boundary.cards, deck));
}

static void run_remark(void *self)
{
    struct cms *cms = self;
    gc_heap *heap = cms->director.heap;
    GC_ASSERT(cms->phase == CMS_MARKING);
    GC_ASSERT(gc_deques_are_empty(&cms->marker.trace.deques));
    gc_phase(heap, "Rescan");
    process_dirty_decks(cms, gc_boundary.cards, preserve_deck);
    process_dirty_decks(cms, cms->modified_cards[cms->current_table_index], rescan_modified_deck);
    if (atomic_exchange(&cms->marker.trace.overflowed, false))
        get_pause_marker(cms)->trace.overflowed = true;
    gc_mark_heap(get_pause_marker(cms));
    gc_marker_clear_weak_refs(&cms->marker);
    gc_marker_count_concurrent_marks(&cms->marker);

    clear_young_marks(cms);
    cms_space_start_sweep(&cms->space);
    cms->reset_cursor = cms->space.bounds.start;
    enter_phase(cms, CMS_SWEEPING);
    gc_note_live_bytes(heap, cms->space.used_bytes);
}

/* ---- Sweep and reset ---- */

static bool sweep_old_generation(void *self)
{
    return !cms_space_sweep_step(&((struct cms *)self)->space);
}

static bool clear_marks(void *self)
{
    struct cms *cms = self;
    struct gc_span step = {cms->reset_cursor,
                           GC_MIN(cms->reset_cursor + RESET_STEP_BYTES, cms->space.bounds.end)};
    gc_marks_clear_span(&cms->marker.marks, step);
    cms->reset_cursor = step.end;
    return step.end == cms->space.bounds.end;
}

void cms_collect_old(void *self, unsigned requests)
{
    (void)requests;
    struct cms *cms = self;
    struct gc_director *director = &cms->director;
    uint64_t start_ns = gc_now_ns();
    director->id = gc_allocate_collection_id(director->heap);

    gc_cycle_run_pause(director, "Pause Initial Mark", run_initial_mark);
    gc_cycle_run_concurrent_phase(director, "Concurrent Mark", mark_old_generation);
    gc_cycle_run_concurrent_phase(director, "Concurrent Preclean", preclean_cards);
    gc_cycle_run_pause(director, "Pause Remark", run_remark);
    gc_cycle_run_concurrent_phase(director, "Concurrent Sweep", sweep_old_generation);
    gc_cycle_run_concurrent_phase(director, "Concurrent Reset", clear_marks);

    cms_policy_record_cycle(&cms->policy, gc_now_ns() - start_ns);
    if (!director->cancelled) {
        GC_ASSERT(cms->phase == CMS_SWEEPING && cms->space.sweep_cursor == cms->space.bounds.end);
        cms_space_report_fragmentation(&cms->space);
        gc_count_collection(director->heap, GC_CONCURRENT);
        cms->phase = CMS_IDLE;
    }
}

void cms_abort_cycle(struct cms *cms)
{
    gc_director_cancel_cycle(&cms->director);
    if (cms->phase == CMS_IDLE)
        return;
    enter_phase(cms, CMS_IDLE);
    gc_trace_abort(&cms->marker.trace);
    gc_marks_clear_span(&cms->marker.marks, cms->space.bounds);
    gc_cards_clear_span(cms->modified_cards[0], cms->space.bounds);
    gc_cards_clear_span(cms->modified_cards[1], cms->space.bounds);
}
