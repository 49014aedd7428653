#include "machine/conditions.h"
#include "sandbox.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <math.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

struct core_kind {
    const char *cpus, *info, *value;
};

/* `kinds` are ordered from the slowest, and end with one whose `cpus` is NULL. */
static void assert_chosen_cpus(const char *synthetic_topology, const struct core_kind *kinds,
                               const char *allowed_list, unsigned mutator_count,
                               const char *expected)
{
    hwloc_topology_t topology = NULL;
    hwloc_topology_init(&topology);
    assert_int_equal(hwloc_topology_set_synthetic(topology, synthetic_topology), 0);
    hwloc_topology_load(topology);
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    for (int i = 0; kinds && kinds[i].cpus; i++) {
        hwloc_bitmap_list_sscanf(set, kinds[i].cpus);
        assert_int_equal(hwloc_cpukinds_register(
                             topology, set, i, 1,
                             &(struct hwloc_info_s){(char *)kinds[i].info, (char *)kinds[i].value},
                             0),
                         0);
    }
    hwloc_bitmap_list_sscanf(set, allowed_list);
    unsigned homogeneous_count = 0;
    g_autoptr(GArray) ranked = cpus_rank(topology, set, &homogeneous_count);
    g_autoptr(GString) chosen = g_string_new(NULL);
    for (unsigned i = 0;
         i < cpus_choose_count(ranked->len, homogeneous_count, mutator_count, INFINITY); i++)
        g_string_append_printf(chosen, "%s%u", i ? " " : "", g_array_index(ranked, unsigned, i));
    hwloc_bitmap_free(set);
    hwloc_topology_destroy(topology);
    assert_string_equal(chosen->str, expected);
}

static void separate_cores_come_before_siblings(void **state G_GNUC_UNUSED)
{
    assert_chosen_cpus("core:4 pu:2", NULL, "0-7", 1, "0 2 4 6");
    assert_chosen_cpus("core:4 pu:2", NULL, "0-7", 5, "0 2 4 6 1 3");
    assert_chosen_cpus("core:4 pu:2", NULL, "1-3,7", 1, "1 2 7");
    assert_chosen_cpus("core:4 pu:2", NULL, "4-5", 1, "4 5");
    assert_chosen_cpus("core:4 pu:2", NULL, "5", 8, "5");
}

static void one_node_is_used_while_it_is_enough(void **state G_GNUC_UNUSED)
{
    static const char TWO_NODES[] = "pack:2 [numa] core:3 pu:2";
    assert_chosen_cpus(TWO_NODES, NULL, "0-11", 2, "0 2 4");
    assert_chosen_cpus(TWO_NODES, NULL, "2-11", 1, "6 8 10");
    assert_chosen_cpus(TWO_NODES, NULL, "0-11", 4, "0 2 4 6 8");
}

static void one_kind_of_core_is_used_while_it_is_enough(void **state G_GNUC_UNUSED)
{
    const struct core_kind hybrid[] = {{"0-3", "CoreType", "IntelAtom"},
                                       {"4-5", "CoreType", "IntelCore"},
                                       {"6", "CoreType", "IntelCore"},
                                       {0}};
    const struct core_kind boosted[] = {
        {"0-4", "FrequencyMaxMHz", "4800"}, {"5-6", "FrequencyMaxMHz", "5000"}, {0}};
    assert_chosen_cpus("core:7 pu:1", hybrid, "0-6", 1, "4 5 6");
    assert_chosen_cpus("core:7 pu:1", hybrid, "0-6", 3, "4 5 6 0");
    assert_chosen_cpus("core:7 pu:1", hybrid, "1-2", 1, "1 2");
    assert_chosen_cpus("core:7 pu:1", boosted, "0-6", 1, "0 1 2 3 4 5 6");
}

