/* The histogram of durations, against sorted samples. */
#include "common/durations.h"
#include "sandbox.h"

#include <math.h>

enum { SEED_COUNT = 100, MAX_SAMPLES = 500 };

static int compare_samples(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Returns the number of samples, which are sorted. An odd `seed` concentrates them in a few
 * buckets, and an even one spreads them over up to 64 bits. */
static size_t generate_samples(unsigned seed, uint64_t *samples)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(seed);
    size_t count = (size_t)g_rand_int_range(rng, 1, MAX_SAMPLES);
    int min_shift = g_rand_int_range(rng, 0, 64);
    int end_shift = seed % 2 ? min_shift + 1 : 64;
    for (size_t i = 0; i < count; i++) {
        samples[i] = (uint64_t)g_rand_int(rng) << 32;
        samples[i] |= g_rand_int(rng);
        samples[i] >>= g_rand_int_range(rng, min_shift, end_shift);
    }
    qsort(samples, count, sizeof *samples, compare_samples);
    return count;
}

static struct durations *build_histogram(const uint64_t *samples, size_t count)
{
    struct durations *durations = durations_new();
    for (size_t i = 0; i < count; i++)
        durations_add(durations, samples[i]);
    return durations;
}

static void assert_duration_close(double actual_ms, double expected_ns, double relative_error)
{
    if (!(fabs(actual_ms * 1e6 - expected_ns) <= expected_ns * relative_error))
        fail_msg("%.17g ns is not within %g of %.17g", actual_ms * 1e6, relative_error,
                 expected_ns);
}

static void assert_quantiles(const struct durations *durations, const uint64_t *samples,
                             size_t count)
{
    assert_int_equal(durations_get_count(durations), count);
    for (size_t i = 0; i < count; i += 1 + i / 8)
        assert_duration_close(
            durations_compute_quantile_ms(durations, ((double)i + 0.5) / (double)count),
            (double)samples[i], 0.01);
    assert_duration_close(durations_compute_quantile_ms(durations, 1), (double)samples[count - 1],
                          0.01);
}

static void assert_encoding(const struct durations *durations, const char *expected)
{
    g_autofree char *encoded = durations_encode(durations);
    assert_string_equal(encoded, expected);
}

static void quantiles_are_within_a_percent_before_and_after_encoding(void **state G_GNUC_UNUSED)
{
    for (unsigned seed = 0; seed < SEED_COUNT; seed++) {
        uint64_t samples[MAX_SAMPLES];
        size_t count = generate_samples(seed, samples);
        struct durations *durations = build_histogram(samples, count);
        assert_quantiles(durations, samples, count);

        g_autofree char *text = durations_encode(durations);
        struct durations *decoded = durations_new();
        assert_true(durations_decode(decoded, text));
        assert_quantiles(decoded, samples, count);
        assert_encoding(decoded, text);
        durations_free(decoded);
        durations_free(durations);
    }
}

static void merging_equals_adding_all_samples(void **state G_GNUC_UNUSED)
{
    for (unsigned seed = 0; seed < SEED_COUNT; seed++) {
        uint64_t samples[MAX_SAMPLES];
        size_t count = generate_samples(seed, samples);
        struct durations *parts[] = {durations_new(), durations_new(), durations_new()};
        double total_ns = 0;
        for (size_t i = 0; i < count; i++) {
            durations_add(parts[i % 2], samples[i]);
            total_ns += (double)samples[i];
        }
        durations_merge(parts[0], parts[1]);
        durations_merge(parts[0], parts[2]);
        struct durations *combined = build_histogram(samples, count);
        g_autofree char *text = durations_encode(combined);
        assert_encoding(parts[0], text);
        assert_quantiles(parts[0], samples, count);
        assert_duration_close(durations_get_total_ms(parts[0]), total_ns, 1e-12);
        assert_duration_close(durations_get_max_ms(parts[0]), (double)samples[count - 1], 1e-12);
        durations_free(combined);
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
            durations_free(parts[i]);
    }
}

static void encoding_matches_the_documented_example(void **state G_GNUC_UNUSED)
{
    struct durations *durations = durations_new();
    assert_encoding(durations, "");
    durations_add_many(durations, 1000, 40);
    durations_add(durations, 1010);
    assert_encoding(durations, "0z9e11");
    durations_free(durations);
}

static void
weighted_quantile_favours_long_durations_and_total_does_not_overflow(void **state G_GNUC_UNUSED)
{
    struct durations *durations = durations_new();
    durations_add_many(durations, 1000, UINT64_C(1000000000000));
    durations_add_many(durations, UINT64_C(60000000000), 1000000000);
    durations_add_many(durations, UINT64_MAX, 0);
    struct duration_summary summary = durations_summarize(durations);
    assert_duration_close(get_number(summary.p99_ms), 1000, 0.01);
    assert_duration_close(get_number(summary.weighted_p99_ms), 6e10, 0.01);
    assert_duration_close(get_number(summary.max_ms), 6e10, 1e-12);
    assert_duration_close(get_number(summary.total_ms), 6e19 + 1e15, 1e-12);
    free(summary.histogram);
    durations_free(durations);
}

static void invalid_encoding_is_rejected(void **state G_GNUC_UNUSED)
{
    const char *const texts[] = {"1 1", "z", "0", "0zz9", "0Ws31", "zzzzzzzzzzzzzz1"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        struct durations *durations = durations_new();
        assert_false(durations_decode(durations, texts[i]));
        durations_free(durations);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_are_within_a_percent_before_and_after_encoding),
        cmocka_unit_test(merging_equals_adding_all_samples),
        cmocka_unit_test(encoding_matches_the_documented_example),
        cmocka_unit_test(weighted_quantile_favours_long_durations_and_total_does_not_overflow),
        cmocka_unit_test(invalid_encoding_is_rejected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
