/* A study's plots with a curve or a point for each collector configuration. */
#include "report/collector_style.h"
#include "report/duration_plots.h"
#include "report/figures.h"
#include "report/formatters.h"
#include "report/titles.h"
#include "results/metrics.h"
#include "results/overhead.h"
#include "results/steadiness.h"

#include <gclab/size.h>

static struct dataset *add_series_dataset(Plot *plot, const struct series *series,
                                          enum dataset_type type)
{
    return plot_add_dataset(plot, series_format_label(series).text, type,
                            series_get_plot_style(series));
}

static struct point make_point(double x, struct interval y, double y_divisor)
{
    return (struct point){x, y.value / y_divisor, y.low / y_divisor, y.high / y_divisor};
}

void figures_add_distribution(Page *page, const GPtrArray *group, enum histogram_kind kind)
{
    static const struct {
        const char *caption, *y_title;
    } TITLES[HISTOGRAM_KIND_COUNT] = {[HISTOGRAM_PAUSES] = {"Pauses", "pause, ms"},
                                      [HISTOGRAM_STALLS] = {"Stalls", "stall, ms"},
                                      [HISTOGRAM_LATENCY] = {"Latency", "latency, ms"}};
    Plot *plot = percentile_plot_new(TITLES[kind].y_title);
    bool is_latency = kind == HISTOGRAM_LATENCY;
    for (unsigned i = 0; i < MIN(group->len, MAX_DISPLAYED_SERIES); i++) {
        const struct series *series = group->pdata[i];
        if (is_latency && series_is_overloaded(series))
            continue;
        /* Each pause is an independent event, but a trial's longest latencies all come from one
         * pause, so their curve ends earlier. */
        double min_samples_beyond = is_latency ? MIN_SAMPLES_BEYOND * series->success_count : 1;
        struct durations *durations = series_decode_histogram(series, kind);
        percentile_plot_add_points(add_series_dataset(plot, series, DATASET_LINE), durations,
                                   min_samples_beyond);
        durations_free(durations);
    }
    g_autofree char *warnings = figures_format_group_warnings(group, PLOTTED_DELAYS);
    page_add_plot(page, plot, "%s by percentile: %s%s", TITLES[kind].caption,
                  figures_describe_group(group).text, warnings);
}

void figures_add_utilisation(Page *page, const GPtrArray *group)
{
    Plot *plot = utilisation_plot_new();
    for (unsigned i = 0; i < MIN(group->len, MAX_DISPLAYED_SERIES); i++) {
        const struct series *series = group->pdata[i];
        if (series_is_baseline(series))
            continue;
        g_autoptr(GPtrArray) windows = series_collect_entry_names(series, MEASUREMENT(mmu));
        struct dataset *dataset = add_series_dataset(plot, series, DATASET_LINE_POINTS);
        for (unsigned window_index = 0; window_index < windows->len; window_index++) {
            const char *window_ms = windows->pdata[window_index];
            double mmu = series_compute_median(series, MEASUREMENT_ENTRY(mmu, window_ms));
            dataset_add_point(dataset,
                              (struct point){g_ascii_strtod(window_ms, NULL), 100 * mmu, NAN, NAN});
        }
    }
    g_autofree char *warnings = figures_format_group_warnings(group, PLOTTED_DELAYS);
    page_add_plot(page, plot, "Minimum mutator utilisation, as the median fork: %s%s",
                  figures_describe_group(group).text, warnings);
}

/* The series of `group` with the collector configuration and build of `series`; or NULL. */
static const struct series *find_matching_series(const GPtrArray *group,
                                                 const struct series *series)
{
    g_autofree char *expected_key = config_make_key(&series->config, KEY_COLLECTOR | KEY_BUILD);
    for (unsigned i = 0; i < group->len; i++) {
        const struct series *candidate = group->pdata[i];
        g_autofree char *key = config_make_key(&candidate->config, KEY_COLLECTOR | KEY_BUILD);
        if (g_str_equal(key, expected_key))
            return candidate;
    }
    return NULL;
}

/* NAN if `series` is NULL or overloaded. */
static struct interval estimate_tail_latency(const struct series *series,
                                             enum percentile percentile)
{
    return series && !series_is_overloaded(series) ? series_estimate_latency(series, percentile)
                                                   : (struct interval){NAN, NAN, NAN};
}

static int compare_by_descending_x(const void *left, const void *right)
{
    double left_x = ((const struct point *)left)->x;
    double right_x = ((const struct point *)right)->x;
    return (left_x < right_x) - (left_x > right_x);
}

/* Adds each candidate whose y is below that of all candidates with a greater x. */
static void add_pareto_front(struct dataset *front, GArray *candidates)
{
    g_array_sort(candidates, compare_by_descending_x);
    double min_y = INFINITY;
    for (unsigned i = 0; i < candidates->len; i++) {
        struct point point = g_array_index(candidates, struct point, i);
        if (point.y < min_y)
            dataset_add_point(front, point);
        min_y = fmin(min_y, point.y);
    }
}

