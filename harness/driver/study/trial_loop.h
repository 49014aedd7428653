/* The one loop that runs trials: one at a time, on the chosen CPUs, with progress on standard
 * error. Commands differ only in their scheduler, which chooses the next trial and sees its
 * outcome. */
#ifndef GCLAB_STUDY_TRIAL_LOOP_H
#define GCLAB_STUDY_TRIAL_LOOP_H

#include "study/cell.h"
#include "study/progress.h"
#include "study/trial_store.h"

struct trial {
    /* The scheduler sets these. */
    struct cell cell;
    unsigned fork;
    bool accepts_stored_timeout; /* even if the store says that it needs a repeat */
    /* The loop sets these. */
    struct trial_outcome outcome;
    TrialRecord *record; /* NULL if the store had the trial already */
};

enum { MAX_BATCH_TRIALS = 2 };

/* Trials that run back to back and are stored together. An interrupt discards the whole batch, and
 * a suspension (machine/suspension.h) repeats it. */
struct trial_batch {
    struct trial trials[MAX_BATCH_TRIALS];
    unsigned trial_count;
    unsigned pass_number; /* if the scheduler sets it, the records get a `pass_id` */
    int64_t duration_ns;
    int64_t discarded_ns; /* of earlier attempts, which were suspended */
};

void trial_batch_add(struct trial_batch *batch, const struct cell *cell, unsigned fork);

struct trial_scheduler {
    /* Adds the next trials to an empty batch, or none when it has finished. It may run a nested
     * loop for probes. False ends the loop as a failure. */
    bool (*choose_batch)(void *state, struct trial_batch *batch, GError **error);
    /* Optional. Sees the batch before it is stored. It may add fields to a record, or free it and
     * set it to NULL so that it is not stored. */
    void (*observe_batch)(void *state, struct trial_batch *batch);
};

struct trial_loop {
    const Machine *machine;
    /* For each trial. If absent, ten minutes more than twice the planned time. */
    optional_integer timeout_ns;
    struct progress
        progress; /* its `step_count` is the planned trials, to which probes are added */
};

/* Runs each trial that the scheduler chooses and the store lacks. A failed trial is an outcome, and
 * no error. False after an error; or after an interrupt, with no error set. */
bool trial_loop_run(struct trial_loop *loop, TrialStore *store,
                    const struct trial_scheduler *scheduler, void *state, GError **error);

#endif
