#include "results/series.h"

#include "stats/paired_ratio.h"
#include "stats/precision.h"
#include "stats/samples.h"

/* More than one already shows a broken collector, and a table has no space for more than these. */
enum { MAX_CHECKSUMS = 8 };

static void free_fork(void *fork)
{
    schema_clear(measurements_get_schema(), fork);
    g_free(fork);
}

struct series *series_new(const TrialRecord *record)
{
    struct series *series = g_new(struct series, 1);
    *series = (struct series){.config = record->config,
                              .first_ended = g_strdup(record->ended),
                              .forks = g_ptr_array_new_with_free_func(free_fork)};
    return series;
}

void series_free(struct series *series)
{
    for (unsigned i = 0; i < series->failure_kind_count; i++)
        g_free(series->failures[i].message);
    for (enum histogram_kind kind = 0; kind < HISTOGRAM_KIND_COUNT; kind++)
        free(series->histograms[kind]);
    if (series->timeline)
        schema_clear(timeline_summary_get_schema(), series->timeline);
    g_free(series->timeline);
    g_free(series->failures);
    g_free(series->first_ended);
    g_ptr_array_unref(series->forks);
    g_free(series);
}

static struct failure_summary *find_failure(const struct series *series, enum trial_status status)
{
    for (unsigned i = 0; i < series->failure_kind_count; i++)
        if (series->failures[i].status == status)
            return &series->failures[i];
    return NULL;
}

unsigned series_count_failures(const struct series *series, enum trial_status status)
{
    const struct failure_summary *failure = find_failure(series, status);
    return failure ? failure->count : 0;
}

static void add_failure(struct series *series, const TrialRecord *record)
{
    struct failure_summary *failure = find_failure(series, record->status);
    if (!failure) {
        unsigned index = series->failure_kind_count++;
        series->failures = g_renew(struct failure_summary, series->failures, index + 1);
        failure = &series->failures[index];
        *failure = (struct failure_summary){.status = record->status};
    }
    series->failure_count++;
    failure->count++;
    if (!failure->message)
        failure->message = g_strdup(record->message);
}

static char **get_histogram_member(struct measurements *fork, enum histogram_kind kind)
{
    return kind == HISTOGRAM_PAUSES   ? &fork->pauses.histogram
           : kind == HISTOGRAM_STALLS ? &fork->stalls.histogram
                                      : &fork->latency.histogram;
}

/* Sums the histograms of the forks from `merged_count` on into the series, and frees them. */
static void merge_histograms(struct series *series, enum histogram_kind kind)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(free);
    if (series->histograms[kind])
        g_ptr_array_add(texts, g_steal_pointer(&series->histograms[kind]));
    for (unsigned i = series->merged_count; i < series->success_count; i++) {
        char **histogram = get_histogram_member(series->forks->pdata[i], kind);
        if (*histogram)
            g_ptr_array_add(texts, g_steal_pointer(histogram));
    }
    if (texts->len == 1)
        series->histograms[kind] = g_ptr_array_steal_index(texts, 0);
    else if (texts->len > 1)
        series->histograms[kind] = histogram_sum((const char *const *)texts->pdata, texts->len);
}

/* Histograms are half of a fork's memory, and only their sum is ever used. Merging waits until an
 * eighth of the forks are pending, so that the sum is not encoded again for every fork. */
static void compact_histograms(struct series *series)
{
    if (8 * (series->success_count - series->merged_count) < series->success_count)
        return;
    for (enum histogram_kind kind = 0; kind < HISTOGRAM_KIND_COUNT; kind++)
        merge_histograms(series, kind);
    series->merged_count = series->success_count;
}

void series_add(struct series *series, TrialRecord *record)
{
    if (record->status != TRIAL_OK) {
        add_failure(series, record);
        return;
    }
    struct measurements *fork = g_memdup2(&record->measurements, sizeof *fork);
    record->measurements = (struct measurements){0};
    g_ptr_array_add(series->forks, fork);
    series->success_count++;
    series->is_sequential |= is_present(fork->target_precision);
    int trend = series_is_open_loop(series)
                    ? 0
                    : samples_find_trend(fork->iterations.items, fork->iterations.count);
    series->rising_count += trend > 0;
    series->falling_count += trend < 0;
    if (fork->checksum && series->checksums.count < MAX_CHECKSUMS)
        series->checksums = string_list_append_unique(series->checksums, fork->checksum);
    compact_histograms(series);
    if (!series->timeline && is_present(record->timeline.step_ms)) {
        series->timeline = g_memdup2(&record->timeline, sizeof record->timeline);
        record->timeline = (struct timeline_summary){0};
    }
}

bool series_is_open_loop(const struct series *series)
{
    return config_is_open_loop(&series->config);
}

bool series_is_overloaded(const struct series *series)
{
    return series_compute_max(series, MEASUREMENT(latency.overloaded)) > 0;
}

