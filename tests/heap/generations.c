/* A heap of two contiguous generations, through its allocation and collection paths. */
#include "fixture.h"

#include <parts/generations.h>

static struct gc_generations *get_generations(void)
{
    return test_heap->collector;
}

TEST(default_sizes_are_those_of_hotspot)
{
    open_heap("-Xms30m", "-Xmx30m");
    assert_int_equal(get_stats().young_bytes, 10 * GC_MIB);
    assert_int_equal(gc_bump_capacity(&get_generations()->young.eden), 8 * GC_MIB);
    assert_int_equal(gc_bump_capacity(&get_generations()->young.to), GC_MIB);
}

/* With SurvivorRatio=1, the upper survivor space is at a third of a young generation that has
 * doubled. */
TEST(eden_keeps_space_below_the_survivors_of_a_smaller_young_generation)
{
    open_heap("-Xms36m", "-Xmx36m");
    struct gc_span bounds = gc_generations_get_young_span(get_generations());
    struct gc_young young = get_generations()->young;
    gc_bump_reset(&young.eden, GC_NO_SPAN);
    gc_bump_reset(&young.from, (struct gc_span){bounds.start + 4 * GC_MIB, bounds.end});
    young.from.top += GC_MIB;
    gc_young_partition_spaces(&young, bounds, 4 * GC_MIB);
    assert_int_equal(gc_bump_capacity(&young.eden), 2 * GC_MIB);
    assert_int_equal(gc_bump_capacity(&young.to), 2 * GC_MIB);
}

/* Allocates `heap_count` heaps of cells, each of which lives for `entry_count` allocations. */
static void replace_entries_cyclically(gc_root table, size_t entry_count, size_t heap_count)
{
    size_t cell_count = heap_count * get_stats().limit_bytes / gc_type_bytes(&CELL);
    for (size_t i = 0; i < cell_count; i++)
        replace_table_entry(self, table, i % entry_count);
}

TEST(eden_takes_all_free_space_only_while_most_of_it_survives)
{
    enum { ENTRY_COUNT = 200000 };
    open_heap("-Xms16m", "-Xmx16m");
    if (!get_generations()->policy.can_widen_eden)
        skip();
    gc_root table = push_table(self, ENTRY_COUNT);
    replace_entries_cyclically(table, ENTRY_COUNT, 2);
    assert_true(get_stats().young_bytes > 7 * GC_MIB);
    uint64_t young_count = get_stats().collections[GC_YOUNG];
    replace_entries_cyclically(table, ENTRY_COUNT, 2);
    assert_int_equal(get_stats().collections[GC_YOUNG], young_count);
    allocate_until_young_collections(1);
    assert_true(get_stats().young_bytes <= 16 * GC_MIB / 3);
    assert_true(is_table(self, table));

    close_heap(NULL);
    open_heap("-Xms16m", "-Xmx16m", "-Xmn5m");
    replace_entries_cyclically(push_table(self, ENTRY_COUNT), ENTRY_COUNT, 2);
    assert_int_equal(get_stats().young_bytes, 5 * GC_MIB);
}

/* Once the tail is old, each cell is retained by its predecessor, even if that is dead. */
TEST(a_queue_retained_by_dead_old_cells_is_not_copied_repeatedly)
{
    enum { HEAP_COUNT = 20 };
    open_heap("-Xms8m", "-Xmx8m");
    if (!get_generations()->policy.can_widen_eden)
        skip();
    gc_root tail = gc_root_push(self, new_cell(self, GC_NULL, 0));
    gc_collect(self);
    size_t cell_count = HEAP_COUNT * get_stats().limit_bytes / gc_type_bytes(&CELL);
    for (size_t i = 0; i < cell_count; i++) {
        gc_ref cell = new_cell(self, GC_NULL, i);
        gc_store(self, gc_field(gc_root_get(tail), NEXT), cell);
        gc_root_set(tail, cell);
    }
    assert_true(get_counter("copied_bytes") > 0);
    assert_true(get_counter("copied_bytes") < 2 * get_stats().limit_bytes);

    gc_root_set(tail, GC_NULL);
    allocate_until_young_collections(1);
}

