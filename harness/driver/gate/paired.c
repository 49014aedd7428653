#include "gate/paired.h"

#include "gate/sequential.h"
#include "results/differences.h"
#include "stats/samples.h"
#include "util/strings.h"

/* Allows for noise in the time of a pair, and for the longer trials that a larger budget has. */
#define BUDGET_MARGIN 1.5

/* Its index is also that of its paired_samples in the sequential test. */
struct timed_cell {
    const struct gate_cell *cell;
    struct cell_verdict *verdict;
    GArray *values[METRIC_COUNT][SIDE_COUNT]; /* of double, one for each pair */
};

/* The fixed work of every cell runs first. Then the sequential test chooses among the timed cells.
 */
struct pair_scheduler {
    const struct paired_comparison *comparison;
    int64_t deadline_ns;
    GateResult *result; /* has a verdict for each cell */
    unsigned next_fixed_index;
    double fixed_work_s;
    GArray *timed_cells;
    SequentialTest *test;           /* NULL during the fixed work */
    struct paired_samples *current; /* the timed cell of the running pair */
};

static const struct gate_cell *get_gate_cell(const struct pair_scheduler *scheduler, unsigned index)
{
    return &g_array_index(scheduler->comparison->cells, struct gate_cell, index);
}

static struct timed_cell *get_timed_cell(const struct pair_scheduler *scheduler,
                                         const struct paired_samples *samples)
{
    return &g_array_index(scheduler->timed_cells, struct timed_cell,
                          samples - scheduler->test->cells);
}

/* Choosing pairs */

static void add_pair(const struct pair_scheduler *scheduler, const struct gate_cell *gate_cell,
                     unsigned fork, struct trial_batch *batch)
{
    enum side first = g_random_boolean() ? SIDE_BASE : SIDE_CANDIDATE;
    for (unsigned i = 0; i < SIDE_COUNT; i++) {
        struct cell cell = {.backend = scheduler->comparison->backends[(first + i) % SIDE_COUNT],
                            .config = gate_cell->config,
                            .unsupported_reason = gate_cell->unsupported_reason};
        trial_batch_add(batch, &cell, fork);
    }
}

static bool choose_fixed_work(struct pair_scheduler *scheduler, struct trial_batch *batch)
{
    while (scheduler->next_fixed_index < scheduler->result->cells->len) {
        struct gate_cell cell = *get_gate_cell(scheduler, scheduler->next_fixed_index++);
        if (is_present(cell.fixed_rounds))
            cell.config.mode = (struct trial_mode){.rounds = cell.fixed_rounds};
        if (is_present(cell.config.mode.rounds)) {
            add_pair(scheduler, &cell, 1, batch);
            return true;
        }
    }
    return false;
}

static void start_sequential_test(struct pair_scheduler *scheduler)
{
    for (unsigned i = 0; i < scheduler->result->cells->len; i++) {
        struct timed_cell timed = {.cell = get_gate_cell(scheduler, i),
                                   .verdict = scheduler->result->cells->pdata[i]};
        if (is_present(timed.cell->config.mode.rounds) || timed.verdict->skip_reason ||
            timed.verdict->failure)
            continue;
        for (int m = 0; m < METRIC_COUNT; m++)
            for (enum side side = 0; side < SIDE_COUNT; side++)
                timed.values[m][side] = g_array_new(false, false, sizeof(double));
        g_array_append_val(scheduler->timed_cells, timed);
    }
    scheduler->test =
        sequential_test_new(scheduler->timed_cells->len, scheduler->comparison->threshold,
                            scheduler->comparison->fixed_pair_count);
}

static bool choose_pair(void *state, struct trial_batch *batch, GError **error G_GNUC_UNUSED)
{
    struct pair_scheduler *scheduler = state;
    if (choose_fixed_work(scheduler, batch))
        return true;
    if (!scheduler->test)
        start_sequential_test(scheduler);
    double remaining_s = scheduler->deadline_ns
                             ? (double)(scheduler->deadline_ns - get_monotonic_ns()) / NS_PER_S
                             : INFINITY;
    scheduler->current = sequential_test_choose_cell(scheduler->test, remaining_s);
    if (scheduler->current)
        add_pair(scheduler, get_timed_cell(scheduler, scheduler->current)->cell,
                 scheduler->current->pair_count + 1, batch);
    return true;
}

/* Observing pairs */

static char *describe_status(const TrialRecord *record, enum side side)
{
    return g_strdup_printf("%s in the %s: %s", TRIAL_STATUS_NAMES[record->status], SIDE_NAMES[side],
                           get_string_or(record->message, "no message"));
}

