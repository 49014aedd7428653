/* The scheduler that finds the smallest heap in which a cell completes, by bisection. Each probe is
 * a trial in a store, so a second search finds the same answer without running anything. */
#ifndef GCLAB_STUDY_MINHEAP_H
#define GCLAB_STUDY_MINHEAP_H

#include "study/trial_loop.h"

/* The mode of the probes, unless the user chose another. */
extern const struct trial_mode MINHEAP_MODE;

/* Without --timeout, a probe that takes longer counts as not completing. */
#define MINHEAP_TIMEOUT_NS NS_PER_MINUTE

struct minheap_search {
    const struct collector_config *collector_config;
    const struct workload_config *workload_config;
    const struct trial_mode *mode;
    unsigned fork_count; /* all of which must complete */
    /* The result. */
    optional_integer min_heap_bytes;
    enum trial_status status; /* says why, if there is no minimum */
};

/* False after an error, or an interrupt. */
bool minheap_run_search(struct minheap_search *search, struct trial_loop *loop, TrialStore *store,
                        GError **error);

#endif
