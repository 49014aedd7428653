/* Parallel's distribution of work and its adaptive sizing, on a real heap. */
#include "fixture.h"

#include <parts/generations.h>

enum { WORKER_COUNT = 3, MAX_COLLECTIONS = 300 };

/* Returns true if every worker visited over 1/20 of the objects. That depends on the kernel's
 * scheduling, so the tests collect until it holds. */
static bool is_trace_balanced(const struct gc_trace *trace)
{
    uint64_t min_count = UINT64_MAX;
    for (unsigned i = 0; i < WORKER_COUNT; i++)
        min_count = GC_MIN(min_count, trace->tracers[i].visited_count);
    return min_count > trace->reported_count / 20;
}

static bool has_every_worker_moved_chunks(const struct gc_compactor *compactor)
{
    return compactor->moved_chunk_counts[0] && compactor->moved_chunk_counts[1] &&
           compactor->moved_chunk_counts[2];
}

static gc_ref new_wide_array(gc_mutator *mutator, unsigned log2_length)
{
    return gc_root_pop(mutator, push_table(mutator, (size_t)1 << log2_length));
}

static void check_work_distribution(gc_ref (*build_graph)(gc_mutator *, unsigned))
{
    open_heap("-Xms256m", "-Xmx256m", "-Xmn96m", "-XX:ParallelGCThreads=3");
    struct gc_generations *generations = test_heap->collector;
    gc_root root = gc_root_push(self, GC_NULL);
    for (unsigned i = 0; !is_trace_balanced(&generations->young.evacuation.trace) ||
                         !is_trace_balanced(&generations->compactor.marker.trace) ||
                         !has_every_worker_moved_chunks(&generations->compactor);
         i++) {
        if (i >= MAX_COLLECTIONS)
            fail_msg("a worker had no share of the work after %d collections", MAX_COLLECTIONS);
        gc_root_set(root, build_graph(self, 20));
        allocate_until_young_collections(1);
        gc_collect(self);
    }
}

TEST(every_worker_shares_both_collections_of_a_tree_with_one_root)
{
    check_work_distribution(new_tree);
}

TEST(every_worker_shares_both_collections_of_one_array)
{
    check_work_distribution(new_wide_array);
}

static size_t measure_idle_survivor_capacity(const char *policy_flag)
{
    open_heap("-Xms30m", "-Xmx30m", policy_flag);
    allocate_until_young_collections(4);
    size_t bytes = gc_bump_capacity(&((struct gc_generations *)test_heap->collector)->young.to);
    close_heap(NULL);
    return bytes;
}

TEST(unused_survivor_spaces_shrink)
{
    assert_true(measure_idle_survivor_capacity("-XX:+UseAdaptiveSizePolicy") < GC_MIB / 4);
    assert_int_equal(measure_idle_survivor_capacity("-XX:-UseAdaptiveSizePolicy"), GC_MIB);
}

TEST(survivor_spaces_grow_for_objects_that_die_in_them)
{
    open_heap("-Xms30m", "-Xmx30m");
    for (unsigned i = 0; i < 12; i++) {
        gc_root list = push_list(self, 3 * GC_MIB / 2 / gc_type_bytes(&CELL));
        allocate_until_young_collections(1);
        gc_root_pop(self, list);
    }
    assert_true(get_counter("promoted_bytes") < 2 * GC_MIB);
}

TEST(the_young_generation_grows_while_pauses_miss_the_throughput_goal)
{
    open_heap("-Xms3m", "-Xmx60m", "-XX:GCTimeRatio=1000000");
    allocate_until_young_collections(8);
    assert_int_equal(get_stats().young_bytes, 20 * GC_MIB);
    assert_int_equal(get_stats().collections[GC_FULL], 0);
}

GROUP("parallel", CASE(every_worker_shares_both_collections_of_a_tree_with_one_root),
      CASE(every_worker_shares_both_collections_of_one_array), CASE(unused_survivor_spaces_shrink),
      CASE(survivor_spaces_grow_for_objects_that_die_in_them),
      CASE(the_young_generation_grows_while_pauses_miss_the_throughput_goal))
