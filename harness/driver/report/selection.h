/* Selects the comparison groups of a workload group that a report shows in detail, and the
 * statistics by which it compares their series. Main thread only. */
#ifndef GCLAB_REPORT_SELECTION_H
#define GCLAB_REPORT_SELECTION_H

#include "results/peers.h"
#include "results/results.h"

/* The most series that one plot or sentence includes. */
enum { MAX_DISPLAYED_SERIES = 24 };

/* A comparison group is an array of struct series. Probes are excluded. */
typedef struct {
    const struct workload_group *workload_group;
    const struct trial_config *config; /* of the workload group's first series */
    GPtrArray *closed_loop_groups;     /* all of them, sorted by heap */
    GPtrArray *all_open_loop_groups;   /* sorted by heap, then by rate */
    GPtrArray *open_loop_groups; /* those with the heap of `open_loop_group`, sorted by rate */
    /* The representatives: of the groups with the most series, the one with the median heap, and at
     * that heap with the median rate. NULL if there is no group of the kind. */
    const GPtrArray *closed_loop_group, *open_loop_group;
} GroupSelection;

GroupSelection *group_selection_new(const struct workload_group *workload_group);
void group_selection_free(GroupSelection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GroupSelection, group_selection_free)

/* That of the group's first series. */
static inline const struct trial_config *comparison_group_get_config(const GPtrArray *group)
{
    return &((const struct series *)group->pdata[0])->config;
}

/* Likewise. */
static inline const struct trial_config *
workload_group_get_config(const struct workload_group *group)
{
    return comparison_group_get_config(group->series);
}

/* The workload group's comparison groups other than probes, in the order of first appearance. */
GPtrArray *workload_group_list_comparison_groups(const struct workload_group *workload_group);

/* Those of every workload group in turn, sorted by heap and then by rate. */
GPtrArray *results_list_comparison_groups(const Results *results);

/* The percentile that represents an open loop's tail latency: p99.9, unless a collector of the
 * group has sufficient samples only for p99. */
enum percentile comparison_group_choose_percentile(const GPtrArray *group);

/* The same over an array of comparison groups. */
enum percentile comparison_groups_choose_percentile(const GPtrArray *groups);

/* Equal for the series of one collector configuration and build, in any comparison group. It has
 * the page size and the header layout where a series differs from another only in those. */
char *series_make_collector_key(const struct series *series);

/* Regroups the series of several comparison groups by series_make_collector_key(). Returns an array
 * of arrays of struct series. */
GPtrArray *group_series_by_collector_config(const GPtrArray *comparison_groups);

/* The same for one array of series, by `config.collector` alone. */
GPtrArray *group_series_by_collector_name(const GPtrArray *series_array);

/* Why the series' figures cannot be compared: the status of a failed fork, "throttled" or
 * "overloaded". NULL if they can. */
const char *series_find_defect(const struct series *series);

/* The same, or else "insufficient" if `percentile` is. */
const char *series_get_mark(const struct series *series, enum percentile percentile);

/* Successful and failed ones. */
static inline unsigned series_count_forks(const struct series *series)
{
    return series->success_count + series->failure_count;
}

/* Epsilon and jemalloc do not collect, so they serve as references and are never ranked. */
bool series_is_baseline(const struct series *series);

/* The mean of `ops_per_s`, in a closed or an open loop. */
static inline struct estimate series_estimate_throughput(const struct series *series)
{
    return series_estimate_mean(series, MEASUREMENT(ops_per_s));
}

/* The throughput divided by that of HotSpot's same collector. NAN if the comparison group has none.
 */
struct estimate series_estimate_hotspot_ratio(const struct series *series);

/* `duration_ms` as a fraction of the measured time; or NAN. */
double series_compute_time_fraction(const struct series *series,
                                    struct measurement_ref duration_ms);

/* The smallest heap in which a minimum-heap probe of the same collector configuration succeeded; or
 * NAN. */
double series_find_min_heap_bytes(const struct series *series);

#endif
