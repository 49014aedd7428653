/* Mapping, committing and inspecting memory. */
#include <errno.h>
#include <gclab/collector.h>
#include <numa.h>
#include <numaif.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t get_small_page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static void *map_anonymous(uintptr_t address, size_t bytes, int protection, int flags)
{
    flags |= MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    return mmap((void *)address, bytes, protection, flags, -1, 0);
}

static void *map_or_abort(size_t bytes)
{
    void *memory = map_anonymous(0, bytes, PROT_READ | PROT_WRITE, 0);
    if (memory == MAP_FAILED)
        gc_fatal("cannot map %zu bytes outside the heap: %s", bytes, strerror(errno));
    return memory;
}

/* Binds `span` to the NUMA nodes of the calling thread's CPUs, and returns the policy's name. A
 * single node is preferred, not required, so that a heap larger than the node uses other nodes
 * instead of triggering the OOM killer. */
static const char *set_numa_policy(struct gc_span span)
{
    cpu_set_t cpus;
    if (numa_available() < 0 || sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return "unavailable";
    struct bitmask *nodes = numa_allocate_nodemask();
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus) && numa_node_of_cpu(cpu) >= 0)
            numa_bitmask_setbit(nodes, (unsigned)numa_node_of_cpu(cpu));
    bool has_several_nodes = numa_bitmask_weight(nodes) > 1;
    long failed = mbind((void *)span.start, gc_span_get_bytes(span),
                        has_several_nodes ? MPOL_INTERLEAVE : MPOL_PREFERRED, nodes->maskp,
                        nodes->size + 1, 0);
    numa_free_nodemask(nodes);
    return failed ? "denied" : has_several_nodes ? "interleaved" : "local";
}

