#include "regions.h"

#include "sizing.h"

#include <stdlib.h>

_Static_assert(!GC_RAW_REFS, "traits are indexed by compressed references");

uint8_t gc_traits[GC_TILES];

bool gc_regions_configure(struct gc_settings *settings, const struct gc_flag *size_flag,
                          struct gc_error *error)
{
    enum { MIN_REGION_COUNT = 4 };
    uint64_t limit_bytes = gc_flag_get_value(settings, &GC_XMX);
    gc_flag_set_default(settings, size_flag,
                        gc_heap_sizing_choose_region_bytes(size_flag->min, limit_bytes));
    uint64_t bytes = gc_flag_get_value(settings, size_flag);
    if (bytes & (bytes - 1) || bytes * MIN_REGION_COUNT > limit_bytes)
        return gc_fail(
            error, "%s: a region must be a power of two, and at most a quarter of the heap of %s",
            gc_flag_format_value(size_flag, bytes).text, gc_size_format(limit_bytes).text);
    gc_settings_align_heap(settings, bytes);
    return true;
}

static struct gc_span get_run_span(const struct gc_regions *regions, size_t first_index,
                                   size_t count)
{
    return (struct gc_span){gc_table_get_address(first_index, regions->shift),
                            gc_table_get_address(first_index + count, regions->shift)};
}

static void init_run(struct gc_regions *regions, size_t first_index, size_t count,
                     enum gc_region_kind kind)
{
    for (size_t i = first_index; i < first_index + count; i++) {
        bool is_tail = i != first_index && kind != GC_REGION_FREE;
        struct gc_region *region = &regions->table[i];
        GC_ASSERT_SLOW(kind == GC_REGION_FREE || region->kind == GC_REGION_FREE);
        gc_bump_reset(&region->space,
                      get_run_span(regions, i, is_tail || kind == GC_REGION_FREE ? 1 : count));
        region->head = (uint32_t)(is_tail ? first_index : i);
        region->live_bytes = 0;
        region->kind = is_tail ? GC_REGION_TAIL : kind;
    }
}

static void grow_heap(struct gc_regions *regions, size_t bytes)
{
    regions->count =
        gc_memory_grow(regions->heap, gc_align_up(bytes, regions->bytes)) >> regions->shift;
}

void gc_regions_grow(struct gc_regions *regions, size_t bytes)
{
    pthread_mutex_lock(&regions->lock);
    grow_heap(regions, bytes);
    pthread_mutex_unlock(&regions->lock);
}

void gc_regions_grow_for_pause_time(struct gc_regions *regions,
                                    struct gc_heap_growth_policy *policy)
{
    gc_sizing_sample_pause_time(regions->heap, policy);
    gc_regions_grow(regions,
                    gc_heap_growth_choose_heap_bytes(policy, regions->count * regions->bytes));
}

void gc_regions_init(struct gc_regions *regions, gc_heap *heap, size_t region_bytes)
{
    regions->heap = heap;
    regions->bytes = region_bytes;
    regions->shift = (unsigned)__builtin_ctzll(region_bytes);
    regions->max_count = heap->memory.limit_bytes >> regions->shift;
    regions->table = gc_table_new(heap, regions->shift, sizeof *regions->table);
    pthread_mutex_init(&regions->lock, NULL);
    init_run(regions, 0, regions->max_count, GC_REGION_FREE);
    grow_heap(regions, 0);
}

void gc_regions_destroy(struct gc_regions *regions)
{
    GC_EACH_REGION (region, regions)
        gc_region_change_traits(region, UINT8_MAX, 0);
}

/* Relaxed: see gc_get_object_traits(). */
void gc_region_change_traits(const struct gc_region *region, unsigned removed_traits,
                             unsigned added_traits)
{
    uint8_t traits = (uint8_t)((gc_region_get_traits(region) & ~removed_traits) | added_traits);
    for (uintptr_t tile = region->space.start; tile < region->space.end; tile += 1 << GC_TILE_SHIFT)
        __atomic_store_n(&gc_traits[(tile - GC_HEAP_BASE) >> GC_TILE_SHIFT], traits,
                         __ATOMIC_RELAXED);
}

