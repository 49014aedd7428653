#include "study/study.h"

#include "study/outlook.h"
#include "study/plan.h"
#include "study/trial_files.h"
#include "util/diagnostics.h"

struct pass_scheduler {
    const struct study *study;
    const TrialStore *store;
    struct progress *progress;
    ForkPlanner *planner;
    GArray *pass; /* of cell indices */
    unsigned pass_number, next_index;
    bool is_pass_required; /* whatever the budget */
    unsigned cell_index;   /* of the running trial */
};

static double get_remaining_s(const struct pass_scheduler *scheduler)
{
    int64_t deadline_ns = scheduler->progress->deadline_ns;
    return deadline_ns ? (double)(deadline_ns - get_monotonic_ns()) / NS_PER_S : INFINITY;
}

static const struct trial_outcome *find_next_fork(const struct pass_scheduler *scheduler,
                                                  unsigned cell_index)
{
    return trial_store_find(scheduler->store,
                            &cells_get(scheduler->study->cells, cell_index)->config,
                            scheduler->planner->cells[cell_index].fork_count + 1);
}

static double get_sample_value(const struct planned_cell *cell, const struct trial_outcome *outcome)
{
    if (outcome->status != TRIAL_OK)
        return NAN;
    return get_number(cell->is_latency ? outcome->latency_p99_ms : outcome->ops_per_s);
}

/* Adds the stored forks to the planner, up to one that must be repeated. Returns the indices of the
 * cells that have such a fork. */
static GArray *add_stored_forks(struct pass_scheduler *scheduler)
{
    GArray *repeated = g_array_new(false, false, sizeof(unsigned));
    for (unsigned i = 0; i < scheduler->planner->cell_count; i++) {
        struct planned_cell *cell = &scheduler->planner->cells[i];
        const struct trial_outcome *stored = NULL;
        while ((stored = find_next_fork(scheduler, i)) && !stored->needs_repeat)
            planned_cell_add_fork(cell, (struct pass_sample){get_sample_value(cell, stored), NULL},
                                  get_number(stored->seconds));
        if (stored)
            g_array_append_val(repeated, i);
    }
    return repeated;
}

static void begin_pass(struct pass_scheduler *scheduler)
{
    g_clear_pointer(&scheduler->pass, g_array_unref);
    scheduler->pass = add_stored_forks(scheduler);
    scheduler->is_pass_required =
        scheduler->pass->len > 0 || fork_planner_has_required_pass(scheduler->planner);
    if (scheduler->pass->len == 0) {
        g_array_unref(scheduler->pass);
        scheduler->pass = fork_planner_plan_pass(scheduler->planner, get_remaining_s(scheduler));
    }
    scheduler->pass_number++;
    scheduler->next_index = 0;
    if (scheduler->progress->is_open_ended)
        progress_set_remaining_steps(scheduler->progress, scheduler->pass->len);
}

/* A pass can take longer than the planner predicted. */
static bool has_time_for_fork(const struct pass_scheduler *scheduler, unsigned cell_index)
{
    const struct planned_cell *cell = &scheduler->planner->cells[cell_index];
    return scheduler->is_pass_required || cell->fork_s <= get_remaining_s(scheduler);
}

static bool choose_next_fork(void *state, struct trial_batch *batch, GError **error G_GNUC_UNUSED)
{
    struct pass_scheduler *scheduler = state;
    do {
        if (!scheduler->pass || scheduler->next_index == scheduler->pass->len)
            begin_pass(scheduler);
        if (scheduler->pass->len == 0)
            return true;
        scheduler->cell_index = g_array_index(scheduler->pass, unsigned, scheduler->next_index++);
    } while (!has_time_for_fork(scheduler, scheduler->cell_index));

    struct cell cell = *cells_get(scheduler->study->cells, scheduler->cell_index);
    unsigned fork = scheduler->planner->cells[scheduler->cell_index].fork_count + 1;
    trial_files_set_paths(scheduler->study, scheduler->cell_index, fork, &cell.request);
    trial_batch_add(batch, &cell, fork);
    batch->pass_number = scheduler->pass_number;
    return true;
}

static void observe_fork(void *state, struct trial_batch *batch)
{
    struct pass_scheduler *scheduler = state;
    const struct fork_goal *goal = &scheduler->study->goal;
    struct planned_cell *cell = &scheduler->planner->cells[scheduler->cell_index];
    const struct trial *trial = &batch->trials[0];
    planned_cell_add_fork(cell,
                          (struct pass_sample){get_sample_value(cell, &trial->outcome),
                                               GUINT_TO_POINTER(scheduler->pass_number)},
                          (double)batch->duration_ns / NS_PER_S);
    if (scheduler->progress->deadline_ns)
        scheduler->progress->deadline_ns += batch->discarded_ns;
    if (trial->record && !fork_goal_is_fixed(goal))
        trial->record->measurements.target_precision =
            make_real(goal->uses_whole_budget ? 0 : goal->precision);
}

static ForkPlanner *create_planner(const struct study *study)
{
    ForkPlanner *planner = fork_planner_new(&study->goal, study->cells->len);
    for (unsigned i = 0; i < study->cells->len; i++) {
        const struct cell *cell = cells_get(study->cells, i);
        struct planned_cell *planned = &planner->cells[i];
        planned->is_latency = config_is_open_loop(&cell->config);
        if (is_present(cell->reference_index))
            planned->reference = &planner->cells[get_integer(cell->reference_index)];
    }
    return planner;
}

static size_t count_required_trials(const struct study *study)
{
    return (size_t)study->cells->len * study->goal.min_pass_count;
}

bool study_run_passes(const struct study *study, TrialStore *store, GError **error)
{
    static const struct trial_scheduler SCHEDULER = {choose_next_fork, observe_fork};
    const struct fork_goal *goal = &study->goal;
    struct trial_loop loop = {
        study->machine,
        study->timeout_ns,
        {.step_count = count_required_trials(study),
         .deadline_ns = goal->budget_ns ? goal->start_ns + goal->budget_ns : 0,
         .is_open_ended = !fork_goal_is_fixed(goal)}};
    g_autoptr(ForkPlanner) planner = create_planner(study);
    struct pass_scheduler scheduler = {
        .study = study, .store = store, .progress = &loop.progress, .planner = planner};
    bool has_finished = trial_loop_run(&loop, store, &SCHEDULER, &scheduler, error);
    g_clear_pointer(&scheduler.pass, g_array_unref);
    if (get_remaining_s(&scheduler) < -(double)goal->budget_ns / NS_PER_S / 10)
        print_notice("the budget of %s was exceeded, since every cell gets at least %u fork%s",
                     format_duration(goal->budget_ns).text, goal->min_pass_count,
                     get_plural_suffix(goal->min_pass_count));
    if (study->outlook)
        outlook_append(study->outlook, planner);
    return has_finished;
}

bool study_run(const struct study *study, Results *results, GError **error)
{
    size_t trial_count = count_required_trials(study);
    if (trial_count > MAX_TRIALS)
        return fail_usage(error,
                          "these options make %zu trials, and the limit is %d; lower --forks",
                          trial_count, MAX_TRIALS);
    if (!trial_files_check_paths(study, error))
        return false;
    g_autoptr(TrialStore) store = trial_store_open(study->output_path, STORE_APPEND, NULL, error);
    if (!store)
        return false;
    store->results = results;
    if (store->file && result_file_had_records(store->file))
        print_notice("%s already has results; appending to them", study->output_path);
    return study_run_passes(study, store, error) || get_interrupt_signal();
}
