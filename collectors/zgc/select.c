/* Selecting the relocation set, on the director after marking. Each page of the snapshot is freed,
 * given a forwarding table, or left in place with its next age. */
#include "forwarding.h"
#include "zgc.h"

struct selection_modes {
    enum zgc_relocation_mode relocation;
    enum zgc_promotion_mode promotion;
};

static enum zgc_relocation_mode get_relocation_mode(unsigned requests)
{
    if (requests & ZGC_REQUEST_DEFRAGMENT)
        return ZGC_RELOCATE_ALL_PAGES;
    return requests & ZGC_REQUEST_EXHAUSTIVE ? ZGC_RELOCATE_DENSE_PAGES : ZGC_RELOCATE_SPARSE_PAGES;
}

static enum zgc_promotion_mode choose_promotion_mode(const struct zgc *zgc)
{
    if (zgc->current_generation == ZGC_OLD || zgc->must_promote_all)
        return ZGC_PROMOTE_ALL_PAGES;
    const struct zgc_generation_state *young = &zgc->generations[ZGC_YOUNG];
    struct zgc_young_survival survival = {.heap_bytes = zgc->regions.count * zgc->regions.bytes,
                                          .live_bytes = young->live_bytes,
                                          .has_stalled_mutator = zgc->stalled_count != 0};
    for (size_t i = 0; i < young->snapshot.count; i++)
        survival.used_bytes +=
            gc_bump_used_bytes(&zgc->regions.table[young->snapshot.items[i]].space);
    return zgc_policy_choose_promotion_mode(survival);
}

/* Installs `forwarding` in each region of `page`, or removes the table if it is NULL. */
static void set_forwarding(struct zgc *zgc, enum zgc_generation generation, struct gc_span page,
                           struct zgc_forwarding *forwarding)
{
    for (uintptr_t address = page.start; address < page.end; address += zgc->regions.bytes) {
        struct zgc_page *entry = zgc_get_object_page(zgc, gc_ref_at(address));
        GC_ASSERT(!entry->forwarding[generation] != !forwarding);
        entry->forwarding[generation] = forwarding;
    }
}

static enum zgc_size_class get_size_class(const struct zgc *zgc, const struct gc_region *region)
{
    if (region->kind == GC_REGION_HUMONGOUS)
        return ZGC_LARGE;
    return gc_bump_capacity(&region->space) > zgc->regions.bytes ? ZGC_MEDIUM : ZGC_SMALL;
}

/* The table can be installed before the pause: until the remap bits flip, no live reference has a
 * colour for which a barrier looks it up. */
static void add_to_relocation_set(struct zgc *zgc, struct gc_region *region, unsigned next_age)
{
    struct zgc_forwarding *forwarding = zgc_forwarding_new(zgc->heap, &zgc->marks, region);
    forwarding->generation = zgc->current_generation;
    forwarding->target_age = next_age;
    forwarding->size_class = get_size_class(zgc, region);
    set_forwarding(zgc, zgc->current_generation, forwarding->page, forwarding);
    gc_regions_append_index(&zgc->regions,
                            &zgc->generations[zgc->current_generation].relocation_set, region);
}

/* Returns true if the objects of the page are promoted, whether by relocation or in place. */
static bool classify_page(struct zgc *zgc, struct selection_modes modes, struct gc_region *region)
{
    unsigned snapshot_trait = zgc->generations[zgc->current_generation].satb.trait;
    unsigned age = zgc_get_page(zgc, region)->age;
    GC_ASSERT(gc_region_get_traits(region) & snapshot_trait);
    GC_ASSERT((age == ZGC_OLD_AGE) == (zgc->current_generation == ZGC_OLD));
    GC_ASSERT(region->live_bytes <= gc_bump_used_bytes(&region->space));
    struct zgc_page_liveness liveness = {.live_bytes = region->live_bytes,
                                         .capacity_bytes = gc_bump_capacity(&region->space),
                                         .is_large = region->kind == GC_REGION_HUMONGOUS};
    bool is_relocated = zgc_policy_should_relocate(modes.relocation, liveness);
    unsigned next_age = zgc_policy_should_promote(&zgc->policy, modes.promotion, age, is_relocated)
                            ? ZGC_OLD_AGE
                            : age + 1;
    bool is_promoted = age != ZGC_OLD_AGE && next_age == ZGC_OLD_AGE;

    gc_region_change_traits(region, snapshot_trait, 0);
    if (is_relocated)
        add_to_relocation_set(zgc, region, next_age);
    else if (age != ZGC_OLD_AGE)
        zgc_set_page_age(zgc, region, next_age);
    /* A page that is promoted in place keeps its marks until its slots are remembered. */
    if (is_promoted && !is_relocated)
        gc_regions_append_index(&zgc->regions, &zgc->promoted_in_place, region);
    else
        gc_marks_clear_span(&zgc->marks, gc_region_get_span(region));
    return is_promoted;
}

/* Also removes them from `pages`. */
static void release_empty_pages(struct zgc *zgc, struct gc_list *pages)
{
    size_t live_count = 0;
    for (size_t i = 0; i < pages->count; i++) {
        struct gc_region *region = &zgc->regions.table[pages->items[i]];
        if (region->live_bytes)
            pages->items[live_count++] = pages->items[i];
        else
            zgc_release_page(zgc, region);
    }
    pages->count = live_count;
}

void zgc_select_relocation_set(struct zgc *zgc)
{
    struct zgc_generation_state *generation = &zgc->generations[zgc->current_generation];
    struct gc_list *pages = &generation->snapshot;
    GC_ASSERT(generation->relocation_set.count == 0 && zgc->promoted_in_place.count == 0);
    struct selection_modes modes = {get_relocation_mode(zgc->active_requests),
                                    choose_promotion_mode(zgc)};
    release_empty_pages(zgc, pages); /* first, because a mutator may be stalled */
    size_t promoted_bytes = 0;
    for (size_t i = 0; i < pages->count; i++) {
        struct gc_region *region = &zgc->regions.table[pages->items[i]];
        if (classify_page(zgc, modes, region))
            promoted_bytes += region->live_bytes;
    }
    gc_count(zgc->heap, GC_PROMOTED_BYTES, promoted_bytes);
    pages->count = 0;
    if (modes.relocation != ZGC_RELOCATE_ALL_PAGES) /* defragmenting needs address order */
        gc_regions_sort_by_liveness(&zgc->regions, &generation->relocation_set);
}

void zgc_free_forwarding_tables(struct zgc *zgc, enum zgc_generation generation)
{
    GC_ASSERT(!zgc->is_relocating);
    struct gc_list *pages = &zgc->generations[generation].relocation_set;
    for (size_t i = 0; i < pages->count; i++) {
        struct zgc_forwarding *forwarding = zgc->pages[pages->items[i]].forwarding[generation];
        set_forwarding(zgc, generation, forwarding->page, NULL);
        zgc_forwarding_free(zgc->heap, forwarding);
    }
    pages->count = 0;
}
