#include "report/log_report.h"

#include "gclog/log_runs.h"
#include "report/collector_style.h"
#include "report/duration_plots.h"
#include "report/formatters.h"
#include "report/log_findings.h"
#include "util/diagnostics.h"
#include "util/strings.h"

#include <gclab/size.h>

enum { MAX_PHASE_ROWS = 12, MAX_PLOTTED_SAMPLES = 500, MAX_PLOTS = 100 };

static struct plot_style get_plot_style(const struct log_analysis *analysis)
{
    static const struct {
        const char *logged_prefix, *collector;
    } ALIASES[] = {{"The Z", "zgc"}, {"Concurrent Mark", "cms"}};
    const char *logged_name = get_string_or(analysis->collector, "g1");
    for (size_t i = 0; i < G_N_ELEMENTS(ALIASES); i++)
        if (g_str_has_prefix(logged_name, ALIASES[i].logged_prefix))
            return collector_get_plot_style(ALIASES[i].collector);
    g_autofree char *collector = g_ascii_strdown(logged_name, -1);
    return collector_get_plot_style(collector);
}

static void add_percentile_dataset(Plot *plot, const char *name,
                                   const struct duration_summary *summary, struct plot_style style)
{
    struct durations *durations = durations_new();
    if (summary->histogram)
        durations_decode(durations, summary->histogram);
    percentile_plot_add_points(plot_add_dataset(plot, name, DATASET_LINE, style), durations, 1);
    durations_free(durations);
}

static Plot *build_percentile_plot(const struct measurements *measurements, struct plot_style style)
{
    Plot *plot = percentile_plot_new("duration, ms");
    add_percentile_dataset(plot, "pauses", &measurements->pauses, style);
    add_percentile_dataset(plot, "stalls", &measurements->stalls,
                           (struct plot_style){.color = GRAY_PLOT_STYLE.color, .dash_index = 1});
    return plot;
}

static Plot *build_utilisation_plot(const struct measurements *measurements,
                                    struct plot_style style)
{
    Plot *plot = utilisation_plot_new();
    struct dataset *dataset = plot_add_dataset(plot, NULL, DATASET_LINE_POINTS, style);
    for (size_t i = 0; i < measurements->mmu.count; i++) {
        const struct number_entry *entry = &measurements->mmu.items[i];
        double window_ms = g_ascii_strtod(entry->name, NULL);
        dataset_add_point(dataset, (struct point){window_ms, 100 * entry->value, NAN, NAN});
    }
    return plot;
}

static Plot *build_live_set_plot(const struct log_analysis *analysis, struct plot_style style)
{
    Plot *plot =
        plot_new(isnan(analysis->duration_s) ? "collection" : "time, s",
                 analysis->is_live_upper_bound ? "live set at most, MiB" : "live set, MiB");
    plot->x.min = plot->y.min = 0;
    struct dataset *dataset = plot_add_dataset(plot, NULL, DATASET_LINE_POINTS, style);
    const GArray *samples = analysis->live_samples;
    for (unsigned i = 0; i < samples->len; i += 1 + samples->len / MAX_PLOTTED_SAMPLES) {
        const struct live_sample *sample = &g_array_index(samples, struct live_sample, i);
        dataset_add_point(dataset,
                          (struct point){sample->time_s, sample->bytes / GC_MIB, NAN, NAN});
    }
    return plot;
}

static void add_plots(Page *page, const struct log_analysis *analysis)
{
    const struct measurements *measurements = &analysis->measurements;
    struct plot_style style = get_plot_style(analysis);
    if (is_present(analysis->timeline.step_ms))
        page_add_plot(page, timeline_plot_new(&analysis->timeline, style),
                      "Heap occupancy over time");
    page_add_plot(page, build_live_set_plot(analysis, style), "The live set");
    page_add_plot(page, build_percentile_plot(measurements, style),
                  "Pauses and stalls by percentile");
    if (get_integer(measurements->pauses.count) > 0)
        page_add_plot(page, build_utilisation_plot(measurements, style),
                      "Minimum mutator utilisation");
}

