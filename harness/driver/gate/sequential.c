#include "gate/sequential.h"

#include "stats/shift.h"

#define LOOK_GROWTH 1.15

enum { MIN_PAIRS = 2 };

SequentialTest *sequential_test_new(unsigned cell_count, double threshold,
                                    unsigned fixed_pair_count)
{
    SequentialTest *test = g_new0(SequentialTest, 1);
    test->threshold = threshold;
    test->look_count = fixed_pair_count ? 1 : MAX_LOOKS;
    test->alpha = FALSE_ALARM_RATE / (MAX(cell_count, 1) * METRICS_PER_CELL * test->look_count);
    double pair_count =
        fixed_pair_count ? fixed_pair_count : (double)shift_get_min_pairs(test->alpha);
    for (unsigned i = 0; i < test->look_count; i++) {
        test->looks[i].pair_count = (size_t)fmin(round(pair_count), MAX_PAIRS);
        pair_count *= LOOK_GROWTH;
    }
    test->cell_count = cell_count;
    test->cells = g_new0(struct paired_samples, cell_count);
    for (unsigned c = 0; c < cell_count; c++)
        for (int m = 0; m < METRIC_COUNT; m++)
            test->cells[c].metrics[m] = (struct metric_samples){
                g_array_new(false, false, sizeof(double)), {NAN, NAN, NAN}, VERDICT_INCONCLUSIVE};
    return test;
}

void sequential_test_free(SequentialTest *test)
{
    for (unsigned c = 0; c < test->cell_count; c++)
        for (int m = 0; m < METRIC_COUNT; m++)
            g_array_unref(test->cells[c].metrics[m].changes);
    g_free(test->cells);
    g_free(test);
}

/* Whether the metric has no final verdict, and every pair has it. */
static bool is_undecided(const struct paired_samples *cell, int metric_index)
{
    const struct metric_samples *samples = &cell->metrics[metric_index];
    return samples->verdict == VERDICT_INCONCLUSIVE && samples->changes->len == cell->pair_count;
}

/* The largest loss that the cell may still have, or a negative number once all its metrics are
 * decided. For throughput it is the interval's upper bound. The other metrics are too noisy ever to
 * rule out a small loss, so they count only as far as their interval suggests one. */
static double estimate_possible_loss(const SequentialTest *test, const struct paired_samples *cell)
{
    double max_loss = -1;
    for (int m = 0; m < METRIC_COUNT; m++) {
        if (!is_undecided(cell, m))
            continue;
        struct interval loss = convert_change_to_loss(&METRICS[m], cell->metrics[m].change);
        double possible = m == METRIC_THROUGHPUT ? loss.high : (loss.value + loss.low) / 2;
        max_loss = fmax(max_loss, fmax(possible, fmax(test->threshold, 0.01) / 2));
    }
    return max_loss;
}

/* First every cell reaches its first look, in turn. Then each gets time in proportion to the square
 * of its possible loss, which shrinks with the square root of the time. Negative for a cell that is
 * to get no pair. */
static double compute_sampling_priority(const SequentialTest *test,
                                        const struct paired_samples *cell, double remaining_s)
{
    enum { PRIORITY_BEFORE_FIRST_LOOK = 1 << 30 };
    if (cell->is_excluded || cell->look_count == test->look_count || cell->pair_count == MAX_PAIRS)
        return -1;
    if (cell->pair_count >= MIN_PAIRS) {
        /* Pairs that do not reach the next look would be wasted. */
        size_t needed_count =
            cell->look_count ? test->looks[cell->look_count].pair_count - cell->pair_count : 1;
        if ((double)needed_count * cell->elapsed_s / cell->pair_count > remaining_s)
            return -1;
    }
    if (cell->look_count == 0)
        return PRIORITY_BEFORE_FIRST_LOOK - cell->pair_count;
    return estimate_possible_loss(test, cell) / sqrt(cell->elapsed_s);
}

struct paired_samples *sequential_test_choose_cell(const SequentialTest *test, double remaining_s)
{
    struct paired_samples *chosen = NULL;
    double max_priority = 0;
    for (unsigned c = 0; c < test->cell_count; c++) {
        double priority = compute_sampling_priority(test, &test->cells[c], remaining_s);
        if (priority > max_priority) {
            max_priority = priority;
            chosen = &test->cells[c];
        }
    }
    return chosen;
}

static void test_metrics(const SequentialTest *test, struct paired_samples *cell, struct look *look)
{
    if (!look->has_rank)
        look->rank = shift_compute_rank(look->pair_count, test->alpha);
    look->has_rank = true;
    for (int m = 0; m < METRIC_COUNT; m++) {
        struct metric_samples *samples = &cell->metrics[m];
        if (!is_undecided(cell, m))
            continue;
        samples->change =
            shift_estimate_paired((double *)samples->changes->data, cell->pair_count, look->rank);
        samples->verdict = classify_change(&METRICS[m], samples->change, test->threshold);
    }
}

void sequential_test_add_pair(SequentialTest *test, struct paired_samples *cell,
                              const double changes[METRIC_COUNT], double elapsed_s)
{
    cell->pair_count++;
    cell->elapsed_s += elapsed_s;
    for (int m = 0; m < METRIC_COUNT; m++)
        if (!isnan(changes[m]))
            g_array_append_val(cell->metrics[m].changes, changes[m]);
    if (cell->pair_count < test->looks[cell->look_count].pair_count)
        return;
    struct look *look = &test->looks[cell->look_count++];
    if (sequential_test_has_enough_pairs(test, cell))
        test_metrics(test, cell, look);
}

unsigned sequential_test_get_min_pairs(const SequentialTest *test)
{
    return (unsigned)shift_get_min_pairs(test->alpha);
}

bool sequential_test_has_enough_pairs(const SequentialTest *test, const struct paired_samples *cell)
{
    return cell->pair_count >= sequential_test_get_min_pairs(test);
}

struct interval sequential_test_get_change(const SequentialTest *test,
                                           const struct paired_samples *cell, int metric_index)
{
    const struct metric_samples *samples = &cell->metrics[metric_index];
    if (!isnan(samples->change.value))
        return samples->change;
    return estimate_get_interval_with_alpha(
        estimate_mean((double *)samples->changes->data, samples->changes->len), test->alpha);
}
