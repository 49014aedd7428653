/* The measurements that are watched for regressions, exported, and followed through history. */
#ifndef GCLAB_RESULTS_METRICS_H
#define GCLAB_RESULTS_METRICS_H

#include "results/series.h"
#include "util/text.h"

struct metric {
    const char *name; /* for people */
    struct measurement_ref ref;
    bool higher_is_better;
    /* If it is not 0, the metric is a cost: `ref` is a duration, and the value is its nanoseconds
     * per operation. A cost below this share of the measured time is negligible. */
    double negligible_share;
};

enum {
    METRIC_THROUGHPUT, /* of a closed loop */
    METRIC_LATENCY,    /* of an open one */
    METRIC_PAUSE,
    METRIC_RESIDENT,
    METRIC_LIVE,
    METRIC_STALLS,
    METRIC_GC_CPU,
    METRIC_COUNT
};

extern const struct metric METRICS[METRIC_COUNT];

static inline bool metric_is_cost(const struct metric *metric)
{
    return metric->negligible_share > 0;
}

static inline enum unit metric_get_unit(const struct metric *metric)
{
    return metric_is_cost(metric) ? UNIT_NS : measurement_get_unit(metric->ref);
}

/* Follows the unit's name. */
static inline const char *metric_get_unit_suffix(const struct metric *metric)
{
    return metric_is_cost(metric) ? "/op" : "";
}

/* As unit_get_name() and unit_format_value(), with that suffix. */
struct text metric_get_unit_name(const struct metric *metric);
struct text metric_format_value(const struct metric *metric, double value);

/* NAN if it was not measured. */
double metric_get_value(const struct metric *metric, const struct measurements *trial);

/* The measured time per operation, or NAN. */
double measurements_compute_op_ns(const struct measurements *trial);
double series_compute_op_ns(const struct series *series);

/* False for the throughput of an open loop, and for the latency of a closed one. */
bool metric_is_applicable(const struct metric *metric, const struct trial_config *config);

/* Over the forks, like the next two. */
struct estimate metric_estimate_mean(const struct metric *metric, const struct series *series);

/* Its bounds are positive if its value is. NAN where the metric is not applicable, and for the
 * latency under overload. */
struct interval metric_estimate_interval(const struct metric *metric, const struct series *series);

/* The mean of metric_compute_log(). */
struct estimate metric_estimate_log_mean(const struct metric *metric, const struct series *series,
                                         double op_ns);

/* The smallest value that can be measured. It is added before a logarithm is taken. */
double metric_get_log_offset(const struct metric *metric);

/* The scale on which changes are judged. It is finite for 0, as in a trial without any pause. A
 * negligible cost counts as the largest such cost, so that it shows no change. That depends on the
 * time per operation `op_ns`, which must be the same for all values that are compared. */
double metric_compute_log(const struct metric *metric, double value, double op_ns);

/* The rest is for the units that metrics have. "ops/s", "ms", "bytes", or "" for a count. */
const char *unit_get_name(enum unit unit);

/* "1.44 M ops/s", "0.120 ms", "23.1 MiB". */
struct text unit_format_value(enum unit unit, double value);

/* A multiple of a unit, for an axis. */
struct unit_scale {
    double factor;
    struct text name; /* "million ops/s" */
};

/* The one in which values up to `max_value` are easy to read. */
struct unit_scale unit_choose_scale(enum unit unit, double max_value);

#endif
