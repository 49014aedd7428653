/* `gclab compare`: a regression verdict on two executables, or two result files. */
#include "backends/executable.h"
#include "cli/command.h"
#include "cli/measuring.h"
#include "gate/default_cells.h"
#include "gate/sequential.h"
#include "gate/unpaired.h"
#include "report/verdicts.h"
#include "results/names.h"

#include <inttypes.h>

/* Processes differ more than the iterations within one do, so many short trials give the narrowest
 * intervals. Their length lets each cell have about a hundred pairs. */
static struct trial_mode choose_default_mode(int64_t budget_ns, size_t cell_count)
{
    enum { TRIALS_PER_CELL = 200, WARMUPS = 1, ITERATIONS = 3 };
    int64_t time_ns =
        budget_ns / (int64_t)(MAX(cell_count, 1) * TRIALS_PER_CELL) / (WARMUPS + ITERATIONS + 1);
    time_ns = CLAMP(time_ns, 5 * NS_PER_MS, DEFAULT_TIME_MS * NS_PER_MS);
    return (struct trial_mode){.warmups = make_integer(WARMUPS),
                               .iterations = make_integer(ITERATIONS),
                               .time_ns = make_integer(time_ns - time_ns % NS_PER_MS)};
}

static bool has_cell_options(const Options *options)
{
    const struct plan *plan = &options->plan;
    return options->workload_names.count || plan->params.count || plan->heaps.count ||
           plan->rates.count || plan->thread_counts.count || plan->flag_sets.count;
}

/* Each side decides for itself what it supports, but neither can run a cell without its basis. */
static bool lacks_basis(const struct trial_config *config)
{
    return !is_present(config->heap_bytes) ||
           (config_is_open_loop(config) && !is_present(config->rate));
}

static GArray *make_user_cells(Catalog *catalog, const Options *options, int64_t budget_ns,
                               GError **error)
{
    if (options->workload_names.count == 0) {
        fail_usage(error,
                   "the default cells have their own parameters, heaps, threads, rates and flags; "
                   "name a --workload to choose yours");
        return NULL;
    }
    struct trial_mode defaults = choose_default_mode(budget_ns, 1);
    g_autoptr(GArray) cells = make_cells(catalog, options, &defaults, error);
    GArray *gate_cells = cells ? g_array_new(false, false, sizeof(struct gate_cell)) : NULL;
    for (unsigned i = 0; cells && i < cells->len; i++) {
        const struct cell *cell = cells_get(cells, i);
        if (cell->probe_failure) {
            fail_run(error, "cannot compare %s/%s: %s", cell->config.collector,
                     cell->config.workload, cell->unsupported_reason);
            g_array_unref(gate_cells);
            return NULL;
        }
        struct gate_cell gate_cell = {
            cell->config,
            .unsupported_reason = lacks_basis(&cell->config) ? cell->unsupported_reason : NULL};
        g_array_append_val(gate_cells, gate_cell);
    }
    return gate_cells;
}

static GArray *choose_default_cells(Catalog *catalog, const Options *options, GError **error)
{
    if (is_present(options->plan.mode.rounds)) {
        fail_usage(
            error,
            "--rounds: the default cells include fixed work; name a --workload to choose yours");
        return NULL;
    }
    g_autoptr(GPtrArray) chosen =
        catalog_choose_collectors(catalog, options->collector_names, error);
    /* A collector that the candidate has lost must fail, even if the candidate is this gclab. */
    struct string_list names =
        options->collector_names.count ? (struct string_list){0} : list_default_collectors();
    for (unsigned i = 0; chosen && i < chosen->len; i++)
        names = string_list_append_unique(names, ((struct collector *)chosen->pdata[i])->name);
    return chosen ? make_default_cells(names) : NULL;
}

static GArray *choose_cells(Catalog *catalog, const Options *options, int64_t budget_ns,
                            GError **error)
{
    g_autoptr(GArray) cells = has_cell_options(options)
                                  ? make_user_cells(catalog, options, budget_ns, error)
                                  : choose_default_cells(catalog, options, error);
    if (!cells)
        return NULL;
    struct trial_mode defaults = choose_default_mode(budget_ns, cells->len);
    struct plan plan = options->plan;
    if (!plan_complete_mode(&plan, &defaults, error))
        return NULL;
    for (unsigned i = 0; i < cells->len; i++) {
        struct trial_mode *mode = &g_array_index(cells, struct gate_cell, i).config.mode;
        enum arrival_process arrivals = mode->arrivals;
        *mode = mode_normalize(&plan.mode);
        mode->arrivals = arrivals;
    }
    return g_steal_pointer(&cells);
}

static struct string_list list_common_arguments(const Options *options, int64_t timeout_ns)
{
    struct string_list arguments =
        STRING_LIST("--timeout", intern_printf("%" PRId64 "us", timeout_ns / NS_PER_US));
    for (size_t i = 0; i < options->java_paths.count; i++)
        arguments =
            string_list_concat(arguments, STRING_LIST("--java", options->java_paths.items[i]));
    return arguments;
}

