#include "report/baseline_report.h"

#include "report/collector_style.h"
#include "report/formatters.h"
#include "report/selection.h"
#include "report/titles.h"
#include "results/steadiness.h"
#include "util/strings.h"

#include <inttypes.h>

enum {
    /* Further heaps or workloads continue in another table, so that each fits a page. */
    MAX_RATIO_COLUMNS = 4,
    MAX_LISTED_ITEMS = 6,
    /* Leaves most of a page's plots to the workloads. */
    MAX_BASELINE_PLOTS = 24,
};

/* ---- Titles ---- */

static char *format_metric_title(const Baseline *baseline, const struct ratio_set *set)
{
    const struct trial_config *config = set->config;
    GString *title = g_string_new("Throughput");
    if (config_is_open_loop(config)) {
        /* At one share of capacity, each workload has a rate of its own. */
        struct trial_config load = *config;
        if (is_present(load.basis.rate_share))
            load.rate = ABSENT_INTEGER;
        g_string_printf(title, "%s latency at %s", LATENCY_PERCENTILES[baseline->percentile].title,
                        format_rate_title(&load).text);
    }
    if (config->mode.arrivals == ARRIVALS_POISSON)
        g_string_append(title, ", Poisson,");
    if (is_present(config->mode.rounds))
        g_string_append_printf(title, " in %" PRId64 " rounds", get_integer(config->mode.rounds));
    if (config->mode.perf_events.count)
        g_string_append(title, " with counters");
    if (is_true(config->mode.profiled))
        g_string_append(title, " under perf record");
    g_string_append_printf(title, " relative to %s", baseline->variant->name);
    return g_string_free(title, false);
}

static bool is_overall_set(const struct ratio_set *set)
{
    return set->heap_sets->len > 0;
}

/* "heap 3x", "heap 64m" or "all heaps". */
static struct text format_set_title(const struct ratio_set *set)
{
    if (is_overall_set(set))
        return text_printf("all heaps");
    struct trial_config heap = *set->config;
    if (is_present(heap.basis.heap_multiple))
        heap.heap_bytes = ABSENT_INTEGER;
    return text_printf("heap %s", format_heap_title(&heap).text);
}

/* "3 of 4 workloads". A workload counts once for each heap, and is then called a case. */
static struct text format_coverage(const struct ratio_set *set)
{
    unsigned common_count = g_hash_table_size(set->common_groups);
    unsigned count = set->groups->len;
    return text_printf("%s%u %s%s",
                       common_count < count ? text_printf("%u of ", common_count).text : "", count,
                       is_overall_set(set) ? "case" : "workload", get_plural_suffix(count));
}

/* ---- Tables ---- */

static struct text format_marked_ratio(struct interval ratio, bool is_insufficient)
{
    return text_printf("%s%s", format_ratio_interval(ratio).text,
                       is_insufficient ? INSUFFICIENT_MARK : "");
}

/* What a table with a row for each variant needs to know of its columns. */
struct column_kind {
    char *(*format_title)(const void *column);
    /* A table whose keys are the variants that have an entry. */
    GHashTable *(*get_entries)(const void *column);
    struct text (*format_entry)(const void *entry);
};

static char *format_mean_column_title(const void *set)
{
    return g_strdup_printf("%s\n(%s)", format_set_title(set).text, format_coverage(set).text);
}

static GHashTable *get_means(const void *set)
{
    return ((const struct ratio_set *)set)->means_by_variant;
}

static struct text format_mean(const void *entry)
{
    const struct variant_mean *mean = entry;
    return isnan(mean->mean.value) ? text_printf("incomplete")
                                   : format_marked_ratio(mean->mean, mean->is_insufficient);
}

static char *format_cell_column_title(const void *group)
{
    return g_strdelimit(g_strdup(((const struct ratio_group *)group)->workload_name), "\n", ' ');
}

static GHashTable *get_cells(const void *group)
{
    return ((const struct ratio_group *)group)->cells_by_variant;
}

