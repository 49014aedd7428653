/* The fixed checks: programs with extreme object shapes, heap occupancies and thread counts. */
#include "runner/check/mutator_group.h"
#include "runner/check/worker_activity.h"

#include <sched.h>

/* A sanitizer's shadow memory and redzones would take gigabytes for the full count. */
enum { LARGE_COUNT = GC_SANITIZE_ADDRESS || GC_SANITIZE_THREAD ? 1000000 : 10000000 };
#define LARGE_HEAP_BYTES (LARGE_COUNT / 1000000 * (48 * GC_MIB))
#define SMALL_HEAP_BYTES (16 * GC_MIB)

static const gc_type BOX = {.u32s = 1};
static const gc_type LINK = {.refs = 1, .u32s = 1};

/* ---- Lists, whose links count down to 0 ---- */

/* Returns the new length, which is less than `target_length` if memory ran out. */
static uint32_t grow_list(struct check_thread *thread, gc_root list, uint32_t length,
                          uint32_t target_length)
{
    for (; length < target_length; length++) {
        gc_ref link = gc_new(thread->mutator, &LINK, (gc_ref[]){gc_root_get(list)});
        if (gc_is_null(link))
            break;
        *gc_u32(link, &LINK, 0) = length;
        gc_root_set(list, link);
    }
    return length;
}

static gc_root push_list(struct check_thread *thread, uint32_t length)
{
    gc_root list = gc_root_push(thread->mutator, GC_NULL);
    uint32_t actual_length = grow_list(thread, list, 0, length);
    EXPECT(actual_length == length, "out of memory after %u of a list's %u links", actual_length,
           length);
    return list;
}

static void verify_and_pop_list(struct check_thread *thread, gc_root list, uint32_t length)
{
    gc_mutator *mutator = thread->mutator;
    gc_ref link = gc_root_get(list);
    for (uint32_t remaining = length; remaining; remaining--) {
        EXPECT(!gc_is_null(link) && *gc_u32(link, &LINK, 0) == remaining - 1,
               "a list of %u links is broken after %u", length, length - remaining);
        link = gc_poll_with(mutator, gc_load(mutator, gc_field(link, 0)));
    }
    EXPECT(gc_is_null(link), "a list of %u links has extra links", length);
    gc_release_tree(mutator, gc_root_pop(mutator, list));
}

/* Triggers collections by allocation failure, then an explicit one, and verifies the heap. */
static void collect_and_verify(struct check_thread *thread)
{
    struct gc_stats stats;
    gc_heap_stats(thread->heap, &stats);
    if (HAS_CAPABILITIES(GC_RECLAIMS))
        thread_allocate_garbage(thread, stats.limit_bytes);
    gc_collect(thread->mutator);
    gc_verify(thread->mutator);
}

/* ---- The thread bodies ---- */

static void run_long_list(struct check_thread *thread, void *unused)
{
    (void)unused;
    gc_root list = push_list(thread, LARGE_COUNT);
    gc_collect(thread->mutator);
    verify_and_pop_list(thread, list, LARGE_COUNT);
}

/* Every `stride`th element, counted from the last, gets a box with its index. */
static gc_root push_boxes(struct check_thread *thread, size_t length, size_t stride)
{
    gc_mutator *mutator = thread->mutator;
    gc_root array =
        gc_root_push(mutator, thread_record_allocation(thread, gc_new_array(mutator, length)));
    for (size_t i = (length - 1) % stride; i < length; i += stride) {
        gc_ref box = thread_record_allocation(thread, gc_new(mutator, &BOX, NULL));
        *gc_u32(box, &BOX, 0) = (uint32_t)i;
        gc_store(mutator, gc_element(gc_root_get(array), i), box);
    }
    return array;
}

static void verify_and_pop_boxes(struct check_thread *thread, gc_root array, size_t length,
                                 size_t stride)
{
    gc_mutator *mutator = thread->mutator;
    EXPECT(gc_length(gc_root_get(array)) == length, "an array of %zu has changed length", length);
    for (size_t i = 0, next_box_index = (length - 1) % stride; i < length; i++) {
        gc_ref box = gc_load(mutator, gc_element(gc_root_get(array), i));
        EXPECT(gc_is_null(box) ? i != next_box_index
                               : i == next_box_index && *gc_u32(box, &BOX, 0) == i,
               "element %zu of an array of %zu has changed", i, length);
        next_box_index += i == next_box_index ? stride : 0;
        gc_poll(mutator);
    }
    gc_release_tree(mutator, gc_root_pop(mutator, array));
}

static void run_wide_array(struct check_thread *thread, void *unused)
{
    (void)unused;
    gc_root array = push_boxes(thread, LARGE_COUNT, 1);
    gc_collect(thread->mutator);
    verify_and_pop_boxes(thread, array, LARGE_COUNT, 1);
}

