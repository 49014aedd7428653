/* The invariants that the heap verifier and the assertions check for G1, in a pause. */
#include "g1.h"

const char *g1_check_object(void *self, struct gc_span extent)
{
    struct g1 *g1 = self;
    if (g1_is_dead(g1, gc_ref_at(extent.start)))
        return "the reachable object is unmarked after remark, and will be scrubbed";
    return gc_regions_check_object(&g1->regions, extent);
}

static bool is_remembered(const struct g1 *g1, const struct gc_region *target_region,
                          uintptr_t slot_address)
{
    return gc_card_is_dirty(g1->refinement_tables[0], slot_address) ||
           gc_card_is_dirty(g1->refinement_tables[1], slot_address) ||
           g1_remembered_set_contains(&g1_get_region_data(g1, target_region)->remembered_set,
                                      slot_address);
}

const char *g1_check_slot(void *self, gc_ref holder, gc_slot slot, gc_ref target)
{
    struct g1 *g1 = self;
    uintptr_t slot_address = (uintptr_t)slot.address;
    const struct gc_region *source_region = gc_regions_find_by_address(&g1->regions, slot_address);
    const struct gc_region *target_region =
        gc_regions_find_by_address(&g1->regions, gc_address(target));
    unsigned target_traits = gc_region_get_traits(target_region);
    if (gc_region_get_traits(source_region) & (G1_YOUNG | G1_NEW_HUMONGOUS))
        return NULL;
    if (target_traits & G1_YOUNG && !gc_card_is_dirty(g1_young_cards, slot_address))
        return "the old-to-young reference is on a clean card";
    bool is_rebuild_pending =
        target_region->kind == GC_REGION_OLD && g1_get_region_data(g1, source_region)->rebuild_top;
    if (target_traits & G1_TRACKED && source_region != target_region && !is_rebuild_pending &&
        !is_remembered(g1, target_region, slot_address))
        return "the slot is missing from the remembered set of its target's region";
    return gc_starts_check_slot(g1->starts, holder, slot);
}

const char *g1_check_heap(void *self)
{
    struct g1 *g1 = self;
    const char *violation =
        g1_is_cycle_active(g1) ? NULL : gc_marks_check_clear(&g1->satb.marker.marks, g1->heap);
    return violation ? violation : gc_regions_check_table(&g1->regions);
}

static bool has_valid_traits(const struct g1 *g1, const struct gc_region *region)
{
    unsigned traits = gc_region_get_traits(region);
    if (region->kind == GC_REGION_EDEN || region->kind == GC_REGION_SURVIVOR)
        return traits == G1_YOUNG;
    unsigned allowed_traits = g1_is_cycle_active(g1) ? GC_IN_SNAPSHOT : 0;
    if (region->kind == GC_REGION_HUMONGOUS)
        allowed_traits |= G1_TRACKED | G1_NEW_HUMONGOUS;
    else if (g1->candidates.count)
        allowed_traits |= G1_TRACKED;
    return !(traits & ~allowed_traits);
}

static bool has_valid_data(const struct g1 *g1, const struct gc_region *region)
{
    const struct g1_region_data *data = g1_get_region_data(g1, region);
    bool is_tracked = gc_region_has_objects(region) && gc_region_get_traits(region) & G1_TRACKED;
    return !data->has_evacuation_failure && (!data->rebuild_top || g1->phase == G1_REBUILDING) &&
           (is_tracked || g1_remembered_set_get_bytes(&data->remembered_set, &g1->regions) == 0);
}

bool g1_are_regions_consistent(const struct g1 *g1)
{
    size_t eden_count = 0;
    size_t survivor_count = 0;
    GC_EACH_REGION (region, &g1->regions) {
        if (!has_valid_data(g1, region) ||
            (gc_region_has_objects(region) && !has_valid_traits(g1, region)))
            return false;
        eden_count += region->kind == GC_REGION_EDEN;
        survivor_count += region->kind == GC_REGION_SURVIVOR;
    }
    return eden_count == g1->eden_count && survivor_count == g1->survivor_count;
}
