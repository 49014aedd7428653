/* A contiguous space with lock-free bump-pointer allocation, for any number of threads. Its bounds
 * are reset only in a pause; any thread may read its occupancy at any time. */
#ifndef GCLAB_PARTS_BUMP_H
#define GCLAB_PARTS_BUMP_H

#include <gclab/collector.h>

struct gc_bump {
    _Atomic uintptr_t start, top, end;
};

GC_INLINE void gc_bump_reset(struct gc_bump *space, struct gc_span bounds)
{
    GC_ASSERT(bounds.start <= bounds.end);
    space->start = space->top = bounds.start;
    space->end = bounds.end;
}

GC_INLINE struct gc_span gc_bump_used(const struct gc_bump *space)
{
    uintptr_t start = space->start;
    uintptr_t top = space->top;
    return (struct gc_span){start, GC_MAX(start, top)};
}

GC_INLINE size_t gc_bump_used_bytes(const struct gc_bump *space)
{
    return gc_span_get_bytes(gc_bump_used(space));
}

GC_INLINE size_t gc_bump_capacity(const struct gc_bump *space)
{
    return space->end - space->start;
}

static inline struct gc_span gc_bump_allocate(struct gc_bump *space, struct gc_request request)
{
    GC_ASSERT(request.min_bytes <= request.wanted_bytes);
    for (uintptr_t top = space->top;;) {
        size_t bytes = GC_MIN(request.wanted_bytes, space->end - top);
        if (bytes < request.min_bytes)
            return GC_NO_SPAN;
        if (atomic_compare_exchange_weak(&space->top, &top, top + bytes))
            return (struct gc_span){top, top + bytes};
    }
}

/* Returns true if `unused` ended at `top`, which is then lowered to free it. Otherwise `unused`
 * becomes a filler. */
static inline bool gc_bump_give_back(struct gc_bump *space, struct gc_span unused)
{
    uintptr_t top = unused.end;
    if (atomic_compare_exchange_strong(&space->top, &top, unused.start))
        return true;
    gc_fill_span(unused);
    return false;
}

#endif