static void a_quota_limits_the_cpus_and_its_throttling_is_read(void **state G_GNUC_UNUSED)
{
    write_file("v2/proc/self/cgroup", "0::/a/b\n");
    write_file("v2/sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
    write_file("v2/sys/fs/cgroup/a/cpu.max", "250000 100000\n");
    write_file("v2/sys/fs/cgroup/a/cpu.stat", "nr_throttled 3\nthrottled_usec 7000\n");
    write_file("v1/proc/self/cgroup", "4:cpuset:/\n3:cpu,cpuacct:/docker/x\n");
    write_file("v1/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    write_file("v1/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    write_file("v1/sys/fs/cgroup/cpu/cpu.stat", "throttled_time 9000000\n");
    struct quota v2_quota = quota_inspect("v2");
    struct quota v1_quota = quota_inspect("v1");
    assert_int_equal(cpus_choose_count(16, 8, 1, v2_quota.cpus), 2);
    assert_int_equal(cpus_choose_count(16, 8, 1, v1_quota.cpus), 1);
    assert_float_equal(quota_read_throttled_ms(&v2_quota), 7, 0);
    assert_float_equal(quota_read_throttled_ms(&v1_quota), 9, 0);
    assert_true(isinf(quota_inspect("none").cpus));
    g_free(v2_quota.stat_path);
    g_free(v1_quota.stat_path);
}

static bool has_warning(const GArray *conditions, const char *name)
{
    for (unsigned i = 0; i < conditions->len; i++) {
        const struct condition *condition = &g_array_index(conditions, struct condition, i);
        if (g_str_equal(condition->name, name))
            return condition->remedy != NULL;
    }
    return false;
}

static bool has_huge_page_warning(int64_t heap_mib)
{
    struct trial_config config = {.heap_bytes = make_integer(heap_mib << 20),
                                  .flags = STRING_LIST("-XX:+UseTransparentHugePages"),
                                  .machine.page_bytes = make_integer(sysconf(_SC_PAGESIZE))};
    g_autoptr(GArray) conditions = conditions_new();
    conditions_check_trial(conditions, &config, ".");
    return has_warning(conditions, "huge-pages");
}

static void the_huge_page_warning_follows_hpage_pmd_size(void **state G_GNUC_UNUSED)
{
    const char *path = "sys/kernel/mm/transparent_hugepage/hpage_pmd_size";
    write_file(path, "2097152\n");
    assert_false(has_huge_page_warning(15));
    assert_true(has_huge_page_warning(16));
    write_file(path, "536870912\n");
    assert_false(has_huge_page_warning(256));
    assert_true(has_huge_page_warning(4096));
}

static void each_noise_source_gets_a_remedy(void **state G_GNUC_UNUSED)
{
    static const char *const NAMES[] = {"swap",         "clock-source",      "frequency-scaling",
                                        "busy-machine", "unoptimised-build", "throttled"};
    g_autoptr(Machine) machine = machine_open(NULL, 1, NULL);
    g_autofree char *governor =
        g_strdup_printf("bad/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor",
                        hwloc_bitmap_first(machine->cpus));
    write_file(governor, "powersave\n");
    write_file("bad/proc/meminfo", "SwapTotal:  1024 kB\n");
    write_file("bad/sys/devices/system/clocksource/clocksource0/current_clocksource", "hpet\n");
    write_file("good/sys/devices/system/clocksource/clocksource0/current_clocksource", "tsc\n");
    for (int is_bad = 0; is_bad <= 1; is_bad++) {
        g_autoptr(GArray) conditions = conditions_new();
        struct trial_config config = {.build.options = is_bad ? "Debug -g" : "Release -O3"};
        conditions_check_machine(conditions, machine, is_bad ? "bad" : "good");
        conditions_check_trial(conditions, &config, is_bad ? "bad" : "good");
        conditions_check_load(conditions, is_bad ? 0.9 : 0.02, 1);
        conditions_check_throttling(conditions, is_bad);
        for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
            assert_int_equal(has_warning(conditions, NAMES[i]), is_bad);
    }
}

/* As Docker's default profile does. */
static void deny_numa_and_huge_pages(void *unused G_GNUC_UNUSED)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mbind, 3, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_get_mempolicy, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_set_mempolicy, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
    };
    if (prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
              &(struct sock_fprog){G_N_ELEMENTS(filter), filter}))
        _exit(EXIT_FAILURE);
}

