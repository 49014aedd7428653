#include "report/limits.h"

#include "report/selection.h"
#include "results/steadiness.h"
#include "util/clock.h"

const struct criterion_description CRITERIA[CRITERION_COUNT] = {
    [CRITERION_THROUGHPUT] = {"throughput", "the highest throughput", "ops_per_s", UNIT_OPS_PER_S},
    [CRITERION_LATENCY] = {"p99.9 latency", "the lowest latency", "latency_p999_ms", UNIT_MS},
    [CRITERION_PAUSE] = {"longest hold-up", "the shortest pauses and stalls", "longest_holdup_ms",
                         UNIT_MS},
    [CRITERION_MEMORY] = {"peak RSS", "the least memory", "peak_rss_bytes", UNIT_BYTES},
};

double limits_get_value(const struct advice_limits *limits, enum criterion criterion)
{
    double values[CRITERION_COUNT] = {
        [CRITERION_THROUGHPUT] = get_number(limits->min_ops_per_s),
        [CRITERION_LATENCY] = get_number(limits->max_latency_ns) / NS_PER_MS,
        [CRITERION_PAUSE] = get_number(limits->max_pause_ns) / NS_PER_MS,
        [CRITERION_MEMORY] = get_number(limits->max_memory_bytes),
    };
    return values[criterion];
}

enum criterion limits_choose_objective(const struct advice_limits *limits)
{
    if (!limits_have(limits, CRITERION_THROUGHPUT))
        return CRITERION_THROUGHPUT;
    if (!limits_have(limits, CRITERION_LATENCY) && !limits_have(limits, CRITERION_PAUSE))
        return CRITERION_PAUSE;
    return limits_have(limits, CRITERION_MEMORY) ? CRITERION_THROUGHPUT : CRITERION_MEMORY;
}

static bool is_measured_in_every_fork(const struct series *series, struct measurement_ref ref)
{
    g_autoptr(GArray) values = series_collect_values(series, ref);
    return values->len == series->success_count;
}

static struct criterion_assessment make_exact_value(double value)
{
    return (struct criterion_assessment){.interval = {value, value, value}};
}

static struct criterion_assessment make_estimated_value(struct interval interval)
{
    return (struct criterion_assessment){.interval = interval, .has_sampling_error = true};
}

static enum undecided_reason check_steadiness(const struct series *series)
{
    static const enum undecided_reason REASONS[] = {
        [STEADINESS_NOT_STEADY] = UNDECIDED_NOT_STEADY,
        [STEADINESS_UNKNOWN] = UNDECIDED_UNKNOWN_STEADINESS,
        [STEADINESS_STEADY] = UNDECIDED_NONE,
    };
    return REASONS[series_get_steadiness(series)];
}

static struct criterion_assessment measure_throughput(const struct series *series)
{
    if (series_is_open_loop(series))
        return make_exact_value(get_number(series->config.rate));
    return make_estimated_value(estimate_get_positive_interval(series_estimate_throughput(series)));
}

/* If the histograms lack any request, the result is the highest percentile of any fork, which that
 * of all requests cannot exceed. */
static double compute_merged_percentile_ms(const struct series *series,
                                           const struct latency_percentile *percentile)
{
    double request_count = 0;
    for (unsigned i = 0; i < series->success_count; i++)
        request_count += get_number(series_get_fork(series, i)->latency.count);
    struct durations *latencies = series_decode_histogram(series, HISTOGRAM_LATENCY);
    bool is_complete = request_count > 0 && (double)durations_get_count(latencies) == request_count;
    double percentile_ms =
        is_complete ? durations_compute_quantile_ms(latencies, 1 - percentile->tail_fraction)
                    : series_compute_max(series, percentile->ref);
    durations_free(latencies);
    return percentile_ms;
}

/* Requests of one fork are correlated, so the uncertainty comes from the spread between the forks'
 * own percentiles. Their geometric mean and the merged percentile can be far apart; the interval
 * has that relative margin around both. */
static struct criterion_assessment measure_latency(const struct series *series)
{
    const struct latency_percentile *percentile = &LATENCY_PERCENTILES[PERCENTILE_999];
    if (!is_measured_in_every_fork(series, percentile->ref))
        return make_exact_value(NAN);
    double merged_ms = compute_merged_percentile_ms(series, percentile);
    struct interval mean_ms = series_estimate_latency(series, PERCENTILE_999);
    double margin_factor = mean_ms.high / mean_ms.value;
    struct criterion_assessment latency = make_estimated_value(
        (struct interval){merged_ms, fmin(merged_ms, mean_ms.value) / margin_factor,
                          fmax(merged_ms, mean_ms.value) * margin_factor});
    latency.defect = check_steadiness(series);
    if (!latency.defect && series_has_insufficient_latency(series, PERCENTILE_999))
        latency.defect = UNDECIDED_INSUFFICIENT;
    return latency;
}

static struct criterion_assessment measure_holdup(const struct series *series)
{
    struct criterion_assessment holdup = make_exact_value(series_get_longest_holdup_ms(series));
    holdup.defect = check_steadiness(series);
    return holdup;
}

static struct criterion_assessment measure_memory(const struct series *series)
{
    struct measurement_ref ref = MEASUREMENT(peak_rss_bytes);
    return make_exact_value(is_measured_in_every_fork(series, ref) ? series_compute_max(series, ref)
                                                                   : NAN);
}

/* A defect can only hide long delays, so it does not excuse a miss. */
static void apply_limit(struct criterion_assessment *measured, double limit, bool is_minimum)
{
    struct interval interval = measured->interval;
    measured->limit_ratio = is_minimum ? limit / interval.value : interval.value / limit;
    if (isnan(limit))
        return;
    if (is_minimum ? interval.high < limit : interval.low > limit) {
        measured->verdict = LIMIT_MISSED;
        return;
    }
    if (measured->defect)
        measured->reason = measured->defect;
    else if (isnan(interval.low))
        measured->reason = UNDECIDED_NO_INTERVAL;
    else if (is_minimum ? interval.low < limit : interval.high > limit)
        measured->reason = UNDECIDED_WIDE_INTERVAL;
    measured->verdict = measured->reason ? LIMIT_UNDECIDED : LIMIT_MET;
}

struct assessment limits_assess_series(const struct advice_limits *limits,
                                       const struct series *series)
{
    struct assessment assessment = {
        .criteria = {[CRITERION_THROUGHPUT] = measure_throughput(series),
                     [CRITERION_LATENCY] = measure_latency(series),
                     [CRITERION_PAUSE] = measure_holdup(series),
                     [CRITERION_MEMORY] = measure_memory(series)},
        .max_limit_ratio = 1,
    };
    bool has_unmeasured_limit = false;
    for (enum criterion criterion = 0; criterion < CRITERION_COUNT; criterion++) {
        struct criterion_assessment *measured = &assessment.criteria[criterion];
        if (isnan(measured->interval.value))
            measured->defect = UNDECIDED_UNMEASURED;
        apply_limit(measured, limits_get_value(limits, criterion),
                    criterion == CRITERION_THROUGHPUT);
        assessment.verdict = MAX(assessment.verdict, measured->verdict);
        assessment.max_limit_ratio = fmax(assessment.max_limit_ratio, measured->limit_ratio);
        has_unmeasured_limit |= measured->reason == UNDECIDED_UNMEASURED;
    }
    if (has_unmeasured_limit)
        assessment.max_limit_ratio = NAN;
    return assessment;
}