bool series_is_throttled(const struct series *series)
{
    return series_compute_max(series, MEASUREMENT(throttled_ms)) > 0;
}

const struct measurements *series_get_fork(const struct series *series, unsigned index)
{
    return series->forks->pdata[index];
}

GArray *series_collect_values(const struct series *series, struct measurement_ref ref)
{
    GArray *values = g_array_sized_new(false, false, sizeof(double), series->success_count);
    for (unsigned i = 0; i < series->success_count; i++) {
        double value = measurement_get_value(series_get_fork(series, i), ref);
        if (!isnan(value))
            g_array_append_val(values, value);
    }
    return values;
}

static struct estimate allow_for_stopping(const struct series *series, struct estimate estimate)
{
    return series->is_sequential ? precision_widen_estimate(estimate) : estimate;
}

struct estimate series_estimate_mean(const struct series *series, struct measurement_ref ref)
{
    g_autoptr(GArray) values = series_collect_values(series, ref);
    return allow_for_stopping(series, estimate_mean((double *)values->data, values->len));
}

struct estimate series_estimate_log_mean(const struct series *series, struct measurement_ref ref,
                                         double offset)
{
    g_autoptr(GArray) values = series_collect_values(series, ref);
    return allow_for_stopping(series,
                              estimate_log_mean((double *)values->data, values->len, offset));
}

static GArray *collect_pass_samples(const struct series *series, struct measurement_ref ref)
{
    GArray *samples =
        g_array_sized_new(false, false, sizeof(struct pass_sample), series->success_count);
    for (unsigned i = 0; i < series->success_count; i++) {
        const struct measurements *fork = series_get_fork(series, i);
        struct pass_sample sample = {measurement_get_value(fork, ref), fork->pass_id};
        if (!isnan(sample.value))
            g_array_append_val(samples, sample);
    }
    return samples;
}

struct estimate series_estimate_ratio(const struct series *numerator,
                                      const struct series *denominator, struct measurement_ref ref)
{
    g_autoptr(GArray) numerator_samples = collect_pass_samples(numerator, ref);
    g_autoptr(GArray) denominator_samples = collect_pass_samples(denominator, ref);
    return allow_for_stopping(numerator->is_sequential ? numerator : denominator,
                              paired_ratio_estimate(numerator_samples, denominator_samples));
}

struct estimate series_estimate_geometric_ratio(const struct series *numerator,
                                                const struct series *denominator,
                                                struct measurement_ref ref)
{
    g_autoptr(GArray) numerator_samples = collect_pass_samples(numerator, ref);
    g_autoptr(GArray) denominator_samples = collect_pass_samples(denominator, ref);
    struct estimate ratio = paired_ratio_estimate_geometric(numerator_samples, denominator_samples);
    return allow_for_stopping(numerator->is_sequential ? numerator : denominator, ratio);
}

struct interval series_estimate_latency(const struct series *series, enum percentile percentile)
{
    return estimate_get_exp_interval(
        series_estimate_log_mean(series, LATENCY_PERCENTILES[percentile].ref, 0));
}

bool series_has_insufficient_latency(const struct series *series, enum percentile percentile)
{
    for (unsigned i = 0; i < series->success_count; i++)
        if (string_list_contains(series_get_fork(series, i)->latency.insufficient,
                                 LATENCY_PERCENTILES[percentile].field_name))
            return true;
    return false;
}

double series_compute_median(const struct series *series, struct measurement_ref ref)
{
    g_autoptr(GArray) values = series_collect_values(series, ref);
    return samples_compute_median((double *)values->data, values->len);
}

double series_compute_max(const struct series *series, struct measurement_ref ref)
{
    g_autoptr(GArray) values = series_collect_values(series, ref);
    return samples_compute_max((double *)values->data, values->len);
}

double series_divide_means(const struct series *series, struct measurement_ref dividend,
                           struct measurement_ref divisor)
{
    double divisor_mean = series_estimate_mean(series, divisor).value;
    return divisor_mean > 0 ? series_estimate_mean(series, dividend).value / divisor_mean : NAN;
}

GPtrArray *series_collect_entry_names(const struct series *series, struct measurement_ref map)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned fork = 0; fork < series->success_count; fork++) {
        struct number_map entries = measurement_get_map(series_get_fork(series, fork), map);
        for (size_t i = 0; i < entries.count; i++)
            if (g_hash_table_add(seen, (char *)entries.items[i].name))
                g_ptr_array_add(names, (char *)entries.items[i].name);
    }
    return names;
}

struct durations *series_decode_histogram(const struct series *series, enum histogram_kind kind)
{
    struct durations *durations = durations_new();
    if (series->histograms[kind])
        durations_decode(durations, series->histograms[kind]);
    for (unsigned i = series->merged_count; i < series->success_count; i++) {
        const char *histogram = *get_histogram_member(series->forks->pdata[i], kind);
        if (histogram)
            durations_decode(durations, histogram);
    }
    return durations;
}
