/* The behaviour that all four concurrent collectors share. */
#include "fixture.h"

#include <parts/director.h>
#ifdef GCLAB_ZGC_FASTPATH_H
#include <zgc.h>
#endif

enum { CELL_COUNT = 300000 };

static bool is_marking(void)
{
#if defined(GCLAB_CMS_FASTPATH_H)
    return self->state.modified_cards.cards != 0;
#elif defined(GCLAB_ZGC_FASTPATH_H)
    return zgc_instance->generations[ZGC_YOUNG].is_marking ||
           zgc_instance->generations[ZGC_OLD].is_marking;
#else
    return gc_satb_marking;
#endif
}

/* Reverses the list, so that the only reference to its remainder alternates between the heap and
 * the roots. Returns an estimate of the steps that ran during marking. */
static uint64_t reverse_list(gc_root list)
{
    enum { SAMPLE_INTERVAL_STEPS = 64 };
    uint64_t steps_during_marking = 0;
    gc_root reversed = gc_root_push(self, GC_NULL);
    for (uint64_t step = 0; !gc_is_null(gc_root_get(list)); step++) {
        gc_ref cell = gc_root_get(list);
        gc_root_set(list, gc_load(self, gc_field(cell, NEXT)));
        gc_store(self, gc_field(cell, NEXT), gc_root_get(reversed));
        gc_root_set(reversed, cell);
        gc_poll(self);
        if (step % SAMPLE_INTERVAL_STEPS == 0 && is_marking())
            steps_during_marking += SAMPLE_INTERVAL_STEPS;
    }
    gc_root_set(list, gc_root_pop(self, reversed));
    return steps_during_marking;
}

TEST(references_moved_during_marking_keep_their_targets_live)
{
    open_heap("-Xms128m", "-Xmx128m", "-XX:+ZapUnusedHeapArea");
    gc_root list = push_list(self, CELL_COUNT);
    gc_collect(self);
    uint64_t marked_before = get_counter("concurrently_marked_objects");
    uint64_t step_count = 0;
    REPEAT_UNTIL (step_count >= CELL_COUNT &&
                      get_counter("concurrently_marked_objects") >= marked_before + CELL_COUNT / 2,
                  "concurrent marking to overlap the list reversal") {
        gc_collector.provoke(test_heap->collector, self);
        step_count += reverse_list(list);
        step_count += reverse_list(list);
    }
    assert_true(is_list(self, gc_root_get(list), CELL_COUNT));
}

TEST(the_default_is_a_concurrent_thread_for_every_four_parallel_ones)
{
    struct gc_settings settings;
    struct gc_error error;
    gc_settings_init(&settings);
    if (!gc_settings_has_flag(&settings, "-XX:ParallelGCThreads=9"))
        skip();
    assert_true(gc_settings_resolve(
        &settings, &(struct gc_options){.flags = (const char *[]){"-XX:ParallelGCThreads=9", NULL}},
        &error));
    assert_int_equal(gc_flag_get_value(&settings, &GC_CONC_GC_THREADS), 3);
}

GROUP("concurrent", CASE(references_moved_during_marking_keep_their_targets_live),
      CASE(the_default_is_a_concurrent_thread_for_every_four_parallel_ones))
