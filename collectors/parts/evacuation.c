#include "evacuation.h"

#include <stdlib.h>

const struct gc_flag GC_MAX_TENURING_THRESHOLD = {
    .name = "MaxTenuringThreshold",
    .kind = GC_FLAG_NUMBER,
    .initial = GC_AGE_MAX,
    .max = GC_AGE_MAX,
    .help = "the maximum number of times that an object is copied between survivor spaces",
};
const struct gc_flag GC_TARGET_SURVIVOR_RATIO = {
    .name = "TargetSurvivorRatio",
    .kind = GC_FLAG_NUMBER,
    .initial = 50,
    .max = 100,
    .help = "the percentage of a survivor space above which objects are tenured earlier",
};

enum { MIN_BUFFER_BYTES = 1 << 10, MAX_BUFFER_BYTES = 64 << 10, WASTE_DIVISOR = 16 };

void gc_evacuation_init(struct gc_evacuation *evacuation, gc_heap *heap, struct gc_gang *gang,
                        struct gc_copy_space space, struct gc_starts starts)
{
    gc_trace_init(&evacuation->trace, heap, gang, SIZE_MAX);
    gc_count(heap, GC_PROMOTED_BYTES, 0);
    evacuation->space = space;
    evacuation->tenuring_policy = (struct gc_tenuring_policy){
        .max_threshold = (unsigned)gc_flag_get_value(&heap->settings, &GC_MAX_TENURING_THRESHOLD),
        .target_survivor_percent =
            (unsigned)gc_flag_get_value(&heap->settings, &GC_TARGET_SURVIVOR_RATIO),
    };
    evacuation->tenuring_threshold = evacuation->tenuring_policy.max_threshold;
    evacuation->evacuators =
        gc_native_new(gc_gang_get_worker_count(gang), sizeof *evacuation->evacuators);
    for (unsigned i = 0; i < gc_gang_get_worker_count(gang); i++) {
        evacuation->evacuators[i] =
            (struct gc_evacuator){.owner = space.owner, .evacuation = evacuation, .starts = starts};
        evacuation->trace.tracers[i].context = &evacuation->evacuators[i];
    }
}

void gc_evacuation_destroy(struct gc_evacuation *evacuation)
{
    gc_trace_destroy(&evacuation->trace);
    free(evacuation->evacuators);
}

void gc_evacuation_begin(struct gc_evacuation *evacuation, size_t survivor_bytes)
{
    GC_ASSERT(gc_is_pause_leader());
    GC_ASSERT(evacuation->tenuring_threshold <= GC_AGE_MAX);
    unsigned worker_count = evacuation->trace.deques.count;
    size_t bytes = gc_align_up(survivor_bytes / WASTE_DIVISOR / worker_count, GC_GRANULE);
    evacuation->buffer_bytes = GC_MAX(GC_MIN(bytes, MAX_BUFFER_BYTES), MIN_BUFFER_BYTES);
    for (unsigned i = 0; i < worker_count; i++) {
        struct gc_evacuator *evacuator = &evacuation->evacuators[i];
        *evacuator = (struct gc_evacuator){.owner = evacuator->owner,
                                           .evacuation = evacuation,
                                           .starts = evacuator->starts,
                                           .tenuring_threshold = evacuation->tenuring_threshold};
    }
}

static void retire_buffer(struct gc_evacuator *evacuator, enum gc_destination destination,
                          struct gc_copy_buffer *buffer)
{
    const struct gc_copy_space *space = &evacuator->evacuation->space;
    if (buffer->start)
        space->retire(space->owner, destination, (struct gc_span){buffer->start, buffer->cursor},
                      (struct gc_span){buffer->cursor, buffer->end});
    *buffer = (struct gc_copy_buffer){0};
}

static struct gc_copy_buffer *refill_buffer(struct gc_evacuator *evacuator,
                                            enum gc_destination destination, size_t bytes)
{
    const struct gc_evacuation *evacuation = evacuator->evacuation;
    struct gc_copy_buffer *buffer = evacuator->buffers[destination];
    size_t free_bytes = buffer->end - buffer->cursor;
    if (bytes <= free_bytes)
        return buffer;
    struct gc_request request = {bytes, GC_MAX(bytes, evacuation->buffer_bytes)};
    if (free_bytes > evacuation->buffer_bytes / WASTE_DIVISOR) {
        buffer++;
        request.wanted_bytes = bytes;
    }
    retire_buffer(evacuator, destination, buffer);
    struct gc_span span = GC_NO_SPAN;
    if (!gc_stress_should_fail(evacuation->trace.heap))
        span = evacuation->space.allocate(evacuation->space.owner, destination, request);
    GC_ASSERT(!span.start || gc_span_get_bytes(span) >= bytes);
    gc_revive(span);
    gc_stress_yield(evacuation->trace.heap);
    *buffer = (struct gc_copy_buffer){span.start, span.start, span.end};
    return span.start ? buffer : NULL;
}

