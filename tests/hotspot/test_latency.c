/* Open-loop trials on a real JVM. The counts follow from the schedule, on a machine of any speed.
 */
#include "support.h"

#define SMALL_QUEUE "'workload': 'queue', 'params': {'window': 5000, 'bytes': 1024}"

static json_t *run_queue(const char *collector, const char *schedule)
{
    return run_twin(collector,
                    parse_json("{" SMALL_QUEUE ", 'heap_bytes': %d, %s}", 64 << 20, schedule));
}

static void operations_arrive_at_the_rate_without_extra_allocation(G_GNUC_UNUSED void **state)
{
    enum { RATE = 2000, MESSAGE_BYTES = 1040, HARNESS_BYTES = 16 << 10 };
    g_autoptr(json_t) record = run_queue("serial", "'threads': 2, 'rate': 2000, 'warmups': 1,"
                                                   "'iterations': 2, 'time_ns': 100000000");
    json_int_t count = get_integer_field(record, "latency.count");
    json_int_t ops = get_integer_field(record, "ops");
    assert_in_range(count, ops, RATE * get_number_field(record, "seconds"));
    /* A starved thread is overloaded, and then does not drain its backlog. */
    if (!get_boolean_field(record, "latency.overloaded"))
        assert_true(count >= RATE / 5);
    assert_in_range(get_integer_field(record, "allocated_bytes"), ops * MESSAGE_BYTES,
                    ops * MESSAGE_BYTES + HARNESS_BYTES);
    assert_fields_equal(record, "{'latency.rate': 2000}");
    assert_false(has_field(record, "loads"));
}

static void poisson_arrivals_have_the_rate_on_average(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) record =
        run_queue("g1", "'rate': 100000, 'poisson': 1, 'iterations': 1, 'time_ns': 100000000");
    json_int_t count = get_integer_field(record, "latency.count");
    assert_in_range(count, 1, 105000 * get_number_field(record, "seconds"));
    if (!get_boolean_field(record, "latency.overloaded"))
        assert_true(count > 9500);
}

static void no_schedule_starts_with_an_operation(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) even = run_queue("serial", "'rate': 1, 'time_ns': 1");
    assert_fields_equal(even, "{'status': 'ok', 'ops': 0}");
    g_autoptr(json_t) poisson = run_queue("serial", "'rate': 1, 'poisson': 1, 'time_ns': 1");
    assert_fields_equal(poisson, "{'status': 'ok', 'ops': 0}");
}

static void an_overloaded_trial_ends_and_keeps_its_backlog(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) record =
        run_queue("serial", "'rate': 100000000000, 'iterations': 2, 'time_ns': 30000000,"
                            "'min_allocated_bytes': 1000000000000, 'max_iterations': 4");
    assert_fields_equal(record, "{'latency.overloaded': true}");
    assert_int_equal(json_array_size(get_field(record, "iterations")), 4);
    assert_int_equal(get_integer_field(record, "latency.count"), get_integer_field(record, "ops"));
    /* The last operation was due almost at the start of the first iteration. */
    assert_true(get_number_field(record, "latency.max_ms") >
                900 * get_number_field(record, "seconds"));
}

static void a_long_pause_raises_tail_latency(G_GNUC_UNUSED void **state)
{
    /* Every collection copies all of eden, and the operation that triggered it has to wait. */
    g_autoptr(json_t) record = run_twin(
        "serial", parse_json("{'workload': 'queue', 'params': {'window': 20000, 'bytes': 1024},"
                             "'heap_bytes': %d, 'rate': 100000, 'time_ns': 300000000,"
                             "'min_allocated_bytes': 20000000}",
                             48 << 20));
    assert_true(get_integer_field(record, "pauses.count") > 0);
    double pause_ms = get_number_field(record, "pauses.max_ms");
    assert_true(get_number_field(record, "latency.max_ms") >= 0.9 * pause_ms);
    /* Queued operations count too. The slowest 0.1% arrive within `tail_arrival_ms`. */
    double tail_arrival_ms = get_number_field(record, "seconds");
    if (!get_boolean_field(record, "latency.overloaded"))
        assert_true(get_number_field(record, "latency.p999_ms") >=
                    0.9 * pause_ms - tail_arrival_ms);
}

static void epsilon_fits_any_rate_into_one_heap(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) record = run_queue(
        "epsilon", "'rate': 200000, 'warmups': 2, 'iterations': 3, 'time_ns': 60000000000");
    assert_fields_equal(record, "{'status': 'ok', 'pauses.count': 0}");
    assert_true(get_integer_field(record, "latency.count") > 10000);
}

static void a_rate_needs_requests_and_timed_iterations(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) alloc = run_twin(
        "serial",
        parse_json("{'workload': 'alloc', 'heap_bytes': %d, 'rate': 10, 'time_ns': 1}", 32 << 20));
    assert_fields_equal(alloc, "{'status': 'unsupported'}");
    assert_contains(get_string_field(alloc, "message"), "takes no rate");
    g_autoptr(json_t) fixed = run_queue("serial", "'rate': 10, 'rounds': 1");
    assert_fields_equal(fixed, "{'status': 'unsupported'}");
    assert_contains(get_string_field(fixed, "message"), "rounds");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operations_arrive_at_the_rate_without_extra_allocation),
        cmocka_unit_test(poisson_arrivals_have_the_rate_on_average),
        cmocka_unit_test(no_schedule_starts_with_an_operation),
        cmocka_unit_test(an_overloaded_trial_ends_and_keeps_its_backlog),
        cmocka_unit_test(a_long_pause_raises_tail_latency),
        cmocka_unit_test(epsilon_fits_any_rate_into_one_heap),
        cmocka_unit_test(a_rate_needs_requests_and_timed_iterations),
    };
    return cmocka_run_group_tests(tests, open_installed_jvm, close_installed_jvm);
}
