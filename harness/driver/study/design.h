/* A design is a plan that has been checked against the collectors and workloads, and from which
 * cells are made. Whatever can be known to be wrong is refused here, before anything runs.
 *
 * A *comparison* is one workload configuration at one heap. It has a cell for each rate and
 * collector configuration. */
#ifndef GCLAB_STUDY_DESIGN_H
#define GCLAB_STUDY_DESIGN_H

#include "study/cell.h"
#include "study/plan.h"

typedef struct {
    struct plan plan;
    const Machine *machine;
    struct quantity_list heaps; /* the plan's, or that of -Xmx */
    GArray *workload_configs;
    GArray *collector_configs; /* all different */
} Design;

/* The arrays are as the catalog returns them. */
Design *design_new(const struct plan *plan, const Machine *machine, const GPtrArray *collectors,
                   const GPtrArray *workloads, GError **error);
void design_free(Design *design);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Design, design_free)

size_t design_count_comparisons(const Design *design);
size_t design_count_cells_per_comparison(const Design *design);
const struct workload_config *design_get_workload_config(const Design *design, size_t comparison);
struct quantity design_get_heap(const Design *design, size_t comparison);

/* flags_align_heap() for all its collectors, with a notice if that changes `heap_bytes`. */
uint64_t design_align_heap(const Design *design, uint64_t heap_bytes);

/* Returns an array of cells. Those with a relative heap or rate still need bases_apply(). */
GArray *design_make_cells(const Design *design, size_t comparison, GError **error);

/* Appends every cell of a plan that has nothing relative. */
bool plan_append_cells(const struct plan *plan, const Machine *machine, const GPtrArray *collectors,
                       const GPtrArray *workloads, GArray *cells, GError **error);

/* Refuses a heap that the machine or the collector cannot hold. `source` starts the message. */
bool check_heap_fits(const Machine *machine, const struct collector *collector, const char *source,
                     uint64_t heap_bytes, GError **error);

#endif
