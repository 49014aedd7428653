#include "report/formatters.h"

#include "report/selection.h"
#include "results/header_layout.h"
#include "util/strings.h"

struct text format_optional_number(double value)
{
    return isnan(value) ? NO_TEXT : format_number(value);
}

struct text format_optional_bytes(double bytes)
{
    return isnan(bytes) ? NO_TEXT : format_bytes((uint64_t)bytes);
}

struct text format_percent(double fraction)
{
    return isfinite(fraction) ? text_printf("%.0f%%", 100 * fraction) : NO_TEXT;
}

struct text format_decimal_percent(double fraction)
{
    return isfinite(fraction) ? text_printf("%.1f%%", 100 * fraction) : NO_TEXT;
}

/* An interval or a change that spans a greater factor gives no information in its digits. */
#define MAX_BOUNDED_RATIO 1e6

bool is_ratio_unbounded(double log_ratio)
{
    return log_ratio > log(MAX_BOUNDED_RATIO);
}

struct text format_relative_change(double log_ratio)
{
    enum { MAX_PERCENT = 900 };
    if (is_ratio_unbounded(log_ratio))
        return text_printf(UNBOUNDED);
    double percent = 100 * expm1(log_ratio);
    if (percent > MAX_PERCENT)
        return text_printf("%.0f-fold", exp(log_ratio));
    /* Adding 0.0 turns a negative zero into a positive one. */
    return text_printf("%+.*f%%", fabs(percent) < 100, percent + 0.0);
}

/* Up to this `high / low`, about ±10%, the two sides differ by at most a tenth. */
#define MAX_SYMMETRIC_RATIO 1.21

/* `interval` must have bounds. */
static struct text format_bounds(struct interval interval, struct text (*format_bound)(double))
{
    if (is_ratio_unbounded(log(interval.high / interval.low)))
        return text_printf(UNBOUNDED);
    return text_printf("%s–%s", format_bound(interval.low).text, format_bound(interval.high).text);
}

struct text format_interval(struct interval interval, struct text (*format_bound)(double))
{
    if (isnan(interval.low))
        return NO_TEXT;
    if (interval.high / interval.low <= MAX_SYMMETRIC_RATIO)
        return text_printf("±%.1f%%", 50 * (interval.high - interval.low) / interval.value);
    return format_bounds(interval, format_bound);
}

/* Two decimals, unless they would be too few or too many digits. */
static struct text format_ratio(double ratio)
{
    return ratio < 0.1 || ratio >= 10 ? format_number(ratio) : text_printf("%.2f", ratio);
}

struct text format_ratio_interval(struct interval ratio)
{
    if (!isfinite(ratio.value))
        return NO_TEXT;
    if (isnan(ratio.low))
        return text_printf("%sx", format_ratio(ratio.value).text);
    return text_printf("%sx (%s)", format_ratio(ratio.value).text,
                       format_bounds(ratio, format_ratio).text);
}

struct text format_min_ratio(double ratio)
{
    double scale = ratio < 10 ? 100 : ratio < 100 ? 10 : 1;
    /* The addend keeps 1.15, which is 114.999... hundredths in binary, from becoming 1.14. */
    return text_printf("%sx", format_ratio(floor(ratio * scale + 1e-9) / scale).text);
}

struct text format_overhead(struct overhead overhead)
{
    if (isfinite(overhead.bound))
        return text_printf("≥%s", format_min_ratio(overhead.bound).text);
    return isfinite(overhead.estimate) ? text_printf("~%sx", format_ratio(overhead.estimate).text)
                                       : NO_TEXT;
}

char *format_enumeration(const GPtrArray *items, unsigned max_count)
{
    GString *list = g_string_new(NULL);
    unsigned count = MIN(items->len, max_count);
    for (unsigned i = 0; i < count; i++)
        text_append_item(list, i + 1 == items->len ? " and " : ", ", items->pdata[i]);
    if (count < items->len)
        g_string_append_printf(list, " and %u more", items->len - count);
    return g_string_free(list, false);
}

