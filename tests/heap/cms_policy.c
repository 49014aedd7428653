/* CMS's decisions on given inputs. No test opens a heap. */
#include "fixture.h"

#include <policy.h>

enum { CAPACITY_BYTES = 9000 };

static const struct gc_predictor PROMOTED_BYTES = {.mean = 90, .deviation = 10, .samples = 4};

static struct cms_occupancy make_occupancy(size_t free_bytes)
{
    return (struct cms_occupancy){.capacity_bytes = CAPACITY_BYTES, .free_bytes = free_bytes};
}

/* Each checks that a cycle starts with `free_bytes`, but not with one byte more. */

static void check_start_after_young(const struct cms_policy *policy, size_t free_bytes)
{
    assert_true(
        cms_policy_should_start_after_young(policy, make_occupancy(free_bytes), &PROMOTED_BYTES));
    assert_false(cms_policy_should_start_after_young(policy, make_occupancy(free_bytes + 1),
                                                     &PROMOTED_BYTES));
}

static void check_start_after_pretenuring(const struct cms_policy *policy, size_t free_bytes)
{
    assert_true(cms_policy_should_start_after_pretenuring(policy, make_occupancy(free_bytes)));
    assert_false(cms_policy_should_start_after_pretenuring(policy, make_occupancy(free_bytes + 1)));
}

/* After a cycle that lasted for ten young collections. */
static struct cms_policy make_measured_policy(void)
{
    struct cms_policy policy = {.initiating_percent = 92, .last_collection_ns = 500};
    cms_policy_record_collection(&policy, 600);
    cms_policy_record_collection(&policy, 700);
    cms_policy_record_cycle(&policy, 1000);
    return policy;
}

TEST(the_first_cycle_starts_at_half_occupancy)
{
    struct cms_policy policy = {.initiating_percent = 92};
    check_start_after_young(&policy, CAPACITY_BYTES / 2);
    check_start_after_pretenuring(&policy, CAPACITY_BYTES / 2);
}

TEST(later_cycles_start_with_headroom_for_their_promotions_and_two_more)
{
    struct cms_policy policy = make_measured_policy();
    check_start_after_young(&policy, (10 + 2) * 100);
    check_start_after_pretenuring(&policy, CAPACITY_BYTES / 2);
}

TEST(the_initiating_occupancy_starts_a_cycle_before_the_prediction_does)
{
    struct cms_policy policy = make_measured_policy();
    policy.initiating_percent = 30;
    check_start_after_young(&policy, 6300);
    check_start_after_pretenuring(&policy, 6300);
}

TEST(occupancy_only_disables_the_prediction)
{
    struct cms_policy policy = make_measured_policy();
    policy.is_occupancy_only = true;
    check_start_after_young(&policy, 720);
    check_start_after_pretenuring(&policy, 720);
}

TEST(a_promotion_failure_makes_cycles_start_earlier_by_at_most_a_third_of_the_capacity)
{
    struct cms_policy policy = make_measured_policy();
    cms_policy_record_promotion_failure(&policy, make_occupancy(1000));
    check_start_after_young(&policy, 1200 + 1500);
    cms_policy_record_promotion_failure(&policy, make_occupancy(8000));
    check_start_after_young(&policy, 1200 + CAPACITY_BYTES / 3);
}

TEST(precleaning_makes_one_to_four_passes_until_few_decks_are_modified)
{
    assert_false(cms_policy_is_preclean_complete(1, 0));
    assert_true(cms_policy_is_preclean_complete(2, 64));
    assert_false(cms_policy_is_preclean_complete(4, 65));
    assert_true(cms_policy_is_preclean_complete(5, 65));
}

TEST(the_young_limit_is_130_percent_of_the_share_of_all_workers)
{
    assert_int_equal(cms_policy_choose_max_young_bytes(1000, 4), 5200);
}

GROUP("cms_policy", CASE(the_first_cycle_starts_at_half_occupancy),
      CASE(later_cycles_start_with_headroom_for_their_promotions_and_two_more),
      CASE(the_initiating_occupancy_starts_a_cycle_before_the_prediction_does),
      CASE(occupancy_only_disables_the_prediction),
      CASE(a_promotion_failure_makes_cycles_start_earlier_by_at_most_a_third_of_the_capacity),
      CASE(precleaning_makes_one_to_four_passes_until_few_decks_are_modified),
      CASE(the_young_limit_is_130_percent_of_the_share_of_all_workers))
