/* Memory for data that is written while a trial is measured. Any thread. */
#ifndef GCLAB_COMMON_PREFAULT_H
#define GCLAB_COMMON_PREFAULT_H

#include "common/allocation.h"

#include <string.h>

/* Zeroed, and with every page written once, so that later writes take no page fault. A compiler may
 * turn malloc() and memset() into calloc(), which leaves fresh pages untouched. */
static inline void *allocate_prefaulted(size_t byte_count)
{
    void *memory = require_memory(malloc(byte_count));
    explicit_bzero(memory, byte_count);
    return memory;
}

#endif
