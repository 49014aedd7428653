/* Copying one object, and reading its forwarding address. Any collector or mutator thread. */
#ifndef GCLAB_PARTS_COPY_H
#define GCLAB_PARTS_COPY_H

#include <gclab/collector.h>

/* Returns the current address of an object of the collection set, or null if it has been neither
 * copied nor pinned. */
GC_INLINE gc_ref gc_get_evacuated_ref(gc_ref object, gc_header header)
{
    if (gc_header_is_forwarded(header))
        return gc_expand(header);
    return header & GC_HEADER_PINNED ? object : GC_NULL;
}

/* Copies everything except the header. Up to 256 bytes are copied inline, by overlapping moves. */
GC_INLINE void gc_copy_body(gc_ref to_object, gc_ref from_object, size_t bytes)
{
    GC_ASSERT_SLOW(bytes >= GC_GRANULE && bytes % GC_GRANULE == 0);
    char *to = (char *)gc_address(to_object);
    const char *from = (const char *)gc_address(from_object);
    if (bytes <= 16) {
        memcpy(to + 4, from + 4, 4);
        if (bytes > 8)
            memcpy(to + 8, from + 8, 8);
    } else if (bytes <= 256) {
        size_t offset = 4;
        do
            memcpy(to + offset, from + offset, 16);
        while ((offset += 16) < bytes - 16);
        if (!GC_FAULT("short-copy"))
            memcpy(to + bytes - 16, from + bytes - 16, 16);
    } else {
        memcpy(to + 4, from + 4, bytes - 4);
    }
}

#endif
