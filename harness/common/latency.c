#include "common/latency.h"

bool latency_is_overload(struct latency_load load)
{
    return load.ops_since_idle > load.served_ops / 2;
}

struct latency_summary latency_summarize(const struct latency *latency)
{
    const struct durations *durations = latency->durations;
    uint64_t count = durations_get_count(durations);
    struct latency_summary summary = {
        .rate = make_integer((int64_t)latency->rate),
        .count = make_integer((int64_t)count),
        .overloaded = make_boolean(latency->overloaded),
    };
    if (!count)
        return summary;
    summary.mean_ms = make_real(durations_get_total_ms(durations) / (double)count);
    summary.p50_ms = make_real(durations_compute_quantile_ms(durations, 0.5));
    summary.p99_ms = make_real(durations_compute_quantile_ms(durations, 0.99));
    summary.p999_ms = make_real(durations_compute_quantile_ms(durations, 0.999));
    summary.max_ms = make_real(durations_get_max_ms(durations));
    summary.histogram = durations_encode(durations);
    return summary;
}
