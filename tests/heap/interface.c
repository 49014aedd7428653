/* The public interface from one thread, on every collector. */
#include "fixture.h"

TEST(fields_of_every_shape_are_zeroed_aligned_and_disjoint)
{
    open_heap("-Xmx8m");
    for (unsigned shape = 0; shape < 64; shape++) {
        gc_type type = {.tag = (uint16_t)(shape * 16),
                        .refs = shape & 3,
                        .u32s = shape >> 2 & 3,
                        .u64s = shape >> 4};
        gc_ref object = gc_new(self, &type, NULL);
        if (gc_is_null(object))
            gc_fatal("cannot allocate shape %u in an empty heap", shape);
        for (unsigned i = 0; i < type.u32s; i++) {
            assert_int_equal(*gc_u32(object, &type, i), 0);
            assert_true(gc_type_u32_offset(&type, i) + 4 <= gc_type_bytes(&type));
            *gc_u32(object, &type, i) = UINT32_MAX;
        }
        for (unsigned i = 0; i < type.u64s; i++) {
            assert_int_equal(*gc_u64(object, &type, i), 0);
            assert_int_equal((uintptr_t)gc_u64(object, &type, i) % 8, 0);
            *gc_u64(object, &type, i) = UINT64_MAX;
        }
        for (unsigned i = 0; i < type.refs; i++)
            assert_true(gc_is_null(gc_load(self, gc_field(object, i))));
        assert_int_equal(gc_tag(object), type.tag);
        assert_int_equal(gc_object_bytes(object, gc_header_of(object)), gc_type_bytes(&type));
        gc_release(self, object);
    }
}

TEST(arrays_in_reused_memory_are_initialised)
{
    require_capabilities(GC_RECLAIMS);
    open_heap("-Xmx8m");
    allocate_garbage(self, 24 * GC_MIB);
    for (size_t length = 0; length < 300; length++) {
        gc_ref refs = gc_new_array(self, length);
        assert_int_equal(gc_length(refs), length);
        for (size_t i = 0; i < length; i++)
            assert_true(gc_is_null(gc_load(self, gc_element(refs, i))));
        gc_release(self, refs);
        gc_ref bytes = gc_new_bytes(self, length, 5);
        assert_int_equal(gc_length(bytes), length);
        for (size_t i = 0; i < length; i++)
            assert_int_equal(((uint8_t *)gc_bytes(bytes))[i], 5);
        gc_release(self, bytes);
    }
}

TEST(allocated_bytes_are_exact)
{
    open_heap("-Xmx16m");
    gc_root list = push_list(self, 100000);
    gc_release(self, gc_new_bytes(self, GC_MIB, 0));
    assert_int_equal(gc_allocated_bytes(self), 100000 * gc_type_bytes(&CELL) + GC_MIB + 8);
    gc_release_tree(self, gc_root_get(list));
}

/* A library that owns the memory also counts its free lists. */
static void assert_size_of_cells(uint64_t bytes, uint64_t cell_count)
{
    uint64_t expected_bytes = cell_count * gc_type_bytes(&CELL);
    uint64_t tolerance_bytes = GC_OWNS_MEMORY ? 0 : 32 * GC_KIB;
    assert_in_range(bytes, expected_bytes - GC_MIN(tolerance_bytes, expected_bytes),
                    expected_bytes + tolerance_bytes);
}

TEST(roots_and_operands_survive_collections)
{
    require_capabilities(GC_TRACES);
    open_heap("-Xmx8m");
    gc_root tree = gc_root_push(self, new_tree(self, 12));
    for (unsigned i = 0; i < 20; i++) {
        gc_root list = push_list(self, 50000);
        assert_true(is_list(self, gc_root_pop(self, list), 50000));
    }
    gc_collect(self);
    assert_true(is_tree(self, gc_root_get(tree), 12));
    assert_size_of_cells(get_stats().live_bytes, 8191);
}

