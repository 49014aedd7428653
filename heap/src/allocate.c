/* The slow path of allocation: thread-local buffers. */
#include <gclab/collector.h>

enum {
    MIN_BUFFER_BYTES = 512,
    MAX_BUFFER_BYTES = 1 << 20,
    BUFFERS_PER_SPACE = 32, /* for each thread */
    /* A buffer with more than 1/WASTE_FRACTION of it unused is not retired: the object is allocated
       outside it. */
    WASTE_FRACTION = 32,
};

void gc_size_buffers(gc_heap *heap, size_t space_bytes)
{
    heap->buffer_bytes = space_bytes / BUFFERS_PER_SPACE;
}

static size_t compute_buffer_bytes(gc_heap *heap)
{
    size_t bytes = heap->buffer_bytes / heap->world.thread_count;
    return gc_align_up(GC_MAX(GC_MIN(bytes, MAX_BUFFER_BYTES), MIN_BUFFER_BYTES), GC_GRANULE);
}

uint64_t gc_allocated_bytes(const gc_mutator *mutator)
{
    const struct gc_thread *thread = (const struct gc_thread *)mutator;
    return thread->retired_bytes + ((mutator->cursor - thread->buffer_start) << GC_REF_SHIFT);
}

static inline bool is_cursor_in_buffer(const struct gc_thread *thread)
{
    return thread->buffer_start <= thread->mutator.cursor &&
           thread->mutator.cursor <= thread->buffer_end;
}

void gc_retire_buffer(gc_mutator *mutator)
{
    struct gc_thread *thread = gc_mutator_get_thread(mutator);
    if (thread->buffer_end > GC_NO_BUFFER) {
        GC_ASSERT(gc_thread_is_current(thread) || thread->is_safe);
        GC_ASSERT(is_cursor_in_buffer(thread));
        struct gc_span unused = {gc_address((gc_ref){mutator->cursor}),
                                 gc_address((gc_ref){thread->buffer_end})};
        if (gc_collector.retire)
            gc_collector.retire(thread->heap->collector, mutator, unused);
        else
            gc_fill_span(unused);
    }
    thread->retired_bytes = gc_allocated_bytes(mutator);
    mutator->cursor = thread->buffer_start = thread->buffer_end = GC_NO_BUFFER;
    /* Relaxed: another thread's store is ordered before the owner's next read by gc_world.lock. */
    __atomic_store_n(&mutator->limit, 0, __ATOMIC_RELAXED);
}

static void retire_mutator_buffer(void *unused, gc_mutator *mutator)
{
    (void)unused;
    gc_retire_buffer(mutator);
}

void gc_retire_buffers(gc_heap *heap)
{
    gc_visit_mutators(heap, retire_mutator_buffer, NULL);
}

struct failed_allocation {
    gc_heap *heap;
    gc_allocator *allocate_in_pause;
    struct gc_request request;
    struct gc_span span;
};

static void collect_and_allocate(void *data)
{
    struct failed_allocation *failed_allocation = data;
    failed_allocation->span = failed_allocation->allocate_in_pause(
        failed_allocation->heap->collector, failed_allocation->request);
}

struct gc_span gc_allocate_or_pause(gc_heap *heap, struct gc_request request,
                                    gc_allocator *try_allocate, struct gc_label label,
                                    gc_allocator *allocate_in_pause)
{
    struct failed_allocation failed_allocation = {heap, allocate_in_pause, request, GC_NO_SPAN};
    do
        failed_allocation.span = try_allocate(heap->collector, request);
    while (!failed_allocation.span.start &&
           !gc_try_pause(heap, label, collect_and_allocate, &failed_allocation));
    return failed_allocation.span;
}

static gc_ref bump_cursor(gc_mutator *mutator, size_t bytes)
{
    gc_ref object = {mutator->cursor};
    mutator->cursor += bytes >> GC_REF_SHIFT;
    return object;
}

/* Returns an empty span if the heap is out of memory. */
static struct gc_span allocate_span(struct gc_thread *thread, struct gc_request request)
{
    struct gc_span span = gc_collector.allocate(thread->heap->collector, &thread->mutator, request);
    GC_ASSERT(!thread->is_safe);
    GC_ASSERT(!span.start || span.start + request.min_bytes <= span.end);
    GC_ASSERT(!span.start || gc_memory_is_committed(thread->heap, span));
    GC_ASSERT(gc_span_is_aligned(span));
    gc_revive(span);
    return span;
}

static gc_ref allocate_outside_buffer(struct gc_thread *thread, size_t bytes)
{
    struct gc_span span = allocate_span(thread, (struct gc_request){bytes, bytes});
    thread->retired_bytes += gc_span_get_bytes(span);
    return span.start ? gc_ref_at(span.start) : GC_NULL;
}

static gc_ref allocate_in_new_buffer(struct gc_thread *thread, struct gc_request request)
{
    gc_retire_buffer(&thread->mutator);
    struct gc_span span = allocate_span(thread, request);
    if (!span.start)
        return GC_NULL;
    gc_stress_yield(thread->heap);
    thread->mutator.cursor = thread->buffer_start = gc_ref_at(span.start).bits;
    thread->buffer_end = gc_ref_at(span.end).bits;
    gc_thread_publish_limit(thread);
    return bump_cursor(&thread->mutator, request.min_bytes);
}

gc_ref gc_allocate_slow(gc_mutator *mutator, size_t bytes)
{
    struct gc_thread *thread = gc_mutator_get_thread(mutator);
    GC_ASSERT(gc_thread_is_current(thread) && !thread->is_safe);
    GC_ASSERT(bytes >= GC_GRANULE && bytes % GC_GRANULE == 0);
    uint64_t interval = thread->heap->stress.interval;
    if (interval && ++thread->stressed_allocations % interval == 0) {
        void (*trigger_collection)(void *, gc_mutator *) =
            gc_collector.provoke ? gc_collector.provoke : gc_collector.collect;
        trigger_collection(thread->heap->collector, mutator);
    }
    gc_poll(mutator);
    GC_ASSERT(is_cursor_in_buffer(thread));
    size_t remaining_bytes = (thread->buffer_end - mutator->cursor) << GC_REF_SHIFT;
    if (bytes <= remaining_bytes)
        return bump_cursor(mutator, bytes);
    if (bytes > thread->heap->memory.limit_bytes)
        return GC_NULL;
    size_t wanted_bytes = compute_buffer_bytes(thread->heap);
    if (bytes >= wanted_bytes || remaining_bytes > wanted_bytes / WASTE_FRACTION)
        return allocate_outside_buffer(thread, bytes);
    return allocate_in_new_buffer(thread, (struct gc_request){bytes, wanted_bytes});
}
