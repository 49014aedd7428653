/* Judges a series against the limits that the user sets. A limit is met only if the cautious side
 * of the measurement meets it. Main thread only. */
#ifndef GCLAB_REPORT_LIMITS_H
#define GCLAB_REPORT_LIMITS_H

#include "results/series.h"

/* An absent member is no limit. */
struct advice_limits {
    optional_integer max_latency_ns, max_pause_ns;
    optional_integer max_memory_bytes;
    optional_integer min_ops_per_s;
};

enum criterion {
    CRITERION_THROUGHPUT, /* in an open loop, the rate; the only one for which higher is better */
    CRITERION_LATENCY,    /* p99.9 of the requests of all forks */
    CRITERION_PAUSE,      /* the longest hold-up of any fork */
    CRITERION_MEMORY,     /* the peak resident size of any fork */
    CRITERION_COUNT
};

extern const struct criterion_description {
    const char *title, *superlative;
    const char *field_name; /* in JSON */
    enum unit unit;
} CRITERIA[CRITERION_COUNT];

/* In ascending order of severity. */
enum limit_verdict { LIMIT_MET, LIMIT_UNDECIDED, LIMIT_MISSED };

/* Why a measurement cannot show that a limit is met. */
enum undecided_reason {
    UNDECIDED_NONE,
    UNDECIDED_UNMEASURED,
    UNDECIDED_NOT_STEADY,
    UNDECIDED_UNKNOWN_STEADINESS,
    UNDECIDED_INSUFFICIENT,
    UNDECIDED_NO_INTERVAL,
    UNDECIDED_WIDE_INTERVAL, /* it includes the limit */
    UNDECIDED_REASON_COUNT
};

struct criterion_assessment {
    /* In the criterion's unit. The value is NAN unless every fork measured it. A maximum over the
     * forks and a scheduled rate have both bounds equal to the value. */
    struct interval interval;
    bool has_sampling_error; /* false for those two kinds */
    /* The measurement's own defect, whatever the limit: at most UNDECIDED_INSUFFICIENT. */
    enum undecided_reason defect;
    /* The next three are LIMIT_MET, UNDECIDED_NONE and NAN if there is no limit. */
    enum limit_verdict verdict;
    enum undecided_reason reason; /* UNDECIDED_NONE unless the verdict is LIMIT_UNDECIDED */
    double limit_ratio;           /* above 1 if the value is beyond the limit */
};

struct assessment {
    struct criterion_assessment criteria[CRITERION_COUNT];
    enum limit_verdict verdict; /* the most severe; the series qualifies if it is LIMIT_MET */
    double max_limit_ratio;     /* at least 1; NAN if a limited criterion was not measured */
};

/* In the criterion's unit; NAN if there is no limit. */
double limits_get_value(const struct advice_limits *limits, enum criterion criterion);

static inline bool limits_have(const struct advice_limits *limits, enum criterion criterion)
{
    return !isnan(limits_get_value(limits, criterion));
}

/* The criterion to optimise: the first of throughput, pauses and memory that has no limit, or
 * throughput if all have one. A limit on latency counts as one on pauses. */
enum criterion limits_choose_objective(const struct advice_limits *limits);

/* `series` must have a successful fork. */
struct assessment limits_assess_series(const struct advice_limits *limits,
                                       const struct series *series);

#endif
