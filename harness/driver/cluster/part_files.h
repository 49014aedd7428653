/* A sweep on a cluster: each task fills a *part file*, a result file of its own in the directory
 * OUT.parts, and the part files are merged into the study's result file. */
#ifndef GCLAB_CLUSTER_PART_FILES_H
#define GCLAB_CLUSTER_PART_FILES_H

#include "study/sweep.h"

/* Waits for the tasks that a killed driver left running, and merges their records. */
bool part_files_recover(const struct sweep *sweep, GError **error);

/* Submits the shards that lack trials, waits, and merges. `command` is the sweep's, for a task.
 * False without an error if a task failed. */
bool part_files_run_sweep(const struct sweep *sweep, struct string_list command,
                          struct string_list sbatch_options, GError **error);

#endif
