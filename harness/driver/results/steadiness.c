#include "results/steadiness.h"

#include "common/holdups.h"
#include "common/steady_state.h"

/* A record without `steady_state` has only totals, which cannot show survivors that are still
 * ageing. */
static enum steadiness derive_steadiness(const struct trial_config *config,
                                         const struct measurements *fork)
{
    const struct collection_counts *counts = &fork->collections;
    double allocated_bytes = get_number(fork->allocated_bytes);
    double young_count = get_number(counts->young);
    if (get_number(counts->full) > 0 || get_number(counts->concurrent) >= STEADY_CYCLE_COUNT ||
        allocated_bytes == 0)
        return STEADINESS_STEADY;
    /* Epsilon and malloc never collect. A tracing collector must, to allocate a whole heap. */
    if (g_str_equal(config->collector, "epsilon") || g_str_equal(config->collector, "jemalloc") ||
        g_str_equal(config->collector, HOTSPOT_PREFIX "epsilon") ||
        (young_count == 0 && allocated_bytes >= get_number(config->heap_bytes)))
        return STEADINESS_STEADY;
    double promoted_bytes = get_number(fork->promoted_bytes);
    if (young_count >= STEADY_TENURING_COUNT &&
        steady_is_growth_negligible(promoted_bytes, allocated_bytes))
        return STEADINESS_STEADY;
    /* Up to a young generation of promoted bytes may be the data that the workload set up. */
    bool has_grown = promoted_bytes > get_number(fork->young_bytes);
    return has_grown || get_number(fork->latency.steady) == 0 ? STEADINESS_NOT_STEADY
                                                              : STEADINESS_UNKNOWN;
}

enum steadiness fork_get_steadiness(const struct trial_config *config,
                                    const struct measurements *fork)
{
    if (!fork->steady_state)
        return derive_steadiness(config, fork);
    return fork->steady_state == STEADY_REACHED ? STEADINESS_STEADY : STEADINESS_NOT_STEADY;
}

enum steadiness series_get_steadiness(const struct series *series)
{
    enum steadiness lowest = series->success_count ? STEADINESS_STEADY : STEADINESS_UNKNOWN;
    for (unsigned i = 0; i < series->success_count; i++) {
        enum steadiness each = fork_get_steadiness(&series->config, series_get_fork(series, i));
        lowest = MIN(lowest, each);
    }
    return lowest;
}

const char *series_explain_unsteadiness(const struct series *series)
{
    static const char *const EXPLANATIONS[] = {
        [STEADY_TOO_SHORT] = "the trial had a fixed length, which was too short",
        [STEADY_SLOW_GROWTH] = "old space grows too slowly to be collected within the time limit; "
                               "use a smaller heap or more --iterations",
        [STEADY_SLOW_ALLOCATION] = "it allocates too slowly to fill the heap within the time "
                                   "limit; use a smaller heap or more --iterations",
        [STEADY_TIME_LIMIT] = "old space was not collected within the time limit; use a smaller "
                              "heap or more --iterations",
    };
    if (series_get_steadiness(series) != STEADINESS_NOT_STEADY)
        return NULL;
    for (unsigned i = 0; i < series->success_count; i++)
        if (series_get_fork(series, i)->steady_state > STEADY_REACHED)
            return EXPLANATIONS[series_get_fork(series, i)->steady_state];
    return "old space was not collected; measure it again";
}

bool series_has_unsteady_latency(const struct series *series)
{
    return series_estimate_mean(series, MEASUREMENT(latency.steady)).value < 1;
}

/* A short trial can seem steady because it missed slow growth, so steadiness decides only in favour
 * of the series that also measured for longer. */
static bool has_better_evidence(const struct series *series, const struct series *other)
{
    return series_get_steadiness(series) > series_get_steadiness(other) &&
           series_estimate_mean(series, MEASUREMENT(seconds)).value >
               series_estimate_mean(other, MEASUREMENT(seconds)).value;
}

static bool is_stricter_mode(const struct trial_mode *mode, const struct trial_mode *other)
{
    const double differences[] = {
        is_true(mode->until_steady) - is_true(other->until_steady),
        fmax(get_number(mode->min_heaps), 0) - fmax(get_number(other->min_heaps), 0),
        get_number(mode->iterations) * get_number(mode->time_ns) -
            get_number(other->iterations) * get_number(other->time_ns),
        get_number(mode->warmups) * get_number(mode->time_ns) -
            get_number(other->warmups) * get_number(other->time_ns),
        get_number(mode->iterations) - get_number(other->iterations),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
        if (differences[i] != 0)
            return differences[i] > 0;
    return false;
}

bool series_is_steadier(const struct series *series, const struct series *other)
{
    return has_better_evidence(series, other) ||
           (!has_better_evidence(other, series) &&
            is_stricter_mode(&series->config.mode, &other->config.mode));
}

/* Stalls come in slices, whose times a record does not have. A window in which the mutator had less
 * than this share of the time is taken to be one hold-up. */
#define STALLED_UTILISATION 0.25

static double derive_holdup_ms(const struct measurements *fork)
{
    bool has_stalls = get_number(fork->stalls.total_ms) > 0;
    double holdup_ms = has_stalls && !fork->mmu.count ? get_number(fork->longest_round_ms) : 0;
    for (size_t i = 0; i < fork->mmu.count; i++) {
        double window_ms = g_ascii_strtod(fork->mmu.items[i].name, NULL);
        double utilisation = fork->mmu.items[i].value;
        double mutator_ms = utilisation * window_ms;
        if (utilisation < STALLED_UTILISATION &&
            (has_stalls || mutator_ms * 1e6 < HOLDUP_MAX_GAP_NS))
            holdup_ms = fmax(holdup_ms, window_ms - mutator_ms);
    }
    return holdup_ms;
}

double fork_get_longest_holdup_ms(const struct measurements *fork)
{
    if (!is_present(fork->pauses.max_ms))
        return NAN;
    double holdup_ms = is_present(fork->longest_holdup_ms) ? get_number(fork->longest_holdup_ms)
                                                           : derive_holdup_ms(fork);
    double delay_ms = fmax(get_number(fork->pauses.max_ms), get_number(fork->stalls.max_ms));
    return fmax(holdup_ms, delay_ms);
}

double series_get_longest_holdup_ms(const struct series *series)
{
    double longest_ms = NAN;
    for (unsigned i = 0; i < series->success_count; i++) {
        double holdup_ms = fork_get_longest_holdup_ms(series_get_fork(series, i));
        if (isnan(holdup_ms))
            return NAN;
        longest_ms = fmax(longest_ms, holdup_ms);
    }
    return longest_ms;
}
