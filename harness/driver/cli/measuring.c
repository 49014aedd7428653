#include "cli/measuring.h"

#include "backends/perf_record.h"
#include "study/bases.h"
#include "study/trial_files.h"
#include "util/diagnostics.h"

#include <errno.h>

Catalog *open_catalog(const Options *options, GError **error)
{
    int64_t mutator_count = get_integer_or(options->check_thread_count, 1);
    for (size_t i = 0; i < options->plan.thread_counts.count; i++)
        mutator_count = MAX(mutator_count, options->plan.thread_counts.items[i]);
    /* A cluster's nodes have CPUs and memory of their own, which their tasks check. */
    Catalog *catalog = catalog_open(options->slurm ? NULL : options->cpus, (unsigned)mutator_count,
                                    options->java_paths, error);
    if (catalog && options->slurm)
        catalog->machine->memory.available_bytes = INT64_MAX / 2;
    return catalog;
}

/* On a cluster, each task checks its own node's perf. */
static bool check_profiling(const Options *options, GError **error)
{
    return trial_files_check_directory("--perf-record", options->perf_record, error) &&
           (options->slurm || options->dry_run || perf_recorder_check_usable(error));
}

Design *make_design(Catalog *catalog, const Options *options, const struct plan *plan,
                    struct string_list workload_names, GError **error)
{
    struct plan completed_plan = *plan;
    if (options->perf_record) {
        if (!check_profiling(options, error))
            return NULL;
        completed_plan.mode.profiled = make_boolean(true);
    }
    g_autoptr(GPtrArray) workloads = catalog_choose_workloads(catalog, workload_names, error);
    g_autoptr(GPtrArray) collectors =
        workloads ? catalog_choose_collectors(catalog, options->collector_names, error) : NULL;
    return collectors ? design_new(&completed_plan, catalog->machine, collectors, workloads, error)
                      : NULL;
}

GArray *make_cells(Catalog *catalog, const Options *options, const struct trial_mode *defaults,
                   GError **error)
{
    struct plan plan = options->plan;
    if (!plan_complete_mode(&plan, defaults, error))
        return NULL;
    g_autoptr(Design) design = make_design(catalog, options, &plan, options->workload_names, error);
    if (!design)
        return NULL;
    g_autoptr(TrialStore) probes = trial_store_open(NULL, STORE_RESUME, NULL, NULL);
    g_autoptr(TrialStore) no_trials = trial_store_open(NULL, STORE_APPEND, NULL, NULL);
    struct trial_loop loop = {.machine = catalog->machine, .timeout_ns = options->timeout_ns};
    struct basis_resolver resolver = {catalog, design, &loop, probes, no_trials};
    return bases_make_cells(&resolver, 0, 1, error);
}

struct fork_goal choose_fork_goal(const Options *options, struct fork_goal goal)
{
    bool is_adaptive = options->precision > 0 || is_present(options->budget_ns);
    if (is_present(options->fork_count)) {
        if (is_adaptive)
            print_notice(
                "--forks fixes the number of forks, so --precision and --budget are ignored");
        goal.min_pass_count = goal.max_pass_count = get_integer(options->fork_count);
        goal.budget_ns = 0;
    } else if (is_adaptive) {
        if (fork_goal_is_fixed(&goal))
            goal = fork_goal_make_adaptive(DEFAULT_PRECISION_PERCENT / 100.0, 0);
        goal.budget_ns = get_integer_or(options->budget_ns, 0);
        goal.uses_whole_budget = options->precision == 0;
        if (options->precision > 0)
            goal.precision = goal.latency_precision = options->precision;
    }
    goal.start_ns = get_monotonic_ns();
    return goal;
}

static char *create_dated_directory(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *name = g_date_time_format(now, "%F-%H%M%S-XXXXXX");
    g_autofree char *parent = g_build_filename(g_get_user_data_dir(), "gclab", NULL);
    g_autofree char *directory = g_build_filename(parent, name, NULL);
    bool is_created = g_mkdir_with_parents(parent, 0777) == 0 && g_mkdtemp_full(directory, 0777);
    return is_created ? g_steal_pointer(&directory) : NULL;
}

char *choose_result_path(const char *out, const char *name, GError **error)
{
    if (out && !g_str_has_suffix(out, "/") && !g_file_test(out, G_FILE_TEST_IS_DIR))
        return g_strdup(out);
    g_autofree char *directory = out ? g_strdup(out) : create_dated_directory();
    if (!directory || g_mkdir_with_parents(directory, 0777) != 0) {
        fail_usage(error,
                   "cannot make a directory for the results at %s: %s; choose one with --out",
                   out ? out : g_get_user_data_dir(), g_strerror(errno));
        return NULL;
    }
    g_autofree char *file_name = g_strconcat(name, ".jsonl", NULL);
    return g_build_filename(directory, file_name, NULL);
}
