/* What the driver asks of one trial's process: the argument of a runner's `run` and `resolve`
 * (docs/runners.md). A plain value, which is copied by assignment. */
#ifndef GCLAB_COMMON_TRIAL_REQUEST_H
#define GCLAB_COMMON_TRIAL_REQUEST_H

#include "common/schema.h"

// clang-format off
#define TRIAL_REQUEST_FIELDS(X)                                                                     \
    X(NAME, workload, )                                                                             \
    X(INTEGER_MAP, params, )                                                                        \
    X(INTEGER, threads, .min = 1)                                                                   \
    X(INTEGER, bare_stores, .max = 1) /* 1 replaces the workload by a loop of stores */             \
    /* Fixed work, or else timed iterations. */                                                     \
    X(INTEGER, rounds, .min = 1)                                                                    \
    X(INTEGER, warmups, )                                                                           \
    X(INTEGER, iterations, )                                                                        \
    X(INTEGER, time_ns, .unit = UNIT_NS)                                                            \
    /* Iterations are added until this much was allocated, up to `max_iterations` in all. */        \
    X(INTEGER, min_allocated_bytes, .unit = UNIT_BYTES)                                             \
    X(INTEGER, max_iterations, )                                                                    \
    /* Iterations are also added until steady state, for up to this much measured time in all. */   \
    X(INTEGER, steady_limit_ns, .unit = UNIT_NS)                                                    \
    /* An open loop. */                                                                             \
    X(INTEGER, poisson, .max = 1)                                                                   \
    X(INTEGER, rate, .unit = UNIT_OPS_PER_S, .min = 1)                                              \
    X(INTEGER, heap_bytes, .unit = UNIT_BYTES)                                                      \
    X(STRING_LIST, flags, )                                                                         \
    X(INTEGER_LIST, cpus, .max = UINT16_MAX) /* for the mutators, in order of preference */         \
    X(STRING_LIST, perf_events, )                                                                   \
    X(INTEGER, handshake, .max = 1) /* see common/handshake.h */                                    \
    X(NAME, perf_record, )          /* the driver writes this file */                               \
    X(NAME, gc_log, )                                                                               \
    X(NAME, trace, )
DEFINE_SCHEMA(trial_request, TRIAL_REQUEST_FIELDS)
// clang-format on

/* The message of a trial that could not write its `gc_log` or `trace`. It takes the option, the
 * path and the cause. */
#define INCOMPLETE_FILE_FORMAT \
    "%s %s: %s, so the file is incomplete; free disk space or raise `ulimit -f`"

#endif
