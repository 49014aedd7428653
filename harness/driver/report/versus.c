#include "report/versus.h"

#include "render/markup.h"
#include "report/formatters.h"
#include "report/selection.h"
#include "report/series_table.h"
#include "report/titles.h"
#include "results/steadiness.h"
#include "stats/ratios.h"
#include "util/strings.h"

static const struct series *find_collector_series(const GPtrArray *group, const char *collector)
{
    return series_find_peer(group->pdata[0], collector);
}

static struct text format_ratio(const GPtrArray *group, const char *collector)
{
    const struct series *series = find_collector_series(group, collector);
    const struct series *hotspot = series ? series_find_hotspot_peer(series) : NULL;
    if (!hotspot)
        return NO_TEXT;
    struct text ratio = series_format_hotspot_ratio(series);
    if (!*ratio.text)
        return text_printf("failed");
    bool is_unsteady = series_get_steadiness(series) == STEADINESS_NOT_STEADY ||
                       series_get_steadiness(hotspot) == STEADINESS_NOT_STEADY;
    return text_printf("%s%s", ratio.text, is_unsteady ? INSUFFICIENT_MARK : "");
}

/* Empty unless there are several groups, and the collector has a ratio in each. */
static struct text format_mean_ratio(const GPtrArray *groups, const char *collector)
{
    g_autofree struct estimate *ratios = g_new(struct estimate, groups->len);
    for (unsigned i = 0; i < groups->len; i++) {
        const struct series *series = find_collector_series(groups->pdata[i], collector);
        if (!series)
            return NO_TEXT;
        ratios[i] = series_estimate_hotspot_ratio(series);
    }
    return groups->len < 2
               ? NO_TEXT
               : format_ratio_interval(ratios_estimate_geometric_mean(ratios, groups->len));
}

/* The names of our collectors that have a HotSpot peer in any of the groups. */
static GPtrArray *list_compared_collectors(const GPtrArray *groups)
{
    GPtrArray *collectors = strings_new();
    for (unsigned group_index = 0; group_index < groups->len; group_index++) {
        const GPtrArray *group = groups->pdata[group_index];
        for (unsigned i = 0; i < group->len; i++) {
            const struct series *series = group->pdata[i];
            if (series_find_hotspot_peer(series))
                strings_add_unique(collectors, g_strdup(series->config.collector));
        }
    }
    return collectors;
}

static void write_ratio_table(Document *document, const GPtrArray *groups)
{
    Table *table = table_new(&(struct table_column){"collector", ALIGN_LEFT}, 1);
    for (unsigned i = 0; i < groups->len; i++)
        table_add_column(table, comparison_group_get_config(groups->pdata[i])->workload,
                         ALIGN_RIGHT);
    table_add_column(table, "geometric mean", ALIGN_RIGHT);
    g_autoptr(GPtrArray) collectors = list_compared_collectors(groups);
    for (unsigned row = 0; row < collectors->len; row++) {
        const char *collector = collectors->pdata[row];
        table_add_entry(table, collector);
        for (unsigned i = 0; i < groups->len; i++)
            table_add_entry(table, format_ratio(groups->pdata[i], collector).text);
        table_add_entry(table, format_mean_ratio(groups, collector).text);
    }
    document_add_heading(document, 1,
                         "Throughput over that of HotSpot's same collector, with 95%% intervals");
    document_add_table(document, table);
    document_add_paragraph(document, INSUFFICIENT_MARK
                           " marks a ratio of which a side was not in steady state.");
    document_add_paragraph(document,
                           "Where a JVM was measured with both layouts of object headers, every "
                           "figure is that of the faster one, which the tables below name.");
}

static struct text format_weighted_p99_pause(const struct series *series)
{
    double pause_ms = series_compute_median(series, MEASUREMENT(pauses.weighted_p99_ms));
    return pause_ms > 0 ? format_number(pause_ms) : NO_TEXT;
}

