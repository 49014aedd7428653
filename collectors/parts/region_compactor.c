#include "region_compactor.h"

#include <stdlib.h>

/* The runs of the new layout, in order and with no gap. */
struct packed_layout {
    const struct gc_regions *regions;
    struct packed_run {
        uintptr_t start;
        size_t bytes;
        bool is_humongous;
    } * runs, *open_run; /* it receives small objects, even from above a humongous run */
    size_t run_count;
    uintptr_t end;
};

/* The objects already fit their current regions, so packing them in order never raises an
 * address. */
static uintptr_t choose_packed_address(void *data, uintptr_t from, size_t bytes)
{
    struct packed_layout *layout = data;
    bool is_humongous =
        gc_regions_find_by_address(layout->regions, from)->kind == GC_REGION_HUMONGOUS;
    struct packed_run *run = layout->open_run;
    if (is_humongous || !run || run->bytes + bytes > layout->regions->bytes) {
        run = &layout->runs[layout->run_count++];
        *run = (struct packed_run){layout->end, 0, is_humongous};
        layout->end += gc_align_up(bytes, layout->regions->bytes);
        if (!is_humongous)
            layout->open_run = run;
    }
    run->bytes += bytes;
    return run->start + run->bytes - bytes;
}

size_t gc_compact_regions(struct gc_compactor *compactor, struct gc_regions *regions)
{
    struct packed_layout layout = {regions, gc_native_new(regions->count, sizeof *layout.runs),
                                   .end = GC_HEAP_START};
    gc_mark_heap(&compactor->marker);
    size_t live_bytes = gc_compact_heap(compactor, choose_packed_address, &layout);

    GC_EACH_REGION (region, regions) {
        if (gc_region_has_objects(region)) {
            struct gc_span used = gc_bump_used(&region->space);
            gc_discard(regions->heap, (struct gc_span){GC_MAX(used.start, layout.end), used.end});
            region->space.top = used.start;
            gc_regions_release_run(regions, region);
        }
    }
    for (const struct packed_run *run = layout.runs; run < layout.runs + layout.run_count; run++) {
        struct gc_region *region = gc_regions_allocate_lowest_run(
            regions, run->bytes, run->is_humongous ? GC_REGION_HUMONGOUS : GC_REGION_OLD, 0);
        GC_ASSERT(region && region->space.start == run->start);
        region->space.top += run->bytes;
    }
    GC_ASSERT_SLOW(gc_regions_check_table(regions) == NULL);
    free(layout.runs);
    return live_bytes;
}
