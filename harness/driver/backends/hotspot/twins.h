/* Finds the Java twins' sources, and keeps their classes in a temporary directory for each JVM
 * until twins_free(). One thread at a time. */
#ifndef GCLAB_BACKENDS_HOTSPOT_TWINS_H
#define GCLAB_BACKENDS_HOTSPOT_TWINS_H

#include "backends/hotspot/hotspot.h"

/* The class of the workload's twin, such as "twins.StoreLoop" for store-loop. */
char *twins_format_class_name(const char *workload);

bool twins_has_workload(const struct twins *twins, const char *workload);

/* Returns the directory of the classes for `jvm`, which `twins` owns, or NULL with an error. The
 * first call for a JVM compiles them, in a second or two. */
const char *twins_compile_classes(struct twins *twins, const struct jvm *jvm, GError **error);

#endif
