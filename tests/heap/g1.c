/* The behaviours that distinguish G1 from the other collectors. */
#include "fixture.h"

#include <g1.h>

#define ALWAYS_MARKING "-XX:InitiatingHeapOccupancyPercent=0", "-XX:-G1UseAdaptiveIHOP"

static struct g1 *get_g1(void)
{
    return test_heap->collector;
}

TEST(heap_has_2048_regions_unless_region_size_is_given)
{
    open_heap("-Xms8m", "-Xmx4g");
    assert_int_equal(get_g1()->regions.max_count, 2048);
    close_heap(NULL);
    open_heap("-Xmx64m", "-XX:G1HeapRegionSize=4m");
    assert_int_equal(get_g1()->regions.max_count, 16);
}

/* `key` is the state of a pseudo-random sequence of indices. */
static void replace_random_entries(gc_root table, size_t *key)
{
    size_t entry_count = gc_length(gc_root_get(table));
    for (unsigned i = 0; i < 10000; i++, *key += 7919)
        replace_table_entry(self, table, *key * (*key % 5 + 1) % entry_count);
    /* The result must not depend on the speed of the cycle relative to the mutator. */
    if (g1_is_cycle_active(get_g1()))
        wait_for_collections(GC_CONCURRENT, get_stats().collections[GC_CONCURRENT] + 1);
}

TEST(old_space_is_reclaimed_without_full_collection)
{
    open_heap("-Xms48m", "-Xmx48m", "-XX:MaxTenuringThreshold=0");
    gc_root table = push_table(self, 200000);
    size_t key = 0;
    /* Each increment has its own timeout, because the total takes a minute under ThreadSanitizer.
     */
    for (uint64_t goal_mib = 10; goal_mib <= 150; goal_mib += 10) {
        REPEAT_UNTIL (get_counter("promoted_bytes") >= goal_mib * GC_MIB, "10 MiB of promotion")
            replace_random_entries(table, &key);
    }
    REPEAT_UNTIL (get_stats().collections[GC_MIXED], "a mixed collection")
        replace_random_entries(table, &key);
    assert_int_equal(get_stats().collections[GC_FULL], 0);
    assert_true(is_table(self, table));
    static const char *const PAUSE_NAMES[] = {
        "Pause Young (Normal)", "Pause Young (Concurrent Start)", "Pause Remark",
        "Pause Cleanup",        "Pause Young (Prepare Mixed)",    "Pause Young (Mixed)"};
    for (size_t i = 0; i < sizeof PAUSE_NAMES / sizeof *PAUSE_NAMES; i++)
        assert_true(count_events(PAUSE_NAMES[i]) > 0);
}

TEST(eden_of_large_survivors_is_tenured_in_place)
{
    enum { ENTRY_COUNT = 40000, PAYLOAD_BYTES = 1000 };
    open_heap("-Xms64m", "-Xmx64m", "-Xmn2m", "-XX:+VerifyAfterGC", "-XX:+ZapUnusedHeapArea");
    gc_root table = gc_root_push(self, gc_new_array(self, ENTRY_COUNT));
    for (size_t i = 0; i < ENTRY_COUNT; i++) {
        new_cell(self, GC_NULL, 0); /* garbage, to be scrubbed */
        gc_ref cell = new_cell(self, gc_new_bytes(self, PAYLOAD_BYTES, (uint8_t)i), i);
        gc_store(self, gc_element(gc_root_get(table), i), cell);
    }
    assert_true(get_counter("regions_tenured_in_place") > 0);
    assert_true(get_counter("copied_bytes") < (uint64_t)ENTRY_COUNT * PAYLOAD_BYTES / 2);
    allocate_until_young_collections(3);
    uint64_t tenured_count = get_counter("regions_tenured_in_place");
    allocate_until_young_collections(3);
    assert_int_equal(get_counter("regions_tenured_in_place"), tenured_count);
    assert_true(is_table(self, table));
    for (size_t i = 0; i < ENTRY_COUNT; i++) {
        gc_ref cell = gc_load(self, gc_element(gc_root_get(table), i));
        const uint8_t *payload = gc_bytes(gc_load(self, gc_field(cell, NEXT)));
        assert_int_equal(payload[PAYLOAD_BYTES - 1], (uint8_t)i);
    }
}

TEST(mixed_collections_evacuate_emptiest_regions_first)
{
    enum { ENTRY_COUNT = 400000 };
    open_heap("-Xms64m", "-Xmx64m", ALWAYS_MARKING);
    gc_root table = push_table(self, ENTRY_COUNT);
    gc_collect(self);
    for (size_t i = 1; i < ENTRY_COUNT; i++) /* the fraction of garbage rises with the index */
        if (i % 16 < i * 16 / ENTRY_COUNT)
            gc_store(self, gc_element(gc_root_get(table), i), GC_NULL);
    allocate_until_event("Pause Young (Prepare Mixed)");
    const struct gc_regions *regions = &get_g1()->regions;
    const struct gc_list *candidates = &get_g1()->candidates;
    assert_true(candidates->count > 10);
    for (size_t i = 1; i < candidates->count; i++)
        assert_true(regions->table[candidates->items[i - 1]].live_bytes <=
                    regions->table[candidates->items[i]].live_bytes + regions->bytes / 32);
    const struct gc_region *emptiest_region = &regions->table[candidates->items[0]];
    uint64_t moved_bytes = get_counter(GC_MOVED_BYTES);
    uint64_t promoted_bytes = get_counter(GC_PROMOTED_BYTES);
    allocate_until_event("Pause Young (Mixed)");
    assert_int_equal(emptiest_region->live_bytes, 0);
    assert_true(get_counter(GC_MOVED_BYTES) > moved_bytes);
    assert_int_equal(get_counter(GC_PROMOTED_BYTES), promoted_bytes); /* they were old already */
    assert_true(is_table(self, table));
}

