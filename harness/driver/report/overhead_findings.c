#include "report/overhead_findings.h"

#include "report/eligibility.h"
#include "report/figures.h"
#include "report/formatters.h"
#include "report/titles.h"
#include "util/strings.h"

enum { MAX_LISTED_ITEMS = 8, MAX_SUITES = 4 };

/* The least and the greatest of some collectors' bounds. The series are NULL while it is empty. */
struct bound_range {
    const struct series *min_series, *max_series;
    double min_bound, max_bound;
};

static void extend_range(struct bound_range *range, const struct series *series, double bound)
{
    if (isnan(bound))
        return;
    if (!range->min_series || bound < range->min_bound) {
        range->min_series = series;
        range->min_bound = bound;
    }
    if (!range->max_series || bound > range->max_bound) {
        range->max_series = series;
        range->max_bound = bound;
    }
}

/* Adds "1.05x (serial) to 1.40x (zgc) at 3x" to `phrases`, unless the range is empty. */
static void add_range_phrase(GPtrArray *phrases, const struct bound_range *range, const char *heap)
{
    if (!range->min_series)
        return;
    struct text min_text = format_min_ratio(range->min_bound);
    struct text max_text = format_min_ratio(range->max_bound);
    if (g_str_equal(min_text.text, max_text.text))
        strings_add_printf(phrases, "%s at a heap of %s", min_text.text, heap);
    else
        strings_add_printf(phrases, "%s (%s) to %s (%s) at a heap of %s", min_text.text,
                           series_format_label(range->min_series).text, max_text.text,
                           series_format_label(range->max_series).text, heap);
}

/* `phrases` are by ascending heap. */
static void add_range_finding(GPtrArray *findings, enum cost_kind kind, const GPtrArray *phrases)
{
    bool has_several = phrases->len > 1;
    if (phrases->len)
        strings_add_printf(findings, "Overhead in %s is at least %s%s%s.",
                           cost_kind_get_title(kind), (const char *)phrases->pdata[0],
                           has_several ? ", and " : "",
                           has_several ? (const char *)phrases->pdata[phrases->len - 1] : "");
}

void overhead_add_workload_finding(GPtrArray *findings, const GroupSelection *selection)
{
    g_autoptr(GPtrArray) phrases = strings_new();
    for (unsigned heap_index = 0; heap_index < selection->closed_loop_groups->len; heap_index++) {
        const GPtrArray *group = selection->closed_loop_groups->pdata[heap_index];
        struct bound_range range = {0};
        for (unsigned i = 0; i < group->len; i++)
            if (series_is_rankable(group->pdata[i]))
                extend_range(&range, group->pdata[i],
                             series_estimate_overhead(group->pdata[i], COST_WALL).bound);
        add_range_phrase(phrases, &range,
                         format_heap_and_load(comparison_group_get_config(group)).text);
    }
    if (phrases->len > 1)
        add_range_finding(findings, COST_WALL, phrases);
}

static void add_suite_finding(GPtrArray *findings, const Suite *suite, enum cost_kind kind)
{
    g_autoptr(GPtrArray) phrases = strings_new();
    for (unsigned heap_index = 0; heap_index < suite->heap_count; heap_index++) {
        struct bound_range range = {0};
        for (unsigned i = 0; i < suite->rows->len; i++) {
            const struct suite_row *row = &g_array_index(suite->rows, struct suite_row, i);
            extend_range(&range, row->series, row->points[heap_index].overheads[kind].bound);
        }
        add_range_phrase(phrases, &range,
                         text_printf("%gx", suite->heap_multiples[heap_index]).text);
    }
    add_range_finding(findings, kind, phrases);
}

static bool has_any_mean(const Suite *suite, enum cost_kind kind)
{
    for (unsigned i = 0; i < suite->rows->len; i++)
        for (unsigned heap_index = 0; heap_index < suite->heap_count; heap_index++)
            if (!g_array_index(suite->rows, struct suite_row, i)
                     .points[heap_index]
                     .missing_counts[kind])
                return true;
    return false;
}

