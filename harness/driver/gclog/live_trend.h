/* Decides whether the live set in a GC log is rising. Any thread. */
#ifndef GCLAB_GCLOG_LIVE_TREND_H
#define GCLAB_GCLOG_LIVE_TREND_H

#include "gclog/log_analysis.h"

struct live_trend {
    bool is_rising; /* to the end of the log, or until it fills the heap */
    /* If so, the mean sizes in the first and the last third of the sampled time. */
    double early_bytes, late_bytes;
};

struct live_trend log_compute_live_trend(const struct log_analysis *analysis);

#endif