static GateResult *compare_executables(const Options *options, GError **error)
{
    if (options->cell_patterns.count) {
        fail_usage(error, "--cell is for two result files; choose the cells of two executables "
                          "with --collector and --workload");
        return NULL;
    }
    int64_t fixed_pair_count = get_integer_or(options->fork_count, 0);
    if (is_present(options->fork_count) &&
        (fixed_pair_count < 2 || fixed_pair_count > MAX_PAIRS || is_present(options->budget_ns))) {
        fail_usage(error, "--forks: give from 2 to %d pairs, or a --budget instead", MAX_PAIRS);
        return NULL;
    }
    int64_t budget_ns = get_integer_or(options->budget_ns, DEFAULT_BUDGET_MINUTES * NS_PER_MINUTE);
    g_autoptr(Catalog) catalog = open_catalog(options, error);
    g_autoptr(GArray) cells = catalog ? choose_cells(catalog, options, budget_ns, error) : NULL;
    g_autoptr(TrialStore) store =
        cells ? trial_store_open(options->out, STORE_APPEND, NULL, error) : NULL;
    if (!store)
        return NULL;
    /* The executable enforces the timeout itself, and has a further minute to report that. */
    int64_t timeout_ns = get_integer_or(options->timeout_ns, MAX(budget_ns, NS_PER_MINUTE));
    struct process_setup setup = {.machine = catalog->machine,
                                  .timeout_ns = timeout_ns + NS_PER_MINUTE};
    struct string_list arguments = list_common_arguments(options, timeout_ns);
    g_autoptr(Backend) base =
        executable_backend_open(options->operands[SIDE_BASE], arguments, &setup, error);
    g_autoptr(Backend) candidate =
        base ? executable_backend_open(options->operands[SIDE_CANDIDATE], arguments, &setup, error)
             : NULL;
    struct paired_comparison comparison = {
        .machine = catalog->machine,
        .backends = {base, candidate},
        .cells = cells,
        .threshold = options->threshold,
        .budget_ns = budget_ns,
        .fixed_pair_count = fixed_pair_count,
        .timeout_ns = make_integer(setup.timeout_ns),
    };
    return candidate ? compare_backends(&comparison, store, error) : NULL;
}

/* Some file systems mark every file as executable, so a result file is recognised by its contents.
 */
static bool is_program(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
           g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) && !is_result_file(path);
}

static GateResult *compute_verdicts(const Options *options, GError **error)
{
    char **paths = options->operands;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (!g_file_test(paths[side], G_FILE_TEST_EXISTS)) {
            fail_usage(error, "%s: no such file; give a gclab executable, or a result file",
                       paths[side]);
            return NULL;
        }
    }
    bool is_paired = is_program(paths[SIDE_BASE]);
    if (is_paired != is_program(paths[SIDE_CANDIDATE]))
        fail_usage(error,
                   "%s is an executable, and %s is not; give two executables, or two result files",
                   paths[!is_paired], paths[is_paired]);
    else if (is_paired)
        return compare_executables(options, error);
    else if (options->measuring_arguments.count || options->out)
        fail_usage(error,
                   "%s is for measuring two executables; result files are compared as they are",
                   options->out ? "--out" : options->measuring_arguments.items[0]);
    else
        return compare_files(paths[SIDE_BASE], paths[SIDE_CANDIDATE], options->cell_patterns,
                             options->threshold, error);
    return NULL;
}

static void accept_cells(const GPtrArray *verdicts, const char *pattern)
{
    bool has_match = false;
    for (unsigned i = 0; i < verdicts->len; i++) {
        struct cell_verdict *verdict = verdicts->pdata[i];
        if (name_matches(&verdict->config, pattern))
            has_match = verdict->is_accepted = true;
    }
    if (!has_match)
        print_notice("--accept %s matches no cell", pattern);
}

static char *render_verdicts(const GateResult *result, const struct verdict_terms *terms,
                             enum markup markup)
{
    g_autoptr(Document) document = document_new();
    verdicts_write(document, result, terms);
    return document_render(document, markup);
}

static bool run_comparison(const Options *options, GError **error)
{
    g_autoptr(GateResult) result = compute_verdicts(options, error);
    if (!result)
        return false;
    for (size_t i = 0; i < options->accepted_patterns.count; i++)
        accept_cells(result->cells, options->accepted_patterns.items[i]);
    struct verdict_terms terms = {options->threshold, options->strict};
    g_autofree char *text = options->output.is_json
                                ? verdicts_format_json(result, &terms)
                                : render_verdicts(result, &terms, options->output.markup);
    fputs(text, stdout);
    enum outcome outcome = gate_result_get_outcome(result, options->strict);
    if (outcome != OUTCOME_NO_VERDICT)
        return outcome == OUTCOME_PASS;
    g_autofree char *explanation = verdicts_explain_no_verdict(result);
    return fail_usage(error, "no verdict: %s", explanation);
}

const struct command compare_command = {
    .name = "compare",
    .operands = "BASE CANDIDATE",
    .min_operands = SIDE_COUNT,
    .max_operands = SIDE_COUNT,
    .summary = "a regression verdict on two gclab executables, or two result files",
    .details =
        "Two executables run their trials in interleaved pairs, by default on about 20 small\n"
        "cells that cover every collector; with --workload, on every combination of the options.\n"
        "Two result files are compared across their forks, also where flags or heap differ.\n"
        "The exit status is 1 if a cell regressed, failed or is missing in the candidate, and 2\n"
        "if there is no verdict, as when the budget is too small.",
    .example = "gclab compare main/build/gclab build/gclab --budget 2m",
    .options =
        (const char *const[]){"threshold", "budget",    "strict",     "accept",   "cell",
                              "markup",    "collector", "workload",   "param",    "heap",
                              "flags",     "threads",   "rate",       "arrivals", "cpus",
                              "forks",     "warmups",   "iterations", "time",     "min-heaps",
                              "rounds",    "java",      "timeout",    "out",      NULL},
    .run = run_comparison,
};
