/* The measurements in real runners' records must be consistent with each other. */
#include "sandbox.h"

#include <math.h>

#define TREES_OPTIONS "-w trees -p depth=14 --heap 8m -o out"

static double sum_array_field(const json_t *record, const char *path)
{
    const json_t *array = get_array_field(record, path);
    double total = 0;
    for (size_t i = 0; i < json_array_size(array); i++)
        total += json_number_value(json_array_get(array, i));
    return total;
}

/* The mutator runs every pause, so each lies wholly inside an iteration. */
static void timeline_and_mmu_include_the_pauses_of_all_iterations(void **state G_GNUC_UNUSED)
{
    run_gclab(
        0, "run -c serial -w alloc --heap 2m --warmups 1 --iterations 3 --time 10ms -f 1 -o out");
    const json_t *record = read_record("out", 0);
    double slice_count = (double)json_array_size(get_field(record, "timeline.paused_us"));
    assert_true(get_integer_field(record, "pauses.count") > 0);
    assert_true(fabs(sum_array_field(record, "timeline.paused_us") -
                     1e3 * get_number_field(record, "pauses.total_ms")) <= slice_count);
    assert_true(slice_count * get_number_field(record, "timeline.step_ms") >=
                1e3 * get_number_field(record, "seconds"));
    assert_true(sum_array_field(record, "timeline.used_max") >
                sum_array_field(record, "timeline.used_min"));

    double delay_ms = 20 * (1 - get_number_field(record, "mmu.20"));
    assert_true(delay_ms >= fmin(get_number_field(record, "pauses.max_ms"), 20) - 0.002);
    assert_true(delay_ms <= get_number_field(record, "pauses.total_ms") + 0.002);
}

static void a_field_is_absent_where_it_does_not_apply(void **state G_GNUC_UNUSED)
{
    run_gclab(
        0, "run -c epsilon,serial,shenandoah,zgc -w trees -p depth=12 --heap 64m --rounds 1 -f 1 "
           "-o out");
    assert_matches(read_fields("out", "promoted_bytes"), "^absent \\d+ absent \\d+$");
    assert_matches(read_fields("out", "moved_bytes"), "^absent( \\d+){3}$");
    assert_matches(read_fields("out", "counters.marked_objects"), "^absent( \\d+){3}$");
    assert_false(has_field(read_record("out", 0), "timeline"));
}

static void only_a_concurrent_collector_has_concurrent_cpu_time(void **state G_GNUC_UNUSED)
{
    run_gclab(0, "run -c parallel,zgc " TREES_OPTIONS " --rounds 2 -f 1");
    const json_t *parallel = read_record("out", 0);
    assert_true(get_number_field(parallel, "gc_cpu_s") > 0);
    assert_true(get_number_field(parallel, "concurrent_cpu_s") == 0);
    const json_t *zgc = read_record("out", 1);
    assert_true(get_number_field(zgc, "concurrent_cpu_s") > 0);
    assert_true(get_number_field(zgc, "concurrent_cpu_s") < get_number_field(zgc, "gc_cpu_s"));
}

static void serial_counters_are_deterministic(void **state G_GNUC_UNUSED)
{
    run_gclab(0, "run -c serial -w trees -p depth=14 --heap 1m --rounds 2 -f 3 -o out");
    static const char *const COUNT_FIELDS[] = {"promoted_bytes", "moved_bytes",
                                               "counters.marked_objects"};
    for (size_t i = 0; i < G_N_ELEMENTS(COUNT_FIELDS); i++)
        assert_matches(read_fields("out", COUNT_FIELDS[i]), "^([1-9]\\d*) \\1 \\1$");
}

static void a_growing_heap_is_not_deterministic(void **state G_GNUC_UNUSED)
{
    run_gclab(0,
              "run -c serial -w trees -p depth=8 --heap 2m --flags -Xms2m --rounds 1 -f 1 -o out");
    run_gclab(0,
              "run -c serial -w trees -p depth=8 --heap 2m --flags -Xms1m --rounds 1 -f 1 -o out");
    assert_string_equal(read_fields("out", "deterministic"), "true absent");
}

static void heap_bytes_is_a_whole_number_of_regions(void **state G_GNUC_UNUSED)
{
    run_gclab(0, "run -c serial,g1 -w trees -p depth=8 --heap 9m --flags -XX:G1HeapRegionSize=2m "
                 "--rounds 1 -f 1 -o out");
    assert_string_equal(read_fields("out", "heap_bytes"), "10485760 10485760");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(timeline_and_mmu_include_the_pauses_of_all_iterations),
        sandbox_test(a_field_is_absent_where_it_does_not_apply),
        sandbox_test(only_a_concurrent_collector_has_concurrent_cpu_time),
        sandbox_test(serial_counters_are_deterministic),
        sandbox_test(a_growing_heap_is_not_deterministic),
        sandbox_test(heap_bytes_is_a_whole_number_of_regions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
