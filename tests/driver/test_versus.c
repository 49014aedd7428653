/* The arithmetic of `gclab reproduce versus-hotspot`, on synthetic records. */
#include "report/versus.h"
#include "sandbox.h"
#include "study/cell.h"
#include "util/strings.h"
#include "util/text.h"

/* Three forks, whose throughputs have a standard deviation of 10%. */
static void add_series(Results *results, const char *collector, const char *workload,
                       double ops_per_s, int full_collection_count)
{
    for (int fork = 0; fork < 3; fork++) {
        g_autoptr(TrialRecord) record = parse_record(
            "{'collector': '%s', 'workload': '%s', 'status': 'ok', 'heap_bytes': 1000,"
            "'mode': {'min_heaps': 5}, 'ops_per_s': %f, 'allocated_bytes': 5000,"
            "'young_bytes': 300, 'promoted_bytes': 1000,"
            "'collections': {'full': %d, 'concurrent': 0}}",
            collector, workload, ops_per_s * (0.9 + 0.1 * fork), full_collection_count);
        results_add(results, record);
    }
}

static void mean_is_geometric_and_unsteady_ratio_is_marked(void **state G_GNUC_UNUSED)
{
    g_autoptr(Results) results = results_new();
    add_series(results, "serial", "cache", 200, 3);
    add_series(results, "hotspot:serial", "cache", 100, 3);
    add_series(results, "serial", "queue", 800, 3);
    add_series(results, "hotspot:serial", "queue", 100, 0);
    add_series(results, "g1", "queue", 300, 3);
    add_series(results, "hotspot:g1", "queue", 100, 3);
    g_autofree char *table = versus_format_table(results);
    /* Each ratio has a relative error of 0.1 * sqrt(2 / 3), and the mean has that divided by
     * sqrt(2), with 8 degrees of freedom. */
    assert_matches(
        table, "^serial +2.00x \\(1.59–2.51\\) +8.00x \\(6.38–10.0\\)\\? +4.00x \\(3.50–4.57\\)\\n"
               "g1 +- +3.00x \\(2.39–3.76\\) +-$");
}

/* The machine's speed varies fourfold between passes, and affects both sides alike. */
static void ratio_is_paired_within_a_pass(void **state G_GNUC_UNUSED)
{
    g_autoptr(Results) results = results_new();
    for (int pass = 1; pass <= 4; pass++) {
        for (int is_hotspot = 0; is_hotspot < 2; is_hotspot++) {
            g_autoptr(TrialRecord) record = parse_record(
                "{'collector': '%s', 'workload': 'cache', 'status': 'ok', 'ops_per_s': %d,"
                "'pass_id': 'pass-%d'}",
                is_hotspot ? "hotspot:g1" : "g1", pass * (is_hotspot ? 100 : 200), pass);
            results_add(results, record);
        }
    }
    g_autofree char *table = versus_format_table(results);
    assert_matches(table, "^g1 +2.00x \\(2.00–2.00\\)");
}

#define COMPACT_G1 "'collector': 'hotspot:g1', 'flags': ['-XX:+UseCompactObjectHeaders']"
#define STANDARD_G1 "'collector': 'hotspot:g1', 'flags': ['-XX:-UseCompactObjectHeaders']"
#define CHOSEN_STANDARD_G1 STANDARD_G1 ", 'chosen_flags': ['-XX:-UseCompactObjectHeaders']"

static char *format_versus_table(const char *path)
{
    g_autoptr(Results) results =
        results_read((const char *[]){path, NULL}, (struct string_list){0}, NULL);
    return versus_format_table(results);
}

