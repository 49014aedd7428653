/* The reader of GC logs. Those in logs/ are from real JVMs, without some redundant lines. */
#include "support.h"

#include "common/schema_json.h"
#include "gclog/log_summary.h"

#include <math.h>

enum { ABSENT = -1 };

/* Returns the fields of a record that the log `text` gives. */
static json_t *summarize_window(const char *text, int64_t start_ns, int64_t end_ns)
{
    FILE *log = fmemopen((char *)text, strlen(text), "r");
    g_autoptr(TrialRecord) record = g_new0(TrialRecord, 1);
    log_summarize(log, (struct log_window){start_ns, end_ns}, &record->measurements,
                  &record->timeline);
    fclose(log);
    return schema_encode(trial_record_get_schema(), record);
}

static json_t *summarize_log(const char *text)
{
    return summarize_window(text, WHOLE_LOG_WINDOW.start_ns, WHOLE_LOG_WINDOW.end_ns);
}

static char *read_log(const char *name)
{
    g_autofree char *path = g_strdup_printf(LOGS "/%s.log", name);
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static void assert_scaled_field(const json_t *summary, const char *path, double unit,
                                double expected)
{
    double actual = has_field(summary, path) ? get_number_field(summary, path) / unit : ABSENT;
    if (fabs(actual - expected) > 0.001)
        fail_msg("%s is %f, not %f, in %s", path, actual, expected, json_dumps(summary, 0));
}

/* Computed from the logs independently of this reader. */
static const struct {
    const char *name;
    double pauses, pause_ms, stalls, stall_ms, young, mixed, concurrent, full, live_mib, young_kib;
} REAL_LOGS[] = {
    {"jdk11-epsilon", 0, 0, ABSENT, ABSENT, 0, 0, 0, 0, ABSENT, ABSENT},
    {"jdk17-epsilon", 0, 0, ABSENT, ABSENT, 0, 0, 0, 0, ABSENT, ABSENT},
    {"jdk25-epsilon", 0, 0, ABSENT, ABSENT, 0, 0, 0, 0, ABSENT, ABSENT},
    {"jdk11-serial", 6, 85.383, ABSENT, ABSENT, 5, 0, 0, 4, 15, 9792},
    {"jdk17-serial", 6, 61.872, ABSENT, ABSENT, 5, 0, 0, 3, 16, 10880},
    {"jdk25-serial", 6, 84.431, ABSENT, ABSENT, 2, 0, 0, 4, 16, 10880},
    {"jdk11-parallel", 6, 143.248, ABSENT, ABSENT, 3, 0, 0, 5, 15, 9728},
    {"jdk17-parallel", 6, 83.406, ABSENT, ABSENT, 3, 0, 0, 4, 15, 10752},
    {"jdk25-parallel", 6, 83.038, ABSENT, ABSENT, 2, 0, 0, 4, 16, 10752},
    {"jdk11-cms", 11, 98.654, ABSENT, ABSENT, 5, 0, 2, 3, 15, 9792},
    {"jdk11-g1", 14, 47.092, ABSENT, ABSENT, 10, 1, 1, 1, 14, 4096},
    {"jdk17-g1", 16, 60.332, ABSENT, ABSENT, 13, 0, 1, 1, 14, 4096},
    {"jdk25-g1", 8, 45.249, ABSENT, ABSENT, 5, 0, 1, 1, 14, 6144},
    {"jdk17-shenandoah", 26, 4.775, 6, 135, 0, 0, 7, 0, ABSENT, ABSENT},
    {"jdk25-shenandoah", 27, 3.840, 6, 39, 0, 0, 7, 0, ABSENT, ABSENT},
    {"jdk11-zgc", 18, 5.968, 3, 69.246, 0, 0, 6, 0, 16, ABSENT},
    {"jdk17-zgc", 6, 0.509, 2, 50.997, 0, 0, 2, 0, 16, ABSENT},
    {"jdk25-zgc", 31, 5.487, 3, 17.236, 3, 0, 3, 0, 16, ABSENT},
};

static void real_logs_give_the_expected_totals(G_GNUC_UNUSED void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(REAL_LOGS); i++) {
        g_autofree char *text = read_log(REAL_LOGS[i].name);
        g_autoptr(json_t) summary = summarize_log(text);
        assert_scaled_field(summary, "pauses.count", 1, REAL_LOGS[i].pauses);
        assert_scaled_field(summary, "pauses.total_ms", 1, REAL_LOGS[i].pause_ms);
        assert_scaled_field(summary, "stalls.count", 1, REAL_LOGS[i].stalls);
        assert_scaled_field(summary, "stalls.total_ms", 1, REAL_LOGS[i].stall_ms);
        assert_scaled_field(summary, "collections.young", 1, REAL_LOGS[i].young);
        assert_scaled_field(summary, "collections.mixed", 1, REAL_LOGS[i].mixed);
        assert_scaled_field(summary, "collections.concurrent", 1, REAL_LOGS[i].concurrent);
        assert_scaled_field(summary, "collections.full", 1, REAL_LOGS[i].full);
        assert_scaled_field(summary, "live_bytes", 1 << 20, REAL_LOGS[i].live_mib);
        assert_scaled_field(summary, "young_bytes", 1 << 10, REAL_LOGS[i].young_kib);
    }
}

