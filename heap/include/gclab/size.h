/* Sizes as users write them. Shared by the heap's flags and the driver's options; any thread. */
#ifndef GCLAB_SIZE_H
#define GCLAB_SIZE_H

#include <stdint.h>

#define GC_KIB (UINT64_C(1) << 10)
#define GC_MIB (UINT64_C(1) << 20)
#define GC_GIB (UINT64_C(1) << 30)

/* Reads a positive size such as 4096, 64k, 0.5g, 8G, 8GB or 8GiB. Every unit is a power of 1024,
 * and a fraction is rounded down to a byte. Returns NULL, or the reason why `text` is invalid, with
 * the valid syntax. */
const char *gc_size_parse(const char *text, uint64_t *bytes);

struct gc_size_text {
    char text[24];
};

/* The shortest exact representation that gc_size_parse() and HotSpot both read, such as "8g". */
struct gc_size_text gc_size_format(uint64_t bytes);

#endif
