#include "experiments/experiment.h"
#include "sandbox.h"

#include <gclab/size.h>

static void write_32_gib_machine(const char *cgroups)
{
    write_file("proc/meminfo", "MemTotal: 99999999 kB\nMemAvailable:   33554432 kB\n");
    write_file("proc/self/cgroup", cgroups);
}

static void without_limits_mem_available_applies(void **state G_GNUC_UNUSED)
{
    write_32_gib_machine("4:memory:/\n0::/job\n");
    write_file("sys/fs/cgroup/job/memory.max", "max\n");
    write_file("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    assert_int_equal(memory_inspect(".").available_bytes, 32 * GC_GIB);
    assert_int_equal(memory_inspect(".").limit_bytes, MEMORY_UNLIMITED);
}

static void an_ancestor_limit_applies_minus_unreclaimable_memory(void **state G_GNUC_UNUSED)
{
    write_32_gib_machine("0::/user/job\n");
    write_file("sys/fs/cgroup/user/job/memory.max", "8000\n");
    write_file("sys/fs/cgroup/user/memory.max", "4000\n");
    write_file("sys/fs/cgroup/user/memory.current", "1000\n");
    write_file("sys/fs/cgroup/user/memory.stat", "anon 700\ninactive_file 200\nactive_file 100\n");
    assert_int_equal(memory_inspect(".").available_bytes, 3300);
    assert_int_equal(memory_inspect(".").limit_bytes, 4000);
}

static void a_cgroup_v1_limit_applies_in_a_container(void **state G_GNUC_UNUSED)
{
    write_32_gib_machine("5:cpu,memory:/docker/unseen\n");
    write_file("sys/fs/cgroup/memory/memory.limit_in_bytes", "4000\n");
    write_file("sys/fs/cgroup/memory/memory.usage_in_bytes", "500\n");
    assert_int_equal(memory_inspect(".").available_bytes, 3500);
}

static void shared_huge_pages_follow_the_kernels_mode(void **state G_GNUC_UNUSED)
{
    const char *path = "sys/kernel/mm/transparent_hugepage/shmem_enabled";
    assert_false(memory_inspect(".").shared_huge_pages);
    write_file(path, "always within_size advise [never] deny force\n");
    assert_false(memory_inspect(".").shared_huge_pages);
    write_file(path, "always within_size [advise] never deny force\n");
    assert_true(memory_inspect(".").shared_huge_pages);
}

static uint64_t get_default_heap_bytes(uint64_t available_bytes, bool is_quick)
{
    return experiment_get_default_heap(&(struct memory){.available_bytes = available_bytes},
                                       is_quick);
}

static void the_default_heap_shrinks_to_half_of_available_memory(void **state G_GNUC_UNUSED)
{
    assert_int_equal(get_default_heap_bytes(12 * GC_GIB, false), 8 * GC_GIB);
    assert_int_equal(get_default_heap_bytes(9 * GC_GIB, false), 4 * GC_GIB);
    assert_int_equal(get_default_heap_bytes(4 * GC_GIB, false), 2 * GC_GIB);
    assert_int_equal(get_default_heap_bytes(4000000000, false), GC_GIB);
    assert_int_equal(get_default_heap_bytes(64 * GC_GIB, true), GC_GIB);
    assert_int_equal(get_default_heap_bytes(GC_GIB, true), 512 * GC_MIB);
}

static void the_lower_of_memory_high_and_memory_max_applies(void **state G_GNUC_UNUSED)
{
    write_32_gib_machine("0::/user/job\n");
    write_file("sys/fs/cgroup/user/job/memory.max", "8000\n");
    write_file("sys/fs/cgroup/user/job/memory.high", "max\n");
    assert_int_equal(memory_inspect(".").limit_bytes, 8000);
    write_file("sys/fs/cgroup/user/memory.high", "4000\n");
    write_file("sys/fs/cgroup/user/memory.current", "1000\n");
    assert_int_equal(memory_inspect(".").available_bytes, 3000);
    assert_int_equal(memory_inspect(".").limit_bytes, 4000);
    write_file("sys/fs/cgroup/user/memory.current", "4500\n");
    assert_int_equal(memory_inspect(".").available_bytes, 0);
    struct memory exhausted = memory_inspect(".");
    assert_int_equal(memory_get_safe_heap_bytes(&exhausted), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(without_limits_mem_available_applies),
        sandbox_test(an_ancestor_limit_applies_minus_unreclaimable_memory),
        sandbox_test(a_cgroup_v1_limit_applies_in_a_container),
        sandbox_test(shared_huge_pages_follow_the_kernels_mode),
        sandbox_test(the_default_heap_shrinks_to_half_of_available_memory),
        sandbox_test(the_lower_of_memory_high_and_memory_max_applies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