static void a_trial_succeeds_without_numa_calls_and_huge_pages(void **state G_GNUC_UNUSED)
{
    GPid driver = start_gclab("run -c serial -w alloc --heap 32m --rounds 2 -f 1 -o out",
                              deny_numa_and_huge_pages);
    assert_int_equal(wait_for_child(driver, "gclab to exit"), 0);
    assert_true(has_string_item(get_field(read_record("out", 0), "warnings"), "numa"));
    assert_true(has_string_item(get_field(read_record("out", 0), "warnings"), "huge-pages"));
}

static void one_cpu_is_enough_for_every_collector(void **state G_GNUC_UNUSED)
{
    g_autoptr(Machine) machine = machine_open(NULL, 1, NULL);
    g_autofree char *arguments = g_strdup_printf(
        "run -w splay -p nodes=500 --heap 96m -t 2 --rounds 100 -f 1 -o out --cpus %d",
        hwloc_bitmap_last(machine->cpus));
    run_gclab(0, arguments);
    assert_matches(read_fields("out", "checksum"), "^([0-9a-f]{16})( \\1){7,}$");
    assert_contains(read_file("out"), "-XX:ParallelGCThreads=1\"");
    assert_null(strstr(read_file("out"), "-XX:ParallelGCThreads=2"));
}

static void doctor_reports_every_condition(void **state G_GNUC_UNUSED)
{
    hide_java_and_gnuplot();
    const char *report = capture_stdout("doctor");
    assert_matches(report, "cpus: .* cpu-quota: .* memory: .* swap: .* clock-source: .* "
                           "frequency-scaling: .* numa: .* huge-pages: .* busy-machine: ");
    assert_contains(report, "WARNING gnuplot: missing. Reports have no plots until you install it");
}

static void assert_pinned_with_variable(const Machine *machine, const char *name, const char *value)
{
    g_autofree char *arguments = g_strdup_printf("run -w alloc -f 1 -o %s --cpus %d", name,
                                                 hwloc_bitmap_first(machine->cpus));
    g_setenv(name, value, true);
    run_gclab(0, arguments);
    g_unsetenv(name);
    assert_string_equal(read_fields(name, "cpus_allowed"), "1");
}

static void hwloc_variables_do_not_prevent_pinning(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    g_autoptr(Machine) machine = machine_open(NULL, 1, NULL);
    assert_int_equal(hwloc_topology_export_xml(machine->topology, "topology.xml", 0), 0);
    assert_pinned_with_variable(machine, "HWLOC_XMLFILE", "topology.xml");
    assert_pinned_with_variable(machine, "HWLOC_SYNTHETIC", "core:64 pu:2");
    assert_pinned_with_variable(machine, "HWLOC_THISSYSTEM", "0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separate_cores_come_before_siblings),
        cmocka_unit_test(one_node_is_used_while_it_is_enough),
        cmocka_unit_test(one_kind_of_core_is_used_while_it_is_enough),
        sandbox_test(a_quota_limits_the_cpus_and_its_throttling_is_read),
        sandbox_test(the_huge_page_warning_follows_hpage_pmd_size),
        sandbox_test(each_noise_source_gets_a_remedy),
        sandbox_test(a_trial_succeeds_without_numa_calls_and_huge_pages),
        sandbox_test(one_cpu_is_enough_for_every_collector),
        sandbox_test(doctor_reports_every_condition),
        sandbox_test(hwloc_variables_do_not_prevent_pinning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
