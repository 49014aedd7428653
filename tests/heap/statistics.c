/* The counters and statistics that mean the same on every collector. */
#include "fixture.h"

#include <time.h>

enum { CELLS = 20000, SPACING_BYTES = 256 };

static bool has_counter(const char *name)
{
    struct gc_tallies counters = get_stats().counters;
    for (size_t i = 0; i < counters.count; i++)
        if (strcmp(counters.entries[i].name, name) == 0)
            return true;
    return false;
}

TEST(applicable_counters_exist_from_heap_creation)
{
    open_heap("-Xmx16m");

    assert_int_equal(has_counter(GC_MARKED_OBJECTS), GC_CAPABILITIES & GC_TRACES && GC_OWNS_MEMORY);
    assert_int_equal(has_counter(GC_MOVED_BYTES), (GC_CAPABILITIES & GC_MOVES) != 0);
}

TEST(marking_counts_each_live_object_once)
{
    require_capabilities(GC_TRACES | RUNTIME_OWNS_MEMORY);
    open_heap("-Xms64m", "-Xmx64m");
    push_list(self, CELLS);
    gc_collect(self);
    uint64_t before = get_counter(GC_MARKED_OBJECTS);
    gc_collect(self);
    assert_int_equal(get_counter(GC_MARKED_OBJECTS) - before, CELLS);
}

/* Too little is allocated for any collection to start by itself. */
static gc_root push_scattered_list(void)
{
    open_heap("-Xms256m", "-Xmx256m");
    gc_root list = gc_root_push(self, GC_NULL);
    for (uint64_t i = 0; i < CELLS; i++) {
        allocate_garbage(self, SPACING_BYTES);
        gc_root_set(list, new_cell(self, gc_root_get(list), i));
    }
    return list;
}

/* Returns the bytes of the cells whose addresses differ from those in `addresses`, which it
 * updates. */
static uint64_t update_addresses(gc_root list, uintptr_t *addresses)
{
    uint64_t bytes = 0;
    for (gc_ref cell = gc_root_get(list); !gc_is_null(cell); addresses++) {
        bytes += *addresses != gc_address(cell) ? gc_type_bytes(&CELL) : 0;
        *addresses = gc_address(cell);
        cell = gc_load(self, gc_field(cell, NEXT));
    }
    return bytes;
}

TEST(moved_bytes_match_the_objects_with_new_addresses)
{
    static uintptr_t addresses[CELLS];
    require_capabilities(GC_MOVES);
    gc_root list = push_scattered_list();
    update_addresses(list, addresses);
    for (unsigned i = 0; i < 2; i++) { /* the second finds little or nothing to move */
        uint64_t before = get_counter(GC_MOVED_BYTES);
        gc_collect(self);
        uint64_t bytes = update_addresses(list, addresses);
        assert_true(bytes > 0 || i > 0);
        /* ZGC's explicit collection relocates twice, and may come back to the same addresses. */
        if (has_counter("moved_concurrently_bytes") && has_counter(GC_PROMOTED_BYTES))
            assert_in_range(get_counter(GC_MOVED_BYTES) - before, bytes,
                            2 * CELLS * gc_type_bytes(&CELL));
        else
            assert_int_equal(get_counter(GC_MOVED_BYTES) - before, bytes);
    }
}

TEST(an_object_is_promoted_once)
{
    require_capabilities(GC_TRACES | RUNTIME_OWNS_MEMORY);
    open_heap("-Xms16m", "-Xmx16m");
    if (!has_counter(GC_PROMOTED_BYTES))
        skip();
    push_list(self, CELLS);
    allocate_until_young_collections(GC_AGE_MAX + 3);
    gc_collect(self);
    /* The margin is for garbage that a concurrent collector found in a root. */
    assert_in_range(get_counter(GC_PROMOTED_BYTES), CELLS * gc_type_bytes(&CELL),
                    CELLS * gc_type_bytes(&CELL) + GC_KIB);
}

TEST(only_concurrent_collectors_use_concurrent_cpu_time)
{
    require_capabilities(GC_TRACES);
    open_heap("-Xms16m", "-Xmx16m");
    push_list(self, CELLS);
    gc_collect(self);
    bool is_concurrent = gc_settings_has_flag(&test_heap->settings, "-XX:ConcGCThreads=1");
    /* A cycle advances only between pauses, and some provoked pauses cancel it, so back-to-back
     * pauses would starve it. The interval grows until a cycle fits, however slow the build is. */
    uint64_t interval_ns = 0;
    REPEAT_UNTIL (!is_concurrent || get_stats().collections[GC_CONCURRENT], "a concurrent cycle") {
        gc_collector.provoke(test_heap->collector, self);
        interval_ns += 1000000;
        for (uint64_t end_ns = gc_now_ns() + interval_ns; gc_now_ns() < end_ns;)
            gc_poll(self);
    }
    struct gc_stats after = get_stats();
    assert_true(after.concurrent_cpu_ns < after.cpu_ns);
    assert_int_equal(after.concurrent_cpu_ns > 0, is_concurrent);
}

static uint64_t last_pause_end_ns;
static _Atomic unsigned extended_pause_count;

/* Extends each pause to three times the interval before it, however fast the machine is. */
static void extend_pause(void *unused, const char *phase)
{
    (void)unused;
    if (phase)
        return;
    uint64_t delay_ns = 3 * (gc_now_ns() - last_pause_end_ns);
    nanosleep(&(struct timespec){(time_t)(delay_ns / 1000000000), (long)(delay_ns % 1000000000)},
              NULL);
    last_pause_end_ns = gc_now_ns();
    extended_pause_count++;
}

static void install_pause_extension(void *unused)
{
    (void)unused;
    last_pause_end_ns = test_heap->record.start_ns;
    test_heap->record.phase_observer = extend_pause;
}

/* Nothing is allocated, so no other rule can grow the heap. */
TEST(heap_grows_while_pauses_take_most_of_the_time)
{
    require_capabilities(GC_MOVES);
    open_heap("-Xms1m", "-Xmx64m");
    gc_pause(test_heap, (struct gc_label){.name = "Pause Test"}, install_pause_extension, NULL);
    REPEAT_UNTIL (get_stats().capacity_bytes >= 8 * GC_MIB, "the heap to grow") {
        gc_collector.provoke(test_heap->collector, self);
        gc_poll(self);
    }
    assert_in_range(extended_pause_count, 2, 300);
}

GROUP("statistics", CASE(heap_grows_while_pauses_take_most_of_the_time),
      CASE(applicable_counters_exist_from_heap_creation),
      CASE(marking_counts_each_live_object_once),
      CASE(moved_bytes_match_the_objects_with_new_addresses), CASE(an_object_is_promoted_once),
      CASE(only_concurrent_collectors_use_concurrent_cpu_time))
