/* The result record of docs/results.md, which describes one trial. These tables are the only
 * definition of its fields: see common/schema.h for their notation. A runner fills in the status
 * and the measurements, and the driver adds the rest. One thread at a time. */
#ifndef GCLAB_COMMON_TRIAL_RECORD_H
#define GCLAB_COMMON_TRIAL_RECORD_H

#include "common/histogram.h"
#include "common/schema.h"

#define RECORD_FORMAT 1

enum trial_status {
    TRIAL_OK = 1,
    TRIAL_OUT_OF_MEMORY,
    TRIAL_TIMEOUT,
    TRIAL_CRASHED,
    TRIAL_UNSUPPORTED,
};
extern const char *const TRIAL_STATUS_NAMES[];

/* A probe is a trial that serves to find a minimum heap, a capacity, or the speed of memory. */
enum probe_kind { PROBE_NONE, PROBE_MINHEAP, PROBE_CAPACITY, PROBE_STORES };
extern const char *const PROBE_KIND_NAMES[];

enum arrival_process { ARRIVALS_EVEN = 1, ARRIVALS_POISSON };
extern const char *const ARRIVAL_PROCESS_NAMES[];

/* Whether a trial reached steady state, or else why not: see common/steady_state.h. */
enum steady_verdict {
    STEADY_REACHED = 1,
    STEADY_TOO_SHORT,
    STEADY_SLOW_GROWTH,
    STEADY_SLOW_ALLOCATION,
    STEADY_TIME_LIMIT,
};
extern const char *const STEADY_VERDICT_NAMES[];

/* A key is the values of the fields that have any of the chosen parts. Records are pooled, grouped
 * and matched by keys: see results/config.h. */
enum key_part {
    /* What the user asked for. A cell has these before its bases are known. */
    KEY_WORKLOAD = 1 << 0, /* with the number of threads */
    KEY_PARAMS = 1 << 1,
    KEY_VERSION = 1 << 2,   /* of the workload */
    KEY_HEAP = 1 << 3,      /* the multiple, or without one KEY_HEAP_BYTES */
    KEY_LOAD = 1 << 4,      /* the share of capacity, or without one KEY_RATE; arrivals; rounds */
    KEY_LENGTH = 1 << 5,    /* of a timed trial */
    KEY_COLLECTOR = 1 << 6, /* with the user's flags */
    /* What that resolved to. */
    KEY_HEAP_BYTES = 1 << 7,
    KEY_RATE = 1 << 8,
    KEY_FLAGS = 1 << 9, /* with the defaults filled in */
    KEY_MACHINE = 1 << 10,
    KEY_MACHINE_KIND = 1 << 11, /* machines of one kind may differ in their kernels */
    KEY_BUILD = 1 << 12,
    KEY_INSTRUMENTS = 1 << 13, /* the counted events, and profiling; KEY_LOAD includes them */
};

// clang-format off

/* ---- The configuration: what ran, and where. A plain value, which is copied by assignment. ---- */

/* `rounds` of fixed work, or else timed iterations. */
#define TRIAL_MODE_FIELDS(X)                                                                        \
    X(INTEGER, rounds, .min = 1, .key_parts = KEY_LOAD)                                             \
    X(INTEGER, warmups, .key_parts = KEY_LENGTH)                                                    \
    X(INTEGER, iterations, .min = 1, .key_parts = KEY_LENGTH)                                       \
    X(INTEGER, time_ns, .unit = UNIT_NS, .min = 1, .key_parts = KEY_LENGTH)                         \
    X(INTEGER, min_heaps, .key_parts = KEY_LENGTH)                                                  \
    X(BOOLEAN, until_steady, .key_parts = KEY_LENGTH) /* true or absent */                          \
    /* Counting and profiling cost time, so such trials are never pooled with others. */            \
    X(STRING_LIST, perf_events, .key_parts = KEY_LOAD | KEY_INSTRUMENTS)                            \
    X(BOOLEAN, profiled, .key_parts = KEY_LOAD | KEY_INSTRUMENTS)                                   \
    X(ENUM(arrival_process, ARRIVAL_PROCESS_NAMES), arrivals, .key_parts = KEY_LOAD)
DEFINE_SCHEMA(trial_mode, TRIAL_MODE_FIELDS)