static void
line_endings_byte_order_marks_and_decimal_commas_are_normalised(G_GNUC_UNUSED void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(REAL_LOGS); i++) {
        g_autofree char *text = read_log(REAL_LOGS[i].name);
        g_autoptr(GString) changed = g_string_new(text);
        g_string_replace(changed, "\n", "\r\n", 0);
        g_string_replace(changed, ".", ",", 0);
        g_string_prepend(changed, "\xEF\xBB\xBF");
        g_autoptr(json_t) expected = summarize_window(text, 0, 200000000);
        g_autoptr(json_t) actual = summarize_window(changed->str, 0, 200000000);
        assert_true(json_equal(actual, expected));
    }
}

#define YOUNG_PAUSE_LINE \
    "[1.000s][info][gc] GC(0) Pause Young (Allocation Failure) 35M->3M(64M) 2.5ms\n"
#define SAFEPOINT_LINE \
    "[1.001s][info][safepoint] Safepoint \"Any\", At safepoint: 7 ns, Total: 4000000 ns\n"

static void a_pause_under_several_tags_counts_once_with_its_safepoint(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) summary = summarize_log(
        "[0.997s][info][gc,start] GC(0) Pause Young (Allocation Failure)\n" YOUNG_PAUSE_LINE
            SAFEPOINT_LINE);
    assert_fields_equal(summary,
                        "{'pauses.count': 1, 'pauses.total_ms': 4.0, 'collections.young': 1}");
}

static void a_safepoint_without_a_collection_is_not_a_pause(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) summary =
        summarize_log(SAFEPOINT_LINE YOUNG_PAUSE_LINE SAFEPOINT_LINE SAFEPOINT_LINE);
    assert_fields_equal(summary, "{'pauses.count': 1}");
}

static void without_safepoint_lines_each_pause_keeps_its_duration(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int id = 0; id < 100; id++)
        g_string_append_printf(text, "GC(%d) Pause Young (Normal) 9M->1M(64M) 0.5ms\n", id);
    g_autoptr(json_t) summary = summarize_log(text->str);
    assert_fields_equal(summary, "{'pauses.count': 100, 'pauses.total_ms': 50.0}");
}

static void a_full_collection_inside_a_young_one_is_one_pause(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) summary = summarize_log("[0.999s][info][gc] GC(1) Pause Full (Allocation "
                                              "Failure) 9M->3M(9M) 2ms\n" YOUNG_PAUSE_LINE);
    assert_fields_equal(summary,
                        "{'pauses.count': 1, 'pauses.total_ms': 2.5, 'collections.full': 1}");
}

static void time_to_safepoint_is_present_only_if_logged(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) with_times = summarize_log(
        YOUNG_PAUSE_LINE
        "Safepoint \"Any\", Reaching safepoint: 250000 ns, Total: 4000000 ns\n" YOUNG_PAUSE_LINE
        "Total time for which application threads were stopped: 0.004 seconds, "
        "Stopping threads took: 0.0005 seconds\n");
    assert_scaled_field(with_times, "to_safepoint_ms", 1, 0.75);
    g_autoptr(json_t) without_times =
        summarize_log(YOUNG_PAUSE_LINE SAFEPOINT_LINE YOUNG_PAUSE_LINE);
    assert_scaled_field(without_times, "to_safepoint_ms", 1, ABSENT);
}

static void phases_are_summed_by_name_without_cause_or_sizes(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) summary =
        summarize_log(YOUNG_PAUSE_LINE "GC(1)   Evacuate Collection Set: 1.5ms\n" YOUNG_PAUSE_LINE
                                       "GC(2) Phase 1: Mark live objects\n"
                                       "GC(2) Phase 1: Mark live objects 3.000ms\n"
                                       "GC(3) Concurrent cleanup 9M->3M(64M) 0.25ms\n"
                                       "GC(4) y: Concurrent Mark 1ms\n"
                                       "GC(5) Y: Concurrent Mark 1ms\n"
                                       "GC(5) O: Concurrent Mark 8ms\n"
                                       "GC(5) Relocation Stall (mutator-0) 8ms\n");
    assert_fields_equal(summary,
                        "{'phases_ms': {'Pause Young': 5.0, 'Evacuate Collection Set': 1.5,"
                        "'Phase 1: Mark live objects': 3.0, 'Concurrent cleanup': 0.25,"
                        "'Y: Concurrent Mark': 2.0, 'O: Concurrent Mark': 8.0}}");
}

