/* ZGC's decisions on given inputs, without a heap. */
#include "fixture.h"

#include <policy.h>

static void assert_major_threshold(const struct zgc_policy *policy, size_t expected_old_bytes)
{
    struct zgc_occupancy occupancy = {.heap_bytes = 10000, .old_bytes = expected_old_bytes};
    assert_false(zgc_policy_should_collect_major(policy, occupancy));
    occupancy.old_bytes++;
    assert_true(zgc_policy_should_collect_major(policy, occupancy));
}

TEST(major_collection_starts_when_old_pages_fill_35_percent_of_free_space)
{
    struct zgc_policy policy = {0};
    assert_major_threshold(&policy, 3500);
    zgc_policy_record_major(&policy, (struct zgc_occupancy){.old_bytes = 6000});
    assert_major_threshold(&policy, 7400);
}

TEST(number_of_minor_collections_between_major_ones_is_bounded)
{
    struct zgc_policy policy = {0};
    struct zgc_occupancy occupancy = {.heap_bytes = 10000, .young_sequence = 7};
    zgc_policy_record_major(&policy, occupancy);
    occupancy.young_sequence += 1 << 20;
    assert_false(zgc_policy_should_collect_major(&policy, occupancy));
    occupancy.young_sequence++;
    assert_true(zgc_policy_should_collect_major(&policy, occupancy));
}

TEST(old_marking_runs_as_long_as_minor_collection_that_interrupted_it)
{
    assert_int_equal(zgc_policy_compute_next_interruption_ns(1000, 1300), 1600);
}

TEST(heap_is_defragmented_only_for_run_that_free_regions_could_form)
{
    assert_true(zgc_policy_should_defragment(8, 8, 100));
    assert_false(zgc_policy_should_defragment(9, 8, 100));
}

TEST(heap_is_defragmented_for_one_page_only_if_it_has_at_most_50_regions)
{
    assert_true(zgc_policy_should_defragment(1, 0, 50));
    assert_false(zgc_policy_should_defragment(1, 0, 51));
}

static bool is_relocated(enum zgc_relocation_mode mode, size_t live_percent, bool is_large)
{
    return zgc_policy_should_relocate(mode, (struct zgc_page_liveness){.live_bytes = live_percent,
                                                                       .capacity_bytes = 100,
                                                                       .is_large = is_large});
}

TEST(pages_are_relocated_up_to_live_limit_of_mode)
{
    assert_true(is_relocated(ZGC_RELOCATE_SPARSE_PAGES, 75, false));
    assert_false(is_relocated(ZGC_RELOCATE_SPARSE_PAGES, 76, false));
    assert_true(is_relocated(ZGC_RELOCATE_DENSE_PAGES, 97, false));
    assert_false(is_relocated(ZGC_RELOCATE_DENSE_PAGES, 98, false));
    assert_true(is_relocated(ZGC_RELOCATE_ALL_PAGES, 100, false));
}

TEST(large_pages_are_relocated_only_to_defragment)
{
    assert_false(is_relocated(ZGC_RELOCATE_SPARSE_PAGES, 1, true));
    assert_false(is_relocated(ZGC_RELOCATE_DENSE_PAGES, 1, true));
    assert_true(is_relocated(ZGC_RELOCATE_ALL_PAGES, 100, true));
}

/* 1/16 of the heap is 500 bytes. */
static enum zgc_promotion_mode choose_mode(size_t live_bytes, size_t used_bytes, bool is_stalled)
{
    return zgc_policy_choose_promotion_mode(
        (struct zgc_young_survival){.heap_bytes = 8000,
                                    .used_bytes = used_bytes,
                                    .live_bytes = live_bytes,
                                    .has_stalled_mutator = is_stalled});
}

TEST(promotion_is_early_when_over_a_16th_of_heap_survives)
{
    assert_int_equal(choose_mode(500, 500, true), ZGC_PROMOTE_BY_AGE);
    assert_int_equal(choose_mode(501, 1000, false), ZGC_PROMOTE_RELOCATED_PAGES);
}

TEST(stall_or_90_percent_survival_extends_early_promotion_to_all_pages)
{
    assert_int_equal(choose_mode(899, 1000, false), ZGC_PROMOTE_RELOCATED_PAGES);
    assert_int_equal(choose_mode(900, 1000, false), ZGC_PROMOTE_ALL_PAGES);
    assert_int_equal(choose_mode(501, 1000, true), ZGC_PROMOTE_ALL_PAGES);
}

TEST(pages_are_promoted_at_tenuring_threshold_or_by_mode)
{
    struct zgc_policy policy = {.tenuring_threshold = 2};
    assert_false(zgc_policy_should_promote(&policy, ZGC_PROMOTE_BY_AGE, 1, true));
    assert_true(zgc_policy_should_promote(&policy, ZGC_PROMOTE_BY_AGE, 2, false));
    assert_true(zgc_policy_should_promote(&policy, ZGC_PROMOTE_RELOCATED_PAGES, 0, true));
    assert_false(zgc_policy_should_promote(&policy, ZGC_PROMOTE_RELOCATED_PAGES, 1, false));
    assert_true(zgc_policy_should_promote(&policy, ZGC_PROMOTE_ALL_PAGES, 0, false));
}

TEST(medium_page_has_4_to_16_regions_and_at_most_a_32nd_of_heap)
{
    assert_int_equal(zgc_policy_compute_medium_page_regions(127), 0);
    assert_int_equal(zgc_policy_compute_medium_page_regions(128), 4);
    assert_int_equal(zgc_policy_compute_medium_page_regions(2048), 16);
}

GROUP("zgc_policy", CASE(major_collection_starts_when_old_pages_fill_35_percent_of_free_space),
      CASE(number_of_minor_collections_between_major_ones_is_bounded),
      CASE(old_marking_runs_as_long_as_minor_collection_that_interrupted_it),
      CASE(heap_is_defragmented_only_for_run_that_free_regions_could_form),
      CASE(heap_is_defragmented_for_one_page_only_if_it_has_at_most_50_regions),
      CASE(pages_are_relocated_up_to_live_limit_of_mode),
      CASE(large_pages_are_relocated_only_to_defragment),
      CASE(promotion_is_early_when_over_a_16th_of_heap_survives),
      CASE(stall_or_90_percent_survival_extends_early_promotion_to_all_pages),
      CASE(pages_are_promoted_at_tenuring_threshold_or_by_mode),
      CASE(medium_page_has_4_to_16_regions_and_at_most_a_32nd_of_heap))
