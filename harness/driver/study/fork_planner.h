/* Decides which cells get a fork in each pass, and when a study stops. It runs no process and reads
 * no clock, so that a simulation can drive it. docs/method.md states the rule. One thread at a
 * time.
 */
#ifndef GCLAB_STUDY_FORK_PLANNER_H
#define GCLAB_STUDY_FORK_PLANNER_H

#include "stats/paired_ratio.h"

#include <stdint.h>

enum {
    MIN_INTERVAL_PASSES = 2, /* fewer give no interval */
    MIN_SPREAD_PASSES = 3,   /* fewer say too little about a cell's spread to prefer another cell */
    MIN_PRECISE_PASSES = 12, /* a cell with fewer is never taken for precise */
    MAX_ADAPTIVE_PASSES = 1000,
};

#define DEFAULT_PRECISION_PERCENT 5

/* A latency percentile varies several times as much as a throughput. Unless the user gave a
 * precision, it is measured to this multiple of a throughput's, or it would take all the time. */
#define LATENCY_PRECISION_FACTOR 10

struct fork_goal {
    /* Every cell takes part in `min_pass_count` passes whatever the budget, and then in
     * `full_pass_count` if the budget allows. With the same minimum and maximum, the forks are
     * fixed.
     */
    unsigned min_pass_count, full_pass_count, max_pass_count;
    /* Relative margins of 95% intervals: of a throughput or a ratio, and of a p99 latency. */
    double precision, latency_precision;
    bool uses_whole_budget;      /* if so, the precisions only weigh one cell against another */
    int64_t start_ns, budget_ns; /* the budget is 0 if there is none */
};

struct fork_goal fork_goal_make_fixed(unsigned pass_count);
struct fork_goal fork_goal_make_adaptive(double precision, int64_t budget_ns);

static inline bool fork_goal_is_fixed(const struct fork_goal *goal)
{
    return goal->min_pass_count == goal->max_pass_count;
}

struct planned_cell {
    /* The caller sets these before the first fork. */
    bool is_latency;
    /* If set, what must be precise is the ratio to that cell, which joins each pass of this one. */
    struct planned_cell *reference;
    /* The planner sets these. */
    unsigned fork_count; /* includes failures */
    bool has_failed;     /* further forks are pointless */
    bool is_reference;
    double deviation; /* relative, of one fork; NAN if the cell has no interval of its own */
    double fork_s;    /* the predicted time of a fork */
    /* Private. */
    GArray *samples, *durations_s;
    double priority;
    bool is_chosen;
};

typedef struct {
    struct fork_goal goal;
    struct planned_cell *cells;
    unsigned cell_count;
} ForkPlanner;

ForkPlanner *fork_planner_new(const struct fork_goal *goal, unsigned cell_count);
void fork_planner_free(ForkPlanner *planner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ForkPlanner, fork_planner_free)

/* The sample's value is a throughput or a latency, and NAN if the fork has no usable one. */
void planned_cell_add_fork(struct planned_cell *cell, struct pass_sample sample, double duration_s);

/* As reports compute it: the throughput, the ratio to the reference, or the latency's logarithm. */
struct estimate planned_cell_estimate(const struct planned_cell *cell);

/* Brings each cell's `deviation`, `fork_s` and `is_reference` up to date. */
void fork_planner_update(ForkPlanner *planner);

double fork_planner_get_precision(const ForkPlanner *planner, const struct planned_cell *cell);

/* Whether any cell has had fewer than `min_pass_count` passes. */
bool fork_planner_has_required_pass(const ForkPlanner *planner);

/* The indices of the cells of the next pass in their order, as an array of unsigned.
 * It is empty when the study is over. `remaining_s` may be INFINITY. */
GArray *fork_planner_plan_pass(ForkPlanner *planner, double remaining_s);

#endif