static struct text format_cell(const void *entry)
{
    const struct cell_ratio *cell = entry;
    return cell->absence_reason ? text_printf("%s", cell->absence_reason)
                                : format_marked_ratio(estimate_get_positive_interval(cell->ratio),
                                                      cell->is_insufficient);
}

static const struct column_kind MEAN_COLUMN = {format_mean_column_title, get_means, format_mean};
static const struct column_kind CELL_COLUMN = {format_cell_column_title, get_cells, format_cell};

static int compare_variants(const void *left, const void *right)
{
    unsigned a = ((const struct variant *)left)->index;
    unsigned b = ((const struct variant *)right)->index;
    return (a > b) - (a < b);
}

static Table *build_table(const struct column_kind *kind, void *const *columns,
                          unsigned column_count)
{
    Table *table = table_new(&(struct table_column){"collector", ALIGN_LEFT}, 1);
    g_autoptr(GList) variants = NULL;
    for (unsigned i = 0; i < column_count; i++) {
        g_autofree char *title = kind->format_title(columns[i]);
        table_add_column(table, title, ALIGN_RIGHT);
        variants = g_list_concat(g_hash_table_get_keys(kind->get_entries(columns[i])), variants);
    }
    variants = g_list_sort(variants, compare_variants);
    for (const GList *link = variants; link; link = link->next) {
        if (link->prev && link->prev->data == link->data)
            continue;
        table_add_entry(table, ((const struct variant *)link->data)->name);
        for (unsigned i = 0; i < column_count; i++) {
            const void *entry = g_hash_table_lookup(kind->get_entries(columns[i]), link->data);
            table_add_entry(table, entry ? kind->format_entry(entry).text : "");
        }
    }
    return table;
}

static void write_tables(Document *document, const struct column_kind *kind,
                         const GPtrArray *columns)
{
    for (unsigned first = 0; first < columns->len; first += MAX_RATIO_COLUMNS) {
        /* Plain text puts no empty line before a table. */
        if (first > 0)
            document_add_paragraph(document, "Continued:");
        document_add_table(document, build_table(kind, columns->pdata + first,
                                                 MIN(columns->len - first, MAX_RATIO_COLUMNS)));
    }
}

/* ---- What the means lack ---- */

/* Counts another item, and returns whether `list` has room for it. */
static bool begin_list_item(GString *list, unsigned *item_count)
{
    if (++*item_count > MAX_LISTED_ITEMS)
        return false;
    g_string_append(list, *item_count > 1 ? ", " : "");
    return true;
}

static void end_list(GString *list, unsigned item_count)
{
    if (item_count > MAX_LISTED_ITEMS)
        g_string_append_printf(list, " and %u more", item_count - MAX_LISTED_ITEMS);
    g_string_append_c(list, '.');
}

static void append_group_name(GString *text, const struct ratio_set *set,
                              const struct ratio_group *group)
{
    g_string_append(text, group->workload_name);
    if (is_overall_set(set))
        g_string_append_printf(text, " at %s", format_set_title(group->heap_set).text);
}

static void add_omission_note(GPtrArray *notes, const struct ratio_set *set)
{
    g_autoptr(GString) list = g_string_new(NULL);
    unsigned item_count = 0;
    for (unsigned i = 0; i < set->groups->len; i++) {
        const struct ratio_group *group = set->groups->pdata[i];
        if (g_hash_table_contains(set->common_groups, group) || !begin_list_item(list, &item_count))
            continue;
        void **variant = set->required_variants->pdata;
        while (!ratio_group_explain_absence(group, *variant))
            variant++;
        append_group_name(list, set, group);
        g_string_append_printf(list, " (%s: %s)", ((const struct variant *)*variant)->name,
                               ratio_group_explain_absence(group, *variant));
    }
    end_list(list, item_count);
    if (item_count)
        strings_add_printf(notes, "At %s, every mean omits %s", format_set_title(set).text,
                           list->str);
}

