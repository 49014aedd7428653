/* The error rates of tiers and of overhead bounds, on simulated studies whose noise is resampled
 * from the reference study. */
#include "report/ranking.h"
#include "report/selection.h"
#include "report/suite_overhead.h"
#include "sandbox.h"

enum { COLLECTOR_COUNT = 6, HEAP_COUNT = 3, NOISE_LEVEL_COUNT = 4, STUDY_COUNT = 200 };

static const char *const COLLECTORS[COLLECTOR_COUNT] = {"serial", "parallel",   "cms",
                                                        "g1",     "shenandoah", "zgc"};

/* ---- Noise ---- */

/* Factors with a mean of 1, from the quietest quarter of the real cells to the noisiest. */
struct noise {
    GArray *factors[NOISE_LEVEL_COUNT];
};

static struct noise throughput_noise, latency_noise, remainder_noise;

/* The deviations of a cell's logarithms from their mean, rescaled for the degree of freedom that
 * the mean takes. */
struct real_cell {
    GArray *residuals;
    double variance;
};

static double get_throughput(const struct measurements *fork)
{
    return is_present(fork->latency.p999_ms) ? NAN : get_number(fork->ops_per_s);
}

static double get_latency(const struct measurements *fork)
{
    return get_number(fork->latency.p999_ms);
}

/* The wall time of an operation outside pauses. */
static double compute_remainder(const struct measurements *fork)
{
    double paused_fraction = get_number(fork->pauses.total_ms) / 1000 / get_number(fork->seconds);
    return (1 - paused_fraction) / get_throughput(fork);
}

static struct real_cell read_real_cell(const struct series *series,
                                       double (*get_value)(const struct measurements *))
{
    unsigned count = series->success_count;
    struct real_cell cell = {g_array_new(false, false, sizeof(double)), 0};
    double log_mean = 0;
    for (unsigned i = 0; i < count; i++)
        log_mean += log(get_value(series_get_fork(series, i))) / count;
    for (unsigned i = 0; i < count; i++) {
        double residual =
            (log(get_value(series_get_fork(series, i))) - log_mean) * sqrt(count / (count - 1.0));
        g_array_append_val(cell.residuals, residual);
        cell.variance += residual * residual / count;
    }
    return cell;
}

static int compare_variances(const void *left, const void *right)
{
    double a = ((const struct real_cell *)left)->variance;
    double b = ((const struct real_cell *)right)->variance;
    return (a > b) - (a < b);
}

static void convert_residuals_to_factors(GArray *values)
{
    double mean = 0;
    for (unsigned i = 0; i < values->len; i++)
        mean += exp(g_array_index(values, double, i)) / values->len;
    for (unsigned i = 0; i < values->len; i++)
        g_array_index(values, double, i) = exp(g_array_index(values, double, i)) / mean;
}

static struct noise read_noise(const Results *study,
                               double (*get_value)(const struct measurements *))
{
    g_autoptr(GArray) cells = g_array_new(false, false, sizeof(struct real_cell));
    for (unsigned i = 0; i < study->series->len; i++) {
        const struct series *series = study->series->pdata[i];
        if (series->success_count > 1 && !series_is_baseline(series) &&
            !series_is_overloaded(series) && get_value(series_get_fork(series, 0)) > 0) {
            struct real_cell cell = read_real_cell(series, get_value);
            g_array_append_val(cells, cell);
        }
    }
    g_array_sort(cells, compare_variances);
    struct noise noise;
    for (unsigned level = 0; level < NOISE_LEVEL_COUNT; level++)
        noise.factors[level] = g_array_new(false, false, sizeof(double));
    for (unsigned i = 0; i < cells->len; i++) {
        g_autoptr(GArray) residuals = g_array_index(cells, struct real_cell, i).residuals;
        g_array_append_vals(noise.factors[i * NOISE_LEVEL_COUNT / cells->len], residuals->data,
                            residuals->len);
    }
    for (unsigned level = 0; level < NOISE_LEVEL_COUNT; level++)
        convert_residuals_to_factors(noise.factors[level]);
    return noise;
}

