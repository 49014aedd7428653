/* The time slices of occupancy, pauses and stalls. */
#include "common/schema_json.h"
#include "common/timeline.h"
#include "sandbox.h"
#include "util/clock.h"

/* Frees `timeline`. `expected` is part of its JSON, with ' for ". */
static void assert_timeline(struct timeline *timeline, uint64_t total_ns, const char *expected)
{
    struct timeline_summary summary = timeline_summarize(timeline, total_ns);
    g_autoptr(json_t) json = schema_encode(timeline_summary_get_schema(), &summary);
    schema_clear(timeline_summary_get_schema(), &summary);
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    timeline_free(timeline);
    assert_contains(g_strdelimit(text, "\"", '\''), expected);
}

static void summary_is_absent_without_events(void **state G_GNUC_UNUSED)
{
    struct timeline *timeline = timeline_new(4);
    struct timeline_summary summary = timeline_summarize(timeline, NS_PER_S);
    assert_false(schema_has_values(timeline_summary_get_schema(), &summary));
    timeline_free(timeline);
}

static void a_delay_is_distributed_over_its_slices(void **state G_GNUC_UNUSED)
{
    struct timeline *timeline = timeline_new(4);
    timeline_add_delay(timeline, TIMELINE_PAUSE, 750 * NS_PER_US, 2100 * NS_PER_US,
                       1350 * NS_PER_US);
    timeline_add_delay(timeline, TIMELINE_STALL, 2 * NS_PER_MS, 4 * NS_PER_MS, 60 * NS_PER_US);
    assert_timeline(timeline, 4 * NS_PER_MS,
                    "'paused_us':[250,1000,100,0],'stalled_us':[0,0,30,30]");
}

static void doubling_keeps_the_extremes_and_the_totals(void **state G_GNUC_UNUSED)
{
    struct timeline *timeline = timeline_new(3);
    for (uint64_t ms = 0; ms < 6; ms++) {
        timeline_add_occupancy(timeline, ms * NS_PER_MS, 10 * ms);
        timeline_add_delay(timeline, TIMELINE_PAUSE, ms * NS_PER_MS, ms * NS_PER_MS + 7000, 7000);
    }
    assert_timeline(timeline, 12 * NS_PER_MS,
                    "{'step_ms':4,'unit_bytes':1,'used_min':[0,40,null],'used_max':[30,50,null],"
                    "'paused_us':[28,14,0],'stalled_us':[0,0,0]}");
}

static void sizes_have_three_digits_at_most(void **state G_GNUC_UNUSED)
{
    struct timeline *timeline = timeline_new(1);
    timeline_add_occupancy(timeline, 0, 3 << 20);
    timeline_add_occupancy(timeline, 0, (1000 << 20) - 1);
    assert_timeline(timeline, 1, "'unit_bytes':2097152,'used_min':[2],'used_max':[500]");
}

static void slice_count_stays_bounded_for_24_hours(void **state G_GNUC_UNUSED)
{
    struct timeline *timeline = timeline_new(TIMELINE_RECORD_SLICES);
    for (uint64_t time_ns = 0; time_ns < 24 * NS_PER_HOUR; time_ns += NS_PER_S)
        timeline_add_delay(timeline, TIMELINE_PAUSE, time_ns, time_ns + NS_PER_MS, NS_PER_MS);
    struct timeline_summary summary = timeline_summarize(timeline, 24 * NS_PER_HOUR);
    timeline_free(timeline);
    assert_in_range(summary.paused_us.count, TIMELINE_RECORD_SLICES / 2, TIMELINE_RECORD_SLICES);
    int64_t total_us = 0;
    for (size_t i = 0; i < summary.paused_us.count; i++)
        total_us += (int64_t)summary.paused_us.items[i];
    assert_int_equal(total_us, 24 * 3600 * 1000);
    schema_clear(timeline_summary_get_schema(), &summary);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summary_is_absent_without_events),
        cmocka_unit_test(a_delay_is_distributed_over_its_slices),
        cmocka_unit_test(doubling_keeps_the_extremes_and_the_totals),
        cmocka_unit_test(sizes_have_three_digits_at_most),
        cmocka_unit_test(slice_count_stays_bounded_for_24_hours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
