/* Minimum mutator utilisation, against a brute-force computation over discrete ticks. */
#include "common/utilisation.h"
#include "sandbox.h"
#include "util/clock.h"

#include <math.h>

static const double ROUNDING_ERROR = 0.0000501;

struct delay_pattern {
    int64_t tick_ns;
    int tick_count;
    int max_spacing, max_length; /* in ticks: between consecutive ends, and of a usual delay */
    int max_lateness;            /* in ticks: how far an end may be out of order */
};

static double compute_reference_mmu(const bool *is_delayed, int tick_count, int width_ticks)
{
    int delayed_ticks = 0;
    int max_delayed_ticks = 0;
    for (int i = 0; i < tick_count; i++) {
        delayed_ticks += is_delayed[i] - (i >= width_ticks && is_delayed[i - width_ticks]);
        max_delayed_ticks = MAX(max_delayed_ticks, delayed_ticks);
    }
    return 1 - (double)max_delayed_ticks / width_ticks;
}

/* Returns the number of delays. One in 1000 is long enough to cover many earlier ones. */
static int add_random_delays(struct utilisation *utilisation, bool *is_delayed,
                             struct delay_pattern pattern, guint32 seed)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(seed);
    int count = 0;
    for (int now = 1; now <= pattern.tick_count;
         now += g_rand_int_range(rng, 0, pattern.max_spacing + 1)) {
        int lateness = g_rand_int_range(rng, 0, pattern.max_lateness + 1);
        int scale = g_rand_int_range(rng, 0, 1000) ? 1 : 30;
        int length = g_rand_int_range(rng, 0, pattern.max_length * scale + 1);
        int end = MAX(now - lateness, 0);
        int start = MAX(end - length, 0);
        memset(is_delayed + start, true, end - start);
        utilisation_add_delay(utilisation, start * pattern.tick_ns, end * pattern.tick_ns);
        count++;
    }
    return count;
}

/* Returns the number of delays. */
static int assert_mmu_matches_reference(struct delay_pattern pattern, guint32 seed,
                                        double max_error)
{
    bool *is_delayed = g_new0(bool, pattern.tick_count);
    struct utilisation *utilisation = utilisation_new();
    int count = add_random_delays(utilisation, is_delayed, pattern, seed);
    struct number_map mmu =
        utilisation_compute_mmu(utilisation, pattern.tick_count * pattern.tick_ns);
    utilisation_free(utilisation);
    assert_true(mmu.count >= 9);
    for (size_t i = 0; i < mmu.count; i++) {
        struct number_entry entry = mmu.items[i];
        int width_ticks =
            (int)(g_ascii_strtoll(entry.name, NULL, 10) * NS_PER_MS / pattern.tick_ns);
        double expected = compute_reference_mmu(is_delayed, pattern.tick_count, width_ticks);
        if (!(fabs(entry.value - expected) <= max_error + ROUNDING_ERROR))
            fail_msg("seed %u, window of %s ms: the MMU is %f, expected %f", seed, entry.name,
                     entry.value, expected);
    }
    free(mmu.items);
    g_free(is_delayed);
    return count;
}

static void mmu_is_exact_for_overlapping_intervals(void **state G_GNUC_UNUSED)
{
    for (int seed = 1; seed <= 30; seed++) {
        struct delay_pattern pattern = {100 * NS_PER_US, 120000, 5 * seed + 5, 1 + seed * seed / 8,
                                        0};
        assert_true(assert_mmu_matches_reference(pattern, seed, 0) <= UTILISATION_EXACT_DELAYS);
    }
}

static void mmu_is_exact_for_unordered_intervals(void **state G_GNUC_UNUSED)
{
    for (int seed = 1; seed <= 30; seed++)
        assert_mmu_matches_reference(
            (struct delay_pattern){10 * NS_PER_US, 60000, 100, seed, 20 * seed}, seed, 0);
}

static void mmu_is_within_max_error_after_downsampling(void **state G_GNUC_UNUSED)
{
    for (int seed = 1; seed <= 2; seed++) {
        struct delay_pattern pattern = {25 * NS_PER_US, 1200000, 12, 2 * seed, 8 * (seed - 1)};
        assert_true(assert_mmu_matches_reference(pattern, seed, UTILISATION_MAX_ERROR) >
                    5 * UTILISATION_EXACT_DELAYS);
    }
}

static void windows_longer_than_the_measurement_are_omitted(void **state G_GNUC_UNUSED)
{
    struct utilisation *utilisation = utilisation_new();
    assert_null(utilisation_compute_mmu(utilisation, NS_PER_MS - 1).items);
    utilisation_add_delay(utilisation, 0, NS_PER_MS / 3);
    struct number_map mmu = utilisation_compute_mmu(utilisation, 5 * NS_PER_MS);
    assert_int_equal(mmu.count, 3);
    assert_true(number_map_get(mmu, "1") == 0.6667);
    assert_true(number_map_get(mmu, "2") == 0.8333);
    assert_true(number_map_get(mmu, "5") == 0.9333);
    free(mmu.items);
    utilisation_free(utilisation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mmu_is_exact_for_overlapping_intervals),
        cmocka_unit_test(mmu_is_exact_for_unordered_intervals),
        cmocka_unit_test(mmu_is_within_max_error_after_downsampling),
        cmocka_unit_test(windows_longer_than_the_measurement_are_omitted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
