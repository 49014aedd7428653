#include "sandbox.h"
#include "util/text.h"

#include <glib/gstdio.h>
#include <string.h>

/* Files */

static const char *compare_cell(int expected_status, double candidate_ops_per_s,
                                const char *base_fields, const char *candidate_fields)
{
    g_remove("a");
    g_remove("b");
    append_forks("a", 5, 100, base_fields);
    append_forks("b", 5, candidate_ops_per_s, candidate_fields);
    return run_gclab(expected_status, "compare a b")->output;
}

static void each_metric_is_compared_in_its_own_direction(void **state G_GNUC_UNUSED)
{
    assert_matches(compare_cell(1, 90, "", ""),
                   "^serial/trees +throughput .* -10.0% .* regressed$");
    assert_matches(compare_cell(0, 110, "", ""), " \\+10.0% .* improved$");
    assert_matches(compare_cell(0, 99, "", ""), " -1.0% .* unchanged$");
    assert_matches(compare_cell(1, 100, "'peak_rss_bytes': 100", "'peak_rss_bytes': 120"),
                   "peak RSS .* regressed$");
    assert_matches(compare_cell(0, 100, "'pauses': {'weighted_p99_ms': 2}",
                                "'pauses': {'weighted_p99_ms': 1}"),
                   "pause p99 .* improved$");
    assert_matches(compare_cell(1, 100, "'rate': 9, 'latency': {'p99_ms': 1}",
                                "'rate': 9, 'latency': {'p99_ms': 2}"),
                   "latency p99 .* regressed$");
}

static void an_inconclusive_metric_reports_the_undetectable_change(void **state G_GNUC_UNUSED)
{
    const char *output = compare_cell(0, 98, "", "");
    assert_matches(output, "inconclusive: could miss -2\\.\\d%$");
    assert_contains(output, "Notice: an inconclusive");
    assert_contains(run_gclab(1, "compare a b --strict")->output, "FAILS serial/trees");
    run_gclab(0, "compare a b --strict --threshold 5%");
    run_gclab(1, "compare a b --threshold 1%");
}

static void missing_cells_fail_and_new_cells_are_only_listed(void **state G_GNUC_UNUSED)
{
    assert_contains(compare_cell(2, 50, "", "'workload_version': 2"), "not judged serial/trees");
    assert_contains(compare_cell(1, 100, "", "'status': 'crashed'"), "crashed in the candidate");
    compare_cell(0, 100, "", "");
    append_forks("b", 2, 1, "'collector': 'g1'");
    assert_contains(run_gclab(0, "compare a b")->output, "not judged g1/trees: new");
    assert_contains(run_gclab(1, "compare b a")->output, "FAILS g1/trees: missing");
    assert_contains(run_gclab(0, "compare b a --accept g1/trees")->output, "ACCEPTED g1/trees");
    assert_contains(run_gclab(1, "compare b a --accept g1/cache")->stderr_text, "matches no cell");
}

static void unusable_files_are_rejected(void **state G_GNUC_UNUSED)
{
    append_forks("a", 3, 100, "");
    append_forks("elsewhere", 3, 100, "'machine': {'cpu_model': 'two'}");
    append_forks("other", 3, 100, "'workload': 'splay'");
    append_forks("mixed", 3, 100, "");
    append_forks("mixed", 3, 100, "'build': {'commit': 'x'}");
    assert_usage_error("compare a elsewhere", "machine.cpu_model is \"two\", not \"one\"");
    assert_usage_error("compare a other", "no cell in common");
    assert_usage_error("compare a mixed", "more than once");
    assert_usage_error("compare a a --budget 1m", "is for measuring two executables");
    assert_usage_error("compare a /bin/sh", "give two executables, or two result files");
    assert_usage_error("compare a a --cell g1", "a: has no cell that matches --cell");
    assert_usage_error("compare a a --format csv", "choose text, markdown or json");
    assert_usage_error("compare a", "needs BASE CANDIDATE");
}

static void fixed_work_is_compared_without_statistics(void **state G_GNUC_UNUSED)
{
#define FIXED "'mode': {'rounds': 5}, 'deterministic': true, "
    append_forks("a", 1, 100, FIXED "'checksum': 'ab', 'moved_bytes': 1000");
    append_forks("same", 1, 50, FIXED "'checksum': 'ab', 'moved_bytes': 1019");
    append_forks("more", 1, 100, FIXED "'checksum': 'ab', 'moved_bytes': 1021");
    append_forks("wrong", 1, 100, FIXED "'checksum': 'ac', 'moved_bytes': 1000");
    run_gclab(0, "compare a same");
    assert_matches(run_gclab(1, "compare a more")->output, "bytes moved .* exact .* regressed$");
    assert_contains(run_gclab(1, "compare a wrong")->output, "its checksum is ac");
}

