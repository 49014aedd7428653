#include "stats/paired_ratio.h"

#include <math.h>

/* The values that count, in arrays of double. If `is_paired`, equal indices are of one pass. */
struct matched_values {
    GArray *numerators, *denominators;
    bool is_paired;
};

static void clear_matched_values(struct matched_values *matched)
{
    g_array_unref(matched->numerators);
    g_array_unref(matched->denominators);
}

static void copy_all_values(GArray *values, const GArray *samples)
{
    g_array_set_size(values, samples->len);
    for (unsigned i = 0; i < samples->len; i++)
        g_array_index(values, double, i) = g_array_index(samples, struct pass_sample, i).value;
}

static struct matched_values match_passes(const GArray *numerator, const GArray *denominator)
{
    g_autoptr(GHashTable) denominators_by_pass = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < denominator->len; i++) {
        struct pass_sample *sample = &g_array_index(denominator, struct pass_sample, i);
        if (sample->pass)
            g_hash_table_insert(denominators_by_pass, (void *)sample->pass, sample);
    }
    struct matched_values matched = {.numerators = g_array_new(false, false, sizeof(double)),
                                     .denominators = g_array_new(false, false, sizeof(double))};
    for (unsigned i = 0; i < numerator->len; i++) {
        const struct pass_sample *sample = &g_array_index(numerator, struct pass_sample, i);
        const struct pass_sample *partner = g_hash_table_lookup(denominators_by_pass, sample->pass);
        if (!partner)
            continue;
        g_array_append_val(matched.numerators, sample->value);
        g_array_append_val(matched.denominators, partner->value);
    }
    unsigned pair_count = matched.numerators->len;
    matched.is_paired = pair_count >= 2 && 2 * pair_count >= MIN(numerator->len, denominator->len);
    if (!matched.is_paired) {
        copy_all_values(matched.numerators, numerator);
        copy_all_values(matched.denominators, denominator);
    }
    return matched;
}

struct estimate paired_ratio_estimate(const GArray *numerator, const GArray *denominator)
{
    struct matched_values matched = match_passes(numerator, denominator);
    double *a = (double *)matched.numerators->data;
    const double *b = (double *)matched.denominators->data;
    unsigned count = matched.numerators->len;
    struct estimate mean_b = estimate_mean(b, matched.denominators->len);
    struct estimate ratio = estimate_ratio(estimate_mean(a, count), mean_b);
    if (matched.is_paired) {
        for (unsigned i = 0; i < count; i++)
            a[i] = ratio.value + (a[i] - ratio.value * b[i]) / mean_b.value;
        ratio = estimate_mean(a, count);
    }
    clear_matched_values(&matched);
    return ratio;
}

struct estimate paired_ratio_estimate_geometric(const GArray *numerator, const GArray *denominator)
{
    struct matched_values matched = match_passes(numerator, denominator);
    double *a = (double *)matched.numerators->data;
    const double *b = (double *)matched.denominators->data;
    unsigned count = matched.numerators->len;
    for (unsigned i = 0; matched.is_paired && i < count; i++)
        a[i] /= b[i];
    struct estimate logarithm = estimate_log_mean(a, count, 0);
    if (!matched.is_paired)
        logarithm =
            estimate_difference(logarithm, estimate_log_mean(b, matched.denominators->len, 0));
    clear_matched_values(&matched);
    double ratio = exp(logarithm.value);
    return (struct estimate){ratio, ratio * logarithm.standard_error, logarithm.degrees_of_freedom};
}
