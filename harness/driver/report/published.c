#include "report/published.h"

#include "render/gnuplot.h"
#include "render/grouped_bars.h"
#include "report/formatters.h"
#include "report/selection.h"
#include "report/series_table.h"
#include "report/titles.h"

#define BASELINE_COLLECTOR "epsilon"

/* A share agrees with the published one only if its whole interval is this close to it. */
#define AGREEMENT_TOLERANCE 0.05

/* Measured under JMH on HotSpot 13: 8 GB, pre-touched, escape analysis off, one thread. */
static const struct {
    const char *collector;
    double ops_per_s;
} PUBLISHED_RESULTS[] = {
    {"epsilon", 332942227}, {"parallel", 329558528},   {"cms", 183989107},
    {"g1", 311283463},      {"shenandoah", 323042410}, {"zgc", 306055939},
};

static double find_published_ops_per_s(const char *collector)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PUBLISHED_RESULTS); i++)
        if (g_str_equal(PUBLISHED_RESULTS[i].collector, collector))
            return PUBLISHED_RESULTS[i].ops_per_s;
    return NAN;
}

const char *published_get_baseline(const struct trial_config *config)
{
    return config_is_hotspot(config) ? HOTSPOT_PREFIX BASELINE_COLLECTOR : BASELINE_COLLECTOR;
}

static double get_published_share(const struct series *series)
{
    size_t prefix_length = config_is_hotspot(&series->config) ? strlen(HOTSPOT_PREFIX) : 0;
    return find_published_ops_per_s(series->config.collector + prefix_length) /
           find_published_ops_per_s(BASELINE_COLLECTOR);
}

/* NULL for a baseline itself. */
static const struct series *find_baseline(const struct series *series)
{
    const struct series *baseline =
        series_find_peer(series, published_get_baseline(&series->config));
    return baseline && !g_str_equal(baseline->config.collector, series->config.collector) ? baseline
                                                                                          : NULL;
}

static struct interval estimate_share(const struct series *series)
{
    const struct series *baseline = find_baseline(series);
    return baseline ? estimate_get_positive_interval(
                          series_estimate_ratio(series, baseline, MEASUREMENT(ops_per_s)))
                    : (struct interval){NAN, NAN, NAN};
}

static struct text format_published_share(const struct series *series)
{
    return format_decimal_percent(get_published_share(series));
}

static struct text format_share(const struct series *series)
{
    return format_decimal_percent(estimate_share(series).value);
}

static struct text format_share_interval(const struct series *series)
{
    return format_interval(estimate_share(series), format_decimal_percent);
}

static struct text format_verdict(const struct series *series)
{
    struct interval share = estimate_share(series);
    double published_share = get_published_share(series);
    if (isnan(published_share) || !find_baseline(series))
        return NO_TEXT;
    if (share.low > published_share || share.high < published_share)
        return text_printf("differs");
    bool is_close = share.low >= published_share * (1 - AGREEMENT_TOLERANCE) &&
                    share.high <= published_share * (1 + AGREEMENT_TOLERANCE);
    return text_printf(is_close ? "agrees" : "undecided");
}

static const struct series_column THROUGHPUT_COLUMNS[] = {
    {"collector", series_format_collector, COLUMN_LEFT_ALIGNED},
    {"forks", series_format_fork_count, 0},
    {"ops/s", series_format_throughput, 0},
    {"95%\ninterval", series_format_throughput_margin, 0},
    {"GC\nCPU", series_format_gc_cpu, 0},
    {"pauses", series_format_pause_count, 0},
    {"mean\nms", series_format_mean_pause, 0},
    {"stalls", series_format_stall_count, 0},
    {"bytes/\nobject", series_format_bytes_per_op, 0},
    {"JVM", series_format_jvm, COLUMN_LEFT_ALIGNED},
    {"ratio to\nHotSpot", series_format_hotspot_ratio, 0},
};

static const struct series_column SHARE_COLUMNS[] = {
    {"collector", series_format_collector, COLUMN_LEFT_ALIGNED},
    {"published\nshare", format_published_share, 0},
    {"measured\nshare", format_share, 0},
    {"95%\ninterval", format_share_interval, 0},
    {"verdict", format_verdict, COLUMN_LEFT_ALIGNED},
    {"HotSpot's\nshare", format_share, COLUMN_HOTSPOT_PEER},
    {"95%\ninterval", format_share_interval, COLUMN_HOTSPOT_PEER},
    {"verdict", format_verdict, COLUMN_HOTSPOT_PEER | COLUMN_LEFT_ALIGNED},
};

/* A HotSpot series has no row of its own if it appears in the row of our same collector. */
static GPtrArray *select_rows(GPtrArray *group)
{
    GPtrArray *rows = g_ptr_array_new();
    g_ptr_array_extend(rows, group, NULL, NULL);
    for (unsigned i = 0; i < group->len; i++)
        g_ptr_array_remove(rows, (void *)series_find_hotspot_peer(group->pdata[i]));
    return rows;
}

struct text published_describe_heap(const Results *results)
{
    const struct series *first = results->series->pdata[0];
    double heap_bytes = get_number(first->config.heap_bytes);
    if (heap_bytes == PUBLISHED_HEAP_BYTES)
        return text_printf("The heap is 8 GB and pre-touched, as for the published figures.");
    return text_printf("These figures used a heap of %s; the published figures used 8 GB.",
                       isnan(heap_bytes) ? format_heap_title(&first->config).text
                                         : format_bytes((uint64_t)heap_bytes).text);
}

