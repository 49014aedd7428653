#include "study/sweep.h"

#include "study/bases.h"
#include "study/study.h"
#include "study/trial_files.h"

#include <gclab/size.h>

/* The status */

/* Typical costs, which serve only to predict the duration. */
#define PRETOUCH_NS_PER_MIB (150 * NS_PER_US)
#define ROUND_NS NS_PER_MS
#define BISECTION_NS (2 * NS_PER_S)

/* Of one fork of every cell of a comparison. */
static double predict_pass_ns(const Design *design, size_t comparison)
{
    const struct trial_mode *mode = &design->plan.mode;
    double trial_ns = is_present(mode->rounds)
                          ? get_number(mode->rounds) * ROUND_NS
                          : (get_number(mode->warmups) + get_number(mode->iterations)) *
                                get_number(mode->time_ns);
    optional_integer heap_bytes = design_get_heap(design, comparison).absolute;
    if (is_present(heap_bytes))
        trial_ns += get_number(heap_bytes) / GC_MIB * PRETOUCH_NS_PER_MIB;
    double total_ns = 0;
    for (unsigned i = 0; i < design->collector_configs->len; i++) {
        const struct collector *collector =
            g_array_index(design->collector_configs, struct collector_config, i).collector;
        total_ns += trial_ns + (double)collector->backend->startup_ns;
    }
    return total_ns * (double)MAX(design->plan.rates.count, 1);
}

static double predict_probes_ns(const Design *design, size_t comparison)
{
    double total_ns = 0;
    if (quantity_list_has_relative(design->heaps))
        total_ns += (double)BISECTION_NS / (double)design->heaps.count;
    if (quantity_list_has_relative(design->plan.rates))
        total_ns += predict_pass_ns(design, comparison) / (double)design->plan.rates.count;
    return total_ns;
}

static void count_cell_trials(const struct sweep *sweep, const struct trial_config *config,
                              struct sweep_status *status)
{
    for (unsigned fork = 1; fork <= sweep->goal.max_pass_count; fork++) {
        const struct trial_outcome *outcome = trial_store_find(sweep->store, config, fork);
        if (!outcome && fork > sweep->goal.min_pass_count)
            return;
        status->trial_count++;
        status->missing_count += !outcome || outcome->needs_repeat;
        status->failed_count += outcome && is_repeatable_failure(outcome->status);
    }
}

/* Leaves `expected_ns` 0. */
static bool count_trials(const struct sweep *sweep, size_t comparison, struct sweep_status *status,
                         GError **error)
{
    if (trial_store_is_empty(sweep->store)) {
        status->trial_count = status->missing_count =
            design_count_cells_per_comparison(sweep->design) * sweep->goal.min_pass_count;
        return true;
    }
    g_autoptr(GArray) cells = design_make_cells(sweep->design, comparison, error);
    for (unsigned i = 0; cells && i < cells->len; i++)
        count_cell_trials(sweep, &cells_get(cells, i)->config, status);
    return cells != NULL;
}

bool sweep_get_status(const struct sweep *sweep, struct shard shard, struct sweep_status *status,
                      GError **error)
{
    const Design *design = sweep->design;
    size_t cell_count = design_count_cells_per_comparison(design);
    double expected_ns = 0;
    *status = (struct sweep_status){0};
    for (size_t c = shard.number - 1; c < design_count_comparisons(design); c += shard.count) {
        struct sweep_status added = {0};
        if (!count_trials(sweep, c, &added, error))
            return false;
        status->cell_count += cell_count;
        status->trial_count += added.trial_count;
        status->missing_count += added.missing_count;
        status->failed_count += added.failed_count;
        expected_ns +=
            predict_pass_ns(design, c) * (double)added.missing_count / (double)cell_count;
        expected_ns += added.missing_count < added.trial_count ? 0 : predict_probes_ns(design, c);
    }
    status->expected_ns = (int64_t)MIN(expected_ns, (double)(INT64_MAX / 2));
    return true;
}

/* The scheduler for a fixed number of forks, which keeps only one comparison in memory */

struct sweep_scheduler {
    const struct sweep *sweep;
    struct shard shard;
    struct basis_resolver resolver;
    /* The position of the next trial. */
    unsigned fork;
    size_t comparison;
    GArray *cells; /* of that comparison; NULL until they are made */
    unsigned cell_index;
    bool has_bases;
};

