#include "results/overhead.h"

#include "stats/precision.h"

static const struct {
    const char *title;
    struct measurement_ref total_s, collector_time;
    double collector_units_per_s;
} COSTS[COST_KIND_COUNT] = {
    [COST_WALL] = {"wall time", MEASUREMENT(seconds), MEASUREMENT(pauses.total_ms), 1000},
    [COST_CPU] = {"CPU time", MEASUREMENT(cpu_s), MEASUREMENT(gc_cpu_s), 1},
};

const char *cost_kind_get_title(enum cost_kind kind)
{
    return COSTS[kind].title;
}

/* Seconds per operation, since timed trials do unequal work. */
static struct estimate estimate_cost_per_op(const struct series *series, enum cost_kind kind,
                                            bool excludes_collector)
{
    bool is_eligible = !series_is_open_loop(series) && series->config.probe == PROBE_NONE;
    size_t fork_count = is_eligible ? series->success_count : 0;
    g_autofree double *costs = g_new(double, fork_count);
    for (unsigned i = 0; i < fork_count; i++) {
        const struct measurements *fork = series_get_fork(series, i);
        double seconds = measurement_get_value(fork, COSTS[kind].total_s);
        if (excludes_collector)
            seconds -= measurement_get_value(fork, COSTS[kind].collector_time) /
                       COSTS[kind].collector_units_per_s;
        costs[i] = seconds / get_number(fork->ops);
    }
    struct estimate cost = estimate_mean(costs, fork_count);
    return series->is_sequential && fork_count > 1 ? precision_widen_estimate(cost) : cost;
}

static bool is_positive(struct estimate cost)
{
    return cost.value > 0 && isfinite(cost.value);
}

/* A collector that reclaims nothing ends an iteration when the heap is full. In a small heap it
 * therefore measures only freshly built data, which is cheaper work. */
static bool has_ended_early(const struct series *series)
{
    const struct trial_mode *mode = &series->config.mode;
    double planned_s = get_number(mode->iterations) * get_number(mode->time_ns) / 1e9;
    return series_estimate_mean(series, MEASUREMENT(seconds)).value < planned_s / 2;
}

static struct cost_reference compute_cost_reference(const struct workload_group *group,
                                                    bool is_hotspot, enum cost_kind kind)
{
    struct cost_reference reference = {0};
    struct variance_pool remainder_variances = {0};
    g_autofree struct estimate *remainders = g_new(struct estimate, group->series->len);
    size_t count = 0;
    for (unsigned i = 0; i < group->series->len; i++) {
        const struct series *series = group->series->pdata[i];
        if (config_is_hotspot(&series->config) != is_hotspot || has_ended_early(series))
            continue;
        struct estimate cost = estimate_cost_per_op(series, kind, false);
        struct estimate remainder = estimate_cost_per_op(series, kind, true);
        if (is_positive(cost))
            variance_pool_add(&reference.cost_variances, cost);
        if (is_positive(remainder)) {
            variance_pool_add(&remainder_variances, remainder);
            remainders[count++] = remainder;
        }
    }
    for (size_t i = 0; i < count; i++)
        remainders[i] = variance_pool_moderate(&remainder_variances, remainders[i]);
    reference.min_remainder = min_mean_select(remainders, count);
    return reference;
}

static const struct cost_reference *get_cost_reference(const struct series *series,
                                                       enum cost_kind kind)
{
    struct workload_group *group = series->workload_group;
    for (enum cost_kind i = 0; i < COST_KIND_COUNT && !group->has_min_costs; i++) {
        group->min_costs[false][i] = compute_cost_reference(group, false, i);
        group->min_costs[true][i] = compute_cost_reference(group, true, i);
    }
    group->has_min_costs = true;
    return &group->min_costs[config_is_hotspot(&series->config)][kind];
}

/* No run costs less than the ideal one. Unlike fmax(), this keeps a NAN. */
static double clamp_overhead(double overhead)
{
    return overhead < 1 ? 1 : overhead;
}

struct overhead series_estimate_overhead(const struct series *series, enum cost_kind kind)
{
    struct estimate cost = estimate_cost_per_op(series, kind, false);
    if (!is_positive(cost) || has_ended_early(series))
        return (struct overhead){NAN, NAN};
    const struct cost_reference *reference = get_cost_reference(series, kind);
    cost = variance_pool_moderate(&reference->cost_variances, cost);
    return (struct overhead){clamp_overhead(cost.value / reference->min_remainder.mean.value),
                             clamp_overhead(min_mean_bound_ratio(cost, &reference->min_remainder))};
}