/* `last_kind` is the last cost that the table has. */
static void add_missing_mean_finding(GPtrArray *findings, const Suite *suite,
                                     enum cost_kind last_kind)
{
    g_autoptr(GPtrArray) items = strings_new();
    for (unsigned i = 0; i < suite->rows->len; i++) {
        const struct suite_row *row = &g_array_index(suite->rows, struct suite_row, i);
        for (unsigned heap_index = 0; heap_index < suite->heap_count; heap_index++) {
            const struct suite_point *point = &row->points[heap_index];
            enum cost_kind kind = point->missing_counts[COST_WALL] ? COST_WALL : last_kind;
            unsigned count = point->missing_counts[kind];
            if (count)
                strings_add_printf(items, "%s at %gx (%s%s)", series_format_label(row->series).text,
                                   suite->heap_multiples[heap_index],
                                   point->first_missing[kind]->workload,
                                   count > 1 ? text_printf(" and %u more", count - 1).text : "");
        }
    }
    g_autofree char *list = format_enumeration(items, MAX_LISTED_ITEMS);
    if (items->len)
        strings_add_printf(
            findings, "A mean needs a usable result for every workload, so there is none for %s.",
            list);
}

static char *format_workload_names(const GPtrArray *workloads, bool needs_parameters)
{
    g_autoptr(GPtrArray) names = strings_new();
    for (unsigned i = 0; i < workloads->len; i++) {
        const struct trial_config *config = workload_group_get_config(workloads->pdata[i]);
        g_ptr_array_add(names, needs_parameters ? format_workload_group_title(config)
                                                : g_strdup(config->workload));
    }
    return format_enumeration(names, MAX_LISTED_ITEMS);
}

static void write_suite_findings(Document *document, const Suite *suite, enum cost_kind last_kind)
{
    g_autoptr(GPtrArray) findings = strings_new();
    for (enum cost_kind kind = 0; kind <= last_kind; kind++)
        add_suite_finding(findings, suite, kind);
    add_missing_mean_finding(findings, suite, last_kind);
    g_autofree char *omitted_names =
        format_workload_names(suite->omitted_workloads, suite->has_repeated_names);
    if (suite->omitted_workloads->len)
        strings_add_printf(findings, "Left out, with too few collectors or heaps: %s.",
                           omitted_names);
    if (suite->is_truncated)
        strings_add_printf(findings, "Only the first %d configurations and %d heaps are shown.",
                           MAX_DISPLAYED_SERIES, MAX_SUITE_HEAPS);
    document_add_list(document, findings);
}

static void write_suite_table(Document *document, const Suite *suite, enum cost_kind last_kind)
{
    Table *table = table_new(&(struct table_column){"collector", ALIGN_LEFT}, 1);
    for (enum cost_kind kind = 0; kind <= last_kind; kind++)
        for (unsigned i = 0; i < suite->heap_count; i++)
            table_add_column(
                table,
                text_printf("%s\nat %gx", cost_kind_get_title(kind), suite->heap_multiples[i]).text,
                ALIGN_RIGHT);
    for (unsigned row_index = 0; row_index < suite->rows->len; row_index++) {
        const struct suite_row *row = &g_array_index(suite->rows, struct suite_row, row_index);
        table_add_entry(table, series_format_label(row->series).text);
        for (enum cost_kind kind = 0; kind <= last_kind; kind++)
            for (unsigned i = 0; i < suite->heap_count; i++)
                table_add_entry(table, format_overhead(row->points[i].overheads[kind]).text);
    }
    document_add_table(document, table);
}

static void write_suite(Page *page, const Suite *suite, bool names_machine)
{
    const struct trial_config *config = workload_group_get_config(suite->workloads->pdata[0]);
    enum cost_kind last_kind = has_any_mean(suite, COST_CPU) ? COST_CPU : COST_WALL;
    g_autofree char *names = format_workload_names(suite->workloads, suite->has_repeated_names);
    document_add_heading(
        page->document, 3, "Lower-bound overhead over %u workloads%s%s%s", suite->workloads->len,
        get_instrument_suffix(config), names_machine ? ", on " : "",
        names_machine ? get_string_or(config->machine.cpu_model, "an unknown CPU") : "");
    document_add_paragraph(page->document,
                           "The cost relative to a run with free memory management, as the "
                           "geometric mean over %s.",
                           names);
    write_suite_findings(page->document, suite, last_kind);
    if (!has_any_mean(suite, COST_WALL))
        return;
    write_suite_table(page->document, suite, last_kind);
    for (enum cost_kind kind = 0; kind <= last_kind && page_has_plot_output(page); kind++)
        figures_add_suite_overhead(page, suite, kind);
}

void overhead_write_suites(Page *page, const Results *results)
{
    g_autoptr(GPtrArray) suites = suites_collect(results);
    for (unsigned i = 0; i < MIN(suites->len, MAX_SUITES); i++)
        write_suite(page, suites->pdata[i], suites->len > 1);
    if (suites->len > MAX_SUITES)
        document_add_paragraph(page->document, "That is the first %d of %u machines.", MAX_SUITES,
                               suites->len);
}