static void markdown_metacharacters_are_escaped(void **state G_GNUC_UNUSED)
{
    compare_cell(1, 50, "'collector': 'a|<b>`c`'", "'collector': 'a|<b>`c`'");
    const char *output = run_gclab(1, "compare a b --format markdown")->output;
    assert_matches(output, "\\A### The performance gate fails\n\n\\| cell \\|");
    assert_contains(output, "| a\\|\\<b\\>\\`c\\`/trees |");
}

/* A trial of one second and a million operations. */
static struct text format_costs(double stall_ms, double gc_cpu_s)
{
    return text_printf("'ops': 1000000, 'seconds': 1.0, 'stalls': {'total_ms': %f}, 'gc_cpu_s': %f",
                       stall_ms, gc_cpu_s);
}

static void stalls_and_collector_cpu_are_judged(void **state G_GNUC_UNUSED)
{
    assert_matches(compare_cell(1, 100, format_costs(0, 0.2).text, format_costs(5, 0.2).text),
                   "stall time +0 ns/op +5.00 ns/op +unbounded .* regressed$");
    assert_matches(compare_cell(1, 100, format_costs(0, 0.2).text, format_costs(0, 0.22).text),
                   "collector CPU +200 ns/op +220 ns/op +\\+10.0% .* regressed$");
    /* Twice the CPU time, for twice the operations. */
    compare_cell(0, 200, format_costs(0, 0.2).text,
                 "'ops': 2000000, 'seconds': 1.0, 'gc_cpu_s': 0.4");
}

static void negligible_costs_are_unchanged(void **state G_GNUC_UNUSED)
{
    assert_contains(
        compare_cell(0, 100, format_costs(0, 0.001).text, format_costs(0.9, 0.009).text),
        "3 unchanged");
    assert_contains(compare_cell(0, 100, "", format_costs(500, 0.5).text), "1 unchanged");
}

static void cells_that_differ_in_settings_are_compared(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *base, *candidate, *expected;
    } CASES[] = {
        {"'flags': ['-Xmx1m']", "'heap_bytes': 2097152, 'flags': ['-Xmx2m']", "heap from 1m to 2m"},
        {"", "'chosen_flags': ['-Xmn1k']", "flags from none to -Xmn1k"},
        {"'chosen_flags': ['-Xa', '-Xb']", "'chosen_flags': ['-Xa'], 'heap_bytes': 2097152",
         "heap from 1m to 2m; flags from -Xb to none"},
        {"'basis': {'heap_multiple': 3}", "'basis': {'heap_multiple': 3}, 'heap_bytes': 2097152",
         "heap from 1m to 2m"},
        {"'flags': ['-XX:-UseCompactObjectHeaders']", "'flags': ['-XX:+UseCompactObjectHeaders']",
         "header layout from standard to compact"},
        {"'mode': {'warmups': 1, 'iterations': 3, 'time_ns': 5000000}",
         "'mode': {'warmups': 1, 'iterations': 9, 'time_ns': 5000000}",
         "trial length from --warmups 1 --iterations 3 --time 5ms --min-heaps 0 to --warmups 1 "
         "--iterations 9 --time 5ms --min-heaps 0"},
        {"'mode': {'warmups': 1, 'iterations': 3, 'time_ns': 5000000}",
         "'mode': {'warmups': 1, 'iterations': 3, 'time_ns': 5000000, 'until_steady': true}",
         "trial length from --warmups 1 --iterations 3 --time 5ms --min-heaps 0 to --warmups 1 "
         "--iterations 3 --time 5ms until steady state"},
        {"'machine': {'page_bytes': 2097152}", "'machine': {'page_bytes': 4096}",
         "page size from 2m to 4k"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        assert_matches(compare_cell(1, 90, CASES[i].base, CASES[i].candidate),
                       "-10.0% .* regressed$");
        g_autofree char *note =
            g_strdup_printf("differ in serial/trees: %s Figures", CASES[i].expected);
        assert_contains(capture_stdout("compare a b --accept trees"), note);
    }
}

