#include "study/fork_planner.h"

#include "stats/precision.h"
#include "stats/samples.h"

#include <math.h>

/* How many degrees of freedom the other cells' spread counts for, beside a cell's own. */
#define PRIOR_DEGREES_OF_FREEDOM 4

struct fork_goal fork_goal_make_fixed(unsigned pass_count)
{
    return (struct fork_goal){.min_pass_count = pass_count, .max_pass_count = pass_count};
}

struct fork_goal fork_goal_make_adaptive(double precision, int64_t budget_ns)
{
    return (struct fork_goal){.min_pass_count = MIN_INTERVAL_PASSES,
                              .full_pass_count = MIN_SPREAD_PASSES,
                              .max_pass_count = MAX_ADAPTIVE_PASSES,
                              .precision = precision,
                              .latency_precision = LATENCY_PRECISION_FACTOR * precision,
                              .budget_ns = budget_ns};
}

ForkPlanner *fork_planner_new(const struct fork_goal *goal, unsigned cell_count)
{
    ForkPlanner *planner = g_new(ForkPlanner, 1);
    *planner = (ForkPlanner){*goal, g_new(struct planned_cell, cell_count), cell_count};
    for (unsigned i = 0; i < cell_count; i++)
        planner->cells[i] =
            (struct planned_cell){.samples = g_array_new(false, false, sizeof(struct pass_sample)),
                                  .durations_s = g_array_new(false, false, sizeof(double))};
    return planner;
}

void fork_planner_free(ForkPlanner *planner)
{
    for (unsigned i = 0; i < planner->cell_count; i++) {
        g_array_unref(planner->cells[i].samples);
        g_array_unref(planner->cells[i].durations_s);
    }
    g_free(planner->cells);
    g_free(planner);
}

void planned_cell_add_fork(struct planned_cell *cell, struct pass_sample sample, double duration_s)
{
    cell->fork_count++;
    cell->has_failed |= !(sample.value > 0);
    if (sample.value > 0)
        g_array_append_val(cell->samples, sample);
    if (duration_s > 0)
        g_array_append_val(cell->durations_s, duration_s);
}

static bool has_usable_reference(const struct planned_cell *cell)
{
    return cell->reference && !cell->reference->has_failed;
}

static struct estimate estimate_without_widening(const struct planned_cell *cell)
{
    if (has_usable_reference(cell))
        return paired_ratio_estimate(cell->samples, cell->reference->samples);
    unsigned count = cell->samples->len;
    g_autofree double *values = g_new(double, count);
    for (unsigned i = 0; i < count; i++)
        values[i] = g_array_index(cell->samples, struct pass_sample, i).value;
    return cell->is_latency ? estimate_log_mean(values, count, 0) : estimate_mean(values, count);
}

struct estimate planned_cell_estimate(const struct planned_cell *cell)
{
    return precision_widen_estimate(estimate_without_widening(cell));
}

static double compute_deviation(const struct planned_cell *cell)
{
    if (cell->has_failed || cell->is_reference)
        return NAN;
    struct estimate estimate = estimate_without_widening(cell);
    return estimate.standard_error / (cell->is_latency ? 1 : estimate.value) *
           sqrt(estimate.degrees_of_freedom + 1);
}

void fork_planner_update(ForkPlanner *planner)
{
    struct planned_cell *end = planner->cells + planner->cell_count;
    for (struct planned_cell *cell = planner->cells; cell < end; cell++)
        if (cell->reference)
            cell->reference->is_reference = true;
    for (struct planned_cell *cell = planner->cells; cell < end; cell++) {
        cell->deviation = compute_deviation(cell);
        /* The median, because a virtual machine's first use of its memory takes far longer. */
        double median_s =
            samples_compute_median((double *)cell->durations_s->data, cell->durations_s->len);
        cell->fork_s = fmax(median_s, 1e-3);
    }
}

double fork_planner_get_precision(const ForkPlanner *planner, const struct planned_cell *cell)
{
    return cell->is_latency ? planner->goal.latency_precision : planner->goal.precision;
}

static double compute_typical_deviation(const ForkPlanner *planner, bool is_latency)
{
    g_autofree double *deviations = g_new(double, planner->cell_count);
    size_t count = 0;
    for (unsigned i = 0; i < planner->cell_count; i++)
        if (planner->cells[i].is_latency == is_latency && !isnan(planner->cells[i].deviation))
            deviations[count++] = planner->cells[i].deviation;
    return samples_compute_median(deviations, count);
}

/* By how much one more pass lowers the square of the cell's margin, in units of its precision, for
 * each second. That is 0 if the cell is precise. A few forks can agree by chance, so a cell that
 * seems steadier than is typical is planned as if it were closer to `typical_deviation`. */
