/* Hold-ups: from a stream of delays, and derived from the records that have none. */
#include "common/holdups.h"
#include "results/results.h"
#include "results/steadiness.h"
#include "sandbox.h"

static void add_delay_us(struct holdups *holdups, uint64_t start_us, uint64_t end_us)
{
    holdups_add_delay(holdups, start_us * 1000, end_us * 1000);
}

static void consecutive_slices_are_one_holdup(void **state G_GNUC_UNUSED)
{
    struct holdups holdups = {0};
    for (uint64_t i = 0; i < 10; i++)
        add_delay_us(&holdups, 2300 * i, 2300 * i + 2000);
    assert_int_equal(holdups.longest_ns, 22700000);
}

static void mutator_time_separates_holdups(void **state G_GNUC_UNUSED)
{
    struct holdups long_pauses = {0};
    struct holdups short_pauses = {0};
    for (uint64_t i = 0; i < 1000; i++) {
        add_delay_us(&long_pauses, 51000 * i, 51000 * i + 50000);
        add_delay_us(&short_pauses, 500 * i, 500 * i + 20);
    }
    assert_int_equal(long_pauses.longest_ns, 50000000);
    assert_int_equal(short_pauses.longest_ns, 20000);
}

static void late_delay_joins_its_neighbours(void **state G_GNUC_UNUSED)
{
    struct holdups holdups = {0};
    add_delay_us(&holdups, 0, 3000);
    add_delay_us(&holdups, 5000, 5100);
    add_delay_us(&holdups, 10000, 12000);
    add_delay_us(&holdups, 20000, 21000);
    add_delay_us(&holdups, 3500, 9500);
    assert_int_equal(holdups.longest_ns, 12000000);
    add_delay_us(&holdups, 21000, 40000);
    assert_int_equal(holdups.longest_ns, 20000000);
}

static double get_holdup_ms(const char *fields)
{
    g_autoptr(Results) results = results_new();
    g_autoptr(TrialRecord) record =
        parse_record("{'collector': 'g1', 'workload': 'splay', 'status': 'ok', %s}", fields);
    return series_get_longest_holdup_ms(results_add(results, record));
}

static void record_gives_its_holdup_or_a_derived_one(void **state G_GNUC_UNUSED)
{
    assert_float_equal(get_holdup_ms("'pauses': {'max_ms': 2}, 'longest_holdup_ms': 7"), 7, 1e-9);
    /* A young collection and then a full one. The wider window has 10 ms of mutator time. */
    assert_float_equal(
        get_holdup_ms("'pauses': {'max_ms': 40}, 'mmu': {'20': 0, '50': 0.01, '100': 0.1}"), 49.5,
        1e-6);
    assert_float_equal(get_holdup_ms("'pauses': {'max_ms': 2}, 'longest_round_ms': 30,"
                                     "'stalls': {'total_ms': 90, 'max_ms': 9}"),
                       30, 1e-9);
    assert_true(isnan(get_holdup_ms("'longest_round_ms': 30")));
}

static void published_pacing_exceeds_its_longest_slice(void **state G_GNUC_UNUSED)
{
    g_autoptr(Results) results =
        results_read((const char *[]){SOURCE_DIR "/results/versus-hotspot.jsonl", NULL},
                     STRING_LIST("shenandoah/splay"), NULL);
    const struct series *series = results->series->pdata[0];
    assert_true(series_compute_max(series, MEASUREMENT(stalls.max_ms)) < 10);
    assert_true(series_get_longest_holdup_ms(series) > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(consecutive_slices_are_one_holdup),
        cmocka_unit_test(mutator_time_separates_holdups),
        cmocka_unit_test(late_delay_joins_its_neighbours),
        cmocka_unit_test(record_gives_its_holdup_or_a_derived_one),
        cmocka_unit_test(published_pacing_exceeds_its_longest_slice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
