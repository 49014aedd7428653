#include "sandbox.h"
#include "study/flags.h"

#include <gclab/size.h>

#define DEFAULT_FLAGS "-XX:+AlwaysPreTouch,-XX:+UseTransparentHugePages"

static void forks_are_interleaved_across_cells(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial g1");
    run_gclab(0, "run -c g1,serial,g1 -w alloc -f 2 -o out");
    assert_string_equal(read_fields("out", "collector"), "g1 serial g1 serial");
    assert_string_equal(read_fields("out", "fork"), "1 1 2 2");
}

static void a_record_has_its_cell_with_the_defaults(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    run_gclab(0, "run -w trees -t 3 -f 1 --time 1.5s -o out");
    const json_t *record = read_record("out", 0);
    assert_int_equal(get_integer_field(record, "format"), 1);
    assert_int_equal(get_integer_field(record, "heap_bytes"), 16 * GC_MIB);
    assert_int_equal(get_integer_field(record, "request.threads"), 3);
    assert_int_equal(get_integer_field(record, "request.time_ns"), 1500000000);
    assert_int_equal(get_integer_field(record, "machine.page_bytes"), 4096);
    assert_true(get_integer_field(record, "machine.cpu_count") > 0);
    assert_true(get_number_field(record, "peak_rss_bytes") > GC_MIB);
    assert_string_equal(get_string_field(record, "build.commit"), "fake");
    assert_string_equal(read_fields("out", "params"), "{depth:18,seed:1}");
}

static void a_parameter_applies_to_the_workloads_that_have_it(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    run_gclab(0, "run -p depth=4,5 -p seed=9 -f 1 -o out");
    assert_string_equal(read_fields("out", "request.params"),
                        "{seed:9} {depth:4,seed:9} {depth:5,seed:9}");
}

static void equal_sizes_in_different_units_make_one_cell(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    run_gclab(0, "run -w alloc --heap 8m,8M,8MB,8MiB,1m -f 1 -o out");
    assert_string_equal(read_fields("out", "heap_bytes"), "8388608 1048576");
}

static void only_by_default_does_epsilon_get_a_larger_heap(void **state G_GNUC_UNUSED)
{
    use_fake_runners("epsilon serial");
    assert_contains(run_gclab(0, "run -w alloc -f 1 -o default")->stderr_text,
                    "epsilon reclaims nothing");
    assert_true(get_number_field(read_record("default", 0), "heap_bytes") > 16 * GC_MIB);
    assert_int_equal(get_integer_field(read_record("default", 1), "heap_bytes"), 16 * GC_MIB);
    run_gclab(0, "run -w alloc --heap 1m -f 1 -o chosen");
    assert_string_equal(read_fields("chosen", "heap_bytes"), "1048576 1048576");
}

static void xmx_alone_sets_the_heap(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    run_gclab(0, "run -w alloc --flags '-Xmx1m -Xmx2m' -f 1 -o out");
    run_gclab(0, "run -w alloc --flags -Xmx2m --heap 2048k -f 1 -o out");
    assert_string_equal(read_fields("out", "heap_bytes"), "2097152 2097152");
}

static void a_flag_applies_where_it_is_valid_after_the_defaults(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial epsilon");
    assert_contains(run_gclab(0, "run -w alloc --flags -Xmn1m -f 1 -o out")->stderr_text,
                    "-Xmn1m does not apply to epsilon");
    assert_string_equal(read_fields("out", "request.flags"),
                        "[" DEFAULT_FLAGS "] [" DEFAULT_FLAGS ",-Xmn1m]");
}

static void a_missing_capability_is_unsupported_and_no_failure(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial epsilon");
    assert_contains(run_gclab(0, "run -w trees -f 1 -o out")->output,
                    "trees needs a collector that reclaims");
    assert_string_equal(read_fields("out", "status"), "unsupported ok");
}

static void trials_are_pinned_to_the_chosen_cpus(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    g_autoptr(Machine) machine = machine_open(NULL, 1, NULL);
    g_autofree char *cpu = g_strdup_printf("%d", hwloc_bitmap_last(machine->cpus));
    g_autofree char *arguments = g_strconcat("run -w alloc -f 1 -o out --cpus ", cpu, NULL);
    run_gclab(0, arguments);
    assert_string_equal(read_fields("out", "cpus_allowed"), "1");
    assert_string_equal(read_fields("out", "machine.cpus"), cpu);
}

static bool has_zgc_huge_pages(bool includes_hotspot, bool shared_huge_pages)
{
    g_autoptr(Machine) machine = machine_open(NULL, 1, NULL);
    machine->memory.shared_huge_pages = shared_huge_pages;
    struct collector own_zgc = {.name = "zgc"};
    struct collector hotspot_zgc = {.name = "hotspot:zgc",
                                    .hotspot = hotspot_collector_find("zgc")};
    g_autoptr(GPtrArray) collectors = g_ptr_array_new();
    g_ptr_array_add(collectors, &own_zgc);
    if (includes_hotspot)
        g_ptr_array_add(collectors, &hotspot_zgc);
    return string_list_contains(flags_get_defaults(machine, collectors, &own_zgc),
                                "-XX:+UseTransparentHugePages");
}

static void zgc_disables_huge_pages_if_hotspot_zgc_cannot_use_them(void **state G_GNUC_UNUSED)
{
    assert_false(has_zgc_huge_pages(true, false));
    assert_true(has_zgc_huge_pages(true, true));
    assert_true(has_zgc_huge_pages(false, false));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(forks_are_interleaved_across_cells),
        sandbox_test(a_record_has_its_cell_with_the_defaults),
        sandbox_test(a_parameter_applies_to_the_workloads_that_have_it),
        sandbox_test(equal_sizes_in_different_units_make_one_cell),
        sandbox_test(only_by_default_does_epsilon_get_a_larger_heap),
        sandbox_test(xmx_alone_sets_the_heap),
        sandbox_test(a_flag_applies_where_it_is_valid_after_the_defaults),
        sandbox_test(a_missing_capability_is_unsupported_and_no_failure),
        sandbox_test(trials_are_pinned_to_the_chosen_cpus),
        sandbox_test(zgc_disables_huge_pages_if_hotspot_zgc_cannot_use_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
