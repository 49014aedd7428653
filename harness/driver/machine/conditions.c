#include "machine/conditions.h"

#include "machine/kernel_files.h"
#include "util/strings.h"
#include "util/text.h"

#include <gclab/size.h>
#include <math.h>
#include <unistd.h>

GArray *conditions_new(void)
{
    return g_array_new(false, false, sizeof(struct condition));
}

void conditions_add(GArray *conditions, const char *name, const char *finding, const char *remedy)
{
    struct condition condition = {intern_string(name), intern_string(finding),
                                  intern_string(remedy)};
    g_array_append_val(conditions, condition);
}

static void check_cpus(GArray *conditions, const Machine *machine)
{
    g_autofree char *cpu_list = format_cpu_list(machine->cpus);
    unsigned cpu_count = machine->ranked_cpus->len;
    conditions_add(
        conditions, "cpus",
        intern_printf(
            "trials use CPUs %s: %u of the %u that this process may use, on a machine with %d",
            cpu_list, cpu_count, machine->allowed_count,
            hwloc_bitmap_weight(hwloc_topology_get_complete_cpuset(machine->topology))),
        cpu_count == 1 ? "Every collector runs on one CPU, but concurrent ones then take their "
                         "time from the mutator. Allow two, to see their latency."
                       : NULL);
    conditions_add(conditions, "unlike-cpus",
                   intern_printf("separate cores of one kind, on one NUMA node: %u of %u",
                                 MIN(machine->homogeneous_count, cpu_count), cpu_count),
                   machine->homogeneous_count < cpu_count
                       ? "The others are SMT siblings, slower cores or on another node, so threads "
                         "scale less well on them. Use fewer threads, or choose with --cpus."
                       : NULL);
    conditions_add(conditions, "cpu-quota",
                   isfinite(machine->quota.cpus)
                       ? intern_printf("a cgroup allows the time of %g CPUs", machine->quota.cpus)
                       : "none",
                   machine->quota.cpus < cpu_count
                       ? "The kernel will stop trials now and then. Raise the quota, or limit the "
                         "container by its CPU set instead (docker run --cpuset-cpus)."
                       : NULL);
}

static void check_memory(GArray *conditions, const struct memory *memory, const char *root)
{
    const uint64_t recommended_bytes = 2 * GC_GIB;
    struct text limit =
        memory->limit_bytes == MEMORY_UNLIMITED
            ? NO_TEXT
            : text_printf(", under a limit of %s", format_bytes(memory->limit_bytes).text);
    conditions_add(
        conditions, "memory",
        intern_printf("%s are available%s", format_bytes(memory->available_bytes).text, limit.text),
        memory->available_bytes < recommended_bytes
            ? "A heap that does not fit is refused, and some workloads need 1 GB. Raise the limit, "
              "or pass a smaller --heap."
            : NULL);
    uint64_t swap_kib = sum_matches_in_file(root, "proc/meminfo", "^SwapTotal:\\s+(\\d+)", 0);
    conditions_add(conditions, "swap",
                   swap_kib ? intern_printf("%s of it", format_bytes(swap_kib * GC_KIB).text)
                            : "none",
                   swap_kib ? "A heap that is paged out makes pauses long. Leave memory to spare, "
                              "or run swapoff -a."
                            : NULL);
}

static void check_clock_source(GArray *conditions, const char *root)
{
    /* A process reads these without a system call. */
    static const char *const VDSO_SOURCES[] = {"tsc", "arch_sys_counter", "kvm-clock",
                                               "hyperv_clocksource_tsc_page", NULL};
    g_auto(GStrv) source = find_matches_in_file(
        root, "sys/devices/system/clocksource/clocksource0/current_clocksource", "^([\\w-]+)");
    conditions_add(conditions, "clock-source", get_string_or(*source, "unknown"),
                   *source && !g_strv_contains(VDSO_SOURCES, *source)
                       ? "Reading it is slow, which adds to every latency. Write tsc to "
                         "/sys/devices/system/clocksource/clocksource0/current_clocksource, if it "
                         "is available."
                       : NULL);
}

static void check_frequency_scaling(GArray *conditions, const GArray *cpus, const char *root)
{
    g_autoptr(GPtrArray) governors = strings_new();
    for (unsigned i = 0; i < cpus->len; i++) {
        struct text path = text_printf("sys/devices/system/cpu/cpu%u/cpufreq/scaling_governor",
                                       g_array_index(cpus, unsigned, i));
        g_auto(GStrv) governor = find_matches_in_file(root, path.text, "^(\\w+)");
        if (*governor)
            strings_add_unique(governors, g_strdup(*governor));
    }
    g_autofree char *names = strings_join(governors, ", ");
    conditions_add(
        conditions, "frequency-scaling",
        *names ? intern_printf("the governor is %s", names) : "not under this kernel's control",
        *names && !g_str_equal(names, "performance")
            ? "The clock rate follows the load. Run cpupower frequency-set --governor performance."
            : NULL);
}

