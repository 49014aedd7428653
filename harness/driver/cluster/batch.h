/* The batch script of a job array, and the files that its tasks leave in its directory. Main
 * thread only. */
#ifndef GCLAB_CLUSTER_BATCH_H
#define GCLAB_CLUSTER_BATCH_H

#include "cluster/slurm.h"

#define NO_EXIT_STATUS (-1)

/* Absolute and without symbolic links, because it also identifies the job in the queue. */
char *batch_get_script_path(const char *directory);

/* Also removes the logs and exit statuses of earlier tasks of these shards. */
bool batch_write_script(const struct slurm_array *array, GError **error);

/* The option that has Slurm append its own messages, such as why it ended a task, to the task's
 * log. */
char *batch_format_output_option(const char *directory);

char *batch_get_log_path(const char *directory, unsigned shard);

/* As a shell gives it, or NO_EXIT_STATUS. It remains after the controller has purged the job. */
int batch_read_exit_status(const char *directory, unsigned shard);

#endif
