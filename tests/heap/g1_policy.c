/* G1's decisions on given inputs, without a heap. */
#include "fixture.h"

#include <policy.h>

enum { HEAP_REGIONS = 1000, NS_PER_MS = 1000000 };

static const struct g1_occupancy EMPTY_HEAP = {.committed_count = HEAP_REGIONS,
                                               .max_count = HEAP_REGIONS};

static struct g1_policy create_policy(void)
{
    struct g1_policy_config config = {.region_bytes = GC_MIB,
                                      .pause_goal_ms = 200,
                                      .survivor_ratio = 8,
                                      .initiating_occupancy_percent = 45,
                                      .uses_adaptive_ihop = true};
    struct g1_policy policy;
    g1_policy_init(&policy, config, 0);
    return policy;
}

/* Records a pause that ends one second after the previous one, and has no fixed cost. */
static void record_pause(struct g1_policy *policy, struct g1_pause pause)
{
    pause.end_ns = policy->last_pause_end_ns + UINT64_C(1000) * NS_PER_MS;
    pause.start_ns = pause.end_ns - pause.copy_ns;
    g1_policy_record_pause(policy, &pause);
}

/* Half of the young bytes survive, and copying takes 1 ms per MiB; so 150 MiB fit the budget. */
static struct g1_policy create_fitted_policy(size_t promoted_bytes)
{
    struct g1_policy policy = create_policy();
    record_pause(&policy, (struct g1_pause){.young_bytes = 64 * GC_MIB,
                                            .copied_bytes = 32 * GC_MIB,
                                            .promoted_bytes = promoted_bytes,
                                            .copy_ns = UINT64_C(32) * NS_PER_MS});
    return policy;
}

/* The previous target is so large that it does not limit the result. */
static size_t compute_eden_count(struct g1_policy policy, struct g1_occupancy occupancy,
                                 enum g1_old_work old_work)
{
    policy.eden_target_count = HEAP_REGIONS;
    g1_policy_resize_eden(&policy, occupancy, old_work);
    return policy.eden_target_count;
}

static size_t count_mixed_regions(const struct g1_policy *policy, size_t young_bytes,
                                  size_t free_count)
{
    struct g1_pause pause = {.young_bytes = young_bytes};
    do {
        pause.old_region_count++;
        pause.old_live_bytes += GC_MIB / 2;
    } while (pause.old_region_count < HEAP_REGIONS &&
             g1_policy_should_add_old_region(policy, &pause, free_count));
    return pause.old_region_count;
}

TEST(pause_budget_is_three_quarters_of_goal)
{
    struct g1_policy policy = create_policy();
    assert_int_equal(g1_policy_get_pause_budget_ns(&policy), 150 * NS_PER_MS);
}

TEST(eden_starts_at_2_percent_and_at_most_triples)
{
    struct g1_policy policy = create_policy();
    g1_policy_resize_eden(&policy, EMPTY_HEAP, G1_OLD_WORK_NONE);
    assert_int_equal(policy.eden_target_count, 20);
    g1_policy_resize_eden(&policy, EMPTY_HEAP, G1_OLD_WORK_NONE);
    assert_int_equal(policy.eden_target_count, 60);
}

TEST(eden_is_sized_so_that_predicted_copying_fits_budget)
{
    struct g1_policy policy = create_fitted_policy(0);
    struct g1_occupancy occupancy = EMPTY_HEAP;
    assert_int_equal(compute_eden_count(policy, occupancy, G1_OLD_WORK_NONE), 300);
    assert_int_equal(compute_eden_count(policy, occupancy, G1_OLD_WORK_MIXED), 150);
    occupancy.used_count = occupancy.survivor_count = 40;
    assert_int_equal(compute_eden_count(policy, occupancy, G1_OLD_WORK_NONE), 260);
}

TEST(fixed_costs_cards_and_prediction_errors_shrink_eden)
{
    struct g1_policy policy = create_fitted_policy(0);
    policy.fixed_ns.mean = 50 * NS_PER_MS;
    assert_int_equal(compute_eden_count(policy, EMPTY_HEAP, G1_OLD_WORK_NONE), 200);
    policy.young_card_count.mean = 10 * 8192; /* 8,192 cards cost as much as 1 MiB */
    assert_int_equal(compute_eden_count(policy, EMPTY_HEAP, G1_OLD_WORK_NONE), 180);
    policy.relative_error.mean = 0.5; /* 100 MiB / 1.75 - 10 MiB may be copied */
    assert_int_equal(compute_eden_count(policy, EMPTY_HEAP, G1_OLD_WORK_NONE), 94);
}

