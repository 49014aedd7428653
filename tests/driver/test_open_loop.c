/* The arrivals, latencies and overload of an open loop. */
#include "common/schedule.h"
#include "common/schema_json.h"
#include "trial_call.h"

#include <math.h>

/* ---- The schedule, on a simulated clock ---- */

/* Each operation takes `op_ns`. Operation number `paused_op`, from 1, takes `pause_ns` longer. */
struct model {
    uint64_t op_ns, paused_op, pause_ns;
    uint64_t now_ns, ops, served_ops;
};

static uint64_t read_model_clock_ns(void *data)
{
    return ((struct model *)data)->now_ns;
}

static bool run_model_operation(void *data)
{
    struct model *model = data;
    model->now_ns += model->op_ns + (++model->ops == model->paused_op ? model->pause_ns : 0);
    return true;
}

static bool wait_for_model_arrival(void *data, struct time_interval interval)
{
    ((struct model *)data)->now_ns = interval.end_ns;
    return false;
}

/* One thread for ten iterations of 100 ms, each followed by an hour that is not measured. Returns
 * the `latency` as in a record. */
static json_t *simulate_thread(struct model *model, struct arrival_config arrivals, unsigned thread)
{
    struct schedule_callbacks callbacks = {model, read_model_clock_ns, run_model_operation,
                                           wait_for_model_arrival};
    struct gaps *gaps = gaps_new(NS_PER_MS);
    struct schedule schedule;
    schedule_init(&schedule, arrivals, thread);
    for (int i = 0; i < 10; i++) {
        struct thread_progress progress =
            schedule_run_iteration(&schedule, &callbacks, gaps, 100 * NS_PER_MS);
        assert_in_range(progress.interval.end_ns - progress.interval.start_ns, 100 * NS_PER_MS,
                        100 * NS_PER_MS + model->op_ns + model->pause_ns);
        model->served_ops += progress.ops;
        model->now_ns += 3600000 * NS_PER_MS;
    }
    schedule_drain_backlog(&schedule, &callbacks, 100 * NS_PER_MS);
    struct latency_summary summary = latency_summarize(
        &(struct latency){arrivals.rate, schedule.latencies, latency_is_overload(schedule.load)});
    json_t *latency = schema_encode(latency_summary_get_schema(), &summary);
    free(summary.histogram);
    schedule_clear(&schedule);
    gaps_free(gaps);
    return latency;
}

/* Each queued operation waits 0.9 ms less than the previous one: 45, 44.1, ... 0.9 ms. */
static void a_pause_counts_once_in_the_latency_of_each_queued_operation(void **state G_GNUC_UNUSED)
{
    /* Inside an iteration, across the end of one, and across the end of the last. */
    const uint64_t paused_ops[] = {419, 489, 989};
    const double queued_ms[] = {0.9 * 50 * 51 / 2, 0.9 * 50 * 51 / 2, 0.9 * (50 * 51 - 4 * 5) / 2};
    for (size_t i = 0; i < G_N_ELEMENTS(paused_ops); i++) {
        struct model model = {
            .op_ns = 100 * NS_PER_US, .paused_op = paused_ops[i], .pause_ns = 45 * NS_PER_MS};
        g_autoptr(json_t) latency =
            simulate_thread(&model, (struct arrival_config){.rate = 1000, .thread_count = 1}, 0);
        double count = get_number_field(latency, "count");
        assert_field_equal(latency, "mean_ms", 0.1 + queued_ms[i] / count);
        assert_field_in_range(latency, "p50_ms", 0.099, 0.101);
        assert_field_equal(latency, "max_ms", 45.1);
        assert_false(get_boolean_field(latency, "overloaded"));
    }
}

