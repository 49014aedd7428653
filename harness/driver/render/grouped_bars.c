#include "render/grouped_bars.h"

#include <math.h>

/* Two colors of Okabe and Ito's color-blind safe palette, and a gray. */
static const char *const BAR_COLORS[MAX_BARS_PER_GROUP] = {"#0072b2", "#e69f00", "#999999"};

/* The fraction of the distance between two groups that the bars of one occupy. */
#define GROUP_WIDTH 0.84

static const struct bar *get_bar(const struct grouped_bars *bars, unsigned group, int bar_index)
{
    return &g_array_index(bars->groups, struct bar_group, group).bars[bar_index];
}

static bool has_labeled_bar(const struct grouped_bars *bars, int bar_index)
{
    for (unsigned group = 0; group < bars->groups->len; group++)
        if (*get_bar(bars, group, bar_index)->label.text)
            return true;
    return false;
}

/* The interval of a few forks can be many times a bar's height, so error bars are clipped at this
 * multiple of the highest bar. */
#define ERROR_BAR_MAX_FACTOR 1.25

/* The y axis extends to this multiple of the highest error bar, so that its label fits. */
#define Y_MAX_FACTOR 1.16

static double compute_error_bar_max(const struct grouped_bars *bars)
{
    double max_value = 0;
    double max_high = 0;
    for (unsigned group = 0; group < bars->groups->len; group++) {
        for (int bar_index = 0; bar_index < MAX_BARS_PER_GROUP; bar_index++) {
            max_value = fmax(max_value, get_bar(bars, group, bar_index)->value);
            max_high = fmax(max_high, get_bar(bars, group, bar_index)->high);
        }
    }
    return max_value > 0 ? CLAMP(max_high, max_value, ERROR_BAR_MAX_FACTOR * max_value) : 1;
}

static void add_bars(Plot *plot, const struct grouped_bars *bars, int bar_index, double x_offset)
{
    struct dataset *dataset = plot_add_dataset(plot, bars->legend[bar_index], DATASET_VERTICAL_BARS,
                                               (struct plot_style){.color = BAR_COLORS[bar_index]});
    for (unsigned group = 0; group < bars->groups->len; group++) {
        const struct bar *bar = get_bar(bars, group, bar_index);
        struct point point = {group + x_offset, bar->value, bar->low, bar->high};
        dataset_add_point(dataset, point);
        /* fmax() ignores NAN, so the label is above whichever of the interval and the bar exist. */
        double label_y = fmin(fmax(fmax(point.high, point.y), 0), plot->y.error_bar_max);
        if (*bar->label.text)
            plot_add_label(plot, bar->label.text, point.x, label_y);
    }
}

Plot *grouped_bars_build_plot(const struct grouped_bars *bars)
{
    Plot *plot = plot_new(NULL, bars->y_title);
    plot->kind = PLOT_GROUPED_BARS;
    plot->title = g_strdup(bars->title);
    plot->subtitle = g_strdup(bars->subtitle);
    plot->y.min = 0;
    plot->y.error_bar_max = compute_error_bar_max(bars);
    plot->y.max = Y_MAX_FACTOR * plot->y.error_bar_max;
    for (unsigned group = 0; group < bars->groups->len; group++)
        axis_add_tick(&plot->x, g_array_index(bars->groups, struct bar_group, group).name.text,
                      group);
    int bar_count = 0;
    for (int bar_index = 0; bar_index < MAX_BARS_PER_GROUP; bar_index++)
        bar_count += has_labeled_bar(bars, bar_index);
    double bar_spacing = GROUP_WIDTH / MAX(bar_count, 1);
    plot->bar_width = 0.94 * bar_spacing;
    for (int bar_index = 0, position = 0; bar_index < MAX_BARS_PER_GROUP; bar_index++)
        if (has_labeled_bar(bars, bar_index))
            add_bars(plot, bars, bar_index, (position++ - (bar_count - 1) / 2.0) * bar_spacing);
    return plot;
}
