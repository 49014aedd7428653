#include "young.h"

struct gc_boundary gc_boundary;

/* ---- Spaces ---- */

static struct gc_span allocate_copy_buffer(void *owner, enum gc_destination destination,
                                           struct gc_request request)
{
    struct gc_young *young = owner;
    if (destination == GC_SURVIVOR)
        return gc_bump_allocate(&young->to, request);
    return young->tenured.allocate(young->tenured.self, request);
}

static void retire_copy_buffer(void *owner, enum gc_destination destination, struct gc_span used,
                               struct gc_span unused)
{
    struct gc_young *young = owner;
    if (destination == GC_SURVIVOR)
        gc_bump_give_back(&young->to, unused);
    else
        young->tenured.retire(young->tenured.self, used, unused);
}

void gc_young_init(struct gc_young *young, gc_heap *heap, struct gc_gang *gang,
                   struct gc_tenured_space tenured)
{
    gc_boundary.cards = gc_cards_new(heap);
    gc_starts_init(&young->starts, heap);
    young->tenured = tenured;
    gc_evacuation_init(&young->evacuation, heap, gang,
                       (struct gc_copy_space){allocate_copy_buffer, retire_copy_buffer, young},
                       young->starts);
}

void gc_young_destroy(struct gc_young *young)
{
    gc_evacuation_destroy(&young->evacuation);
    gc_list_free(&young->dirty_decks);
}

size_t gc_young_get_used_bytes(const struct gc_young *young)
{
    return gc_bump_used_bytes(&young->eden) + gc_bump_used_bytes(&young->from);
}

void gc_young_partition_spaces(struct gc_young *young, struct gc_span bounds, size_t survivor_bytes)
{
    survivor_bytes = gc_align_down(survivor_bytes, GC_CARD_BYTES);
    struct gc_span survivors = gc_bump_used(&young->from);
    GC_ASSERT(gc_bump_used_bytes(&young->eden) == 0);
    GC_ASSERT(!gc_span_get_bytes(survivors) ||
              (bounds.start <= survivors.start && survivors.end <= bounds.end));
    struct gc_span eden = {bounds.start + survivor_bytes, bounds.end - survivor_bytes};
    if (!gc_span_get_bytes(survivors) || survivors.start == bounds.start) {
        if (gc_span_get_bytes(survivors))
            eden.start = GC_MAX(eden.start, gc_align_up(survivors.end, GC_CARD_BYTES));
        eden.end = GC_MAX(eden.start, eden.end);
        gc_bump_reset(&young->to, (struct gc_span){eden.end, bounds.end});
    } else {
        eden.end = GC_MIN(eden.end, survivors.start);
        /* If `bounds` has grown, the survivors may lie where the new eden would start. */
        size_t max_to_bytes = gc_align_down((eden.end - bounds.start) / 2, GC_CARD_BYTES);
        eden.start = GC_MIN(eden.start, bounds.start + max_to_bytes);
        gc_bump_reset(&young->to, (struct gc_span){bounds.start, eden.start});
    }
    gc_bump_reset(&young->eden, eden);
    gc_boundary.young_start = bounds.start;

    gc_heap *heap = young->evacuation.trace.heap;
    gc_size_buffers(heap, gc_span_get_bytes(eden));
    gc_note_young_bytes(heap, gc_span_get_bytes(bounds));
}

void gc_young_clear(struct gc_young *young)
{
    gc_bump_reset(&young->eden, GC_NO_SPAN);
    gc_bump_reset(&young->from, GC_NO_SPAN);
    gc_bump_reset(&young->to, GC_NO_SPAN);
}

static bool contains_extent(const struct gc_bump *space, struct gc_span extent)
{
    return extent.start >= space->start && extent.end <= space->top;
}

const char *gc_young_check_object(const struct gc_young *young, struct gc_span extent)
{
    bool is_allocated =
        contains_extent(&young->eden, extent) || contains_extent(&young->from, extent);
    return is_allocated ? NULL : "the target is in a free part of the young generation";
}

const char *gc_young_check_slot(const struct gc_young *young, gc_ref holder, gc_slot slot,
                                gc_ref target)
{
    if (!gc_slot_is_old(slot))
        return NULL;
    if (gc_is_young(target) && !gc_card_is_dirty(gc_boundary.cards, (uintptr_t)slot.address))
        return "the old-to-young reference is on a clean card";
    return gc_starts_check_slot(young->starts, holder, slot);
}

/* ---- The scavenger ---- */

GC_INLINE struct gc_young *get_young(const struct gc_evacuator *evacuator)
{
    return evacuator->owner;
}