/* Whether both trials completed the same work. If not, the verdict says why; otherwise notes
 * their differences and warnings. */
static bool check_comparable(GateResult *result, struct cell_verdict *verdict,
                             TrialRecord *const pair[SIDE_COUNT])
{
    const TrialRecord *base = pair[SIDE_BASE];
    const TrialRecord *candidate = pair[SIDE_CANDIDATE];
    const char *message = get_string_or(candidate->message, "no message");
    if (base->status == TRIAL_UNSUPPORTED && candidate->status == TRIAL_UNSUPPORTED)
        verdict->skip_reason = g_strdup_printf("neither side can run it: %s", message);
    else if (candidate->status == TRIAL_UNSUPPORTED)
        verdict->failure = g_strdup_printf("missing from the candidate: %s", message);
    else if (candidate->status != TRIAL_OK)
        verdict->failure = describe_status(candidate, SIDE_CANDIDATE);
    else if (base->status == TRIAL_UNSUPPORTED)
        verdict->skip_reason = g_strdup("new in the candidate");
    else if (base->status != TRIAL_OK)
        verdict->skip_reason = describe_status(base, SIDE_BASE);
    else
        verdict->skip_reason = describe_work_mismatch(&base->config, &candidate->config);
    if (verdict->skip_reason || verdict->failure)
        return false;
    differences_collect(verdict->differences, &base->config, &candidate->config);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        warning_counts_add_trial(result->warnings, &verdict->config, &pair[side]->measurements);
    return true;
}

static void observe_fixed_work(const struct pair_scheduler *scheduler,
                               TrialRecord *const pair[SIDE_COUNT])
{
    struct cell_verdict *verdict = scheduler->result->cells->pdata[scheduler->next_fixed_index - 1];
    verdict->sample_count = 1;
    if (check_comparable(scheduler->result, verdict, pair))
        cell_verdict_compare_fixed_work(verdict, &pair[SIDE_BASE]->measurements,
                                        &pair[SIDE_CANDIDATE]->measurements,
                                        scheduler->comparison->threshold);
}

static void observe_timed_pair(const struct pair_scheduler *scheduler,
                               TrialRecord *const pair[SIDE_COUNT], double elapsed_s)
{
    struct timed_cell *timed = get_timed_cell(scheduler, scheduler->current);
    scheduler->current->is_excluded = !check_comparable(scheduler->result, timed->verdict, pair);
    if (scheduler->current->is_excluded)
        return;
    double op_ns = fmax(measurements_compute_op_ns(&pair[SIDE_BASE]->measurements),
                        measurements_compute_op_ns(&pair[SIDE_CANDIDATE]->measurements));
    double changes[METRIC_COUNT];
    for (int m = 0; m < METRIC_COUNT; m++) {
        const struct metric *metric = &METRICS[m];
        double base = metric_get_value(metric, &pair[SIDE_BASE]->measurements);
        double candidate = metric_get_value(metric, &pair[SIDE_CANDIDATE]->measurements);
        changes[m] = metric_is_applicable(metric, &timed->cell->config)
                         ? metric_compute_log(metric, candidate, op_ns) -
                               metric_compute_log(metric, base, op_ns)
                         : NAN;
        g_array_append_val(timed->values[m][SIDE_BASE], base);
        g_array_append_val(timed->values[m][SIDE_CANDIDATE], candidate);
    }
    sequential_test_add_pair(scheduler->test, scheduler->current, changes, elapsed_s);
}

static void observe_pair(void *state, struct trial_batch *batch)
{
    struct pair_scheduler *scheduler = state;
    if (scheduler->deadline_ns)
        scheduler->deadline_ns += batch->discarded_ns;
    unsigned base_index =
        batch->trials[0].cell.backend != scheduler->comparison->backends[SIDE_BASE];
    TrialRecord *pair[SIDE_COUNT] = {batch->trials[base_index].record,
                                     batch->trials[!base_index].record};
    double elapsed_s = (double)batch->duration_ns / NS_PER_S;
    scheduler->fixed_work_s += scheduler->test ? 0 : elapsed_s;
    if (scheduler->test)
        observe_timed_pair(scheduler, pair, elapsed_s);
    else
        observe_fixed_work(scheduler, pair);
    /* The base's record is stored first, whichever ran first. */
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        pair[side]->side = SIDE_NAMES[side];
        pair[side]->pair_s = make_real(elapsed_s);
        if (!is_present(pair[side]->format))
            g_clear_pointer(&pair[side], trial_record_free);
        batch->trials[side].record = pair[side];
    }
}

/* The verdicts */

