/* Drives the rule of `--precision` with noise that is resampled from real passes, and counts how
 * often the final intervals contain the true value. An argument gives the number of studies for
 * each setting. */
#include "sandbox.h"
#include "study/fork_planner.h"

#include <math.h>

static unsigned study_count = 100;

enum subject {
    SINGLE_CELL, /* each cell is a study of its own */
    THROUGHPUTS,
    RATIOS, /* to the first cell */
};

struct tally {
    unsigned interval_count, covering_count, fork_count;
};

/* The cells of one workload, which were measured in the same passes. */
struct noise {
    const json_t *cells;
    unsigned first_cell, cell_count;
};

static const json_t *get_cell(const struct noise *noise, unsigned index)
{
    return json_array_get(noise->cells, noise->first_cell + index);
}

static double get_true_mean(const struct noise *noise, unsigned index)
{
    const json_t *forks = get_field(get_cell(noise, index), "forks");
    double total = 0;
    for (size_t i = 0; i < json_array_size(forks); i++)
        total += json_number_value(json_array_get(forks, i));
    return total / (double)json_array_size(forks);
}

/* A whole pass is drawn, so that what its cells had in common stays. */
static void run_study(ForkPlanner *planner, const struct noise *noise, GRand *rng, double budget_s)
{
    int recorded_count = (int)json_array_size(get_field(get_cell(noise, 0), "forks"));
    for (unsigned pass_number = 1;; pass_number++) {
        g_autoptr(GArray) pass = fork_planner_plan_pass(planner, budget_s);
        if (pass->len == 0)
            return;
        int recorded_pass = g_rand_int_range(rng, 0, recorded_count);
        for (unsigned i = 0; i < pass->len; i++) {
            unsigned index = g_array_index(pass, unsigned, i);
            const json_t *cell = get_cell(noise, index);
            double value =
                json_number_value(json_array_get(get_field(cell, "forks"), recorded_pass));
            double fork_s = get_number_field(cell, "fork_s");
            planned_cell_add_fork(&planner->cells[index],
                                  (struct pass_sample){value, GUINT_TO_POINTER(pass_number)},
                                  fork_s);
            budget_s -= fork_s;
        }
    }
}

static void simulate_study(const struct noise *noise, bool has_ratios, double precision,
                           double budget_s, GRand *rng, struct tally *tally)
{
    struct fork_goal goal = fork_goal_make_adaptive(precision, 0);
    g_autoptr(ForkPlanner) planner = fork_planner_new(&goal, noise->cell_count);
    for (unsigned i = 1; has_ratios && i < noise->cell_count; i++)
        planner->cells[i].reference = &planner->cells[0];
    run_study(planner, noise, rng, budget_s);
    for (unsigned i = has_ratios; i < noise->cell_count; i++) {
        struct interval interval =
            estimate_get_positive_interval(planned_cell_estimate(&planner->cells[i]));
        double truth = get_true_mean(noise, i) / (has_ratios ? get_true_mean(noise, 0) : 1);
        tally->interval_count++;
        tally->covering_count += interval.low <= truth && truth <= interval.high;
        tally->fork_count += planner->cells[i].fork_count;
        if (isinf(budget_s))
            assert_true(interval.high <= interval.value * exp(precision + 1e-9));
    }
}

/* `budget_passes` is the budget in passes of every cell. */
static struct tally simulate_setting(const json_t *workloads, enum subject subject,
                                     double precision, double budget_passes)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    struct tally tally = {0};
    for (unsigned study = 0; study < study_count; study++) {
        const json_t *cells = json_array_get(workloads, study % json_array_size(workloads));
        unsigned cell_count = json_array_size(cells);
        unsigned cells_per_study = subject == SINGLE_CELL ? 1 : cell_count;
        for (unsigned first = 0; first < cell_count; first += cells_per_study) {
            struct noise noise = {cells, first, cells_per_study};
            double pass_s = 0;
            for (unsigned i = 0; i < cells_per_study; i++)
                pass_s += get_number_field(get_cell(&noise, i), "fork_s");
            simulate_study(&noise, subject == RATIOS, precision, budget_passes * pass_s, rng,
                           &tally);
        }
    }
    return tally;
}

/* The bound is three standard errors of the simulation below 95%. */
static void assert_coverage(enum subject subject)
{
    static const struct {
        double precision, budget_passes;
    } SETTINGS[] = {{0.2, INFINITY}, {0.1, INFINITY}, {0.05, INFINITY}, {0.03, 7}, {0.03, 20}};
    g_autoptr(json_t) workloads = json_load_file(SOURCE_DIR "/results/fork-noise.json", 0, NULL);
    assert_true(json_array_size(workloads) >= 2);
    for (size_t i = 0; i < G_N_ELEMENTS(SETTINGS); i++) {
        struct tally tally =
            simulate_setting(workloads, subject, SETTINGS[i].precision, SETTINGS[i].budget_passes);
        double coverage = (double)tally.covering_count / tally.interval_count;
        print_message("precision %g%%, budget of %g passes: %.1f%% of %u intervals cover, with "
                      "%.1f forks on average\n",
                      100 * SETTINGS[i].precision, SETTINGS[i].budget_passes, 100 * coverage,
                      tally.interval_count, (double)tally.fork_count / tally.interval_count);
        assert_true(coverage >= 0.95 - 3 * sqrt(0.95 * 0.05 / tally.interval_count));
    }
}

static void intervals_of_a_single_cell_keep_their_confidence(void **state G_GNUC_UNUSED)
{
    assert_coverage(SINGLE_CELL);
}

static void intervals_of_throughputs_keep_their_confidence(void **state G_GNUC_UNUSED)
{
    assert_coverage(THROUGHPUTS);
}

static void intervals_of_paired_ratios_keep_their_confidence(void **state G_GNUC_UNUSED)
{
    assert_coverage(RATIOS);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        study_count = g_ascii_strtoull(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_of_a_single_cell_keep_their_confidence),
        cmocka_unit_test(intervals_of_throughputs_keep_their_confidence),
        cmocka_unit_test(intervals_of_paired_ratios_keep_their_confidence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
