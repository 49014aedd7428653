/* All memory that comes from the kernel: the heap's address range and its side tables. Only one
 * thread at a time may grow the heap or create a table. */
#ifndef GCLAB_RUNTIME_MEMORY_H
#define GCLAB_RUNTIME_MEMORY_H

#include <gclab/runtime/assert.h>

/* Whether objects live in the runtime's range. A collector with GC_PLACE has memory of its own. */
#ifdef GC_PLACE
#define GC_OWNS_MEMORY false
#else
#define GC_OWNS_MEMORY true
#endif

/* The half-open address range [`start`, `end`). */
struct gc_span {
    uintptr_t start, end;
};

#define GC_NO_SPAN ((struct gc_span){0, 0})

GC_INLINE size_t gc_span_get_bytes(struct gc_span span)
{
    return span.end - span.start;
}

GC_INLINE bool gc_span_contains(struct gc_span span, uintptr_t address)
{
    return address - span.start < span.end - span.start;
}

GC_INLINE bool gc_span_is_aligned(struct gc_span span)
{
    return (span.start | span.end) % GC_GRANULE == 0;
}

/* Formats `span`, which may be empty, as one filler object. */
GC_INLINE void gc_fill_span(struct gc_span span)
{
    GC_ASSERT_SLOW(span.start <= span.end && gc_span_is_aligned(span));
    if (span.start != span.end)
        gc_array_format(gc_ref_at(span.start), GC_FILLER, gc_span_get_bytes(span) / GC_GRANULE - 1);
}

enum { GC_MAX_TABLES = 32 };

struct gc_memory {
    size_t limit_bytes;
    _Atomic size_t committed_bytes; /* from GC_HEAP_START */
    _Atomic size_t metadata_bytes;
    bool pre_touch, huge_pages;
    const char *placement; /* the NUMA policy that was applied */
    size_t table_count;
    struct gc_span tables[GC_MAX_TABLES];
};

bool gc_memory_reserve(gc_heap *heap, struct gc_error *error);
void gc_memory_release(gc_heap *heap);

/* Grows the heap towards `bytes`, as far as -Xmx and the kernel allow. Returns its size. */
size_t gc_memory_grow(gc_heap *heap, size_t bytes);

/* For assertions: whether `span` lies in the committed heap. Always true without GC_OWNS_MEMORY. */
bool gc_memory_is_committed(const gc_heap *heap, struct gc_span span);

/* A zeroed table with `entry_bytes` for each 2^`shift` bytes of the largest heap, and one extra
 * entry. It is unmapped with the heap. It is not pre-touched, as much of it may never be used. */
void *gc_table_new(gc_heap *heap, unsigned shift, size_t entry_bytes);

/* The index in such a table of the entry for `address`. */
GC_INLINE size_t gc_table_get_index(uintptr_t address, unsigned shift)
{
    return (address >> shift) - (GC_HEAP_START >> shift);
}

GC_INLINE uintptr_t gc_table_get_address(size_t index, unsigned shift)
{
    return GC_HEAP_START + (index << shift);
}

/* The size of the pages that back most of the heap's resident memory. */
size_t gc_memory_get_page_bytes(const gc_heap *heap);

/* The smallest memory limit of the process's cgroups, or a value above any machine's memory if
 * there is none. `root` is "", or a directory that tests substitute for the root. Any thread. */
uint64_t gc_container_read_limit_bytes(const char *root);

/* Likewise the smallest CPU quota, in CPUs and rounded up, or UINT64_MAX. */
uint64_t gc_container_read_cpu_limit(const char *root);

/* Demand-paged memory that ends in a guard page. */
void *gc_stack_map(size_t bytes);
void gc_stack_unmap(void *stack, size_t bytes);

/* Zeroed and cache-aligned, for free(). Running out of native memory is fatal. */
void *gc_native_new(size_t count, size_t bytes);

/* A growable array of 32-bit values, such as compressed references. A zeroed one is empty. */
struct gc_list {
    uint32_t *items;
    size_t count, capacity;
};

void gc_list_grow(struct gc_list *list);
void gc_list_free(struct gc_list *list);

GC_INLINE void gc_list_add(struct gc_list *list, uint32_t item)
{
    if (GC_UNLIKELY(list->count == list->capacity))
        gc_list_grow(list);
    list->items[list->count++] = item;
}

#endif
