#include "report/verdicts.h"

#include "report/formatters.h"
#include "results/differences.h"
#include "results/names.h"
#include "util/strings.h"

static struct text format_change(const struct metric_verdict *result)
{
    return format_relative_change(
        metric_verdict_is_increase_from_zero(result) ? INFINITY : result->change.value);
}

static struct text format_change_interval(const struct metric_verdict *result)
{
    if (result->is_exact)
        return text_printf("exact");
    if (isnan(result->change.low))
        return NO_TEXT;
    bool has_known_sign = result->change.low > 0 || result->change.high < 0;
    if (metric_verdict_is_increase_from_zero(result) || is_ratio_unbounded(result->change.low) ||
        (!has_known_sign && is_ratio_unbounded(result->change.high - result->change.low)))
        return text_printf(UNBOUNDED);
    return text_printf("%s to %s", format_relative_change(result->change.low).text,
                       format_relative_change(result->change.high).text);
}

static struct text format_verdict(const struct cell_verdict *cell,
                                  const struct metric_verdict *result)
{
    const char *name = VERDICT_NAMES[result->verdict];
    if (result->verdict == VERDICT_REGRESSED)
        return text_printf("%s%s", name, cell->is_accepted ? ", accepted" : "");
    if (result->verdict != VERDICT_INCONCLUSIVE)
        return text_printf("%s", name);
    bool higher_is_better = result->metric->higher_is_better;
    double max_loss = convert_change_to_loss(result->metric, result->change).high;
    if (isnan(max_loss) || is_ratio_unbounded(max_loss))
        return text_printf("%s: could miss any change", name);
    if (max_loss <= 0) {
        double best_change = higher_is_better ? result->change.high : result->change.low;
        return text_printf("%s: no worse, and could miss %s", name,
                           format_relative_change(best_change).text);
    }
    return text_printf("%s: could miss %s", name,
                       format_relative_change(higher_is_better ? -max_loss : max_loss).text);
}

/* The first metric always has a row, and the others unless they are unchanged. */
static void add_metric_rows(Table *table, const struct cell_verdict *cell, const char *cell_name)
{
    for (unsigned i = 0; i < cell->metrics->len; i++) {
        const struct metric_verdict *result =
            &g_array_index(cell->metrics, struct metric_verdict, i);
        if (i > 0 && result->verdict == VERDICT_UNCHANGED)
            continue;
        table_add_entry(table, cell_name);
        table_add_entry(table, result->metric->name);
        table_add_entry(table, metric_format_value(result->metric, result->base).text);
        table_add_entry(table, metric_format_value(result->metric, result->candidate).text);
        table_add_entry(table, format_change(result).text);
        table_add_entry(table, format_change_interval(result).text);
        table_add_entry(table,
                        (result->is_exact ? NO_TEXT : text_printf("%u", cell->sample_count)).text);
        table_add_entry(table, format_verdict(cell, result).text);
    }
}

static void add_cell_notes(GPtrArray *notes, const struct cell_verdict *cell, const char *cell_name,
                           bool strict)
{
    const char *prefix = cell->is_accepted ? "ACCEPTED" : "FAILS";
    if (cell->failure)
        strings_add_printf(notes, "%s %s: %s", prefix, cell_name, cell->failure);
    for (unsigned i = 0; i < cell->metrics->len; i++) {
        const struct metric_verdict *result =
            &g_array_index(cell->metrics, struct metric_verdict, i);
        if (result->verdict == VERDICT_REGRESSED ||
            (strict && result->verdict == VERDICT_INCONCLUSIVE))
            strings_add_printf(notes, "%s %s: %s %s, %s", prefix, cell_name, result->metric->name,
                               VERDICT_NAMES[result->verdict], format_change(result).text);
    }
    if (cell->skip_reason)
        strings_add_printf(notes, "not judged %s: %s", cell_name, cell->skip_reason);
}

/* A note for each distinct set of differences, because many cells usually share one. */
static void add_difference_notes(GPtrArray *notes, const GPtrArray *cell_verdicts,
                                 const GPtrArray *cell_names)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) groups_by_text =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) texts = strings_new(); /* one for each group */
    for (unsigned i = 0; i < cell_verdicts->len; i++) {
        const struct cell_verdict *cell = cell_verdicts->pdata[i];
        if (cell->differences->len == 0)
            continue;
        g_autofree char *text = differences_format(cell->differences);
        g_ptr_array_add(find_or_add_group(groups, groups_by_text, g_strdup(text)),
                        cell_names->pdata[i]);
        if (texts->len < groups->len)
            g_ptr_array_add(texts, g_steal_pointer(&text));
    }
    for (unsigned i = 0; i < groups->len; i++) {
        g_autofree char *names = strings_join_abridged(groups->pdata[i]);
        strings_add_printf(notes, "the sides differ in %s: %s", names, (char *)texts->pdata[i]);
    }
}