struct gc_copy_buffer *gc_evacuator_refill_buffer(struct gc_evacuator *evacuator,
                                                  enum gc_destination *destination, size_t bytes)
{
    /* A space that cannot supply a small object is not tried again in this evacuation. */
    bool is_small = bytes <= evacuator->evacuation->buffer_bytes;
    if (*destination == GC_SURVIVOR) {
        struct gc_copy_buffer *buffer = refill_buffer(evacuator, GC_SURVIVOR, bytes);
        if (buffer)
            return buffer;
        if (is_small && !evacuator->is_tenured_full)
            evacuator->tenuring_threshold = 0;
    }
    *destination = GC_TENURED;
    if (evacuator->is_tenured_full)
        return NULL;
    struct gc_copy_buffer *buffer = refill_buffer(evacuator, GC_TENURED, bytes);
    evacuator->is_tenured_full = !buffer && is_small;
    return buffer;
}

static void update_tenuring_threshold(struct gc_evacuation *evacuation, size_t survivor_bytes)
{
    size_t bytes_by_age[GC_AGE_MAX + 1] = {0};
    for (unsigned i = 0; i < evacuation->trace.deques.count; i++)
        for (unsigned age = 1; age <= GC_AGE_MAX; age++)
            bytes_by_age[age] += evacuation->evacuators[i].copied_bytes[GC_SURVIVOR][age - 1];
    evacuation->tenuring_threshold =
        gc_tenuring_choose_threshold(&evacuation->tenuring_policy, bytes_by_age, survivor_bytes);
}

static void merge_evacuator(struct gc_evacuator *evacuator,
                            void (*visit_pinned)(void *owner, gc_ref object))
{
    struct gc_evacuation *evacuation = evacuator->evacuation;
    for (enum gc_destination destination = 0; destination < GC_DESTINATIONS; destination++) {
        retire_buffer(evacuator, destination, &evacuator->buffers[destination][1]);
        retire_buffer(evacuator, destination, &evacuator->buffers[destination][0]);
        for (unsigned age = 0; age <= GC_AGE_MAX; age++) {
            evacuation->copied_bytes[destination] += evacuator->copied_bytes[destination][age];
            evacuation->resurvived_bytes += age ? evacuator->copied_bytes[destination][age] : 0;
        }
    }
    evacuation->in_place_bytes += evacuator->in_place_bytes;
    evacuation->failed |= evacuator->pinned.count != 0;
    for (size_t i = 0; i < evacuator->pinned.count; i++) {
        gc_ref object = gc_expand(evacuator->pinned.items[i]);
        GC_ASSERT_SLOW(gc_header_of(object) & GC_HEADER_PINNED);
        *gc_header_at(object) &= ~(gc_header)GC_HEADER_PINNED;
        if (visit_pinned)
            visit_pinned(evacuator->owner, object);
    }
    gc_list_free(&evacuator->pinned);
}

static void update_counters(struct gc_evacuation *evacuation)
{
    gc_heap *heap = evacuation->trace.heap;
    size_t promoted_bytes = evacuation->copied_bytes[GC_TENURED];
    size_t copied_bytes = evacuation->copied_bytes[GC_SURVIVOR] + promoted_bytes;
    size_t copied_objects = evacuation->objects = gc_trace_take_object_count(&evacuation->trace);
    for (unsigned i = 0; i < evacuation->trace.deques.count; i++) {
        promoted_bytes -= evacuation->evacuators[i].old_bytes;
        copied_objects -= evacuation->evacuators[i].in_place_objects;
    }
    gc_count(heap, "copied_objects", copied_objects);
    gc_count(heap, "copied_bytes", copied_bytes);
    gc_count(heap, GC_MOVED_BYTES, copied_bytes);
    gc_count(heap, GC_PROMOTED_BYTES, promoted_bytes + evacuation->in_place_bytes);
    gc_count(heap, "evacuation_failures", evacuation->failed);
}

void gc_evacuation_end(struct gc_evacuation *evacuation, size_t survivor_bytes,
                       void (*visit_pinned)(void *owner, gc_ref object))
{
    if (evacuation->trace.overflowed)
        gc_fatal("out of native memory for the stack of a copying collection");
    GC_ASSERT(gc_deques_are_empty(&evacuation->trace.deques));
    evacuation->copied_bytes[GC_SURVIVOR] = evacuation->copied_bytes[GC_TENURED] = 0;
    evacuation->resurvived_bytes = evacuation->in_place_bytes = 0;
    evacuation->failed = false;
    for (unsigned i = 0; i < evacuation->trace.deques.count; i++)
        merge_evacuator(&evacuation->evacuators[i], visit_pinned);
    update_tenuring_threshold(evacuation, survivor_bytes);
    update_counters(evacuation);
}