TEST(flags_set_the_sizes)
{
    open_heap("-Xms32m", "-Xmx32m", "-XX:NewRatio=7", "-XX:SurvivorRatio=2");
    assert_int_equal(gc_bump_capacity(&get_generations()->young.eden), 2 * GC_MIB);
    close_heap(NULL);
    open_heap("-Xmx32m", "-Xmn20m");
    allocate_until_young_collections(3);
    gc_collect(self);
    assert_int_equal(get_stats().young_bytes, 20 * GC_MIB);
}

TEST(an_object_ages_between_survivor_spaces_and_is_then_tenured)
{
    open_heap("-Xmx16m", "-Xmn2m", "-XX:MaxTenuringThreshold=3");
    gc_root cell = gc_root_push(self, new_cell(self, GC_NULL, 9));
    for (unsigned age = 1; age <= 3; age++) {
        gc_ref previous_address = gc_root_get(cell);
        allocate_until_young_collections(1);
        assert_false(gc_same(gc_root_get(cell), previous_address));
        assert_true(gc_span_contains(gc_bump_used(&get_generations()->young.from),
                                     gc_address(gc_root_get(cell))));
        assert_int_equal(gc_header_age(gc_header_of(gc_root_get(cell))), age);
    }
    allocate_until_young_collections(1);
    assert_false(gc_is_young(gc_root_get(cell)));
    assert_int_equal(get_cell_number(gc_root_get(cell)), 9);
}

static uint64_t measure_promotion_in_two_collections(const char *target_flag)
{
    open_heap("-Xmx32m", "-Xmn4m", "-XX:SurvivorRatio=2", target_flag);
    push_list(self, 400 * GC_KIB / gc_type_bytes(&CELL));
    allocate_until_young_collections(2);
    uint64_t bytes = get_counter("promoted_bytes");
    close_heap(NULL);
    return bytes;
}

TEST(survivors_above_the_target_ratio_are_tenured_early)
{
    assert_int_equal(measure_promotion_in_two_collections("-XX:TargetSurvivorRatio=60"), 0);
    assert_in_range(measure_promotion_in_two_collections("-XX:TargetSurvivorRatio=20"),
                    399 * GC_KIB, 400 * GC_KIB);
}

TEST(young_work_is_independent_of_clean_old_data)
{
    open_heap("-Xms96m", "-Xmx96m", "-Xmn2m");
    gc_root list = push_list(self, 500000);
    gc_collect(self);
    gc_ref cell = new_cell(self, GC_NULL, 42);
    gc_store(self, gc_field(gc_root_get(list), OTHER), cell);
    uint64_t objects = get_counter("copied_objects");
    uint64_t decks = get_counter("scanned_decks");
    allocate_until_young_collections(3);
    assert_int_equal(get_counter("copied_objects") - objects, 3);
    assert_int_equal(get_counter("scanned_decks") - decks, 3);
    assert_int_equal(get_cell_number(gc_load(self, gc_field(gc_root_get(list), OTHER))), 42);
}

TEST(a_young_collection_clears_weak_references_to_young_garbage)
{
    open_heap("-Xmx16m", "-Xmn2m");
    gc_root weak = gc_root_push(self, gc_new_weak(self, new_cell(self, GC_NULL, 1)));
    allocate_until_young_collections(1);
    assert_true(gc_is_null(gc_weak_get(self, gc_root_get(weak))));
}

TEST(a_pretenured_array_retains_its_initial_young_references)
{
    open_heap("-Xms32m", "-Xmx32m", "-Xmn1m");
    gc_root cell = gc_root_push(self, new_cell(self, GC_NULL, 3));
    gc_ref array = gc_new_array(self, 1000000);
    assert_false(gc_is_young(array));
    gc_init(self, gc_element(array, 777777), gc_root_get(cell));
    gc_root_set(cell, array);
    allocate_until_young_collections(2);
    assert_int_equal(get_cell_number(gc_load(self, gc_element(gc_root_get(cell), 777777))), 3);
}

TEST(a_live_set_of_60_percent_runs)
{
    open_heap("-Xms20m", "-Xmx20m");
    uint64_t cells = 12 * GC_MIB / gc_type_bytes(&CELL);
    gc_root list = push_list(self, cells);
    for (unsigned i = 0; i < 400; i++)
        assert_true(is_tree(self, new_tree(self, 13), 13));
    assert_true(is_list(self, gc_root_get(list), cells));
    assert_true(get_stats().collections[GC_YOUNG] > 3 * get_stats().collections[GC_FULL]);
}

