/* Objects that move while mutators use them, in Shenandoah and ZGC. */
#include "fixture.h"

#include <parts/mover.h>

enum { WRITER_COUNT = 3, CELL_COUNT = 20000, MIN_ROUND_COUNT = 12, GARBAGE_BYTES = 256 };

static gc_global cell_array;
static _Atomic uint64_t write_count;
static uint64_t initial_moved_bytes;

static gc_slot get_cell_slot(gc_mutator *mutator, size_t index)
{
    return gc_element(gc_load(mutator, gc_global_slot(mutator, cell_array)), index);
}

/* All threads increment the same cells, until half of them have moved. A compare-and-swap of a cell
 * with itself must succeed, whichever copy the slot refers to. */
static bool increment_cells(gc_mutator *mutator, unsigned thread_index)
{
    bool all_swaps_succeeded = true;
    for (unsigned pass = 0;
         pass < 50 && get_counter(GC_MOVED_CONCURRENTLY) <
                          initial_moved_bytes + CELL_COUNT * gc_type_bytes(&CELL) / 2;
         pass++) {
        if (thread_index == 0)
            gc_collector.provoke(test_heap->collector, mutator);
        for (size_t i = 0; i < CELL_COUNT; i++) {
            gc_ref cell = gc_load(mutator, get_cell_slot(mutator, i));
            __atomic_fetch_add(gc_u64(cell, &CELL, 0), 1, __ATOMIC_RELAXED);
            all_swaps_succeeded &=
                gc_compare_and_swap(mutator, get_cell_slot(mutator, i), cell, cell);
            gc_poll(mutator);
        }
        write_count += CELL_COUNT;
    }
    return all_swaps_succeeded;
}

/* Each cell is surrounded by garbage, so that the next cycle moves it. */
static void allocate_sparse_cells(void)
{
    for (size_t i = 0; i < CELL_COUNT; i++) {
        allocate_garbage(self, GARBAGE_BYTES);
        gc_ref cell = new_cell(self, GC_NULL, 0);
        gc_store(self, get_cell_slot(self, i), cell);
    }
}

static void check_writes_while_moving(void)
{
    assert_true(gc_global_new(self, &cell_array));
    gc_ref array = gc_new_array(self, CELL_COUNT);
    gc_store(self, gc_global_slot(self, cell_array), array);
    unsigned round_count = 0;
    REPEAT_UNTIL (round_count >= MIN_ROUND_COUNT && get_counter(GC_MOVED_CONCURRENTLY) >= GC_MIB,
                  "1 MiB of concurrently moved objects") {
        round_count++;
        allocate_sparse_cells();
        write_count = 0;
        initial_moved_bytes = get_counter(GC_MOVED_CONCURRENTLY);
        run_threads(WRITER_COUNT, increment_cells);
        uint64_t sum = 0;
        for (size_t i = 0; i < CELL_COUNT; i++)
            sum += get_cell_number(gc_load(self, get_cell_slot(self, i)));
        assert_int_equal(sum, write_count);
    }
}

TEST(no_write_is_lost_while_objects_move)
{
    open_heap("-Xms256m", "-Xmx256m", "-XX:+StressYield", "-XX:+ZapUnusedHeapArea",
              "-XX:ConcGCThreads=2");
    check_writes_while_moving();
}

TEST(no_write_is_lost_when_copy_allocation_fails)
{
    open_heap("-Xms256m", "-Xmx256m", "-XX:+StressYield", "-XX:+ZapUnusedHeapArea",
              "-XX:StressFailureInterval=2");
    check_writes_while_moving();
    assert_true(get_counter("evacuation_failures") + get_counter("pages_relocated_in_place") > 0);
}

GROUP("moving", CASE(no_write_is_lost_while_objects_move),
      CASE(no_write_is_lost_when_copy_allocation_fails))
