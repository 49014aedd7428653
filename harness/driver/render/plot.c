#include "render/plot.h"

#include <math.h>

static void free_dataset(void *data)
{
    struct dataset *dataset = data;
    g_free(dataset->name);
    g_array_unref(dataset->points);
    g_free(dataset);
}

static void clear_tick(void *tick)
{
    g_free(((struct tick *)tick)->label);
}

static void clear_label(void *label)
{
    g_free(((struct plot_label *)label)->text);
}

struct axis axis_create(const char *title)
{
    GArray *ticks = g_array_new(false, false, sizeof(struct tick));
    g_array_set_clear_func(ticks, clear_tick);
    return (struct axis){
        .title = g_strdup(title), .min = NAN, .max = NAN, .error_bar_max = NAN, .ticks = ticks};
}

void axis_clear(struct axis *axis)
{
    g_free(axis->title);
    g_array_unref(axis->ticks);
}

Plot *plot_new(const char *x_title, const char *y_title)
{
    Plot *plot = g_new(Plot, 1);
    *plot = (Plot){.kind = PLOT_XY,
                   .x = axis_create(x_title),
                   .y = axis_create(y_title),
                   .y2 = axis_create(NULL),
                   .datasets = g_ptr_array_new_with_free_func(free_dataset),
                   .labels = g_array_new(false, false, sizeof(struct plot_label))};
    g_array_set_clear_func(plot->labels, clear_label);
    return plot;
}

void plot_free(Plot *plot)
{
    g_free(plot->title);
    g_free(plot->subtitle);
    axis_clear(&plot->x);
    axis_clear(&plot->y);
    axis_clear(&plot->y2);
    g_ptr_array_unref(plot->datasets);
    g_array_unref(plot->labels);
    g_free(plot);
}

struct dataset *plot_add_dataset(Plot *plot, const char *name, enum dataset_type type,
                                 struct plot_style style)
{
    struct dataset *dataset = g_new(struct dataset, 1);
    *dataset = (struct dataset){g_strdup(name), type, style,
                                g_array_new(false, false, sizeof(struct point))};
    g_ptr_array_add(plot->datasets, dataset);
    return dataset;
}

void dataset_add_point(struct dataset *dataset, struct point point)
{
    g_array_append_val(dataset->points, point);
}

void axis_add_tick(struct axis *axis, const char *label, double position)
{
    if (!isfinite(position))
        return;
    for (unsigned i = 0; i < axis->ticks->len; i++) {
        const struct tick *existing = &g_array_index(axis->ticks, struct tick, i);
        if (existing->position == position && g_str_equal(existing->label, label))
            return;
    }
    struct tick tick = {g_strdup(label), position};
    g_array_append_val(axis->ticks, tick);
}

void plot_add_label(Plot *plot, const char *text, double x, double y)
{
    if (!isfinite(x) || !isfinite(y))
        return;
    struct plot_label label = {g_strdup(text), x, y};
    g_array_append_val(plot->labels, label);
}

static bool is_in_domain(const struct axis *axis, double value)
{
    return isfinite(value) && (!axis->is_logarithmic || value > 0);
}

bool plot_can_draw_point(const Plot *plot, const struct dataset *dataset, const struct point *point)
{
    const struct axis *y_axis = dataset->type == DATASET_IMPULSES ? &plot->y2 : &plot->y;
    return is_in_domain(&plot->x, point->x) &&
           (dataset->type == DATASET_VERTICAL_BARS || is_in_domain(y_axis, point->y));
}

bool plot_can_draw_dataset(const Plot *plot, const struct dataset *dataset)
{
    for (unsigned i = 0; i < dataset->points->len; i++)
        if (plot_can_draw_point(plot, dataset, &g_array_index(dataset->points, struct point, i)))
            return true;
    return false;
}

bool plot_has_points(const Plot *plot)
{
    for (unsigned i = 0; i < plot->datasets->len; i++)
        if (plot_can_draw_dataset(plot, plot->datasets->pdata[i]))
            return true;
    return false;
}
