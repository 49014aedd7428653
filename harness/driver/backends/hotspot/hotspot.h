/* HotSpot as a backend: finds JVMs, and runs a workload's Java twin on one of their collectors. One
 * thread at a time. */
#ifndef GCLAB_BACKENDS_HOTSPOT_HOTSPOT_H
#define GCLAB_BACKENDS_HOTSPOT_HOTSPOT_H

#include "backends/backend.h"

/* The domain of this module's errors. Each message names the subject, the cause and the remedy. */
#define HOTSPOT_ERROR g_quark_from_static_string("hotspot")

struct hotspot_collector {
    const char *name;   /* "g1", as in `-c hotspot:g1` and as our own collector is called */
    const char *title;  /* "G1" */
    const char *option; /* "UseG1GC" */
    const char *jdks;   /* which JDKs have it, such as "JDK 11, 12 or 13" */
};

/* Ends with an entry whose name is NULL. */
extern const struct hotspot_collector HOTSPOT_COLLECTORS[];

/* NULL if HotSpot has no collector of that name. */
const struct hotspot_collector *hotspot_collector_find(const char *name);

struct jvm {
    char *java;               /* the executable's absolute path */
    char *version;            /* "25.0.2" */
    int feature;              /* 25 */
    bool compact_headers;     /* whether it has -XX:+UseCompactObjectHeaders */
    GHashTable *options;      /* private: the names of its -XX options */
    GHashTable *probed_flags; /* private: for flags not in `options`, whether it has them */
};

/* Probes each of `paths`, a NULL-terminated list of java executables or JDK homes, and returns an
 * array of struct jvm, newest first, which frees its elements. A path that is not a HotSpot JDK of
 * version 11 or later is an error. If `paths` is NULL or empty, it probes JAVA_HOME, or else the
 * java on PATH, and the array is empty if there is neither. */
GPtrArray *jvms_probe(const char *const *paths, GError **error);

/* The newest of `jvms` that starts with `collector`. Otherwise NULL, and an error that says which
 * JVMs were tried and which JDKs have the collector. */
const struct jvm *jvms_choose(const GPtrArray *jvms, const struct hotspot_collector *collector,
                              GError **error);

/* The Java twins' sources, and their classes for each JVM. */
struct twins;

/* `source_directory` is jvm/ beside the gclab executable. No file is read or created yet. */
struct twins *twins_new(const char *source_directory);

/* Also removes the temporary directories, which hold the classes and the trials' logs. */
void twins_free(struct twins *twins);

/* `twins` and `jvm` must outlive the backend, and `jvm` must have `collector`. Backends that share
 * both compile the twins once. */
Backend *hotspot_backend_new(struct twins *twins, const struct jvm *jvm,
                             const struct hotspot_collector *collector);

#endif