/* The kernel may ignore madvise(); gc_memory_get_page_bytes() reports the actual page size. */
static const char *apply_page_policies(const struct gc_memory *memory, struct gc_span span)
{
    madvise((void *)span.start, gc_span_get_bytes(span),
            memory->huge_pages ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return set_numa_policy(span);
}

static void *touch_pages(void *slice)
{
    const struct gc_span *span = slice;
    size_t page_bytes = get_small_page_bytes();
    for (uintptr_t address = span->start; address < span->end; address += page_bytes)
        *(volatile char *)address = 0;
    return NULL;
}

/* The kernel clears each page on the CPU that touches it, so a large span is divided among the CPUs
 * of the calling thread. It touches the first slice itself, and any that gets no thread. */
static void touch_pages_in_parallel(struct gc_span span)
{
    enum { MAX_SLICES = 16, MIN_SLICE_BYTES = 64 * GC_MIB };
    cpu_set_t cpus;
    size_t cpu_count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
    size_t bytes = gc_span_get_bytes(span);
    size_t slice_count = GC_MAX(GC_MIN(GC_MIN(cpu_count, MAX_SLICES), bytes / MIN_SLICE_BYTES), 1);
    size_t slice_bytes = gc_align_up(bytes / slice_count, GC_HEAP_ALIGNMENT);
    struct gc_span slices[MAX_SLICES];
    pthread_t threads[MAX_SLICES];
    bool has_thread[MAX_SLICES];
    for (size_t i = 0; i < slice_count; i++) {
        slices[i].start = span.start + i * slice_bytes;
        slices[i].end = i + 1 < slice_count ? slices[i].start + slice_bytes : span.end;
        has_thread[i] = i > 0 && pthread_create(&threads[i], NULL, touch_pages, &slices[i]) == 0;
    }
    for (size_t i = 0; i < slice_count; i++) {
        if (has_thread[i])
            pthread_join(threads[i], NULL);
        else
            touch_pages(&slices[i]);
    }
}

size_t gc_memory_grow(gc_heap *heap, size_t bytes)
{
    struct gc_memory *memory = &heap->memory;
    size_t old_bytes = memory->committed_bytes;
    GC_ASSERT(old_bytes <= memory->limit_bytes && old_bytes % GC_HEAP_ALIGNMENT == 0);
    bytes = GC_MIN(gc_align_up(bytes, GC_HEAP_ALIGNMENT), memory->limit_bytes);
    if (bytes <= old_bytes ||
        mprotect((void *)(GC_HEAP_START + old_bytes), bytes - old_bytes, PROT_READ | PROT_WRITE))
        return old_bytes;
    struct gc_span added = {GC_HEAP_START + old_bytes, GC_HEAP_START + bytes};
    /* Later growth is collector work, whose CPU time is counted on the calling thread. */
    if (memory->pre_touch && old_bytes == 0)
        touch_pages_in_parallel(added);
    else if (memory->pre_touch)
        touch_pages(&added);
    memory->committed_bytes = bytes;
    return bytes;
}

bool gc_memory_is_committed(const gc_heap *heap, struct gc_span span)
{
    /* Relaxed, with no partner: an assertion must add no ordering that could hide a data race. */
    size_t bytes = atomic_load_explicit(&heap->memory.committed_bytes, memory_order_relaxed);
    return !GC_OWNS_MEMORY || (span.start >= GC_HEAP_START && span.end <= GC_HEAP_START + bytes);
}

/* Defined only if the process has AddressSanitizer's runtime. */
extern void *asan_get_current_fake_stack(void) __asm__("__asan_get_current_fake_stack")
    __attribute__((weak));

/* Whether a heap of this library has the address range. */
static _Atomic bool is_range_reserved;

static const char *describe_reservation_error(int error_number)
{
    if (error_number != EEXIST)
        return strerror(error_number);
    return is_range_reserved ? "it is in use; a process can have one heap at a time"
                             : "another mapping of this process overlaps it; see /proc/PID/maps";
}

static bool reserve_address_range(size_t bytes, struct gc_error *error)
{
    /* Even where the range is free, the program's inline code would use another GC_HEAP_BASE. */
    if (GC_HEAP_BASE == 0 && asan_get_current_fake_stack)
        return gc_fail(
            error,
            "this program uses AddressSanitizer, which needs the heap at another address, "
            "but libgclab_%s was compiled without it; compile both with "
            "-fsanitize=address, as gclab's docs/install.md describes",
            gc_collector.name);
    if (map_anonymous(GC_HEAP_START, bytes, PROT_NONE, MAP_FIXED_NOREPLACE) !=
        (void *)GC_HEAP_START)
        return gc_fail(error, "cannot reserve a heap of %s at address %p: %s",
                       gc_size_format(bytes).text, (void *)GC_HEAP_START,
                       describe_reservation_error(errno));
    is_range_reserved = true;
    return true;
}

bool gc_memory_reserve(gc_heap *heap, struct gc_error *error)
{
    struct gc_memory *memory = &heap->memory;
    size_t limit_bytes = gc_flag_get_value(&heap->settings, &GC_XMX);
    size_t initial_bytes = gc_flag_get_value(&heap->settings, &GC_XMS);
    GC_ASSERT(initial_bytes <= limit_bytes && limit_bytes <= GC_MAX_HEAP_BYTES);
    memory->pre_touch = gc_flag_get_value(&heap->settings, &GC_ALWAYS_PRE_TOUCH);
    memory->huge_pages = gc_flag_get_value(&heap->settings, &GC_USE_TRANSPARENT_HUGE_PAGES);
    if (!GC_OWNS_MEMORY) {
        memory->committed_bytes = memory->limit_bytes = limit_bytes;
        memory->placement = "first touch";
        return true;
    }
    if (!reserve_address_range(limit_bytes, error))
        return false;
    memory->limit_bytes = limit_bytes;
    memory->placement =
        apply_page_policies(memory, (struct gc_span){GC_HEAP_START, GC_HEAP_START + limit_bytes});
    return gc_memory_grow(heap, initial_bytes) == initial_bytes ||
           gc_fail(error, "cannot commit a heap of %s: %s", gc_size_format(initial_bytes).text,
                   strerror(errno));
}

void gc_memory_release(gc_heap *heap)
{
    struct gc_memory *memory = &heap->memory;
    for (size_t i = 0; i < memory->table_count; i++)
        munmap((void *)memory->tables[i].start, gc_span_get_bytes(memory->tables[i]));
    if (GC_OWNS_MEMORY && memory->limit_bytes) {
        is_range_reserved = false;
        munmap((void *)GC_HEAP_START, memory->limit_bytes);
    }
}

void *gc_table_new(gc_heap *heap, unsigned shift, size_t entry_bytes)
{
    struct gc_memory *memory = &heap->memory;
    if (memory->table_count == GC_MAX_TABLES)
        gc_fatal("%s has more than %d tables", gc_collector.name, GC_MAX_TABLES);
    size_t bytes = ((memory->limit_bytes >> shift) + 2) * entry_bytes;
    uintptr_t table = (uintptr_t)map_or_abort(bytes);
    struct gc_span span = {table, table + bytes};
    memory->tables[memory->table_count++] = span;
    memory->metadata_bytes += bytes;
    apply_page_policies(memory, span);
    return (void *)table;
}

static bool add_field_value(const char *line, const char *key, size_t *number)
{
    if (strncmp(line, key, strlen(key)) != 0)
        return false;
    *number += strtoull(line + strlen(key), NULL, 10);
    return true;
}

static size_t read_huge_page_bytes(void)
{
    char line[32] = "";
    FILE *file = fopen("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size", "re");
    size_t bytes = 0;
    if (file && fgets(line, sizeof line, file))
        add_field_value(line, "", &bytes);
    if (file)
        fclose(file);
    return bytes;
}

size_t gc_memory_get_page_bytes(const gc_heap *heap)
{
    FILE *maps = fopen("/proc/self/smaps", "re");
    if (!maps)
        return 0;
    struct gc_span range = {GC_HEAP_START, GC_HEAP_START + heap->memory.limit_bytes};
    size_t resident_kib = 0;
    size_t huge_kib = 0;
    bool is_heap_mapping = false;
    for (char line[512]; fgets(line, sizeof line, maps);) {
        char *end = NULL;
        uintptr_t start = strtoull(line, &end, 16);
        if (*end == '-')
            is_heap_mapping = !GC_OWNS_MEMORY || gc_span_contains(range, start);
        else if (is_heap_mapping && !add_field_value(line, "Anonymous:", &resident_kib))
            add_field_value(line, "AnonHugePages:", &huge_kib);
    }
    fclose(maps);
    return huge_kib > resident_kib / 2 ? read_huge_page_bytes() : get_small_page_bytes();
}

void *gc_stack_map(size_t bytes)
{
    char *stack = map_or_abort(bytes + get_small_page_bytes());
    madvise(stack, bytes, MADV_NOHUGEPAGE);
    mprotect(stack + bytes, get_small_page_bytes(), PROT_NONE);
    return stack;
}

void gc_stack_unmap(void *stack, size_t bytes)
{
    munmap(stack, bytes + get_small_page_bytes());
}

void *gc_native_new(size_t count, size_t bytes)
{
    GC_ASSERT(bytes == 0 || count <= SIZE_MAX / bytes);
    size_t total_bytes = gc_align_up(count * bytes, 64);
    void *memory = aligned_alloc(64, total_bytes);
    if (!memory)
        gc_fatal("out of native memory for %zu bytes", total_bytes);
    return memset(memory, 0, total_bytes);
}

void gc_list_grow(struct gc_list *list)
{
    GC_ASSERT(list->count <= list->capacity);
    list->capacity = GC_MAX(2 * list->capacity, 64);
    uint32_t *items = reallocarray(list->items, list->capacity, sizeof *items);
    if (!items)
        gc_fatal("out of native memory for a list of %zu entries", list->capacity);
    list->items = items;
}

void gc_list_free(struct gc_list *list)
{
    free(list->items);
    *list = (struct gc_list){0};
}