static void no_break_spaces_are_parsed_as_spaces(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) summary = summarize_log("GC(7)\u00A0Pause\u00A0Full 9M->3M(9M)\u00A02.0ms\n");
    assert_fields_equal(summary, "{'collections.full': 1, 'pauses.total_ms': 2.0}");
}

static void a_degenerated_cycle_counts_as_a_full_collection(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) summary =
        summarize_log("GC(7) Pause Degenerated GC (Mark) 9M->3M(9M) 2.0ms\n");
    assert_fields_equal(summary, "{'collections.full': 1, 'collections.concurrent': 0}");
}

static void a_truncated_line_never_gives_a_wrong_duration(G_GNUC_UNUSED void **state)
{
    for (size_t length = 1; length < strlen(YOUNG_PAUSE_LINE SAFEPOINT_LINE); length++) {
        g_autofree char *text = g_strndup(YOUNG_PAUSE_LINE SAFEPOINT_LINE, length);
        g_autoptr(json_t) summary = summarize_log(text);
        double expected_ms = strstr(text, "4000000 ns") ? 4 : strstr(text, "5ms") ? 2.5 : ABSENT;
        assert_scaled_field(summary, "pauses.total_ms", 1, expected_ms);
    }
}

static void the_window_filters_events_by_the_most_precise_clock(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) summary =
        summarize_window("[2027-01-02T03:04:05.678+0000][0.001s][99ns] GC(0) Pause Young 1ms\n"
                         "[2027-01-02T03:04:05.678+0000][0.001s][100ns] GC(1) Pause Young 2ms\n"
                         "[150ns] Allocation Stall (mutator-0) 8ms\n"
                         "[201ns] Allocation Stall (mutator-0) 16ms\n"
                         "[202ns] GC(2) Pause Full (System.gc()) 9M->5M(64M) 4ms\n",
                         100, 200);
    assert_fields_equal(summary,
                        "{'pauses.total_ms': 2.0, 'stalls.total_ms': 8.0, 'collections.young': 1,"
                        "'collections.full': 0, 'live_bytes': 5242880}");
}

static void promotion_is_the_old_generations_growth_in_young_collections(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *name;
        double kib;
    } LOG_CASES[] = {{"jdk11-serial", 14614},
                     {"jdk17-serial", 14689 + 18961 - 16860},
                     {"jdk25-parallel", 15524 - 1156},
                     {"jdk11-cms", 15174 + 18123 - 15899},
                     {"jdk25-g1", ABSENT},
                     {"jdk25-shenandoah", ABSENT}};
    for (size_t i = 0; i < G_N_ELEMENTS(LOG_CASES); i++) {
        g_autofree char *text = read_log(LOG_CASES[i].name);
        g_autoptr(json_t) summary = summarize_log(text);
        assert_scaled_field(summary, "promoted_bytes", 1 << 10, LOG_CASES[i].kib);
    }
}

/* 0 if the timeline does not have the list at `path`. */
static double sum_slices_ms(const json_t *summary, const char *path)
{
    double total_us = 0;
    const json_t *slices = has_field(summary, path) ? get_array_field(summary, path) : NULL;
    for (size_t i = 0; i < json_array_size(slices); i++)
        total_us += json_number_value(json_array_get(slices, i));
    return total_us / 1000;
}

static void timelines_contain_all_pauses_stalls_and_sizes(G_GNUC_UNUSED void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(REAL_LOGS); i++) {
        g_autofree char *text = read_log(REAL_LOGS[i].name);
        g_autoptr(json_t) summary = summarize_window(text, 0, INT64_MAX);
        assert_true(fabs(sum_slices_ms(summary, "timeline.paused_us") - REAL_LOGS[i].pause_ms) <
                    0.05);
        assert_true(fabs(sum_slices_ms(summary, "timeline.stalled_us") -
                         fmax(REAL_LOGS[i].stall_ms, 0)) < 0.05);
        assert_int_equal(has_field(summary, "timeline.stalled_us"), REAL_LOGS[i].stalls > 0);
        assert_int_equal(sum_slices_ms(summary, "timeline.used_max") > 0, REAL_LOGS[i].pauses > 0);
        assert_int_equal(!has_field(summary, "mmu"), strstr(REAL_LOGS[i].name, "shen") != NULL);
    }
}

