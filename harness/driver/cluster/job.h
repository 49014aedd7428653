/* A job array in Slurm's queue: finds it, waits for it and cancels it, with squeue and scancel.
 * Nothing here needs accounting. Main thread only. */
#ifndef GCLAB_CLUSTER_JOB_H
#define GCLAB_CLUSTER_JOB_H

#include "util/text.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    struct text id;           /* empty if there is no job */
    struct text cluster;      /* empty unless sbatch named one */
    GHashTable *final_states; /* by array index, the final states that were seen */
    int64_t max_hold_ns;      /* how long to wait while every unfinished task is held */
} Job;

/* Parses what `sbatch --parsable` prints, among any other lines. */
Job *job_new(const char *sbatch_output);
void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

/* Sets `job->id` to that of the user's unfinished job that runs `script_path`, if there is one. */
bool job_find_by_script(Job *job, const char *script_path, GError **error);

/* Returns when every task has ended, with progress on standard error. An interrupt cancels
 * the job, and is an error. Exceeding `max_hold_ns` is an error that leaves the job in the queue.
 */
bool job_wait_for_end(Job *job, GError **error);

/* Such as "TIMEOUT"; NULL if the controller purged the task before its end was seen. */
const char *job_get_final_state(const Job *job, unsigned index);

#endif
