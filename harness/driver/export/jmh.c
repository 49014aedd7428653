/* The JSON that JMH writes with `-rf json`. */
#include "export/formats.h"
#include "export/jmh_params.h"
#include "results/metrics.h"
#include "stats/samples.h"
#include "util/clock.h"
#include "util/strings.h"

#include <inttypes.h>
#include <jansson.h>

/* JMH's intervals are at 99.9%. The samples here are forks, whereas JMH's are iterations. */
#define JMH_ALPHA 0.0005

static json_t *encode_number(double value)
{
    return isfinite(value) ? json_real(value) : json_string("NaN");
}

/* NULL if absent, which json_pack() omits under "o*". */
static json_t *encode_optional_integer(optional_integer value)
{
    return is_present(value) ? json_integer(get_integer(value)) : NULL;
}

static json_t *encode_percentiles(const GArray *samples)
{
    static const char *const PERCENTILES[] = {"0.0",  "50.0",  "90.0",   "95.0",    "99.0",
                                              "99.9", "99.99", "99.999", "99.9999", "100.0"};
    json_t *percentiles = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(PERCENTILES); i++) {
        double value = samples_compute_quantile((const double *)samples->data, samples->len,
                                                g_ascii_strtod(PERCENTILES[i], NULL) / 100);
        json_object_set_new(percentiles, PERCENTILES[i], encode_number(value));
    }
    return percentiles;
}

/* Returns an array with an array for each fork that has the metric, and appends the same numbers to
 * `samples`. Only throughput has a number for each iteration. */
static json_t *encode_raw_data(const struct series *series, const struct metric *metric,
                               GArray *samples)
{
    json_t *forks = json_array();
    for (unsigned fork_index = 0; fork_index < series->success_count; fork_index++) {
        const struct measurements *fork = series_get_fork(series, fork_index);
        double value = measurement_get_value(fork, metric->ref);
        if (isnan(value))
            continue;
        bool has_iterations = metric == &METRICS[METRIC_THROUGHPUT] && fork->iterations.items;
        struct number_list values =
            has_iterations ? fork->iterations : (struct number_list){&value, 1};
        json_t *iterations = json_array();
        for (size_t i = 0; i < values.count; i++)
            json_array_append_new(iterations, json_real(values.items[i]));
        json_array_append_new(forks, iterations);
        g_array_append_vals(samples, values.items, values.count);
    }
    return forks;
}

static json_t *encode_metric(const struct series *series, const struct metric *metric)
{
    struct interval score =
        estimate_get_interval_with_alpha(series_estimate_mean(series, metric->ref), JMH_ALPHA);
    /* The lower bound is that of the logarithm, so it is positive. The upper bound of the logarithm
     * can be astronomical at this confidence, and readers scale their axes by it. */
    if (score.value > 0)
        score.low = score.value * exp((score.low - score.value) / score.value);
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(double));
    json_t *raw_data = encode_raw_data(series, metric, samples);
    // clang-format off
    return json_pack("{so so s[oo] so ss so}",
        "score", encode_number(score.value),
        "scoreError", encode_number(score.high - score.value),
        "scoreConfidence", encode_number(score.low), encode_number(score.high),
        "scorePercentiles", encode_percentiles(samples),
        "scoreUnit", unit_get_name(metric_get_unit(metric)),
        "rawData", raw_data);
    // clang-format on
}

/* Each is named by its field's path in a record. */
static json_t *encode_secondary_metrics(const struct series *series)
{
    json_t *metrics = json_object();
    for (const struct metric *metric = METRICS; metric < METRICS + METRIC_COUNT; metric++) {
        if (metric == &METRICS[METRIC_THROUGHPUT] ||
            isnan(export_estimate_metric(metric, series).value))
            continue;
        struct field_path path = {""};
        schema_find_field(measurements_get_schema(), metric->ref.offset, sizeof(optional_real),
                          &path);
        json_object_set_new(metrics, path.text, encode_metric(series, metric));
    }
    return metrics;
}

static json_t *encode_flags(struct string_list flags)
{
    json_t *array = json_array();
    for (size_t i = 0; i < flags.count; i++)
        json_array_append_new(array, json_string(flags.items[i]));
    return array;
}

/* NULL if the record does not have it. */
static json_t *encode_iteration_time(const struct trial_mode *mode)
{
    if (is_present(mode->rounds))
        return json_string("single-shot");
    return is_present(mode->time_ns)
               ? json_sprintf("%" PRId64 " ms", get_integer(mode->time_ns) / NS_PER_MS)
               : NULL;
}

static json_t *encode_benchmark(const struct series *series, json_t *params)
{
    const struct trial_config *config = &series->config;
    /* Fixed work is one iteration, without warm-up. */
    bool is_fixed_work = is_present(config->mode.rounds);
    optional_integer warmup_count = is_fixed_work ? make_integer(0) : config->mode.warmups;
    optional_integer iteration_count = is_fixed_work ? make_integer(1) : config->mode.iterations;
    bool is_hotspot = config_is_hotspot(config);
    // clang-format off
    return json_pack("{ss so ss so* si ss so ss ss ss so* so* si so* so* si so so so}",
        "jmhVersion", "1.37",
        "benchmark", json_sprintf("gclab.Workloads.%s", config->workload),
        "mode", "thrpt",
        "threads", encode_optional_integer(config->threads),
        "forks", (int)series->success_count,
        "jvm", is_hotspot ? "java" : "gclab",
        "jvmArgs", encode_flags(config->flags),
        "jdkVersion", get_string_or(config->build.jvm, ""),
        "vmName", is_hotspot ? "HotSpot" : "gclab",
        "vmVersion", get_string_or(is_hotspot ? config->build.jvm : config->build.commit, ""),
        "warmupIterations", encode_optional_integer(warmup_count),
        "warmupTime", encode_iteration_time(&config->mode),
        "warmupBatchSize", 1,
        "measurementIterations", encode_optional_integer(iteration_count),
        "measurementTime", encode_iteration_time(&config->mode),
        "measurementBatchSize", 1,
        "params", json_incref(params),
        "primaryMetric", encode_metric(series, &METRICS[METRIC_THROUGHPUT]),
        "secondaryMetrics", encode_secondary_metrics(series));
    // clang-format on
}

static json_t *encode_benchmarks(const GPtrArray *all_series)
{
    json_auto_t *params = jmh_encode_params(all_series);
    json_t *benchmarks = json_array();
    for (unsigned i = 0; i < all_series->len; i++)
        json_array_append_new(benchmarks,
                              encode_benchmark(all_series->pdata[i], json_array_get(params, i)));
    return benchmarks;
}

bool export_write_jmh(const struct export_request *request, GError **error)
{
    return export_write_json(request, encode_benchmarks, error);
}