/* How a relative heap or rate was resolved. */
#define BASIS_FIELDS(X)                                                                             \
    X(REAL, heap_multiple, .unit = UNIT_RATIO, .key_parts = KEY_HEAP)                               \
    X(INTEGER, min_heap_bytes, .unit = UNIT_BYTES, .min = 1)                                        \
    X(REAL, rate_share, .unit = UNIT_RATIO, .key_parts = KEY_LOAD)                                  \
    X(INTEGER, capacity_ops_per_s, .unit = UNIT_OPS_PER_S)
DEFINE_SCHEMA(basis, BASIS_FIELDS)

#define MACHINE_INFO_FIELDS(X)                                                                      \
    X(NAME, cpu_model, .key_parts = KEY_MACHINE | KEY_MACHINE_KIND)                                 \
    X(NAME, architecture, .key_parts = KEY_MACHINE | KEY_MACHINE_KIND)                              \
    X(NAME, cpus, .key_parts = KEY_MACHINE)                                                         \
    X(INTEGER, cpu_count, .min = 1, .key_parts = KEY_MACHINE_KIND)                                  \
    X(NAME, kernel, .key_parts = KEY_MACHINE)                                                       \
    X(INTEGER, memory_limit_bytes, .unit = UNIT_BYTES)                                              \
    X(REAL, cpu_quota, )                                                                            \
    X(NAME, node, )                                                                                 \
    /* The trial's process reports these two. */                                                    \
    X(INTEGER, page_bytes, .unit = UNIT_BYTES)                                                      \
    X(NAME, numa, )
DEFINE_SCHEMA(machine_info, MACHINE_INFO_FIELDS)

#define BUILD_INFO_FIELDS(X)                                                                        \
    X(NAME, commit, .key_parts = KEY_BUILD)                                                         \
    X(NAME, committed, )                                                                            \
    X(NAME, compiler, .key_parts = KEY_BUILD)                                                       \
    X(NAME, options, .key_parts = KEY_BUILD)                                                        \
    X(NAME, jvm, .key_parts = KEY_BUILD)                                                            \
    X(NAME, command, )
DEFINE_SCHEMA(build_info, BUILD_INFO_FIELDS)

/* `collector` comes first, because the reader recognises a truncated record by its start. */
#define TRIAL_CONFIG_FIELDS(X)                                                                      \
    X(NAME, collector, .key_parts = KEY_COLLECTOR)                                                  \
    X(NAME, workload, .key_parts = KEY_WORKLOAD)                                                    \
    X(INTEGER, workload_version, .key_parts = KEY_VERSION)                                          \
    X(INTEGER_MAP, params, .key_parts = KEY_PARAMS)                                                 \
    X(INTEGER, threads, .min = 1, .key_parts = KEY_WORKLOAD)                                        \
    X(STRING_LIST, chosen_flags, .key_parts = KEY_COLLECTOR)                                        \
    X(OBJECT(trial_mode), mode, )                                                                   \
    X(OBJECT(basis), basis, )                                                                       \
    X(INTEGER, heap_bytes, .unit = UNIT_BYTES, .min = 1, .key_parts = KEY_HEAP_BYTES)               \
    X(STRING_LIST, flags, .key_parts = KEY_FLAGS)                                                   \
    X(INTEGER, rate, .unit = UNIT_OPS_PER_S, .min = 1, .key_parts = KEY_RATE)                       \
    X(ENUM(probe_kind, PROBE_KIND_NAMES), probe, .key_parts = KEY_LOAD)                             \
    X(NAME, variant, )                                                                              \
    X(OBJECT(machine_info), machine, )                                                              \
    X(OBJECT(build_info), build, )
DEFINE_SCHEMA(trial_config, TRIAL_CONFIG_FIELDS)

/* ---- The measurements ---- */

/* Of the pauses, or of the stalls. */
#define DURATION_SUMMARY_FIELDS(X)                                                                  \
    X(INTEGER, count, )                                                                             \
    X(REAL, total_ms, .unit = UNIT_MS)                                                              \
    X(REAL, p50_ms, .unit = UNIT_MS)                                                                \
    X(REAL, p99_ms, .unit = UNIT_MS)                                                                \
    X(REAL, weighted_p99_ms, .unit = UNIT_MS)                                                       \
    X(REAL, max_ms, .unit = UNIT_MS)                                                                \
    X(TEXT, histogram, .is_valid = histogram_is_valid)
DEFINE_SCHEMA(duration_summary, DURATION_SUMMARY_FIELDS)