static void even_arrivals_are_assigned_round_robin(void **state G_GNUC_UNUSED)
{
    const double expected_counts[] = {334, 333, 333}; /* at 1, 2, ... 1000 ms */
    for (unsigned thread = 0; thread < 3; thread++) {
        g_autoptr(json_t) latency = simulate_thread(
            &(struct model){0}, (struct arrival_config){.rate = 1000, .thread_count = 3}, thread);
        assert_field_equal(latency, "count", expected_counts[thread]);
        assert_field_equal(latency, "max_ms", 0);
    }
}

/* At half load, the mean wait in an M/D/1 queue is half an operation. */
static void poisson_arrivals_match_an_md1_queue(void **state G_GNUC_UNUSED)
{
    double counts[3];
    for (unsigned i = 0; i < 3; i++) {
        struct arrival_config arrivals = {
            .rate = 200000, .is_poisson = true, .seed = 7, .thread_count = 2};
        g_autoptr(json_t) latency =
            simulate_thread(&(struct model){.op_ns = 5 * NS_PER_US}, arrivals, i % 2);
        assert_field_in_range(latency, "count", 1e5 - 4 * sqrt(1e5), 1e5 + 4 * sqrt(1e5));
        assert_field_in_range(latency, "mean_ms", 0.0073, 0.0077);
        counts[i] = get_number_field(latency, "count");
    }
    assert_true(counts[0] == counts[2] && counts[0] != counts[1]);
}

static void overload_is_detected_within_two_percent_of_capacity(void **state G_GNUC_UNUSED)
{
    for (unsigned i = 0; i < 4; i++) {
        bool exceeds_capacity = i % 2;
        struct arrival_config arrivals = {
            .rate = exceeds_capacity ? 102000 : 98000, .is_poisson = i / 2, .thread_count = 1};
        struct model model = {.op_ns = 10 * NS_PER_US};
        g_autoptr(json_t) latency = simulate_thread(&model, arrivals, 0);
        assert_int_equal(get_boolean_field(latency, "overloaded"), exceeds_capacity);
        if (exceeds_capacity)
            assert_int_equal(model.ops, model.served_ops);
    }
}

static void a_late_pause_of_any_length_is_not_overload(void **state G_GNUC_UNUSED)
{
    struct model model = {
        .op_ns = 10 * NS_PER_US, .paused_op = 60000, .pause_ns = 5000 * NS_PER_MS};
    g_autoptr(json_t) latency =
        simulate_thread(&model, (struct arrival_config){.rate = 80000, .thread_count = 1}, 0);
    assert_false(get_boolean_field(latency, "overloaded"));
    assert_int_equal(model.ops - model.served_ops, 100 * NS_PER_MS / model.op_ns);
}

/* ---- Real runners ---- */

#define SMALL_QUEUE_FIELDS "'workload':'queue', 'params':{'window':100}, 'heap_bytes':8388608, "

static void idle_threads_reach_safepoints_and_start_no_operation_early(void **state G_GNUC_UNUSED)
{
    const unsigned thread_counts[] = {1, MIN(g_get_num_processors() + 1, 32)};
    for (size_t i = 0; i < G_N_ELEMENTS(thread_counts); i++) {
        unsigned thread_count = thread_counts[i];
        g_autoptr(json_t) record = call_runner(
            "serial", "run",
            "{'workload':'queue', 'params':{'window':2, 'bytes':16384}, 'heap_bytes':8388608,"
            "'threads':%u, 'rate':2000, 'warmups':1, 'iterations':2, 'time_ns':30000000,"
            "'min_allocated_bytes':4000000}",
            thread_count);
        assert_true(get_integer_field(record, "pauses.count") > 0);
        assert_field_equal(record, "latency.rate", 2000);
        assert_field_in_range(record, "latency.count", get_number_field(record, "ops"),
                              get_number_field(record, "seconds") * 2000);
    }
}

