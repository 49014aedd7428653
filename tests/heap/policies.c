/* The shared policies on given inputs. No test opens a heap. */
#include "fixture.h"

#include <policies/cycle_start.h>
#include <policies/generational.h>
#include <policies/heap_growth.h>
#include <policies/tenuring.h>
#include <policies/worker_count.h>

/* ---- The predictor ---- */

TEST(a_predictor_follows_a_shift_and_adds_a_margin)
{
    struct gc_predictor predictor = {0};
    gc_predictor_add_sample(&predictor, 10);
    assert_float_equal(gc_predict_value(&predictor, 3), 10, 1e-9);
    gc_predictor_add_sample(&predictor, 20);
    assert_float_equal(gc_predict_value(&predictor, 0), 15, 1e-9);
    assert_true(gc_predict_value(&predictor, 1) >= 20);
    for (unsigned i = 0; i < 50; i++)
        gc_predictor_add_sample(&predictor, 20);
    assert_float_equal(gc_predict_value(&predictor, 3), 20, 0.01);
}

/* ---- Heap sizing ---- */

/* The default flags, with -Xmn unless `fixed_young_bytes` is 0. */
static struct gc_heap_sizing make_sizing(size_t fixed_young_bytes)
{
    return (struct gc_heap_sizing){.fixed_young_bytes = fixed_young_bytes,
                                   .new_ratio = 2,
                                   .survivor_ratio = 8,
                                   .is_young_size_fixed = fixed_young_bytes != 0,
                                   .alignment_bytes = 64 * GC_KIB};
}

TEST(ratios_size_the_young_generation_and_the_survivor_spaces)
{
    struct gc_heap_sizing sizing = make_sizing(0);
    assert_int_equal(gc_heap_sizing_choose_young_bytes(&sizing, 30 * GC_MIB), 10 * GC_MIB);
    assert_int_equal(gc_heap_sizing_choose_young_bytes(&sizing, GC_MIB), 320 * GC_KIB);
    assert_int_equal(gc_heap_sizing_choose_survivor_bytes(&sizing, 10 * GC_MIB), GC_MIB);
    sizing.new_ratio = 1000;
    assert_int_equal(gc_heap_sizing_choose_young_bytes(&sizing, GC_MIB), 64 * GC_KIB);
}

TEST(a_fixed_young_size_always_leaves_an_old_generation)
{
    struct gc_heap_sizing sizing = make_sizing(20 * GC_MIB);
    assert_int_equal(gc_heap_sizing_choose_young_bytes(&sizing, 32 * GC_MIB), 20 * GC_MIB);
    assert_int_equal(gc_heap_sizing_choose_young_bytes(&sizing, GC_MIB), 960 * GC_KIB);
    size_t min_bytes = gc_heap_sizing_get_min_heap_bytes(&sizing);
    assert_int_equal(min_bytes, 20 * GC_MIB + 64 * GC_KIB);
    assert_int_equal(gc_heap_sizing_choose_initial_bytes(&sizing, min_bytes, GC_GIB), min_bytes);
    assert_int_equal(gc_heap_sizing_choose_initial_bytes(&sizing, GC_MIB, GC_GIB), 2 * min_bytes);
    assert_int_equal(gc_heap_sizing_choose_initial_bytes(&sizing, GC_MIB, 32 * GC_MIB),
                     32 * GC_MIB);
}

TEST(the_heap_grows_to_three_times_the_live_bytes_plus_a_fixed_young_generation)
{
    struct gc_heap_sizing sizing = make_sizing(0);
    assert_int_equal(gc_heap_sizing_choose_heap_bytes(&sizing, 10 * GC_MIB), 30 * GC_MIB);
    sizing = make_sizing(4 * GC_MIB);
    assert_int_equal(gc_heap_sizing_choose_heap_bytes(&sizing, 10 * GC_MIB), 34 * GC_MIB);
}

TEST(regions_double_until_2048_cover_the_heap)
{
    assert_int_equal(gc_heap_sizing_choose_region_bytes(256 * GC_KIB, GC_MIB), 256 * GC_KIB);
    assert_int_equal(gc_heap_sizing_choose_region_bytes(256 * GC_KIB, 2 * GC_GIB), GC_MIB);
    assert_int_equal(gc_heap_sizing_choose_region_bytes(256 * GC_KIB, 2 * GC_GIB + 1), 2 * GC_MIB);
}

/* ---- Two generations ---- */

static struct gc_generational_policy make_generational_policy(size_t fixed_young_bytes)
{
    return (struct gc_generational_policy){.sizing = make_sizing(fixed_young_bytes),
                                           .boundary_alignment_bytes = 512,
                                           .can_widen_eden = true};
}

