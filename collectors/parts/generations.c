#include "generations.h"

#include <stdlib.h>

/* ---- The default old generation: a bump-pointer space ---- */

static struct gc_bump *get_contiguous_old(void *self)
{
    return &((struct gc_generations *)self)->contiguous_old;
}

static struct gc_span allocate_contiguous(void *self, struct gc_request request)
{
    return gc_bump_allocate(get_contiguous_old(self), request);
}

static void retire_contiguous_buffer(void *self, struct gc_span used, struct gc_span unused)
{
    (void)used;
    struct gc_generations *generations = self;
    if (!gc_bump_give_back(&generations->contiguous_old, unused))
        gc_starts_record_object(generations->young.starts, unused);
}

static size_t get_contiguous_used_bytes(void *self)
{
    return gc_bump_used_bytes(get_contiguous_old(self));
}

static uintptr_t get_contiguous_top(void *self)
{
    return get_contiguous_old(self)->top;
}

static void reset_contiguous_bounds(void *self, struct gc_span bounds, size_t used_bytes)
{
    struct gc_bump *space = get_contiguous_old(self);
    gc_bump_reset(space, bounds);
    space->top += used_bytes;
}

/* ---- Layout ---- */

static void partition_young(struct gc_generations *generations)
{
    struct gc_span bounds = gc_generations_get_young_span(generations);
    gc_young_partition_spaces(&generations->young, bounds,
                              gc_generational_limit_survivor_bytes(
                                  generations->sizes.survivor_bytes, gc_span_get_bytes(bounds)));
}

/* Applies `sizes` to a heap whose only objects are in its first `live_bytes`. */
static void partition_heap(struct gc_generations *generations, size_t live_bytes)
{
    GC_ASSERT(live_bytes <= generations->sizes.old_bytes);
    GC_ASSERT(generations->sizes.old_bytes <= generations->heap->memory.committed_bytes);
    struct gc_span old_bounds = {GC_HEAP_START, GC_HEAP_START + generations->sizes.old_bytes};
    generations->old.reset_bounds(generations->old.tenured.self, old_bounds, live_bytes);
    gc_young_clear(&generations->young);
    partition_young(generations);
}

void gc_generations_init(struct gc_generations *generations, gc_heap *heap,
                         struct gc_generation_options options, const struct gc_old_generation *old)
{
    struct gc_old_generation contiguous_old = {
        .tenured = {.allocate = allocate_contiguous,
                    .retire = retire_contiguous_buffer,
                    .self = generations},
        .get_used_bytes = get_contiguous_used_bytes,
        .get_top = get_contiguous_top,
        .reset_bounds = reset_contiguous_bounds,
    };
    generations->heap = heap;
    generations->options = options;
    generations->policy = (struct gc_generational_policy){
        .sizing = gc_sizing_read_flags(&heap->settings),
        .boundary_alignment_bytes = GC_CARD_BYTES,
        .max_young_bytes = options.max_young_bytes,
        .can_widen_eden = options.can_widen_eden,
    };
    generations->growth.gc_time_ratio = GC_FALLBACK_TIME_RATIO;
    generations->old = old ? *old : contiguous_old;
    generations->gang = gc_gang_new_for_pauses(heap);
    gc_young_init(&generations->young, heap, generations->gang, generations->old.tenured);
    struct gc_marks marks;
    gc_marks_init(&marks, heap);
    gc_compactor_init(&generations->compactor, heap, generations->gang, marks,
                      generations->young.starts);
    generations->sizes =
        gc_generational_choose_sizes(&generations->policy, heap->memory.committed_bytes, 0);
    partition_heap(generations, 0);
}

void gc_generations_destroy(void *self)
{
    struct gc_generations *generations = self;
    gc_gang_free(generations->gang);
    gc_compactor_destroy(&generations->compactor);
    gc_young_destroy(&generations->young);
    free(generations);
}

static size_t get_old_used_bytes(const struct gc_generations *generations)
{
    return generations->old.get_used_bytes(generations->old.tenured.self);
}

size_t gc_generations_get_used_bytes(void *self)
{
    struct gc_generations *generations = self;
    return get_old_used_bytes(generations) + gc_young_get_used_bytes(&generations->young);
}

/* ---- Collection ---- */

static void begin_collection(struct gc_generations *generations)
{
    gc_retire_buffers(generations->heap);
    generations->young.evacuation.failed = false;
}