static void an_ambiguous_match_has_no_verdict(void **state G_GNUC_UNUSED)
{
    append_forks("a", 5, 100, "");
    append_forks("b", 5, 100, "'heap_bytes': 2097152");
    append_forks("b", 5, 50, "'heap_bytes': 3145728");
    assert_contains(run_gclab(2, "compare a b")->output, "serial/trees/1m: ambiguous");
    run_gclab(0, "compare a b --cell 1m --cell 2m");
    run_gclab(1, "compare a b --cell 1m --cell 3m");
    /* An equal cell takes precedence, and leaves one way to match the others. */
    append_forks("a", 5, 50, "'heap_bytes': 3145728");
    assert_contains(capture_stdout("compare a b"), "serial/trees/1m: heap from 1m to 2m");
    /* Another collector is never a match. */
    append_forks("g1", 5, 100, "'collector': 'g1'");
    assert_usage_error("compare a g1", "no cell in common");
}

static void page_sizes_are_compared_separately(void **state G_GNUC_UNUSED)
{
    append_forks("a", 3, 100, "'machine': {'page_bytes': 2097152}");
    append_forks("a", 3, 50, "'machine': {'page_bytes': 4096}");
    append_forks("b", 3, 90, "'machine': {'page_bytes': 2097152}");
    const char *output = run_gclab(1, "compare a b")->output;
    assert_matches(output, "^serial/trees/pages=2m +throughput .* -10.0% .* regressed$");
    assert_contains(output, "not judged serial/trees/pages=4k: only the base");
    assert_contains(capture_stdout("compare b a"), "pages=4k: only the candidate");
}

static void a_cell_with_one_fork_prevents_a_pass(void **state G_GNUC_UNUSED)
{
    compare_cell(0, 100, "", "");
    append_forks("a", 5, 100, "'collector': 'g1'");
    append_forks("b", 1, 100, "'collector': 'g1'");
    const Process *process = run_gclab(2, "compare a b");
    assert_contains(process->output, "The performance gate has no verdict");
    assert_contains(process->output, "g1/trees: the candidate has one successful fork");
    assert_contains(process->stderr_text, "no verdict: 1 cell could not be judged");
    run_gclab(0, "compare a b --accept g1");
    append_forks("a", 5, 100, "'collector': 'zgc'");
    append_forks("b", 5, 50, "'collector': 'zgc'");
    assert_contains(run_gclab(1, "compare a b")->output, "The performance gate fails");
}

static void json_has_the_figures_differences_and_warnings(void **state G_GNUC_UNUSED)
{
    const char *output = compare_cell(
        1, 90, "'pauses': {'weighted_p99_ms': 0}",
        "'pauses': {'weighted_p99_ms': 1}, 'heap_bytes': 2097152, 'warnings': ['swap']");
    assert_contains(output, "(swap) in 5 of 10 trials, of serial/trees.");
    g_autoptr(json_t) json = json_loads(run_gclab(1, "compare a b --format json")->output, 0, NULL);
    assert_string_equal(get_string_field(json, "outcome"), "fail");
    assert_contains(get_string_item(get_field(json, "warnings"), 0), "(swap)");
    const json_t *cell = json_array_get(get_field(json, "cells"), 0);
    assert_string_equal(get_string_field(cell, "cell"), "serial/trees/1m");
    g_autoptr(json_t) differences =
        parse_json("[{'setting': 'heap', 'base': '1m', 'candidate': '2m'}]");
    assert_true(json_equal(get_field(cell, "differences"), differences));
    const json_t *throughput = find_named_item(get_field(cell, "figures"), "throughput");
    assert_field_in_range(throughput, "change", -0.10001, -0.09999);
    assert_field_in_range(throughput, "change_high", -0.0999, -0.09);
    assert_string_equal(get_string_field(throughput, "verdict"), "regressed");
    const json_t *pause = find_named_item(get_field(cell, "figures"), "pause p99");
    assert_true(json_is_null(json_object_get(pause, "change")));
}

/* Executables */

/* A gclab that first appends the initial of `name` to the file `order`, and runs `prelude`. */
static void write_gclab_wrapper(const char *name, const char *prelude)
{
    g_autofree char *script = g_strdup_printf(
        "[ $1 = list ] || printf %.1s >>order\n%s\nexec bin/gclab \"$@\"", name, prelude);
    write_script(name, script);
}

static void pairs_run_in_random_order_and_name_the_slow_cell(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial g1");
    write_gclab_wrapper("base", "");
    write_gclab_wrapper("candidate", "export FAKE_SPEED=g1:1.35e9");
    const char *output = run_gclab(1, "compare ./base ./candidate -w alloc -o out")->output;
    assert_matches(output, "^g1/alloc +throughput .* -10.0% .* regressed$");
    assert_matches(output, "^serial/alloc +throughput .* unchanged$");
    assert_matches(read_file("order"), "\\A(?=(..)*bc)(?=(..)*cb)(bc|cb){30,}\\z");
    assert_contains(read_fields("out", "side"), "base candidate base candidate");
}

