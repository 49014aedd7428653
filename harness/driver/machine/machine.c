#include "machine/machine.h"

#include "machine/conditions.h"
#include "util/diagnostics.h"

#include <errno.h>
#include <sys/utsname.h>

char *format_cpu_list(hwloc_const_bitmap_t cpus)
{
    char *list = NULL;
    hwloc_bitmap_list_asprintf(&list, cpus);
    return list;
}

static bool restrict_cpus(hwloc_bitmap_t cpus, const char *list, GError **error)
{
    g_autofree char *allowed = format_cpu_list(cpus);
    hwloc_bitmap_t requested = hwloc_bitmap_alloc();
    /* hwloc alone would also accept open ranges, octal numbers and trailing text. */
    bool is_list = g_regex_match_simple("^((0|[1-9]\\d{0,4})(?:-(?2))?)(?:,(?1))*$", list, 0, 0) &&
                   hwloc_bitmap_list_sscanf(requested, list) == 0 &&
                   !hwloc_bitmap_iszero(requested);
    bool is_allowed = hwloc_bitmap_isincluded(requested, cpus);
    hwloc_bitmap_copy(cpus, requested);
    hwloc_bitmap_free(requested);
    if (!is_list)
        return fail_usage(error, "--cpus %s: not a list of CPUs such as 0-3,8; choose from %s",
                          list, allowed);
    if (!is_allowed)
        return fail_usage(error, "--cpus %s: this process may use only CPUs %s; choose from those",
                          list, allowed);
    return true;
}

static bool find_allowed_cpus(Machine *machine, GError **error)
{
    if (hwloc_topology_init(&machine->topology) != 0 ||
        hwloc_topology_load(machine->topology) != 0 ||
        hwloc_get_cpubind(machine->topology, machine->cpus, HWLOC_CPUBIND_THREAD) != 0)
        return fail_run(error,
                        "cannot find this machine's CPUs: %s; see whether hwloc's lstopo can",
                        g_strerror(errno));
    hwloc_bitmap_and(machine->cpus, machine->cpus,
                     hwloc_topology_get_allowed_cpuset(machine->topology));
    return true;
}

static void choose_cpus(Machine *machine, bool is_explicit_list, unsigned mutator_count)
{
    machine->ranked_cpus = cpus_rank(machine->topology, machine->cpus, &machine->homogeneous_count);
    if (is_explicit_list)
        return;
    g_array_set_size(machine->ranked_cpus,
                     cpus_choose_count(machine->ranked_cpus->len, machine->homogeneous_count,
                                       mutator_count, machine->quota.cpus));
    hwloc_bitmap_zero(machine->cpus);
    for (unsigned i = 0; i < machine->ranked_cpus->len; i++)
        hwloc_bitmap_set(machine->cpus, g_array_index(machine->ranked_cpus, unsigned, i));
}

Machine *machine_open(const char *cpu_list, unsigned mutator_count, GError **error)
{
    g_autoptr(Machine) machine = g_new0(Machine, 1);
    machine->cpus = hwloc_bitmap_alloc();
    machine->conditions = conditions_new();
    machine->memory = memory_inspect("/");
    machine->quota = quota_inspect("/");
    if (!find_allowed_cpus(machine, error))
        return NULL;
    machine->allowed_count = (unsigned)hwloc_bitmap_weight(machine->cpus);
    if (cpu_list && !restrict_cpus(machine->cpus, cpu_list, error))
        return NULL;
    choose_cpus(machine, cpu_list != NULL, mutator_count);
    conditions_check_machine(machine->conditions, machine, "/");
    return g_steal_pointer(&machine);
}

void machine_free(Machine *machine)
{
    g_clear_pointer(&machine->topology, hwloc_topology_destroy);
    hwloc_bitmap_free(machine->cpus);
    g_clear_pointer(&machine->ranked_cpus, g_array_unref);
    g_free(machine->quota.stat_path);
    g_array_unref(machine->conditions);
    g_free(machine);
}

bool machine_pin(const Machine *machine)
{
    return hwloc_set_cpubind(machine->topology, machine->cpus, HWLOC_CPUBIND_THREAD) == 0;
}

static char *get_cpu_model(const Machine *machine)
{
    hwloc_obj_t object =
        hwloc_get_pu_obj_by_os_index(machine->topology, hwloc_bitmap_first(machine->cpus));
    for (; object; object = object->parent) {
        const char *model = hwloc_obj_get_info_by_name(object, "CPUModel");
        if (model)
            return g_strstrip(g_strdup(model));
    }
    return NULL;
}

struct machine_info machine_get_info(const Machine *machine)
{
    struct utsname system;
    uname(&system);
    g_autofree char *model = get_cpu_model(machine);
    g_autofree char *cpus = format_cpu_list(machine->cpus);
    uint64_t limit_bytes = machine->memory.limit_bytes;
    return (struct machine_info){
        .cpu_model = intern_string(model),
        .architecture = intern_string(system.machine),
        .cpus = intern_string(cpus),
        .cpu_count = make_integer(hwloc_bitmap_weight(machine->cpus)),
        .kernel = intern_string(system.release),
        .memory_limit_bytes =
            limit_bytes == MEMORY_UNLIMITED ? ABSENT_INTEGER : make_integer((int64_t)limit_bytes),
        .cpu_quota = make_real(machine->quota.cpus),
        .node = intern_string(g_getenv("SLURMD_NODENAME")),
    };
}