char *format_collector_counts(const GPtrArray *series_array)
{
    g_autoptr(GPtrArray) groups = group_series_by_collector_name(series_array);
    g_autoptr(GPtrArray) counts = strings_new();
    for (unsigned i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        const struct series *first = group->pdata[0];
        strings_add_printf(counts, "%s (%u)", first->config.collector, group->len);
    }
    return strings_join(counts, ", ");
}

static struct text format_optional_string(const char *string)
{
    return string ? text_printf("%s", string) : NO_TEXT;
}

static struct text format_string_list(struct string_list list, const char *separator)
{
    g_autofree char *joined = string_list_join(list, separator);
    return text_printf("%s", joined);
}

struct text series_format_collector(const struct series *series)
{
    return text_printf("%s", series->config.collector);
}

struct text series_format_commit(const struct series *series)
{
    return format_optional_string(series->config.build.commit);
}

struct text series_format_jvm(const struct series *series)
{
    return format_optional_string(series->config.build.jvm);
}

struct text series_format_fork_count(const struct series *series)
{
    return series->failure_count
               ? text_printf("%u/%u", series->success_count, series_count_forks(series))
               : text_printf("%u", series->success_count);
}

struct text series_format_chosen_flags(const struct series *series)
{
    return format_string_list(series->config.chosen_flags, " ");
}

struct text series_format_page_size(const struct series *series)
{
    if (!series->next_page_variant)
        return NO_TEXT;
    uint64_t page_bytes = (uint64_t)get_integer(series->config.machine.page_bytes);
    return text_printf("%s pages", format_bytes(page_bytes).text);
}

struct text series_format_header_layout(const struct series *series)
{
    return format_optional_string(header_layout_get_name(header_layout_find(series->config.flags)));
}

struct text series_format_compared_layout(const struct series *series)
{
    return series_has_both_layouts(series) ? series_format_header_layout(series) : NO_TEXT;
}

/* Only if the user's flags do not already distinguish it from the series with the other layout. */
static void append_header_layout(GString *name, const struct series *series)
{
    if (series_has_both_layouts(series) &&
        header_layout_find(series->config.chosen_flags) == HEADERS_UNSPECIFIED)
        text_append_item(
            name, g_str_has_suffix(name->str, " ") ? "" : " ",
            text_printf("(%s headers)", series_format_header_layout(series).text).text);
}

char *series_format_name(const struct series *series, const char *flags_separator)
{
    GString *name = g_string_new(series->config.collector);
    if (series->config.chosen_flags.count)
        text_append_item(name, flags_separator, series_format_chosen_flags(series).text);
    append_header_layout(name, series);
    if (series->next_page_variant)
        text_append_item(name, " on ", series_format_page_size(series).text);
    return g_string_free(name, false);
}

/* Including `series` itself. */
static unsigned count_page_variants(const struct series *series)
{
    unsigned count = 1;
    for (const struct series *variant = series->next_page_variant; variant && variant != series;
         variant = variant->next_page_variant)
        count++;
    return count;
}

struct text series_format_label(const struct series *series)
{
    const struct trial_config *config = &series->config;
    bool needs_flags = series_count_same_collector(series) > series_count_same_flags(series);
    bool needs_build = series_count_same_flags(series) > count_page_variants(series);
    g_autoptr(GString) label = g_string_new(config->collector);
    if (needs_flags)
        text_append_item(label, " ", series_format_chosen_flags(series).text);
    const char *build = get_string_or(config->variant, config_get_build_name(config));
    if (needs_build && build)
        text_append_item(label, " ", build);
    append_header_layout(label, series);
    if (series->next_page_variant)
        text_append_item(label, g_str_has_suffix(label->str, " ") ? "on " : " on ",
                         series_format_page_size(series).text);
    return text_printf("%s", g_strchomp(label->str));
}

struct text series_format_throughput(const struct series *series)
{
    if (series->success_count == 0)
        return text_printf("%s", TRIAL_STATUS_NAMES[series->failures[0].status]);
    return format_rate(series_estimate_throughput(series).value);
}

struct text series_format_throughput_margin(const struct series *series)
{
    return format_interval(estimate_get_positive_interval(series_estimate_throughput(series)),
                           format_rate);
}

struct text series_format_hotspot_ratio(const struct series *series)
{
    return format_ratio_interval(
        estimate_get_positive_interval(series_estimate_hotspot_ratio(series)));
}