/* Objects of the minimum size, back to back, so that some end exactly where a space does. */
static void run_empty_arrays(struct check_thread *thread, void *unused)
{
    (void)unused;
    enum { COUNT = 100000 };
    gc_mutator *mutator = thread->mutator;
    gc_root table =
        gc_root_push(mutator, thread_record_allocation(thread, gc_new_array(mutator, COUNT)));
    for (size_t i = 0; i < COUNT; i++) {
        gc_ref empty = thread_record_allocation(thread, i % 2 ? gc_new_array(mutator, 0)
                                                              : gc_new_bytes(mutator, 0, 1));
        gc_store(mutator, gc_element(gc_root_get(table), i), empty);
    }
    collect_and_verify(thread);
    for (size_t i = 0; i < COUNT; i++) {
        gc_ref empty = gc_load(mutator, gc_element(gc_root_get(table), i));
        EXPECT(!gc_is_null(empty) && gc_length(empty) == 0 &&
                   gc_header_is(gc_header_of(empty), i % 2 ? GC_REFS : GC_BYTES),
               "empty array %zu has changed", i);
        EXPECT(i < 2 || !gc_same(empty, gc_load(mutator, gc_element(gc_root_get(table), i - 2))),
               "empty arrays %zu and %zu have the same address", i - 2, i);
        if (i % 2)
            gc_array_copy(mutator, empty, 0, gc_root_get(table), COUNT, 0);
    }
    gc_release_tree(mutator, gc_root_pop(mutator, table));
}

#define HUGE_BYTES (12 * GC_MIB)

static void run_huge_objects(struct check_thread *thread, void *unused)
{
    (void)unused;
    enum { LENGTH = HUGE_BYTES / GC_SLOT_BYTES, STRIDE = 97 };
    gc_mutator *mutator = thread->mutator;
    /* Together the rounds exceed the heap, so the dead ones must be reclaimed. */
    for (uint8_t round = HAS_CAPABILITIES(GC_RECLAIMS) ? 4 : 1; round; round--) {
        gc_root bytes = gc_root_push(
            mutator, thread_record_allocation(thread, gc_new_bytes(mutator, HUGE_BYTES, round)));
        gc_root array = push_boxes(thread, LENGTH, STRIDE);
        if (round == 1)
            collect_and_verify(thread);
        verify_and_pop_boxes(thread, array, LENGTH, STRIDE);
        EXPECT(has_uniform_bytes(gc_root_get(bytes), 0, HUGE_BYTES, round),
               "a huge array has changed");
        gc_release(mutator, gc_root_pop(mutator, bytes));
    }
}

static void run_size_overflow(struct check_thread *thread, void *unused)
{
    (void)unused;
    /* Each wraps to a small size in some width of arithmetic, or just exceeds the heap. */
    static const size_t LENGTHS[] = {
        SIZE_MAX,         SIZE_MAX - 7,      SIZE_MAX / 2 + 1,  SIZE_MAX / 4 + 1,
        SIZE_MAX / 8 + 1, UINT64_C(1) << 32, UINT32_MAX,        UINT64_C(1) << 31,
        INT32_MAX,        UINT64_C(1) << 30, UINT64_C(1) << 29, SMALL_HEAP_BYTES,
    };
    enum { LINKS = 1000 };
    gc_root list = push_list(thread, LINKS);
    for (size_t i = 0; i < COUNT_OF(LENGTHS); i++)
        EXPECT(gc_is_null(gc_new_array(thread->mutator, LENGTHS[i])) &&
                   gc_is_null(gc_new_bytes(thread->mutator, LENGTHS[i], 0)),
               "an array of length %zu was allocated, though it cannot fit the heap", LENGTHS[i]);
    verify_and_pop_list(thread, push_list(thread, LINKS), LINKS);
    collect_and_verify(thread);
    verify_and_pop_list(thread, list, LINKS);
}

static void run_many_threads(struct check_thread *thread, void *unused)
{
    (void)unused;
    enum { ROUNDS = 8, LINKS = 1000 };
    gc_root long_lived = push_list(thread, LINKS);
    thread_wait_at_barrier(thread);
    for (unsigned round = 0; round < ROUNDS; round++) {
        gc_root short_lived = push_list(thread, LINKS);
        thread_allocate_garbage(thread, HAS_CAPABILITIES(GC_RECLAIMS) ? 256 * GC_KIB : 32 * GC_KIB);
        if (thread->index == round)
            gc_collect(thread->mutator);
        sched_yield();
        verify_and_pop_list(thread, short_lived, LINKS);
    }
    verify_and_pop_list(thread, long_lived, LINKS);
}

/* Thread 1 waits in a blocking region, while its roots are all that holds its list. */
static void run_blocked_thread(struct check_thread *thread, void *unused)
{
    (void)unused;
    enum { ROUNDS = 4, LINKS = 50000 };
    gc_root list = push_list(thread, LINKS);
    thread_wait_at_barrier(thread);
    for (unsigned round = 0; round < ROUNDS && thread->index == 0; round++)
        collect_and_verify(thread);
    thread_wait_at_barrier(thread);
    verify_and_pop_list(thread, list, LINKS);
}

