#include "sandbox.h"
#include "stats/changes.h"
#include "util/text.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

enum { BUILD_COUNT = 60, SEQUENCE_COUNT = 300 };

/* Generates SEQUENCE_COUNT sequences of get_signal() plus 1% of noise. Returns the number in which
 * the levels start exactly at `expected_starts`. */
static unsigned count_correct_segmentations(double (*get_signal)(size_t build_index),
                                            const size_t *expected_starts,
                                            size_t expected_level_count)
{
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    unsigned correct_count = 0;
    for (int sequence = 0; sequence < SEQUENCE_COUNT; sequence++) {
        double values[BUILD_COUNT];
        for (size_t i = 0; i < BUILD_COUNT; i++)
            values[i] = gsl_ran_gaussian(rng, 0.01) + get_signal(i);
        g_autoptr(GArray) levels = levels_find(values, BUILD_COUNT, 0.02, 0).levels;
        bool is_correct = levels->len == expected_level_count;
        for (size_t i = 0; is_correct && i < expected_level_count; i++)
            is_correct = g_array_index(levels, struct level, i).start == expected_starts[i];
        correct_count += is_correct;
    }
    gsl_rng_free(rng);
    return correct_count;
}

static double get_signal_with_outliers(size_t build_index)
{
    return build_index == 0 || build_index == 20 || build_index == 40 || build_index == 41 ||
                   build_index == BUILD_COUNT - 1
               ? -0.3
               : 0;
}

static double get_signal_with_shifts(size_t build_index)
{
    return (build_index >= 15 ? -0.1 : 0) + (build_index >= 40 && build_index < 44 ? 0.1 : 0) +
           (build_index == 30 ? 1 : 0);
}

static void outliers_are_not_change_points(void **state G_GNUC_UNUSED)
{
    assert_true(count_correct_segmentations(get_signal_with_outliers, (size_t[]){0}, 1) >=
                0.99 * SEQUENCE_COUNT);
}

static void level_shifts_are_detected_at_their_builds(void **state G_GNUC_UNUSED)
{
    assert_true(count_correct_segmentations(get_signal_with_shifts, (size_t[]){0, 15, 40, 44}, 4) >=
                0.97 * SEQUENCE_COUNT);
}

static void builds_are_sorted_by_commit_time(void **state G_GNUC_UNUSED)
{
    for (int i = 0; i < 12; i++) {
        int build_index = i * 5 % 12;
        double ops_per_s = build_index == 11 ? 50 : build_index < 6 ? 100 : 90;
        append_forks("all", 3, ops_per_s,
                     text_printf("'ended': '%02d', 'build': {'commit': 'c%d', 'committed': '%02d'}",
                                 i, build_index, build_index)
                         .text);
    }
    const char *output = run_gclab(0, "history all")->output;
    assert_contains(output, "1 lasting change of");
    assert_matches(output, "^serial/trees +throughput +c5 +c6 .* -10.0% +regressed$");
    assert_contains(output, "its latest throughput is -44.4%");
    assert_contains(run_gclab(0, "history all --threshold 15%")->output, "0 lasting changes");
    run_gclab(0, "history all -o page.html --plots plots");
    assert_contains(read_file("page.html"),
                    "<figcaption>serial/trees: throughput</figcaption><img");
    assert_contains(read_file("plots/01-serial-trees-throughput.svg"), "lasting level");
    assert_usage_error("history all -o all", "not a page that gclab made");
}

static void machine_change_is_not_a_change_point(void **state G_GNUC_UNUSED)
{
    for (int build_index = 0; build_index < 12; build_index++)
        append_forks("all", 3, build_index < 6 ? 100 : 50,
                     text_printf("'build': {'commit': 'c%d'}, 'machine': {'cpu_model': 'm%d'}",
                                 build_index, build_index / 6)
                         .text);
    assert_contains(run_gclab(0, "history all")->output, "2 cells over up to 6 builds: 0 lasting");
}

static void missing_build_fields_are_shown_as_unknown(void **state G_GNUC_UNUSED)
{
    append_forks("all", 1, 100, "'status': 'crashed', 'workload_version': null, 'machine': null");
    append_forks("all", 1, 100, "");
    assert_contains(
        capture_stdout("history all"),
        "serial/trees (version unknown, an unknown number of CPUs of an unknown model): "
        "crashed at unknown");
}

static char *run_shell(const char *commands)
{
    g_autoptr(Process) process =
        process_run((const char *[]){"/bin/sh", "-ec", commands, NULL},
                    &(struct process_setup){.timeout_ns = WAIT_TIMEOUT_NS});
    if (!process_has_succeeded(process))
        fail_msg("%s: %s", commands, process->stderr_text);
    return g_strdup(g_strchomp(process->output));
}