void gc_region_add_to_snapshot(struct gc_region *region, unsigned trait)
{
    GC_ASSERT(gc_region_has_objects(region));
    region->live_bytes = 0;
    gc_region_change_traits(region, 0, trait);
}

/* These two return the first index of a free run of `count` regions. The run may extend beyond the
 * committed regions, or beyond `max_count`. */

static size_t find_lowest_run(struct gc_regions *regions, size_t count)
{
    while (regions->lowest_free_index < regions->max_count &&
           regions->table[regions->lowest_free_index].kind != GC_REGION_FREE)
        regions->lowest_free_index++;
    size_t first_index = regions->lowest_free_index;
    for (size_t i = first_index; i < first_index + count && i < regions->max_count; i++)
        if (regions->table[i].kind != GC_REGION_FREE)
            first_index = i + 1;
    return first_index;
}

static size_t find_highest_run(struct gc_regions *regions, size_t count)
{
    size_t trailing_free_count = 0;
    for (size_t i = regions->count, length = 0; i-- > 0;) {
        length = regions->table[i].kind == GC_REGION_FREE ? length + 1 : 0;
        if (length == count)
            return i;
        if (i + length == regions->count)
            trailing_free_count = length;
    }
    return regions->count - trailing_free_count;
}

static struct gc_region *allocate_regions(struct gc_regions *regions, size_t count, bool is_lowest,
                                          enum gc_region_kind kind, unsigned traits)
{
    GC_ASSERT(count > 0 && kind != GC_REGION_FREE && kind != GC_REGION_TAIL);
    struct gc_region *region = NULL;
    pthread_mutex_lock(&regions->lock);
    size_t first_index =
        is_lowest ? find_lowest_run(regions, count) : find_highest_run(regions, count);
    if (first_index + count > regions->count && first_index + count <= regions->max_count)
        grow_heap(regions, (first_index + count) << regions->shift);
    if (first_index + count <= regions->count) {
        init_run(regions, first_index, count, kind);
        region = &regions->table[first_index];
        gc_region_change_traits(region, UINT8_MAX, traits);
        regions->used_count += count;
        GC_ASSERT(regions->used_count <= regions->count);
    }
    pthread_mutex_unlock(&regions->lock);
    return region;
}

struct gc_region *gc_regions_allocate_run(struct gc_regions *regions, size_t bytes,
                                          enum gc_region_kind kind, unsigned traits)
{
    return allocate_regions(regions, gc_regions_count_required(regions, bytes),
                            bytes <= regions->bytes, kind, traits);
}

struct gc_region *gc_regions_allocate_lowest_run(struct gc_regions *regions, size_t bytes,
                                                 enum gc_region_kind kind, unsigned traits)
{
    return allocate_regions(regions, gc_regions_count_required(regions, bytes), true, kind, traits);
}

struct gc_span gc_regions_allocate_humongous(struct gc_regions *regions, size_t bytes,
                                             unsigned traits)
{
    struct gc_region *region = gc_regions_allocate_run(regions, bytes, GC_REGION_HUMONGOUS, traits);
    return region ? gc_bump_allocate(&region->space, (struct gc_request){bytes, bytes})
                  : GC_NO_SPAN;
}

struct gc_region *gc_regions_find_remainder(const struct gc_regions *regions, size_t min_bytes)
{
    struct gc_region *best_region = NULL;
    size_t best_bytes = 0;
    GC_EACH_REGION (region, regions) {
        size_t unused_bytes = region->space.end - region->space.top;
        if (gc_region_has_objects(region) && region->kind != GC_REGION_HUMONGOUS &&
            unused_bytes > best_bytes) {
            best_region = region;
            best_bytes = unused_bytes;
        }
    }
    bool is_usable =
        best_bytes >= min_bytes &&
        gc_heap_sizing_should_use_remainder(best_bytes, regions->max_count * regions->bytes);
    return is_usable ? best_region : NULL;
}

