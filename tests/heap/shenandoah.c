/* Shenandoah's cycle and its fallbacks. */
#include "fixture.h"

#include <shenandoah.h>

static void run_cycle(void)
{
    uint64_t expected_count = get_stats().collections[GC_CONCURRENT] + 1;
    gc_director_request_cycle(&((struct shenandoah *)test_heap->collector)->director,
                              SHENANDOAH_REQUEST_CYCLE);
    wait_for_collections(GC_CONCURRENT, expected_count);
}

TEST(cycle_evacuates_sparse_regions_concurrently)
{
    open_heap("-Xms64m", "-Xmx64m");
    gc_root table = push_table(self, 400000);
    retain_every_nth_entry(self, table, 4);
    run_cycle();
    assert_true(get_counter(GC_MOVED_CONCURRENTLY) > 2 * GC_MIB);
    assert_int_equal(get_counter(GC_MOVED_IN_PAUSES), 0);
    assert_true(get_stats().used_bytes < 5 * GC_MIB);
    assert_true(is_table(self, table));
    static const char *const STEP_NAMES[] = {"Pause Init Mark", "Pause Final Mark",
                                             "Concurrent evacuation", "Pause Init Update Refs",
                                             "Pause Final Update Refs"};
    for (size_t i = 0; i < sizeof STEP_NAMES / sizeof *STEP_NAMES; i++)
        assert_int_equal(count_events(STEP_NAMES[i]), 1);
}

TEST(empty_regions_are_reclaimed_without_evacuation)
{
    open_heap("-Xms64m", "-Xmx64m");
    allocate_garbage(self, 8 * GC_MIB);
    run_cycle();
    assert_int_equal(get_stats().used_bytes, 0);
    assert_true(get_counter("regions_freed_at_once") >= 32);
    assert_int_equal(count_events("Concurrent evacuation"), 0);
}

TEST(mutator_that_allocates_faster_than_cycle_is_paced)
{
    open_heap("-Xms32m", "-Xmx32m");
    gc_root list = push_list(self, 1000000);
    allocate_until_event("Pacing");
    assert_true(is_list(self, gc_root_get(list), 1000000));
}

TEST(cycle_degenerates_without_pacing)
{
    open_heap("-Xms32m", "-Xmx32m", "-XX:-ShenandoahPacing");
    gc_root list = push_list(self, 1000000);
    allocate_until_event("Pause Degenerated GC");
    assert_int_equal(count_events("Pacing"), 0);
    assert_true(is_list(self, gc_root_get(list), 1000000));
}

TEST(garbage_in_dense_regions_needs_full_collection)
{
    enum { ENTRY_COUNT = 480000 };
    open_heap("-Xms16m", "-Xmx16m");
    gc_root table = push_table(self, ENTRY_COUNT);
    for (size_t i = 1; i < ENTRY_COUNT; i += 5)
        gc_store(self, gc_element(gc_root_get(table), i), GC_NULL);
    uint64_t full_count = count_events("Pause Full");
    uint64_t degenerated_count = get_counter("degenerated_collections");
    assert_false(gc_is_null(gc_new_bytes(self, 4 * GC_MIB, 0)));
    assert_true(get_counter("degenerated_collections") > degenerated_count);
    assert_true(count_events("Pause Full") > full_count);
    assert_true(is_table(self, table));
}

GROUP("shenandoah", CASE(cycle_evacuates_sparse_regions_concurrently),
      CASE(empty_regions_are_reclaimed_without_evacuation),
      CASE(mutator_that_allocates_faster_than_cycle_is_paced),
      CASE(cycle_degenerates_without_pacing), CASE(garbage_in_dense_regions_needs_full_collection))
