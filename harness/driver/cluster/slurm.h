/* Runs the shards of a study as a Slurm job array on exclusive nodes, through sbatch, squeue and
 * scancel. Main thread only. */
#ifndef GCLAB_CLUSTER_SLURM_H
#define GCLAB_CLUSTER_SLURM_H

#include "common/interned.h"

#include <glib.h>

struct slurm_array {
    /* Exists, and is shared with the nodes. Shard I has its result file I.jsonl here; this module
     * adds the batch script, the job's ID, and the output of each task as I.log. */
    const char *directory;
    const char *const *command; /* a task appends --shard I/N --out DIRECTORY/I.jsonl */
    const GArray *shards;       /* of unsigned, ascending: those of 1 to N that have to run */
    unsigned shard_count;       /* N */
    struct string_list options; /* the user's arguments for sbatch, which override the defaults */
};

/* Submits the array and waits for it. A task that did not complete gets a notice with its index,
 * its final state and its log, and clears `all_completed`. An interrupt cancels the job. */
bool slurm_run_array(const struct slurm_array *array, bool *all_completed, GError **error);

/* Waits for a job that a killed driver left running in `directory`, if there is one. */
bool slurm_wait_for_earlier_job(const char *directory, GError **error);

#endif
