/* Reading the memory and CPU limits of the container that the process runs in. */
#include <gclab/collector.h>
#include <limits.h>
#include <stdlib.h>

/* A file in a cgroup's directory, and the index of a space-separated field in it. */
struct cgroup_field {
    const char *file_name;
    unsigned index;
};

/* The limit is `value`, or if there is a `divisor` their quotient, rounded up. A table of these
 * ends with a zeroed one. */
struct cgroup_limit {
    const char *controller; /* empty for cgroup v2 */
    struct cgroup_field value, divisor;
};

static const struct cgroup_limit MEMORY_LIMITS[] = {
    {"", .value = {"memory.max", 0}},
    {"", .value = {"memory.high", 0}}, /* above it, the kernel throttles the process */
    {"memory", .value = {"memory.limit_in_bytes", 0}},
    {0},
};

static const struct cgroup_limit CPU_LIMITS[] = {
    {"", .value = {"cpu.max", 0}, .divisor = {"cpu.max", 1}},
    {"cpu", .value = {"cpu.cfs_quota_us", 0}, .divisor = {"cpu.cfs_period_us", 0}},
    {0},
};

/* Returns 0 or less if the file is absent, or the field is "max" or -1. */
static int64_t read_field(const char *directory, struct cgroup_field field)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", directory, field.file_name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char line[64];
    char *text = fgets(line, sizeof line, file);
    fclose(file);
    for (unsigned i = 0; i < field.index; i++)
        strsep(&text, " ");
    return text ? strtoll(text, NULL, 10) : 0;
}

static uint64_t read_cgroup_limit(const char *directory, const struct cgroup_limit *limit)
{
    int64_t value = read_field(directory, limit->value);
    int64_t divisor = limit->divisor.file_name ? read_field(directory, limit->divisor) : 1;
    return value > 0 && divisor > 0 ? (uint64_t)((value - 1) / divisor + 1) : UINT64_MAX;
}

/* The limit of every ancestor applies too. A container may have its own cgroup mounted as the root
 * of the hierarchy, in which case only the last path exists. */
static uint64_t read_hierarchy_limit(const char *root, const struct cgroup_limit *limit,
                                     const char *cgroup)
{
    uint64_t min_value = UINT64_MAX;
    for (const char *end = strchr(cgroup, '\0'); end;
         end = memrchr(cgroup, '/', (size_t)(end - cgroup))) {
        char directory[PATH_MAX];
        snprintf(directory, sizeof directory, "%s/sys/fs/cgroup/%s%.*s", root, limit->controller,
                 (int)(end - cgroup), cgroup);
        uint64_t value = read_cgroup_limit(directory, limit);
        min_value = GC_MIN(min_value, value);
    }
    return min_value;
}

/* `line` is "ID:CONTROLLERS:PATH", with commas between the controllers. It is modified. */
static uint64_t read_membership_limit(const char *root, const struct cgroup_limit *limits,
                                      char *line)
{
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    const char *cgroup = strsep(&line, "\n");
    uint64_t min_value = UINT64_MAX;
    while (cgroup && controllers) {
        const char *controller = strsep(&controllers, ",");
        for (const struct cgroup_limit *limit = limits; limit->controller; limit++) {
            if (strcmp(controller, limit->controller) != 0)
                continue;
            uint64_t value = read_hierarchy_limit(root, limit, cgroup);
            min_value = GC_MIN(min_value, value);
        }
    }
    return min_value;
}

static uint64_t read_smallest_limit(const char *root, const struct cgroup_limit *limits)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/proc/self/cgroup", root);
    FILE *memberships = fopen(path, "re");
    if (!memberships)
        return UINT64_MAX;
    uint64_t min_value = UINT64_MAX;
    for (char line[PATH_MAX]; fgets(line, sizeof line, memberships);) {
        uint64_t value = read_membership_limit(root, limits, line);
        min_value = GC_MIN(min_value, value);
    }
    fclose(memberships);
    return min_value;
}

uint64_t gc_container_read_limit_bytes(const char *root)
{
    return read_smallest_limit(root, MEMORY_LIMITS);
}

uint64_t gc_container_read_cpu_limit(const char *root)
{
    return read_smallest_limit(root, CPU_LIMITS);
}
