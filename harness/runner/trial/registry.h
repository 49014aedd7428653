/* The workloads that are linked into this runner. They register before main(); after that, any
 * thread. */
#ifndef GCLAB_RUNNER_TRIAL_REGISTRY_H
#define GCLAB_RUNNER_TRIAL_REGISTRY_H

#include <workload.h>

/* The head of a list that is linked through `next` and sorted by name. */
const struct workload *workload_get_first(void);

/* NULL if no workload has this name. */
const struct workload *workload_find(const char *name);

size_t workload_count_params(const struct workload *workload);

/* Replaces the workload if a request has `bare_stores`. It is not in the list. */
extern const struct workload BARE_STORES;

/* The parameter that every workload has in addition to its own. */
extern const struct workload_param WORKLOAD_SEED;

#endif