static void run_out_of_memory(struct check_thread *thread, void *unused)
{
    (void)unused;
    enum { ROUNDS = 3 };
    uint32_t capacity = (uint32_t)(SMALL_HEAP_BYTES / gc_type_bytes(&LINK));
    for (unsigned round = 1; round <= ROUNDS; round++) {
        gc_root list = gc_root_push(thread->mutator, GC_NULL);
        uint32_t length = grow_list(thread, list, 0, capacity + 1);
        /* Retrying after out-of-memory must not corrupt the heap. */
        length = grow_list(thread, list, length, capacity + 1);
        EXPECT(length <= capacity, "the heap holds more than its limit");
        /* A collector may keep half of the heap to copy into, and waste a little. */
        EXPECT(length >= capacity / 5 * 2, "round %u ran out of memory at %u%% of the heap", round,
               length * 100 / capacity);
        if (round == 1 && HAS_CAPABILITIES(GC_TRACES))
            gc_verify(thread->mutator);
        verify_and_pop_list(thread, list, length);
    }
}

/* Boxes in a wide array give the workers many tasks to steal; the list gives them almost none. */
static void run_collection_round(struct check_thread *thread)
{
    enum { BOXES = 40000, LINKS = 5000 };
    gc_root array = push_boxes(thread, BOXES, 1);
    gc_root list = push_list(thread, LINKS);
    collect_and_verify(thread);
    verify_and_pop_list(thread, list, LINKS);
    verify_and_pop_boxes(thread, array, BOXES, 1);
}

/* The first round lets the workers start, so that start-up is not mistaken for work. */
static void run_many_workers(struct check_thread *thread, void *unused)
{
    (void)unused;
    run_collection_round(thread);
    if (thread->index == 0)
        expect_workers_to_run(thread, run_collection_round);
    else
        run_collection_round(thread);
}

/* ---- Their settings ---- */

static void run_on_one_thread(struct check_run *run, uint64_t heap_bytes, thread_body *body)
{
    check_offer_flag(run, "-XX:+UseTransparentHugePages");
    mutator_group_run(run, heap_bytes, 1, body, NULL);
}

static void check_long_list(struct check_run *run)
{
    run_on_one_thread(run, LARGE_HEAP_BYTES, run_long_list);
}

static void check_wide_array(struct check_run *run)
{
    run_on_one_thread(run, LARGE_HEAP_BYTES, run_wide_array);
}

static void check_empty_arrays(struct check_run *run)
{
    check_offer_flag(run, "-Xmn1m");
    run_on_one_thread(run, SMALL_HEAP_BYTES, run_empty_arrays);
}

static void check_huge_objects(struct check_run *run)
{
    check_offer_flag(run, "-Xmn8m");
    run_on_one_thread(run, 6 * HUGE_BYTES, run_huge_objects);
}

static void check_size_overflow(struct check_run *run)
{
    run_on_one_thread(run, SMALL_HEAP_BYTES, run_size_overflow);
}

static void check_many_threads(struct check_run *run)
{
    check_restrict_to_two_cpus();
    mutator_group_run(run, 64 * GC_MIB, 64, run_many_threads, NULL);
}

static void check_many_workers(struct check_run *run)
{
    check_oversubscribe_workers(run, 64);
    check_offer_flag(run, "-XX:+ZapUnusedHeapArea");
    /* With this flag even a small trace is shared among the workers. */
    check_offer_flag(run, "-XX:+StressYield");
    check_offer_flag(run, "-XX:MaxTenuringThreshold=0");
    check_offer_flag(run, "-XX:CMSInitiatingOccupancyFraction=1");
    check_offer_flag(run, "-XX:InitiatingHeapOccupancyPercent=1");
    mutator_group_run(run, SMALL_HEAP_BYTES, 2, run_many_workers, NULL);
}

static void check_blocked_thread(struct check_run *run)
{
    check_offer_flag(run, "-XX:+ZapUnusedHeapArea");
    mutator_group_run(run, SMALL_HEAP_BYTES, 2, run_blocked_thread, NULL);
}

static void check_out_of_memory(struct check_run *run)
{
    run_on_one_thread(run, SMALL_HEAP_BYTES, run_out_of_memory);
}

const struct check EDGE_CASE_CHECKS[] = {
    {"long-list",
     LARGE_COUNT == 1000000 ? "a list of a million nodes" : "a list of 10 million nodes",
     .run = check_long_list},
    {"wide-array",
     LARGE_COUNT == 1000000 ? "an array of a million references"
                            : "an array of 10 million references",
     .run = check_wide_array},
    {"empty-arrays", "arrays of length zero", .run = check_empty_arrays},
    {"huge-objects", "objects larger than the young generation", .run = check_huge_objects},
    {"size-overflow", "requests whose size overflows", .run = check_size_overflow},
    {"many-threads", "64 threads on two cores", .run = check_many_threads},
    {"many-workers", "64 collector workers on two cores", .run = check_many_workers,
     .needs = GC_TRACES},
    {"blocked-thread", "a thread that is blocked through every collection",
     .run = check_blocked_thread, .needs = GC_TRACES},
    {"out-of-memory", "a heap filled up, released and used again", .run = check_out_of_memory,
     .needs = GC_RECLAIMS},
    {0},
};
