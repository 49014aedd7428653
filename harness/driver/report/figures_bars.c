/* A study's plots of horizontal bars. */
#include "report/collector_style.h"
#include "report/figures.h"
#include "report/formatters.h"
#include "results/metrics.h"

/* The x axis extends to this multiple of the longest bar, so that its label fits. */
#define X_MAX_FACTOR 1.35
#define ERROR_BAR_MAX_FACTOR 1.18

enum { MIN_PHASES_PER_SERIES = 3 };

static Plot *create_row_plot(const char *x_title)
{
    Plot *plot = plot_new(x_title, NULL);
    plot->kind = PLOT_ROWS;
    plot->x.min = plot->x.max = 0;
    return plot;
}

/* Returns the row's y. */
static double add_row(Plot *plot, const char *label)
{
    double row = plot->y.ticks->len;
    axis_add_tick(&plot->y, label, row);
    return row;
}

static struct dataset *add_bar_dataset(Plot *plot, const char *name, const struct series *series)
{
    return plot_add_dataset(plot, name, DATASET_HORIZONTAL_BARS, series_get_plot_style(series));
}

static void add_bar(Plot *plot, struct dataset *dataset, double row, double start, double end)
{
    dataset_add_point(dataset, (struct point){end, row, start, end});
    plot->x.max = fmax(plot->x.max, X_MAX_FACTOR * end);
}

/* Each of HotSpot's series follows that of our collector of the same name. */
static GPtrArray *order_rows(const GPtrArray *group)
{
    GPtrArray *rows = g_ptr_array_new();
    for (unsigned i = 0; i < MIN(group->len, MAX_DISPLAYED_SERIES); i++) {
        const struct series *pair[] = {group->pdata[i], series_find_hotspot_peer(group->pdata[i])};
        for (size_t member = 0; member < G_N_ELEMENTS(pair); member++)
            if (pair[member] && !g_ptr_array_find(rows, pair[member], NULL))
                g_ptr_array_add(rows, (void *)pair[member]);
    }
    return rows;
}

void figures_add_throughput(Page *page, const GPtrArray *group)
{
    g_autoptr(GPtrArray) rows = order_rows(group);
    double max_rate = 0;
    for (unsigned i = 0; i < rows->len; i++)
        max_rate =
            fmax(max_rate, series_estimate_mean(rows->pdata[i], MEASUREMENT(ops_per_s)).value);
    struct unit_scale scale = unit_choose_scale(UNIT_OPS_PER_S, max_rate);
    Plot *plot = create_row_plot(text_printf("%s, with 95%% intervals", scale.name.text).text);
    plot->x.error_bar_max = ERROR_BAR_MAX_FACTOR * max_rate / scale.factor;
    for (unsigned i = 0; i < rows->len; i++) {
        const struct series *series = rows->pdata[i];
        struct interval rate = estimate_get_positive_interval(series_estimate_throughput(series));
        double row = add_row(plot, series_format_label(series).text);
        double x = rate.value / scale.factor;
        add_bar(plot, add_bar_dataset(plot, NULL, series), row, 0, x);
        dataset_add_point(
            plot_add_dataset(plot, NULL, DATASET_HORIZONTAL_ERROR_BARS, GRAY_PLOT_STYLE),
            (struct point){x, row, rate.low / scale.factor, rate.high / scale.factor});
        if (series->success_count)
            plot_add_label(plot, format_number(x).text,
                           fmin(fmax(x, rate.high / scale.factor), plot->x.error_bar_max), row);
        else
            plot_add_label(
                plot,
                text_printf("failed: %s", TRIAL_STATUS_NAMES[series->failures[0].status]).text, 0,
                row);
    }
    g_autofree char *warnings = figures_format_group_warnings(group, PLOTTED_RATES);
    page_add_plot(page, plot, "Throughput: %s%s", figures_describe_group(group).text, warnings);
}