static size_t choose_young_mib(const struct gc_generational_policy *policy, size_t required_mib)
{
    return 30 - gc_generational_choose_sizes(policy, 30 * GC_MIB, required_mib * GC_MIB).old_bytes /
                    GC_MIB;
}

TEST(the_young_generation_leaves_a_quarter_of_the_free_space_for_promotion)
{
    struct gc_generational_policy policy = make_generational_policy(0);
    struct gc_generation_sizes sizes = gc_generational_choose_sizes(&policy, 30 * GC_MIB, 0);
    assert_int_equal(sizes.old_bytes, 20 * GC_MIB);
    assert_int_equal(sizes.survivor_bytes, GC_MIB);
    assert_int_equal(choose_young_mib(&policy, 18), 9);
    assert_int_equal(choose_young_mib(&policy, 31), 0);
    policy.max_young_bytes = 4 * GC_MIB;
    assert_int_equal(choose_young_mib(&policy, 0), 4);
}

TEST(a_fixed_young_generation_shrinks_only_if_it_does_not_fit)
{
    struct gc_generational_policy policy = make_generational_policy(10 * GC_MIB);
    policy.max_young_bytes = 4 * GC_MIB;
    assert_int_equal(choose_young_mib(&policy, 20), 10);
    assert_int_equal(choose_young_mib(&policy, 22), 6);
    assert_false(gc_generational_can_widen_eden(&policy));
}

TEST(a_request_beyond_the_maximum_heap_reserves_nothing)
{
    assert_int_equal(gc_generational_choose_required_bytes(60, 40, 100), 100);
    assert_int_equal(gc_generational_choose_required_bytes(60, 41, 100), 60);
}

TEST(a_survivor_space_is_no_larger_than_eden)
{
    assert_int_equal(gc_generational_limit_survivor_bytes(100, 900), 100);
    assert_int_equal(gc_generational_limit_survivor_bytes(400, 900), 300);
}

TEST(an_object_above_half_of_eden_is_pretenured)
{
    assert_false(gc_generational_should_pretenure(4096, 8192));
    assert_true(gc_generational_should_pretenure(4104, 8192));
}

TEST(promotion_is_safe_if_the_young_objects_or_the_prediction_fit)
{
    struct gc_generational_policy policy = make_generational_policy(0);
    gc_generational_record_young_collection(&policy, 700, 500);
    assert_true(gc_generational_is_promotion_safe(&policy, 1000, 500));
    assert_false(gc_generational_is_promotion_safe(&policy, 1000, 499));
    assert_true(gc_generational_is_promotion_safe(&policy, 499, 499));
}

TEST(full_collections_lower_the_prediction_after_a_burst_of_promotion)
{
    struct gc_generational_policy policy = make_generational_policy(0);
    gc_generational_record_young_collection(&policy, 900, 900);
    for (unsigned i = 0; i < 40; i++)
        gc_generational_record_full_collection(&policy, 150, 100);
    assert_true(gc_generational_is_promotion_safe(&policy, 1000, 51));
    assert_false(gc_generational_is_promotion_safe(&policy, 1000, 49));
}

TEST(eden_is_widened_if_most_of_a_sufficient_sample_is_live)
{
    struct gc_generational_policy policy = make_generational_policy(0);
    assert_true(gc_generational_can_widen_eden(&policy));
    assert_int_equal(gc_generational_choose_sample_bytes(&policy, 30 * GC_MIB), 8 * GC_MIB);
    struct gc_eden_sample sample = {.max_bytes = 800, .sampled_bytes = 800, .live_bytes = 401};
    assert_true(gc_generational_should_widen_eden(&policy, sample, 1000));
    sample.live_bytes = 400;
    assert_false(gc_generational_should_widen_eden(&policy, sample, 1000));
    sample.sampled_bytes = sample.live_bytes = 200;
    assert_false(gc_generational_should_widen_eden(&policy, sample, 1000));
}

TEST(eden_stays_widened_until_the_copied_bytes_decay_to_the_live_bytes)
{
    struct gc_generational_policy policy = make_generational_policy(0);
    struct gc_eden_sample dead_sample = {.max_bytes = 800, .sampled_bytes = 800};
    gc_generational_record_young_collection(&policy, 800, 0);
    assert_true(gc_generational_should_widen_eden(&policy, dead_sample, 700));
    gc_generational_record_full_collection(&policy, 0, 0);
    assert_false(gc_generational_should_widen_eden(&policy, dead_sample, 700));
    assert_true(gc_generational_should_widen_eden(&policy, dead_sample, 699));
}

TEST(a_widened_eden_takes_all_free_space)
{
    struct gc_generational_policy policy = make_generational_policy(0);
    struct gc_generation_sizes sizes = {.old_bytes = 20 * GC_MIB, .survivor_bytes = GC_MIB};
    sizes = gc_generational_widen_eden(&policy, sizes, 1000);
    assert_int_equal(sizes.old_bytes, 1024);
    assert_int_equal(sizes.survivor_bytes, 0);
}