static void too_few_pairs_give_no_verdict(void **state G_GNUC_UNUSED)
{
    use_fake_runners("g1");
    write_gclab_wrapper("base", "");
    write_gclab_wrapper("candidate", "export FAKE_SPEED=g1:1e9");
    const Process *process = run_gclab(2, "compare ./base ./candidate -w alloc --budget 1ms");
    assert_contains(process->output, "The performance gate has no verdict");
    assert_contains(process->output, "too few pairs: 2 of the 15");
    assert_matches(process->stderr_text, "no verdict: .* --budget [1-9]\\d*s, or else --forks 15$");
    assert_null(strstr(process->stderr_text, "0 pairs"));
    g_autoptr(json_t) json = json_loads(
        run_gclab(2, "compare ./base ./candidate -w alloc -f 3 --format json")->output, 0, NULL);
    assert_string_equal(get_string_field(json, "outcome"), "no verdict");
    assert_field_equal(json, "needed_pairs", 10);
    assert_true(get_integer_field(json, "needed_budget_s") > 0);
    run_gclab(1, "compare ./base ./candidate -w alloc -f 3 --strict");
    run_gclab(1, "compare ./base ./candidate -w alloc -f 10");
}

static void pairs_judge_costs_and_state_warnings(void **state G_GNUC_UNUSED)
{
#define EXPORT_COSTS(stall_ms, gc_cpu_s)                                                        \
    "export FAKE_FIELDS='{\"ops\": 1000, \"seconds\": 1, \"warnings\": [\"new\"], \"stalls\": " \
    "{\"total_ms\": " #stall_ms "}, \"gc_cpu_s\": " #gc_cpu_s "}'"
    use_fake_runners("g1");
    write_gclab_wrapper("base", EXPORT_COSTS(0, 0.2));
    write_gclab_wrapper("candidate", EXPORT_COSTS(0.5, 0.3));
    const char *output = run_gclab(1, "compare ./base ./candidate -w alloc -f 10")->output;
    assert_matches(output, "collector CPU .* \\+50.0% .* regressed$");
    assert_null(strstr(output, "stall time"));
    assert_contains(output, "(new) in every trial");
}

static void a_candidate_that_cannot_run_a_cell_fails(void **state G_GNUC_UNUSED)
{
    use_fake_runners("g1");
    write_gclab_wrapper("base", "");
    write_gclab_wrapper("oversized", "export FAKE_MIN_MIB=999");
    write_gclab_wrapper("incomplete", "[ $1 = list ] || { echo no such collector >&2; exit 2; }");
    assert_contains(run_gclab(1, "compare ./base ./oversized -w alloc")->output,
                    "out-of-memory in the candidate");
    assert_contains(run_gclab(1, "compare ./base ./incomplete -w alloc")->output,
                    "missing from the candidate");
    assert_contains(run_gclab(2, "compare ./incomplete ./base -w alloc")->output,
                    "new in the candidate");
    assert_usage_error("compare ./base /bin/true", "not a gclab");
}

static void the_default_cells_run_on_every_real_collector(void **state G_GNUC_UNUSED)
{
    const char *output = run_gclab(2, "compare '" GCLAB "' '" GCLAB "' -f 2 --time 1ms")->output;
    assert_false(g_regex_match_simple("not judged \\S+ (?!too few pairs)", output, 0, 0));
    assert_matches(output,
                   "Figures of (18|20) cells(?s).*checksum\\s+is\\s+the\\s+same\\s+in\\s+1[68]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(each_metric_is_compared_in_its_own_direction),
        sandbox_test(an_inconclusive_metric_reports_the_undetectable_change),
        sandbox_test(missing_cells_fail_and_new_cells_are_only_listed),
        sandbox_test(unusable_files_are_rejected),
        sandbox_test(fixed_work_is_compared_without_statistics),
        sandbox_test(markdown_metacharacters_are_escaped),
        sandbox_test(stalls_and_collector_cpu_are_judged),
        sandbox_test(negligible_costs_are_unchanged),
        sandbox_test(cells_that_differ_in_settings_are_compared),
        sandbox_test(an_ambiguous_match_has_no_verdict),
        sandbox_test(page_sizes_are_compared_separately),
        sandbox_test(a_cell_with_one_fork_prevents_a_pass),
        sandbox_test(json_has_the_figures_differences_and_warnings),
        sandbox_test(pairs_run_in_random_order_and_name_the_slow_cell),
        sandbox_test(too_few_pairs_give_no_verdict),
        sandbox_test(pairs_judge_costs_and_state_warnings),
        sandbox_test(a_candidate_that_cannot_run_a_cell_fails),
        sandbox_test(the_default_cells_run_on_every_real_collector),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