#define LATENCY_SUMMARY_FIELDS(X)                                                                   \
    X(INTEGER, rate, .unit = UNIT_OPS_PER_S)                                                        \
    X(INTEGER, count, )                                                                             \
    X(BOOLEAN, overloaded, )                                                                        \
    X(REAL, mean_ms, .unit = UNIT_MS)                                                               \
    X(REAL, p50_ms, .unit = UNIT_MS)                                                                \
    X(REAL, p99_ms, .unit = UNIT_MS)                                                                \
    X(REAL, p999_ms, .unit = UNIT_MS)                                                               \
    X(REAL, max_ms, .unit = UNIT_MS)                                                                \
    X(TEXT, histogram, .is_valid = histogram_is_valid)                                              \
    /* The driver adds these two. */                                                                \
    X(BOOLEAN, steady, )                                                                            \
    X(STRING_LIST, insufficient, )
DEFINE_SCHEMA(latency_summary, LATENCY_SUMMARY_FIELDS)

#define GAP_SUMMARY_FIELDS(X)                                                                       \
    X(REAL, threshold_ms, .unit = UNIT_MS)                                                          \
    X(INTEGER, count, )                                                                             \
    X(REAL, total_ms, .unit = UNIT_MS)                                                              \
    X(REAL, max_ms, .unit = UNIT_MS)                                                                \
    X(REAL, collector_ms, .unit = UNIT_MS)                                                          \
    X(REAL, machine_ms, .unit = UNIT_MS)                                                            \
    X(REAL, machine_max_ms, .unit = UNIT_MS)
DEFINE_SCHEMA(gap_summary, GAP_SUMMARY_FIELDS)

#define COLLECTION_COUNTS_FIELDS(X)                                                                 \
    X(INTEGER, young, )                                                                             \
    X(INTEGER, mixed, )                                                                             \
    X(INTEGER, concurrent, )                                                                        \
    X(INTEGER, full, )
DEFINE_SCHEMA(collection_counts, COLLECTION_COUNTS_FIELDS)

#define FRAGMENTATION_FIELDS(X)                                                                     \
    X(INTEGER, free_bytes, .unit = UNIT_BYTES)                                                      \
    X(INTEGER, largest_free_bytes, .unit = UNIT_BYTES)
DEFINE_SCHEMA(fragmentation, FRAGMENTATION_FIELDS)

#define UNAVAILABLE_EVENT_FIELDS(X)                                                                 \
    X(NAME, name, .is_required = true)                                                              \
    X(NAME, reason, .is_required = true)
DEFINE_SCHEMA(unavailable_event, UNAVAILABLE_EVENT_FIELDS)

/* The counts of `mode.perf_events`. The maps are by event, and lack a count that is unknown. */
#define PERF_COUNTS_FIELDS(X)                                                                       \
    X(NUMBER_MAP, mutator, .is_whole = true)                                                        \
    X(NUMBER_MAP, collector, .is_whole = true)                                                      \
    X(NUMBER_MAP, compiler, .is_whole = true)                                                       \
    X(NUMBER_MAP, other, .is_whole = true)                                                          \
    X(NUMBER_MAP, running_share, .unit = UNIT_RATIO, .max = 1) /* if multiplexed */                 \
    X(STRING_LIST, user_only, )                                                                     \
    X(STRING_LIST, from_procfs, )                                                                   \
    X(OBJECT_LIST(unavailable_event), unavailable, )
DEFINE_SCHEMA(perf_counts, PERF_COUNTS_FIELDS)

