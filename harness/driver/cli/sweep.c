/* `gclab sweep`: a study that can be resumed, here or on a cluster. */
#include "cli/command.h"
#include "cli/measuring.h"
#include "cluster/part_files.h"
#include "report/summary.h"
#include "study/flags.h"
#include "util/text.h"

#include <limits.h>

static const struct trial_mode DEFAULT_MODE = {.warmups = INTEGER_CONSTANT(1),
                                               .iterations = INTEGER_CONSTANT(3),
                                               .time_ns = INTEGER_CONSTANT(200 * NS_PER_MS),
                                               .until_steady = INTEGER_CONSTANT(true)};

/* Many short forks are more precise than a few long ones. */
static const struct trial_mode DEFAULT_STUDY_MODE = {.warmups = INTEGER_CONSTANT(2),
                                                     .iterations = INTEGER_CONSTANT(3),
                                                     .time_ns = INTEGER_CONSTANT(50 * NS_PER_MS),
                                                     .until_steady = INTEGER_CONSTANT(true)};

/* The study without --workload. Its live sets, of about 15 MB, are small enough for most trials to
 * reach steady state within a second. Returns its workloads. */
static struct string_list apply_default_study(struct plan *plan)
{
    static const struct integer_entry PARAMS[] = {
        {"entries", 100000}, {"window", 15000}, {"nodes", 4000}, {"live_mib", 12}};
    for (size_t i = 0; i < G_N_ELEMENTS(PARAMS); i++)
        if (!param_axis_find(plan->params, PARAMS[i].name))
            plan->params = param_axis_list_set(
                plan->params, (struct param_axis){PARAMS[i].name, {&PARAMS[i].value, 1}});
    /* Otherwise a few open loops in the largest heap would take over half of the budget. */
    plan->steady_limit_ns = make_integer(4 * NS_PER_S);
    struct quantity rates[] = {{.absolute = ABSENT_INTEGER}, {.relative = make_real(0.5)}};
    if (plan->rates.count == 0 && !is_present(plan->mode.rounds))
        plan->rates = quantity_list_intern(rates, G_N_ELEMENTS(rates));
    return STRING_LIST("cache", "queue", "splay", "server");
}

/* The default study fills its ten minutes, less the time for its tables. A shard does not know how
 * many others share the machine, so it has a fixed number of forks. */
static struct fork_goal get_default_goal(const Options *options)
{
    if (options->perf_record)
        return fork_goal_make_fixed(1);
    if (options->workload_names.count || options->slurm || options->shard.count)
        return fork_goal_make_fixed(DEFAULT_FORKS);
    return fork_goal_make_adaptive(DEFAULT_PRECISION_PERCENT / 100.0, 595 * NS_PER_S);
}

static Design *design_sweep(Catalog *catalog, const Options *options, const struct fork_goal *goal,
                            GError **error)
{
    struct plan plan = options->plan;
    struct string_list workload_names =
        options->workload_names.count ? options->workload_names : apply_default_study(&plan);
    struct quantity default_heaps[] = {
        {.relative = make_real(1.5)}, {.relative = make_real(3)}, {.relative = make_real(6)}};
    struct quantity_list given_heaps;
    if (flags_find_heaps(&plan, &given_heaps, NULL) && given_heaps.count == 0)
        plan.heaps = quantity_list_intern(default_heaps, G_N_ELEMENTS(default_heaps));
    plan.streamed_fork_count = fork_goal_is_fixed(goal) ? goal->max_pass_count : 0;
    if (!plan_complete_mode(
            &plan, options->workload_names.count ? &DEFAULT_MODE : &DEFAULT_STUDY_MODE, error))
        return NULL;
    return make_design(catalog, options, &plan, workload_names, error);
}

static bool check_options(const Options *options, GError **error)
{
    if (options->slurm && options->shard.count)
        return fail_usage(error, "--slurm makes the shards itself; leave --shard out");
    if (!options->slurm && *options->operands)
        return fail_usage(error, "unexpected argument '%s'; see `gclab sweep --help`",
                          options->operands[0]);
    return options->slurm || options->sbatch_options.count == 0 ||
           fail_usage(error, "--sbatch has no use without --slurm; add that");
}

