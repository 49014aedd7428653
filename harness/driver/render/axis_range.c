#include "render/axis_range.h"

#include "util/text.h"

#include <math.h>

/* gnuplot rejects a range whose bounds are equal, and a script has only nine digits of each. */
static bool are_distinguishable(double a, double b)
{
    return fabs(a - b) > 1e-6 * fmax(fabs(a), fabs(b));
}

/* It ignores `low` and `high`, because the interval of a few forks can be many times as wide as the
 * range of the values. */
static void find_data_range(const Plot *plot, bool is_x, double *min, double *max)
{
    *min = INFINITY;
    *max = -INFINITY;
    for (unsigned dataset_index = 0; dataset_index < plot->datasets->len; dataset_index++) {
        const struct dataset *dataset = plot->datasets->pdata[dataset_index];
        if (!is_x && dataset->type == DATASET_IMPULSES)
            continue;
        for (unsigned i = 0; i < dataset->points->len; i++) {
            const struct point *point = &g_array_index(dataset->points, struct point, i);
            if (plot_can_draw_point(plot, dataset, point)) {
                *min = fmin(*min, is_x ? point->x : point->y);
                *max = fmax(*max, is_x ? point->x : point->y);
            }
        }
    }
}

void axis_fit_range(struct axis *axis, const Plot *plot, bool is_x)
{
    double min = NAN;
    double max = NAN;
    find_data_range(plot, is_x, &min, &max);
    bool has_spread = are_distinguishable(min, max);
    double span = has_spread ? max - min : max != 0 ? fabs(max) : 1;
    double margin_factor = fmax(pow(max / min, 0.06), has_spread ? 1.02 : 2);
    if (isnan(axis->min))
        axis->min = axis->is_logarithmic ? min / margin_factor : min - 0.06 * span;
    if (isnan(axis->max))
        axis->max =
            axis->is_logarithmic ? max * margin_factor : max + 0.08 * fmax(span, max - axis->min);
    if (!are_distinguishable(axis->min, axis->max))
        axis->max = axis->min + span;
    axis->error_bar_max = fmin(axis->error_bar_max, axis->max);
}

void axis_add_logarithmic_ticks(struct axis *axis, double min, double max)
{
    static const struct mantissas {
        size_t count;
        double values[8];
    } FINE = {8, {1, 1.1, 1.2, 1.5, 2, 3, 5, 7}}, MEDIUM = {3, {1, 2, 5}}, COARSE = {1, {1}};
    double decades = log10(max / min);
    const struct mantissas *mantissas = decades < 0.9 ? &FINE : decades < 2.6 ? &MEDIUM : &COARSE;
    for (int exponent = (int)floor(log10(min)); exponent <= log10(max);
         exponent += decades > 8 ? 2 : 1) {
        for (size_t i = 0; i < mantissas->count; i++) {
            double mantissa = mantissas->values[i];
            double position = mantissa * pow(10, exponent);
            int precision = MAX(-exponent, 0) + (mantissa != floor(mantissa) && exponent <= 0);
            axis_add_tick(axis, text_printf("%.*f", precision, position).text, position);
        }
    }
}

double axis_choose_tick_step(const struct axis *axis, int max_step_count)
{
    double min_step = fabs(axis->max - axis->min) / max_step_count;
    double power = pow(10, floor(log10(min_step)));
    double mantissa = min_step / power;
    return power * (mantissa > 5 ? 10 : mantissa > 2 ? 5 : 2);
}