/* No slot is read twice, so a young reference is never to a copy made in this collection. */
GC_INLINE gc_ref follow_young_slot(void *context, gc_slot slot)
{
    (void)context;
    gc_ref target = gc_slot_read(slot);
    return (gc_ref){target.bits & -(uintptr_t)gc_is_young(target)};
}

GC_INLINE struct gc_visit scavenge_object(void *evacuator, gc_slot slot, gc_ref object,
                                          bool is_parallel)
{
    GC_ASSERT_SLOW(gc_young_check_object(
                       get_young(evacuator),
                       (struct gc_span){gc_address(object), gc_address(object) + GC_GRANULE}) ==
                   NULL);
    struct gc_visit copy = gc_evacuate_object(evacuator, &object, false, is_parallel);
    gc_slot_write(slot, object);
    if (!GC_FAULT("no-card-after-promotion"))
        gc_remember_old_to_young(slot, object);
    return copy;
}

static const struct gc_visitor SCAVENGE_VISITOR = {follow_young_slot, scavenge_object,
                                                   gc_evacuation_prefetch_children};

static void run_scavenge_worker(void *trace, unsigned worker)
{
    gc_trace_run_worker(trace, worker, &SCAVENGE_VISITOR);
}

static gc_ref scavenge_root(void *data, gc_ref object)
{
    struct gc_tracer *tracer = data;
    if (gc_is_young(object))
        gc_trace_scan_object(tracer, &SCAVENGE_VISITOR,
                             gc_evacuate_object(tracer->context, &object, false, false));
    return object;
}

GC_INLINE void add_old_slots(void *data, gc_ref holder, struct gc_slots slots)
{
    struct gc_tracer *tracer = data;
    const struct gc_tenured_space *old = &get_young(tracer->context)->tenured;
    if (!old->is_dead || !old->is_dead(old->self, holder))
        gc_trace_add_slots(tracer, &SCAVENGE_VISITOR, holder, slots);
}

/* Pushes tasks for the slots on dirty cards. All decks are scanned before the first copy, so a scan
 * never sees a partly promoted object, and never cleans a card that this collection dirtied. */
static void scan_deck(void *data, unsigned worker, size_t list_index)
{
    struct gc_young *young = data;
    size_t deck = young->dirty_decks.items[list_index];
    uint64_t dirty_mask = gc_cards_take_deck(gc_boundary.cards, deck);
    if (young->tenured.preserve_cards)
        young->tenured.preserve_cards(young->tenured.self, deck, dirty_mask);
    while (dirty_mask) {
        struct gc_span run = gc_cards_pop_dirty_run(deck, &dirty_mask);
        run.end = GC_MIN(run.end, young->old_top);
        gc_cards_visit_slots(young->starts, run, add_old_slots,
                             &young->evacuation.trace.tracers[worker]);
    }
}

static void update_weak_ref(void *unused, gc_slot slot)
{
    (void)unused;
    gc_ref referent = gc_slot_read(slot);
    if (gc_is_young(referent) && !GC_FAULT("stale-weak-reference")) {
        referent = gc_get_evacuated_ref(referent, gc_header_of(referent));
        gc_slot_write(slot, referent);
        gc_remember_old_to_young(slot, referent);
    }
}

bool gc_young_scavenge(struct gc_young *young, uintptr_t old_top)
{
    GC_ASSERT(gc_bump_used_bytes(&young->to) == 0);
    GC_ASSERT(old_top <= gc_boundary.young_start);
    struct gc_trace *trace = &young->evacuation.trace;
    size_t survivor_bytes = gc_bump_capacity(&young->to);
    gc_evacuation_begin(&young->evacuation, survivor_bytes);

    gc_phase(trace->heap, "Scan Cards");
    young->old_top = old_top;
    gc_cards_find_dirty_decks(gc_boundary.cards, old_top, &young->dirty_decks);
    gc_gang_run_loop(trace->gang, young->dirty_decks.count, GC_DECKS_PER_BATCH, scan_deck, young);
    gc_count(trace->heap, "scanned_decks", young->dirty_decks.count);

    gc_phase(trace->heap, "Copy");
    gc_visit_roots(trace->heap, scavenge_root, &trace->tracers[0]);
    gc_trace_drain_tasks(trace, &SCAVENGE_VISITOR, run_scavenge_worker);
    gc_trace_process_weak_refs(trace, update_weak_ref, NULL);
    gc_evacuation_end(&young->evacuation, survivor_bytes, NULL);
    gc_count_collection(trace->heap, GC_YOUNG);
    if (young->evacuation.failed)
        return false;

    gc_discard(trace->heap, gc_bump_used(&young->eden));
    gc_discard(trace->heap, gc_bump_used(&young->from));
    young->eden.top = young->eden.start;
    gc_bump_reset(&young->from, gc_bump_used(&young->to));
    young->from.top = young->from.end;
    return true;
}
