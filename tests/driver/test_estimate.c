#include "sandbox.h"
#include "stats/estimate.h"
#include "stats/samples.h"

#include <math.h>

#define SAMPLES(...) (double[]){__VA_ARGS__}, sizeof(double[]){__VA_ARGS__} / sizeof(double)

static void interval_uses_student_t_distribution(void **state G_GNUC_UNUSED)
{
    struct estimate mean = estimate_mean(SAMPLES(9, 10, 11));
    assert_float_equal(mean.value, 10, 1e-6);
    assert_float_equal(estimate_get_margin(mean), 4.302653 / sqrt(3), 1e-5);
}

static void one_sample_has_no_interval(void **state G_GNUC_UNUSED)
{
    struct estimate one = estimate_mean(SAMPLES(7));
    assert_float_equal(one.value, 7, 1e-6);
    assert_true(isnan(estimate_get_margin(one)));
    assert_true(isnan(estimate_get_margin(estimate_ratio(estimate_mean(SAMPLES(1, 2)), one))));
    assert_true(isnan(estimate_mean(NULL, 0).value));
}

static void ratio_combines_errors_of_both_sides(void **state G_GNUC_UNUSED)
{
    struct estimate ratio =
        estimate_ratio(estimate_mean(SAMPLES(18, 20, 22)), estimate_mean(SAMPLES(9, 10, 11)));
    assert_float_equal(ratio.value, 2, 1e-6);
    assert_float_equal(ratio.degrees_of_freedom, 4, 1e-6);
    assert_float_equal(estimate_get_margin(ratio), 2.776445 * 2 * sqrt(2 * 0.01 / 3), 1e-5);
}

static void identical_samples_have_no_margin(void **state G_GNUC_UNUSED)
{
    struct estimate exact = estimate_mean(SAMPLES(5, 5));
    assert_true(estimate_get_margin(estimate_ratio(exact, exact)) == 0);
}

static void only_large_and_steady_change_is_trend(void **state G_GNUC_UNUSED)
{
    assert_int_equal(samples_find_trend(SAMPLES(100, 110, 119, 131, 140)), 1);
    assert_int_equal(samples_find_trend(SAMPLES(140, 131, 119, 110, 100)), -1);
    assert_int_equal(samples_find_trend(SAMPLES(100, 140, 90, 135, 110)), 0);
    assert_int_equal(samples_find_trend(SAMPLES(100, 100.1, 100.2, 100.3, 100.4)), 0);
    assert_int_equal(samples_find_trend(SAMPLES(1, 100)), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interval_uses_student_t_distribution),
        cmocka_unit_test(one_sample_has_no_interval),
        cmocka_unit_test(ratio_combines_errors_of_both_sides),
        cmocka_unit_test(identical_samples_have_no_margin),
        cmocka_unit_test(only_large_and_steady_change_is_trend),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
