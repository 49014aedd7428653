/* The one rule for which series may be ranked or advised. Main thread only. */
#ifndef GCLAB_REPORT_ELIGIBILITY_H
#define GCLAB_REPORT_ELIGIBILITY_H

#include "results/series.h"

enum exclusion {
    EXCLUSION_NONE,
    EXCLUSION_PROBE,
    EXCLUSION_BASELINE,
    /* Each of these applies if it holds for any fork. */
    EXCLUSION_FAILED,
    EXCLUSION_THROTTLED,
    EXCLUSION_OVERLOADED,
    EXCLUSION_COUNT
};

/* The first reason that applies. */
enum exclusion series_get_exclusion(const struct series *series);

static inline bool series_is_rankable(const struct series *series)
{
    return series_get_exclusion(series) == EXCLUSION_NONE;
}

#endif