static double compute_priority(const ForkPlanner *planner, const struct planned_cell *cell,
                               double typical_deviation)
{
    double pass_count = cell->fork_count;
    double weight = PRIOR_DEGREES_OF_FREEDOM / (PRIOR_DEGREES_OF_FREEDOM + pass_count - 1);
    double deviation = fmax(cell->deviation, sqrt((1 - weight) * pow(cell->deviation, 2) +
                                                  weight * pow(typical_deviation, 2)));
    double scaled_deviation = deviation / fork_planner_get_precision(planner, cell);
    double margin = precision_predict_margin(scaled_deviation, pass_count);
    if (margin <= 1 && pass_count >= MIN_PRECISE_PASSES && !planner->goal.uses_whole_budget)
        return 0;
    double gain =
        pow(margin, 2) - pow(precision_predict_margin(scaled_deviation, pass_count + 1), 2);
    return fmax(gain / cell->fork_s, pass_count < MIN_PRECISE_PASSES ? G_MINDOUBLE : 0);
}

static double predict_added_s(const struct planned_cell *cell)
{
    bool adds_reference = has_usable_reference(cell) && !cell->reference->is_chosen;
    return cell->fork_s + (adds_reference ? cell->reference->fork_s : 0);
}

static int compare_priorities(const void *left, const void *right)
{
    const struct planned_cell *a = *(struct planned_cell *const *)left;
    const struct planned_cell *b = *(struct planned_cell *const *)right;
    return (a->priority < b->priority) - (a->priority > b->priority);
}

/* The cells that need another pass and have time for it, in descending order of priority. */
static GPtrArray *list_candidates(ForkPlanner *planner, double remaining_s)
{
    double typical_deviations[] = {compute_typical_deviation(planner, false),
                                   compute_typical_deviation(planner, true)};
    GPtrArray *candidates = g_ptr_array_new();
    for (unsigned i = 0; i < planner->cell_count; i++) {
        struct planned_cell *cell = &planner->cells[i];
        if (cell->has_failed || cell->is_reference || predict_added_s(cell) > remaining_s ||
            cell->fork_count >= planner->goal.max_pass_count)
            continue;
        cell->priority =
            isnan(cell->deviation)
                ? 1 / cell->fork_s
                : compute_priority(planner, cell, typical_deviations[cell->is_latency]);
        if (cell->priority > 0)
            g_ptr_array_add(candidates, cell);
    }
    g_ptr_array_sort(candidates, compare_priorities);
    return candidates;
}

/* Until the full passes are over, the candidates with the fewest passes. After that all of them; or
 * under a budget, those with at least half the mean priority, which leaves enough cells to pair. */
static void choose_cells(ForkPlanner *planner, double remaining_s)
{
    g_autoptr(GPtrArray) candidates = list_candidates(planner, remaining_s);
    unsigned min_pass_count = G_MAXUINT;
    double total_priority = 0;
    for (unsigned i = 0; i < candidates->len; i++) {
        const struct planned_cell *cell = candidates->pdata[i];
        min_pass_count = MIN(min_pass_count, cell->fork_count);
        total_priority += cell->priority;
    }
    for (unsigned i = 0; i < candidates->len; i++) {
        struct planned_cell *cell = candidates->pdata[i];
        bool is_due =
            min_pass_count < planner->goal.full_pass_count
                ? cell->fork_count == min_pass_count
                : isinf(remaining_s) || 2 * cell->priority * candidates->len >= total_priority;
        if (!is_due || predict_added_s(cell) > remaining_s)
            continue;
        remaining_s -= predict_added_s(cell);
        cell->is_chosen = true;
        if (has_usable_reference(cell))
            cell->reference->is_chosen = true;
    }
}

static unsigned find_min_pass_count(const ForkPlanner *planner)
{
    unsigned min_pass_count = G_MAXUINT;
    for (unsigned i = 0; i < planner->cell_count; i++)
        min_pass_count = MIN(min_pass_count, planner->cells[i].fork_count);
    return min_pass_count;
}

bool fork_planner_has_required_pass(const ForkPlanner *planner)
{
    return find_min_pass_count(planner) < planner->goal.min_pass_count;
}

GArray *fork_planner_plan_pass(ForkPlanner *planner, double remaining_s)
{
    bool is_required = fork_planner_has_required_pass(planner);
    unsigned min_pass_count = find_min_pass_count(planner);
    for (unsigned i = 0; i < planner->cell_count; i++)
        planner->cells[i].is_chosen = is_required && planner->cells[i].fork_count == min_pass_count;
    if (!is_required && !fork_goal_is_fixed(&planner->goal)) {
        fork_planner_update(planner);
        choose_cells(planner, remaining_s);
    }
    GArray *indices = g_array_new(false, false, sizeof(unsigned));
    for (unsigned i = 0; i < planner->cell_count; i++)
        if (planner->cells[i].is_chosen)
            g_array_append_val(indices, i);
    return indices;
}
