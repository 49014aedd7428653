#include "report/advice.h"

#include "report/eligibility.h"
#include "report/selection.h"
#include "results/metrics.h"
#include "results/steadiness.h"

static bool is_qualified(const struct candidate *candidate)
{
    return candidate->assessment.verdict == LIMIT_MET;
}

/* Equal for the series of one deployable configuration, at any load and length of trial. */
static char *make_configuration_key(const struct series *series)
{
    return config_make_key(&series->config, KEY_HEAP | KEY_COLLECTOR | KEY_BUILD | KEY_FLAGS);
}

static int compare_with_nan_last(double a, double b)
{
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

/* Negative if `a` is better. All collectors are measured at the same rates, so the capacity decides
 * between those that sustain the same one. */
static int compare_objectives(const struct candidate *a, const struct candidate *b,
                              enum criterion objective)
{
    double a_value = candidate_get_value(a, objective);
    double b_value = candidate_get_value(b, objective);
    if (objective != CRITERION_THROUGHPUT)
        return compare_with_nan_last(a_value, b_value);
    int order = compare_with_nan_last(-a_value, -b_value);
    return order ? order : compare_with_nan_last(-a->capacity.value, -b->capacity.value);
}

static bool has_defect(const struct candidate *candidate, enum criterion criterion)
{
    return candidate->assessment.criteria[criterion].defect != UNDECIDED_NONE;
}

static int compare_candidates(const void *left, const void *right, void *advice)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    enum criterion objective = ((const Advice *)advice)->objective;
    int orders[] = {
        is_qualified(b) - is_qualified(a),
        compare_with_nan_last(a->assessment.max_limit_ratio, b->assessment.max_limit_ratio),
        has_defect(a, objective) - has_defect(b, objective),
        compare_objectives(a, b, objective),
        compare_with_nan_last(-a->capacity.value, -b->capacity.value),
        compare_with_nan_last(candidate_get_value(a, CRITERION_LATENCY),
                              candidate_get_value(b, CRITERION_LATENCY)),
        compare_with_nan_last(candidate_get_value(a, CRITERION_MEMORY),
                              candidate_get_value(b, CRITERION_MEMORY)),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static struct candidate make_candidate(const Advice *advice, const struct series *series,
                                       GHashTable *closed_loops_by_key)
{
    struct candidate candidate = {.series = series,
                                  .assessment = limits_assess_series(&advice->limits, series),
                                  .capacity = {NAN, NAN, NAN}};
    if (!series_is_open_loop(series))
        return candidate;
    g_autofree char *key = make_configuration_key(series);
    candidate.capacity_series = g_hash_table_lookup(closed_loops_by_key, key);
    if (candidate.capacity_series)
        candidate.capacity =
            estimate_get_positive_interval(series_estimate_throughput(candidate.capacity_series));
    return candidate;
}

static GArray *rank_candidates(const Advice *advice, const GPtrArray *series_list)
{
    g_autoptr(GHashTable) closed_loops_by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) closed_loops = g_ptr_array_new();
    g_autoptr(GPtrArray) open_loops = g_ptr_array_new();
    for (unsigned i = 0; i < series_list->len; i++) {
        struct series *series = series_list->pdata[i];
        if (!series_is_rankable(series))
            continue;
        g_ptr_array_add(series_is_open_loop(series) ? open_loops : closed_loops, series);
        if (!series_is_open_loop(series))
            g_hash_table_insert(closed_loops_by_key, make_configuration_key(series), series);
    }
    bool uses_open_loops =
        open_loops->len > 0 &&
        (limits_have(&advice->limits, CRITERION_LATENCY) || closed_loops->len == 0);
    const GPtrArray *ranked = uses_open_loops ? open_loops : closed_loops;
    GArray *candidates = g_array_new(false, false, sizeof(struct candidate));
    for (unsigned i = 0; i < ranked->len; i++) {
        struct candidate candidate = make_candidate(advice, ranked->pdata[i], closed_loops_by_key);
        g_array_append_val(candidates, candidate);
    }
    g_array_sort_with_data(candidates, compare_candidates, (void *)advice);
    return candidates;
}

static bool is_significantly_greater(const struct series *a, const struct series *b,
                                     struct measurement_ref ref)
{
    return a && b && estimate_get_positive_interval(series_estimate_ratio(a, b, ref)).low > 1;
}

/* On the log scale, because the longest hold-up of a fork varies by factors. */
static struct estimate estimate_log_holdup(const struct series *series)
{
    g_autofree double *holdups_ms = g_new(double, series->success_count);
    for (unsigned i = 0; i < series->success_count; i++)
        holdups_ms[i] = fork_get_longest_holdup_ms(series_get_fork(series, i));
    return estimate_log_mean(holdups_ms, series->success_count,
                             metric_get_log_offset(&METRICS[METRIC_PAUSE]));
}

/* Whether the 95% interval of their ratio shows `best` to be better than `other`. A value that is
 * missing, or that a trial was too short to show, is evidence for neither. */
static bool is_significantly_better(const struct candidate *best, const struct candidate *other,
                                    enum criterion objective)
{
    if (has_defect(best, objective) || isnan(candidate_get_value(other, objective)))
        return false;
    if (objective == CRITERION_MEMORY)
        return is_significantly_greater(other->series, best->series, MEASUREMENT(peak_rss_bytes));
    if (objective == CRITERION_PAUSE)
        return estimate_get_interval(estimate_difference(estimate_log_holdup(other->series),
                                                         estimate_log_holdup(best->series)))
                   .low > 0;
    if (!series_is_open_loop(best->series))
        return is_significantly_greater(best->series, other->series, MEASUREMENT(ops_per_s));
    return candidate_get_value(best, objective) > candidate_get_value(other, objective) ||
           is_significantly_greater(best->capacity_series, other->capacity_series,
                                    MEASUREMENT(ops_per_s));
}

/* Each configuration is represented by its best qualified candidate. */
static void find_ties(struct answer *answer, enum criterion objective)
{
    g_autoptr(GHashTable) seen_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < answer->candidates->len; i++) {
        const struct candidate *other = answer_get_candidate(answer, i);
        if (is_qualified(other) &&
            g_hash_table_add(seen_keys, make_configuration_key(other->series)) &&
            other != answer->best && !is_significantly_better(answer->best, other, objective))
            g_ptr_array_add(answer->ties, (void *)other);
    }
}

