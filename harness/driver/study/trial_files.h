/* The files that each trial of a study writes for the user: a GC log, a trace and a profile. */
#ifndef GCLAB_STUDY_TRIAL_FILES_H
#define GCLAB_STUDY_TRIAL_FILES_H

#include "study/study.h"

/* Sets the request's `gc_log`, `trace` and `perf_record`. A single trial has the user's names; with
 * several, gc.log becomes gc-g1-trees-cell2-fork1.log. */
void trial_files_set_paths(const struct study *study, unsigned cell_index, unsigned fork,
                           struct trial_request *request);

/* Refuses a file that has contents, or cannot be created. */
bool trial_files_check_paths(const struct study *study, GError **error);

/* For a study that can be resumed, whose earlier trials may have used any name: the trial's name as
 * above, or else the first of gc-g1-trees-cell2-fork1-2.log and so on that does not exist.
 * Interned, and NULL if `user_path` is. */
const char *trial_files_choose_unused_path(const char *user_path, const struct cell *cell,
                                           size_t cell_index, unsigned fork);

/* Refuses a `user_path` beside which those files cannot be created. */
bool trial_files_check_directory(const char *option, const char *user_path, GError **error);

#endif
