/* The output of `gclab compare --format json`, as docs/gate.md describes it. */
#include "report/verdicts.h"

#include "results/differences.h"
#include "results/names.h"

#include <jansson.h>

/* json_real() returns NULL for NAN and infinity, which json_pack() writes as null under "o?". */
static json_t *encode_change(const struct metric_verdict *figure, double log_ratio)
{
    return metric_verdict_is_increase_from_zero(figure) ? NULL : json_real(expm1(log_ratio));
}

static json_t *encode_figures(const struct cell_verdict *cell)
{
    json_t *figures = json_array();
    for (unsigned i = 0; i < cell->metrics->len; i++) {
        const struct metric_verdict *figure =
            &g_array_index(cell->metrics, struct metric_verdict, i);
        // clang-format off
        json_array_append_new(figures, json_pack("{ss ss so? so? so? so? so? sb ss}",
            "name", figure->metric->name,
            "unit", metric_get_unit_name(figure->metric).text,
            "base", json_real(figure->base),
            "candidate", json_real(figure->candidate),
            "change", encode_change(figure, figure->change.value),
            "change_low", encode_change(figure, figure->change.low),
            "change_high", encode_change(figure, figure->change.high),
            "exact", figure->is_exact,
            "verdict", VERDICT_NAMES[figure->verdict]));
        // clang-format on
    }
    return figures;
}

static json_t *encode_differences(const GArray *differences)
{
    json_t *array = json_array();
    for (unsigned i = 0; i < differences->len; i++) {
        const struct setting_difference *each =
            &g_array_index(differences, struct setting_difference, i);
        json_array_append_new(array, json_pack("{ss ss ss}", "setting", each->setting, "base",
                                               each->before, "candidate", each->after));
    }
    return array;
}

/* A message may quote a process's standard error, and Jansson rejects invalid UTF-8. */
static json_t *encode_text(const char *text)
{
    g_autofree char *valid_text = text ? g_utf8_make_valid(text, -1) : NULL;
    return json_string(valid_text);
}

static json_t *encode_cell(const struct cell_verdict *cell, bool strict)
{
    g_autofree char *name = name_format_full(&cell->config);
    g_autofree char *page_name = name_add_page_size(name, &cell->config, cell->has_page_variants);
    // clang-format off
    return json_pack("{so ss sb so? so? si so so}",
        "cell", encode_text(page_name),
        "outcome", OUTCOME_NAMES[cell_verdict_get_outcome(cell, strict)],
        "accepted", cell->is_accepted,
        "failure", encode_text(cell->failure),
        "not_judged", encode_text(cell->skip_reason),
        "samples", (int)cell->sample_count,
        "differences", encode_differences(cell->differences),
        "figures", encode_figures(cell));
    // clang-format on
}

char *verdicts_format_json(const GateResult *result, const struct verdict_terms *terms)
{
    json_t *cells = json_array();
    for (unsigned i = 0; i < result->cells->len; i++)
        json_array_append_new(cells, encode_cell(result->cells->pdata[i], terms->strict));
    json_t *warnings = json_array();
    g_autoptr(GPtrArray) sentences = warning_counts_describe(result->warnings);
    for (unsigned i = 0; i < sentences->len; i++)
        json_array_append_new(warnings, encode_text(sentences->pdata[i]));
    // clang-format off
    json_auto_t *json = json_pack("{ss sf sb so? so? so so}",
        "outcome", OUTCOME_NAMES[gate_result_get_outcome(result, terms->strict)],
        "threshold", terms->threshold,
        "strict", terms->strict,
        "needed_pairs", result->needed_pair_count ? json_integer(result->needed_pair_count) : NULL,
        "needed_budget_s", result->needed_budget_s ? json_integer(result->needed_budget_s) : NULL,
        "warnings", warnings,
        "cells", cells);
    // clang-format on
    g_autofree char *text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    return g_strconcat(text, "\n", NULL);
}
