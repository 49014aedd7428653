/* The sizes of the heap, the young generation, the survivor spaces and regions. Pure functions, for
 * any thread. parts/sizing.h fills the configuration from the flags. */
#ifndef GCLAB_POLICIES_HEAP_SIZING_H
#define GCLAB_POLICIES_HEAP_SIZING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct gc_heap_sizing {
    size_t fixed_young_bytes; /* -Xmn, or 0 */
    uint64_t new_ratio;       /* the old generation's size divided by the young generation's */
    uint64_t survivor_ratio;  /* eden's size divided by that of one survivor space */
    bool is_young_size_fixed; /* by -Xmn or by a NewRatio other than the default */
    size_t alignment_bytes;   /* a power of two; also the minimum size of a generation */
};

size_t gc_heap_sizing_choose_young_bytes(const struct gc_heap_sizing *sizing, size_t heap_bytes);

/* Returns the size of one of the two survivor spaces. */
size_t gc_heap_sizing_choose_survivor_bytes(const struct gc_heap_sizing *sizing,
                                            size_t young_bytes);

/* Returns the size to which the heap should grow after a collection that left `required_bytes`,
 * including any pending allocation. The caller limits it to -Xmx. */
size_t gc_heap_sizing_choose_heap_bytes(const struct gc_heap_sizing *sizing, size_t required_bytes);

/* Returns the smallest heap that holds `fixed_young_bytes` and an old generation. */
size_t gc_heap_sizing_get_min_heap_bytes(const struct gc_heap_sizing *sizing);

/* Returns the value for -Xms: `default_bytes`, unless the young generation does not fit that. */
size_t gc_heap_sizing_choose_initial_bytes(const struct gc_heap_sizing *sizing,
                                           size_t default_bytes, size_t max_heap_bytes);

/* Returns a power of two, as `min_region_bytes` must be. */
size_t gc_heap_sizing_choose_region_bytes(size_t min_region_bytes, size_t max_heap_bytes);

/* No region is free after a compaction, and one has `remainder_bytes` unused at its end. Returns
 * true if mutators should allocate there. With less, the program would do little but collect. */
bool gc_heap_sizing_should_use_remainder(size_t remainder_bytes, size_t max_heap_bytes);

#endif
