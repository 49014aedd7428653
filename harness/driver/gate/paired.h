/* The scheduler that compares two backends, by pairs of trials in random order on the same CPUs. */
#ifndef GCLAB_GATE_PAIRED_H
#define GCLAB_GATE_PAIRED_H

#include "gate/verdict.h"
#include "study/trial_loop.h"

/* Fixed work runs once on each side: that of `config.mode.rounds`, or for a timed cell that of
 * `fixed_rounds`, before its pairs. */
struct gate_cell {
    struct trial_config config;
    optional_integer fixed_rounds;
    const char *unsupported_reason; /* if set, it runs on neither side */
};

struct paired_comparison {
    const Machine *machine;
    Backend *backends[SIDE_COUNT];
    const GArray *cells; /* of struct gate_cell */
    double threshold;
    int64_t budget_ns;
    unsigned fixed_pair_count;   /* instead of the budget, or 0 */
    optional_integer timeout_ns; /* for each trial */
};

/* NULL after an error, or an interrupt. */
GateResult *compare_backends(const struct paired_comparison *comparison, TrialStore *store,
                             GError **error);

#endif
