/* The workloads through the runner's own code, on every collector. */
#include "fixture.h"

#include "common/schema_json.h"
#include "runner/trial/registry.h"
#include "runner/verbs.h"
#include <inttypes.h>
#include <stdlib.h>

static struct trial_record *run_workload(const char *workload, const char *fields,
                                         unsigned heap_mib)
{
    char text[256];
    snprintf(text, sizeof text, "{\"workload\":\"%s\",\"heap_bytes\":%" PRIu64 ",%s}", workload,
             heap_mib * GC_MIB, fields);
    json_t *json = json_loads(text, 0, NULL);
    assert_non_null(json);
    struct trial_request request = {0};
    struct schema_error error;
    if (!schema_decode(trial_request_get_schema(), json, &request, &error))
        fail_msg("%s", error.message);
    json_decref(json);
    return runner_run_trial(&request);
}

static uint64_t consume_checksum(struct trial_record *record)
{
    assert_int_equal(record->status, TRIAL_OK);
    assert_non_null(record->measurements.checksum);
    uint64_t checksum = strtoull(record->measurements.checksum, NULL, 16);
    trial_record_free(record);
    return checksum;
}

/* The checksum of a map with a single counter is that counter's total. */
static uint64_t run_shared_counter(unsigned threads, unsigned seed)
{
    char fields[128];
    snprintf(fields, sizeof fields,
             "\"rounds\":200,\"threads\":%u,\"params\":{\"buckets\":1,\"chain\":1,\"seed\":%u}",
             threads, seed);
    return consume_checksum(run_workload("shared-map", fields, 16));
}

TEST(contending_threads_lose_no_update_of_the_shared_map)
{
    require_capabilities(GC_TRACES);
    enum { THREADS = 4 };
    uint64_t expected_total = 0;
    for (unsigned seed = 1; seed <= THREADS; seed++)
        expected_total += run_shared_counter(1, seed);
    assert_int_equal(run_shared_counter(THREADS, 1), expected_total);
}

TEST(the_checksum_of_threads_is_the_sum_over_consecutive_seeds)
{
    uint64_t first = consume_checksum(
        run_workload("splay", "\"rounds\":9,\"params\":{\"nodes\":200,\"seed\":5}", 16));
    uint64_t second = consume_checksum(
        run_workload("splay", "\"rounds\":9,\"params\":{\"nodes\":200,\"seed\":6}", 16));
    assert_int_not_equal(first, second);
    assert_int_equal(
        consume_checksum(run_workload(
            "splay", "\"rounds\":9,\"threads\":2,\"params\":{\"nodes\":200,\"seed\":5}", 16)),
        first + second);
}

TEST(a_workload_that_does_not_fit_reports_out_of_memory)
{
    require_capabilities(RUNTIME_OWNS_MEMORY); /* what was allocated with malloc() would leak */
    struct trial_record *record = run_workload("cache", "\"rounds\":1,\"threads\":2", 24);
    assert_int_equal(record->status, TRIAL_OUT_OF_MEMORY);
    assert_false(is_present(record->measurements.ops_per_s));
    trial_record_free(record);
}

TEST(timed_iterations_continue_until_min_allocated_bytes)
{
    struct trial_record *record = run_workload(
        "alloc", "\"warmups\":1,\"iterations\":2,\"time_ns\":1,\"min_allocated_bytes\":40000000",
        16);
    assert_int_equal(record->measurements.iterations.count, 5);
    assert_int_equal(get_integer(record->measurements.allocated_bytes), 40000000);
    trial_record_free(record);
}

/* No compiler can have removed what is found in the heap afterwards. */
TEST(allocations_of_alloc_are_not_optimised_away)
{
    require_capabilities(RUNTIME_OWNS_MEMORY);
    static const gc_type BOX = {.u32s = 1};
    struct gc_settings settings;
    gc_settings_init(&settings);
    open_heap("-Xms256m", "-Xmx256m",
              gc_settings_has_flag(&settings, "-Xmn64m") ? "-Xmn64m" : NULL);
    struct instance instance = {.mutator = self};
    assert_int_equal(workload_find("alloc")->round(&instance), 1000000);
    assert_null(last_pause.name);
    assert_true(get_stats().used_bytes >= 8000000);
    size_t box_count = 0;
    for (uintptr_t address = GC_HEAP_START; address < GC_HEAP_START + 256 * GC_MIB;
         address += GC_GRANULE)
        box_count += gc_header_of(gc_ref_at(address)) == gc_type_header(&BOX) &&
                     *gc_u32(gc_ref_at(address), &BOX, 0) == 12;
    assert_int_equal(box_count, 1000000);
}

GROUP("workloads", CASE(contending_threads_lose_no_update_of_the_shared_map),
      CASE(the_checksum_of_threads_is_the_sum_over_consecutive_seeds),
      CASE(a_workload_that_does_not_fit_reports_out_of_memory),
      CASE(timed_iterations_continue_until_min_allocated_bytes),
      CASE(allocations_of_alloc_are_not_optimised_away))
