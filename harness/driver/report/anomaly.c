#include "report/anomaly.h"

#include "report/formatters.h"
#include "report/published.h"
#include "report/selection.h"
#include "report/series_table.h"

#define OWN_CMS "cms"
#define HOTSPOT_CMS HOTSPOT_PREFIX "cms"
#define HOTSPOT_PARALLEL HOTSPOT_PREFIX "parallel"

/* A smaller ratio between the pauses of two short trials may be noise. */
#define MIN_SIGNIFICANT_RATIO 1.5

static double compute_ops_per_s(const struct series *series)
{
    return series_estimate_throughput(series).value;
}

static double compute_mean_pause_ms(const struct series *series)
{
    return series_divide_means(series, MEASUREMENT(pauses.total_ms), MEASUREMENT(pauses.count));
}

static double compute_paused_s_per_op(const struct series *series)
{
    return series_compute_time_fraction(series, MEASUREMENT(pauses.total_ms)) /
           compute_ops_per_s(series);
}

/* Per young collection. */
static double compute_card_scan_ms(const struct series *series)
{
    return series_divide_means(series, MEASUREMENT_ENTRY(phases_ms, "Scan Cards"),
                               MEASUREMENT(collections.young));
}

static double compute_young_bytes(const struct series *series)
{
    return series_estimate_mean(series, MEASUREMENT(young_bytes)).value;
}

static double compute_old_bytes(const struct series *series)
{
    return get_number(series->config.heap_bytes) - compute_young_bytes(series);
}

static struct text format_variant(const struct series *series)
{
    return series->config.variant ? text_printf("%s", series->config.variant) : NO_TEXT;
}

static struct text format_heap_bytes(const struct series *series)
{
    return format_optional_bytes(get_number(series->config.heap_bytes));
}

static struct text format_young_bytes(const struct series *series)
{
    return format_optional_bytes(compute_young_bytes(series));
}

static struct text format_old_bytes(const struct series *series)
{
    return format_optional_bytes(compute_old_bytes(series));
}

static struct text format_collection_rate(const struct series *series)
{
    return format_optional_number(
        series_divide_means(series, MEASUREMENT(collections.young), MEASUREMENT(seconds)));
}

static struct text format_card_scan_ms(const struct series *series)
{
    return format_optional_number(compute_card_scan_ms(series));
}

static const struct series_column COLUMNS[] = {
    {"collector", series_format_collector, COLUMN_LEFT_ALIGNED},
    {"JVM", series_format_jvm, COLUMN_LEFT_ALIGNED},
    {"variant", format_variant, COLUMN_LEFT_ALIGNED},
    {"heap", format_heap_bytes, 0},
    {"young", format_young_bytes, 0},
    {"ops/s", series_format_throughput, 0},
    {"95%\ninterval", series_format_throughput_margin, 0},
    {"young\nGCs/s", format_collection_rate, 0},
    {"pause\nms", series_format_mean_pause, 0},
    {"time\npaused", series_format_paused_time, 0},
    {"card scan\nms", format_card_scan_ms, 0},
    {"bytes/\nobject", series_format_bytes_per_op, 0},
};

/* Whether the series has the pauses and the sizes from which every conclusion is computed. */
static bool has_required_measurements(const struct series *series)
{
    return compute_mean_pause_ms(series) > 0 && compute_young_bytes(series) > 0 &&
           !isnan(compute_old_bytes(series)) && !isnan(compute_paused_s_per_op(series));
}

/* NULL if there is no such series, or if it lacks the required measurements. */
static const struct series *find_variant(const GPtrArray *rows, const char *collector,
                                         const char *variant)
{
    for (unsigned i = 0; i < rows->len; i++) {
        const struct series *series = rows->pdata[i];
        if (g_str_equal(series->config.collector, collector) &&
            g_strcmp0(series->config.variant, variant) == 0)
            return has_required_measurements(series) ? series : NULL;
    }
    return NULL;
}

static void describe_variant(GString *out, const char *subject, const struct series *series)
{
    text_append_wrapped(out, "\n",
                        "%s allocates %s objects a second. Its young generation of %s is collected "
                        "%s times a second, for %s ms each, so it is paused %s of the time.",
                        subject, series_format_throughput(series).text,
                        format_young_bytes(series).text, format_collection_rate(series).text,
                        series_format_mean_pause(series).text,
                        series_format_paused_time(series).text);
}

static void explain_throughput_difference(GString *out, const struct series *cms,
                                          const struct series *parallel)
{
    if (!parallel)
        return;
    double extra_s_per_op = 1 / compute_ops_per_s(cms) - 1 / compute_ops_per_s(parallel);
    double extra_paused_s_per_op = compute_paused_s_per_op(cms) - compute_paused_s_per_op(parallel);
    struct text cause =
        extra_s_per_op > 0
            ? text_printf("pauses account for %s of its extra time per object",
                          format_percent(CLAMP(extra_paused_s_per_op / extra_s_per_op, 0, 1)).text)
            : text_printf("the anomaly does not show here");
    text_append_wrapped(
        out, "- ",
        "Parallel on the same JVM is paused %s of the time. CMS reaches %s of its rate, and %s.",
        series_format_paused_time(parallel).text,
        format_percent(compute_ops_per_s(cms) / compute_ops_per_s(parallel)).text, cause.text);
}

static struct text describe_effect(const struct series *before, const struct series *after)
{
    return text_printf("a pause takes %s ms instead of %s, and the rate is %.2f times as high",
                       series_format_mean_pause(after).text, series_format_mean_pause(before).text,
                       compute_ops_per_s(after) / compute_ops_per_s(before));
}

static bool has_significantly_longer_pauses(const struct series *series, const struct series *other)
{
    return compute_mean_pause_ms(series) >= MIN_SIGNIFICANT_RATIO * compute_mean_pause_ms(other);
}

