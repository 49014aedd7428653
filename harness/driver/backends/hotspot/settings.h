/* Converts a request's `heap_bytes` and `flags` to JVM options, and validates them with the JVM.
 * One thread at a time. */
#ifndef GCLAB_BACKENDS_HOTSPOT_SETTINGS_H
#define GCLAB_BACKENDS_HOTSPOT_SETTINGS_H

#include "backends/hotspot/hotspot.h"

/* Starts the JVM without pre-touching the heap. The result's `heap_bytes` is the JVM's own, after
 * rounding. */
struct flag_resolution jvm_resolve_flags(const struct jvm *jvm,
                                         const struct hotspot_collector *collector,
                                         const struct trial_request *request);

/* Adds the collector, and the heap and flags of a request that jvm_resolve_flags() has accepted. */
void jvm_add_settings(GStrvBuilder *command, const struct jvm *jvm,
                      const struct hotspot_collector *collector,
                      const struct trial_request *request);

#endif