void figures_add_footprint(Page *page, const GPtrArray *group)
{
    g_autoptr(GPtrArray) rows = order_rows(group);
    double mib = unit_choose_scale(UNIT_BYTES, 0).factor;
    Plot *plot = create_row_plot("MiB; the first part of a bar is live objects");
    for (unsigned i = 0; i < rows->len; i++)
        add_bar(plot, add_bar_dataset(plot, NULL, rows->pdata[i]), i, 0,
                series_estimate_mean(rows->pdata[i], MEASUREMENT(live_bytes)).value / mib);
    struct dataset *metadata = plot_add_dataset(plot, "metadata", DATASET_HORIZONTAL_BARS,
                                                (struct plot_style){.color = "#cccccc"});
    struct dataset *min_heaps =
        plot_add_dataset(plot, "minimum heap", DATASET_POINTS,
                         (struct plot_style){.color = "#000000", .marker_index = 4});
    for (unsigned i = 0; i < rows->len; i++) {
        const struct series *series = rows->pdata[i];
        double row = add_row(plot, series_format_label(series).text);
        double live_mib = series_estimate_mean(series, MEASUREMENT(live_bytes)).value / mib;
        double metadata_mib = series_estimate_mean(series, MEASUREMENT(metadata_bytes)).value / mib;
        double min_heap_mib = series_find_min_heap_bytes(series) / mib;
        add_bar(plot, metadata, row, live_mib, live_mib + metadata_mib);
        dataset_add_point(min_heaps, (struct point){min_heap_mib, row, NAN, NAN});
        plot->x.max = fmax(plot->x.max, X_MAX_FACTOR * min_heap_mib);
        if (isnan(live_mib))
            plot_add_label(plot, series->success_count ? "not measured" : "failed", 0, row);
    }
    page_add_plot(page, plot, "Footprint: %s", figures_describe_group(group).text);
}

/* Of the measured time. */
static double compute_phase_percent(const struct series *series, const char *phase)
{
    return series_divide_means(series, MEASUREMENT_ENTRY(phases_ms, phase), MEASUREMENT(seconds)) /
           10;
}

static struct text abbreviate_phase_name(const char *phase)
{
    enum { MAX_NAME_BYTES = 28 };
    g_autoptr(GString) name = g_string_new(phase);
    g_string_replace(name, "Concurrent ", "Conc. ", 0);
    return text_printf("%.*s%s", MAX_NAME_BYTES, name->str, name->len > MAX_NAME_BYTES ? "…" : "");
}

static void add_longest_phases(Plot *plot, const struct series *series, unsigned max_count)
{
    g_autoptr(GPtrArray) phases = series_collect_entry_names(series, MEASUREMENT(phases_ms));
    struct dataset *dataset = add_bar_dataset(plot, series_format_label(series).text, series);
    /* ZGC also times each whole collection, which includes the other phases. */
    for (unsigned i = phases->len; i-- > 0;)
        if (g_str_has_suffix(phases->pdata[i], " Collection"))
            g_ptr_array_remove_index(phases, i);
    for (unsigned count = 0; count < max_count && phases->len; count++) {
        unsigned longest = 0;
        for (unsigned i = 1; i < phases->len; i++)
            if (compute_phase_percent(series, phases->pdata[i]) >
                compute_phase_percent(series, phases->pdata[longest]))
                longest = i;
        double percent = compute_phase_percent(series, phases->pdata[longest]);
        double row = add_row(plot, abbreviate_phase_name(phases->pdata[longest]).text);
        add_bar(plot, dataset, row, 0, percent);
        plot_add_label(plot, text_printf("%.1f", percent).text, percent, row);
        g_ptr_array_remove_index(phases, longest);
    }
}

void figures_add_phases(Page *page, const GPtrArray *group)
{
    g_autoptr(GPtrArray) rows = order_rows(group);
    Plot *plot = create_row_plot("% of the measured time");
    for (unsigned i = 0; i < rows->len; i++)
        add_longest_phases(plot, rows->pdata[i],
                           MAX(MIN_PHASES_PER_SERIES, MAX_DISPLAYED_SERIES / 2 / rows->len));
    page_add_plot(page, plot, "The longest phases, paused or concurrent: %s",
                  figures_describe_group(group).text);
}
