#include "common/perf_events.h"

#include <linux/perf_event.h>
#include <math.h>
#include <string.h>

/* PERF_COUNT_SW_CGROUP_SWITCHES, which the headers before Linux 5.13 lack. */
enum { CGROUP_SWITCHES_CONFIG = 11 };

// clang-format off
#define HARDWARE(id) .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##id
#define SOFTWARE(id) .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##id
#define CACHE(id, operation, result)                                                  \
    .type = PERF_TYPE_HW_CACHE,                                                       \
    .config = PERF_COUNT_HW_CACHE_##id | PERF_COUNT_HW_CACHE_OP_##operation << 8 |    \
              PERF_COUNT_HW_CACHE_RESULT_##result << 16
#define LOADS(cache, id) \
    {cache "-loads", CACHE(id, READ, ACCESS)}, {cache "-load-misses", CACHE(id, READ, MISS)}
#define STORES(cache, id) \
    {cache "-stores", CACHE(id, WRITE, ACCESS)}, {cache "-store-misses", CACHE(id, WRITE, MISS)}
#define PREFETCHES(cache, id)                           \
    {cache "-prefetches", CACHE(id, PREFETCH, ACCESS)}, \
    {cache "-prefetch-misses", CACHE(id, PREFETCH, MISS)}

const struct perf_event PERF_EVENTS[] = {
    {"cycles", HARDWARE(CPU_CYCLES), .alias = "cpu-cycles"},
    {"instructions", HARDWARE(INSTRUCTIONS)},
    {"cache-references", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", HARDWARE(CACHE_MISSES)},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS), .alias = "branch-instructions"},
    {"branch-misses", HARDWARE(BRANCH_MISSES)},
    {"bus-cycles", HARDWARE(BUS_CYCLES)},
    {"ref-cycles", HARDWARE(REF_CPU_CYCLES)},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND), .alias = "idle-cycles-frontend"},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND), .alias = "idle-cycles-backend"},

    {"task-clock", SOFTWARE(TASK_CLOCK), .procfs_statistic = PROCFS_CPU_NS},
    {"cpu-clock", SOFTWARE(CPU_CLOCK), .procfs_statistic = PROCFS_CPU_NS},
    {"page-faults", SOFTWARE(PAGE_FAULTS), .alias = "faults", .procfs_statistic = PROCFS_FAULTS},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN), .procfs_statistic = PROCFS_MINOR_FAULTS},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ), .procfs_statistic = PROCFS_MAJOR_FAULTS},
    {"context-switches", SOFTWARE(CONTEXT_SWITCHES), .alias = "cs",
     .procfs_statistic = PROCFS_SWITCHES, .is_kernel_only = true},
    {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS), .alias = "migrations",
     .procfs_statistic = PROCFS_MIGRATIONS, .is_kernel_only = true},
    {"cgroup-switches", PERF_TYPE_SOFTWARE, CGROUP_SWITCHES_CONFIG, .is_kernel_only = true},
    {"alignment-faults", SOFTWARE(ALIGNMENT_FAULTS)},
    {"emulation-faults", SOFTWARE(EMULATION_FAULTS)},

    LOADS("L1-dcache", L1D), STORES("L1-dcache", L1D), PREFETCHES("L1-dcache", L1D),
    LOADS("L1-icache", L1I), PREFETCHES("L1-icache", L1I),
    LOADS("LLC", LL), STORES("LLC", LL), PREFETCHES("LLC", LL),
    LOADS("dTLB", DTLB), STORES("dTLB", DTLB), PREFETCHES("dTLB", DTLB),
    LOADS("iTLB", ITLB),
    LOADS("branch", BPU),
    LOADS("node", NODE), STORES("node", NODE), PREFETCHES("node", NODE),
    {.name = NULL},
};
// clang-format on

const struct perf_event *perf_event_find(const char *name)
{
    for (const struct perf_event *event = PERF_EVENTS; event->name; event++)
        if (strcmp(event->name, name) == 0 || (event->alias && strcmp(event->alias, name) == 0))
            return event;
    return NULL;
}

void perf_reading_add_difference(struct perf_reading *total, struct perf_reading start,
                                 struct perf_reading end)
{
    total->count += end.count - start.count;
    total->enabled_ns += end.enabled_ns - start.enabled_ns;
    total->running_ns += end.running_ns - start.running_ns;
}

double perf_reading_get_running_share(struct perf_reading reading)
{
    return reading.running_ns < reading.enabled_ns
               ? (double)reading.running_ns / (double)reading.enabled_ns
               : 1;
}

double perf_reading_scale_count(struct perf_reading reading)
{
    double running_share = perf_reading_get_running_share(reading);
    return running_share > 0 ? round((double)reading.count / running_share) : NAN;
}
