#include "results/perf_counts.h"

#include <string.h>

static const struct {
    const char *name;
    struct measurement_ref map;
} ROLES[ROLE_COUNT] = {
    [ROLE_MUTATOR] = {"mutator", MEASUREMENT(perf.mutator)},
    [ROLE_COLLECTOR] = {"collector", MEASUREMENT(perf.collector)},
    [ROLE_COMPILER] = {"compiler", MEASUREMENT(perf.compiler)},
    [ROLE_OTHER] = {"other", MEASUREMENT(perf.other)},
};

const char *thread_role_get_name(enum thread_role role)
{
    return ROLES[role].name;
}

struct measurement_ref thread_role_get_ref(enum thread_role role, const char *event_name)
{
    struct measurement_ref ref = ROLES[role].map;
    ref.entry_name = event_name;
    ref.is_per_op = true;
    return ref;
}

const char *perf_counts_find_unavailable_reason(const struct perf_counts *counts,
                                                const char *event_name)
{
    for (size_t i = 0; i < counts->unavailable.count; i++)
        if (strcmp(counts->unavailable.items[i].name, event_name) == 0)
            return counts->unavailable.items[i].reason;
    return NULL;
}