/* The closed loop with the heap of the selection's open loop; or NULL. */
static const GPtrArray *find_matching_closed_loop(const GroupSelection *selection)
{
    if (!selection->open_loop_group)
        return NULL;
    double heap_bytes =
        get_number(comparison_group_get_config(selection->open_loop_group)->heap_bytes);
    for (unsigned i = 0; i < selection->closed_loop_groups->len; i++) {
        const GPtrArray *group = selection->closed_loop_groups->pdata[i];
        if (get_number(comparison_group_get_config(group)->heap_bytes) == heap_bytes)
            return group;
    }
    return NULL;
}

static struct unit_scale choose_throughput_scale(const GPtrArray *group)
{
    const struct series *middle_series = group->pdata[group->len / 2];
    return unit_choose_scale(UNIT_OPS_PER_S,
                             series_estimate_mean(middle_series, MEASUREMENT(ops_per_s)).value);
}

/* Without an open loop at the same heap, y is the longest hold-up instead of the latency. */
void figures_add_trade_off(Page *page, const GroupSelection *selection)
{
    const GPtrArray *closed_loop = find_matching_closed_loop(selection);
    const GPtrArray *open_loop = closed_loop ? selection->open_loop_group : NULL;
    closed_loop = closed_loop ? closed_loop : selection->closed_loop_group;
    if (!closed_loop || closed_loop->len < 2)
        return;
    struct unit_scale scale = choose_throughput_scale(closed_loop);
    enum percentile percentile =
        open_loop ? comparison_group_choose_percentile(open_loop) : PERCENTILE_99;
    Plot *plot = plot_new(
        text_printf("throughput in a closed loop, %s", scale.name.text).text,
        open_loop ? text_printf("%s latency, ms", LATENCY_PERCENTILES[percentile].title).text
                  : "longest hold-up, ms");
    plot->x.min = 0;
    plot->y.is_logarithmic = true;
    struct dataset *front = plot_add_dataset(plot, "Pareto front", DATASET_STEPS,
                                             (struct plot_style){.color = "#aaaaaa"});
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(struct point));
    for (unsigned i = 0; i < MIN(closed_loop->len, MAX_DISPLAYED_SERIES); i++) {
        const struct series *series = closed_loop->pdata[i];
        double rate = series_estimate_mean(series, MEASUREMENT(ops_per_s)).value;
        struct interval latency =
            open_loop ? estimate_tail_latency(find_matching_series(open_loop, series), percentile)
                      : (struct interval){series_get_longest_holdup_ms(series), NAN, NAN};
        struct point point = make_point(rate / scale.factor, latency, 1);
        dataset_add_point(add_series_dataset(plot, series, DATASET_POINTS), point);
        if (!series_is_baseline(series) && !series->failure_count && point.x > 0 && point.y > 0)
            g_array_append_val(candidates, point);
    }
    add_pareto_front(front, candidates);
    const GPtrArray *captioned_group = open_loop ? open_loop : closed_loop;
    g_autofree char *warnings = figures_format_group_warnings(captioned_group, PLOTTED_DELAYS);
    page_add_plot(page, plot, "Throughput against tail latency: %s%s",
                  figures_describe_group(captioned_group).text, warnings);
}

/* How a series becomes a point of a curve. Each `compute_point` reads the members that it needs. */
struct curve_spec {
    struct point (*compute_point)(const struct series *series, const struct curve_spec *spec);
    struct unit_scale rate_scale;
    enum percentile percentile;
    enum cost_kind cost;
};

/* Adds a curve for each collector configuration that is in more than one of the groups. */
static void add_curves(Plot *plot, const GPtrArray *groups, const struct curve_spec *spec)
{
    g_autoptr(GPtrArray) curves = group_series_by_collector_config(groups);
    for (unsigned curve_index = 0; curve_index < MIN(curves->len, MAX_DISPLAYED_SERIES);
         curve_index++) {
        const GPtrArray *curve = curves->pdata[curve_index];
        if (curve->len < 2)
            continue;
        struct dataset *dataset = add_series_dataset(plot, curve->pdata[0], DATASET_LINE_POINTS);
        for (unsigned i = 0; i < curve->len; i++)
            dataset_add_point(dataset, spec->compute_point(curve->pdata[i], spec));
    }
}

static struct point compute_latency_point(const struct series *series,
                                          const struct curve_spec *spec)
{
    return make_point(get_number(series->config.rate) / spec->rate_scale.factor,
                      estimate_tail_latency(series, spec->percentile), 1);
}

