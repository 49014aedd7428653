/* A series: the forks of one cell, on one build and machine. Statistics cover its successful forks,
 * and are NAN where nothing was measured. */
#ifndef GCLAB_RESULTS_SERIES_H
#define GCLAB_RESULTS_SERIES_H

#include "common/durations.h"
#include "results/config.h"
#include "results/measurement.h"
#include "stats/estimate.h"
#include "stats/min_mean.h"

enum cost_kind { COST_WALL, COST_CPU, COST_KIND_COUNT };

enum histogram_kind { HISTOGRAM_PAUSES, HISTOGRAM_STALLS, HISTOGRAM_LATENCY, HISTOGRAM_KIND_COUNT };

/* The series of one workload configuration on one machine, at any heap and load. */
struct workload_group {
    GPtrArray *series;
    /* The cache of results/overhead.h, indexed by config_is_hotspot(). */
    bool has_min_costs;
    struct cost_reference {
        struct min_mean min_remainder;
        struct variance_pool cost_variances;
    } min_costs[2][COST_KIND_COUNT];
};

/* The forks of a series that ended with one status other than TRIAL_OK. */
struct failure_summary {
    enum trial_status status;
    unsigned count;
    char *message; /* the first that any of them had, or NULL */
};

struct series {
    struct trial_config config; /* of its first record */
    char *first_ended;          /* that record's `ended`, or NULL */
    unsigned success_count;
    unsigned failure_count;               /* includes unsupported forks */
    unsigned rising_count, falling_count; /* forks whose iterations still had that trend */
    bool is_sequential;                   /* whether `--precision` decided the number of forks */
    /* Both in the order of first appearance. */
    unsigned failure_kind_count;
    struct failure_summary *failures;
    struct string_list checksums;      /* the first few distinct ones */
    struct timeline_summary *timeline; /* the first that a fork had, or NULL */
    GPtrArray *comparison_group;       /* of struct series, with this one */
    struct workload_group *workload_group;
    unsigned collector_index; /* among the series of its collector in the comparison group */
    /* The series that differ from this one only in `machine.page_bytes` form a ring. NULL if there
     * is no other. */
    struct series *next_page_variant;
    /* NULL unless results_drop_superseded() dropped a series in favour of this one. Then these are
     * the --cell patterns that distinguish the two. */
    const char *superseding_pattern, *superseded_pattern;
    /* Private. */
    const struct peer_index *peer_index;
    GPtrArray *forks;
    char *histograms[HISTOGRAM_KIND_COUNT]; /* the sums of the first `merged_count` forks */
    unsigned merged_count;
};

/* Takes the configuration and `ended` from its first record, which it does not add. */
struct series *series_new(const TrialRecord *record);
void series_free(struct series *series);

/* Moves the measurements and the timeline out of `record`. */
void series_add(struct series *series, TrialRecord *record);

/* The forks that ended with `status`, which is not TRIAL_OK. */
unsigned series_count_failures(const struct series *series, enum trial_status status);

/* Whether its operations arrived on a schedule. */
bool series_is_open_loop(const struct series *series);

/* Whether any fork could not keep up with the schedule. */
bool series_is_overloaded(const struct series *series);

/* Whether a CPU quota stopped any fork, so that its figures are not the collector's alone. */
bool series_is_throttled(const struct series *series);

/* A successful fork, with `index` below `success_count`. Read its histograms only through
 * series_decode_histogram(). */
const struct measurements *series_get_fork(const struct series *series, unsigned index);

/* An array of double, with an item for each fork that has the measurement. */
GArray *series_collect_values(const struct series *series, struct measurement_ref ref);

struct estimate series_estimate_mean(const struct series *series, struct measurement_ref ref);

/* As estimate_log_mean(). */
struct estimate series_estimate_log_mean(const struct series *series, struct measurement_ref ref,
                                         double offset);

/* The quotient of the two means. Forks that ran in the same pass are paired. */
struct estimate series_estimate_ratio(const struct series *numerator,
                                      const struct series *denominator, struct measurement_ref ref);

/* The same for the quotient of the geometric means, which series_estimate_latency() gives. */
struct estimate series_estimate_geometric_ratio(const struct series *numerator,
                                                const struct series *denominator,
                                                struct measurement_ref ref);

/* The geometric mean over the forks. */
struct interval series_estimate_latency(const struct series *series, enum percentile percentile);

/* Whether any fork lists the percentile in `latency.insufficient`. */
bool series_has_insufficient_latency(const struct series *series, enum percentile percentile);

double series_compute_median(const struct series *series, struct measurement_ref ref);
double series_compute_max(const struct series *series, struct measurement_ref ref);

/* The mean of `dividend` over the mean of `divisor`. */
double series_divide_means(const struct series *series, struct measurement_ref dividend,
                           struct measurement_ref divisor);

/* The names in a map of any fork, such as MEASUREMENT(phases_ms), in the order of first appearance.
 * The array holds interned strings. */
GPtrArray *series_collect_entry_names(const struct series *series, struct measurement_ref map);

/* The sum over all forks; the caller frees it. */
struct durations *series_decode_histogram(const struct series *series, enum histogram_kind kind);

#endif
