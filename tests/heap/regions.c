/* Fragmentation in the collectors that use regions, with objects of every size. */
#include "fixture.h"

TEST(large_object_is_moved_to_free_contiguous_regions)
{
    open_heap("-Xms64m", "-Xmx64m");
    gc_root first_array = gc_root_push(self, gc_new_bytes(self, 25 * GC_MIB, 1));
    gc_root middle_array = gc_root_push(self, gc_new_bytes(self, GC_MIB, 2));
    gc_root medium_array = gc_root_push(self, gc_new_bytes(self, 100 * GC_KIB, 3));
    gc_root_set(first_array, GC_NULL);
    assert_false(gc_is_null(gc_new_bytes(self, 56 * GC_MIB, 4)));
    assert_int_equal(((uint8_t *)gc_bytes(gc_root_get(middle_array)))[GC_MIB - 1], 2);
    assert_int_equal(((uint8_t *)gc_bytes(gc_root_get(medium_array)))[100 * GC_KIB - 1], 3);
}

TEST(free_regions_at_both_heap_ends_are_coalesced_with_two_workers)
{
    enum { ARRAY_COUNT = 15, ARRAY_BYTES = 4 * GC_MIB - 64 };
    open_heap("-Xms64m", "-Xmx64m", "-XX:ConcGCThreads=2");
    gc_root table = gc_root_push(self, gc_new_array(self, ARRAY_COUNT));
    for (size_t i = 0; i < ARRAY_COUNT; i++) {
        gc_ref array = gc_new_bytes(self, ARRAY_BYTES, 0);
        assert_true(gc_is_array_of(array, GC_BYTES));
        gc_store(self, gc_element(gc_root_get(table), i), array);
    }
    gc_collect(self);
    gc_store(self, gc_element(gc_root_get(table), 0), GC_NULL);
    gc_store(self, gc_element(gc_root_get(table), ARRAY_COUNT - 1), GC_NULL);
    assert_false(gc_is_null(gc_new_bytes(self, 8 * GC_MIB, 0)));
}

TEST(small_objects_between_large_ones_are_compacted)
{
    enum { ROUND_COUNT = 48 }; /* each takes one of the heap's 64 regions */
    open_heap("-Xms16m", "-Xmx16m");
    gc_root list = gc_root_push(self, GC_NULL);
    for (uint64_t i = 0; i < ROUND_COUNT; i++) {
        gc_root large_array = gc_root_push(self, gc_new_bytes(self, 200 * GC_KIB, 0));
        assert_false(gc_is_null(gc_root_get(large_array)));
        gc_root_set(list, new_cell(self, gc_root_get(list), i));
        gc_collect(self);
    }
    assert_true(is_list(self, gc_root_get(list), ROUND_COUNT));
}

enum { THREAD_COUNT = 4, LIVE_PERCENT = 88, TABLE_LENGTH = 256 };

static pthread_barrier_t finish_barrier;

/* Stores a new cell that holds `index`, and a payload. Returns false if the heap is out of memory.
 */
static bool store_entry(gc_mutator *mutator, gc_root table, size_t index, size_t payload_bytes)
{
    gc_ref payload = gc_new_bytes(mutator, payload_bytes, 0);
    if (gc_is_null(payload))
        return false;
    gc_ref cell = new_cell(mutator, payload, index);
    gc_store(mutator, gc_element(gc_root_get(table), index), cell);
    return !gc_is_null(cell);
}

/* Keeps this thread's share of the live data in a table, and replaces each entry twice. */
static bool replace_entries(gc_mutator *mutator, unsigned thread_index)
{
    (void)thread_index;
    enum { STORE_COUNT = 3 * TABLE_LENGTH, ENTRY_OVERHEAD_BYTES = 40 };
    size_t entry_bytes =
        test_heap->memory.limit_bytes * LIVE_PERCENT / 100 / THREAD_COUNT / TABLE_LENGTH;
    gc_root table = gc_root_push(mutator, gc_new_array(mutator, TABLE_LENGTH));
    bool has_memory = !gc_is_null(gc_root_get(table));
    for (size_t i = 0; has_memory && i < STORE_COUNT; i++)
        has_memory =
            store_entry(mutator, table, i % TABLE_LENGTH, entry_bytes - ENTRY_OVERHEAD_BYTES);
    /* The table stays live until every thread has finished. */
    gc_blocking_begin(mutator);
    pthread_barrier_wait(&finish_barrier);
    gc_blocking_end(mutator);
    return has_memory && is_table(mutator, table);
}

TEST(heap_of_few_regions_holds_live_data_that_leaves_no_region_free)
{
    static const char *const HEAP_FLAGS[] = {"-Xmx1m", "-Xmx1536k"};
    assert_int_equal(pthread_barrier_init(&finish_barrier, NULL, THREAD_COUNT), 0);
    for (size_t i = 0; i < sizeof HEAP_FLAGS / sizeof *HEAP_FLAGS; i++) {
        open_heap(HEAP_FLAGS[i], "-XX:+VerifyAfterGC");
        run_threads(THREAD_COUNT, replace_entries);
        close_heap(NULL);
    }
    pthread_barrier_destroy(&finish_barrier);
}

GROUP("regions", CASE(heap_of_few_regions_holds_live_data_that_leaves_no_region_free),
      CASE(large_object_is_moved_to_free_contiguous_regions),
      CASE(free_regions_at_both_heap_ends_are_coalesced_with_two_workers),
      CASE(small_objects_between_large_ones_are_compacted))