static void advance_comparison(struct sweep_scheduler *scheduler)
{
    g_clear_pointer(&scheduler->cells, g_array_unref);
    scheduler->cell_index = 0;
    scheduler->has_bases = false;
    scheduler->comparison += scheduler->shard.count;
    if (scheduler->comparison >= design_count_comparisons(scheduler->sweep->design)) {
        scheduler->comparison = scheduler->shard.number - 1;
        scheduler->fork++;
    }
}

/* The bases are resolved only for a comparison that lacks a trial, since that may take probes. */
static bool add_if_missing(struct sweep_scheduler *scheduler, struct cell *cell,
                           struct trial_batch *batch, GError **error)
{
    const TrialStore *store = scheduler->sweep->store;
    const struct trial_outcome *stored = trial_store_find(store, &cell->config, scheduler->fork);
    if (stored && !stored->needs_repeat)
        return true;
    if (!scheduler->has_bases &&
        !bases_apply(&scheduler->resolver, scheduler->comparison, scheduler->cells, error))
        return false;
    scheduler->has_bases = true;
    cell->request.perf_record = trial_files_choose_unused_path(
        scheduler->sweep->perf_record_path, cell,
        scheduler->comparison * scheduler->cells->len + scheduler->cell_index, scheduler->fork);
    trial_batch_add(batch, cell, scheduler->fork);
    batch->pass_number = scheduler->fork;
    return true;
}

static bool choose_missing_trial(void *state, struct trial_batch *batch, GError **error)
{
    struct sweep_scheduler *scheduler = state;
    const struct sweep *sweep = scheduler->sweep;
    while (batch->trial_count == 0 && scheduler->fork <= sweep->goal.max_pass_count) {
        if (!scheduler->cells)
            scheduler->cells = design_make_cells(sweep->design, scheduler->comparison, error);
        if (!scheduler->cells ||
            !add_if_missing(scheduler, cells_get(scheduler->cells, scheduler->cell_index), batch,
                            error))
            return false;
        if (++scheduler->cell_index == scheduler->cells->len)
            advance_comparison(scheduler);
    }
    return true;
}

static bool run_to_precision(const struct sweep *sweep, struct shard shard,
                             const struct basis_resolver *resolver, GError **error)
{
    g_autoptr(GArray) cells = bases_make_cells(resolver, shard.number - 1, shard.count, error);
    struct study study = {.machine = sweep->design->machine,
                          .cells = cells,
                          .goal = sweep->goal,
                          .timeout_ns = sweep->timeout_ns,
                          .outlook = sweep->outlook};
    return cells && study_run_passes(&study, sweep->store, error);
}

bool sweep_run_shard(const struct sweep *sweep, struct shard shard, size_t missing_count,
                     GError **error)
{
    static const struct trial_scheduler SCHEDULER = {.choose_batch = choose_missing_trial};
    bool is_fixed = fork_goal_is_fixed(&sweep->goal);
    if (missing_count == 0 && is_fixed)
        return true;
    const Design *design = sweep->design;
    bool needs_probes =
        quantity_list_has_relative(design->heaps) || quantity_list_has_relative(design->plan.rates);
    g_autoptr(TrialStore) probes = trial_store_open(needs_probes ? sweep->bases_path : NULL,
                                                    STORE_RESUME_MATCHING, sweep->origin, error);
    if (!probes)
        return false;
    trial_store_expire_failures(probes);
    struct trial_loop loop = {
        design->machine,
        sweep->timeout_ns,
        {.step_count = is_fixed ? missing_count : 0, .is_open_ended = !is_fixed}};
    struct sweep_scheduler scheduler = {
        .sweep = sweep,
        .shard = shard,
        .resolver = {sweep->catalog, design, &loop, probes, sweep->store},
        .fork = 1,
        .comparison = shard.number - 1,
    };
    if (!is_fixed)
        return run_to_precision(sweep, shard, &scheduler.resolver, error);
    bool has_finished = trial_loop_run(&loop, sweep->store, &SCHEDULER, &scheduler, error);
    g_clear_pointer(&scheduler.cells, g_array_unref);
    return has_finished;
}
