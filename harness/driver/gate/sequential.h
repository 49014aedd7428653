/* The sequential test that spends a time budget on pairs of trials. It runs nothing itself, so that
 * a simulation can drive it.
 *
 * A metric is tested only at fixed numbers of pairs, the *looks*, each with an equal share of the
 * false alarm rate. The rate then holds however the pairs are allocated to the cells, and whenever
 * the comparison stops. */
#ifndef GCLAB_GATE_SEQUENTIAL_H
#define GCLAB_GATE_SEQUENTIAL_H

#include "gate/verdict.h"

enum { MAX_LOOKS = 28, MAX_PAIRS = 1000 };

/* The pairs of one cell. */
struct paired_samples {
    unsigned pair_count, look_count;
    double elapsed_s;
    bool is_excluded; /* it gets no more pairs */
    struct metric_samples {
        GArray *changes; /* of double: one for each pair that has the metric */
        struct interval change;
        enum verdict verdict; /* final once it is other than inconclusive */
    } metrics[METRIC_COUNT];
};

typedef struct {
    double threshold, alpha;
    unsigned look_count;
    struct look {
        size_t pair_count;
        size_t rank; /* computed when it is first needed */
        bool has_rank;
    } looks[MAX_LOOKS];
    unsigned cell_count;
    struct paired_samples *cells;
} SequentialTest;

/* A `fixed_pair_count` other than 0 gives one look, and every cell that many pairs. */
SequentialTest *sequential_test_new(unsigned cell_count, double threshold,
                                    unsigned fixed_pair_count);
void sequential_test_free(SequentialTest *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SequentialTest, sequential_test_free)

/* The cell that gets the next pair; NULL if none needs one that fits into `remaining_s`. Each cell
 * gets two pairs regardless of the time. */
struct paired_samples *sequential_test_choose_cell(const SequentialTest *test, double remaining_s);

/* A change is NAN for a metric that the pair lacks. */
void sequential_test_add_pair(SequentialTest *test, struct paired_samples *cell,
                              const double changes[METRIC_COUNT], double elapsed_s);

/* The number of pairs that a cell needs for a verdict. */
unsigned sequential_test_get_min_pairs(const SequentialTest *test);

/* Whether the cell has enough pairs for a verdict. */
bool sequential_test_has_enough_pairs(const SequentialTest *test,
                                      const struct paired_samples *cell);

/* The interval of the last look; before the first, Student's, which decides nothing. */
struct interval sequential_test_get_change(const SequentialTest *test,
                                           const struct paired_samples *cell, int metric_index);

#endif