/* Prefers another collector configuration to another heap, and that to another build or layout. */
static const struct candidate *find_runner_up(const struct answer *answer)
{
    static const unsigned KEY_PARTS[] = {KEY_COLLECTOR, KEY_HEAP, KEY_BUILD | KEY_FLAGS};
    for (size_t part_index = 0; part_index < G_N_ELEMENTS(KEY_PARTS); part_index++) {
        unsigned key_parts = KEY_PARTS[part_index];
        g_autofree char *best_key = config_make_key(&answer->best->series->config, key_parts);
        for (unsigned i = 1; i < answer->candidates->len; i++) {
            const struct candidate *other = answer_get_candidate(answer, i);
            if (!is_qualified(other))
                break;
            g_autofree char *key = config_make_key(&other->series->config, key_parts);
            if (!g_str_equal(key, best_key))
                return other;
        }
    }
    return NULL;
}

static const struct candidate *find_better_undecided(const struct answer *answer,
                                                     enum criterion objective)
{
    for (unsigned i = 1; i < answer->candidates->len; i++) {
        const struct candidate *other = answer_get_candidate(answer, i);
        if (other->assessment.verdict == LIMIT_UNDECIDED &&
            compare_objectives(other, answer->best, objective) < 0)
            return other;
    }
    return NULL;
}

static void choose_best(struct answer *answer, enum criterion objective)
{
    if (answer->candidates->len == 0)
        return;
    const struct candidate *first = answer_get_candidate(answer, 0);
    if (!is_qualified(first)) {
        answer->nearest = first;
        return;
    }
    answer->best = first;
    answer->runner_up = find_runner_up(answer);
    answer->better_undecided = find_better_undecided(answer, objective);
    find_ties(answer, objective);
}

static void add_answer(Advice *advice, const struct workload_group *group, bool is_hotspot)
{
    g_autoptr(GPtrArray) series_list = g_ptr_array_new();
    for (unsigned i = 0; i < group->series->len; i++) {
        struct series *series = group->series->pdata[i];
        enum exclusion exclusion = series_get_exclusion(series);
        if (config_is_hotspot(&series->config) == is_hotspot && exclusion != EXCLUSION_PROBE &&
            exclusion != EXCLUSION_BASELINE)
            g_ptr_array_add(series_list, series);
    }
    if (series_list->len == 0)
        return;
    struct answer *answer = g_new(struct answer, 1);
    *answer = (struct answer){.is_hotspot = is_hotspot,
                              .series = g_ptr_array_ref(series_list),
                              .candidates = rank_candidates(advice, series_list),
                              .ties = g_ptr_array_new()};
    choose_best(answer, advice->objective);
    g_ptr_array_add(advice->answers, answer);
}

static void free_answer(void *data)
{
    struct answer *answer = data;
    g_ptr_array_unref(answer->series);
    g_array_unref(answer->candidates);
    g_ptr_array_unref(answer->ties);
    g_free(answer);
}

Advice *advice_new(const Results *results, const struct advice_limits *limits)
{
    Advice *advice = g_new(Advice, 1);
    *advice = (Advice){.limits = *limits,
                       .objective = limits_choose_objective(limits),
                       .answers = g_ptr_array_new_with_free_func(free_answer)};
    for (unsigned i = 0; i < results->workload_groups->len; i++) {
        add_answer(advice, results->workload_groups->pdata[i], false);
        add_answer(advice, results->workload_groups->pdata[i], true);
    }
    return advice;
}

void advice_free(Advice *advice)
{
    g_ptr_array_unref(advice->answers);
    g_free(advice);
}

bool advice_is_satisfied(const Advice *advice)
{
    for (unsigned i = 0; i < advice->answers->len; i++)
        if (!((const struct answer *)advice->answers->pdata[i])->best)
            return false;
    return advice->answers->len > 0;
}

/* A twin runs without escape analysis so that it allocates what the C workload does. That would
 * only slow a real program. */
struct string_list candidate_list_flags(const struct candidate *candidate)
{
    const struct trial_config *config = &candidate->series->config;
    struct string_list measurement_flags =
        string_list_subtract(STRING_LIST("-XX:-DoEscapeAnalysis"), config->chosen_flags);
    return string_list_subtract(config->flags, measurement_flags);
}
