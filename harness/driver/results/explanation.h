/* A runner's answer to `explain` (docs/runners.md): snapshots of a small heap while a script runs.
 * All are plain values. One thread at a time. */
#ifndef GCLAB_RESULTS_EXPLANATION_H
#define GCLAB_RESULTS_EXPLANATION_H

#include "common/schema.h"

// clang-format off

#define SNAPSHOT_REFERENCE_FIELDS(X)                                                                \
    X(NAME, target_name, .json_name = "to", .is_required = true)                                    \
    X(BOOLEAN, is_stale, .json_name = "stale") /* it holds an old address of the target */          \
    X(NAME, note, )
DEFINE_SCHEMA(snapshot_reference, SNAPSHOT_REFERENCE_FIELDS)

#define SNAPSHOT_OBJECT_FIELDS(X)                                                                   \
    X(NAME, name, .is_required = true)                                                              \
    X(NAME, space_label, .json_name = "place", .is_required = true)                                 \
    X(INTEGER, address, .is_required = true)                                                        \
    X(INTEGER, age, .is_required = true)                                                            \
    X(BOOLEAN, is_rooted, .json_name = "rooted")                                                    \
    X(BOOLEAN, is_marked, .json_name = "marked")                                                    \
    X(OBJECT(snapshot_reference), reference, )
DEFINE_SCHEMA(snapshot_object, SNAPSHOT_OBJECT_FIELDS)

#define SNAPSHOT_SPACE_FIELDS(X)                                                                    \
    X(NAME, label, .is_required = true)                                                             \
    X(NAME, cells, .is_required = true) /* a character for each `object_bytes`; may be empty */
DEFINE_SCHEMA(snapshot_space, SNAPSHOT_SPACE_FIELDS)

#define HEAP_SNAPSHOT_FIELDS(X)                                                                     \
    X(NAME, title, .is_required = true)                                                             \
    X(NAME, text, .is_required = true)                                                              \
    X(NAME, pause_name, .json_name = "pause")                                                       \
    X(OBJECT_LIST(snapshot_space), spaces, )                                                        \
    X(OBJECT_LIST(snapshot_object), objects, ) /* sorted by name */
DEFINE_SCHEMA(heap_snapshot, HEAP_SNAPSHOT_FIELDS)

/* It has either `error`, or `heap_bytes` and `object_bytes`. */
#define EXPLANATION_FIELDS(X)                                                                       \
    X(NAME, error, )                                                                                \
    X(INTEGER, heap_bytes, .unit = UNIT_BYTES)                                                      \
    X(INTEGER, object_bytes, .unit = UNIT_BYTES)                                                    \
    X(STRING_LIST, flags, )                                                                         \
    X(OBJECT_LIST(heap_snapshot), snapshots, .json_name = "pictures")
DEFINE_SCHEMA(explanation, EXPLANATION_FIELDS)

// clang-format on

#endif