static void explain_old_size(GString *out, const struct series *base,
                             const struct series *small_heap)
{
    if (!small_heap)
        return;
    double extra_gib = (compute_old_bytes(base) - compute_old_bytes(small_heap)) / GC_GIB;
    struct text conclusion =
        has_significantly_longer_pauses(base, small_heap)
            ? text_printf(
                  "So each GiB of old generation adds %s ms to a young pause, though alloc "
                  "keeps nothing there.",
                  format_number((compute_mean_pause_ms(base) - compute_mean_pause_ms(small_heap)) /
                                extra_gib)
                      .text)
            : text_printf("So the larger old generation does not clearly lengthen a young pause.");
    text_append_wrapped(out, "- ", "With an old generation of about %s instead of %s, %s. %s",
                        format_old_bytes(small_heap).text, format_old_bytes(base).text,
                        describe_effect(base, small_heap).text, conclusion.text);
}

static void explain_stride(GString *out, const struct series *base,
                           const struct series *long_stride)
{
    if (!long_stride)
        return;
    struct text conclusion =
        has_significantly_longer_pauses(base, long_stride)
            ? text_printf("So at least %s of the pause is the cost of stepping through the card "
                          "table in short strides.",
                          format_percent(1 - compute_mean_pause_ms(long_stride) /
                                                 compute_mean_pause_ms(base))
                              .text)
            : text_printf("So the short strides are no clear part of the pause.");
    text_append_wrapped(
        out, "- ",
        "When the old generation's card table is walked in strides of " ANOMALY_STRIDE_CARDS
        " cards instead of 256, %s. %s",
        describe_effect(base, long_stride).text, conclusion.text);
}

static void explain_young_size(GString *out, const struct series *base,
                               const struct series *large_young)
{
    if (!large_young)
        return;
    text_append_wrapped(out, "- ",
                        "With a third of the heap as its young generation, which is our default, "
                        "it collects %s times a second and is paused %s of the time: %s.",
                        format_collection_rate(large_young).text,
                        series_format_paused_time(large_young).text,
                        describe_effect(base, large_young).text);
}

static void explain_variants(GString *out, const GPtrArray *rows, const struct series *base)
{
    const char *collector = base->config.collector;
    explain_old_size(out, base, find_variant(rows, collector, ANOMALY_SMALL_HEAP));
    explain_stride(out, base, find_variant(rows, collector, ANOMALY_LONG_STRIDE));
    explain_young_size(out, base, find_variant(rows, collector, ANOMALY_LARGE_YOUNG));
}

static void explain_card_scan(GString *out, const struct series *own_cms)
{
    double decks_per_pause = series_divide_means(
        own_cms, MEASUREMENT_ENTRY(counters, "scanned_decks"), MEASUREMENT(collections.young));
    if (isnan(compute_card_scan_ms(own_cms)) || isnan(decks_per_pause))
        return;
    text_append_wrapped(
        out, "- ",
        "It keeps a summary byte for each deck of 64 cards, and reads the cards of "
        "dirty decks only: %s decks in a pause. Finding and scanning them in %s of "
        "old generation takes %s ms, or %s of the pause.",
        format_number(decks_per_pause).text, format_old_bytes(own_cms).text,
        format_card_scan_ms(own_cms).text,
        format_percent(compute_card_scan_ms(own_cms) / compute_mean_pause_ms(own_cms)).text);
}

static void compare_with_hotspot(GString *out, const struct series *own_cms,
                                 const struct series *hotspot_cms)
{
    text_append_wrapped(
        out, "\n",
        "At the same sizes, HotSpot's pause is %s times as long as ours. Its objects take %s bytes "
        "and ours %s, which sets how many fit between two pauses.",
        format_number(compute_mean_pause_ms(hotspot_cms) / compute_mean_pause_ms(own_cms)).text,
        series_format_bytes_per_op(hotspot_cms).text, series_format_bytes_per_op(own_cms).text);
}

static void append_conclusions(GString *out, const GPtrArray *rows)
{
    const struct series *hotspot_cms = find_variant(rows, HOTSPOT_CMS, ANOMALY_PUBLISHED);
    const struct series *own_cms = find_variant(rows, OWN_CMS, ANOMALY_PUBLISHED);
    if (hotspot_cms) {
        describe_variant(out, "With its default settings, HotSpot's CMS", hotspot_cms);
        explain_throughput_difference(out, hotspot_cms,
                                      find_variant(rows, HOTSPOT_PARALLEL, ANOMALY_PUBLISHED));
        explain_variants(out, rows, hotspot_cms);
    }
    if (own_cms) {
        describe_variant(out, "With HotSpot's default sizes, our CMS", own_cms);
        explain_card_scan(out, own_cms);
        explain_variants(out, rows, own_cms);
    }
    if (own_cms && hotspot_cms)
        compare_with_hotspot(out, own_cms, hotspot_cms);
    /* HotSpot's cells run first. If they failed, the table's notes say why. */
    if (!*series_format_jvm(rows->pdata[0]).text)
        text_append_wrapped(
            out, "\n",
            "HotSpot's CMS was not measured, so its pauses and the effect of its card stride are "
            "missing. They need JDK 11, 12 or 13, given with --java.");
}

char *anomaly_format_report(const Results *results)
{
    const GPtrArray *rows = results->series;
    GString *out = g_string_new("alloc on CMS: the published set-up, and one change at a time\n");
    g_string_append_printf(out, "%s\n\n", published_describe_heap(results).text);
    series_table_append(out, COLUMNS, G_N_ELEMENTS(COLUMNS), rows);
    series_table_append_notes(out, rows);
    append_conclusions(out, rows);
    return g_string_free(out, false);
}