/* ---- Tenuring ---- */

TEST(the_threshold_is_the_first_age_that_exceeds_the_target_occupancy)
{
    static const size_t BYTES_BY_AGE[GC_AGE_MAX + 1] = {[1] = 300, [2] = 200, [4] = 8};
    struct gc_tenuring_policy policy = {.max_threshold = 15, .target_survivor_percent = 50};
    assert_int_equal(gc_tenuring_choose_threshold(&policy, BYTES_BY_AGE, 500), 1);
    assert_int_equal(gc_tenuring_choose_threshold(&policy, BYTES_BY_AGE, 600), 2);
    assert_int_equal(gc_tenuring_choose_threshold(&policy, BYTES_BY_AGE, 1000), 4);
    assert_int_equal(gc_tenuring_choose_threshold(&policy, BYTES_BY_AGE, 1016), 15);
    policy.max_threshold = 3;
    assert_int_equal(gc_tenuring_choose_threshold(&policy, BYTES_BY_AGE, 1000), 3);
    policy.max_threshold = 0;
    assert_int_equal(gc_tenuring_choose_threshold(&policy, BYTES_BY_AGE, 0), 0);
}

/* ---- The start of a concurrent cycle ---- */

enum { HEAP_BYTES = 16000 };

/* Checks that a cycle is due with `free_bytes`, but not with one byte more. */
static void check_cycle_headroom(const struct gc_cycle_start_policy *policy, size_t free_bytes)
{
    struct gc_heap_occupancy occupancy = {.heap_bytes = HEAP_BYTES, .free_bytes = free_bytes};
    assert_true(gc_cycle_start_is_due(policy, occupancy));
    occupancy.free_bytes++;
    assert_false(gc_cycle_start_is_due(policy, occupancy));
}

TEST(the_first_cycle_starts_at_60_percent_free)
{
    struct gc_cycle_start_policy policy = {0};
    check_cycle_headroom(&policy, 9600);
}

TEST(reserved_bytes_do_not_count_as_free)
{
    struct gc_cycle_start_policy policy = {0};
    struct gc_heap_occupancy occupancy = {HEAP_BYTES, .free_bytes = 10000, .reserved_bytes = 400};
    assert_true(gc_cycle_start_is_due(&policy, occupancy));
    occupancy.reserved_bytes = 12000;
    assert_true(gc_cycle_start_is_due(&policy, occupancy));
}

/* A sample of the rate ends after 1/16 of the heap, here 1000 bytes in 500 ns. */
TEST(later_cycles_start_with_headroom_for_the_predicted_allocation_and_a_spike)
{
    struct gc_cycle_start_policy policy = {0};
    gc_cycle_start_record_cycle(&policy, 1000);
    gc_cycle_start_record_allocation(&policy, 8, HEAP_BYTES, 100);
    gc_cycle_start_record_allocation(&policy, 999, HEAP_BYTES, 300);
    check_cycle_headroom(&policy, 1600);
    gc_cycle_start_record_allocation(&policy, 1, HEAP_BYTES, 600);
    check_cycle_headroom(&policy, 1600 + 2 * 1000);
}

TEST(a_stall_is_excluded_from_the_allocation_rate_once)
{
    struct gc_cycle_start_policy policy = {0};
    gc_cycle_start_record_cycle(&policy, 1000);
    gc_cycle_start_record_allocation(&policy, 8, HEAP_BYTES, 100);
    for (unsigned thread = 0; thread < 3; thread++)
        gc_cycle_start_record_stall(&policy, 750, 1000);
    gc_cycle_start_record_allocation(&policy, 1000, HEAP_BYTES, 1100);
    check_cycle_headroom(&policy, 1600 + 4 * 1000);
}

/* ---- Worker counts ---- */

TEST(parallel_workers_are_the_cpus_and_five_eighths_of_those_above_eight)
{
    assert_int_equal(gc_choose_parallel_worker_count(1), 1);
    assert_int_equal(gc_choose_parallel_worker_count(8), 8);
    assert_int_equal(gc_choose_parallel_worker_count(16), 13);
    assert_int_equal(gc_choose_parallel_worker_count(64), 43);
}

TEST(concurrent_workers_are_a_quarter_rounded_up)
{
    assert_int_equal(gc_choose_concurrent_worker_count(1), 1);
    assert_int_equal(gc_choose_concurrent_worker_count(8), 2);
    assert_int_equal(gc_choose_concurrent_worker_count(9), 3);
}

