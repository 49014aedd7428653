#include "machine/memory.h"

#include "machine/kernel_files.h"

#include <gclab/size.h>
#include <sys/resource.h>

static const struct cgroup_limit {
    const char *controller, *limit_file, *usage_file;
    const char *cache_pattern; /* matches the page cache, which the kernel can reclaim */
} CGROUP_LIMITS[] = {
    {NULL, "memory.max", "memory.current", "^(?:in)?active_file (\\d+)"},
    /* Above this limit the kernel throttles a process instead of killing it. */
    {NULL, "memory.high", "memory.current", "^(?:in)?active_file (\\d+)"},
    {"memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "^total_(?:in)?active_file (\\d+)"},
};

static void apply_limit(struct memory *memory, uint64_t limit_bytes, uint64_t used_bytes)
{
    /* cgroup v1 encodes "no limit" as a number just under 2^63. */
    if (limit_bytes > INT64_MAX / 2)
        return;
    uint64_t free_bytes = limit_bytes - MIN(used_bytes, limit_bytes);
    memory->limit_bytes = MIN(memory->limit_bytes, limit_bytes);
    memory->available_bytes = MIN(memory->available_bytes, free_bytes);
}

/* The limit of every ancestor cgroup applies too. */
static void apply_cgroup_limits(struct memory *memory, const char *root,
                                const struct cgroup_limit *limit)
{
    g_auto(GStrv) directories = list_cgroup_directories(root, limit->controller);
    for (char **directory = directories; *directory; directory++) {
        uint64_t limit_bytes =
            sum_matches_in_file(*directory, limit->limit_file, "^(\\d+)", MEMORY_UNLIMITED);
        uint64_t usage_bytes = sum_matches_in_file(*directory, limit->usage_file, "^(\\d+)", 0);
        uint64_t cached_bytes =
            sum_matches_in_file(*directory, "memory.stat", limit->cache_pattern, 0);
        apply_limit(memory, limit_bytes, usage_bytes - MIN(cached_bytes, usage_bytes));
    }
}

struct memory memory_inspect(const char *root)
{
    uint64_t available_kib = sum_matches_in_file(root, "proc/meminfo", "^MemAvailable:\\s+(\\d+)",
                                                 MEMORY_UNLIMITED / GC_KIB);
    g_auto(GStrv) shared_mode = find_matches_in_file(
        root, "sys/kernel/mm/transparent_hugepage/shmem_enabled", "\\[(?!never|deny)(\\w+)\\]");
    struct memory memory = {
        .available_bytes = available_kib * GC_KIB,
        .limit_bytes = MEMORY_UNLIMITED,
        .shared_huge_pages = shared_mode[0] != NULL,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CGROUP_LIMITS); i++)
        apply_cgroup_limits(&memory, root, &CGROUP_LIMITS[i]);
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0)
        apply_limit(&memory, address_space.rlim_cur, 0);
    return memory;
}

uint64_t memory_get_safe_heap_bytes(const struct memory *memory)
{
    return UINT64_C(1) << (g_bit_storage(memory->available_bytes / 2) - 1);
}