void figures_add_latency_by_load(Page *page, const GroupSelection *selection)
{
    if (!selection->open_loop_group)
        return;
    const struct trial_config *config = comparison_group_get_config(selection->open_loop_group);
    struct curve_spec spec = {
        compute_latency_point,
        .rate_scale = unit_choose_scale(UNIT_OPS_PER_S, get_number(config->rate)),
        .percentile = comparison_group_choose_percentile(selection->open_loop_groups->pdata[0])};
    Plot *plot =
        plot_new(text_printf("offered load, %s", spec.rate_scale.name.text).text,
                 text_printf("%s latency, ms", LATENCY_PERCENTILES[spec.percentile].title).text);
    plot->x.min = 0;
    plot->y.is_logarithmic = true;
    add_curves(plot, selection->open_loop_groups, &spec);
    g_autofree char *warnings =
        figures_format_warnings(selection->open_loop_groups, PLOTTED_DELAYS);
    page_add_plot(page, plot, "Latency against load: %s, heap %s%s", config->workload,
                  format_heap_title(config).text, warnings);
}

/* The point is the figure of the tables: the bound, with an error bar up to the estimate; or the
 * estimate alone if there is no bound. */
static struct point make_overhead_point(double x, struct overhead overhead)
{
    if (isnan(overhead.bound))
        return (struct point){x, overhead.estimate, NAN, NAN};
    return (struct point){x, overhead.bound, overhead.bound, overhead.estimate};
}

static struct point compute_overhead_point(const struct series *series,
                                           const struct curve_spec *spec)
{
    return make_overhead_point(get_number(series->config.heap_bytes) / GC_MIB,
                               series_estimate_overhead(series, spec->cost));
}

static Plot *create_overhead_plot(const char *x_title, enum cost_kind cost)
{
    Plot *plot = plot_new(text_printf("%s; bars: 95%% bound to estimate", x_title).text,
                          text_printf("%s over the ideal", cost_kind_get_title(cost)).text);
    plot->x.is_logarithmic = plot->y.is_logarithmic = true;
    plot->y.min = 1;
    return plot;
}

void figures_add_suite_overhead(Page *page, const Suite *suite, enum cost_kind cost)
{
    if (suite->heap_count < 2)
        return;
    Plot *plot = create_overhead_plot("heap multiple", cost);
    for (unsigned i = 0; i < suite->heap_count; i++)
        axis_add_tick(&plot->x, text_printf("%gx", suite->heap_multiples[i]).text,
                      suite->heap_multiples[i]);
    for (unsigned row_index = 0; row_index < suite->rows->len; row_index++) {
        const struct suite_row *row = &g_array_index(suite->rows, struct suite_row, row_index);
        struct dataset *dataset = add_series_dataset(plot, row->series, DATASET_LINE_POINTS);
        for (unsigned i = 0; i < suite->heap_count; i++)
            dataset_add_point(dataset, make_overhead_point(suite->heap_multiples[i],
                                                           row->points[i].overheads[cost]));
    }
    page_add_plot(page, plot, "Overhead in %s: the geometric mean over %u workloads",
                  cost_kind_get_title(cost), suite->workloads->len);
}

void figures_add_overhead(Page *page, const GroupSelection *selection, enum cost_kind cost)
{
    enum { MAX_TICKS = 5 };
    const GPtrArray *groups = selection->closed_loop_groups;
    Plot *plot = create_overhead_plot("heap", cost);
    add_curves(plot, groups, &(struct curve_spec){compute_overhead_point, .cost = cost});
    for (unsigned i = 0; i < groups->len; i += (groups->len + MAX_TICKS - 1) / MAX_TICKS) {
        const struct trial_config *config = comparison_group_get_config(groups->pdata[i]);
        axis_add_tick(&plot->x, format_heap_title(config).text,
                      get_number(config->heap_bytes) / GC_MIB);
    }
    g_autofree char *warnings = figures_format_warnings(groups, PLOTTED_RATES);
    page_add_plot(page, plot, "Overhead in %s against heap size: %s%s", cost_kind_get_title(cost),
                  selection->config->workload, warnings);
}

static struct point compute_scaling_point(const struct series *series,
                                          const struct curve_spec *spec)
{
    return make_point(get_number(series->config.threads),
                      estimate_get_positive_interval(series_estimate_throughput(series)),
                      spec->rate_scale.factor);
}

void figures_add_scaling(Page *page, const GPtrArray *groups)
{
    struct curve_spec spec = {compute_scaling_point,
                              .rate_scale = choose_throughput_scale(groups->pdata[0])};
    Plot *plot = plot_new("mutator threads", spec.rate_scale.name.text);
    plot->y.min = 0;
    add_curves(plot, groups, &spec);
    for (unsigned i = 0; i < groups->len; i++) {
        double thread_count = get_number(comparison_group_get_config(groups->pdata[i])->threads);
        axis_add_tick(&plot->x, text_printf("%.0f", thread_count).text, thread_count);
    }
    const struct trial_config *config = comparison_group_get_config(groups->pdata[0]);
    double cpu_count = get_number(config->machine.cpu_count);
    struct text cpus = isnan(cpu_count) ? NO_TEXT : text_printf(" on %.0f CPUs", cpu_count);
    g_autofree char *workload = format_workload_title(config);
    g_autofree char *warnings = figures_format_warnings(groups, PLOTTED_RATES);
    page_add_plot(page, plot, "Thread scaling%s: %s, heap %s on the fewest threads%s", cpus.text,
                  workload, format_heap_title(config).text, warnings);
}