/* Between full collections only the young generation can grow, because it is at the heap's end. */
static void grow_young_for_pause_time(struct gc_generations *generations)
{
    gc_heap *heap = generations->heap;
    const struct gc_generational_policy *policy = &generations->policy;
    struct gc_generation_sizes *sizes = &generations->sizes;
    size_t limit_bytes = heap->memory.limit_bytes;
    size_t old_heap_bytes = heap->memory.committed_bytes;
    gc_sizing_sample_pause_time(heap, &generations->growth);
    size_t young_bytes = gc_heap_growth_choose_young_bytes(
        &generations->growth, old_heap_bytes - sizes->old_bytes,
        limit_bytes - gc_generational_choose_sizes(policy, limit_bytes, 0).old_bytes);
    size_t heap_bytes = gc_memory_grow(heap, sizes->old_bytes + young_bytes);
    if (heap_bytes > old_heap_bytes && sizes->survivor_bytes) /* a widened eden has no survivors */
        sizes->survivor_bytes =
            gc_heap_sizing_choose_survivor_bytes(&policy->sizing, heap_bytes - sizes->old_bytes);
}

/* Returns false after a promotion failure. */
static bool collect_young(struct gc_generations *generations)
{
    if (!gc_young_scavenge(&generations->young,
                           gc_generations_get_old_used_span(generations).end)) {
        generations->heap->record.pause.cause = "Promotion Failure";
        return false;
    }
    const size_t *copied_bytes = generations->young.evacuation.copied_bytes;
    generations->survived_bytes = copied_bytes[GC_SURVIVOR] + copied_bytes[GC_TENURED];
    gc_generational_record_young_collection(&generations->policy, generations->survived_bytes,
                                            copied_bytes[GC_TENURED]);
    grow_young_for_pause_time(generations);
    if (generations->options.finish_collection)
        generations->options.finish_collection(generations, false);
    partition_young(generations);
    return true;
}

/* After marking. Includes the objects that a failed young collection in this pause has promoted. */
static size_t count_young_live_bytes(const struct gc_generations *generations)
{
    const struct gc_evacuation *evacuation = &generations->young.evacuation;
    return gc_marks_count_live_bytes(&generations->compactor.marker.marks,
                                     gc_generations_get_young_span(generations)) +
           (evacuation->failed ? evacuation->copied_bytes[GC_TENURED] : 0);
}

/* After marking. */
static struct gc_eden_sample sample_eden(const struct gc_generations *generations)
{
    size_t max_bytes = gc_generational_choose_sample_bytes(
        &generations->policy, generations->heap->memory.committed_bytes);
    struct gc_span newest_span = gc_bump_used(&generations->young.eden);
    newest_span.end = gc_align_down(newest_span.end, GC_CARD_BYTES);
    newest_span.start = GC_MAX(newest_span.start, newest_span.end - max_bytes);
    return (struct gc_eden_sample){
        .max_bytes = max_bytes,
        .sampled_bytes = gc_span_get_bytes(newest_span),
        .live_bytes = gc_marks_count_live_bytes(&generations->compactor.marker.marks, newest_span),
    };
}

static void discard_freed_memory(struct gc_generations *generations, uintptr_t live_end)
{
    const struct gc_young *young = &generations->young;
    struct gc_span used[] = {gc_generations_get_old_used_span(generations),
                             gc_bump_used(&young->eden), gc_bump_used(&young->from),
                             gc_bump_used(&young->to)};
    for (size_t i = 0; i < sizeof used / sizeof *used; i++)
        gc_discard(generations->heap,
                   (struct gc_span){GC_MAX(used[i].start, live_end), used[i].end});
}

/* After a full collection. With a NULL `eden_sample`, eden is not widened. */
static void resize_generations(struct gc_generations *generations, size_t live_bytes,
                               size_t request_bytes, const struct gc_eden_sample *eden_sample)
{
    gc_heap *heap = generations->heap;
    const struct gc_generational_policy *policy = &generations->policy;
    size_t required_bytes =
        gc_generational_choose_required_bytes(live_bytes, request_bytes, heap->memory.limit_bytes);
    if (request_bytes) {
        gc_sizing_sample_pause_time(heap, &generations->growth);
        gc_memory_grow(heap, gc_heap_growth_choose_heap_bytes(&generations->growth,
                                                              heap->memory.committed_bytes));
    }
    gc_memory_grow(heap, gc_heap_sizing_choose_heap_bytes(&policy->sizing, required_bytes));
    generations->sizes =
        gc_generational_choose_sizes(policy, heap->memory.committed_bytes, required_bytes);
    if (generations->options.finish_collection)
        generations->options.finish_collection(generations, true);
    if (eden_sample && gc_generational_should_widen_eden(policy, *eden_sample, live_bytes)) {
        generations->sizes = gc_generational_widen_eden(policy, generations->sizes, required_bytes);
        gc_count(heap, "widened_edens", 1);
    }
}

