#include "machine/cpus.h"

#include "machine/kernel_files.h"

#include <math.h>
#include <stdbool.h>

static void apply_quota(struct quota *quota, const char *directory, uint64_t allowed_us,
                        uint64_t period_us)
{
    if (allowed_us && period_us && (double)allowed_us / (double)period_us < quota->cpus) {
        g_free(quota->stat_path);
        *quota = (struct quota){(double)allowed_us / (double)period_us,
                                g_build_filename(directory, "cpu.stat", NULL)};
    }
}

struct quota quota_inspect(const char *root)
{
    struct quota quota = {INFINITY, NULL};
    g_auto(GStrv) v2_directories = list_cgroup_directories(root, NULL);
    g_auto(GStrv) v1_directories = list_cgroup_directories(root, "cpu");
    for (char **directory = v2_directories; *directory; directory++)
        apply_quota(&quota, *directory, sum_matches_in_file(*directory, "cpu.max", "^(\\d+)", 0),
                    sum_matches_in_file(*directory, "cpu.max", " (\\d+)", 0));
    for (char **directory = v1_directories; *directory; directory++)
        apply_quota(&quota, *directory,
                    sum_matches_in_file(*directory, "cpu.cfs_quota_us", "^(\\d+)", 0),
                    sum_matches_in_file(*directory, "cpu.cfs_period_us", "^(\\d+)", 0));
    return quota;
}

double quota_read_throttled_ms(const struct quota *quota)
{
    if (!quota->stat_path)
        return 0;
    return (double)sum_matches_in_file(quota->stat_path, "", "^throttled_usec (\\d+)", 0) / 1e3 +
           (double)sum_matches_in_file(quota->stat_path, "", "^throttled_time (\\d+)", 0) / 1e6;
}

/* The sort keys, most significant first. A lower rank is preferred. */
enum { RANK_KIND, RANK_SIBLING, RANK_NODE, RANK_COUNT };

struct ranked_cpu {
    int ranks[RANK_COUNT];
    unsigned cpu;
};

static const char *get_kind_info(hwloc_topology_t topology, int kind, const char *name)
{
    unsigned count = 0;
    struct hwloc_info_s *infos = NULL;
    hwloc_cpukinds_get_info(topology, (unsigned)kind, NULL, NULL, &count, &infos, 0);
    for (unsigned i = 0; i < count; i++)
        if (g_str_equal(infos[i].name, name))
            return infos[i].value;
    return NULL;
}

/* hwloc reports separate kinds even for cores that differ only slightly in maximum frequency. */
static bool is_same_core_type(hwloc_topology_t topology, int kind, int faster_kind)
{
    const char *type = get_kind_info(topology, kind, "CoreType");
    const char *mhz = get_kind_info(topology, kind, "FrequencyMaxMHz");
    const char *faster_mhz = get_kind_info(topology, faster_kind, "FrequencyMaxMHz");
    if (type)
        return g_strcmp0(type, get_kind_info(topology, faster_kind, "CoreType")) == 0;
    return mhz && faster_mhz && g_ascii_strtod(mhz, NULL) >= 0.9 * g_ascii_strtod(faster_mhz, NULL);
}

/* hwloc numbers kinds from the slowest. */
static int get_kind_rank(hwloc_topology_t topology, hwloc_obj_t pu)
{
    int kind = hwloc_cpukinds_get_by_cpuset(topology, pu->cpuset, 0);
    while (kind >= 0 && kind + 1 < hwloc_cpukinds_get_nr(topology, 0) &&
           is_same_core_type(topology, kind, kind + 1))
        kind++;
    return -kind;
}

static int count_allowed_cpus(hwloc_const_bitmap_t set, hwloc_const_bitmap_t allowed,
                              unsigned end_cpu)
{
    int count = 0;
    for (int cpu = hwloc_bitmap_first(set); cpu >= 0 && (unsigned)cpu < end_cpu;
         cpu = hwloc_bitmap_next(set, cpu))
        count += hwloc_bitmap_isset(allowed, (unsigned)cpu);
    return count;
}

static int get_node_rank(hwloc_topology_t topology, hwloc_obj_t pu, hwloc_const_bitmap_t allowed)
{
    enum { MAX_NODES = 1 << 12 };
    hwloc_obj_t node =
        hwloc_get_numanode_obj_by_os_index(topology, (unsigned)hwloc_bitmap_first(pu->nodeset));
    return node ? (int)node->logical_index -
                      MAX_NODES * count_allowed_cpus(node->cpuset, allowed, G_MAXUINT)
                : 0;
}

static int compare_ranked_cpus(const void *left, const void *right)
{
    const struct ranked_cpu *a = left;
    const struct ranked_cpu *b = right;
    for (int i = 0; i < RANK_COUNT; i++)
        if (a->ranks[i] != b->ranks[i])
            return a->ranks[i] > b->ranks[i] ? 1 : -1;
    return (a->cpu > b->cpu) - (a->cpu < b->cpu);
}

GArray *cpus_rank(hwloc_topology_t topology, hwloc_const_bitmap_t allowed,
                  unsigned *homogeneous_count)
{
    g_autoptr(GArray) ranked_cpus = g_array_new(false, false, sizeof(struct ranked_cpu));
    for (hwloc_obj_t pu = NULL;
         (pu = hwloc_get_next_obj_inside_cpuset_by_type(topology, allowed, HWLOC_OBJ_PU, pu));) {
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, pu);
        struct ranked_cpu ranked_cpu = {
            {[RANK_KIND] = get_kind_rank(topology, pu),
             [RANK_SIBLING] = core ? count_allowed_cpus(core->cpuset, allowed, pu->os_index) : 0,
             [RANK_NODE] = get_node_rank(topology, pu, allowed)},
            pu->os_index};
        g_array_append_val(ranked_cpus, ranked_cpu);
    }
    g_array_sort(ranked_cpus, compare_ranked_cpus);
    GArray *cpus = g_array_new(false, false, sizeof(unsigned));
    const struct ranked_cpu *sorted = (const struct ranked_cpu *)ranked_cpus->data;
    *homogeneous_count = 0;
    for (unsigned i = 0; i < ranked_cpus->len; i++) {
        g_array_append_val(cpus, sorted[i].cpu);
        *homogeneous_count += memcmp(sorted[i].ranks, sorted->ranks, sizeof sorted->ranks) == 0;
    }
    return cpus;
}

unsigned cpus_choose_count(unsigned ranked_count, unsigned homogeneous_count,
                           unsigned mutator_count, double quota_cpus)
{
    return (unsigned)fmin(MIN(MAX(homogeneous_count, mutator_count + 1), ranked_count),
                          fmax(floor(quota_cpus), 1));
}
