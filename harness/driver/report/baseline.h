/* The ratio of each cell to a baseline collector, and geometric means of those ratios: of
 * throughput in closed loops, and of tail latency in open ones. Main thread only. */
#ifndef GCLAB_REPORT_BASELINE_H
#define GCLAB_REPORT_BASELINE_H

#include "report/variants.h"
#include "util/text.h"

struct cell_ratio {
    const struct series *series;
    const struct variant *variant;
    const struct ratio_group *group;
    struct estimate ratio; /* NAN if there is an `absence_reason`; no error for the baseline */
    const char *absence_reason;
    bool is_insufficient; /* this cell or the baseline's has too few samples for the percentile */
};

/* A comparison group: one workload at one heap and load. */
struct ratio_group {
    const struct trial_config *config;
    char *workload_name; /* unique in `heap_set` */
    GPtrArray *cells;    /* of struct cell_ratio */
    GHashTable *cells_by_variant;
    const struct ratio_set *heap_set, *overall_set;
};

struct variant_mean {
    const struct variant *variant;
    unsigned ratio_count; /* the groups of the set in which it has a ratio */
    /* NAN unless it has a ratio in every one of the set's `common_groups`. */
    struct interval mean;
    bool is_insufficient;
};

/* The groups of one load, at one heap or at all. Every mean covers the same groups: those in which
 * each required variant has a ratio. */
struct ratio_set {
    const struct trial_config *config; /* of its first group */
    GPtrArray *groups;                 /* of struct ratio_group */
    GHashTable *common_groups;
    /* Of struct variant: the baseline, and then each collector other than Epsilon and jemalloc that
     * has a ratio in more than half of the baseline's groups. Requiring the rest would leave few
     * groups or none. */
    GPtrArray *required_variants;
    GPtrArray *means; /* of struct variant_mean, in the order of the variants */
    GHashTable *means_by_variant;
    GPtrArray *heap_sets; /* in ascending order; empty unless this set spans all heaps */
};

typedef struct {
    const struct variant *variant;
    enum percentile percentile; /* the same for all open loops, so that means do not mix them */
    GPtrArray *overall_sets;    /* one for each load, closed loops first */
    GPtrArray *groups;          /* of struct ratio_group */
    /* Private. */
    Variants *variants;
    GHashTable *cells_by_series;
} Baseline;

/* `name` is as for variants_find_baseline(). `results` must outlive the result. */
Baseline *baseline_new(const Results *results, const char *name, GError **error);
void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

/* NULL for a probe. */
const struct cell_ratio *baseline_get_cell(const Baseline *baseline, const struct series *series);

/* NULL if `variant` has a ratio in `group`. */
const char *ratio_group_explain_absence(const struct ratio_group *group,
                                        const struct variant *variant);

#endif
