/* Runs `perf record` beside another process, and switches its sampling on and off. perf never
 * outlives the driver. Main thread only. */
#ifndef GCLAB_BACKENDS_PERF_RECORD_H
#define GCLAB_BACKENDS_PERF_RECORD_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct perf_recorder PerfRecorder;

/* A usage error unless perf is installed, and can profile a process of this user. */
bool perf_recorder_check_usable(GError **error);

/* Attaches perf to the process and its future threads, with sampling off, and waits until it is
 * ready. `output_path` is NULL to discard the profile. perf_recorder_finish() reports any failure.
 */
PerfRecorder *perf_recorder_start(pid_t process_id, const char *output_path);

/* Returns once perf has done it. False if perf has failed, or after an interrupt. */
bool perf_recorder_set_sampling(PerfRecorder *recorder, bool is_enabled);

bool perf_recorder_has_failed(const PerfRecorder *recorder);

/* Ends perf, and frees the recorder. Returns NULL if the profile is complete; otherwise the cause,
 * which the caller frees. */
char *perf_recorder_finish(PerfRecorder *recorder);

#endif
