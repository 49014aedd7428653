/* Appends records to a result file, and never damages what is already there. */
#ifndef GCLAB_RESULTS_FILE_H
#define GCLAB_RESULTS_FILE_H

#include "results/config.h"

typedef struct result_file ResultFile;

/* Creates the file, or continues it. A file that holds anything but records is refused. */
ResultFile *result_file_open(const char *path, GError **error);
bool result_file_had_records(const ResultFile *file); /* when it was opened */
void result_file_close(ResultFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ResultFile, result_file_close)

/* Keeps a second sweep from running the same trials: locks one shard, or with 0 all of them, until
 * the file is closed. Fails at once if another process holds the lock. */
bool result_file_lock_shard(ResultFile *file, unsigned shard, GError **error);

/* A lock for processes that must take turns with the file. It waits for the lock. */
bool result_file_lock(ResultFile *file, GError **error);
void result_file_unlock(ResultFile *file);

/* On return the record is on the disk, or else no part of it is. It replaces a truncated record
 * that a killed process left at the end. */
bool result_file_append(ResultFile *file, const TrialRecord *record, GError **error);

#endif