TEST(global_roots_keep_objects_until_freed)
{
    enum { COUNT = 10000 };
    static gc_global globals[COUNT];
    open_heap("-Xmx16m");
    for (unsigned i = 0; i < COUNT; i++) {
        assert_true(gc_global_new(self, &globals[i]));
        gc_ref cell = new_cell(self, GC_NULL, i);
        assert_true(gc_compare_and_swap(self, gc_global_slot(self, globals[i]), GC_NULL, cell));
    }
    allocate_garbage(self, 12 * GC_MIB);
    gc_collect(self);
    uint64_t live_bytes = get_stats().live_bytes;
    for (unsigned i = 0; i < COUNT; i++) {
        gc_ref cell = gc_load(self, gc_global_slot(self, globals[i]));
        assert_int_equal(get_cell_number(cell), i);
        gc_release(self, cell);
        gc_global_free(self, globals[i]);
    }
    gc_collect(self);
    if (GC_CAPABILITIES & GC_TRACES)
        assert_size_of_cells(live_bytes - get_stats().live_bytes, COUNT);
}

TEST(compare_and_swap_stores_only_over_the_expected_object)
{
    open_heap("-Xmx8m");
    gc_ref list = gc_root_get(push_list(self, 3));
    gc_slot slot = gc_field(list, NEXT);
    gc_ref second = gc_load(self, slot);
    assert_false(gc_compare_and_swap(self, slot, list, GC_NULL));
    assert_true(gc_same(gc_load(self, slot), second));
    assert_true(gc_compare_and_swap(self, slot, second, GC_NULL));
    assert_true(gc_is_null(gc_load(self, slot)));
    gc_release(self, list);
    gc_release_tree(self, second);
}

TEST(array_copy_handles_overlap_in_both_directions)
{
    static const uint64_t EXPECTED[] = {1, 2, 3, 1, 2, 3, 6, 7};
    open_heap("-Xmx8m");
    gc_root list = push_list(self, 8);
    gc_ref array = gc_new_array(self, 8);
    for (gc_ref cell = gc_root_get(list); !gc_is_null(cell);
         cell = gc_load(self, gc_field(cell, NEXT)))
        gc_init(self, gc_element(array, get_cell_number(cell)), cell);
    gc_array_copy(self, array, 0, array, 2, 4); /* 0 1 0 1 2 3 6 7 */
    gc_array_copy(self, array, 3, array, 0, 3);
    gc_array_copy(self, array, 8, array, 8, 0);
    for (size_t i = 0; i < 8; i++)
        assert_int_equal(get_cell_number(gc_load(self, gc_element(array, i))), EXPECTED[i]);
    gc_release(self, array);
    gc_release_tree(self, gc_root_get(list));
}

TEST(weak_references_track_live_objects_and_clear_for_dead_ones)
{
    require_capabilities(GC_TRACES);
    open_heap("-Xmx8m");
    gc_root live = gc_root_push(self, new_cell(self, GC_NULL, 1));
    gc_root weak_to_live = gc_root_push(self, gc_new_weak(self, gc_root_get(live)));
    gc_root weak_to_dead = gc_root_push(self, gc_new_weak(self, new_cell(self, GC_NULL, 2)));
    allocate_garbage(self, 24 * GC_MIB);
    assert_true(gc_same(gc_weak_get(self, gc_root_get(weak_to_live)), gc_root_get(live)));
    gc_collect(self);
    assert_true(gc_same(gc_weak_get(self, gc_root_get(weak_to_live)), gc_root_get(live)));
    assert_true(gc_is_null(gc_weak_get(self, gc_root_get(weak_to_dead))));
    gc_root_set(live, GC_NULL);
    gc_collect(self);
    assert_true(gc_is_null(gc_weak_get(self, gc_root_get(weak_to_live))));
}

static uint64_t fill_heap(gc_root list)
{
    uint64_t count = 0;
    for (gc_ref cell; !gc_is_null(cell = new_cell(self, gc_root_get(list), count)); count++)
        gc_root_set(list, cell);
    return count;
}

TEST(out_of_memory_occurs_at_the_limit_and_leaves_the_heap_usable)
{
    open_heap("-Xms1m", "-Xmx16m");
    gc_root list = gc_root_push(self, GC_NULL);
    for (unsigned round = 0; round < (GC_CAPABILITIES & GC_RECLAIMS ? 2 : 1); round++) {
        uint64_t count = fill_heap(list);
        assert_in_range(count * gc_type_bytes(&CELL), 14 * GC_MIB, 16 * GC_MIB);
        assert_true(is_list(self, gc_root_get(list), count));
        gc_release_tree(self, gc_root_get(list));
        gc_root_set(list, GC_NULL);
    }
}

