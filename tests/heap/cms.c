/* The behaviour that is specific to CMS: a non-moving old generation, fragmentation, and the
 * fallback. */
#include "fixture.h"

#include <cms.h>

#define ONLY_ON_REQUEST \
    "-XX:+UseCMSInitiatingOccupancyOnly", "-XX:CMSInitiatingOccupancyFraction=100"

static struct cms *get_cms(void)
{
    return test_heap->collector;
}

static void run_cycle(void)
{
    uint64_t target_count = get_stats().collections[GC_CONCURRENT] + 1;
    cms_request_cycle(get_cms());
    wait_for_collections(GC_CONCURRENT, target_count);
}

static void promote_garbage(size_t bytes)
{
    gc_root list = push_list(self, bytes / gc_type_bytes(&CELL));
    allocate_until_young_collections(1);
    gc_root_pop(self, list);
}

TEST(old_addresses_survive_cycles_that_reclaim_the_space_around_them)
{
    open_heap("-Xms16m", "-Xmx16m", "-XX:MaxTenuringThreshold=0", ONLY_ON_REQUEST);
    promote_garbage(GC_MIB);
    gc_root live_list = push_list(self, 100);
    allocate_until_young_collections(1);
    gc_ref address = gc_root_get(live_list);
    for (unsigned i = 0; i < 10; i++) {
        promote_garbage(4 * GC_MIB);
        run_cycle();
        assert_in_range(get_cms()->space.used_bytes, 1, 4 * GC_KIB);
    }
    assert_true(gc_same(gc_root_get(live_list), address));
    assert_true(is_list(self, address, 100));
    assert_int_equal(get_stats().collections[GC_FULL], 0);

    static const char *const PHASES[] = {"Pause Initial Mark",  "Concurrent Mark",
                                         "Concurrent Preclean", "Pause Remark",
                                         "Concurrent Sweep",    "Concurrent Reset"};
    for (size_t i = 0; i < sizeof PHASES / sizeof *PHASES; i++)
        assert_int_equal(count_events(PHASES[i]), 10);
}

/* Leaves every fourth cell live in the old generation, with a free block after each. */
static gc_root fragment_old_generation(void)
{
    gc_root table = push_table(self, 8 * GC_MIB / gc_type_bytes(&CELL));
    gc_collect(self);
    retain_every_nth_entry(self, table, 4);
    run_cycle();
    return table;
}

TEST(fragmentation_is_reported_and_forces_a_compaction)
{
    open_heap("-Xms14m", "-Xmx14m", "-Xmn2m", ONLY_ON_REQUEST);
    gc_root table = fragment_old_generation();
    assert_true(get_stats().free_bytes > 7 * GC_MIB);
    assert_true(get_stats().largest_free_bytes < 3 * GC_MIB);
    uint64_t full_collections = get_stats().collections[GC_FULL];
    assert_false(gc_is_null(gc_new_bytes(self, 4 * GC_MIB, 0)));
    assert_int_equal(get_stats().collections[GC_FULL], full_collections + 1);
    assert_true(is_table(self, table));
}

TEST(free_blocks_are_reused_by_promotion_and_coalesced_by_the_sweep)
{
    open_heap("-Xms14m", "-Xmx14m", "-Xmn2m", "-XX:MaxTenuringThreshold=0", ONLY_ON_REQUEST);
    gc_root table = fragment_old_generation();
    uint64_t full_collections = get_stats().collections[GC_FULL];
    promote_garbage(5 * GC_MIB);
    assert_int_equal(get_stats().collections[GC_FULL], full_collections);
    assert_true(is_table(self, table));
    gc_root_set(table, GC_NULL);
    run_cycle();
    assert_int_equal(get_stats().largest_free_bytes, 12 * GC_MIB);
}

TEST(objects_are_promoted_during_the_sweep)
{
    open_heap("-Xms64m", "-Xmx64m", "-Xmn64k", "-XX:MaxTenuringThreshold=0",
              "-XX:CMSInitiatingOccupancyFraction=0", "-XX:+StressYield");
    gc_root table = push_table(self, 200000);
    size_t index = 0;
    REPEAT_UNTIL (get_counter("promoted_during_sweep_bytes") > 0, "a promotion during a sweep") {
        replace_table_entry(self, table, index);
        index = (index + 7919) % 200000;
    }
    assert_true(is_table(self, table));
}

TEST(concurrent_mode_failure_triggers_full_gc)
{
    open_heap("-Xms16m", "-Xmx16m", "-XX:CMSInitiatingOccupancyFraction=0");
    gc_root list = push_list(self, 250000);
    REPEAT_UNTIL (get_counter("concurrent_mode_failures") > 0, "a concurrent mode failure")
        gc_new_bytes(self, 4 * GC_MIB, 0);
    assert_true(count_events("Pause Full") > 0);
    assert_true(is_list(self, gc_root_get(list), 250000));
}

TEST(promotion_failure_falls_back_to_compaction)
{
    open_heap("-Xms12m", "-Xmx12m", "-Xmn10m", ONLY_ON_REQUEST);
    gc_root list = push_list(self, 200000);
    allocate_until_young_collections(1);
    assert_int_equal(get_counter("evacuation_failures"), 1);
    assert_int_equal(get_stats().collections[GC_FULL], 1);
    assert_true(is_list(self, gc_root_get(list), 200000));
}

static void check_cycle_starts_within(size_t promoted_mib)
{
    for (size_t i = 0; i < promoted_mib; i++)
        promote_garbage(GC_MIB);
    wait_for_collections(GC_CONCURRENT, 1);
    close_heap(NULL);
}

TEST(a_cycle_starts_by_occupancy_or_by_prediction)
{
    open_heap("-Xms24m", "-Xmx24m", "-Xmn4m", "-XX:MaxTenuringThreshold=0",
              "-XX:+UseCMSInitiatingOccupancyOnly", "-XX:CMSInitiatingOccupancyFraction=70");
    for (size_t i = 0; i < 12; i++)
        promote_garbage(GC_MIB);
    assert_int_equal(count_events("Pause Initial Mark") + get_cms()->director.requests, 0);
    check_cycle_starts_within(3);
    open_heap("-Xms24m", "-Xmx24m", "-Xmn4m", "-XX:MaxTenuringThreshold=0",
              "-XX:CMSInitiatingOccupancyFraction=100");
    check_cycle_starts_within(12);
}

TEST(the_young_generation_is_capped_as_in_hotspot)
{
    open_heap("-Xms1g", "-Xmx1g", "-XX:ParallelGCThreads=2");
    assert_int_equal(get_stats().young_bytes / GC_MIB, 166);
}

GROUP("cms", CASE(the_young_generation_is_capped_as_in_hotspot),
      CASE(old_addresses_survive_cycles_that_reclaim_the_space_around_them),
      CASE(fragmentation_is_reported_and_forces_a_compaction),
      CASE(free_blocks_are_reused_by_promotion_and_coalesced_by_the_sweep),
      CASE(objects_are_promoted_during_the_sweep), CASE(concurrent_mode_failure_triggers_full_gc),
      CASE(promotion_failure_falls_back_to_compaction),
      CASE(a_cycle_starts_by_occupancy_or_by_prediction))