static int read_reference_noise(void **state G_GNUC_UNUSED)
{
    g_autoptr(Results) study = results_read(
        (const char *[]){SOURCE_DIR "/results/study.jsonl", NULL}, (struct string_list){0}, NULL);
    if (!study)
        return -1;
    throughput_noise = read_noise(study, get_throughput);
    latency_noise = read_noise(study, get_latency);
    remainder_noise = read_noise(study, compute_remainder);
    return 0;
}

static const GArray *draw_noise_level(GRand *rng, const struct noise *noise)
{
    return noise->factors[g_rand_int_range(rng, 0, NOISE_LEVEL_COUNT)];
}

static double draw_factor(GRand *rng, const GArray *factors)
{
    return g_array_index(factors, double, g_rand_int_range(rng, 0, (int)factors->len));
}

/* ---- Studies ---- */

enum { MAX_FORKS = 15 };

struct design {
    int min_forks, max_forks; /* each cell draws its count from this range */
    double step;              /* the factor from each collector's score to that of the next */
    bool is_open_loop;
    bool has_drift; /* whether a further factor of noise applies to a whole pass */
};

/* In truth, each operation spends as long in pauses as outside them, in every cell. All remainders
 * are then equal, which is the worst case for selecting the least. */
#define TRUE_OVERHEAD 2.0

static void add_cell(Results *results, GRand *rng, const struct design *design,
                     const struct trial_config *config, const double *pass_scores)
{
    const GArray *score_factors =
        draw_noise_level(rng, design->is_open_loop ? &latency_noise : &throughput_noise);
    const GArray *time_factors = draw_noise_level(rng, &remainder_noise);
    /* Every level has the same arithmetic mean, but latencies are ranked by the geometric one. */
    double log_mean = 0;
    for (unsigned i = 0; i < score_factors->len && design->is_open_loop; i++)
        log_mean += log(g_array_index(score_factors, double, i)) / score_factors->len;
    int fork_count = g_rand_int_range(rng, design->min_forks, design->max_forks + 1);
    struct series *series = NULL;
    for (int pass = 0; pass < fork_count; pass++) {
        double score = pass_scores[pass] * draw_factor(rng, score_factors) / exp(log_mean);
        double paused_s = draw_factor(rng, time_factors);
        TrialRecord record = {
            .config = *config,
            .status = TRIAL_OK,
            .measurements = {.ops = make_integer(1),
                             .ops_per_s = make_real(score),
                             .latency.p999_ms = make_real(score),
                             .seconds = make_real(paused_s + draw_factor(rng, time_factors)),
                             .pauses.total_ms = make_real(1000 * paused_s),
                             .pass_id = intern_string((char[]){(char)('a' + pass), '\0'})}};
        if (series)
            series_add(series, &record);
        else
            series = results_add(results, &record);
    }
}

static void add_workload(Results *results, GRand *rng, const struct design *design,
                         const char *workload)
{
    double pass_scores[MAX_FORKS];
    for (int pass = 0; pass < MAX_FORKS; pass++)
        pass_scores[pass] = design->has_drift ? draw_factor(rng, throughput_noise.factors[1]) : 1;
    for (int collector = 0; collector < COLLECTOR_COUNT; collector++) {
        for (int heap = 1; heap <= HEAP_COUNT; heap++) {
            struct trial_config config = {.collector = intern_string(COLLECTORS[collector]),
                                          .workload = intern_string(workload),
                                          .heap_bytes = make_integer(heap),
                                          .basis.heap_multiple = make_real(heap),
                                          .rate = design->is_open_loop ? make_integer(1)
                                                                       : ABSENT_INTEGER};
            add_cell(results, rng, design, &config, pass_scores);
        }
        for (int pass = 0; pass < MAX_FORKS; pass++)
            pass_scores[pass] *= design->step;
    }
}

/* The fraction of studies with several tiers or a reversal. */
static double simulate_split_rate(struct design design)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    unsigned split_count = 0;
    for (int study = 0; study < STUDY_COUNT; study++) {
        g_autoptr(Results) results = results_new();
        add_workload(results, rng, &design, "cache");
        g_autoptr(Ranking) ranking = ranking_new(results->comparison_groups);
        assert_int_equal(ranking->entries->len, COLLECTOR_COUNT);
        split_count += ranking->tiers.count > 1 || ranking->reversals->len;
    }
    double rate = (double)split_count / STUDY_COUNT;
    print_message("%d to %d forks, step %g, open loop %d, drift %d: split in %.1f%%\n",
                  design.min_forks, design.max_forks, design.step, design.is_open_loop,
                  design.has_drift, 100 * rate);
    return rate;
}

