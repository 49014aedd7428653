/* Drives the gate's rule with noise that is resampled from real pairs of trials. An argument gives
 * the number of comparisons in each test. */
#include "gate/sequential.h"
#include "sandbox.h"
#include "stats/shift.h"

#include <math.h>
#include <string.h>

#define THRESHOLD 0.02
#define NOISE_UNIT 1e-4
/* The default five minutes, less the fixed work. */
#define BUDGET_S 295.0

static unsigned comparisons = 60;

/* An array with {pair_s, pairs} for each cell; a pair has a change, or null, for each metric. Only
 * the set "costs" has the last two metrics, so each cell gets its pairs too, as `cost_pairs`. */
static json_t *read_noise(const char *set_name)
{
    g_autoptr(json_t) sets = json_load_file(SOURCE_DIR "/results/gate-noise.json", 0, NULL);
    json_t *cells = get_array_field(sets, set_name);
    assert_true(json_array_size(cells) >= 14);
    for (size_t i = 0; i < json_array_size(cells); i++) {
        json_t *cell = json_array_get(cells, i);
        const json_t *cost_cell = json_array_get(get_field(sets, "costs"), i);
        assert_string_equal(get_string_field(cell, "cell"), get_string_field(cost_cell, "cell"));
        json_object_set(cell, "cost_pairs", get_field(cost_cell, "pairs"));
    }
    return json_incref(cells);
}

static const json_t *draw_item(const json_t *array, GRand *rng)
{
    return json_array_get(array, g_rand_int_range(rng, 0, (int)json_array_size(array)));
}

/* Either side is as likely to have been the one that ran first. */
static void draw_pair(const json_t *cell, GRand *rng, double changes[METRIC_COUNT])
{
    const json_t *pair = draw_item(json_object_get(cell, "pairs"), rng);
    const json_t *cost_pair = draw_item(json_object_get(cell, "cost_pairs"), rng);
    double unit = g_rand_boolean(rng) ? NOISE_UNIT : -NOISE_UNIT;
    for (size_t m = 0; m < METRIC_COUNT; m++) {
        const json_t *change = json_array_get(m < json_array_size(pair) ? pair : cost_pair, m);
        changes[m] = json_is_number(change) ? unit * json_number_value(change) : NAN;
    }
}

struct planted_change {
    size_t cell_index;
    int metric_index;
    double log_ratio;
};

/* A bit for each cell that regressed. */
static uint64_t simulate_comparison(const json_t *noise, GRand *rng, struct planted_change planted)
{
    g_autoptr(SequentialTest) test = sequential_test_new(json_array_size(noise), THRESHOLD, 0);
    /* Computing the ranks would take half of the time, and every comparison has the same ones. */
    static SequentialTest previous;
    if (previous.alpha == test->alpha)
        memcpy(test->looks, previous.looks, sizeof test->looks);
    double remaining_s = BUDGET_S;
    for (struct paired_samples *samples;
         (samples = sequential_test_choose_cell(test, remaining_s));) {
        size_t index = samples - test->cells;
        double changes[METRIC_COUNT];
        double pair_s = get_number_field(json_array_get(noise, index), "pair_s");
        draw_pair(json_array_get(noise, index), rng, changes);
        changes[planted.metric_index] += index == planted.cell_index ? planted.log_ratio : 0;
        sequential_test_add_pair(test, samples, changes, pair_s);
        remaining_s -= pair_s;
    }
    assert_true(remaining_s >= 0);
    previous = *test;
    uint64_t regressed = 0;
    for (unsigned d = 0; d < test->cell_count; d++)
        for (int m = 0; m < METRIC_COUNT; m++)
            regressed |= (uint64_t)(test->cells[d].metrics[m].verdict == VERDICT_REGRESSED) << d;
    return regressed;
}

static void assert_false_alarm_rate(const char *machine)
{
    g_autoptr(json_t) noise = read_noise(machine);
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    unsigned alarm_count = 0;
    for (unsigned i = 0; i < comparisons; i++)
        alarm_count += simulate_comparison(noise, rng, (struct planted_change){0}) != 0;
    print_message("%s: %u false alarms in %u comparisons\n", machine, alarm_count, comparisons);
    assert_true(alarm_count <= FALSE_ALARM_RATE * comparisons);
}

static void identical_builds_pass(void **state G_GNUC_UNUSED)
{
    assert_false_alarm_rate("quiet");
    assert_false_alarm_rate("busy");
}

/* False if the cell lacks the metric, or if that is always negligible. */
static bool is_metric_varying(const json_t *cell, int metric_index)
{
    const json_t *pairs =
        get_field(cell, metric_is_cost(&METRICS[metric_index]) ? "cost_pairs" : "pairs");
    for (size_t i = 0; i < json_array_size(pairs); i++)
        if (json_number_value(json_array_get(json_array_get(pairs, i), metric_index)) != 0)
            return true;
    return false;
}

static void assert_change_is_detected(int metric_index, double ratio)
{
    g_autoptr(json_t) noise = read_noise("quiet");
    g_autoptr(GRand) rng = g_rand_new_with_seed(2);
    unsigned detected_count = 0;
    for (size_t i = 0, tried_count = 0; tried_count < comparisons; i++) {
        struct planted_change planted = {i % json_array_size(noise), metric_index, log(ratio)};
        if (is_metric_varying(json_array_get(noise, planted.cell_index), metric_index)) {
            tried_count++;
            detected_count += simulate_comparison(noise, rng, planted) == UINT64_C(1)
                                                                              << planted.cell_index;
        }
    }
    print_message("%s times %g: detected %u of %u\n", METRICS[metric_index].name, ratio,
                  detected_count, comparisons);
    assert_true(detected_count >= 0.9 * comparisons);
}

static void five_percent_loss_in_one_cell_is_detected(void **state G_GNUC_UNUSED)
{
    assert_change_is_detected(METRIC_THROUGHPUT, 0.95);
}

static void more_collector_cpu_in_one_cell_is_detected(void **state G_GNUC_UNUSED)
{
    assert_change_is_detected(METRIC_GC_CPU, 1.25);
}

/* The critical values of the published tables, for one tail. */
static void ranks_match_wilcoxon_tables(void **state G_GNUC_UNUSED)
{
    assert_int_equal(shift_compute_rank(10, 0.025), 8);
    assert_int_equal(shift_compute_rank(20, 0.005), 37);
    assert_int_equal(shift_compute_rank(30, 0.01), 120);
    assert_int_equal(shift_get_min_pairs(0.025), 6);
    struct interval shift = shift_estimate_paired((double[]){1, 2, 9}, 3, 1);
    assert_float_equal(shift.value, 3.5, 1e-6);
    assert_float_equal(shift.low, 1.5, 1e-6);
    assert_float_equal(shift.high, 5.5, 1e-6);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        comparisons = g_ascii_strtoull(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identical_builds_pass),
        cmocka_unit_test(five_percent_loss_in_one_cell_is_detected),
        cmocka_unit_test(more_collector_cpu_in_one_cell_is_detected),
        cmocka_unit_test(ranks_match_wilcoxon_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
