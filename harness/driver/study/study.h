/* The scheduler of `run`, `reproduce`, and a sweep to a precision. A *pass* gives cells their next
 * fork, so that drift in the machine affects them alike. */
#ifndef GCLAB_STUDY_STUDY_H
#define GCLAB_STUDY_STUDY_H

#include "results/results.h"
#include "study/fork_planner.h"
#include "study/trial_loop.h"

struct study {
    const Machine *machine;
    GArray *cells;
    struct fork_goal goal;
    optional_integer timeout_ns; /* as in struct trial_loop */
    /* The rest is optional. */
    const char *output_path; /* the result file */
    const char *gc_log_path, *trace_path, *perf_record_path;
    GString *outlook; /* receives the text of study/outlook.h */
};

/* Adds each trial's record to `results` and to the result file. An interrupt ends the study early,
 * but is no error, and neither is a failed trial. */
bool study_run(const struct study *study, Results *results, GError **error);

/* The same on a store, whose forks count towards the goal. It returns as trial_loop_run() does. */
bool study_run_passes(const struct study *study, TrialStore *store, GError **error);

#endif
