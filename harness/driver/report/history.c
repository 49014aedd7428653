#include "report/history.h"

#include "report/build_order.h"
#include "report/collector_style.h"
#include "report/formatters.h"
#include "results/differences.h"
#include "results/metrics.h"
#include "results/names.h"
#include "results/warnings.h"
#include "stats/changes.h"
#include "stats/samples.h"
#include "util/strings.h"

#include <inttypes.h>

enum { MAX_PLOTS = 200, MAX_BUILD_TICKS = 4, SHORT_COMMIT_LENGTH = 8 };

/* The latest value is an outlier if it is this many standard deviations from its level. */
enum { OUTLIER_DEVIATIONS = 6 };

static const struct table_column CHANGE_COLUMNS[] = {
    {"cell", ALIGN_LEFT},  {"figure", ALIGN_LEFT}, {"after", ALIGN_LEFT},   {"at", ALIGN_LEFT},
    {"from", ALIGN_RIGHT}, {"to", ALIGN_RIGHT},    {"change", ALIGN_RIGHT}, {"", ALIGN_LEFT},
};

/* The logarithms of one metric of one cell, over the builds that measured it. */
struct metric_history {
    const char *cell_name;
    const GPtrArray *builds; /* the cell's series, oldest first */
    const struct metric *metric;
    GArray *build_indices; /* of unsigned: for each value, its index in `builds` */
    struct levels segmentation;
    double op_ns; /* for metric_compute_log() */
    double latest_log_value;
};

static const struct trial_config *get_build_config(const GPtrArray *builds, size_t index)
{
    return &((const struct series *)builds->pdata[index])->config;
}

static const char *get_build_name(const GPtrArray *builds, size_t index)
{
    return get_string_or(config_get_build_name(get_build_config(builds, index)), "unknown");
}

static char *make_cell_key(const struct series *series)
{
    return config_make_key(&series->config, KEY_NAME | KEY_VERSION | KEY_MACHINE_KIND);
}

/* The page size that each cell's series have if their records state none, as a failure's does not:
 * the first that is stated. */
static GHashTable *find_first_page_sizes(const GPtrArray *series_list)
{
    GHashTable *sizes_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = series_list->len; i-- > 0;) {
        struct series *series = series_list->pdata[i];
        if (is_present(series->config.machine.page_bytes))
            g_hash_table_insert(sizes_by_key, make_cell_key(series),
                                &series->config.machine.page_bytes);
    }
    return sizes_by_key;
}

/* For each cell, an array of its series. Another kind of machine, page size or version of the
 * workload counts as another cell. */
static GPtrArray *group_series_by_cell(const GPtrArray *series_list, const BuildOrder *order)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) cells_by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) first_page_sizes = find_first_page_sizes(series_list);
    for (unsigned i = 0; i < series_list->len; i++) {
        struct series *series = series_list->pdata[i];
        g_autofree char *cell_key = make_cell_key(series);
        const optional_integer *first_size = g_hash_table_lookup(first_page_sizes, cell_key);
        int64_t page_bytes = get_integer_or(series->config.machine.page_bytes,
                                            first_size ? get_integer(*first_size) : 0);
        char *key = g_strdup_printf("%s %" PRId64, cell_key, page_bytes);
        g_ptr_array_add(find_or_add_group(cells, cells_by_key, key), series);
    }
    for (unsigned i = 0; i < cells->len; i++)
        build_order_sort(order, cells->pdata[i]);
    return cells;
}

static struct text format_integer_or(optional_integer value, const char *fallback)
{
    return is_present(value) ? text_printf("%.0f", get_number(value)) : text_printf("%s", fallback);
}

static char *format_qualified_name(const char *short_name, const GPtrArray *builds)
{
    struct text pages = NO_TEXT;
    for (unsigned i = 0; i < builds->len && !*pages.text; i++) {
        optional_integer page_bytes = get_build_config(builds, i)->machine.page_bytes;
        if (is_present(page_bytes))
            pages = text_printf(", %s pages", format_bytes(get_integer(page_bytes)).text);
    }
    const struct trial_config *config = get_build_config(builds, 0);
    return g_strdup_printf(
        "%s (version %s, %s CPUs of %s%s)", short_name,
        format_integer_or(config->workload_version, "unknown").text,
        format_integer_or(config->machine.cpu_count, "an unknown number of").text,
        get_string_or(config->machine.cpu_model, "an unknown model"), pages.text);
}