static void timeline_slices_are_relative_to_the_window(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) summary =
        summarize_window("[1.002s] GC(0) Pause Young (Normal) 900B->300B(999B) 1.5ms\n"
                         "[1.003s] Allocation Stall (mutator-0) 1.5ms\n",
                         1000000000, 1005000000);
    assert_fields_equal(summary,
                        "{'mmu': {'1': 0.0, '2': 0.0, '5': 0.5}, 'timeline': {'step_ms': 1,"
                        "'unit_bytes': 1, 'used_min': [900, null, 300, null, null],"
                        "'used_max': [900, null, 300, null, null],"
                        "'paused_us': [500, 1000, 0, 0, 0], 'stalled_us': [0, 500, 1000, 0, 0]}}");
}

static void a_concurrent_cycle_has_occupancies_at_its_start_and_end(G_GNUC_UNUSED void **state)
{
    static const char *const LOG_CASES[] = {
        "[0.003s] GC(0) Concurrent cleanup 900B->30B(999B) 2.000ms\n",
        "[0.003s] GC(0) Minor Collection (Allocation Rate) 900B(90%)->30B(3%) 0.002s\n",
        ("[0.001s] GC(0) Pause Mark Start 0.01ms\n"
         "[0.003s] GC(0) Garbage Collection (Warmup) 900B(90%)->30B(3%)\n")};
    for (size_t i = 0; i < G_N_ELEMENTS(LOG_CASES); i++) {
        g_autoptr(json_t) summary = summarize_window(LOG_CASES[i], 0, 4000000);
        assert_fields_equal(summary, "{'timeline.used_max': [null, 900, null, 30]}");
    }
}

static void mmu_is_absent_if_a_delay_has_no_time(G_GNUC_UNUSED void **state)
{
    static const char *const LOG_CASES[] = {
        "[0.001s] Using G1\nGC(0) Pause Young 1ms\n" YOUNG_PAUSE_LINE,
        "[0.001s] Using Shenandoah\n" YOUNG_PAUSE_LINE,
        YOUNG_PAUSE_LINE "[1.010s]  2 of     8 ms ( 25.0%): mutator-0\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(LOG_CASES); i++) {
        g_autoptr(json_t) summary = summarize_log(LOG_CASES[i]);
        assert_true(has_field(summary, "timeline"));
        assert_false(has_field(summary, "mmu"));
    }
}

static void unrecognised_text_gives_no_fields(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) summary = summarize_log("Pause for 5ms\n[[[\nGC(\n\xFF\xFE,\n"
                                              "GC(1) Pause Young 1e300ms\nUsing 2 workers\n");
    assert_int_equal(json_object_size(summary), 0);
}

static void shenandoah_without_a_pacer_has_an_mmu(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) summary =
        summarize_window("[1.000s][info][gc] Using Shenandoah\n"
                         "[1.002s][info][gc] GC(0) Pause Init Mark (unload classes) 1.000ms\n"
                         "[1.009s][info][gc,stats] Pause Init Mark (G)            1000 us\n",
                         1000000000, 1005000000);
    assert_fields_equal(summary, "{'mmu': {'1': 0.0, '2': 0.5, '5': 0.8}, 'pauses.count': 1}");
    assert_false(has_field(summary, "stalls"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_logs_give_the_expected_totals),
        cmocka_unit_test(line_endings_byte_order_marks_and_decimal_commas_are_normalised),
        cmocka_unit_test(a_pause_under_several_tags_counts_once_with_its_safepoint),
        cmocka_unit_test(a_safepoint_without_a_collection_is_not_a_pause),
        cmocka_unit_test(without_safepoint_lines_each_pause_keeps_its_duration),
        cmocka_unit_test(a_full_collection_inside_a_young_one_is_one_pause),
        cmocka_unit_test(time_to_safepoint_is_present_only_if_logged),
        cmocka_unit_test(phases_are_summed_by_name_without_cause_or_sizes),
        cmocka_unit_test(no_break_spaces_are_parsed_as_spaces),
        cmocka_unit_test(a_degenerated_cycle_counts_as_a_full_collection),
        cmocka_unit_test(a_truncated_line_never_gives_a_wrong_duration),
        cmocka_unit_test(the_window_filters_events_by_the_most_precise_clock),
        cmocka_unit_test(promotion_is_the_old_generations_growth_in_young_collections),
        cmocka_unit_test(timelines_contain_all_pauses_stalls_and_sizes),
        cmocka_unit_test(timeline_slices_are_relative_to_the_window),
        cmocka_unit_test(a_concurrent_cycle_has_occupancies_at_its_start_and_end),
        cmocka_unit_test(mmu_is_absent_if_a_delay_has_no_time),
        cmocka_unit_test(unrecognised_text_gives_no_fields),
        cmocka_unit_test(shenandoah_without_a_pacer_has_an_mmu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
