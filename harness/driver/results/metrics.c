#include "results/metrics.h"

#include "util/clock.h"

const struct metric METRICS[METRIC_COUNT] = {
    [METRIC_THROUGHPUT] = {"throughput", MEASUREMENT(ops_per_s), .higher_is_better = true},
    [METRIC_LATENCY] = {"latency p99", .ref = MEASUREMENT(latency.p99_ms)},
    [METRIC_PAUSE] = {"pause p99", .ref = MEASUREMENT(pauses.weighted_p99_ms)},
    [METRIC_RESIDENT] = {"peak RSS", .ref = MEASUREMENT(peak_rss_bytes)},
    [METRIC_LIVE] = {"live size", .ref = MEASUREMENT(live_bytes)},
    /* Stalls of a thousandth of the time already reach the p99.9 of latency. */
    [METRIC_STALLS] = {"stall time", MEASUREMENT(stalls.total_ms), .negligible_share = 0.001},
    [METRIC_GC_CPU] = {"collector CPU", MEASUREMENT(gc_cpu_s), .negligible_share = 0.01},
};

static const struct {
    const char *name;
    double resolution;
} UNITS[] = {
    [UNIT_COUNT] = {"", 1e-9},          [UNIT_BYTES] = {"bytes", 1}, [UNIT_NS] = {"ns", 1},
    [UNIT_US] = {"us", 1e-3},           [UNIT_MS] = {"ms", 1e-6},    [UNIT_SECONDS] = {"s", 1e-9},
    [UNIT_OPS_PER_S] = {"ops/s", 1e-9}, [UNIT_RATIO] = {"", 1e-9}};

bool metric_is_applicable(const struct metric *metric, const struct trial_config *config)
{
    return metric != &METRICS[config_is_open_loop(config) ? METRIC_THROUGHPUT : METRIC_LATENCY];
}

struct text metric_get_unit_name(const struct metric *metric)
{
    return text_printf("%s%s", unit_get_name(metric_get_unit(metric)),
                       metric_get_unit_suffix(metric));
}

struct text metric_format_value(const struct metric *metric, double value)
{
    return isnan(value)
               ? NO_TEXT
               : text_printf("%s%s", unit_format_value(metric_get_unit(metric), value).text,
                             metric_get_unit_suffix(metric));
}

static double divide_by_ops(double total, const struct measurements *trial)
{
    return get_number(trial->ops) > 0 ? total / get_number(trial->ops) : NAN;
}

double metric_get_value(const struct metric *metric, const struct measurements *trial)
{
    double value = measurement_get_value(trial, metric->ref);
    if (!metric_is_cost(metric))
        return value;
    bool is_in_ms = measurement_get_unit(metric->ref) == UNIT_MS;
    return divide_by_ops(value * (double)(is_in_ms ? NS_PER_MS : NS_PER_S), trial);
}

double measurements_compute_op_ns(const struct measurements *trial)
{
    return divide_by_ops(get_number(trial->seconds) * NS_PER_S, trial);
}

double series_compute_op_ns(const struct series *series)
{
    return series_divide_means(series, MEASUREMENT(seconds), MEASUREMENT(ops)) * NS_PER_S;
}

/* Of a cost, with each fork's value raised to `min_value`. */
static GArray *collect_costs(const struct metric *metric, const struct series *series,
                             double min_value)
{
    GArray *costs = g_array_new(false, false, sizeof(double));
    for (unsigned i = 0; i < series->success_count; i++) {
        double cost = metric_get_value(metric, series_get_fork(series, i));
        if (isnan(cost))
            continue;
        cost = fmax(cost, min_value);
        g_array_append_val(costs, cost);
    }
    return costs;
}

struct estimate metric_estimate_mean(const struct metric *metric, const struct series *series)
{
    if (!metric_is_cost(metric))
        return series_estimate_mean(series, metric->ref);
    g_autoptr(GArray) costs = collect_costs(metric, series, 0);
    return estimate_mean((double *)costs->data, costs->len);
}

struct interval metric_estimate_interval(const struct metric *metric, const struct series *series)
{
    bool is_latency = metric == &METRICS[METRIC_LATENCY];
    if (!metric_is_applicable(metric, &series->config) ||
        (is_latency && series_is_overloaded(series)))
        return (struct interval){NAN, NAN, NAN};
    return is_latency ? series_estimate_latency(series, PERCENTILE_99)
                      : estimate_get_positive_interval(metric_estimate_mean(metric, series));
}

double metric_get_log_offset(const struct metric *metric)
{
    /* A cost is a fraction of a nanosecond if an operation is. */
    return UNITS[metric_is_cost(metric) ? UNIT_RATIO : metric_get_unit(metric)].resolution;
}

struct estimate metric_estimate_log_mean(const struct metric *metric, const struct series *series,
                                         double op_ns)
{
    if (!metric_is_cost(metric))
        return series_estimate_log_mean(series, metric->ref, metric_get_log_offset(metric));
    g_autoptr(GArray) costs = collect_costs(metric, series, metric->negligible_share * op_ns);
    return estimate_log_mean((double *)costs->data, costs->len, metric_get_log_offset(metric));
}

double metric_compute_log(const struct metric *metric, double value, double op_ns)
{
    double min_value = metric->negligible_share * op_ns;
    return log((value < min_value ? min_value : value) + metric_get_log_offset(metric));
}

const char *unit_get_name(enum unit unit)
{
    return UNITS[unit].name;
}

struct text unit_format_value(enum unit unit, double value)
{
    if (isnan(value))
        return NO_TEXT;
    if (unit == UNIT_BYTES)
        return format_bytes((uint64_t)fmin(fmax(value, 0), (double)INT64_MAX));
    if (unit == UNIT_COUNT)
        return text_printf("%.0f", value);
    struct text number = unit == UNIT_OPS_PER_S ? format_rate(value) : format_number(value);
    return text_printf("%s %s", number.text, unit_get_name(unit));
}

struct unit_scale unit_choose_scale(enum unit unit, double max_value)
{
    if (unit == UNIT_BYTES)
        return (struct unit_scale){1 << 20, {"MiB"}};
    if (unit == UNIT_OPS_PER_S && max_value >= 1e3)
        return max_value >= 1e6 ? (struct unit_scale){1e6, {"million ops/s"}}
                                : (struct unit_scale){1e3, {"thousand ops/s"}};
    return (struct unit_scale){1, text_printf("%s", unit_get_name(unit))};
}
