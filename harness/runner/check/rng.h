/* The seeded random number generator of a check (SplitMix64). One thread at a time per `rng`. */
#ifndef GCLAB_CHECK_RNG_H
#define GCLAB_CHECK_RNG_H

#include <stdbool.h>
#include <stdint.h>

struct rng {
    uint64_t state;
};

static inline uint64_t rng_draw_u64(struct rng *rng)
{
    uint64_t bits = rng->state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

/* `bound` is at most 2^32. */
static inline uint64_t rng_draw_below(struct rng *rng, uint64_t bound)
{
    return (rng_draw_u64(rng) >> 32) * bound >> 32;
}

static inline bool rng_draw_one_in(struct rng *rng, uint64_t period)
{
    return rng_draw_below(rng, period) == 0;
}

/* From 0 to `max`, with every order of magnitude about as likely. */
static inline uint64_t rng_draw_log_uniform(struct rng *rng, uint64_t max)
{
    uint64_t shift = rng_draw_below(rng, 64 - __builtin_clzll(max | 1));
    return rng_draw_below(rng, (max >> shift) + 1);
}

/* Draws one of the listed numbers, uniformly. */
#define RNG_CHOOSE(rng, ...) \
    ((const unsigned[]){__VA_ARGS__}[rng_draw_below(rng, COUNT_OF(((unsigned[]){__VA_ARGS__})))])

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#endif
