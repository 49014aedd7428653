#include "gate/verdict.h"

#include "results/differences.h"
#include "util/strings.h"

const char *const VERDICT_NAMES[] = {[VERDICT_INCONCLUSIVE] = "inconclusive",
                                     [VERDICT_UNCHANGED] = "unchanged",
                                     [VERDICT_IMPROVED] = "improved",
                                     [VERDICT_REGRESSED] = "regressed"};
const char *const OUTCOME_NAMES[] = {
    [OUTCOME_PASS] = "pass", [OUTCOME_NO_VERDICT] = "no verdict", [OUTCOME_FAIL] = "fail"};
const char *const SIDE_NAMES[SIDE_COUNT] = {"base", "candidate"};

/* They repeat exactly in a deterministic trial. */
static const struct metric EXACT_METRICS[] = {
    {"bytes allocated", .ref = MEASUREMENT(allocated_bytes)},
    {"bytes moved", .ref = MEASUREMENT(moved_bytes)},
    {"objects marked", .ref = MEASUREMENT_ENTRY(counters, "marked_objects")},
    {"young collections", .ref = MEASUREMENT(collections.young)},
    {"full collections", .ref = MEASUREMENT(collections.full)},
};

static void free_cell_verdict(void *data)
{
    struct cell_verdict *cell = data;
    g_array_unref(cell->metrics);
    g_array_unref(cell->differences);
    g_free(cell->failure);
    g_free(cell->skip_reason);
    g_free(cell);
}

GateResult *gate_result_new(const char *sample_name)
{
    GateResult *result = g_new(GateResult, 1);
    *result = (GateResult){.cells = g_ptr_array_new_with_free_func(free_cell_verdict),
                           .sample_name = sample_name,
                           .warnings = warning_counts_new()};
    return result;
}

void gate_result_free(GateResult *result)
{
    g_ptr_array_unref(result->cells);
    warning_counts_free(result->warnings);
    g_free(result);
}

struct cell_verdict *gate_result_add_cell(GateResult *result, const struct trial_config *config)
{
    struct cell_verdict *cell = g_new(struct cell_verdict, 1);
    *cell =
        (struct cell_verdict){.config = *config,
                              .metrics = g_array_new(false, false, sizeof(struct metric_verdict)),
                              .differences = differences_new()};
    g_ptr_array_add(result->cells, cell);
    return cell;
}

enum outcome gate_result_get_outcome(const GateResult *result, bool strict)
{
    bool has_passing_cell = false;
    bool is_pass_prevented = false;
    for (unsigned i = 0; i < result->cells->len; i++) {
        const struct cell_verdict *cell = result->cells->pdata[i];
        enum outcome outcome =
            cell->is_accepted ? OUTCOME_PASS : cell_verdict_get_outcome(cell, strict);
        if (outcome == OUTCOME_FAIL)
            return OUTCOME_FAIL;
        has_passing_cell = has_passing_cell || outcome == OUTCOME_PASS;
        is_pass_prevented = is_pass_prevented || (cell->prevents_pass && !cell->is_accepted);
    }
    return has_passing_cell && !is_pass_prevented ? OUTCOME_PASS : OUTCOME_NO_VERDICT;
}

bool metric_verdict_is_increase_from_zero(const struct metric_verdict *result)
{
    return result->base == 0 && result->candidate > 0 && result->change.value > 0;
}

struct interval convert_change_to_loss(const struct metric *metric, struct interval change)
{
    return metric->higher_is_better ? (struct interval){-change.value, -change.high, -change.low}
                                    : change;
}

enum verdict classify_change(const struct metric *metric, struct interval change, double threshold)
{
    struct interval loss = convert_change_to_loss(metric, change);
    double limit = log1p(threshold);
    if (loss.low > limit)
        return VERDICT_REGRESSED;
    if (loss.high < -limit)
        return VERDICT_IMPROVED;
    return loss.low >= -limit && loss.high <= limit ? VERDICT_UNCHANGED : VERDICT_INCONCLUSIVE;
}

char *describe_work_mismatch(const struct trial_config *base, const struct trial_config *candidate)
{
    g_autofree char *difference =
        config_describe_difference(candidate, base, KEY_VERSION | KEY_PARAMS | KEY_RATE);
    return difference ? g_strconcat("the candidate's ", difference, NULL) : NULL;
}

void cell_verdict_compare_fixed_work(struct cell_verdict *cell, const struct measurements *base,
                                     const struct measurements *candidate, double threshold)
{
    bool checksums_differ = g_strcmp0(base->checksum, candidate->checksum) != 0;
    cell->has_same_checksum = base->checksum && !checksums_differ;
    if (checksums_differ && !cell->failure)
        cell->failure = g_strdup_printf("its checksum is %s, and the base's %s",
                                        get_string_or(candidate->checksum, "missing"),
                                        get_string_or(base->checksum, "missing"));
    for (size_t i = 0; is_true(candidate->deterministic) && i < G_N_ELEMENTS(EXACT_METRICS); i++) {
        const struct metric *metric = &EXACT_METRICS[i];
        struct metric_verdict result = {metric, measurement_get_value(base, metric->ref),
                                        measurement_get_value(candidate, metric->ref),
                                        .is_exact = true};
        if (!(result.base + result.candidate > 0))
            continue;
        double change = log(result.candidate / result.base);
        result.change = (struct interval){change, change, change};
        result.verdict = classify_change(metric, result.change, threshold);
        g_array_append_val(cell->metrics, result);
    }
}

unsigned cell_verdict_count_metrics(const struct cell_verdict *cell, enum verdict verdict)
{
    unsigned count = 0;
    for (unsigned i = 0; i < cell->metrics->len; i++)
        count += g_array_index(cell->metrics, struct metric_verdict, i).verdict == verdict;
    return count;
}

enum outcome cell_verdict_get_outcome(const struct cell_verdict *cell, bool strict)
{
    if (cell->failure || cell_verdict_count_metrics(cell, VERDICT_REGRESSED) ||
        (strict && cell_verdict_count_metrics(cell, VERDICT_INCONCLUSIVE)))
        return OUTCOME_FAIL;
    return cell->skip_reason ? OUTCOME_NO_VERDICT : OUTCOME_PASS;
}
