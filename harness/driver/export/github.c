/* github-action-benchmark's customBiggerIsBetter and customSmallerIsBetter. */
#include "export/formats.h"
#include "results/metrics.h"

#include <jansson.h>

/* The tool shows this as text. One margin describes an interval only if that is narrow enough to be
 * almost symmetric. NULL if there are no bounds. */
static json_t *encode_range(struct interval interval)
{
    const double max_symmetric_ratio = 1.1;
    if (isnan(interval.low))
        return NULL;
    if (interval.high <= max_symmetric_ratio * interval.value)
        return json_sprintf("± %s", format_number((interval.high - interval.low) / 2).text);
    return json_sprintf("%s to %s", format_number(interval.low).text,
                        format_number(interval.high).text);
}

static void append_entry(json_t *entries, const struct series *series, const struct metric *metric)
{
    struct interval interval = export_estimate_metric(metric, series);
    if (isnan(interval.value))
        return;
    g_autofree char *name = export_format_name(series);
    bool is_insufficient = metric == &METRICS[METRIC_LATENCY] &&
                           series_has_insufficient_latency(series, PERCENTILE_99);
    // clang-format off
    json_array_append_new(entries, json_pack("{so ss sf so* so}",
        "name", json_sprintf("%s: %s", name, metric->name),
        "unit", unit_get_name(metric_get_unit(metric)),
        "value", interval.value,
        "range", encode_range(interval),
        "extra", json_sprintf("forks: %u%s", series->success_count,
                              is_insufficient ? "; insufficient" : "")));
    // clang-format on
}

static json_t *encode_entries(const GPtrArray *all_series, bool higher_is_better)
{
    json_t *entries = json_array();
    for (unsigned i = 0; i < all_series->len; i++)
        for (const struct metric *metric = METRICS; metric < METRICS + METRIC_COUNT; metric++)
            if (metric->higher_is_better == higher_is_better)
                append_entry(entries, all_series->pdata[i], metric);
    return entries;
}

static json_t *encode_bigger_is_better(const GPtrArray *all_series)
{
    return encode_entries(all_series, true);
}

static json_t *encode_smaller_is_better(const GPtrArray *all_series)
{
    return encode_entries(all_series, false);
}

bool export_write_github_bigger(const struct export_request *request, GError **error)
{
    return export_write_json(request, encode_bigger_is_better, error);
}

bool export_write_github_smaller(const struct export_request *request, GError **error)
{
    return export_write_json(request, encode_smaller_is_better, error);
}
