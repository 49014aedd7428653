/* `gclab run`: measures the chosen collectors on the chosen workloads. */
#include "cli/command.h"
#include "cli/measuring.h"
#include "report/summary.h"
#include "study/study.h"

static const struct trial_mode DEFAULT_MODE = {.warmups = INTEGER_CONSTANT(DEFAULT_WARMUPS),
                                               .iterations = INTEGER_CONSTANT(DEFAULT_ITERATIONS),
                                               .time_ns =
                                                   INTEGER_CONSTANT(DEFAULT_TIME_MS * NS_PER_MS),
                                               .until_steady = INTEGER_CONSTANT(true)};

static bool run_study(const Options *options, GError **error)
{
    bool writes_trial_files = options->gc_log || options->trace || options->perf_record;
    struct fork_goal goal =
        choose_fork_goal(options, fork_goal_make_fixed(writes_trial_files ? 1 : DEFAULT_FORKS));
    if (writes_trial_files && !fork_goal_is_fixed(&goal))
        return fail_usage(error, "--gc-log, --trace and --perf-record write a file for each fork, "
                                 "so they need a fixed number of forks; use --forks");
    g_autoptr(Catalog) catalog = open_catalog(options, error);
    g_autoptr(GArray) cells = catalog ? make_cells(catalog, options, &DEFAULT_MODE, error) : NULL;
    if (!cells)
        return false;
    g_autoptr(GString) outlook = g_string_new(NULL);
    struct study study = {
        .machine = catalog->machine,
        .cells = cells,
        .goal = goal,
        .timeout_ns = options->timeout_ns,
        .output_path = options->out,
        .gc_log_path = options->gc_log,
        .trace_path = options->trace,
        .perf_record_path = options->perf_record,
        .outlook = outlook,
    };
    g_autoptr(Results) results = results_new();
    bool has_finished = study_run(&study, results, error);
    g_autofree char *tables = summary_format_tables(results, SUMMARY_PLAIN);
    printf("%s%s", tables, outlook->str);
    return has_finished && !results_have_failure(results);
}

const struct command run_command = {
    .name = "run",
    .summary = "measure the chosen collectors on the chosen workloads",
    .details =
        "Measures every combination of collector, workload, parameters, heap and rate, and prints\n"
        "a table. By default that is every workload in its own heap, with 3 forks of 2 warm-ups\n"
        "and 5 iterations of 500ms, or more until steady state; with --gc-log, --trace or\n"
        "--perf-record, 1 fork. Only --out saves records.",
    .example = "gclab run -c serial,parallel -w trees -p depth=16 --heap 64m,256m -o trees.jsonl",
    .options =
        (const char *const[]){"collector", "workload",    "param",   "heap",      "flags",
                              "threads",   "cpus",        "forks",   "precision", "fork budget",
                              "warmups",   "iterations",  "time",    "min-heaps", "rounds",
                              "rate",      "arrivals",    "java",    "gc-log",    "trace",
                              "counters",  "perf-record", "timeout", "out",       NULL},
    .run = run_study,
};
