#include "report/duration_plots.h"

#include "util/text.h"

#include <gclab/size.h>

Plot *percentile_plot_new(const char *y_title)
{
    static const char *const TICK_LABELS[] = {"0",     "90",     "99",      "99.9",
                                              "99.99", "99.999", "99.9999", "99.99999"};
    Plot *plot = plot_new("percentile", y_title);
    plot->x.is_logarithmic = plot->y.is_logarithmic = true;
    plot->x.min = 1;
    axis_add_tick(&plot->x, "50", 2);
    for (size_t i = 0; i < G_N_ELEMENTS(TICK_LABELS); i++)
        axis_add_tick(&plot->x, TICK_LABELS[i], pow(10, (double)i));
    return plot;
}

void percentile_plot_add_points(struct dataset *dataset, const struct durations *durations,
                                double min_samples_beyond)
{
    enum { STEP_COUNT = 120 };
    /* The shortest 5% of the durations would only extend the y axis. */
    const double min_x = 1.05;
    double max_x = (double)durations_get_count(durations) / min_samples_beyond;
    for (int step = 0; step <= STEP_COUNT && max_x >= 1; step++) {
        double x = min_x * pow(fmax(max_x, 2) / min_x, (double)step / STEP_COUNT);
        double quantile = step == STEP_COUNT && min_samples_beyond == 1 ? 1 : 1 - 1 / x;
        dataset_add_point(
            dataset,
            (struct point){x, durations_compute_quantile_ms(durations, quantile), NAN, NAN});
    }
}

Plot *utilisation_plot_new(void)
{
    Plot *plot = plot_new("window, ms", "mutators' share of the worst window, %");
    plot->x.is_logarithmic = true;
    plot->y.min = -2;
    plot->y.max = 102;
    return plot;
}

/* NAN if the list is absent. */
static double get_slice_value(struct number_list values, size_t slice)
{
    return slice < values.count ? values.items[slice] : NAN;
}

/* Confines the impulses to the lowest third of the plot, below most of the occupancy. */
static void scale_impulse_axis(Plot *plot, double max_percent)
{
    double top_tick = max_percent > 50   ? 100
                      : max_percent > 20 ? 50
                      : max_percent > 10 ? 20
                      : max_percent > 2  ? 10
                                         : 2;
    plot->y2.title = g_strdup("held up, % of a slice");
    plot->y2.max = 3 * top_tick;
    for (int i = 0; i <= 2; i++)
        axis_add_tick(&plot->y2, text_printf("%g", i * top_tick / 2).text, i * top_tick / 2);
}

Plot *timeline_plot_new(const struct timeline_summary *timeline, struct plot_style style)
{
    double step_ms = get_number(timeline->step_ms);
    double unit_mib = get_number(timeline->unit_bytes) / GC_MIB;
    size_t slice_count = timeline->paused_us.count;
    bool is_in_seconds = step_ms * (double)slice_count > 5000;
    Plot *plot = plot_new(is_in_seconds ? "time, s" : "time, ms", "heap in use, MiB");
    plot->x.min = plot->y.min = 0;
    struct dataset *range = plot_add_dataset(plot, "range", DATASET_BAND, style);
    struct dataset *peak =
        plot_add_dataset(plot, "peak", DATASET_LINE, (struct plot_style){.color = style.color});
    struct dataset *stalls =
        plot_add_dataset(plot, "stalls", DATASET_IMPULSES, (struct plot_style){.color = "#aaaaaa"});
    struct dataset *pauses = plot_add_dataset(plot, "pauses", DATASET_IMPULSES, BLACK_PLOT_STYLE);
    double max_percent = 0;
    for (size_t i = 0; i < slice_count; i++) {
        double x = ((double)i + 0.5) * step_ms / (is_in_seconds ? 1000 : 1);
        double min_mib = unit_mib * get_slice_value(timeline->used_min, i);
        double max_mib = unit_mib * get_slice_value(timeline->used_max, i);
        if (!isnan(max_mib)) {
            dataset_add_point(range, (struct point){x, max_mib, min_mib, max_mib});
            dataset_add_point(peak, (struct point){x, max_mib, NAN, NAN});
        }
        double paused_percent = get_slice_value(timeline->paused_us, i) / step_ms / 10;
        double stalled_percent = fmax(get_slice_value(timeline->stalled_us, i), 0) / step_ms / 10;
        double blocked_percent = fmin(paused_percent + stalled_percent, 100);
        if (blocked_percent > paused_percent)
            dataset_add_point(stalls, (struct point){x, blocked_percent, NAN, NAN});
        if (paused_percent > 0)
            dataset_add_point(pauses, (struct point){x, paused_percent, NAN, NAN});
        max_percent = fmax(max_percent, blocked_percent);
    }
    scale_impulse_axis(plot, max_percent);
    return plot;
}
