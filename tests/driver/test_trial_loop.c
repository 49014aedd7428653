/* The trial loop and the trial store, with a backend that starts no process. */
#include "machine/suspension.h"
#include "sandbox.h"
#include "study/trial_loop.h"

struct counting_backend {
    Backend base;
    unsigned trial_count;
    unsigned interrupted_trial; /* the number of the trial that gives no record, or 0 */
    unsigned suspended_trial;   /* the number of the trial that gets a SIGCONT, or 0 */
};

static TrialRecord *run_counted_trial(Backend *base, const struct trial_config *config,
                                      const struct trial_request *request G_GNUC_UNUSED,
                                      const struct process_setup *setup G_GNUC_UNUSED)
{
    struct counting_backend *backend = (struct counting_backend *)base;
    if (++backend->trial_count == backend->interrupted_trial)
        return NULL;
    if (backend->trial_count == backend->suspended_trial)
        raise(SIGCONT);
    TrialRecord *record = trial_record_new(TRIAL_OK, NULL);
    record->format = make_integer(RECORD_FORMAT);
    record->config = *config;
    record->measurements.ops_per_s = make_real(backend->trial_count);
    return record;
}

/* Schedules the forks of one cell in batches of two. */
struct fork_scheduler {
    struct cell cell;
    unsigned fork_count, scheduled_count;
    double total_ops_per_s;
};

static bool choose_two_forks(void *state, struct trial_batch *batch, GError **error G_GNUC_UNUSED)
{
    struct fork_scheduler *scheduler = state;
    while (batch->trial_count < 2 && scheduler->scheduled_count < scheduler->fork_count)
        trial_batch_add(batch, &scheduler->cell, ++scheduler->scheduled_count);
    return true;
}

static void observe_forks(void *state, struct trial_batch *batch)
{
    struct fork_scheduler *scheduler = state;
    for (unsigned i = 0; i < batch->trial_count; i++) {
        scheduler->total_ops_per_s += get_number(batch->trials[i].outcome.ops_per_s);
        if (batch->trials[i].record)
            batch->trials[i].record->side = "observed";
    }
}

/* Returns the sum of the outcomes' throughputs, or NAN if the loop did not finish. */
static double run_forks(struct counting_backend *backend, enum store_mode mode, unsigned fork_count)
{
    static const struct backend_ops OPS = {.run_trial = run_counted_trial};
    static const struct trial_scheduler SCHEDULER = {choose_two_forks, observe_forks};
    backend->base = (Backend){.ops = &OPS, .completes_records = true};
    g_autoptr(Machine) machine = machine_open(NULL, 1, NULL);
    g_autoptr(GPtrArray) no_collectors = g_ptr_array_new();
    Catalog catalog = {.own_collectors = no_collectors, .hotspot_collectors = no_collectors};
    struct trial_origin origin = {.catalog = &catalog};
    g_autoptr(TrialStore) store = trial_store_open("out.jsonl", mode, &origin, NULL);
    struct fork_scheduler scheduler = {
        .cell = {.backend = &backend->base, .config = {.collector = "g1", .workload = "trees"}},
        .fork_count = fork_count};
    struct trial_loop loop = {machine, .progress = {.step_count = fork_count}};
    g_autoptr(GError) error = NULL;
    bool has_finished = trial_loop_run(&loop, store, &SCHEDULER, &scheduler, &error);
    assert_null(error);
    return has_finished ? scheduler.total_ops_per_s : NAN;
}

static void resuming_store_supplies_finished_trials(void **state G_GNUC_UNUSED)
{
    struct counting_backend backend = {0};
    assert_true(run_forks(&backend, STORE_RESUME, 3) == 1 + 2 + 3);
    assert_true(run_forks(&backend, STORE_RESUME, 4) == 1 + 2 + 3 + 4);
    assert_int_equal(backend.trial_count, 4);
    assert_string_equal(read_fields("out.jsonl", "fork"), "1 2 3 4");
}

static void appending_store_runs_every_trial(void **state G_GNUC_UNUSED)
{
    struct counting_backend backend = {0};
    run_forks(&backend, STORE_APPEND, 2);
    assert_true(run_forks(&backend, STORE_APPEND, 2) == 3 + 4);
    assert_string_equal(read_fields("out.jsonl", "fork"), "1 2 1 2");
}

static void interrupted_batch_is_not_stored(void **state G_GNUC_UNUSED)
{
    struct counting_backend backend = {.interrupted_trial = 4};
    assert_true(isnan(run_forks(&backend, STORE_APPEND, 6)));
    assert_int_equal(backend.trial_count, 4);
    assert_string_equal(read_fields("out.jsonl", "side"), "observed observed");
}

static void suspended_batch_is_repeated_whole(void **state G_GNUC_UNUSED)
{
    suspension_catch_sigcont();
    struct counting_backend backend = {.suspended_trial = 4};
    assert_true(run_forks(&backend, STORE_APPEND, 4) == 1 + 2 + 5 + 6);
    assert_string_equal(read_fields("out.jsonl", "fork"), "1 2 3 4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(resuming_store_supplies_finished_trials),
        sandbox_test(appending_store_runs_every_trial),
        sandbox_test(interrupted_batch_is_not_stored),
        sandbox_test(suspended_batch_is_repeated_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
