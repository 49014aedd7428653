/* What can be measured here: our collectors, found as runners beside the executable, the workloads
 * that they describe, and HotSpot's collectors in the user's JVMs. */
#ifndef GCLAB_STUDY_CATALOG_H
#define GCLAB_STUDY_CATALOG_H

#include "backends/backend.h"
#include "backends/hotspot/hotspot.h"

struct collector {
    const char *name; /* "serial" or "hotspot:serial" */
    Backend *backend;
    /* A collector of HotSpot's has the description of ours with the same name, or else NULL. */
    const struct runner_description *description;
    const char *runner_path; /* NULL for HotSpot's */
    /* Both NULL for ours. */
    const struct hotspot_collector *hotspot;
    const struct jvm *jvm;
};

typedef struct {
    Machine *machine;
    GPtrArray *own_collectors;     /* of struct collector, in the order of display */
    GPtrArray *hotspot_collectors; /* those that were asked for so far */
    GPtrArray *workloads;          /* of struct workload_description */
    struct string_list java_paths;
    GPtrArray *jvms; /* NULL until they are first needed */
    struct twins *twins;
} Catalog;

/* `cpu_list` and `mutator_count` are as for machine_open(). */
Catalog *catalog_open(const char *cpu_list, unsigned mutator_count, struct string_list java_paths,
                      GError **error);
void catalog_free(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

/* These return an array of items that the catalog owns. An empty list of names means "all". */
GPtrArray *catalog_choose_collectors(Catalog *catalog, struct string_list names, GError **error);
GPtrArray *catalog_choose_workloads(const Catalog *catalog, struct string_list names,
                                    GError **error);

/* NULL if there is none. catalog_find_collector() also finds those of `hotspot_collectors`. */
struct collector *catalog_find_own(const Catalog *catalog, const char *name);
struct collector *catalog_find_collector(const Catalog *catalog, const char *name);

/* On the newest JVM that has the collector. */
struct collector *catalog_find_hotspot(Catalog *catalog, const struct hotspot_collector *hotspot,
                                       GError **error);

/* On this JVM, which must have the collector. */
struct collector *catalog_add_hotspot(Catalog *catalog, const struct hotspot_collector *hotspot,
                                      const struct jvm *jvm);

bool collector_has_capability(const struct collector *collector, const char *capability);

/* Why the collector cannot run the workload, as an interned string; or NULL if it can. */
const char *collector_check_workload(const struct collector *collector,
                                     const struct workload_description *workload);

/* UINT64_MAX if there is no limit. */
uint64_t collector_get_max_heap_bytes(const struct collector *collector);

#endif
