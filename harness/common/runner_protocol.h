/* The messages of a runner's `describe`, `resolve`, `checks` and `check` (docs/runners.md). Those
 * of `run` are in trial_request.h and trial_record.h. All are plain values. */
#ifndef GCLAB_COMMON_RUNNER_PROTOCOL_H
#define GCLAB_COMMON_RUNNER_PROTOCOL_H

#include "common/trial_record.h"

// clang-format off

/* ---- describe ---- */

#define FLAG_DESCRIPTION_FIELDS(X)                                                                  \
    X(NAME, usage, .is_required = true)                                                             \
    X(NAME, default_value, .json_name = "default", .is_required = true)                             \
    X(NAME, help, )
DEFINE_SCHEMA(flag_description, FLAG_DESCRIPTION_FIELDS)

#define PARAM_DESCRIPTION_FIELDS(X)                                                                 \
    X(NAME, name, .is_required = true)                                                              \
    X(INTEGER, default_value, .json_name = "default", .is_required = true)                          \
    X(INTEGER, min, .is_required = true)                                                            \
    X(INTEGER, max, .is_required = true)                                                            \
    X(NAME, help, )
DEFINE_SCHEMA(param_description, PARAM_DESCRIPTION_FIELDS)

#define WORKLOAD_DESCRIPTION_FIELDS(X)                                                              \
    X(NAME, name, .is_required = true)                                                              \
    X(INTEGER, version, .is_required = true)                                                        \
    X(NAME, summary, .is_required = true)                                                           \
    X(INTEGER, heap_bytes, .unit = UNIT_BYTES, .is_required = true)                                 \
    X(STRING_LIST, needs, )  /* capabilities */                                                     \
    X(BOOLEAN, requests, )   /* whether it takes a rate */                                          \
    X(OBJECT_LIST(param_description), params, )
DEFINE_SCHEMA(workload_description, WORKLOAD_DESCRIPTION_FIELDS)

#define RUNNER_DESCRIPTION_FIELDS(X)                                                                \
    X(NAME, name, .is_required = true)                                                              \
    X(NAME, title, )                                                                                \
    X(NAME, summary, .is_required = true)                                                           \
    X(STRING_LIST, capabilities, )                                                                  \
    X(BOOLEAN, deterministic, )                                                                     \
    X(INTEGER, max_heap_bytes, .unit = UNIT_BYTES, .min = 1) /* absent if there is no limit */      \
    X(OBJECT_LIST(flag_description), flags, )                                                       \
    X(OBJECT_LIST(workload_description), workloads, )                                               \
    X(OBJECT(build_info), build, )
DEFINE_SCHEMA(runner_description, RUNNER_DESCRIPTION_FIELDS)

/* ---- resolve: takes the `flags` and `heap_bytes` of a trial_request ---- */

#define FLAG_RESOLUTION_FIELDS(X)                                                                   \
    X(NAME, error, )          /* why the settings are unusable; the rest is then absent */          \
    X(STRING_LIST, ignored, ) /* the given flags that the collector does not have */                \
    X(STRING_LIST, warnings, )                                                                      \
    X(INTEGER, heap_bytes, .unit = UNIT_BYTES)                                                      \
    X(STRING_LIST, flags, )   /* every flag that applies, with the defaults filled in */
DEFINE_SCHEMA(flag_resolution, FLAG_RESOLUTION_FIELDS)

/* ---- checks, and check: a check that fails aborts the runner ---- */

#define CHECK_DESCRIPTION_FIELDS(X)                                                                 \
    X(NAME, name, .is_required = true)                                                              \
    X(NAME, summary, .is_required = true)                                                           \
    X(STRING_LIST, needs, )                                                                         \
    X(BOOLEAN, random, )
DEFINE_SCHEMA(check_description, CHECK_DESCRIPTION_FIELDS)

#define CHECK_CATALOG_FIELDS(X)                                                                     \
    X(OBJECT_LIST(check_description), checks, .is_required = true)
DEFINE_SCHEMA(check_catalog, CHECK_CATALOG_FIELDS)

#define CHECK_REQUEST_FIELDS(X)                                                                     \
    X(NAME, check, .is_required = true)                                                             \
    X(INTEGER, seed, )                                                                              \
    X(INTEGER, threads, .min = 1)                                                                   \
    X(STRING_LIST, flags, )                                                                         \
    X(INTEGER, timeout_ns, .unit = UNIT_NS, .max = 1e18)
DEFINE_SCHEMA(check_request, CHECK_REQUEST_FIELDS)

#define CHECK_RESULT_FIELDS(X)                                                                      \
    X(ENUM(trial_status, TRIAL_STATUS_NAMES), status, .is_required = true)
DEFINE_SCHEMA(check_result, CHECK_RESULT_FIELDS)

// clang-format on

#endif