/* A series keeps these for each of its forks, and computes statistics of any number among them. */
#define MEASUREMENTS_FIELDS(X)                                                                      \
    X(INTEGER, ops, )                                                                               \
    X(REAL, seconds, .unit = UNIT_SECONDS)                                                          \
    X(REAL, ops_per_s, .unit = UNIT_OPS_PER_S)                                                      \
    X(NUMBER_LIST, iterations, .unit = UNIT_OPS_PER_S)                                              \
    X(NAME, checksum, )                                                                             \
    X(BOOLEAN, deterministic, )                                                                     \
    X(OBJECT(duration_summary), pauses, )                                                           \
    X(OBJECT(duration_summary), stalls, )                                                           \
    X(OBJECT(latency_summary), latency, )                                                           \
    X(OBJECT(gap_summary), gaps, )                                                                  \
    X(REAL, longest_round_ms, .unit = UNIT_MS)                                                      \
    X(REAL, longest_holdup_ms, .unit = UNIT_MS)                                                     \
    X(ENUM(steady_verdict, STEADY_VERDICT_NAMES), steady_state, )                                   \
    X(REAL, to_safepoint_ms, .unit = UNIT_MS)                                                       \
    X(NUMBER_MAP, phases_ms, .unit = UNIT_MS)                                                       \
    X(NUMBER_MAP, mmu, .unit = UNIT_RATIO, .max = 1) /* by the window's width in ms */              \
    X(OBJECT(collection_counts), collections, )                                                     \
    X(INTEGER, allocated_bytes, .unit = UNIT_BYTES)                                                 \
    X(INTEGER, promoted_bytes, .unit = UNIT_BYTES)                                                  \
    X(INTEGER, moved_bytes, .unit = UNIT_BYTES)                                                     \
    X(REAL, cpu_s, .unit = UNIT_SECONDS)                                                            \
    X(REAL, gc_cpu_s, .unit = UNIT_SECONDS)                                                         \
    X(REAL, concurrent_cpu_s, .unit = UNIT_SECONDS)                                                 \
    X(INTEGER, live_bytes, .unit = UNIT_BYTES)                                                      \
    X(INTEGER, metadata_bytes, .unit = UNIT_BYTES)                                                  \
    X(INTEGER, young_bytes, .unit = UNIT_BYTES)                                                     \
    X(OBJECT(fragmentation), fragmentation, )                                                       \
    X(INTEGER, page_faults, )                                                                       \
    X(NUMBER_MAP, counters, .is_whole = true, .min = -0x1p63) /* a collector may count down */      \
    X(OBJECT(perf_counts), perf, )                                                                  \
    /* The driver adds the rest. */                                                                 \
    X(NAME, pass_id, )                                                                              \
    X(REAL, target_precision, .unit = UNIT_RATIO)                                                   \
    X(INTEGER, peak_rss_bytes, .unit = UNIT_BYTES)                                                  \
    X(REAL, throttled_ms, .unit = UNIT_MS, .min = -1e14) /* negative in some released files */      \
    X(STRING_LIST, warnings, )
DEFINE_SCHEMA(measurements, MEASUREMENTS_FIELDS)

/* Each list has an item for each time slice. Sizes are multiples of `unit_bytes`. */
#define TIMELINE_SUMMARY_FIELDS(X)                                                                  \
    X(INTEGER, step_ms, .unit = UNIT_MS, .min = 1, .is_required = true)                             \
    X(INTEGER, unit_bytes, .unit = UNIT_BYTES, .min = 1, .is_required = true)                       \
    X(NUMBER_LIST, used_min, .is_whole = true, .allows_null = true, .is_required = true)            \
    X(NUMBER_LIST, used_max, .is_whole = true, .allows_null = true, .is_required = true)            \
    X(NUMBER_LIST, paused_us, .unit = UNIT_US, .is_whole = true, .is_required = true)               \
    X(NUMBER_LIST, stalled_us, .unit = UNIT_US, .is_whole = true)
DEFINE_SCHEMA(timeline_summary, TIMELINE_SUMMARY_FIELDS)

/* ---- The record ---- */

#define TRIAL_RECORD_FIELDS(X)                                                                      \
    X(INTEGER, format, .min = 1)                                                                    \
    X(INLINE(trial_config), config, )                                                               \
    X(INTEGER, fork, .min = 1, .max = UINT32_MAX)                                                   \
    X(ENUM(trial_status, TRIAL_STATUS_NAMES), status, .is_required = true)                          \
    X(TEXT, message, )                                                                              \
    X(INLINE(measurements), measurements, )                                                         \
    X(OBJECT(timeline_summary), timeline, )                                                         \
    X(NAME, gc_log, )                                                                               \
    X(NAME, trace, )                                                                                \
    X(NAME, perf_record, )                                                                          \
    X(TEXT, ended, )                                                                                \
    X(TEXT, trial_id, )                                                                             \
    /* `gclab compare` adds these two. */                                                           \
    X(NAME, side, )                                                                                 \
    X(REAL, pair_s, .unit = UNIT_SECONDS)                                                           \
    X(UNKNOWN_MEMBERS, unknown_members, )
DEFINE_SCHEMA(trial_record, TRIAL_RECORD_FIELDS)

// clang-format on

/* A record with only a status, and a message unless `format` is NULL. */
struct trial_record *trial_record_new(enum trial_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void trial_record_free(struct trial_record *record);

/* Checks the rules that relate several fields. Returns NULL, or the violation with its field. */
const char *trial_record_check_consistency(const struct trial_record *record);

#endif
