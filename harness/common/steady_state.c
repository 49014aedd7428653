#include "common/steady_state.h"

#include <math.h>

enum { MIN_YOUNG_COUNT = 3, MIN_GROWING_WINDOW_COUNT = 2 };

/* What a runtime and the harness leave behind, and the rounding of allocation buffers. */
#define NEGLIGIBLE_BYTES 16384.0
#define NEGLIGIBLE_FRACTION 1e-4

struct steady_state steady_state_make(int64_t heap_bytes, int64_t limit_ns,
                                      struct steady_sample start)
{
    return (struct steady_state){
        .heap_bytes = heap_bytes, .limit_ns = limit_ns, .start = start, .window_start = start};
}

bool steady_is_growth_negligible(double growth_bytes, double allocated_bytes)
{
    return growth_bytes <= NEGLIGIBLE_BYTES + NEGLIGIBLE_FRACTION * allocated_bytes;
}

/* Whether the young generation was reused often enough, if the trial were `scale` times as long. */
static bool has_turned_over(const struct steady_state *state, struct steady_sample sample,
                            double scale)
{
    return scale * (double)(sample.young_count - state->start.young_count) >= MIN_YOUNG_COUNT ||
           scale * (double)(sample.allocated_bytes - state->start.allocated_bytes) >=
               (double)state->heap_bytes;
}

/* Whether more was promoted than a runtime's own objects, rounded to regions, can explain. A few
 * collections without promotion may then be the interval between two bursts. */
static bool may_promote_in_bursts(const struct steady_state *state, struct steady_sample sample)
{
    enum { RUNTIME_BYTES = 4 << 20, HEAP_DIVISOR = 256 };
    return sample.promoted_bytes - state->start.promoted_bytes >
           RUNTIME_BYTES + state->heap_bytes / HEAP_DIVISOR;
}

/* Survivors may age for many collections before any is promoted, and may be promoted without new
 * ones taking their place. So only both measures together show that there is growth, or none. */
static void update_window(struct steady_state *state, struct steady_sample sample)
{
    struct steady_sample first = state->window_start;
    if (first.young_count == 0) { /* `retained_bytes` is not known before a collection */
        state->window_start = sample;
        return;
    }
    int64_t young_count = sample.young_count - first.young_count;
    if (!has_turned_over(state, sample, 1) ||
        2 * young_count <= first.young_count - state->start.young_count)
        return;
    double allocated_bytes = (double)(sample.allocated_bytes - first.allocated_bytes);
    double promoted_bytes = (double)(sample.promoted_bytes - first.promoted_bytes);
    double retained_bytes = (double)(sample.retained_bytes - first.retained_bytes);
    bool is_negligible =
        steady_is_growth_negligible(fmax(promoted_bytes, retained_bytes), allocated_bytes);
    if (is_negligible && young_count < STEADY_TENURING_COUNT &&
        may_promote_in_bursts(state, sample))
        return;
    state->is_growth_negligible = is_negligible;
    bool is_growing =
        !steady_is_growth_negligible(fmin(promoted_bytes, retained_bytes), allocated_bytes);
    state->growing_window_count = is_growing ? state->growing_window_count + 1 : 0;
    state->growth_bytes_per_ns =
        fmax(promoted_bytes, retained_bytes) / (double)(sample.time_ns - first.time_ns);
    state->window_start = sample;
}

static bool is_steady(const struct steady_state *state, struct steady_sample sample)
{
    const struct steady_sample *start = &state->start;
    return sample.allocated_bytes == start->allocated_bytes ||
           sample.full_count > start->full_count ||
           sample.cycle_count - start->cycle_count >= STEADY_CYCLE_COUNT ||
           (sample.young_count == start->young_count ? has_turned_over(state, sample, 1)
                                                     : state->is_growth_negligible);
}

/* Extrapolates a trial that is not steady yet to `limit_ns`. */
static enum steady_verdict predict_verdict(const struct steady_state *state,
                                           struct steady_sample sample)
{
    double elapsed_ns = (double)(sample.time_ns - state->start.time_ns);
    double limit_ns = (double)state->limit_ns;
    if (elapsed_ns >= limit_ns)
        return STEADY_TIME_LIMIT;
    double scale = limit_ns / elapsed_ns;
    double final_bytes = scale * (double)(sample.allocated_bytes - state->start.allocated_bytes);
    if (!has_turned_over(state, sample, scale) &&
        (!sample.young_bytes || final_bytes < MIN_YOUNG_COUNT * (double)sample.young_bytes))
        return STEADY_SLOW_ALLOCATION;
    double free_bytes = (double)(state->heap_bytes - sample.young_bytes - sample.retained_bytes);
    if (state->growing_window_count >= MIN_GROWING_WINDOW_COUNT &&
        state->growth_bytes_per_ns * (limit_ns - elapsed_ns) < free_bytes)
        return STEADY_SLOW_GROWTH;
    return STEADY_TOO_SHORT;
}

enum steady_verdict steady_state_add_sample(struct steady_state *state, struct steady_sample sample)
{
    update_window(state, sample);
    if (is_steady(state, sample))
        return STEADY_REACHED;
    return state->limit_ns ? predict_verdict(state, sample) : STEADY_TOO_SHORT;
}
