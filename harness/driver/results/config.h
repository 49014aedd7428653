/* The driver's view of a record's configuration: predicates, and the keys by which records are
 * pooled, grouped and matched. Each key follows from `key_parts` in common/trial_record.h. */
#ifndef GCLAB_RESULTS_CONFIG_H
#define GCLAB_RESULTS_CONFIG_H

#include "common/trial_record.h"

#include <glib.h>

typedef struct trial_record TrialRecord;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrialRecord, trial_record_free)

/* Starts the `collector` of a trial that ran on a JVM. */
#define HOTSPOT_PREFIX "hotspot:"

/* Relative heaps are multiples of this collector's minimum heap. */
#define BASE_COLLECTOR "serial"

/* Whether its operations arrive on a schedule. */
bool config_is_open_loop(const struct trial_config *config);
bool config_is_hotspot(const struct trial_config *config);

/* The commit, or the JVM's version. NULL if the record has neither. */
const char *config_get_build_name(const struct trial_config *config);

enum {
    KEY_WORKLOAD_CONFIG = KEY_WORKLOAD | KEY_PARAMS | KEY_VERSION,
    /* What results/names.h spells out. */
    KEY_NAME = KEY_WORKLOAD | KEY_PARAMS | KEY_HEAP | KEY_LOAD | KEY_COLLECTOR,
    KEY_CELL = KEY_NAME | KEY_VERSION | KEY_LENGTH,
    /* One workload configuration on one machine with the same instruments, at any heap and load. */
    KEY_WORKLOAD_GROUP = KEY_WORKLOAD_CONFIG | KEY_MACHINE | KEY_INSTRUMENTS,
    /* The same work on the same machine, so that the records may be compared. */
    KEY_COMPARISON_GROUP =
        KEY_WORKLOAD_GROUP | KEY_HEAP | KEY_HEAP_BYTES | KEY_LOAD | KEY_RATE | KEY_LENGTH,
    /* Records that differ only by chance, so that they may be pooled. */
    KEY_SERIES = KEY_COMPARISON_GROUP | KEY_COLLECTOR | KEY_BUILD | KEY_FLAGS,
};

/* A string of fixed length, which is equal for configurations that agree in `key_parts`. */
char *config_make_key(const struct trial_config *config, unsigned key_parts);

/* The first field of `key_parts` that differs, as `build.commit is "A", not "B"`; or NULL. */
char *config_describe_difference(const struct trial_config *actual,
                                 const struct trial_config *expected, unsigned key_parts);

#endif
