/* Reads how much memory this process may use. `root` is "/", or a directory that tests substitute
 * for it. Any thread. */
#ifndef GCLAB_MACHINE_MEMORY_H
#define GCLAB_MACHINE_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

#define MEMORY_UNLIMITED UINT64_MAX

struct memory {
    uint64_t
        available_bytes;  /* what a new process can touch and not be swapped, throttled or killed */
    uint64_t limit_bytes; /* the smallest cgroup or address-space limit */
    bool shared_huge_pages; /* whether shared memory can get transparent huge pages */
};

struct memory memory_inspect(const char *root);

/* The largest power of two that is at most half of the available memory. */
uint64_t memory_get_safe_heap_bytes(const struct memory *memory);

#endif