/* Every allocated object survives. */
static size_t measure_young_bytes(const char *pause_goal_flag)
{
    open_heap("-Xms512m", "-Xmx512m", pause_goal_flag);
    push_list(self, 100 * GC_MIB / gc_type_bytes(&CELL));
    size_t young_bytes = get_stats().young_bytes;
    close_heap(NULL);
    return young_bytes;
}

TEST(lower_pause_goal_shrinks_collection_set)
{
    assert_true(4 * measure_young_bytes("-XX:MaxGCPauseMillis=1") <
                measure_young_bytes("-XX:MaxGCPauseMillis=60000"));
}

TEST(fixed_young_size_is_applied_with_warning)
{
    open_heap("-Xms64m", "-Xmx64m", "-Xmn12m");
    allocate_until_young_collections(5);
    assert_int_equal(get_stats().young_bytes, 12 * GC_MIB);
    assert_non_null(strstr(test_heap->settings.warning, "pause goal"));
}

TEST(young_collection_reclaims_only_dead_humongous_objects)
{
    open_heap("-Xms64m", "-Xmx64m", "-XX:InitiatingHeapOccupancyPercent=100");
    gc_root holder = push_list(self, 1);
    gc_collect(self);
    gc_ref live_array = gc_new_bytes(self, GC_MIB, 7);
    gc_store(self, gc_field(gc_root_get(holder), OTHER), live_array);
    gc_root weak = gc_root_push(self, gc_new_weak(self, gc_new_bytes(self, GC_MIB, 8)));
    for (unsigned i = 0; i < 200; i++)
        assert_false(gc_is_null(gc_new_bytes(self, GC_MIB, 9)));
    assert_true(get_counter("eagerly_reclaimed_objects") > 150);
    assert_int_equal(get_stats().collections[GC_CONCURRENT] + get_stats().collections[GC_FULL], 1);
    assert_true(gc_is_null(gc_weak_get(self, gc_root_get(weak))));
    assert_int_equal(*(uint8_t *)gc_bytes(gc_load(self, gc_field(gc_root_get(holder), OTHER))), 7);
}

TEST(remembered_sets_are_refined_concurrently_and_bounded)
{
    enum { SLOT_COUNT = 1000000 };
    open_heap("-Xms64m", "-Xmx64m", "-XX:InitiatingHeapOccupancyPercent=100");
    const struct gc_regions *regions = &get_g1()->regions;
    gc_root array = gc_root_push(self, gc_new_array(self, SLOT_COUNT));
    gc_root target = gc_root_push(self, gc_new_bytes(self, GC_MIB, 0));
    const struct gc_region *target_region =
        gc_regions_find_by_address(regions, gc_address(gc_root_get(target)));
    const struct g1_remembered_set *set =
        &g1_get_region_data(get_g1(), target_region)->remembered_set;
    REPEAT_UNTIL (get_counter("concurrently_refined_cards") && set->deck_bitmap,
                  "concurrent refinement and a coarsened remembered set") {
        for (size_t i = 0; i < SLOT_COUNT; i += 100)
            gc_store(self, gc_element(gc_root_get(array), i), gc_root_get(target));
        allocate_garbage(self, 4 * GC_MIB);
    }
    assert_true(g1_remembered_set_get_bytes(set, regions) <= regions->bytes / 64);
    gc_verify(self);
}

TEST(evacuation_failure_retains_objects_without_full_collection)
{
    open_heap("-Xms64m", "-Xmx64m", "-XX:StressFailureInterval=2", "-XX:+VerifyAfterGC");
    gc_root tree = gc_root_push(self, new_tree(self, 16));
    REPEAT_UNTIL (get_counter("evacuation_failures"), "an evacuation failure")
        gc_root_set(tree, new_tree(self, 16));
    allocate_until_young_collections(2);
    assert_true(is_tree(self, gc_root_get(tree), 16));
    assert_int_equal(get_stats().collections[GC_FULL], 0);
}

TEST(exhausted_heap_triggers_full_collection)
{
    open_heap("-Xms16m", "-Xmx16m", "-XX:InitiatingHeapOccupancyPercent=100",
              "-XX:-G1UseAdaptiveIHOP", "-XX:MaxTenuringThreshold=0");
    for (unsigned i = 0; i < 12; i++)
        assert_true(is_tree(self, new_tree(self, 17), 17));
    assert_true(get_stats().collections[GC_FULL] > 0);
}

GROUP("g1", CASE(heap_has_2048_regions_unless_region_size_is_given),
      CASE(old_space_is_reclaimed_without_full_collection),
      CASE(eden_of_large_survivors_is_tenured_in_place),
      CASE(mixed_collections_evacuate_emptiest_regions_first),
      CASE(lower_pause_goal_shrinks_collection_set), CASE(fixed_young_size_is_applied_with_warning),
      CASE(young_collection_reclaims_only_dead_humongous_objects),
      CASE(remembered_sets_are_refined_concurrently_and_bounded),
      CASE(evacuation_failure_retains_objects_without_full_collection),
      CASE(exhausted_heap_triggers_full_collection))
