/* The scheduler of a study that can be resumed and sharded. Comparisons are assigned to the shards
 * in turn, so that everything to be compared runs on one machine. */
#ifndef GCLAB_STUDY_SWEEP_H
#define GCLAB_STUDY_SWEEP_H

#include "study/design.h"
#include "study/fork_planner.h"
#include "study/trial_store.h"

struct shard {
    unsigned number, count; /* from 1 to `count`; both are 1 for the whole study */
};

struct sweep {
    const Catalog *catalog;
    const Design *design;
    struct fork_goal goal;
    optional_integer timeout_ns;
    struct trial_origin *origin;
    TrialStore *store;
    const char *bases_path;       /* the file of the probes */
    const char *perf_record_path; /* optional; only with a fixed number of forks */
    GString *outlook;             /* as in struct study */
};

/* Unless the forks are fixed, the trials are the goal's minimum and any stored ones beyond it. */
struct sweep_status {
    size_t cell_count, trial_count;
    size_t missing_count; /* includes the failures that need a repeat */
    size_t failed_count;  /* crashed or timed out */
    int64_t expected_ns;  /* for the missing trials, and the probes that they need */
};

bool sweep_get_status(const struct sweep *sweep, struct shard shard, struct sweep_status *status,
                      GError **error);

/* Runs the missing trials, one fork of every cell before the next fork of any, and then those that
 * the goal's precision needs. False after an error, or an interrupt. */
bool sweep_run_shard(const struct sweep *sweep, struct shard shard, size_t missing_count,
                     GError **error);

#endif
