#include "gclog/live_trend.h"

#include "stats/estimate.h"

#include <gclab/size.h>

enum { MIN_TREND_SAMPLES = 4 };

/* `third` is 0, 1 or 2, and divides the time from the first sample to the last. NAN if that part
 * has no sample. */
static double compute_mean_in_third(const GArray *live_samples, int third)
{
    const struct live_sample *samples = (const struct live_sample *)live_samples->data;
    double span_s = samples[live_samples->len - 1].time_s - samples[0].time_s;
    g_autofree double *sizes = g_new(double, live_samples->len);
    size_t count = 0;
    for (unsigned i = 0; i < live_samples->len; i++)
        if (fmin(floor(3 * (samples[i].time_s - samples[0].time_s) / span_s), 2) == third)
            sizes[count++] = samples[i].bytes;
    return estimate_mean(sizes, count).value;
}

struct live_trend log_compute_live_trend(const struct log_analysis *analysis)
{
    /* Logs round to MiB, and an upper bound includes garbage that varies from cycle to cycle. */
    const double min_rise_bytes = 3 * GC_MIB;
    const double min_relative_rise = analysis->is_live_upper_bound ? 0.2 : 0.1;
    if (analysis->live_samples->len < MIN_TREND_SAMPLES)
        return (struct live_trend){false, NAN, NAN};
    double early_bytes = compute_mean_in_third(analysis->live_samples, 0);
    double middle_bytes = compute_mean_in_third(analysis->live_samples, 1);
    double late_bytes = compute_mean_in_third(analysis->live_samples, 2);
    double rise_bytes = late_bytes - early_bytes;
    /* A program that fills its caches and then stops growing has most of its rise early. */
    bool is_sustained = isnan(middle_bytes) || (late_bytes - middle_bytes > rise_bytes / 4 &&
                                                middle_bytes - early_bytes > rise_bytes / 10);
    bool is_rising = rise_bytes > fmax(min_rise_bytes, min_relative_rise * early_bytes) &&
                     (is_sustained || late_bytes > 0.85 * analysis->capacity_bytes);
    return (struct live_trend){is_rising, early_bytes, late_bytes};
}
