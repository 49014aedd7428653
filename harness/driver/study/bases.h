/* Turns relative heaps and rates into absolute ones. The basis of a heap is Serial's minimum for
 * the same workload configuration. The basis of a rate is the capacity of the comparison's slowest
 * collector configuration. */
#ifndef GCLAB_STUDY_BASES_H
#define GCLAB_STUDY_BASES_H

#include "study/design.h"
#include "study/trial_loop.h"

struct basis_resolver {
    const Catalog *catalog;
    const Design *design;
    struct trial_loop *loop;
    TrialStore *probes;       /* several processes may share its file */
    const TrialStore *trials; /* a basis that one of these has used is kept */
};

/* Completes the cells of a comparison. Those whose basis does not exist, or whose heap is unusable,
 * become unsupported. If a basis is unknown because its probes failed, they get that failure. False
 * after an error, or an interrupt. */
bool bases_apply(const struct basis_resolver *resolver, size_t comparison, GArray *cells,
                 GError **error);

/* The complete cells of every `stride`-th comparison from `first` on. NULL if bases_apply() fails.
 */
GArray *bases_make_cells(const struct basis_resolver *resolver, size_t first, size_t stride,
                         GError **error);

#endif
