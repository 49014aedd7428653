/* The objects that a script allocates, and snapshots of the heap that holds them. In a pause. */
#ifndef GCLAB_EXPLAIN_SNAPSHOT_H
#define GCLAB_EXPLAIN_SNAPSHOT_H

#include <gclab/collector.h>
#include <jansson.h>

enum { NAME_COUNT = 26 };

/* A named object is an array of references, of which only the first is used. Its length encodes its
 * name, because the length is intact even when the header is overwritten with a forwarding address.
 */
enum {
    FIRST_NAMED_LENGTH =
        (GC_SCRIPT_OBJECT_BYTES - GC_ARRAY_HEADER_BYTES) / GC_SLOT_BYTES - NAME_COUNT + 1
};
enum { UNNAMED_LENGTH = GC_SCRIPT_OBJECT_BYTES - GC_ARRAY_HEADER_BYTES }; /* an array of bytes */

/* 0 for the object A, 1 for B, and so on. */
static inline size_t get_name_index(gc_ref object)
{
    return gc_length(object) - FIRST_NAMED_LENGTH;
}

/* Returns {spaces, objects}, as in docs/runners.md. */
json_t *snapshot_capture(gc_heap *heap, const struct gc_guide *guide,
                         const gc_root roots[NAME_COUNT]);

#endif
