/* Lower-bound overhead over a suite of workloads: for each collector configuration and heap
 * multiple, the geometric mean over the workloads. Main thread only. */
#ifndef GCLAB_REPORT_SUITE_OVERHEAD_H
#define GCLAB_REPORT_SUITE_OVERHEAD_H

#include "results/overhead.h"
#include "results/results.h"

enum { MAX_SUITE_HEAPS = 12 };

/* A collector configuration at one heap multiple. */
struct suite_point {
    /* NAN unless every workload has an undisturbed result, so that all means are comparable. */
    struct overhead overheads[COST_KIND_COUNT];
    unsigned missing_counts[COST_KIND_COUNT]; /* the workloads that have none */
    const struct trial_config
        *first_missing[COST_KIND_COUNT]; /* NULL if there is no such workload */
};

struct suite_row {
    const struct series *series;                /* one of its series, for its label */
    struct suite_point points[MAX_SUITE_HEAPS]; /* as `heap_multiples` */
};

/* The workload groups of one machine that have closed loops at relative heaps. */
typedef struct {
    GPtrArray *workloads; /* of struct workload_group; at least two */
    /* Those with at most half as many such cells as another. They would leave most means empty. */
    GPtrArray *omitted_workloads;
    bool has_repeated_names; /* whether two of either array are the same workload */
    unsigned heap_count;
    double heap_multiples[MAX_SUITE_HEAPS]; /* ascending */
    GArray *rows;                           /* of struct suite_row, without baselines */
    bool is_truncated; /* by MAX_SUITE_HEAPS, or by MAX_DISPLAYED_SERIES rows */
} Suite;

/* An array that frees its Suite items, with at most one for each machine. */
GPtrArray *suites_collect(const Results *results);

/* Maps each series of a suite to the struct suite_point of its collector configuration and heap. */
GHashTable *suites_index_points(const GPtrArray *suites);

#endif