char *verdicts_explain_no_verdict(const GateResult *result)
{
    unsigned count = 0;
    for (unsigned i = 0; i < result->cells->len; i++) {
        const struct cell_verdict *cell = result->cells->pdata[i];
        count += cell->prevents_pass && !cell->is_accepted;
    }
    if (count == 0)
        return g_strdup("no cell could be judged, for the reasons listed; if that is intended, "
                        "--accept the cells");
    if (!result->needed_pair_count)
        return g_strdup_printf("%u cell%s could not be judged, for the reasons listed", count,
                               get_plural_suffix(count));
    return g_strdup_printf(
        "%u cell%s had too few pairs; a verdict needs about --budget %us, or else --forks %u",
        count, get_plural_suffix(count), result->needed_budget_s, result->needed_pair_count);
}

static void write_counts(Document *document, const GateResult *result,
                         const struct verdict_terms *terms)
{
    const GPtrArray *cell_verdicts = result->cells;
    unsigned counts[G_N_ELEMENTS(VERDICT_NAMES)] = {0};
    unsigned same_checksum_count = 0;
    for (unsigned i = 0; i < cell_verdicts->len; i++) {
        const struct cell_verdict *cell = cell_verdicts->pdata[i];
        same_checksum_count += cell->has_same_checksum;
        for (enum verdict verdict = 0; verdict < G_N_ELEMENTS(counts); verdict++)
            counts[verdict] += cell_verdict_count_metrics(cell, verdict);
    }
    g_autoptr(GString) count_list = g_string_new(NULL);
    for (size_t verdict = G_N_ELEMENTS(counts); verdict-- > 0;)
        if (counts[verdict])
            text_append_item(count_list, ", ",
                             text_printf("%u %s", counts[verdict], VERDICT_NAMES[verdict]).text);
    struct text checksum_sentence =
        same_checksum_count ? text_printf(" The checksum is the same in %u.", same_checksum_count)
                            : NO_TEXT;
    document_add_paragraph(document,
                           "Figures of %u cell%s, against a threshold of %g%%: %s.%s Beyond each "
                           "cell's first, unchanged ones have no row.",
                           cell_verdicts->len, get_plural_suffix(cell_verdicts->len),
                           100 * terms->threshold, count_list->len ? count_list->str : "none",
                           checksum_sentence.text);
    if (counts[VERDICT_INCONCLUSIVE] && !terms->strict)
        document_add_paragraph(
            document,
            "Notice: an inconclusive figure does not fail the gate, though it may have changed by "
            "as much as its row says. More %s narrow that, and --strict makes it fail.",
            result->sample_name);
}

static GPtrArray *format_cell_names(const GPtrArray *cell_verdicts)
{
    g_autoptr(GPtrArray) configs = g_ptr_array_new();
    for (unsigned i = 0; i < cell_verdicts->len; i++)
        g_ptr_array_add(configs, &((struct cell_verdict *)cell_verdicts->pdata[i])->config);
    g_autoptr(GPtrArray) short_names = names_format_short(configs);
    GPtrArray *names = strings_new();
    for (unsigned i = 0; i < cell_verdicts->len; i++) {
        const struct cell_verdict *cell = cell_verdicts->pdata[i];
        g_ptr_array_add(names, name_add_page_size(short_names->pdata[i], &cell->config,
                                                  cell->has_page_variants));
    }
    return names;
}

void verdicts_write(Document *document, const GateResult *result, const struct verdict_terms *terms)
{
    static const char *const PREDICATES[] = {[OUTCOME_PASS] = "passes",
                                             [OUTCOME_NO_VERDICT] = "has no verdict",
                                             [OUTCOME_FAIL] = "fails"};
    const GPtrArray *cell_verdicts = result->cells;
    g_autoptr(GPtrArray) names = format_cell_names(cell_verdicts);
    const struct table_column columns[] = {
        {"cell", ALIGN_LEFT},
        {"figure", ALIGN_LEFT},
        {"base", ALIGN_RIGHT},
        {"candidate", ALIGN_RIGHT},
        {"change", ALIGN_RIGHT},
        {"interval", ALIGN_RIGHT},
        {result->sample_name, ALIGN_RIGHT},
        {"verdict", ALIGN_LEFT},
    };
    g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
    g_autoptr(GPtrArray) notes = strings_new();
    for (unsigned i = 0; i < cell_verdicts->len; i++) {
        add_metric_rows(table, cell_verdicts->pdata[i], names->pdata[i]);
        add_cell_notes(notes, cell_verdicts->pdata[i], names->pdata[i], terms->strict);
    }
    add_difference_notes(notes, cell_verdicts, names);
    g_ptr_array_extend_and_steal(notes, warning_counts_describe(result->warnings));
    enum outcome outcome = gate_result_get_outcome(result, terms->strict);
    document_add_heading(document, 3, "The performance gate %s", PREDICATES[outcome]);
    if (outcome == OUTCOME_NO_VERDICT) {
        g_autofree char *explanation = verdicts_explain_no_verdict(result);
        document_add_paragraph(document, "This is not a pass: %s.", explanation);
    }
    if (table_get_row_count(table))
        document_add_table(document, g_steal_pointer(&table));
    document_add_list(document, notes);
    write_counts(document, result, terms);
}