static void add_incomplete_note(GPtrArray *notes, const struct ratio_set *set,
                                const struct variant *variant)
{
    g_autoptr(GString) list = g_string_new(NULL);
    unsigned item_count = 0;
    for (unsigned i = 0; i < set->groups->len; i++) {
        const struct ratio_group *group = set->groups->pdata[i];
        const char *reason = ratio_group_explain_absence(group, variant);
        if (reason && g_hash_table_contains(set->common_groups, group) &&
            begin_list_item(list, &item_count)) {
            append_group_name(list, set, group);
            g_string_append_printf(list, " (%s)", reason);
        }
    }
    end_list(list, item_count);
    if (item_count)
        strings_add_printf(notes, "At %s, %s has no mean, because it lacks %s",
                           format_set_title(set).text, variant->name, list->str);
}

static void write_notes(Document *document, const GPtrArray *sets)
{
    g_autoptr(GPtrArray) notes = strings_new();
    for (unsigned set_index = 0; set_index < sets->len; set_index++) {
        const struct ratio_set *set = sets->pdata[set_index];
        add_omission_note(notes, set);
        for (unsigned i = 0, note_count = 0; i < set->means->len; i++) {
            const struct variant_mean *mean = set->means->pdata[i];
            if (isnan(mean->mean.value) && note_count++ < MAX_LISTED_ITEMS)
                add_incomplete_note(notes, set, mean->variant);
        }
    }
    document_add_list(document, notes);
}

/* ---- Plots ---- */

/* Latencies differ by orders of magnitude, so their axis is logarithmic and bars start at 1. */
static void choose_ratio_axis(struct axis *axis, const struct ratio_set *set, unsigned row_count)
{
    const double max_error_bar_factor = config_is_open_loop(set->config) ? 3 : 1.3;
    const double label_share = 0.2;
    struct interval values = {.low = 1, .high = 1};
    struct interval bounds = values;
    for (unsigned i = 0; i < row_count; i++) {
        struct interval mean = ((const struct variant_mean *)set->means->pdata[i])->mean;
        values.low = fmin(values.low, mean.value);
        values.high = fmax(values.high, mean.value);
        bounds.low = fmin(bounds.low, mean.low);
        bounds.high = fmax(bounds.high, mean.high);
    }
    axis->error_bar_max = CLAMP(bounds.high, values.high, max_error_bar_factor * values.high);
    axis->is_logarithmic = config_is_open_loop(set->config);
    if (axis->is_logarithmic) {
        axis->min = CLAMP(bounds.low, values.low / max_error_bar_factor, values.low) / 1.2;
        axis->max = axis->error_bar_max * pow(axis->error_bar_max / axis->min, label_share);
    } else {
        axis->min = 0;
        axis->max = axis->error_bar_max * (1 + label_share);
    }
}

static void add_mean_plot(Page *page, const struct ratio_set *set, const char *metric_title)
{
    if (!page_has_plot_output(page) || page_get_plot_count(page) >= MAX_BASELINE_PLOTS ||
        g_hash_table_size(set->common_groups) == 0)
        return;
    unsigned row_count = MIN(set->means->len, MAX_DISPLAYED_SERIES);
    Plot *plot = plot_new("geometric mean (95% interval)", NULL);
    plot->kind = PLOT_ROWS;
    choose_ratio_axis(&plot->x, set, row_count);
    struct dataset *baseline_line =
        plot_add_dataset(plot, NULL, DATASET_LINE, (struct plot_style){.color = "#bbbbbb"});
    dataset_add_point(baseline_line, (struct point){1, -1, NAN, NAN});
    dataset_add_point(baseline_line, (struct point){1, row_count, NAN, NAN});
    double origin = plot->x.is_logarithmic ? 1 : 0;
    for (unsigned row = 0; row < row_count; row++) {
        const struct variant_mean *mean = set->means->pdata[row];
        struct interval ratio = mean->mean;
        axis_add_tick(&plot->y, mean->variant->name, row);
        if (isnan(ratio.value)) {
            plot_add_label(plot, "incomplete", plot->x.min, row);
            continue;
        }
        dataset_add_point(
            plot_add_dataset(plot, NULL, DATASET_HORIZONTAL_BARS,
                             series_get_plot_style(mean->variant->first_series)),
            (struct point){ratio.value, row, fmin(origin, ratio.value), fmax(origin, ratio.value)});
        dataset_add_point(
            plot_add_dataset(plot, NULL, DATASET_HORIZONTAL_ERROR_BARS, GRAY_PLOT_STYLE),
            (struct point){ratio.value, row, ratio.low, ratio.high});
        struct text label =
            format_marked_ratio((struct interval){ratio.value, NAN, NAN}, mean->is_insufficient);
        double label_x = fmax(fmax(ratio.value, ratio.high), origin);
        plot_add_label(plot, label.text, fmin(label_x, plot->x.error_bar_max), row);
    }
    page_add_plot(page, plot, "%s: %s, %s%s", metric_title, format_set_title(set).text,
                  format_coverage(set).text,
                  row_count < set->means->len ? "; only the first collectors are drawn" : "");
}

