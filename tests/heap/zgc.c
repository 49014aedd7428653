/* The behaviours that distinguish ZGC from the other collectors. */
#include "fixture.h"

#include <zgc.h>

static struct zgc *get_zgc(void)
{
    return test_heap->collector;
}

static void collect_minor(void)
{
    uint64_t expected_count = get_stats().collections[GC_YOUNG] + 1;
    gc_director_request_cycle(&get_zgc()->director, ZGC_REQUEST_ANY);
    wait_for_collections(GC_YOUNG, expected_count);
}

/* Returns the number of roots that the pauses of a major collection visit, and checks the bytes
 * that they move. Every page is sparse enough to be relocated. */
static uint64_t measure_pause_work(const char *initial_heap_flag, size_t scale)
{
    open_heap(initial_heap_flag, "-Xmx1g");
    for (size_t i = 0; i < 100 * scale; i++) {
        gc_global global;
        assert_true(gc_global_new(self, &global));
        gc_ref cell = new_cell(self, GC_NULL, i);
        gc_store(self, gc_global_slot(self, global), cell);
    }
    gc_root table = push_table(self, 4000 * scale);
    retain_every_nth_entry(self, table, 3);
    gc_root holder = gc_root_push(self, new_cell(self, gc_root_pop(self, table), 0));
    gc_collect(self);
    assert_true(get_counter(GC_MOVED_CONCURRENTLY) >= 1000 * scale * gc_type_bytes(&CELL));
    assert_true(get_counter(GC_MOVED_IN_PAUSES) <=
                3 * (gc_type_bytes(&CELL) + 33 * GC_KIB)); /* the two roots */
    uint64_t root_count = get_counter("visited_roots");
    assert_true(
        is_table(self, gc_root_push(self, gc_load(self, gc_field(gc_root_get(holder), NEXT)))));
    close_heap(NULL);
    return root_count;
}

TEST(pause_work_is_independent_of_live_set_heap_size_and_global_roots)
{
    assert_int_equal(measure_pause_work("-Xms16m", 1), measure_pause_work("-Xms1g", 200));
}

TEST(load_heals_stale_slot_after_relocation)
{
    open_heap("-Xms64m", "-Xmx64m");
    gc_root table = push_table(self, 100000);
    retain_every_nth_entry(self, table, 4);
    collect_minor();
    gc_slot slot = gc_element(gc_root_get(table), 400);
    gc_word stale_word = gc_slot_word(slot);
    assert_true(stale_word & zgc_colours.load_bad);
    /* The page that `stale_word` refers to has been freed, and may have become a relocation target.
     */
    assert_int_not_equal(
        gc_regions_find_by_address(&get_zgc()->regions, gc_address(gc_word_ref(stale_word)))->kind,
        GC_REGION_EDEN);

    gc_ref cell = gc_load(self, slot);
    assert_int_equal(get_cell_number(cell), 400);
    assert_int_equal(gc_slot_word(slot) & zgc_colours.load_bad, 0);
    assert_true(gc_same(gc_slot_read(slot), cell));
}

TEST(minor_collection_finds_young_objects_through_remembered_set)
{
    open_heap("-Xms128m", "-Xmx128m");
    gc_root list = push_list(self, 300000);
    gc_collect(self);
    gc_ref cell = new_cell(self, GC_NULL, 42);
    gc_store(self, gc_field(gc_root_get(list), OTHER), cell);
    for (unsigned age = 0; age <= get_zgc()->policy.tenuring_threshold; age++) {
        assert_int_equal(zgc_get_generation(gc_load(self, gc_field(gc_root_get(list), OTHER))),
                         ZGC_YOUNG);
        uint64_t initial_marked_count = get_counter("concurrently_marked_objects");
        collect_minor();
        assert_int_equal(get_counter("concurrently_marked_objects") - initial_marked_count, 1);
    }
    cell = gc_load(self, gc_field(gc_root_get(list), OTHER));
    assert_int_equal(zgc_get_generation(cell), ZGC_OLD);
    assert_int_equal(get_cell_number(cell), 42);
}

static size_t measure_page_bytes(size_t object_bytes)
{
    return gc_bump_capacity(
        &gc_regions_find_by_address(&get_zgc()->regions,
                                    gc_address(gc_new_bytes(self, object_bytes, 0)))
             ->space);
}

TEST(object_size_selects_small_medium_or_large_page)
{
    open_heap("-Xms4g", "-Xmx4g");
    assert_int_equal(measure_page_bytes(100), 2 * GC_MIB);
    assert_int_equal(measure_page_bytes(2 * GC_MIB), 32 * GC_MIB);
    assert_int_equal(measure_page_bytes(5 * GC_MIB), 6 * GC_MIB);
}

TEST(relocation_is_in_place_when_no_page_is_free)
{
    enum { ENTRY_COUNT = 500000 };
    open_heap("-Xms16m", "-Xmx16m");
    gc_root table = gc_root_push(self, gc_new_array(self, ENTRY_COUNT));
    size_t count = 0;
    bool is_out_of_memory = false;
    REPEAT_UNTIL (is_out_of_memory, "the heap to fill up") {
        replace_table_entry(self, table, count);
        is_out_of_memory = gc_is_null(gc_load(self, gc_element(gc_root_get(table), count++)));
    }
    retain_every_nth_entry(self, table, 2);
    uint64_t initial_in_place_count = get_counter("pages_relocated_in_place");
    gc_root list = push_list(self, count / 3);
    assert_true(get_counter("pages_relocated_in_place") > initial_in_place_count);
    assert_true(is_list(self, gc_root_get(list), count / 3));
    assert_true(is_table(self, table));
}

TEST(allocation_failure_stalls_mutator_without_full_collection)
{
    open_heap("-Xms32m", "-Xmx32m");
    gc_root list = push_list(self, 700000);
    REPEAT_UNTIL (count_events("Allocation Stall") && count_events("Minor Collection") &&
                      count_events("Major Collection"),
                  "an allocation stall, a minor collection and a major collection")
        gc_root_pop(self, push_list(self, 200000));
    assert_true(is_list(self, gc_root_get(list), 700000));
    assert_int_equal(get_stats().collections[GC_FULL], 0);
    assert_true(count_events("Pause Mark Start") && count_events("Pause Mark End") &&
                count_events("Pause Relocate Start"));
}

GROUP("zgc", CASE(pause_work_is_independent_of_live_set_heap_size_and_global_roots),
      CASE(load_heals_stale_slot_after_relocation),
      CASE(minor_collection_finds_young_objects_through_remembered_set),
      CASE(object_size_selects_small_medium_or_large_page),
      CASE(relocation_is_in_place_when_no_page_is_free),
      CASE(allocation_failure_stalls_mutator_without_full_collection))