/* The short names. Where several cells have the same one, it is qualified, and there is a note. */
static GPtrArray *format_cell_names(const GPtrArray *cells, GPtrArray *notes)
{
    g_autoptr(GPtrArray) configs = g_ptr_array_new();
    for (unsigned i = 0; i < cells->len; i++)
        g_ptr_array_add(configs, (void *)get_build_config(cells->pdata[i], 0));
    g_autoptr(GPtrArray) short_names = names_format_short(configs);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) duplicates = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < cells->len; i++)
        if (!g_hash_table_add(seen, short_names->pdata[i]))
            g_hash_table_add(duplicates, short_names->pdata[i]);
    GPtrArray *names = strings_new();
    g_autoptr(GPtrArray) qualified_names = g_ptr_array_new();
    for (unsigned i = 0; i < cells->len; i++) {
        const char *name = short_names->pdata[i];
        bool is_duplicate = g_hash_table_contains(duplicates, name);
        g_ptr_array_add(names, is_duplicate ? format_qualified_name(name, cells->pdata[i])
                                            : g_strdup(name));
        if (is_duplicate)
            g_ptr_array_add(qualified_names, names->pdata[i]);
    }
    g_autofree char *name_list = strings_join_abridged(qualified_names);
    if (qualified_names->len)
        strings_add_printf(notes, "Tracked separately, so a change between them is not found: %s",
                           name_list);
    return names;
}

static void clear_metric_history(void *data)
{
    struct metric_history *history = data;
    g_array_unref(history->build_indices);
    g_array_unref(history->segmentation.levels);
}

/* NAN if no build has one. */
static double compute_median_op_ns(const GPtrArray *builds)
{
    g_autofree double *values = g_new(double, builds->len);
    size_t count = 0;
    for (unsigned i = 0; i < builds->len; i++) {
        values[count] = series_compute_op_ns(builds->pdata[i]);
        count += !isnan(values[count]);
    }
    return samples_compute_median(values, count);
}

static double compute_log_value(const struct metric_history *history, double value)
{
    return metric_compute_log(history->metric, value, history->op_ns);
}

/* Completes `history`, and appends it unless the metric is absent, 0 or negligible in every build.
 */
static void add_metric_history(GArray *histories, struct metric_history history, double threshold)
{
    g_autoptr(GArray) build_indices = g_array_new(false, false, sizeof(unsigned));
    g_autofree double *log_values = g_new(double, history.builds->len);
    g_autofree double *standard_errors = g_new(double, history.builds->len);
    size_t positive_count = 0;
    for (unsigned i = 0; i < history.builds->len; i++) {
        const struct series *series = history.builds->pdata[i];
        double value = metric_estimate_interval(history.metric, series).value;
        if (isnan(value))
            continue;
        history.latest_log_value = compute_log_value(&history, value);
        log_values[build_indices->len] = history.latest_log_value;
        g_array_append_val(build_indices, i);
        /* Only a positive value can vary. A build without a standard error sets no lower bound on
         * the noise. */
        if (history.latest_log_value > compute_log_value(&history, 0))
            standard_errors[positive_count++] = fmax(
                metric_estimate_log_mean(history.metric, series, history.op_ns).standard_error, 0);
    }
    if (positive_count == 0)
        return;
    history.segmentation = levels_find(log_values, build_indices->len, log1p(threshold),
                                       samples_compute_median(standard_errors, positive_count));
    history.build_indices = g_steal_pointer(&build_indices);
    g_array_append_val(histories, history);
}

static unsigned get_build_index(const struct metric_history *history, size_t value_index)
{
    return g_array_index(history->build_indices, unsigned, value_index);
}

/* A change of settings between two builds may be the cause of a change in a metric. */
static void add_settings_note(GPtrArray *notes, const struct metric_history *history,
                              unsigned before_index, unsigned after_index)
{
    g_autoptr(GArray) differences = differences_new();
    differences_collect(differences, get_build_config(history->builds, before_index),
                        get_build_config(history->builds, after_index));
    g_autofree char *text = differences_format(differences);
    if (differences->len)
        strings_add_printf(notes, "%s: where its %s changed, at %s, so did settings: %s",
                           history->cell_name, history->metric->name,
                           get_build_name(history->builds, after_index), text);
}

static struct text format_level(const struct metric_history *history, const struct level *level)
{
    struct text value = metric_format_value(history->metric, exp(level->median));
    bool is_negligible =
        metric_is_cost(history->metric) && level->median <= compute_log_value(history, 0);
    return is_negligible ? text_printf("negligible") : value;
}