static void ratio_uses_and_names_the_faster_header_layout(void **state G_GNUC_UNUSED)
{
    static const struct {
        double compact_ops_per_s, standard_ops_per_s;
        const char *expected_layout;
    } CASES[] = {{100, 50, "compact"}, {50, 100, "standard"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        write_file("in", "");
        append_forks("in", 2, 300, "'collector': 'g1'");
        append_forks("in", 2, CASES[i].compact_ops_per_s, COMPACT_G1);
        append_forks("in", 2, CASES[i].standard_ops_per_s, CHOSEN_STANDARD_G1);
        g_autofree char *table = format_versus_table("in");
        assert_matches(table, "^g1 +3.00x");
        assert_matches(table, text_printf("^g1 +300 / 100 .* %s$", CASES[i].expected_layout).text);
        assert_contains(capture_stdout("report in"),
                        text_printf("against %s headers", CASES[i].expected_layout).text);
        assert_matches(run_gclab(0, "report in")->output,
                       text_printf("^g1 .* 3.00x .* %s", CASES[i].expected_layout).text);
    }
}

static void failed_header_layout_is_not_the_peer(void **state G_GNUC_UNUSED)
{
    append_forks("in", 2, 300, "'collector': 'g1'");
    append_forks("in", 2, 0, COMPACT_G1 ", 'status': 'crashed'");
    append_forks("in", 2, 100, CHOSEN_STANDARD_G1);
    g_autofree char *table = format_versus_table("in");
    assert_matches(table, "^g1 +3.00x");
}

static void stray_fork_on_other_pages_is_not_the_peer(void **state G_GNUC_UNUSED)
{
    append_forks("in", 3, 300, "'collector': 'g1', 'machine': {'page_bytes': 2097152}");
    append_forks("in", 1, 50, "'collector': 'hotspot:g1', 'machine': {'page_bytes': 4096}");
    append_forks("in", 2, 100, "'collector': 'hotspot:g1', 'machine': {'page_bytes': 2097152}");
    g_autofree char *table = format_versus_table("in");
    assert_matches(table, "^g1 +3.00x");
}

/* In older files, one cell can have either layout without a flag from the user. */
static void series_that_differ_only_in_header_layout_are_labelled(void **state G_GNUC_UNUSED)
{
    append_forks("in", 3, 100, COMPACT_G1);
    assert_null(strstr(capture_stdout("report in"), "headers"));
    append_forks("in", 3, 200, STANDARD_G1);
    const char *output = capture_stdout("report in");
    assert_contains(output, "hotspot:g1 compact 3 100");
    assert_contains(output, "hotspot:g1 standard 3 200");
    assert_contains(output, "hotspot:g1 (standard headers)");
    assert_matches(capture_stdout("report in --format csv"), ",compact,.*,standard,");
}

static char *accept_workload(const Backend *backend G_GNUC_UNUSED,
                             const char *workload G_GNUC_UNUSED)
{
    return NULL;
}

static void cell_has_compact_headers_unless_the_flags_choose(void **state G_GNUC_UNUSED)
{
    static const struct {
        bool has_header_layouts;
        const char *flag, *expected_flags;
    } CASES[] = {
        {false, "-Xmn1m", "-Xmn1m"},
        {true, "-Xmn1m", "-Xmn1m -XX:+UseCompactObjectHeaders"},
        {true, "-XX:-UseCompactObjectHeaders", "-XX:-UseCompactObjectHeaders"},
        {true, "-XX:-UseCompressedClassPointers",
         "-XX:-UseCompressedClassPointers -XX:-UseCompactObjectHeaders"},
    };
    static const struct backend_ops OPS = {.check_workload = accept_workload};
    struct workload_description workload = {.name = "trees"};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Backend backend = {.ops = &OPS, .has_header_layouts = CASES[i].has_header_layouts};
        struct collector collector = {.name = "hotspot:g1", .backend = &backend};
        struct cell cell =
            cell_make(&(struct collector_config){.collector = &collector,
                                                 .flags = STRING_LIST(CASES[i].flag)},
                      &(struct workload_config){.workload = &workload, .thread_count = 1},
                      &(struct trial_mode){.rounds = make_integer(1)});
        g_autofree char *flags = string_list_join(cell.request.flags, " ");
        assert_string_equal(flags, CASES[i].expected_flags);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mean_is_geometric_and_unsteady_ratio_is_marked),
        cmocka_unit_test(ratio_is_paired_within_a_pass),
        cmocka_unit_test(cell_has_compact_headers_unless_the_flags_choose),
        sandbox_test(ratio_uses_and_names_the_faster_header_layout),
        sandbox_test(failed_header_layout_is_not_the_peer),
        sandbox_test(stray_fork_on_other_pages_is_not_the_peer),
        sandbox_test(series_that_differ_only_in_header_layout_are_labelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