/* ---- The section ---- */

static void write_means(Page *page, const Baseline *baseline, const struct ratio_set *overall_set)
{
    g_autofree char *title = format_metric_title(baseline, overall_set);
    document_add_heading(page->document, 3, "%s: geometric means; %s is better", title,
                         config_is_open_loop(overall_set->config) ? "lower" : "higher");
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    g_ptr_array_extend(sets, overall_set->heap_sets, NULL, NULL);
    if (sets->len > 1)
        g_ptr_array_add(sets, (void *)overall_set);
    write_tables(page->document, &MEAN_COLUMN, sets);
    write_notes(page->document, sets);
    add_mean_plot(page, sets->pdata[sets->len - 1], title);
}

static void write_cell_ratios(Page *page, const Baseline *baseline,
                              const struct ratio_set *overall_set)
{
    g_autofree char *title = format_metric_title(baseline, overall_set);
    for (unsigned i = 0; i < overall_set->heap_sets->len; i++) {
        const struct ratio_set *set = overall_set->heap_sets->pdata[i];
        document_add_heading(page->document, 3, "%s: %s", title, format_set_title(set).text);
        write_tables(page->document, &CELL_COLUMN, set->groups);
        if (overall_set->heap_sets->len > 1)
            add_mean_plot(page, set, title);
    }
}

static void write_introduction(Document *document, const Baseline *baseline)
{
    unsigned ratio_count = 0;
    unsigned unsteady_count = 0;
    bool has_mark = false;
    for (unsigned group_index = 0; group_index < baseline->groups->len; group_index++) {
        const struct ratio_group *group = baseline->groups->pdata[group_index];
        for (unsigned i = 0; i < group->cells->len; i++) {
            const struct cell_ratio *cell = group->cells->pdata[i];
            if (cell->absence_reason)
                continue;
            ratio_count++;
            unsteady_count += series_get_steadiness(cell->series) == STEADINESS_NOT_STEADY;
            has_mark = has_mark || cell->is_insufficient;
        }
    }
    document_add_heading(document, 2, "Relative to %s", baseline->variant->name);
    document_add_paragraph(
        document,
        "Each ratio has its 95%% interval, unless it is from a single fork. The interval of a mean "
        "covers the error of measuring these workloads, and not the choice of workloads. The means "
        "of a column all cover the same cases; a case is a workload at one heap.%s%s",
        unsteady_count ? text_printf(" Not in steady state: %u of the %u cells with a ratio.",
                                     unsteady_count, ratio_count)
                             .text
                       : "",
        has_mark ? " A ratio marked " INSUFFICIENT_MARK " uses an insufficient percentile." : "");
}

void baseline_report_write(Page *page, const Baseline *baseline)
{
    write_introduction(page->document, baseline);
    for (unsigned i = 0; i < baseline->overall_sets->len; i++)
        write_means(page, baseline, baseline->overall_sets->pdata[i]);
    document_begin_collapsible(page->document, "The ratio of each cell");
    for (unsigned i = 0; i < baseline->overall_sets->len; i++)
        write_cell_ratios(page, baseline, baseline->overall_sets->pdata[i]);
    document_end_collapsible(page->document);
}
