/* Shenandoah's decisions on given inputs, without a heap. */
#include "fixture.h"

#include <policy.h>

/* Mutators may allocate 200 more regions. */
static const struct shenandoah_occupancy OCCUPANCY = {
    .committed_count = 1000, .max_count = 1000, .used_count = 750, .reserved_count = 50};

TEST(candidates_are_at_least_a_quarter_garbage)
{
    assert_true(shenandoah_policy_is_candidate(1024, 768));
    assert_false(shenandoah_policy_is_candidate(1024, 769));
}

TEST(evacuation_is_skipped_when_70_percent_of_garbage_is_immediate)
{
    struct shenandoah_marking_summary summary = {.immediate_garbage_bytes = 700,
                                                 .candidate_garbage_bytes = 300};
    assert_false(shenandoah_policy_should_evacuate(summary));
    summary.candidate_garbage_bytes++;
    assert_true(shenandoah_policy_should_evacuate(summary));
    assert_false(shenandoah_policy_should_evacuate((struct shenandoah_marking_summary){0}));
}

TEST(collection_set_may_fill_two_thirds_of_free_and_empty_regions)
{
    struct shenandoah_marking_summary summary = {
        .free_bytes = 600, .immediate_garbage_bytes = 300, .candidate_garbage_bytes = 5000};
    assert_int_equal(shenandoah_policy_compute_evacuation_limit(summary), 600);
}

TEST(reserve_is_5_percent_of_heap_unless_live_set_nearly_fills_it)
{
    assert_int_equal(shenandoah_policy_compute_idle_reserve(OCCUPANCY, 100), 50);
    assert_int_equal(shenandoah_policy_compute_idle_reserve(OCCUPANCY, 920), 20);
    assert_int_equal(shenandoah_policy_compute_idle_reserve(OCCUPANCY, 1000), 0);
}

TEST(mutators_cannot_allocate_reserve)
{
    assert_true(shenandoah_policy_can_allocate(OCCUPANCY, 200));
    assert_false(shenandoah_policy_can_allocate(OCCUPANCY, 201));
}

TEST(pacing_budget_leaves_regions_for_later_phases)
{
    static const struct {
        enum shenandoah_paced_phase phase;
        bool last_cycle_evacuated;
        size_t expected_count;
    } CASES[] = {{SHENANDOAH_PACED_MARKING, false, 181},
                 {SHENANDOAH_PACED_MARKING, true, 101},
                 {SHENANDOAH_PACED_EVACUATION, true, 101},
                 {SHENANDOAH_PACED_UPDATE, true, 181}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        assert_int_equal(shenandoah_policy_compute_pacing_budget(OCCUPANCY, CASES[i].phase,
                                                                 CASES[i].last_cycle_evacuated),
                         CASES[i].expected_count);
}

TEST(first_marking_is_expected_to_mark_all_used_bytes)
{
    assert_int_equal(shenandoah_policy_predict_marked_bytes(0, 900), 900);
    assert_int_equal(shenandoah_policy_predict_marked_bytes(300, 900), 300);
}

/* The phase has a budget of 80 regions. */
static void assert_pacing_bound(size_t completed_percent, size_t expected_count)
{
    struct shenandoah_phase_progress progress = {.budget_count = 80,
                                                 .allocated_count = expected_count,
                                                 .expected_bytes = 100,
                                                 .completed_bytes = completed_percent};
    assert_false(shenandoah_policy_should_delay(OCCUPANCY, progress));
    progress.allocated_count++;
    assert_true(shenandoah_policy_should_delay(OCCUPANCY, progress));
}

TEST(pacing_bound_rises_linearly_from_quarter_to_whole_budget)
{
    assert_pacing_bound(0, 20);
    assert_pacing_bound(50, 50);
    assert_pacing_bound(100, 80);
    assert_pacing_bound(300, 80);
}

TEST(unlimited_budget_delays_only_when_no_region_is_available)
{
    struct shenandoah_phase_progress progress = {
        .budget_count = SIZE_MAX, .allocated_count = 700, .expected_bytes = 1};
    struct shenandoah_occupancy occupancy = OCCUPANCY;
    occupancy.used_count = 949;
    assert_false(shenandoah_policy_should_delay(occupancy, progress));
    occupancy.used_count = 980; /* evacuation has allocated part of the reserve */
    assert_true(shenandoah_policy_should_delay(occupancy, progress));
}

TEST(degenerated_active_cycle_is_followed_by_new_one)
{
    assert_int_equal(shenandoah_policy_get_degeneration_limit(true), 2);
    assert_int_equal(shenandoah_policy_get_degeneration_limit(false), 1);
}

TEST(degenerated_collection_must_free_a_64th_of_heap_beyond_reserve)
{
    struct shenandoah_occupancy occupancy = OCCUPANCY;
    occupancy.used_count = 935;
    assert_true(shenandoah_policy_has_freed_enough(occupancy));
    occupancy.used_count++;
    assert_false(shenandoah_policy_has_freed_enough(occupancy));
}

GROUP("shenandoah_policy", CASE(candidates_are_at_least_a_quarter_garbage),
      CASE(evacuation_is_skipped_when_70_percent_of_garbage_is_immediate),
      CASE(collection_set_may_fill_two_thirds_of_free_and_empty_regions),
      CASE(reserve_is_5_percent_of_heap_unless_live_set_nearly_fills_it),
      CASE(mutators_cannot_allocate_reserve), CASE(pacing_budget_leaves_regions_for_later_phases),
      CASE(first_marking_is_expected_to_mark_all_used_bytes),
      CASE(pacing_bound_rises_linearly_from_quarter_to_whole_budget),
      CASE(unlimited_budget_delays_only_when_no_region_is_available),
      CASE(degenerated_active_cycle_is_followed_by_new_one),
      CASE(degenerated_collection_must_free_a_64th_of_heap_beyond_reserve))
