/* Memory allocation for the code that the runners link, which cannot use GLib. Any thread. */
#ifndef GCLAB_COMMON_ALLOCATION_H
#define GCLAB_COMMON_ALLOCATION_H

#include <stdio.h>
#include <stdlib.h>

/* Returns the result of malloc(), strdup() or the like, and aborts if that is NULL. */
static inline void *require_memory(void *allocation)
{
    if (!allocation) {
        fputs("gclab: cannot allocate native memory\n", stderr);
        abort();
    }
    return allocation;
}

#endif
