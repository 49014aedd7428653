#include "gate/unpaired.h"

#include "gate/matching.h"
#include "results/differences.h"
#include "results/names.h"
#include "results/reader.h"
#include "results/results.h"
#include "util/diagnostics.h"
#include "util/strings.h"

typedef struct {
    const char *path;
    struct string_list cell_patterns;
    Results *results;
    GArray *matches; /* of struct series_match */
} ComparedFile;

static void clear_compared_file(ComparedFile *file)
{
    results_free(file->results);
    g_clear_pointer(&file->matches, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ComparedFile, clear_compared_file)

static const struct series_match *get_match(const ComparedFile *file, unsigned index)
{
    return &g_array_index(file->matches, struct series_match, index);
}

static bool add_selected_record(void *data, TrialRecord *record, GError **error G_GNUC_UNUSED)
{
    const ComparedFile *file = data;
    if (record->config.probe == PROBE_NONE &&
        name_matches_any(&record->config, file->cell_patterns))
        results_add(file->results, record);
    return true;
}

static bool load_file(ComparedFile *file, GError **error)
{
    if (!result_files_read((const char *[]){file->path, NULL}, add_selected_record, file, error))
        return false;
    results_drop_superseded(file->results);
    file->matches = series_matches_new(file->results->series);
    if (file->matches->len == 0)
        return fail_usage(error, "%s: %s", file->path,
                          file->cell_patterns.count
                              ? "has no cell that matches --cell; repeat --cell for each side"
                              : "has only probes; give results of `gclab run` or `gclab sweep`");
    const struct series *repeated = find_indistinct_series(file->results->series);
    g_autofree char *name = repeated ? name_format_full(&repeated->config) : NULL;
    return !repeated || fail_usage(error,
                                   "%s: has %s more than once, from different builds or machines; "
                                   "give a file with one run's results",
                                   file->path, name);
}

static bool is_unsupported(const struct series *series)
{
    return !series->success_count &&
           series->failure_count == series_count_failures(series, TRIAL_UNSUPPORTED);
}

static char *describe_first_failure(const struct series *series, enum side side)
{
    return g_strdup_printf("%s in the %s: %s", TRIAL_STATUS_NAMES[series->failures[0].status],
                           SIDE_NAMES[side],
                           get_string_or(series->failures[0].message, "no message"));
}

struct file_comparison {
    GateResult *result;
    double threshold, alpha;
};

static void add_metric_verdicts(const struct file_comparison *comparison,
                                struct cell_verdict *verdict, const struct series *base,
                                const struct series *candidate)
{
    double op_ns = fmax(series_compute_op_ns(base), series_compute_op_ns(candidate));
    for (const struct metric *metric = METRICS; metric < METRICS + METRIC_COUNT; metric++) {
        struct estimate change =
            estimate_difference(metric_estimate_log_mean(metric, candidate, op_ns),
                                metric_estimate_log_mean(metric, base, op_ns));
        struct metric_verdict result = {
            .metric = metric,
            .base = metric_estimate_mean(metric, base).value,
            .candidate = metric_estimate_mean(metric, candidate).value,
            .change = estimate_get_interval_with_alpha(change, comparison->alpha),
        };
        result.verdict = classify_change(metric, result.change, comparison->threshold);
        if (metric_is_applicable(metric, &base->config) && result.base + result.candidate > 0)
            g_array_append_val(verdict->metrics, result);
    }
}

/* Whether both series completed the same work. If not, the verdict says why. */
static bool check_comparable(struct cell_verdict *verdict, const struct series *base,
                             const struct series *candidate)
{
    bool is_missing = !candidate || is_unsupported(candidate);
    if (is_missing && !is_unsupported(base))
        verdict->failure = g_strdup("missing from the candidate");
    else if (!is_missing && candidate->failure_count)
        verdict->failure = describe_first_failure(candidate, SIDE_CANDIDATE);
    else if (is_missing || !base->success_count)
        verdict->skip_reason = describe_first_failure(base, SIDE_BASE);
    else
        return !(verdict->skip_reason = describe_work_mismatch(&base->config, &candidate->config));
    return false;
}

static void compare_series(const struct file_comparison *comparison, struct cell_verdict *verdict,
                           const struct series *base, const struct series *candidate)
{
    bool is_comparable = check_comparable(verdict, base, candidate);
    if (!candidate)
        return;
    differences_collect(verdict->differences, &base->config, &candidate->config);
    if (!is_comparable)
        return;
    warning_counts_add_series(comparison->result->warnings, &verdict->config, base);
    warning_counts_add_series(comparison->result->warnings, &verdict->config, candidate);
    verdict->sample_count = MIN(base->success_count, candidate->success_count);
    bool is_fixed_work = is_present(candidate->config.mode.rounds);
    const struct measurements *first_fork = series_get_fork(candidate, 0);
    if (verdict->sample_count >= 2) {
        add_metric_verdicts(comparison, verdict, base, candidate);
    } else if (!is_fixed_work || !is_true(first_fork->deterministic)) {
        verdict->prevents_pass = true;
        verdict->skip_reason = g_strdup_printf(
            "the %s has one successful fork, which shows no noise; run it with --forks 5",
            SIDE_NAMES[base->success_count < 2 ? SIDE_BASE : SIDE_CANDIDATE]);
    }
    if (candidate->checksums.count > 1)
        verdict->failure = g_strdup("the candidate's forks differ in their checksums");
    if (is_fixed_work)
        cell_verdict_compare_fixed_work(verdict, series_get_fork(base, 0), first_fork,
                                        comparison->threshold);
}

static char *describe_lack_of_match(const struct series_match *match, enum side side)
{
    if (match->kind == MATCH_NONE)
        return g_strdup("new in the candidate");
    if (match->kind == MATCH_SURPLUS)
        return g_strdup_printf("only the %s has it on this page size", SIDE_NAMES[side]);
    g_autofree char *name = name_format_full(&match->counterpart->config);
    return g_strdup_printf("ambiguous: it is like the %s's %s, but that is not the only way to "
                           "match them; choose one cell on each side with --cell",
                           SIDE_NAMES[side == SIDE_BASE ? SIDE_CANDIDATE : SIDE_BASE], name);
}

static void add_cell_verdict(const struct file_comparison *comparison,
                             const struct series_match *match, enum side side)
{
    const struct series *series = match->series;
    struct cell_verdict *verdict = gate_result_add_cell(comparison->result, &series->config);
    verdict->has_page_variants = series->next_page_variant != NULL;
    if (side == SIDE_BASE && (match->kind == MATCH_FOUND || match->kind == MATCH_NONE)) {
        compare_series(comparison, verdict, series, match->counterpart);
    } else if (side == SIDE_CANDIDATE && series->failure_count && !is_unsupported(series)) {
        verdict->failure = describe_first_failure(series, side);
    } else {
        verdict->skip_reason = describe_lack_of_match(match, side);
        verdict->prevents_pass = side == SIDE_BASE && match->kind == MATCH_AMBIGUOUS;
    }
}

static bool fail_no_common_cell(const ComparedFile *base, const ComparedFile *candidate,
                                GError **error)
{
    g_autofree char *base_name = name_format_full(&get_match(base, 0)->series->config);
    g_autofree char *candidate_name = name_format_full(&get_match(candidate, 0)->series->config);
    return fail_usage(error,
                      "no cell in common: %s starts with %s, and %s with %s; run both with the "
                      "same collectors, workloads, parameters, threads and rates",
                      base->path, base_name, candidate->path, candidate_name);
}

static bool count_common_cells(const ComparedFile *base, const ComparedFile *candidate,
                               unsigned *common_count, GError **error)
{
    for (unsigned i = 0; i < base->matches->len; i++) {
        const struct series_match *match = get_match(base, i);
        if (!match->counterpart)
            continue;
        g_autofree char *difference = config_describe_difference(
            &match->counterpart->config, &match->series->config, KEY_MACHINE_KIND);
        if (difference)
            return fail_usage(error,
                              "%s is from another kind of machine than %s: its %s; compare the two "
                              "executables instead",
                              candidate->path, base->path, difference);
        ++*common_count;
    }
    return *common_count > 0 || fail_no_common_cell(base, candidate, error);
}

GateResult *compare_files(const char *base_path, const char *candidate_path,
                          struct string_list cell_patterns, double threshold, GError **error)
{
    g_auto(ComparedFile) base = {base_path, cell_patterns, results_new(), NULL};
    g_auto(ComparedFile) candidate = {candidate_path, cell_patterns, results_new(), NULL};
    if (!load_file(&base, error) || !load_file(&candidate, error))
        return NULL;
    series_matches_find((GArray *[]){base.matches, candidate.matches});
    unsigned common_count = 0;
    if (!count_common_cells(&base, &candidate, &common_count, error))
        return NULL;
    struct file_comparison comparison = {gate_result_new("forks"), threshold,
                                         FALSE_ALARM_RATE / (common_count * METRICS_PER_CELL)};
    for (unsigned i = 0; i < base.matches->len; i++)
        add_cell_verdict(&comparison, get_match(&base, i), SIDE_BASE);
    for (unsigned i = 0; i < candidate.matches->len; i++)
        if (get_match(&candidate, i)->kind != MATCH_FOUND)
            add_cell_verdict(&comparison, get_match(&candidate, i), SIDE_CANDIDATE);
    return comparison.result;
}
