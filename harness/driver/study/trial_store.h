/* The store of finished trials, for every command that measures. It appends each record to a result
 * file, if it has one. A store that resumes also indexes its trials, so that no result is measured
 * twice. */
#ifndef GCLAB_STUDY_TRIAL_STORE_H
#define GCLAB_STUDY_TRIAL_STORE_H

#include "results/duplicates.h"
#include "results/file.h"
#include "results/reader.h"
#include "results/results.h"
#include "study/catalog.h"

/* What a store remembers of a trial. */
struct trial_outcome {
    enum trial_status status;
    optional_real ops_per_s, seconds;
    optional_real latency_p99_ms; /* absent under overload, or if steady state is out of reach */
    unsigned record_count; /* more than 1 if it was repeated; the other members are of the last */
    bool needs_repeat;     /* set by trial_store_expire_failures() */
};

/* Leaves the last two members zero. */
struct trial_outcome trial_outcome_from_record(const TrialRecord *record);

/* Running out of memory and being unsupported are results, which a repetition would not change. */
static inline bool is_repeatable_failure(enum trial_status status)
{
    return status == TRIAL_CRASHED || status == TRIAL_TIMEOUT;
}

/* The builds and the machine that resumed records must come from. Several stores may share one. */
struct trial_origin {
    const Catalog *catalog;
    /* Absent if the trials run on other machines. The first record that is read then sets it. */
    struct machine_info machine;
};

enum store_mode {
    STORE_APPEND,          /* earlier records are not read, and no trial is ever found */
    STORE_RESUME,          /* a record of another origin is an error */
    STORE_RESUME_MATCHING, /* a record of another origin is ignored */
};

typedef struct {
    char *path; /* NULL, like `file`, if the store is only in memory */
    ResultFile *file;
    Results *results; /* if set by the caller, each added record joins these */
    /* Private. */
    enum store_mode mode;
    struct trial_origin *origin;
    ResultReader *reader;
    DuplicateFilter *duplicates; /* of the records that `reader` has given */
    GHashTable *outcomes, *decisions;
} TrialStore;

/* Creates the file if need be. `path` may be NULL. `origin` is needed only to resume from a file,
 * and must outlive the store. */
TrialStore *trial_store_open(const char *path, enum store_mode mode, struct trial_origin *origin,
                             GError **error);
void trial_store_close(TrialStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrialStore, trial_store_close)

/* Reads the records that other processes have appended. */
bool trial_store_refresh(TrialStore *store, GError **error);

/* Sets `needs_repeat` for each trial that has crashed or timed out so far. Its next record clears
 * that whatever its status, so each call causes one repetition. */
void trial_store_expire_failures(TrialStore *store);

/* May move values out of `record`, which the caller still frees. */
bool trial_store_add(TrialStore *store, TrialRecord *record, GError **error);

bool trial_store_is_empty(const TrialStore *store);

/* NULL if the trial is missing. */
const struct trial_outcome *trial_store_find(const TrialStore *store,
                                             const struct trial_config *config, unsigned fork);

/* What the stored records have already decided for a cell, so that a resumed study stays
 * consistent: the minimum heap of its workload configuration, and the capacity of its comparison.
 * Absent if no record says. */
optional_integer trial_store_find_min_heap(const TrialStore *store,
                                           const struct trial_config *config);
optional_integer trial_store_find_capacity(const TrialStore *store,
                                           const struct trial_config *config);

#endif
