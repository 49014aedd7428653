#include "study/outlook.h"

#include "stats/precision.h"
#include "stats/samples.h"
#include "util/clock.h"
#include "util/text.h"

#include <math.h>

/* The prediction is for a study this many times as long, which about halves an interval. */
enum { BUDGET_FACTOR = 4 };

enum quantity_kind { QUANTITY_THROUGHPUT, QUANTITY_RATIO, QUANTITY_LATENCY };

static const char *const QUANTITY_NAMES[] = {"Throughputs", "Shares", "Latencies (p99)"};

static enum quantity_kind get_quantity_kind(const struct planned_cell *cell)
{
    if (cell->reference && !cell->reference->has_failed)
        return QUANTITY_RATIO;
    return cell->is_latency ? QUANTITY_LATENCY : QUANTITY_THROUGHPUT;
}

/* A margin is that of a logarithm, so a large one is better read as a factor. */
static struct text format_margin(double margin)
{
    return margin < 0.5 ? text_printf("±%.1f%%", 100 * margin)
                        : text_printf("a factor of %s", format_two_digits(exp(margin)).text);
}

/* Returns whether any cell of the kind is imprecise. */
static bool describe_margins(GString *out, const ForkPlanner *planner, enum quantity_kind kind)
{
    g_autofree double *margins = g_new(double, planner->cell_count);
    g_autofree double *predicted_margins = g_new(double, planner->cell_count);
    size_t count = 0;
    size_t precise_count = 0;
    double precision = 0;
    for (unsigned i = 0; i < planner->cell_count; i++) {
        const struct planned_cell *cell = &planner->cells[i];
        if (isnan(cell->deviation) || get_quantity_kind(cell) != kind)
            continue;
        double pass_count = cell->fork_count;
        precision = fork_planner_get_precision(planner, cell);
        margins[count] = precision_predict_margin(cell->deviation, pass_count);
        if (fork_goal_is_fixed(&planner->goal))
            margins[count] /=
                precision_widen_estimate((struct estimate){0, 1, pass_count - 1}).standard_error;
        predicted_margins[count] =
            precision_predict_margin(cell->deviation, BUDGET_FACTOR * pass_count);
        precise_count += margins[count++] <= precision;
    }
    if (count == 0)
        return false;
    g_string_append_printf(out, "%s within ±%g%%: %zu of %zu. The median interval is %s",
                           QUANTITY_NAMES[kind], 100 * precision, precise_count, count,
                           format_margin(samples_compute_median(margins, count)).text);
    if (precise_count < count)
        g_string_append_printf(out, ", and would be about %s in %d times the time",
                               format_margin(samples_compute_median(predicted_margins, count)).text,
                               BUDGET_FACTOR);
    g_string_append(out, ". ");
    return precise_count < count;
}

/* The time of a new study that reaches the precision in every cell. */
static double predict_total_s(const ForkPlanner *planner)
{
    double total_s = 0;
    double max_ratio_pass_count = 0;
    double references_pass_s = 0;
    for (unsigned i = 0; i < planner->cell_count; i++) {
        const struct planned_cell *cell = &planner->cells[i];
        references_pass_s += cell->is_reference ? cell->fork_s : 0;
        if (isnan(cell->deviation))
            continue;
        double pass_count = fmax(precision_predict_fork_count(
                                     cell->deviation, fork_planner_get_precision(planner, cell)),
                                 MIN_PRECISE_PASSES);
        total_s += pass_count * cell->fork_s;
        if (get_quantity_kind(cell) == QUANTITY_RATIO)
            max_ratio_pass_count = fmax(max_ratio_pass_count, pass_count);
    }
    return total_s + max_ratio_pass_count * references_pass_s;
}

void outlook_append(GString *out, ForkPlanner *planner)
{
    if (planner->goal.precision == 0)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    fork_planner_update(planner);
    bool is_imprecise = describe_margins(text, planner, QUANTITY_RATIO);
    if (text->len == 0) /* a study of shares has throughputs only for control */
        is_imprecise |= describe_margins(text, planner, QUANTITY_THROUGHPUT);
    is_imprecise |= describe_margins(text, planner, QUANTITY_LATENCY);
    if (is_imprecise)
        g_string_append_printf(
            text, "Reaching that precision everywhere would take a --budget of about %s.",
            format_duration((int64_t)fmin(predict_total_s(planner) * NS_PER_S, 0x1p62)).text);
    if (text->len)
        text_append_wrapped(out, "\n", "%s", g_strchomp(text->str));
}