static void add_collection_table(Document *document, const GArray *groups)
{
    static const char *const KIND_NAMES[LOG_COLLECTION_KINDS] = {[LOG_YOUNG] = "young",
                                                                 [LOG_MIXED] = "mixed",
                                                                 [LOG_CONCURRENT] = "concurrent",
                                                                 [LOG_FULL] = "full"};
    static const struct table_column COLUMNS[] = {
        {"collection and cause", ALIGN_LEFT},
        {"kind", ALIGN_LEFT},
        {"count", ALIGN_RIGHT},
        {"total ms", ALIGN_RIGHT},
        {"mean ms", ALIGN_RIGHT},
        {"max ms", ALIGN_RIGHT},
    };
    if (groups->len == 0)
        return;
    Table *table = table_new(COLUMNS, G_N_ELEMENTS(COLUMNS));
    for (unsigned i = 0; i < groups->len; i++) {
        const struct collection_group *group = &g_array_index(groups, struct collection_group, i);
        TABLE_ADD_ROW(table, group->name, KIND_NAMES[group->kind],
                      text_printf("%" G_GUINT64_FORMAT, group->count).text,
                      format_optional_number(group->total_ms).text,
                      format_optional_number(group->total_ms / (double)group->count).text,
                      format_optional_number(group->max_ms).text);
    }
    document_add_heading(document, 3, "Collections");
    document_add_table(document, table);
}

static int compare_values_descending(const void *left, const void *right)
{
    const struct number_entry *a = left;
    const struct number_entry *b = right;
    return (a->value < b->value) - (a->value > b->value);
}

static void add_phase_table(Document *document, const struct log_analysis *analysis)
{
    static const struct table_column COLUMNS[] = {
        {"phase, which may lie within another", ALIGN_LEFT},
        {"total ms", ALIGN_RIGHT},
        {"of the time", ALIGN_RIGHT},
    };
    struct number_map phases_ms = analysis->measurements.phases_ms;
    if (phases_ms.count == 0)
        return;
    g_autoptr(GArray) phases = g_array_new(false, false, sizeof *phases_ms.items);
    g_array_append_vals(phases, phases_ms.items, phases_ms.count);
    g_array_sort(phases, compare_values_descending);
    Table *table = table_new(COLUMNS, G_N_ELEMENTS(COLUMNS));
    for (unsigned i = 0; i < MIN(phases->len, MAX_PHASE_ROWS); i++) {
        const struct number_entry *phase = &g_array_index(phases, struct number_entry, i);
        TABLE_ADD_ROW(table, phase->name, format_number(phase->value).text,
                      format_decimal_percent(phase->value / 1000 / analysis->duration_s).text);
    }
    document_add_heading(document, 3, "The longest phases");
    document_add_table(document, table);
}

static void write_analysis(Page *page, const struct log_analysis *analysis, const char *file_names)
{
    struct text duration = isnan(analysis->duration_s)
                               ? NO_TEXT
                               : text_printf(", %s s", format_number(analysis->duration_s).text);
    document_add_heading(page->document, 2, "%s: %s%s", file_names,
                         get_string_or(analysis->collector, "from the middle of a run"),
                         duration.text);
    g_autoptr(GPtrArray) findings = log_collect_findings(analysis);
    document_add_list(page->document, findings);
    if (page_has_plot_output(page) && page_get_plot_count(page) < MAX_PLOTS)
        add_plots(page, analysis);
    add_collection_table(page->document, analysis->collection_groups);
    add_phase_table(page->document, analysis);
}

bool log_report_write(Page *page, const GPtrArray *logs, const GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) runs = log_group_by_run(logs);
    for (unsigned run = 0; run < runs->len; run++) {
        const GArray *indices = runs->pdata[run];
        g_autoptr(GPtrArray) files = g_ptr_array_new();
        g_autoptr(GString) file_names = g_string_new(NULL);
        for (unsigned i = 0; i < indices->len; i++) {
            unsigned index = g_array_index(indices, unsigned, i);
            g_autofree char *name = g_filename_display_name(paths->pdata[index]);
            g_ptr_array_add(files, logs->pdata[index]);
            text_append_item(file_names, ", ", name);
        }
        g_autoptr(GPtrArray) analyses = log_analyse_runs((FILE **)files->pdata, files->len);
        if (analyses->len == 0)
            return fail_usage(
                error,
                "%s: nothing recognisable. Expected records of `gclab run --out`, or a GC log in "
                "the unified format of JDK 11 or later (java -Xlog:gc*:file=gc.log), with lines "
                "such as \"[1.234s][info][gc] GC(7) Pause Young ... 24M->3M(256M) 5.678ms\". The "
                "format of JDK 8 is not read, and a compressed file must be unpacked first",
                file_names->str);
        for (unsigned i = 0; i < analyses->len; i++)
            write_analysis(page, analyses->pdata[i], file_names->str);
    }
    return true;
}
