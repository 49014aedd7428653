#include "heap_sizing.h"

#include <gclab/object.h>

enum { HEAP_TO_LIVE_RATIO = 3, TARGET_REGION_COUNT = 2048 };

/* Of the heap. It is the default of HotSpot's GCHeapFreeLimit. */
enum { MIN_REMAINDER_PERCENT = 2 };

size_t gc_heap_sizing_choose_young_bytes(const struct gc_heap_sizing *sizing, size_t heap_bytes)
{
    size_t bytes = sizing->fixed_young_bytes
                       ? GC_MIN(sizing->fixed_young_bytes, heap_bytes - sizing->alignment_bytes)
                       : heap_bytes / (sizing->new_ratio + 1);
    return GC_MAX(gc_align_down(bytes, sizing->alignment_bytes), sizing->alignment_bytes);
}

size_t gc_heap_sizing_choose_survivor_bytes(const struct gc_heap_sizing *sizing, size_t young_bytes)
{
    return young_bytes / (sizing->survivor_ratio + 2);
}

size_t gc_heap_sizing_choose_heap_bytes(const struct gc_heap_sizing *sizing, size_t required_bytes)
{
    return HEAP_TO_LIVE_RATIO * required_bytes + sizing->fixed_young_bytes;
}

size_t gc_heap_sizing_get_min_heap_bytes(const struct gc_heap_sizing *sizing)
{
    return gc_align_down(sizing->fixed_young_bytes, sizing->alignment_bytes) +
           sizing->alignment_bytes;
}

size_t gc_heap_sizing_choose_initial_bytes(const struct gc_heap_sizing *sizing,
                                           size_t default_bytes, size_t max_heap_bytes)
{
    size_t min_bytes = gc_heap_sizing_get_min_heap_bytes(sizing);
    return min_bytes > default_bytes ? GC_MIN(2 * min_bytes, max_heap_bytes) : default_bytes;
}

size_t gc_heap_sizing_choose_region_bytes(size_t min_region_bytes, size_t max_heap_bytes)
{
    size_t region_bytes = min_region_bytes;
    while (region_bytes * TARGET_REGION_COUNT < max_heap_bytes)
        region_bytes *= 2;
    return region_bytes;
}

bool gc_heap_sizing_should_use_remainder(size_t remainder_bytes, size_t max_heap_bytes)
{
    return remainder_bytes * 100 >= max_heap_bytes * MIN_REMAINDER_PERCENT;
}
