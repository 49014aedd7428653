/* The driver's clock, for timeouts and progress. Measurements are timed inside the trials. */
#ifndef GCLAB_CLOCK_H
#define GCLAB_CLOCK_H

#include <glib.h>
#include <stdint.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS (1000 * NS_PER_US)
#define NS_PER_S (1000 * NS_PER_MS)
#define NS_PER_MINUTE (60 * NS_PER_S)
#define NS_PER_HOUR (60 * NS_PER_MINUTE)

static inline int64_t get_monotonic_ns(void)
{
    return g_get_monotonic_time() * NS_PER_US;
}

#endif