static struct text format_stalled_time(const struct series *series)
{
    return format_percent(series_compute_time_fraction(series, MEASUREMENT(stalls.total_ms)));
}

static struct text format_peak_rss_mib(const struct series *series)
{
    double bytes = series_compute_max(series, MEASUREMENT(peak_rss_bytes));
    return isnan(bytes) ? NO_TEXT : text_printf("%.0f", bytes / (1 << 20));
}

/* Each entry shows our value and HotSpot's. */
static const struct {
    const char *title;
    series_formatter *format_value;
} PAIRED_COLUMNS[] = {
    {"ops/s", series_format_throughput}, {"bytes/op", series_format_bytes_per_op},
    {"GC CPU", series_format_gc_cpu},    {"pause p99 ms", format_weighted_p99_pause},
    {"max ms", series_format_max_pause}, {"paused", series_format_paused_time},
    {"stalled", format_stalled_time},    {"RSS MiB", format_peak_rss_mib},
};

static void add_paired_row(Table *table, const struct series *series,
                           const struct series *store_probe)
{
    const struct series *hotspot = series_find_hotspot_peer(series);
    table_add_entry(table, series->config.collector);
    for (size_t i = 0; i < G_N_ELEMENTS(PAIRED_COLUMNS); i++) {
        struct text own_value = PAIRED_COLUMNS[i].format_value(series);
        struct text hotspot_value = hotspot ? PAIRED_COLUMNS[i].format_value(hotspot) : NO_TEXT;
        table_add_entry(table, text_printf("%s / %s", *own_value.text ? own_value.text : "-",
                                           *hotspot_value.text ? hotspot_value.text : "-")
                                   .text);
    }
    table_add_entry(table, hotspot ? series_format_header_layout(hotspot).text : "");
    if (store_probe)
        table_add_entry(table, format_percent(series_estimate_throughput(series).value /
                                              series_estimate_throughput(store_probe).value)
                                   .text);
}

/* `store_probe` is the memory-bandwidth limit of the group's workload, or NULL. */
static void write_comparison_group(Document *document, const GPtrArray *group,
                                   const struct series *store_probe)
{
    Table *table = table_new(&(struct table_column){"ours / HotSpot's", ALIGN_LEFT}, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(PAIRED_COLUMNS); i++)
        table_add_column(table, PAIRED_COLUMNS[i].title, ALIGN_RIGHT);
    table_add_column(table, "HotSpot\nheaders", ALIGN_LEFT);
    if (store_probe)
        table_add_column(table, "of the limit", ALIGN_RIGHT);
    for (unsigned i = 0; i < group->len; i++) {
        const struct series *series = group->pdata[i];
        if (!config_is_hotspot(&series->config))
            add_paired_row(table, series, store_probe);
    }
    g_autofree char *title = format_comparison_group_title(comparison_group_get_config(group));
    document_add_heading(document, 2, "%s", title);
    document_add_table(document, table);
    if (store_probe)
        document_add_paragraph(document,
                               "The limit is a bare loop that stores 8 bytes at a time into the "
                               "same memory: %s a second %s",
                               series_format_throughput(store_probe).text,
                               series_format_throughput_margin(store_probe).text);
    series_table_write_notes(document, group);
}

char *versus_format_table(const Results *results)
{
    const struct series *store_probe = NULL;
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    for (unsigned i = 0; i < results->comparison_groups->len; i++) {
        GPtrArray *group = results->comparison_groups->pdata[i];
        if (comparison_group_get_config(group)->probe == PROBE_NONE)
            g_ptr_array_add(groups, group);
        else
            store_probe = group->pdata[0];
    }
    g_autoptr(Document) document = document_new();
    write_ratio_table(document, groups);
    for (unsigned i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        const struct series *first = group->pdata[0];
        bool has_probe = store_probe && store_probe->workload_group == first->workload_group;
        write_comparison_group(document, group, has_probe ? store_probe : NULL);
    }
    return document_render(document, MARKUP_TEXT);
}
