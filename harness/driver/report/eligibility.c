#include "report/eligibility.h"

#include "report/selection.h"

enum exclusion series_get_exclusion(const struct series *series)
{
    if (series->config.probe != PROBE_NONE)
        return EXCLUSION_PROBE;
    if (series_is_baseline(series))
        return EXCLUSION_BASELINE;
    if (series->failure_count)
        return EXCLUSION_FAILED;
    if (series_is_throttled(series))
        return EXCLUSION_THROTTLED;
    return series_is_overloaded(series) ? EXCLUSION_OVERLOADED : EXCLUSION_NONE;
}
