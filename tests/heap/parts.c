/* The shared parts in isolation, compared with simple models. */
#include "fixture.h"

#include <parts/cards.h>
#include <parts/gang.h>
#include <parts/marks.h>

static uint64_t rng_state;

static size_t generate_random_below(size_t bound)
{
    rng_state = rng_state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)((rng_state >> 33) % bound);
}

TEST(marks_cover_exactly_the_extents_of_objects)
{
    open_heap("-Xms8m", "-Xmx8m");
    struct gc_marks marks;
    gc_marks_init(&marks, test_heap);
    struct gc_span heap_span = {GC_HEAP_START, GC_HEAP_START + 8 * GC_MIB};
    size_t live_bytes = 0;
    for (uintptr_t gap_start = heap_span.start; gap_start < heap_span.end - GC_MIB;) {
        uintptr_t start = gap_start + (1 + generate_random_below(100)) * GC_GRANULE;
        size_t bytes =
            (1 + generate_random_below(generate_random_below(50) ? 130 : 9000)) * GC_GRANULE;
        assert_true(gc_mark_object(&marks, gc_ref_at(start), bytes, bytes % 16));
        assert_false(gc_mark_object(&marks, gc_ref_at(start), bytes, true));
        assert_int_equal(
            gc_marks_find_bit(&marks, (struct gc_span){gap_start, heap_span.end}, true), start);
        assert_int_equal(gc_marks_find_bit(&marks, (struct gc_span){start, heap_span.end}, false),
                         start + bytes);
        live_bytes += bytes;
        gap_start = start + bytes;
    }
    assert_int_equal(gc_marks_count_live_bytes(&marks, heap_span), live_bytes);
    gc_marks_clear_span(&marks, heap_span);
    assert_int_equal(gc_marks_find_bit(&marks, heap_span, true), heap_span.end);
}

TEST(dirty_cards_are_returned_once_as_runs)
{
    open_heap("-Xms8m", "-Xmx8m");
    struct gc_cards table = gc_cards_new(test_heap);
    struct gc_list decks = {0};
    for (unsigned trial = 0; trial < 200; trial++) {
        size_t deck = generate_random_below(256);
        uintptr_t start = gc_table_get_address(deck, GC_DECK_SHIFT);
        uint64_t expected =
            trial ? (rng_state | rng_state << 7 | UINT64_C(1) << trial % 64) : UINT64_MAX;
        for (uintptr_t card = 0; card < 64; card++)
            if (expected >> card & 1)
                gc_cards_mark_dirty(table, start + card * GC_CARD_BYTES +
                                               generate_random_below(GC_CARD_BYTES));
        gc_cards_find_dirty_decks(table, GC_HEAP_START + 8 * GC_MIB, &decks);
        assert_int_equal(decks.count, 1);
        assert_int_equal(decks.items[0], deck);
        for (uint64_t dirty = gc_cards_take_deck(table, deck); dirty;) {
            struct gc_span run = gc_cards_pop_dirty_run(deck, &dirty);
            for (uintptr_t address = run.start; address < run.end; address += GC_CARD_BYTES)
                expected ^= UINT64_C(1) << (address - start) / GC_CARD_BYTES;
        }
        assert_int_equal(expected, 0);
        assert_int_equal(gc_cards_take_deck(table, deck), 0);
    }
    gc_list_free(&decks);
}

static void count_call(void *call_counts, unsigned worker, size_t index)
{
    (void)worker;
    ((unsigned *)call_counts)[index]++;
}

TEST(a_gang_runs_each_index_once_in_every_job)
{
    enum { ITEM_COUNT = 1003, JOB_COUNT = 500 };
    static unsigned call_counts[ITEM_COUNT];
    open_heap("-Xmx8m");
    struct gc_gang *gang = gc_gang_new(test_heap, 5, 0, "test");
    for (unsigned job = 0; job < JOB_COUNT; job++)
        gc_gang_run_loop(gang, ITEM_COUNT, 1 + job % 9, count_call, call_counts);
    gc_gang_free(gang);
    for (size_t i = 0; i < ITEM_COUNT; i++)
        assert_int_equal(call_counts[i], JOB_COUNT);
}

struct spare_test {
    struct gc_gang *gang;
    bool activates_spare;
    _Atomic unsigned call_counts[2]; /* by worker */
};

/* Worker 0 activates the spare in its first item, and deactivates it while the spare runs one
 * item. */
static void run_spare_test_item(void *data, unsigned worker, size_t index)
{
    struct spare_test *spare_test = data;
    spare_test->call_counts[worker]++;
    if (spare_test->activates_spare && index == 0) {
        gc_gang_activate_spare(spare_test->gang);
        WAIT_UNTIL(spare_test->call_counts[1] > 0, "the spare worker to run an item");
        gc_gang_deactivate_spare(spare_test->gang);
    }
    if (worker == 1)
        WAIT_UNTIL(*gc_gang_get_active_limit(spare_test->gang) <= 1,
                   "the deactivation of the spare worker");
}

TEST(a_spare_worker_runs_only_while_activated)
{
    enum { ITEM_COUNT = 10000 };
    open_heap("-Xmx8m");
    struct gc_gang *gang = gc_gang_new(test_heap, 1, 1, "test");
    for (unsigned job = 0; job < 20; job++) {
        struct spare_test spare_test = {.gang = gang, .activates_spare = job % 2};
        gc_gang_run_loop(gang, ITEM_COUNT, 1, run_spare_test_item, &spare_test);
        assert_int_equal(spare_test.call_counts[1], spare_test.activates_spare);
        assert_int_equal(spare_test.call_counts[0], ITEM_COUNT - spare_test.activates_spare);
    }
    gc_gang_free(gang);
}

GROUP("parts", CASE(marks_cover_exactly_the_extents_of_objects),
      CASE(dirty_cards_are_returned_once_as_runs), CASE(a_gang_runs_each_index_once_in_every_job),
      CASE(a_spare_worker_runs_only_while_activated))