static void
an_unattainable_rate_is_overload_with_and_without_heap_resets(void **state G_GNUC_UNUSED)
{
    for (const char *const *name = (const char *[]){"serial", "epsilon", NULL}; *name; name++) {
        g_autoptr(json_t) record = call_runner(
            *name, "run",
            "{" SMALL_QUEUE_FIELDS "'rate':1000000000000, 'poisson':1, 'warmups':1, 'iterations':3,"
            "'time_ns':20000000, 'min_allocated_bytes':20000000}");
        assert_string_equal(get_string_field(record, "status"), "ok");
        assert_true(get_boolean_field(record, "latency.overloaded"));
        assert_field_equal(record, "latency.count", get_number_field(record, "ops"));
        assert_field_in_range(record, "latency.max_ms", 0,
                              get_number_field(record, "seconds") * 1e3);
    }
}

static void a_very_low_rate_stops_at_max_iterations(void **state G_GNUC_UNUSED)
{
    g_autoptr(json_t) record = call_runner(
        "serial", "run",
        "{" SMALL_QUEUE_FIELDS "'rate':200, 'warmups':1, 'iterations':2, 'time_ns':10000000,"
        "'min_allocated_bytes':1000000000, 'max_iterations':4}");
    assert_int_equal(json_array_size(get_field(record, "iterations")), 4);
    assert_field_in_range(record, "latency.count", 1, 200 * get_number_field(record, "seconds"));
}

static void even_arrivals_are_never_served_above_their_rate(void **state G_GNUC_UNUSED)
{
    static const unsigned RATES[] = {1, 70, 1010};
    for (size_t i = 0; i < G_N_ELEMENTS(RATES); i++) {
        g_autoptr(json_t) record = call_runner(
            "serial", "run",
            "{" SMALL_QUEUE_FIELDS "'rate':%u, 'threads':2, 'iterations':2, 'time_ns':10000000}",
            RATES[i]);
        assert_field_in_range(record, "ops_per_s", 0, RATES[i]);
    }
}

static void only_workloads_with_requests_accept_a_rate(void **state G_GNUC_UNUSED)
{
    g_autoptr(json_t) description = call_runner("serial", "describe", "{}");
    const json_t *workloads = get_field(description, "workloads");
    assert_true(get_boolean_field(find_named_item(workloads, "cache"), "requests"));
    assert_false(get_boolean_field(find_named_item(workloads, "trees"), "requests"));
    for (size_t i = 0; i < json_array_size(workloads); i++) {
        const json_t *workload = json_array_get(workloads, i);
        g_autoptr(json_t) record =
            call_runner("serial", "run",
                        "{'workload':'%s', 'heap_bytes':16777216, 'rate':10000, 'time_ns':2000000,"
                        "'params':{'entries':9, 'window':9, 'nodes':9, 'keys':9, 'buckets':9,"
                        "'live_mib':0, 'lifetime':9, 'phase':9}, 'iterations':2}",
                        get_string_field(workload, "name"));
        if (get_boolean_field(workload, "requests"))
            assert_true(get_integer_field(record, "allocated_bytes") > 0 &&
                        get_integer_field(record, "latency.count") > 0);
        else
            assert_contains(get_string_field(record, "message"), "takes no rate");
    }
    g_autoptr(json_t) record =
        call_runner("serial", "run", "{" SMALL_QUEUE_FIELDS "'rate':1, 'rounds':1}");
    assert_string_equal(get_string_field(record, "status"), "unsupported");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pause_counts_once_in_the_latency_of_each_queued_operation),
        cmocka_unit_test(even_arrivals_are_assigned_round_robin),
        cmocka_unit_test(poisson_arrivals_match_an_md1_queue),
        cmocka_unit_test(overload_is_detected_within_two_percent_of_capacity),
        cmocka_unit_test(a_late_pause_of_any_length_is_not_overload),
        cmocka_unit_test(idle_threads_reach_safepoints_and_start_no_operation_early),
        cmocka_unit_test(an_unattainable_rate_is_overload_with_and_without_heap_resets),
        cmocka_unit_test(a_very_low_rate_stops_at_max_iterations),
        cmocka_unit_test(even_arrivals_are_never_served_above_their_rate),
        cmocka_unit_test(only_workloads_with_requests_accept_a_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
