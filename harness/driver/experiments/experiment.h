/* An experiment of `gclab reproduce`: a fixed set of cells, with its own table and chart. Also the
 * choices that all experiments make alike. */
#ifndef GCLAB_EXPERIMENTS_EXPERIMENT_H
#define GCLAB_EXPERIMENTS_EXPERIMENT_H

#include "study/design.h"
#include "study/study.h"

#include <gclab/size.h>

/* Pre-touching 8 GB takes seconds, which is too long for a quick run. */
#define QUICK_HEAP_BYTES GC_GIB

/* What the user may choose. */
struct experiment_options {
    struct string_list collector_names, workload_names;
    struct quantity_list heaps;
    bool is_quick;
};

struct experiment {
    const char *name;
    struct fork_goal (*get_default_goal)(bool is_quick);
    /* Appends to `cells`. */
    bool (*design_study)(Catalog *catalog, const struct experiment_options *options, GArray *cells,
                         GError **error);
    char *(*format_table)(const Results *results);
    bool (*save_chart)(const Results *results, const char *stem, GError **error); /* optional */
    bool takes_workloads;
};

extern const struct experiment ALLOCATION_EXPERIMENT, CMS_ANOMALY_EXPERIMENT,
    VERSUS_HOTSPOT_EXPERIMENT;

/* With NULL, the default experiment. */
const struct experiment *experiment_find(const char *name, GError **error);

/* The published heap if it fits, and otherwise one of at most half of the available memory. */
uint64_t experiment_get_default_heap(const struct memory *memory, bool is_quick);

/* The user's one heap, or the default. Absent with an error. */
optional_integer experiment_choose_heap(const struct experiment_options *options,
                                        const struct memory *memory, GError **error);

/* Java is optional, so only a JVM that the user named can be an error. Otherwise a collector that
 * cannot run gets a notice, and `found` is NULL. */
bool experiment_find_hotspot(Catalog *catalog, const struct hotspot_collector *hotspot,
                             struct collector **found, GError **error);

/* Inserts HotSpot's same collector after each of ours, where a JVM has it. */
bool experiment_add_hotspot(Catalog *catalog, GPtrArray *collectors, GError **error);

/* Appends a cell that runs the bare store loop in place of `workloads`, which is only `alloc`. */
bool experiment_add_store_probe(GArray *cells, const Catalog *catalog, const struct plan *plan,
                                const GPtrArray *workloads, GError **error);

#endif