static void add_change_rows(Table *table, GPtrArray *notes, const struct metric_history *history)
{
    const GArray *levels = history->segmentation.levels;
    for (unsigned i = 1; i < levels->len; i++) {
        const struct level *before = &g_array_index(levels, struct level, i - 1);
        const struct level *after = &g_array_index(levels, struct level, i);
        unsigned before_index = get_build_index(history, after->start - 1);
        unsigned after_index = get_build_index(history, after->start);
        bool is_improvement = (after->median > before->median) == history->metric->higher_is_better;
        struct text old_value = format_level(history, before);
        struct text new_value = format_level(history, after);
        bool is_from_zero =
            !metric_is_cost(history->metric) && before->median <= compute_log_value(history, 0);
        struct text change =
            format_relative_change(is_from_zero ? INFINITY : after->median - before->median);
        TABLE_ADD_ROW(table, history->cell_name, history->metric->name,
                      get_build_name(history->builds, before_index),
                      get_build_name(history->builds, after_index), old_value.text, new_value.text,
                      change.text, is_improvement ? "improved" : "regressed");
        add_settings_note(notes, history, before_index, after_index);
    }
}

static void add_outlier_note(GPtrArray *notes, const struct metric_history *history,
                             double threshold)
{
    const GArray *levels = history->segmentation.levels;
    double deviation =
        history->latest_log_value - g_array_index(levels, struct level, levels->len - 1).median;
    if (history->build_indices->len >= 2 * MIN_LEVEL_LENGTH &&
        fabs(deviation) > fmax(log1p(threshold), OUTLIER_DEVIATIONS * history->segmentation.noise))
        strings_add_printf(notes, "%s: its latest %s is %s, which may or may not last",
                           history->cell_name, history->metric->name,
                           format_relative_change(deviation).text);
}

static void add_failure_notes(GPtrArray *notes, const GPtrArray *builds, const char *cell_name)
{
    for (unsigned i = 0; i < builds->len; i++) {
        const struct series *series = builds->pdata[i];
        if (series->failure_count && series_count_failures(series, TRIAL_UNSUPPORTED) == 0)
            strings_add_printf(notes, "%s: %s at %s", cell_name,
                               TRIAL_STATUS_NAMES[series->failures[0].status],
                               get_build_name(builds, i));
    }
}

static Plot *build_history_plot(const struct metric_history *history)
{
    const GPtrArray *builds = history->builds;
    struct unit_scale scale =
        unit_choose_scale(metric_get_unit(history->metric), exp(history->latest_log_value));
    Plot *plot = plot_new("build, oldest first",
                          text_printf("%s, %s%s", history->metric->name, scale.name.text,
                                      metric_get_unit_suffix(history->metric))
                              .text);
    struct dataset *values =
        plot_add_dataset(plot, "a build, with its 95% interval", DATASET_POINTS,
                         collector_get_plot_style(get_build_config(builds, 0)->collector));
    unsigned tick_spacing = (builds->len + MAX_BUILD_TICKS - 1) / MAX_BUILD_TICKS;
    for (unsigned i = 0; i < builds->len; i++) {
        struct interval value = metric_estimate_interval(history->metric, builds->pdata[i]);
        dataset_add_point(values,
                          (struct point){i, value.value / scale.factor, value.low / scale.factor,
                                         value.high / scale.factor});
        if (i % tick_spacing == 0)
            axis_add_tick(&plot->x,
                          text_printf("%.*s", SHORT_COMMIT_LENGTH, get_build_name(builds, i)).text,
                          i);
    }
    struct dataset *medians =
        plot_add_dataset(plot, "lasting level", DATASET_LINE, GRAY_PLOT_STYLE);
    for (unsigned i = 0; i < history->segmentation.levels->len; i++) {
        const struct level *level = &g_array_index(history->segmentation.levels, struct level, i);
        double y = exp(level->median) / scale.factor;
        double start_x = get_build_index(history, level->start) - 0.5;
        double end_x = get_build_index(history, level->end - 1) + 0.5;
        dataset_add_point(medians, (struct point){start_x, y, NAN, NAN});
        dataset_add_point(medians, (struct point){end_x, y, NAN, NAN});
    }
    return plot;
}