TEST(young_size_is_between_1_and_60_percent_of_heap)
{
    struct g1_policy policy = create_fitted_policy(0);
    policy.config.pause_goal_ms = 60000;
    assert_int_equal(compute_eden_count(policy, EMPTY_HEAP, G1_OLD_WORK_NONE), 600);
    policy.config.pause_goal_ms = 1;
    assert_int_equal(compute_eden_count(policy, EMPTY_HEAP, G1_OLD_WORK_NONE), 10);
    assert_int_equal(compute_eden_count(policy, EMPTY_HEAP, G1_OLD_WORK_MIXED), 5);
}

TEST(eden_leaves_free_regions_for_copies_and_reserve)
{
    struct g1_policy policy = create_fitted_policy(0);
    struct g1_occupancy occupancy = EMPTY_HEAP;
    occupancy.used_count = 800; /* 200 free regions are 100 of eden, 50 of copies, 50 reserved */
    assert_int_equal(compute_eden_count(policy, occupancy, G1_OLD_WORK_NONE), 100);
    assert_int_equal(compute_eden_count(policy, occupancy, G1_OLD_WORK_CYCLE), 50);
}

TEST(fixed_young_size_overrides_pause_goal)
{
    struct g1_policy policy = create_fitted_policy(0);
    struct g1_occupancy occupancy = EMPTY_HEAP;
    occupancy.used_count = occupancy.survivor_count = 10;
    policy.config.new_ratio = 1;
    assert_int_equal(compute_eden_count(policy, occupancy, G1_OLD_WORK_NONE), 490);
    policy.config.fixed_young_bytes = 700 * GC_MIB;
    assert_int_equal(compute_eden_count(policy, occupancy, G1_OLD_WORK_MIXED), 690);
    occupancy.used_count = HEAP_REGIONS;
    assert_int_equal(compute_eden_count(policy, occupancy, G1_OLD_WORK_NONE), 1);
}

TEST(eden_target_limits_allocation_and_survivor_regions)
{
    struct g1_policy policy = create_policy();
    policy.eden_target_count = 20;
    assert_true(g1_policy_can_allocate(&policy, 19, 1));
    assert_false(g1_policy_can_allocate(&policy, 19, 2));
    assert_true(g1_policy_can_allocate(&policy, 0, 21));
    assert_int_equal(g1_policy_compute_survivor_limit(&policy, 4), 3);
    assert_int_equal(g1_policy_compute_survivor_limit(&policy, 5), 4);
}

TEST(heap_grows_when_pauses_exceed_a_13th_of_time)
{
    struct g1_policy policy = create_policy();
    gc_heap_growth_record_sample(&policy.growth, (struct gc_time_sample){1000, 76});
    assert_int_equal(gc_heap_growth_choose_heap_bytes(&policy.growth, 1000), 1000);
    gc_heap_growth_record_sample(&policy.growth, (struct gc_time_sample){2000, 156});
    assert_int_equal(gc_heap_growth_choose_heap_bytes(&policy.growth, 1000), 1250);
}

static bool is_tenured_in_place_after(unsigned pause_count, size_t survival_percent,
                                      size_t object_bytes)
{
    struct g1_policy policy = create_policy();
    size_t live_bytes = survival_percent * GC_MIB;
    for (unsigned i = 0; i < pause_count; i++)
        record_pause(&policy, (struct g1_pause){.young_bytes = 100 * GC_MIB,
                                                .copied_bytes = live_bytes,
                                                .object_count = live_bytes / object_bytes,
                                                .copy_ns = NS_PER_MS});
    return g1_policy_should_tenure_in_place(&policy);
}

TEST(tenuring_in_place_needs_three_pauses_of_high_survival_and_large_objects)
{
    assert_true(is_tenured_in_place_after(3, 90, 128));
    assert_false(is_tenured_in_place_after(2, 90, 128));
    assert_false(is_tenured_in_place_after(3, 89, 128));
    assert_false(is_tenured_in_place_after(3, 90, 120));
}

TEST(pause_that_tenures_in_place_leaves_copy_cost_unchanged)
{
    struct g1_policy policy = create_fitted_policy(0);
    record_pause(&policy, (struct g1_pause){.young_bytes = 64 * GC_MIB,
                                            .copied_bytes = GC_MIB,
                                            .in_place_bytes = 31 * GC_MIB,
                                            .copy_ns = UINT64_C(20) * NS_PER_MS});
    assert_int_equal(compute_eden_count(policy, EMPTY_HEAP, G1_OLD_WORK_NONE), 300);
}

static void assert_marking_threshold(const struct g1_policy *policy, size_t expected_bytes)
{
    assert_false(g1_policy_should_start_marking(policy, HEAP_REGIONS, expected_bytes - GC_KIB));
    assert_true(g1_policy_should_start_marking(policy, HEAP_REGIONS, expected_bytes + GC_KIB));
}