/* `request_bytes` is the size of the allocation that failed, or 0 if none did. */
static void collect_full(struct gc_generations *generations, size_t request_bytes)
{
    gc_heap *heap = generations->heap;
    heap->record.pause.name = "Pause Full";
    if (generations->options.prepare_full_collection)
        generations->options.prepare_full_collection(generations, request_bytes != 0);
    GC_ASSERT_SLOW(gc_generations_check_marks(generations) == NULL);

    gc_mark_heap(&generations->compactor.marker);
    generations->survived_bytes = count_young_live_bytes(generations);
    bool can_widen = request_bytes && gc_generational_can_widen_eden(&generations->policy);
    struct gc_eden_sample sample =
        can_widen ? sample_eden(generations) : (struct gc_eden_sample){0};

    size_t live_bytes = gc_compact_heap(&generations->compactor, NULL, NULL);
    discard_freed_memory(generations, GC_HEAP_START + live_bytes);
    gc_cards_clear_span(gc_boundary.cards, gc_heap_span(heap));

    resize_generations(generations, live_bytes, request_bytes, can_widen ? &sample : NULL);
    gc_generational_record_full_collection(&generations->policy, generations->survived_bytes,
                                           gc_bump_capacity(&generations->young.to));
    partition_heap(generations, live_bytes);
}

/* ---- Allocation ---- */

static struct gc_span allocate_old(struct gc_generations *generations, size_t bytes)
{
    const struct gc_tenured_space *old = &generations->old.tenured;
    struct gc_span span = old->allocate(old->self, (struct gc_request){bytes, bytes});
    if (span.start) {
        gc_starts_record_object(generations->young.starts, span);
        /* The stores that initialise the object have no barrier. */
        gc_cards_mark_span_dirty(gc_boundary.cards, span);
        old->retire(old->self, span, (struct gc_span){span.end, span.end});
    }
    return span;
}

static bool should_pretenure(const struct gc_generations *generations, struct gc_request request)
{
    return gc_generational_should_pretenure(request.min_bytes,
                                            gc_bump_capacity(&generations->young.eden));
}

static struct gc_span try_allocate(void *self, struct gc_request request)
{
    struct gc_generations *generations = self;
    if (should_pretenure(generations, request))
        return allocate_old(generations, request.min_bytes);
    return gc_bump_allocate(&generations->young.eden, request);
}

static bool is_promotion_safe(const struct gc_generations *generations)
{
    return gc_generational_is_promotion_safe(
        &generations->policy, gc_young_get_used_bytes(&generations->young),
        generations->sizes.old_bytes - get_old_used_bytes(generations));
}

static struct gc_span collect_and_allocate(void *self, struct gc_request request)
{
    struct gc_generations *generations = self;
    struct gc_span span = GC_NO_SPAN;
    begin_collection(generations);
    if (!should_pretenure(generations, request) && is_promotion_safe(generations) &&
        collect_young(generations))
        span = try_allocate(generations, request);
    if (!span.start) {
        collect_full(generations, request.min_bytes);
        span = try_allocate(generations, request);
    }
    return span;
}

struct gc_span gc_generations_allocate(void *self, gc_mutator *mutator, struct gc_request request)
{
    (void)self;
    struct gc_label label = {.name = "Pause Young", .cause = "Allocation Failure"};
    return gc_allocate_or_pause(gc_mutator_get_thread(mutator)->heap, request, try_allocate, label,
                                collect_and_allocate);
}

static void run_explicit_collection(void *generations)
{
    begin_collection(generations);
    collect_full(generations, 0);
}

void gc_generations_collect(void *self, gc_mutator *mutator)
{
    gc_pause(gc_mutator_get_thread(mutator)->heap,
             (struct gc_label){.name = "Pause Full", .cause = "System.gc()"},
             run_explicit_collection, self);
}

static void run_stress_collection(void *data)
{
    struct gc_generations *generations = data;
    begin_collection(generations);
    if (gc_stress_sample_one_in(generations->heap, 16) || !collect_young(generations))
        collect_full(generations, 0);
}

void gc_generations_force_collection(void *self, gc_mutator *mutator)
{
    gc_try_pause(gc_mutator_get_thread(mutator)->heap,
                 (struct gc_label){.name = "Pause Young", .cause = "Stress"}, run_stress_collection,
                 self);
}

/* ---- Invariants ---- */

const char *gc_generations_check_object(void *self, struct gc_span extent)
{
    struct gc_generations *generations = self;
    if (extent.start >= gc_generations_get_young_span(generations).start)
        return gc_young_check_object(&generations->young, extent);
    bool is_allocated = extent.end <= gc_generations_get_old_used_span(generations).end;
    return is_allocated ? NULL : "the target is in the free end of the old generation";
}

const char *gc_generations_check_slot(void *self, gc_ref holder, gc_slot slot, gc_ref target)
{
    return gc_young_check_slot(&((struct gc_generations *)self)->young, holder, slot, target);
}

const char *gc_generations_check_marks(void *self)
{
    struct gc_generations *generations = self;
    return gc_marks_check_clear(&generations->compactor.marker.marks, generations->heap);
}
