/* Epsilon: allocates from one bump pointer, and never collects. */
#include <parts/bump.h>
#include <stdlib.h>

enum { GROWTH_BYTES = 32 << 20 };

struct epsilon {
    gc_heap *heap;
    struct gc_bump space;
    pthread_mutex_t growth_lock;
};

static void reset_space(void *self)
{
    struct epsilon *epsilon = self;
    size_t bytes = epsilon->heap->memory.committed_bytes;
    gc_bump_reset(&epsilon->space, (struct gc_span){GC_HEAP_START, GC_HEAP_START + bytes});
}

static void *create_collector(gc_heap *heap)
{
    struct epsilon *epsilon = gc_native_new(1, sizeof *epsilon);
    epsilon->heap = heap;
    pthread_mutex_init(&epsilon->growth_lock, NULL);
    reset_space(epsilon);
    return epsilon;
}

/* Returns true if `bytes` fit the space, though another thread may allocate them first. */
static bool grow_space(struct epsilon *epsilon, size_t bytes)
{
    pthread_mutex_lock(&epsilon->growth_lock);
    size_t required_bytes = gc_bump_used_bytes(&epsilon->space) + bytes;
    if (required_bytes > gc_bump_capacity(&epsilon->space) &&
        required_bytes <= epsilon->heap->memory.limit_bytes)
        epsilon->space.end =
            GC_HEAP_START + gc_memory_grow(epsilon->heap, required_bytes + GROWTH_BYTES);
    GC_ASSERT(gc_bump_capacity(&epsilon->space) == epsilon->heap->memory.committed_bytes);
    pthread_mutex_unlock(&epsilon->growth_lock);
    return required_bytes <= gc_bump_capacity(&epsilon->space);
}

static struct gc_span allocate_span(void *self, gc_mutator *mutator, struct gc_request request)
{
    (void)mutator;
    struct epsilon *epsilon = self;
    struct gc_span span;
    do
        span = gc_bump_allocate(&epsilon->space, request);
    while (!span.start && grow_space(epsilon, request.min_bytes));
    return span;
}

static void retire_buffer(void *self, gc_mutator *mutator, struct gc_span unused)
{
    (void)mutator;
    gc_bump_give_back(&((struct epsilon *)self)->space, unused);
}

static size_t get_used_bytes(void *self)
{
    return gc_bump_used_bytes(&((struct epsilon *)self)->space);
}

static const char *check_object(void *self, struct gc_span extent)
{
    return extent.end <= ((struct epsilon *)self)->space.top
               ? NULL
               : "the target is above the allocation pointer";
}

const struct gc_collector gc_collector = {
    .name = "epsilon",
    .title = "Epsilon",
    .summary = "allocates and never collects: the cost of allocation alone",
    .deterministic = true,
    .create = create_collector,
    .destroy = free,
    .allocate = allocate_span,
    .retire = retire_buffer,
    .reset = reset_space,
    .used_bytes = get_used_bytes,
    .invariants = {.of_object = check_object},
};
