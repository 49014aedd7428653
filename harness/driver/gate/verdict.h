/* What a comparison of two builds has found. A change is the logarithm of candidate over base. */
#ifndef GCLAB_GATE_VERDICT_H
#define GCLAB_GATE_VERDICT_H

#include "results/metrics.h"
#include "results/warnings.h"
#include "stats/estimate.h"

/* The probability of a false regression in a whole comparison, over all its cells and metrics. */
#define FALSE_ALARM_RATE 0.01

/* A cell has a throughput or a latency, and never both. */
enum { METRICS_PER_CELL = METRIC_COUNT - 1 };

enum verdict { VERDICT_INCONCLUSIVE, VERDICT_UNCHANGED, VERDICT_IMPROVED, VERDICT_REGRESSED };
extern const char *const VERDICT_NAMES[VERDICT_REGRESSED + 1];

/* Of a cell, or of a whole comparison. */
enum outcome { OUTCOME_PASS, OUTCOME_NO_VERDICT, OUTCOME_FAIL };
extern const char *const OUTCOME_NAMES[];

enum side { SIDE_BASE, SIDE_CANDIDATE, SIDE_COUNT };
extern const char *const SIDE_NAMES[SIDE_COUNT];

struct metric_verdict {
    const struct metric *metric;
    double base, candidate; /* typical values */
    struct interval change; /* its bounds are NAN if they are unknown */
    enum verdict verdict;
    bool is_exact; /* a count that needs no statistics */
};

struct cell_verdict {
    struct trial_config config;
    GArray *metrics;       /* of struct metric_verdict */
    unsigned sample_count; /* pairs, or the forks of the side with fewer */
    char *failure;         /* why it fails the gate whatever its metrics say, or NULL */
    char *skip_reason;     /* why it is not compared, or NULL */
    GArray *differences;   /* of struct setting_difference, from the base to the candidate */
    bool prevents_pass;    /* it is skipped, although both sides have it and could be compared */
    bool has_page_variants, has_same_checksum, is_accepted;
};

typedef struct {
    GPtrArray *cells;        /* of struct cell_verdict */
    const char *sample_name; /* "pairs" or "forks" */
    WarningCounts *warnings; /* of the trials that were compared */
    /* If a cell has too few pairs: what each cell needs, and a budget that allows it. Else 0. */
    unsigned needed_pair_count, needed_budget_s;
} GateResult;

GateResult *gate_result_new(const char *sample_name);
void gate_result_free(GateResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GateResult, gate_result_free)

struct cell_verdict *gate_result_add_cell(GateResult *result, const struct trial_config *config);

/* A failure takes precedence. There is no verdict if a cell prevents a pass, or if every cell is
 * skipped. An accepted cell counts as one that passes. */
enum outcome gate_result_get_outcome(const GateResult *result, bool strict);

/* The size of such a change reflects only metric_compute_log()'s treatment of 0. */
bool metric_verdict_is_increase_from_zero(const struct metric_verdict *result);

/* The same interval, with its sign chosen so that more is worse. */
struct interval convert_change_to_loss(const struct metric *metric, struct interval change);

/* `threshold` is the smallest change of interest, as a fraction. */
enum verdict classify_change(const struct metric *metric, struct interval change, double threshold);

/* Why the two sides of a cell did not do the same work, or NULL. */
char *describe_work_mismatch(const struct trial_config *base, const struct trial_config *candidate);

/* For two trials of the same fixed work: compares the checksums, and the counts if they are
 * deterministic. */
void cell_verdict_compare_fixed_work(struct cell_verdict *cell, const struct measurements *base,
                                     const struct measurements *candidate, double threshold);

unsigned cell_verdict_count_metrics(const struct cell_verdict *cell, enum verdict verdict);

/* Disregards `is_accepted`. With `strict`, an inconclusive metric fails too. */
enum outcome cell_verdict_get_outcome(const struct cell_verdict *cell, bool strict);

#endif
