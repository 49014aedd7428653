/* The malloc/free baseline. jemalloc manages the memory; this file enforces the heap's limit. */
#include <gclab/collector.h>
#include <jemalloc/jemalloc.h>

/* jemalloc reads this before main(), so no flag can change it. It approximates the configuration of
 * the other heaps: huge pages, and memory that is never returned to the kernel or faulted in
 * twice. */
const char *malloc_conf = "thp:always,dirty_decay_ms:-1,muzzy_decay_ms:-1";

struct heap_quota {
    size_t limit_bytes;
    _Atomic size_t used_bytes;
};

static void *create_collector(gc_heap *heap)
{
    struct heap_quota *heap_quota = gc_native_new(1, sizeof *heap_quota);
    heap_quota->limit_bytes = heap->memory.limit_bytes;
    return heap_quota;
}

static void flush_freed_bytes(void *self, gc_mutator *mutator)
{
    GC_ASSERT(mutator->state.freed_bytes <= ((struct heap_quota *)self)->used_bytes);
    ((struct heap_quota *)self)->used_bytes -= mutator->state.freed_bytes;
    mutator->state.freed_bytes = 0;
}

void jemalloc_flush_freed_bytes(gc_mutator *mutator)
{
    flush_freed_bytes(gc_mutator_get_thread(mutator)->heap->collector, mutator);
}

static struct gc_span allocate_span(void *self, gc_mutator *mutator, struct gc_request request)
{
    struct heap_quota *heap_quota = self;
    flush_freed_bytes(heap_quota, mutator);
    for (size_t used_bytes = heap_quota->used_bytes;;) {
        size_t bytes = GC_MIN(request.wanted_bytes, heap_quota->limit_bytes - used_bytes);
        if (bytes < request.min_bytes)
            return GC_NO_SPAN;
        if (atomic_compare_exchange_weak(&heap_quota->used_bytes, &used_bytes, used_bytes + bytes))
            return (struct gc_span){GC_HEAP_START, GC_HEAP_START + bytes};
    }
}

static void retire_buffer(void *self, gc_mutator *mutator, struct gc_span unused)
{
    (void)mutator;
    ((struct heap_quota *)self)->used_bytes -= gc_span_get_bytes(unused);
}

static size_t get_used_bytes(void *self)
{
    return ((struct heap_quota *)self)->used_bytes;
}

const struct gc_collector gc_collector = {
    .name = "jemalloc",
    .title = "jemalloc",
    .summary = "no collector: malloc and free for each object, with the freeing timed",
    .deterministic = true,
    .create = create_collector,
    .destroy = free,
    .allocate = allocate_span,
    .retire = retire_buffer,
    .detach = flush_freed_bytes,
    .used_bytes = get_used_bytes,
};