TEST(spare_workers_at_most_double_the_workers_within_the_cpus)
{
    assert_int_equal(gc_choose_spare_worker_count(2, 8), 2);
    assert_int_equal(gc_choose_spare_worker_count(3, 4), 1);
    assert_int_equal(gc_choose_spare_worker_count(4, 2), 0);
}

/* After one collection, and pauses that took `paused_ns` of 1000 ns. */
static struct gc_heap_growth_policy make_growth_policy(uint64_t gc_time_ratio, uint64_t paused_ns)
{
    struct gc_heap_growth_policy policy = {.gc_time_ratio = gc_time_ratio};
    gc_heap_growth_record_sample(&policy, (struct gc_time_sample){1000, paused_ns});
    return policy;
}

TEST(heap_grows_by_a_quarter_while_recent_pauses_exceed_the_time_ratio)
{
    struct gc_heap_growth_policy policy = make_growth_policy(GC_FALLBACK_TIME_RATIO, 500);
    assert_int_equal(gc_heap_growth_choose_heap_bytes(&policy, 400), 400);
    gc_heap_growth_record_sample(&policy, (struct gc_time_sample){2000, 1010});
    assert_int_equal(gc_heap_growth_choose_heap_bytes(&policy, 400), 500);
    gc_heap_growth_record_sample(&policy, (struct gc_time_sample){2000, 1010}); /* no interval */
    assert_int_equal(gc_heap_growth_choose_heap_bytes(&policy, 400), 500);
    gc_heap_growth_record_sample(&policy, (struct gc_time_sample){3000, 1400});
    assert_int_equal(gc_heap_growth_choose_heap_bytes(&policy, 400), 400);
    policy = make_growth_policy(0, 1000);
    assert_int_equal(gc_heap_growth_choose_heap_bytes(&policy, 400), 400);
}

TEST(young_generation_doubles_up_to_its_limit_while_pauses_exceed_the_time_ratio)
{
    struct gc_heap_growth_policy policy = make_growth_policy(99, 11);
    assert_int_equal(gc_heap_growth_choose_young_bytes(&policy, 300, 1000), 600);
    assert_int_equal(gc_heap_growth_choose_young_bytes(&policy, 800, 1000), 1000);
    assert_int_equal(gc_heap_growth_choose_young_bytes(&policy, 1800, 1000), 1800);
    policy = make_growth_policy(99, 9);
    assert_int_equal(gc_heap_growth_choose_young_bytes(&policy, 300, 1000), 300);
}

TEST(remainder_of_a_region_is_used_from_2_percent_of_the_heap)
{
    assert_true(gc_heap_sizing_should_use_remainder(20, 1000));
    assert_false(gc_heap_sizing_should_use_remainder(19, 1000));
}

GROUP("policies", CASE(heap_grows_by_a_quarter_while_recent_pauses_exceed_the_time_ratio),
      CASE(young_generation_doubles_up_to_its_limit_while_pauses_exceed_the_time_ratio),
      CASE(remainder_of_a_region_is_used_from_2_percent_of_the_heap),
      CASE(a_predictor_follows_a_shift_and_adds_a_margin),
      CASE(ratios_size_the_young_generation_and_the_survivor_spaces),
      CASE(a_fixed_young_size_always_leaves_an_old_generation),
      CASE(the_heap_grows_to_three_times_the_live_bytes_plus_a_fixed_young_generation),
      CASE(regions_double_until_2048_cover_the_heap),
      CASE(the_young_generation_leaves_a_quarter_of_the_free_space_for_promotion),
      CASE(a_fixed_young_generation_shrinks_only_if_it_does_not_fit),
      CASE(a_request_beyond_the_maximum_heap_reserves_nothing),
      CASE(a_survivor_space_is_no_larger_than_eden),
      CASE(an_object_above_half_of_eden_is_pretenured),
      CASE(promotion_is_safe_if_the_young_objects_or_the_prediction_fit),
      CASE(full_collections_lower_the_prediction_after_a_burst_of_promotion),
      CASE(eden_is_widened_if_most_of_a_sufficient_sample_is_live),
      CASE(eden_stays_widened_until_the_copied_bytes_decay_to_the_live_bytes),
      CASE(a_widened_eden_takes_all_free_space),
      CASE(the_threshold_is_the_first_age_that_exceeds_the_target_occupancy),
      CASE(the_first_cycle_starts_at_60_percent_free), CASE(reserved_bytes_do_not_count_as_free),
      CASE(later_cycles_start_with_headroom_for_the_predicted_allocation_and_a_spike),
      CASE(a_stall_is_excluded_from_the_allocation_rate_once),
      CASE(parallel_workers_are_the_cpus_and_five_eighths_of_those_above_eight),
      CASE(concurrent_workers_are_a_quarter_rounded_up),
      CASE(spare_workers_at_most_double_the_workers_within_the_cpus))