/* Plots the histories that have a change point, or those that have none. */
static void add_plots(Page *page, const GArray *histories, bool has_change_point)
{
    for (unsigned i = 0, plot_count = 0; i < histories->len; i++) {
        const struct metric_history *history = &g_array_index(histories, struct metric_history, i);
        if ((history->segmentation.levels->len > 1) != has_change_point)
            continue;
        if (page_get_plot_count(page) == MAX_PLOTS) {
            document_add_paragraph(page->document,
                                   "A page has at most %d plots; --cell chooses among the others.",
                                   MAX_PLOTS);
            return;
        }
        if (plot_count++ == 0 && page->markup == MARKUP_HTML)
            document_add_heading(page->document, 2,
                                 has_change_point ? "What changed" : "What did not");
        page_add_plot(page, build_history_plot(history), "%s: %s", history->cell_name,
                      history->metric->name);
    }
}

static void write_counts(Document *document, const GPtrArray *cells, size_t change_count,
                         double threshold)
{
    unsigned max_build_count = 0;
    for (unsigned i = 0; i < cells->len; i++)
        max_build_count = MAX(max_build_count, ((const GPtrArray *)cells->pdata[i])->len);
    if (max_build_count < 2 * MIN_LEVEL_LENGTH)
        document_add_paragraph(document,
                               "A lasting change needs %d builds on each side, and no cell here "
                               "has more than %u in all.",
                               MIN_LEVEL_LENGTH, max_build_count);
    else
        document_add_paragraph(
            document, "%u cell%s over up to %u builds: %zu lasting change%s of more than %g%%.",
            cells->len, get_plural_suffix(cells->len), max_build_count, change_count,
            get_plural_suffix(change_count), 100 * threshold);
}

static void write_order_notice(Document *document, const GPtrArray *cells, const BuildOrder *order)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned c = 0; c < cells->len; c++) {
        const GPtrArray *builds = cells->pdata[c];
        for (unsigned i = 1; i < builds->len; i++) {
            if (build_order_is_known(order, builds->pdata[i - 1], builds->pdata[i]))
                continue;
            for (unsigned k = i - 1; k <= i; k++)
                if (g_hash_table_add(seen, (char *)get_build_name(builds, k)))
                    g_ptr_array_add(names, (char *)get_build_name(builds, k));
        }
    }
    g_autofree char *name_list = strings_join_abridged(names);
    if (names->len)
        document_add_paragraph(
            document,
            "Notice: the order of the builds %s is unknown, so a change among them may be shown at "
            "the wrong build or in the wrong direction. Their commit dates are equal or absent, "
            "and "
            "no git repository in the working directory shows that one descends from another.",
            name_list);
}

void history_write(Page *page, const Results *results, double threshold)
{
    g_autoptr(GPtrArray) series_list = g_ptr_array_new();
    for (unsigned i = 0; i < results->series->len; i++)
        if (get_build_config(results->series, i)->probe == PROBE_NONE)
            g_ptr_array_add(series_list, results->series->pdata[i]);
    g_autoptr(BuildOrder) order = build_order_new(series_list);
    g_autoptr(GPtrArray) cells = group_series_by_cell(series_list, order);
    g_autoptr(GPtrArray) notes = warnings_describe_series(series_list);
    g_autoptr(GPtrArray) names = format_cell_names(cells, notes);
    g_autoptr(GArray) histories = g_array_new(false, false, sizeof(struct metric_history));
    g_array_set_clear_func(histories, clear_metric_history);
    for (unsigned i = 0; i < cells->len; i++) {
        add_failure_notes(notes, cells->pdata[i], names->pdata[i]);
        double op_ns = compute_median_op_ns(cells->pdata[i]);
        for (const struct metric *metric = METRICS; metric < METRICS + METRIC_COUNT; metric++) {
            struct metric_history history = {.cell_name = names->pdata[i],
                                             .builds = cells->pdata[i],
                                             .metric = metric,
                                             .op_ns = op_ns};
            add_metric_history(histories, history, threshold);
        }
    }
    g_autoptr(Table) changes = table_new(CHANGE_COLUMNS, G_N_ELEMENTS(CHANGE_COLUMNS));
    for (unsigned i = 0; i < histories->len; i++) {
        const struct metric_history *history = &g_array_index(histories, struct metric_history, i);
        add_change_rows(changes, notes, history);
        add_outlier_note(notes, history, threshold);
    }
    write_counts(page->document, cells, table_get_row_count(changes), threshold);
    write_order_notice(page->document, cells, order);
    if (table_get_row_count(changes))
        document_add_table(page->document, g_steal_pointer(&changes));
    document_add_list(page->document, notes);
    if (page_has_plot_output(page)) {
        add_plots(page, histories, true);
        add_plots(page, histories, false);
    }
}