/* Shards may each have a result file, and must still find the same bases. */
static char *choose_bases_path(const Options *options, const char *output_path)
{
    if (options->bases || !output_path)
        return g_strdup(options->bases);
    g_autofree char *directory = g_path_get_dirname(output_path);
    return options->shard.count ? g_build_filename(directory, "shards.bases", NULL)
                                : g_strconcat(output_path, ".bases", NULL);
}

static void print_status(const struct sweep *sweep, const struct sweep_status *status,
                         const Options *options)
{
    const struct trial_mode *mode = &sweep->design->plan.mode;
    g_autoptr(GString) text = g_string_new(NULL);
    const struct fork_goal *goal = &sweep->goal;
    g_string_printf(text, "%zu trials: %zu cells of %s%u fork%s", status->trial_count,
                    status->cell_count, fork_goal_is_fixed(goal) ? "" : "at least ",
                    goal->min_pass_count, get_plural_suffix(goal->min_pass_count));
    if (status->missing_count < status->trial_count)
        g_string_append_printf(text, "; %zu are done, and %zu to run",
                               status->trial_count - status->missing_count, status->missing_count);
    if (status->failed_count)
        g_string_append_printf(text, "; repeating %zu that crashed or timed out",
                               status->failed_count);
    if (status->missing_count)
        g_string_append_printf(text, "; expected time %s%s",
                               format_duration(status->expected_ns).text,
                               options->slurm ? " on one node" : "");
    if (status->missing_count && is_true(mode->until_steady)) {
        double measured_s = get_number(mode->iterations) * get_number(mode->time_ns) / NS_PER_S;
        g_string_append_printf(text, ", and more where steady state takes over %s s",
                               format_two_digits(measured_s).text);
    }
    if (!fork_goal_is_fixed(goal))
        g_string_append(text, "; then more forks");
    if (!fork_goal_is_fixed(goal) && !goal->uses_whole_budget)
        g_string_append_printf(text, " until intervals are within ±%g%%", 100 * goal->precision);
    if (goal->budget_ns)
        g_string_append_printf(text, ", for up to %s in all",
                               format_duration(goal->budget_ns).text);
    if (options->dry_run)
        puts(text->str);
    else
        print_notice("%s", text->str);
}

static bool run_on_slurm(const struct sweep *sweep, const Options *options, GError **error)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", error);
    if (!executable)
        return false;
    struct string_list command =
        string_list_concat(STRING_LIST(executable, "sweep", "--bases", sweep->bases_path),
                           options->measuring_arguments);
    struct string_list operands = string_list_subtract(
        string_list_intern((const char *const *)options->operands), STRING_LIST("--"));
    return part_files_run_sweep(sweep, command,
                                string_list_concat(options->sbatch_options, operands), error);
}

static void print_tables(const struct sweep *sweep)
{
    const char *path = sweep->store->path;
    g_autoptr(Results) results =
        results_read((const char *[]){path, NULL}, (struct string_list){0}, NULL);
    g_autofree char *tables =
        results ? summary_format_tables(results, SUMMARY_WITH_OVERHEAD) : NULL;
    printf("%s%s", tables ? tables : "", sweep->outlook->str);
    fflush(stdout);
    print_notice("the records are in %s; the same command with that --out resumes", path);
}

static bool resume_sweep(const struct sweep *sweep, const Options *options, GError **error)
{
    struct shard shard = options->shard.count ? options->shard : (struct shard){1, 1};
    TrialStore *store = sweep->store;
    /* The last holder of the lock may have added trials since the store was opened. */
    if (!options->dry_run &&
        (!result_file_lock_shard(store->file, options->shard.number, error) ||
         !trial_store_refresh(store, error) || !part_files_recover(sweep, error)))
        return false;
    trial_store_expire_failures(store);
    struct sweep_status status;
    if (!sweep_get_status(sweep, shard, &status, error))
        return false;
    print_status(sweep, &status, options);
    if (options->dry_run)
        return true;
    bool has_finished = options->slurm ? run_on_slurm(sweep, options, error)
                                       : sweep_run_shard(sweep, shard, status.missing_count, error);
    print_tables(sweep);
    if (!has_finished || !sweep_get_status(sweep, shard, &status, error))
        return false;
    if (status.missing_count)
        return fail_run(error, "%zu trials are missing; run this again", status.missing_count);
    return status.failed_count == 0 || fail_run(error,
                                                "%zu trials crashed or timed out; the tables say "
                                                "how, and the same command repeats them",
                                                status.failed_count);
}