struct text series_format_gc_cpu(const struct series *series)
{
    return format_decimal_percent(
        series_divide_means(series, MEASUREMENT(gc_cpu_s), MEASUREMENT(seconds)));
}

/* Rounded up, so that a rare event does not read as 0. */
static struct text format_count_per_fork(const struct series *series, struct measurement_ref ref)
{
    double count = series_estimate_mean(series, ref).value;
    return isnan(count) ? NO_TEXT : text_printf("%.0f", ceil(count));
}

/* Empty for 0, which means that there was no such event. */
static struct text format_max_duration(const struct series *series, struct measurement_ref ref)
{
    double max_ms = series_compute_max(series, ref);
    return max_ms > 0 ? format_number(max_ms) : NO_TEXT;
}

struct text series_format_pause_count(const struct series *series)
{
    return format_count_per_fork(series, MEASUREMENT(pauses.count));
}

struct text series_format_mean_pause(const struct series *series)
{
    return format_optional_number(
        series_divide_means(series, MEASUREMENT(pauses.total_ms), MEASUREMENT(pauses.count)));
}

struct text series_format_max_pause(const struct series *series)
{
    return format_max_duration(series, MEASUREMENT(pauses.max_ms));
}

struct text series_format_stall_count(const struct series *series)
{
    return format_count_per_fork(series, MEASUREMENT(stalls.count));
}

struct text series_format_max_stall(const struct series *series)
{
    return format_max_duration(series, MEASUREMENT(stalls.max_ms));
}

struct text series_format_paused_time(const struct series *series)
{
    return format_decimal_percent(
        series_compute_time_fraction(series, MEASUREMENT(pauses.total_ms)));
}

struct text series_format_longest_round(const struct series *series)
{
    return format_optional_number(series_compute_median(series, MEASUREMENT(longest_round_ms)));
}

struct text series_format_bytes_per_op(const struct series *series)
{
    return format_optional_number(
        series_divide_means(series, MEASUREMENT(allocated_bytes), MEASUREMENT(ops)));
}

struct text series_format_peak_rss(const struct series *series)
{
    return format_optional_bytes(series_compute_max(series, MEASUREMENT(peak_rss_bytes)));
}

struct text series_format_checksums(const struct series *series)
{
    return format_string_list(series->checksums, " or ");
}

struct text series_format_wall_overhead(const struct series *series)
{
    return format_overhead(series_estimate_overhead(series, COST_WALL));
}

struct text series_format_cpu_overhead(const struct series *series)
{
    return format_overhead(series_estimate_overhead(series, COST_CPU));
}

static struct text format_latency(const struct series *series, enum percentile percentile)
{
    if (series_is_overloaded(series))
        return text_printf("overload");
    struct interval latency_ms = series_estimate_latency(series, percentile);
    if (isnan(latency_ms.value))
        return NO_TEXT;
    const char *mark = series_has_insufficient_latency(series, percentile) ? INSUFFICIENT_MARK : "";
    struct text value = text_printf("%s%s", format_number(latency_ms.value).text, mark);
    if (isnan(latency_ms.low))
        return value;
    return text_printf("%s (%s)", value.text, format_bounds(latency_ms, format_two_digits).text);
}

struct text series_format_latency_p50(const struct series *series)
{
    return format_latency(series, PERCENTILE_50);
}

struct text series_format_latency_p99(const struct series *series)
{
    return format_latency(series, PERCENTILE_99);
}

struct text series_format_latency_p999(const struct series *series)
{
    return format_latency(series, PERCENTILE_999);
}

struct text series_format_max_latency(const struct series *series)
{
    return series_is_overloaded(series) ? NO_TEXT
                                        : format_max_duration(series, MEASUREMENT(latency.max_ms));
}

struct text series_format_collector_gaps(const struct series *series)
{
    return format_decimal_percent(
        series_compute_time_fraction(series, MEASUREMENT(gaps.collector_ms)));
}

struct text series_format_machine_gaps(const struct series *series)
{
    return format_decimal_percent(
        series_compute_time_fraction(series, MEASUREMENT(gaps.machine_ms)));
}