/* The nominal 5%, plus two standard errors of a rate over STUDY_COUNT studies. */
#define MAX_ERROR_RATE (0.05 + 2 * sqrt(0.05 * 0.95 / STUDY_COUNT))

static void identical_collectors_are_rarely_split(void **state G_GNUC_UNUSED)
{
    static const struct design DESIGNS[] = {{2, 2, 1, false, false},
                                            {3, 3, 1, false, false},
                                            {5, 15, 1, false, false},
                                            {5, 15, 1, false, true},
                                            {5, 15, 1, true, false}};
    for (size_t i = 0; i < G_N_ELEMENTS(DESIGNS); i++)
        assert_true(simulate_split_rate(DESIGNS[i]) <= MAX_ERROR_RATE);
}

/* Neighbours differ by 10%, which one pair often cannot show; the first and the last by 1.6x. */
static void chain_of_overlaps_is_still_split(void **state G_GNUC_UNUSED)
{
    assert_true(simulate_split_rate((struct design){5, 15, 1.1, false, true}) >= 0.95);
}

struct overhead_tally {
    unsigned count, false_bound_count, high_estimate_count;
    double bound_sum;
};

static void tally_overhead(struct overhead_tally *tally, struct overhead overhead)
{
    assert_false(isnan(overhead.bound));
    tally->count++;
    tally->false_bound_count += overhead.bound > TRUE_OVERHEAD;
    tally->high_estimate_count += overhead.estimate > TRUE_OVERHEAD;
    tally->bound_sum += overhead.bound;
}

static void assert_bounds_hold(const struct overhead_tally *tally, double min_mean_bound)
{
    print_message("bound too high in %.1f%%, estimate in %.1f%%; mean bound %.2f\n",
                  100.0 * tally->false_bound_count / tally->count,
                  100.0 * tally->high_estimate_count / tally->count,
                  tally->bound_sum / tally->count);
    assert_true(tally->false_bound_count <= 0.05 * tally->count);
    assert_true(tally->high_estimate_count > 0.5 * tally->count);
    assert_true(tally->bound_sum / tally->count >= min_mean_bound);
}

static void simulate_overheads(struct design design, double min_mean_bound)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(2);
    struct overhead_tally cells = {0};
    struct overhead_tally means = {0};
    for (int study = 0; study < STUDY_COUNT / 2; study++) {
        g_autoptr(Results) results = results_new();
        add_workload(results, rng, &design, "cache");
        add_workload(results, rng, &design, "queue");
        for (unsigned i = 0; i < results->series->len; i++)
            tally_overhead(&cells, series_estimate_overhead(results->series->pdata[i], COST_WALL));
        g_autoptr(GPtrArray) suites = suites_collect(results);
        const GArray *rows = ((const Suite *)suites->pdata[0])->rows;
        for (unsigned row = 0; row < rows->len; row++)
            for (int heap = 0; heap < HEAP_COUNT; heap++)
                tally_overhead(
                    &means,
                    g_array_index(rows, struct suite_row, row).points[heap].overheads[COST_WALL]);
    }
    assert_bounds_hold(&cells, min_mean_bound);
    assert_bounds_hold(&means, min_mean_bound);
}

static void overhead_bound_holds_and_exceeds_one(void **state G_GNUC_UNUSED)
{
    simulate_overheads((struct design){2, 2, 1, false, false}, 1.2);
    simulate_overheads((struct design){3, 3, 1, false, false}, 1.3);
    simulate_overheads((struct design){5, 15, 1, false, false}, 1.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identical_collectors_are_rarely_split),
        cmocka_unit_test(chain_of_overlaps_is_still_split),
        cmocka_unit_test(overhead_bound_holds_and_exceeds_one),
    };
    return cmocka_run_group_tests(tests, read_reference_noise, NULL);
}
