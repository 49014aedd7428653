/* `gclab reproduce`: runs an experiment, and saves its records and chart. */
#include "cli/command.h"
#include "cli/measuring.h"
#include "experiments/experiment.h"
#include "util/text.h"

static bool run_and_report(const struct experiment *experiment, const struct study *study,
                           GError **error)
{
    g_autoptr(Results) results = results_new();
    bool has_finished = study_run(study, results, error);
    if (results->series->len == 0)
        return false;
    g_autofree char *table = experiment->format_table(results);
    printf("%s%s", table, study->outlook->str);
    fflush(stdout);
    if (!has_finished)
        return false;
    print_notice("the records are in %s", study->output_path);
    /* A device or a pipe has no directory for a chart. */
    bool saves_chart = experiment->save_chart && !get_interrupt_signal() &&
                       g_file_test(study->output_path, G_FILE_TEST_IS_REGULAR);
    g_autofree char *stem = path_remove_extension(study->output_path);
    return (!saves_chart || experiment->save_chart(results, stem, error)) &&
           !results_have_failure(results);
}

static bool run_experiment(const Options *options, GError **error)
{
    const struct experiment *experiment = experiment_find(options->operands[0], error);
    if (!experiment)
        return false;
    if (!experiment->takes_workloads && options->workload_names.count)
        return fail_usage(error, "--workload: %s always runs alloc; try versus-hotspot",
                          experiment->name);
    struct fork_goal goal = choose_fork_goal(options, experiment->get_default_goal(options->quick));
    g_autoptr(Catalog) catalog = open_catalog(options, error);
    if (!catalog)
        return false;
    struct experiment_options chosen = {options->collector_names, options->workload_names,
                                        options->plan.heaps, options->quick};
    g_autoptr(GArray) cells = cells_new();
    g_autoptr(GString) outlook = g_string_new(NULL);
    struct study study = {.machine = catalog->machine,
                          .cells = cells,
                          .goal = goal,
                          .timeout_ns = options->timeout_ns,
                          .outlook = outlook};
    if (!experiment->design_study(catalog, &chosen, cells, error))
        return false;
    g_autofree char *output_path = choose_result_path(options->out, experiment->name, error);
    study.output_path = output_path;
    return output_path && run_and_report(experiment, &study, error);
}

const struct command reproduce_command = {
    .name = "reproduce",
    .operands = "[EXPERIMENT]",
    .max_operands = 1,
    .summary = "repeat the published ops/s comparison, beside HotSpot where there is a JVM",
    .details =
        "Experiments:\n"
        "  allocation   (the default) the workload alloc on every collector, with the published\n"
        "               8 GB pre-touched heap and HotSpot's generation sizes, until each share of\n"
        "               Epsilon's throughput is within 3%; at most four minutes\n"
        "  cms-anomaly  why CMS was slow there: varies the heap, the young generation and the\n"
        "               card stride; about two minutes. HotSpot's side needs a JDK 11 in --java\n"
        "  versus-hotspot\n"
        "               every collector beside HotSpot's on the six fixed workloads, or those of\n"
        "               --workload, in steady state; about twenty minutes\n\n"
        "The records and any chart go into a new directory under ~/.local/share/gclab, or to "
        "--out,\n"
        "which may also name a directory.",
    .example = "gclab reproduce --quick",
    .options = (const char *const[]){"quick", "collector", "workload", "heap", "cpus", "forks",
                                     "precision", "fork budget", "java", "timeout", "out", NULL},
    .run = run_experiment,
};