TEST(impossible_requests_are_out_of_memory)
{
    open_heap("-Xmx8m");
    assert_true(gc_is_null(gc_new_bytes(self, 8 * GC_MIB, 0)));
    assert_true(gc_is_null(gc_new_bytes(self, SIZE_MAX - 3, 0)));
    assert_true(gc_is_null(gc_new_array(self, SIZE_MAX / GC_SLOT_BYTES + 1)));
    gc_ref large_array = gc_new_bytes(self, 6 * GC_MIB, 0);
    assert_false(gc_is_null(large_array));
    gc_release(self, large_array);
}

TEST(the_heap_starts_at_xms_and_grows_to_hold_the_live_set)
{
    require_capabilities(GC_MOVES);
    open_heap("-Xms2m", "-Xmx256m");
    assert_in_range(get_stats().capacity_bytes, 2 * GC_MIB, 8 * GC_MIB);
    gc_root list = push_list(self, 500000);
    assert_true(is_list(self, gc_root_get(list), 500000));
    assert_in_range(get_stats().capacity_bytes, 500000 * gc_type_bytes(&CELL), 200 * GC_MIB);
}

TEST(references_reach_the_top_of_the_largest_heap)
{
    require_capabilities(GC_MOVES);
    open_heap("-Xms16g", "-Xmx16g");
    gc_root tree = gc_root_push(self, new_tree(self, 8));
    gc_collect(self);
    assert_true(is_tree(self, gc_root_get(tree), 8));
}

TEST(a_pause_reaches_the_listener_with_its_cause_and_sizes)
{
    require_capabilities(GC_TRACES);
    open_heap("-Xms64m", "-Xmx64m");
    allocate_garbage(self, GC_MIB);
    uint64_t before_ns = gc_now_ns();
    gc_collect(self);
    assert_true(last_pause.start_ns >= before_ns);
    assert_true(last_pause.start_ns + last_pause.duration_ns <= gc_now_ns());
    assert_true(last_pause.to_safepoint_ns <= last_pause.duration_ns);
    assert_int_equal(last_pause.capacity_bytes, 64 * GC_MIB);
    assert_size_of_cells(get_stats().used_bytes, 0);
}

TEST(memory_of_dead_weak_references_is_reclaimed)
{
    enum { COUNT = 200000 };
    require_capabilities(GC_TRACES);
    open_heap("-Xms32m", "-Xmx32m");
    gc_root table = gc_root_push(self, gc_new_array(self, COUNT));
    for (size_t i = 0; i < COUNT; i++) {
        gc_ref weak = gc_new_weak(self, gc_root_get(table));
        assert_false(gc_is_null(weak));
        gc_store(self, gc_element(gc_root_get(table), i), weak);
    }
    gc_root_set(table, GC_NULL);
    assert_false(gc_is_null(gc_new_bytes(self, 12 * GC_MIB, 0)));
}

GROUP("interface", CASE(memory_of_dead_weak_references_is_reclaimed),
      CASE(fields_of_every_shape_are_zeroed_aligned_and_disjoint),
      CASE(arrays_in_reused_memory_are_initialised), CASE(allocated_bytes_are_exact),
      CASE(roots_and_operands_survive_collections), CASE(global_roots_keep_objects_until_freed),
      CASE(compare_and_swap_stores_only_over_the_expected_object),
      CASE(array_copy_handles_overlap_in_both_directions),
      CASE(weak_references_track_live_objects_and_clear_for_dead_ones),
      CASE(out_of_memory_occurs_at_the_limit_and_leaves_the_heap_usable),
      CASE(impossible_requests_are_out_of_memory),
      CASE(the_heap_starts_at_xms_and_grows_to_hold_the_live_set),
      CASE(references_reach_the_top_of_the_largest_heap),
      CASE(a_pause_reaches_the_listener_with_its_cause_and_sizes))