/* The median of a cost is 0 if fewer than half of the trials stall, so a cost gets its mean. */
static double compute_typical_value(const struct metric *metric, const GArray *values)
{
    const double *items = (const double *)values->data;
    return metric_is_cost(metric) ? estimate_mean(items, values->len).value
                                  : samples_compute_median(items, values->len);
}

/* They go before those of the fixed work. */
static void add_metric_verdicts(const SequentialTest *test, const struct paired_samples *samples,
                                const struct timed_cell *timed)
{
    timed->verdict->sample_count = samples->pair_count;
    for (int m = METRIC_COUNT - 1; m >= 0 && samples->pair_count; m--) {
        if (samples->metrics[m].changes->len < samples->pair_count)
            continue;
        struct metric_verdict result = {
            .metric = &METRICS[m],
            .base = compute_typical_value(&METRICS[m], timed->values[m][SIDE_BASE]),
            .candidate = compute_typical_value(&METRICS[m], timed->values[m][SIDE_CANDIDATE]),
            .change = sequential_test_get_change(test, samples, m),
            .verdict = samples->metrics[m].verdict,
        };
        if (result.base + result.candidate > 0)
            g_array_prepend_val(timed->verdict->metrics, result);
    }
}

/* Marks the cells that have too few pairs, and estimates the budget that would suffice. */
static void check_pair_counts(const struct pair_scheduler *scheduler)
{
    const SequentialTest *test = scheduler->test;
    GateResult *result = scheduler->result;
    unsigned min_pair_count = sequential_test_get_min_pairs(test);
    /* With a budget, the false-alarm rate is also divided among the looks. */
    g_autoptr(SequentialTest) budgeted = sequential_test_new(test->cell_count, test->threshold, 0);
    double needed_s = scheduler->fixed_work_s;
    for (unsigned i = 0; i < test->cell_count; i++) {
        const struct paired_samples *samples = &test->cells[i];
        if (samples->is_excluded)
            continue;
        needed_s +=
            sequential_test_get_min_pairs(budgeted) * samples->elapsed_s / samples->pair_count;
        if (sequential_test_has_enough_pairs(test, samples))
            continue;
        struct cell_verdict *verdict = get_timed_cell(scheduler, samples)->verdict;
        verdict->prevents_pass = true;
        verdict->skip_reason = g_strdup_printf("too few pairs: %u of the %u that a verdict needs",
                                               samples->pair_count, min_pair_count);
        result->needed_pair_count = min_pair_count;
    }
    /* The measured time does not cover the time between pairs, so it can fit a budget that failed.
     */
    if (scheduler->deadline_ns)
        needed_s = fmax(needed_s, (double)scheduler->comparison->budget_ns / NS_PER_S);
    if (result->needed_pair_count)
        result->needed_budget_s = (unsigned)ceil(BUDGET_MARGIN * needed_s);
}

static void clear_timed_cell(void *data)
{
    struct timed_cell *timed = data;
    for (int m = 0; m < METRIC_COUNT; m++)
        for (enum side side = 0; side < SIDE_COUNT; side++)
            g_array_unref(timed->values[m][side]);
}

GateResult *compare_backends(const struct paired_comparison *comparison, TrialStore *store,
                             GError **error)
{
    static const struct trial_scheduler SCHEDULER = {choose_pair, observe_pair};
    g_autoptr(GateResult) result = gate_result_new("pairs");
    g_autoptr(GArray) timed_cells = g_array_new(false, false, sizeof(struct timed_cell));
    g_array_set_clear_func(timed_cells, clear_timed_cell);
    struct pair_scheduler scheduler = {
        .comparison = comparison,
        .deadline_ns =
            comparison->fixed_pair_count ? 0 : get_monotonic_ns() + comparison->budget_ns,
        .result = result,
        .timed_cells = timed_cells,
    };
    for (unsigned i = 0; i < comparison->cells->len; i++)
        gate_result_add_cell(result, &get_gate_cell(&scheduler, i)->config);
    struct trial_loop loop = {comparison->machine,
                              comparison->timeout_ns,
                              {.deadline_ns = scheduler.deadline_ns, .batch_unit = "pairs"}};
    bool has_finished = trial_loop_run(&loop, store, &SCHEDULER, &scheduler, error);
    g_autoptr(SequentialTest) test = scheduler.test;
    if (!has_finished)
        return NULL;
    for (unsigned i = 0; i < timed_cells->len; i++)
        add_metric_verdicts(test, &test->cells[i], get_timed_cell(&scheduler, &test->cells[i]));
    check_pair_counts(&scheduler);
    return g_steal_pointer(&result);
}