#define DEFINE_COMMIT_FUNCTION                                                                 \
    "commit() { GIT_COMMITTER_DATE=2026-01-01T00:00:00Z git -c user.name=a -c user.email=a@b " \
    "commit -q --no-gpg-sign --no-verify --allow-empty -m $1; git rev-parse --short=12 HEAD; }; "

static void append_build(const char *commit, double ops_per_s, int measuring_index)
{
    append_forks("all", 3, ops_per_s,
                 text_printf("'ended': '%02d', 'build': {'commit': '%s', 'committed': '2026'}",
                             measuring_index, commit)
                     .text);
}

static void builds_with_one_commit_date_are_sorted_by_ancestry(void **state G_GNUC_UNUSED)
{
    g_autofree char *git = g_find_program_in_path("git");
    if (!git)
        skip();
    /* A git hook that runs the tests sets these to the project's own repository. */
    g_unsetenv("GIT_DIR");
    g_unsetenv("GIT_INDEX_FILE");
    g_unsetenv("GIT_WORK_TREE");
    g_autofree char *hash_lines =
        run_shell(DEFINE_COMMIT_FUNCTION "git init -q; for i in 0 1 2 3 4 5 6; do commit $i; done");
    g_auto(GStrv) hashes = g_strsplit(hash_lines, "\n", 0);
    for (int i = 6; i >= 0; i--)
        append_build(hashes[i], i < 3 ? 100 : 90, 6 - i);
    const char *output = run_gclab(0, "history all")->output;
    assert_matches(output, text_printf("%s +%s .* -10.0%% +regressed$", hashes[2], hashes[3]).text);
    assert_null(strstr(output, "unknown"));

    g_autofree char *sibling = run_shell(DEFINE_COMMIT_FUNCTION "git checkout -q HEAD~1; commit 7");
    append_build(sibling, 90, 7);
    output = capture_stdout("history all");
    assert_matches(output, "the order of the builds \\w+, \\w+ is unknown");
    assert_contains(output, sibling);
}

static void unknown_order_has_a_notice(void **state G_GNUC_UNUSED)
{
    append_build("0123456789ab", 100, 0);
    append_build("0123456789ab-dirty-1234", 100, 1);
    assert_null(strstr(capture_stdout("history all"), "unknown"));
    append_build("ba9876543210", 100, 2);
    assert_contains(capture_stdout("history all"), "ba9876543210 is unknown");
}

static void page_sizes_are_tracked_separately(void **state G_GNUC_UNUSED)
{
    append_forks("all", 1, 0, "'status': 'crashed', 'machine': {}");
    for (int i = 0; i < 12; i++)
        append_forks("all", 3, i < 6 ? 100 : 50,
                     text_printf("'build': {'commit': 'c%d'}, 'machine': {'page_bytes': %d}, "
                                 "'warnings': ['swap']",
                                 i, i < 6 ? 2097152 : 4096)
                         .text);
    const char *output = capture_stdout("history all");
    assert_contains(output, "2 cells over up to 7 builds: 0 lasting");
    assert_matches(output, "Tracked separately.*2.0 MiB pages.*4.0 KiB pages");
    assert_contains(output, "(swap) in every trial");
}

static void costs_are_tracked_unless_negligible(void **state G_GNUC_UNUSED)
{
    for (int i = 0; i < 8; i++) {
        g_autofree char *fields = g_strdup_printf(
            "'build': {'commit': 'c%d', 'committed': '%d'}, 'ops': 1000000, 'seconds': 1.0, "
            "'gc_cpu_s': %f, 'stalls': {'total_ms': %f}, 'flags': [%s]",
            i, i, i < 4 ? 0.2 : 0.3, i < 4 ? 0.1 : 0.5, i < 4 ? "" : "'-Xa'");
        append_forks("all", 3, 100, fields);
    }
    const char *output = capture_stdout("history all");
    assert_contains(output, "1 lasting change of");
    assert_contains(output, "collector CPU c3 c4 200 ns/op 300 ns/op +50.0% regressed");
    assert_contains(output, "at c4, so did settings: flags from none to -Xa");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outliers_are_not_change_points),
        cmocka_unit_test(level_shifts_are_detected_at_their_builds),
        sandbox_test(builds_are_sorted_by_commit_time),
        sandbox_test(machine_change_is_not_a_change_point),
        sandbox_test(missing_build_fields_are_shown_as_unknown),
        sandbox_test(builds_with_one_commit_date_are_sorted_by_ancestry),
        sandbox_test(unknown_order_has_a_notice),
        sandbox_test(page_sizes_are_tracked_separately),
        sandbox_test(costs_are_tracked_unless_negligible),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
