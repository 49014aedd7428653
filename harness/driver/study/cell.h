/* A cell: one collector configuration on one workload configuration, at one heap and load. */
#ifndef GCLAB_STUDY_CELL_H
#define GCLAB_STUDY_CELL_H

#include "study/catalog.h"
#include "util/clock.h"

#include <gclab/size.h>

/* No iterations are added for `until_steady` or `min_heaps` beyond this much measured time. */
#define MAX_EXTENDED_NS (30 * NS_PER_S)

/* More operations a second than any workload can serve. */
#define MAX_RATE INT64_C(10000000000)

static inline uint64_t round_down_to_mib(uint64_t bytes)
{
    return bytes - bytes % GC_MIB;
}

struct collector_config {
    const struct collector *collector;
    struct string_list flags; /* the harness's and then the user's, if the collector has them */
    struct string_list chosen_flags; /* the user's among them */
};

struct workload_config {
    const struct workload_description *workload;
    struct integer_map params;
    int64_t thread_count;
};

/* A plain value, which is copied by assignment. */
struct cell {
    Backend *backend;
    const struct collector *collector; /* NULL if the backend completes its own records */
    struct trial_config config;        /* of its records, without the machine and the build */
    struct trial_request request;
    const char *unsupported_reason; /* NULL if it can run */
    /* If it cannot run because a probe crashed or timed out, that status; otherwise 0. */
    enum trial_status probe_failure;
    optional_integer steady_limit_ns; /* as in struct plan */
    /* If present, `--precision` applies to its ratio to the study's cell with this index. */
    optional_integer reference_index;
};

/* A closed loop, which can run once it has a heap. `mode` has `rounds`, or else every length. */
struct cell cell_make(const struct collector_config *collector_config,
                      const struct workload_config *workload_config, const struct trial_mode *mode);

/* An array of struct cell. */
GArray *cells_new(void);

static inline struct cell *cells_get(const GArray *cells, unsigned index)
{
    return &g_array_index(cells, struct cell, index);
}

/* Fails if the collector refuses its flags with this heap. */
bool cell_set_heap(struct cell *cell, const Machine *machine, uint64_t heap_bytes, GError **error);

/* Makes it an open loop, whose rate may be set later. `arrivals` may be absent, for even ones. */
void cell_set_open_loop(struct cell *cell, const struct workload_description *workload,
                        enum arrival_process arrivals);
void cell_set_rate(struct cell *cell, int64_t rate);

/* Its trials will be `unsupported`. Only the first reason is kept. */
void cell_mark_unsupported(struct cell *cell, const char *reason);

/* The same, but its trials will have the probe's `status`, so a resumed study repeats them. */
void cell_mark_probe_failed(struct cell *cell, enum trial_status status, const char *reason);

/* The `mode` of a closed loop's record: only `rounds` if that is present, and neither a
 * `min_heaps` of 0 nor an `until_steady` of false. */
struct trial_mode mode_normalize(const struct trial_mode *mode);

#endif