/* A share also reflects any other difference between a series and its baseline. */
static void append_share_notes(GString *out, const GPtrArray *group)
{
    for (unsigned i = 0; i < group->len; i++) {
        const struct series *series = group->pdata[i];
        const struct series *baseline = find_baseline(series);
        if (!baseline || isnan(get_published_share(series)))
            continue;
        const struct trial_config *config = &series->config;
        if (g_strcmp0(config->build.jvm, baseline->config.build.jvm) != 0)
            g_string_append_printf(out, "  %s ran on Java %s, and its Epsilon on Java %s\n",
                                   config->collector, series_format_jvm(series).text,
                                   series_format_jvm(baseline).text);
        double page_bytes = get_number(config->machine.page_bytes);
        double baseline_page_bytes = get_number(baseline->config.machine.page_bytes);
        if (islessgreater(page_bytes, baseline_page_bytes))
            g_string_append_printf(out, "  %s ran on pages of %s, and its Epsilon on pages of %s\n",
                                   config->collector, format_optional_bytes(page_bytes).text,
                                   format_optional_bytes(baseline_page_bytes).text);
    }
}

static void append_shares(GString *out, GPtrArray *group)
{
    g_autoptr(GPtrArray) rows = select_rows(group);
    for (unsigned i = rows->len; i-- > 0;)
        if (!find_baseline(rows->pdata[i]))
            g_ptr_array_remove_index(rows, i);
    if (rows->len == 0)
        return;
    text_append_wrapped(out, "\n",
                        "Throughput as a share of Epsilon's. It differs from the published share "
                        "if its interval excludes that, and otherwise agrees if the interval lies "
                        "within %g%% of it.",
                        100 * AGREEMENT_TOLERANCE);
    g_string_append_c(out, '\n');
    series_table_append(out, SHARE_COLUMNS, G_N_ELEMENTS(SHARE_COLUMNS), rows);
    append_share_notes(out, group);
}

/* No collector is involved in the bare store loop, so its variation is the machine's. */
static void append_noise_floor(GString *out, const Results *results)
{
    for (unsigned i = 0; i < results->series->len; i++) {
        const struct series *series = results->series->pdata[i];
        struct estimate stores = series_estimate_throughput(series);
        if (series->config.probe != PROBE_STORES || isnan(stores.standard_error))
            continue;
        struct estimate share = {1, stores.standard_error / stores.value * G_SQRT2,
                                 stores.degrees_of_freedom};
        text_append_wrapped(
            out, "\n",
            "A bare loop of 8-byte stores did %s a second, %s, in %u forks of the same passes. "
            "A share of two such loops would have an interval of %s.",
            series_format_throughput(series).text, series_format_throughput_margin(series).text,
            series->success_count,
            format_interval(estimate_get_positive_interval(share), format_decimal_percent).text);
    }
}

char *published_format_table(const Results *results)
{
    GPtrArray *group = results->comparison_groups->pdata[0];
    g_autofree char *title = format_comparison_group_title(comparison_group_get_config(group));
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "%s\n%s\n\n", title, published_describe_heap(results).text);
    series_table_append(out, THROUGHPUT_COLUMNS, G_N_ELEMENTS(THROUGHPUT_COLUMNS), group);
    series_table_append_notes(out, group);
    append_shares(out, group);
    append_noise_floor(out, results);
    return g_string_free(out, false);
}

static struct bar make_bar(struct interval ops_per_s)
{
    return (struct bar){ops_per_s.value / 1e6, ops_per_s.low / 1e6, ops_per_s.high / 1e6,
                        format_optional_number(ops_per_s.value / 1e6)};
}

/* `series` may be NULL. */
static struct bar make_measured_bar(const struct series *series)
{
    if (!series)
        return make_bar((struct interval){NAN, NAN, NAN});
    if (series->success_count == 0)
        return (struct bar){NAN, NAN, NAN, text_printf("failed")};
    return make_bar(estimate_get_positive_interval(series_estimate_throughput(series)));
}

bool published_save_chart(const Results *results, const char *stem, GError **error)
{
    g_autoptr(GPtrArray) rows = select_rows(results->comparison_groups->pdata[0]);
    g_autoptr(GArray) bar_groups = g_array_new(false, false, sizeof(struct bar_group));
    for (unsigned i = 0; i < rows->len; i++) {
        const struct series *series = rows->pdata[i];
        struct bar_group bar_group = {
            series_format_collector(series),
            {make_measured_bar(series), make_measured_bar(series_find_hotspot_peer(series)),
             make_bar(
                 (struct interval){find_published_ops_per_s(series->config.collector), NAN, NAN})}};
        g_array_append_val(bar_groups, bar_group);
    }
    struct text subtitle = published_describe_heap(results);
    g_autoptr(Plot) plot = grouped_bars_build_plot(&(struct grouped_bars){
        .title = "Allocation rate, with 95% intervals across forks",
        .subtitle = subtitle.text,
        .y_title = "million objects a second",
        .legend = {"gclab", "HotSpot, this machine", "HotSpot 13, as published"},
        .groups = bar_groups,
    });
    return gnuplot_draw_standalone(plot, stem, error);
}