TEST(promotion_failure_keeps_every_live_object)
{
    open_heap("-Xms12m", "-Xmx12m", "-Xmn10m");
    gc_root tree = gc_root_push(self, new_tree(self, 16));
    gc_root list = push_list(self, 50000);
    gc_root weak = gc_root_push(self, gc_new_weak(self, gc_root_get(list)));
    allocate_until_young_collections(1);
    assert_int_equal(get_counter("evacuation_failures"), 1);
    assert_string_equal(last_pause.name, "Pause Full");
    assert_string_equal(last_pause.cause, "Promotion Failure");
    assert_true(is_tree(self, gc_root_get(tree), 16));
    assert_true(is_list(self, gc_root_get(list), 50000));
    assert_true(gc_same(gc_weak_get(self, gc_root_get(weak)), gc_root_get(list)));
}

/* Arrays of seeded lengths, up to several chunks, each ending in a reference to the table. */
TEST(compaction_slides_objects_together_in_order)
{
    enum { ARRAY_COUNT = 3000 };
    open_heap("-Xms256m", "-Xmx256m");
    gc_root table = gc_root_push(self, gc_new_array(self, ARRAY_COUNT));
    for (size_t i = 0; i < ARRAY_COUNT; i++) {
        size_t length = 1 + i * 2654435761U % (i % 50 ? 300 : 40000);
        gc_ref array = gc_new_array(self, length);
        gc_init(self, gc_element(array, length - 1), gc_root_get(table));
        gc_store(self, gc_element(gc_root_get(table), i), i % 3 ? array : GC_NULL);
    }
    static uintptr_t previous_addresses[ARRAY_COUNT];
    for (size_t i = 0; i < ARRAY_COUNT; i++)
        previous_addresses[i] = gc_address(gc_load(self, gc_element(gc_root_get(table), i)));
    gc_collect(self);
    assert_int_equal(get_stats().used_bytes, get_stats().live_bytes);
    for (size_t i = 2; i < ARRAY_COUNT; i += 3) {
        gc_ref first = gc_load(self, gc_element(gc_root_get(table), i - 1));
        gc_ref second = gc_load(self, gc_element(gc_root_get(table), i));
        assert_true(gc_address(second) < GC_HEAP_START + get_stats().live_bytes);
        assert_int_equal(gc_address(first) < gc_address(second),
                         previous_addresses[i - 1] < previous_addresses[i]);
        assert_true(
            gc_same(gc_load(self, gc_element(second, gc_length(second) - 1)), gc_root_get(table)));
    }
}

TEST(mark_stack_overflow_retains_every_live_object)
{
    enum { NODE_COUNT = 20000 };
    open_heap("-Xms32m", "-Xmx32m", "-XX:MarkStackSizeMax=8k");
    /* Each node has a two-cell side list, whose task stays on the stack while marking follows the
     * main list. */
    gc_root list_head = gc_root_push(self, GC_NULL);
    for (unsigned i = 0; i < NODE_COUNT; i++) {
        gc_ref list_node = new_cell(self, gc_root_pop(self, push_list(self, 2)), i);
        gc_init(self, gc_field(list_node, OTHER), gc_root_get(list_head));
        gc_root_set(list_head, list_node);
    }
    gc_collect(self);
    assert_true(get_counter("mark_stack_overflows") > 0);
    assert_int_equal(get_stats().live_bytes, (size_t)3 * NODE_COUNT * gc_type_bytes(&CELL));
}

GROUP("generations", CASE(default_sizes_are_those_of_hotspot), CASE(flags_set_the_sizes),
      CASE(eden_keeps_space_below_the_survivors_of_a_smaller_young_generation),
      CASE(eden_takes_all_free_space_only_while_most_of_it_survives),
      CASE(a_queue_retained_by_dead_old_cells_is_not_copied_repeatedly),
      CASE(an_object_ages_between_survivor_spaces_and_is_then_tenured),
      CASE(survivors_above_the_target_ratio_are_tenured_early),
      CASE(young_work_is_independent_of_clean_old_data),
      CASE(a_young_collection_clears_weak_references_to_young_garbage),
      CASE(a_pretenured_array_retains_its_initial_young_references),
      CASE(a_live_set_of_60_percent_runs), CASE(promotion_failure_keeps_every_live_object),
      CASE(compaction_slides_objects_together_in_order),
      CASE(mark_stack_overflow_retains_every_live_object))