TEST(ihop_is_static_until_a_cycle_is_measured_and_then_adapts)
{
    struct g1_policy policy = create_fitted_policy(10 * GC_MIB);
    assert_marking_threshold(&policy, 450 * GC_MIB);
    /* 80% of the heap, less three pauses and five seconds that promote 10 MiB each. */
    g1_policy_record_cycle(&policy, UINT64_C(5000) * NS_PER_MS);
    assert_marking_threshold(&policy, 720 * GC_MIB);
    policy.config.fixed_young_bytes = 350 * GC_MIB;
    assert_marking_threshold(&policy, 520 * GC_MIB);
    policy.config.uses_adaptive_ihop = false;
    assert_marking_threshold(&policy, 450 * GC_MIB);
}

TEST(pauses_advance_cycle_below_30_percent_free)
{
    struct g1_occupancy occupancy = EMPTY_HEAP;
    occupancy.used_count = 700;
    assert_false(g1_policy_should_advance_cycle_in_pause(occupancy));
    occupancy.used_count = 701;
    assert_true(g1_policy_should_advance_cycle_in_pause(occupancy));
}

TEST(young_collection_is_skipped_when_heap_is_full_and_nothing_is_new)
{
    struct g1_occupancy occupancy = EMPTY_HEAP;
    assert_true(g1_policy_should_try_young_collection(occupancy));
    occupancy.used_count = HEAP_REGIONS;
    assert_false(g1_policy_should_try_young_collection(occupancy));
    occupancy.allocated_count = 1;
    assert_true(g1_policy_should_try_young_collection(occupancy));
}

TEST(mixed_collections_need_sparse_regions_with_3_percent_of_heap_as_garbage)
{
    struct g1_policy policy = create_policy();
    assert_true(g1_policy_is_candidate(&policy, GC_MIB * 85 / 100));
    assert_false(g1_policy_is_candidate(&policy, GC_MIB * 85 / 100 + 1));
    assert_false(g1_policy_should_collect_mixed(&policy, HEAP_REGIONS, 30 * GC_MIB));
    assert_true(g1_policy_should_collect_mixed(&policy, HEAP_REGIONS, 30 * GC_MIB + 1));
}

TEST(mixed_collection_set_ends_with_first_region_over_budget)
{
    struct g1_policy policy = create_fitted_policy(0);
    /* The young regions take 140.25 MiB of the 150, and each old one takes 0.5 MiB. */
    assert_int_equal(count_mixed_regions(&policy, 280 * GC_MIB + GC_MIB / 2, HEAP_REGIONS), 20);
    assert_int_equal(count_mixed_regions(&policy, 400 * GC_MIB, HEAP_REGIONS), 1);
}

TEST(mixed_collection_exceeds_budget_to_offset_promotion_but_not_free_regions)
{
    struct g1_policy policy = create_fitted_policy(16 * GC_MIB);
    /* 40 regions reclaim 1.25 times 16 MiB. */
    assert_int_equal(count_mixed_regions(&policy, 400 * GC_MIB, HEAP_REGIONS), 40);
    /* 7/8 of 240 regions hold 200 MiB of young copies, 9 MiB of old ones and one more region. */
    assert_int_equal(count_mixed_regions(&policy, 400 * GC_MIB, 240), 18);
}

GROUP("g1_policy", CASE(pause_budget_is_three_quarters_of_goal),
      CASE(eden_starts_at_2_percent_and_at_most_triples),
      CASE(eden_is_sized_so_that_predicted_copying_fits_budget),
      CASE(fixed_costs_cards_and_prediction_errors_shrink_eden),
      CASE(young_size_is_between_1_and_60_percent_of_heap),
      CASE(eden_leaves_free_regions_for_copies_and_reserve),
      CASE(fixed_young_size_overrides_pause_goal),
      CASE(eden_target_limits_allocation_and_survivor_regions),
      CASE(heap_grows_when_pauses_exceed_a_13th_of_time),
      CASE(tenuring_in_place_needs_three_pauses_of_high_survival_and_large_objects),
      CASE(pause_that_tenures_in_place_leaves_copy_cost_unchanged),
      CASE(ihop_is_static_until_a_cycle_is_measured_and_then_adapts),
      CASE(pauses_advance_cycle_below_30_percent_free),
      CASE(young_collection_is_skipped_when_heap_is_full_and_nothing_is_new),
      CASE(mixed_collections_need_sparse_regions_with_3_percent_of_heap_as_garbage),
      CASE(mixed_collection_set_ends_with_first_region_over_budget),
      CASE(mixed_collection_exceeds_budget_to_offset_promotion_but_not_free_regions))