void conditions_check_machine(GArray *conditions, const Machine *machine, const char *root)
{
    check_cpus(conditions, machine);
    check_memory(conditions, &machine->memory, root);
    check_clock_source(conditions, root);
    check_frequency_scaling(conditions, machine->ranked_cpus, root);
}

static void check_numa_placement(GArray *conditions, const char *placement)
{
    if (!placement || !*placement)
        return;
    conditions_add(conditions, "numa", intern_printf("the heap's placement is %s", placement),
                   g_str_equal(placement, "denied") || g_str_equal(placement, "unavailable")
                       ? "Pages go to the node that first touches them, which matters only with "
                         "several nodes. In Docker, add --cap-add SYS_NICE."
                       : NULL);
}

/* 2 MiB with 4 KiB pages, 32 MiB with 16 KiB pages, and 512 MiB with 64 KiB pages. A kernel without
 * transparent huge pages lacks the file, and is taken to have the first. */
static uint64_t read_huge_page_bytes(const char *root)
{
    return sum_matches_in_file(root, "sys/kernel/mm/transparent_hugepage/hpage_pmd_size", "^(\\d+)",
                               2 * GC_MIB);
}

static void check_huge_pages(GArray *conditions, const struct trial_config *config,
                             const char *root)
{
    /* A smaller heap may lie mostly outside whole huge pages, whatever the kernel's setting. */
    enum { MIN_HUGE_PAGE_COUNT = 8 };
    if (!is_present(config->machine.page_bytes))
        return;
    int64_t page_bytes = get_integer(config->machine.page_bytes);
    bool were_requested = string_list_contains(config->flags, "-XX:+UseTransparentHugePages");
    conditions_add(conditions, "huge-pages",
                   intern_printf("the heap is on pages of %s", format_bytes(page_bytes).text),
                   were_requested && page_bytes == sysconf(_SC_PAGESIZE) &&
                           get_number(config->heap_bytes) >=
                               (double)(MIN_HUGE_PAGE_COUNT * read_huge_page_bytes(root))
                       ? "Collectors are slower on small pages. Write madvise to "
                         "/sys/kernel/mm/transparent_hugepage/enabled."
                       : NULL);
}

static void check_compiler_options(GArray *conditions, const char *options)
{
    if (!options || !*options)
        return;
    bool is_slow = !g_regex_match_simple("-O([2-3]|fast)\\b(?!.*-O[01gs])", options, 0, 0) ||
                   strstr(options, "-fsanitize");
    conditions_add(conditions, "unoptimised-build",
                   intern_printf(is_slow ? "built with %s" : "no: built with %s", options),
                   is_slow ? "Its figures say nothing about the collectors. Build with "
                             "-DCMAKE_BUILD_TYPE=Release, and no sanitizer."
                           : NULL);
}

void conditions_check_trial(GArray *conditions, const struct trial_config *config, const char *root)
{
    check_numa_placement(conditions, config->machine.numa);
    check_huge_pages(conditions, config, root);
    check_compiler_options(conditions, config->build.options);
}

double machine_read_busy_s(const Machine *machine, const char *root)
{
    /* In /proc/stat: user, nice, system, irq, softirq and steal. */
    static const int BUSY_COLUMNS[] = {1, 2, 3, 6, 7, 8};
    g_auto(GStrv) lines = find_matches_in_file(root, "proc/stat", "^cpu(\\d+( \\d+){8})");
    double ticks = 0;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) columns = g_strsplit(*line, " ", 0);
        if (!hwloc_bitmap_isset(machine->cpus, g_ascii_strtoull(*columns, NULL, 10)))
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(BUSY_COLUMNS); i++)
            ticks += g_ascii_strtod(columns[BUSY_COLUMNS[i]], NULL);
    }
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

void conditions_check_load(GArray *conditions, double others_cpu_s, double elapsed_s)
{
    /* The lower bound allows for /proc/stat's resolution of 10 ms. */
    bool is_busy = others_cpu_s > fmax(0.25 * elapsed_s, 0.08);
    conditions_add(conditions, "busy-machine",
                   is_busy ? "other work takes over a quarter of a CPU from the trials' CPUs"
                           : "no",
                   is_busy ? "Stop it, or choose idle CPUs with --cpus." : NULL);
}

void conditions_check_throttling(GArray *conditions, double throttled_ms)
{
    if (throttled_ms > 0)
        conditions_add(
            conditions, "throttled", "the CPU quota stopped a trial for a while",
            "Its pauses and latencies include time that is not the collector's. Raise the quota.");
}
