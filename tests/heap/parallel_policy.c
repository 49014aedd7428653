/* Parallel's adaptive sizing on given inputs. No test opens a heap. */
#include "fixture.h"

#include <policy.h>

enum { YOUNG_BYTES = 64000, CURRENT_SURVIVOR_BYTES = 6400 };

/* After one young collection that copied `survived_bytes`. */
static struct parallel_policy make_policy(size_t survived_bytes)
{
    struct parallel_policy policy = {.target_survivor_percent = 50};
    parallel_policy_record_collection(
        &policy, (struct parallel_collection_sample){.survived_bytes = survived_bytes,
                                                     .survivor_used_bytes = survived_bytes});
    return policy;
}

static size_t choose_survivor_bytes(struct parallel_policy policy)
{
    return parallel_policy_choose_survivor_bytes(&policy, YOUNG_BYTES, CURRENT_SURVIVOR_BYTES);
}

TEST(survivor_spaces_hold_the_prediction_at_the_target_occupancy_within_limits)
{
    assert_int_equal(choose_survivor_bytes(make_policy(2000)), 4000);
    assert_int_equal(choose_survivor_bytes(make_policy(0)), YOUNG_BYTES / 64);
    assert_int_equal(choose_survivor_bytes(make_policy(30000)), YOUNG_BYTES / 5);
}

TEST(survivor_spaces_keep_their_size_if_it_is_fixed_or_nothing_was_measured)
{
    struct parallel_policy policy = make_policy(2000);
    policy.is_survivor_size_fixed = true;
    assert_int_equal(choose_survivor_bytes(policy), CURRENT_SURVIVOR_BYTES);
    assert_int_equal(choose_survivor_bytes((struct parallel_policy){0}), CURRENT_SURVIVOR_BYTES);
}

static size_t choose_bytes_after_second_collection(size_t resurvived_bytes, bool is_full)
{
    struct parallel_policy policy = make_policy(2000);
    parallel_policy_record_collection(
        &policy, (struct parallel_collection_sample){.survived_bytes = 2000,
                                                     .is_full = is_full,
                                                     .resurvived_bytes = resurvived_bytes});
    return choose_survivor_bytes(policy);
}

TEST(survivor_spaces_shrink_if_half_of_the_survivors_survive_another_young_collection)
{
    assert_int_equal(choose_bytes_after_second_collection(999, false), 4000);
    assert_int_equal(choose_bytes_after_second_collection(1000, false), YOUNG_BYTES / 64);
    assert_int_equal(choose_bytes_after_second_collection(1000, true), 4000);
}

GROUP("parallel_policy",
      CASE(survivor_spaces_hold_the_prediction_at_the_target_occupancy_within_limits),
      CASE(survivor_spaces_keep_their_size_if_it_is_fixed_or_nothing_was_measured),
      CASE(survivor_spaces_shrink_if_half_of_the_survivors_survive_another_young_collection))
