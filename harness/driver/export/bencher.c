/* Versions 0 and 1 of Bencher's metric format. */
#include "export/formats.h"
#include "results/metrics.h"
#include "util/clock.h"

#include <jansson.h>

/* Bencher's built-in measures are `throughput`, in operations per second, and `latency`, in
 * nanoseconds. */
static const char *const MEASURE_SLUGS[METRIC_COUNT] = {[METRIC_THROUGHPUT] = "throughput",
                                                        [METRIC_LATENCY] = "latency",
                                                        [METRIC_PAUSE] = "pause-p99-ns",
                                                        [METRIC_RESIDENT] = "peak-rss-bytes",
                                                        [METRIC_LIVE] = "live-bytes"};

static json_t *encode_measures(const struct series *series)
{
    json_t *measures = json_object();
    for (int i = 0; i < METRIC_COUNT; i++) {
        struct interval interval = export_estimate_metric(&METRICS[i], series);
        double factor = metric_get_unit(&METRICS[i]) == UNIT_MS ? NS_PER_MS : 1;
        /* json_real() returns NULL for NAN, so an absent bound is omitted. */
        if (!isnan(interval.value))
            json_object_set_new(measures, MEASURE_SLUGS[i],
                                json_pack("{sf so* so*}", "value", factor * interval.value,
                                          "lower_value", json_real(factor * interval.low),
                                          "upper_value", json_real(factor * interval.high)));
    }
    return measures;
}

static json_t *encode_version_0(const GPtrArray *all_series)
{
    json_t *benchmarks = json_object();
    for (unsigned i = 0; i < all_series->len; i++) {
        const struct series *series = all_series->pdata[i];
        g_autofree char *name = export_format_name(series);
        json_object_set_new(benchmarks, name, encode_measures(series));
    }
    return benchmarks;
}

static json_t *encode_version_1(const GPtrArray *all_series)
{
    json_t *benchmarks = encode_version_0(all_series);
    const char *name;
    json_t *measures;
    json_object_foreach(benchmarks, name, measures)
    {
        json_object_set_new(benchmarks, name, json_pack("[{sO}]", "measures", measures));
    }
    return benchmarks;
}

bool export_write_bencher_v0(const struct export_request *request, GError **error)
{
    return export_write_json(request, encode_version_0, error);
}

bool export_write_bencher_v1(const struct export_request *request, GError **error)
{
    return export_write_json(request, encode_version_1, error);
}