/* A dry run creates no file, so `path` is then NULL unless the file exists. */
static bool choose_output_path(const Options *options, char **path, GError **error)
{
    if (!options->dry_run)
        return (*path = choose_result_path(options->out, "sweep", error)) != NULL;
    if (options->out && g_file_test(options->out, G_FILE_TEST_IS_DIR))
        *path = g_build_filename(options->out, "sweep.jsonl", NULL);
    else
        *path = g_strdup(options->out);
    if (*path && !g_file_test(*path, G_FILE_TEST_EXISTS))
        g_clear_pointer(path, g_free);
    return true;
}

static bool run_sweep(const Options *options, GError **error)
{
    if (!check_options(options, error))
        return false;
    struct fork_goal goal = choose_fork_goal(options, get_default_goal(options));
    if (options->perf_record && !fork_goal_is_fixed(&goal))
        return fail_usage(error, "--perf-record writes a file for each fork, so it needs a fixed "
                                 "number of forks; use --forks");
    g_autoptr(Catalog) catalog = open_catalog(options, error);
    g_autoptr(Design) design = catalog ? design_sweep(catalog, options, &goal, error) : NULL;
    g_autofree char *output_path = NULL;
    if (!design || !choose_output_path(options, &output_path, error))
        return false;
    struct trial_origin origin = {.catalog = catalog};
    if (!options->slurm)
        origin.machine = machine_get_info(catalog->machine);
    g_autoptr(TrialStore) store = trial_store_open(output_path, STORE_RESUME, &origin, error);
    g_autofree char *bases_path = choose_bases_path(options, output_path);
    g_autoptr(GString) outlook = g_string_new(NULL);
    struct sweep sweep = {
        .catalog = catalog,
        .design = design,
        .goal = goal,
        .timeout_ns = options->timeout_ns,
        .origin = &origin,
        .store = store,
        .bases_path = bases_path,
        .perf_record_path = options->perf_record,
        .outlook = outlook,
    };
    return store && resume_sweep(&sweep, options, error);
}

const struct command sweep_command = {
    .name = "sweep",
    .operands = "[-- SBATCH-OPTIONS]",
    .max_operands = UINT_MAX,
    .summary = "a resumable study over heaps, threads, rates and flags, here or on Slurm",
    .details =
        "Measures every combination of the options. Run again on the same --out, it does only\n"
        "what is missing. The defaults are heaps of 1.5x, 3x and 6x, and 3 forks of 1 warm-up\n"
        "and 3 iterations of 200ms, which go on until steady state unless you give\n"
        "--min-heaps 0. Without --workload it measures cache, queue, splay and server with\n"
        "small live sets, at --rate max,50%, and adds forks of 2 warm-ups and 3 iterations of\n"
        "50ms for ten minutes or to a precision of 5%. Without --out the records go into a new\n"
        "directory under ~/.local/share/gclab.",
    .example = "gclab sweep -c serial,g1,zgc -w server --heap 2x,4x --rate max,50% -o study.jsonl",
    .options =
        (const char *const[]){"collector",     "workload",    "param",    "heap",       "flag sets",
                              "thread counts", "rate",        "arrivals", "cpus",       "forks",
                              "precision",     "fork budget", "warmups",  "iterations", "time",
                              "min-heaps",     "rounds",      "java",     "timeout",    "out",
                              "dry-run",       "shard",       "bases",    "slurm",      "sbatch",
                              "counters",      "perf-record", NULL},
    .run = run_sweep,
};