void gc_regions_release_run(struct gc_regions *regions, struct gc_region *region)
{
    GC_ASSERT(gc_region_has_objects(region));
    size_t first_index = gc_regions_get_index(regions, region);
    size_t count = gc_bump_capacity(&region->space) >> regions->shift;
    gc_discard(regions->heap, gc_bump_used(&region->space));
    pthread_mutex_lock(&regions->lock);
    gc_region_change_traits(region, UINT8_MAX, 0);
    init_run(regions, first_index, count, GC_REGION_FREE);
    regions->lowest_free_index = GC_MIN(regions->lowest_free_index, first_index);
    GC_ASSERT(regions->used_count >= count);
    regions->used_count -= count;
    pthread_mutex_unlock(&regions->lock);
}

enum { LIVENESS_BUCKETS = 64 };

static size_t get_liveness_bucket(const struct gc_region *region)
{
    return region->live_bytes * (LIVENESS_BUCKETS - 1) >>
           (63 - __builtin_clzll(gc_bump_capacity(&region->space)));
}

void gc_regions_sort_by_liveness(const struct gc_regions *regions, struct gc_list *indices)
{
    size_t bucket_offsets[2 * LIVENESS_BUCKETS + 1] = {0};
    for (size_t i = 0; i < indices->count; i++)
        bucket_offsets[get_liveness_bucket(&regions->table[indices->items[i]]) + 1]++;
    for (size_t i = 1; i < (size_t)2 * LIVENESS_BUCKETS; i++)
        bucket_offsets[i] += bucket_offsets[i - 1];
    uint32_t *sorted = gc_native_new(indices->capacity + 1, sizeof *sorted);
    for (size_t i = 0; i < indices->count; i++)
        sorted[bucket_offsets[get_liveness_bucket(&regions->table[indices->items[i]])]++] =
            indices->items[i];
    free(indices->items);
    indices->items = sorted;
}

void gc_regions_visit_spaces(
    const struct gc_regions *regions,
    struct gc_description (*describe_region)(const struct gc_region *region),
    gc_space_visitor *visit, void *data)
{
    char label[sizeof(struct gc_description) + 32];
    for (size_t i = 0, first_free_index = 0; i <= regions->count; i++) {
        if (i < regions->count && regions->table[i].kind == GC_REGION_FREE)
            continue;
        if (first_free_index < i) {
            snprintf(label, sizeof label,
                     first_free_index + 1 == i ? "region %zu (free)" : "regions %zu to %zu (free)",
                     first_free_index, i - 1);
            visit(data, label, GC_NO_SPAN, GC_NO_SPAN);
        }
        first_free_index = i + 1;
        if (i < regions->count && gc_region_has_objects(&regions->table[i])) {
            snprintf(label, sizeof label, "region %zu (%s)", i,
                     describe_region(&regions->table[i]).text);
            visit(data, label, gc_region_get_span(&regions->table[i]),
                  gc_bump_used(&regions->table[i].space));
        }
    }
}

const char *gc_regions_check_object(const struct gc_regions *regions, struct gc_span extent)
{
    const struct gc_region *region = gc_regions_find_by_address(regions, extent.start);
    if (region->kind == GC_REGION_FREE)
        return "the target is in a free region";
    if (region->kind == GC_REGION_HUMONGOUS && extent.start != region->space.start)
        return "the target is inside a humongous object";
    return extent.end <= region->space.top ? NULL : "the target extends past the top of its region";
}

const char *gc_regions_check_table(const struct gc_regions *regions)
{
    size_t used_count = 0;
    GC_EACH_REGION (region, regions) {
        used_count += region->kind != GC_REGION_FREE;
        if (region->kind == GC_REGION_FREE &&
            (gc_region_get_traits(region) ||
             gc_regions_get_index(regions, region) < regions->lowest_free_index))
            return "a free region has traits, or is below lowest_free_index";
    }
    return used_count == regions->used_count ? NULL
                                             : "used_count differs from the number of used regions";
}

struct gc_span gc_open_region_allocate(struct gc_open_region *open, struct gc_request request,
                                       gc_region_opener *open_next, void *data)
{
    for (;;) {
        struct gc_region *region = open->region;
        struct gc_span span = region ? gc_bump_allocate(&region->space, request) : GC_NO_SPAN;
        if (span.start)
            return span;
        gc_spin_lock(&open->lock);
        struct gc_region *next = open->region == region ? open_next(data) : open->region;
        if (next)
            open->region = next;
        gc_spin_unlock(&open->lock);
        if (!next)
            return GC_NO_SPAN;
    }
}
