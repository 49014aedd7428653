/* A heap divided into about 2048 equal regions, and their allocator. Any running thread may
 * allocate and release regions. The collector synchronises all other access to a region. */
#ifndef GCLAB_PARTS_REGIONS_H
#define GCLAB_PARTS_REGIONS_H

#include "bump.h"
#include "region_barrier.h"

#include <policies/heap_growth.h>

enum gc_region_kind {
    GC_REGION_FREE,
    GC_REGION_EDEN,
    GC_REGION_SURVIVOR,
    GC_REGION_OLD,
    GC_REGION_HUMONGOUS, /* holds one object */
    GC_REGION_TAIL,      /* continues a run of regions, which its first region describes */
};

struct gc_region {
    struct gc_bump space; /* of the whole run */
    _Atomic enum gc_region_kind kind;
    uint32_t head;     /* the index of the run's first region */
    size_t live_bytes; /* from the last marking */
};

struct gc_regions {
    gc_heap *heap;
    unsigned shift;
    size_t bytes;     /* of one region */
    size_t max_count; /* at -Xmx */
    struct gc_region *table;
    pthread_mutex_t lock;
    _Atomic size_t count, used_count;
    size_t lowest_free_index; /* no free region is below it */
};

/* Sets the default of the collector's region size flag, checks its value, and aligns -Xms and -Xmx
 * to it. */
bool gc_regions_configure(struct gc_settings *settings, const struct gc_flag *size_flag,
                          struct gc_error *error);

#define GC_REGION_SIZE_FLAG(flag_name)                                                             \
    {                                                                                              \
        .name = (flag_name), .kind = GC_FLAG_SIZE, .min = 1 << GC_TILE_SHIFT, .max = 512 * GC_MIB, \
        .derived = "1/2048 of the heap", .help = "the size of a region, a power of two"            \
    }

void gc_regions_init(struct gc_regions *regions, gc_heap *heap, size_t region_bytes);
void gc_regions_destroy(struct gc_regions *regions);

#define GC_EACH_REGION(region, regions)                  \
    for (struct gc_region * (region) = (regions)->table; \
         (region) < (regions)->table + (regions)->count; (region)++)

GC_INLINE size_t gc_regions_get_index(const struct gc_regions *regions,
                                      const struct gc_region *region)
{
    return (size_t)(region - regions->table);
}

GC_INLINE struct gc_region *gc_regions_find_by_address(const struct gc_regions *regions,
                                                       uintptr_t address)
{
    return &regions->table[regions->table[gc_table_get_index(address, regions->shift)].head];
}

GC_INLINE void gc_regions_append_index(const struct gc_regions *regions, struct gc_list *list,
                                       const struct gc_region *region)
{
    gc_list_add(list, (uint32_t)gc_regions_get_index(regions, region));
}

GC_INLINE struct gc_span gc_region_get_span(const struct gc_region *region)
{
    return (struct gc_span){region->space.start, region->space.end};
}

GC_INLINE bool gc_region_has_objects(const struct gc_region *region)
{
    return region->kind != GC_REGION_FREE && region->kind != GC_REGION_TAIL;
}

GC_INLINE unsigned gc_region_get_traits(const struct gc_region *region)
{
    return gc_get_object_traits(gc_ref_at(region->space.start));
}

void gc_region_change_traits(const struct gc_region *region, unsigned removed_traits,
                             unsigned added_traits);

GC_INLINE bool gc_is_humongous(const struct gc_regions *regions, size_t bytes)
{
    return bytes > regions->bytes / 2;
}

GC_INLINE size_t gc_regions_count_required(const struct gc_regions *regions, size_t bytes)
{
    return gc_align_up(bytes, regions->bytes) >> regions->shift;
}

GC_INLINE size_t gc_regions_get_used_bytes(const struct gc_regions *regions)
{
    return regions->used_count * regions->bytes;
}

/* Counts only committed regions. */
GC_INLINE size_t gc_regions_get_free_count(const struct gc_regions *regions)
{
    size_t used_count = regions->used_count;
    return regions->count - used_count;
}

/* Returns a run of regions of at least `bytes`, or NULL, and grows the heap if necessary. Single
 * regions come from the bottom of the heap and longer runs from the top, which limits
 * fragmentation. */
struct gc_region *gc_regions_allocate_run(struct gc_regions *regions, size_t bytes,
                                          enum gc_region_kind kind, unsigned traits);

/* As gc_regions_allocate_run(), but from the bottom of the heap for any length. */
struct gc_region *gc_regions_allocate_lowest_run(struct gc_regions *regions, size_t bytes,
                                                 enum gc_region_kind kind, unsigned traits);

/* Allocates a run for one object of `bytes`, and returns the object's span, or GC_NO_SPAN. */
struct gc_span gc_regions_allocate_humongous(struct gc_regions *regions, size_t bytes,
                                             unsigned traits);

/* The last resort before an out-of-memory error, since in a heap of few regions the unused end of
 * one is much of the heap. Returns the non-humongous region with the most unused bytes, if they
 * are worth using and at least `min_bytes`; otherwise NULL. No thread may be opening a region. */
struct gc_region *gc_regions_find_remainder(const struct gc_regions *regions, size_t min_bytes);

void gc_regions_release_run(struct gc_regions *regions, struct gc_region *region);

/* Sets the snapshot's `trait` on the region, and resets its `live_bytes`. */
void gc_region_add_to_snapshot(struct gc_region *region, unsigned trait);

/* Grows the heap to `bytes`, or as far as -Xmx allows. */
void gc_regions_grow(struct gc_regions *regions, size_t bytes);

/* After a collection that the program did not request: gc_sizing_sample_pause_time(), and then the
 * growth that `policy` chooses. */
void gc_regions_grow_for_pause_time(struct gc_regions *regions,
                                    struct gc_heap_growth_policy *policy);

/* Sorts region indices by ascending live fraction, to a precision of 1/63, in linear time. */
void gc_regions_sort_by_liveness(const struct gc_regions *regions, struct gc_list *indices);

/* For gc_guide.visit_spaces. Consecutive free regions are reported once, with empty spans. */
void gc_regions_visit_spaces(
    const struct gc_regions *regions,
    struct gc_description (*describe_region)(const struct gc_region *region),
    gc_space_visitor *visit, void *data);

/* For the verifier. */
const char *gc_regions_check_object(const struct gc_regions *regions, struct gc_span extent);
const char *gc_regions_check_table(const struct gc_regions *regions);

/* The region from which all threads currently allocate one kind of object. A zeroed one has no
 * region yet. */
struct gc_open_region {
    _Atomic(struct gc_region *) region;
    gc_spinlock lock; /* held only while `region` is replaced */
};

typedef struct gc_region *gc_region_opener(void *data);

struct gc_span gc_open_region_allocate(struct gc_open_region *open, struct gc_request request,
                                       gc_region_opener *open_next, void *data);

#endif
