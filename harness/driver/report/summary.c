#include "report/summary.h"

#include "render/markup.h"
#include "report/counter_table.h"
#include "report/formatters.h"
#include "report/selection.h"
#include "report/series_table.h"
#include "report/titles.h"

// clang-format off
#define CONFIG_COLUMNS                                                                           \
    {"collector", series_format_collector, COLUMN_LEFT_ALIGNED},                                 \
    {"flags", series_format_chosen_flags, COLUMN_LEFT_ALIGNED | COLUMN_OMIT_IF_UNIFORM},         \
    {"commit", series_format_commit, COLUMN_LEFT_ALIGNED | COLUMN_OMIT_IF_SINGLE_VALUE},         \
    {"JVM", series_format_jvm, COLUMN_LEFT_ALIGNED},                                             \
    {"headers", series_format_header_layout, COLUMN_LEFT_ALIGNED | COLUMN_OMIT_IF_SINGLE_VALUE}, \
    {"heap on", series_format_page_size, COLUMN_LEFT_ALIGNED},                                   \
    {"forks", series_format_fork_count, 0}
// clang-format on

static const struct series_column CLOSED_LOOP_COLUMNS[] = {
    CONFIG_COLUMNS,
    {"ops/s", series_format_throughput, 0},
    {"95%\ninterval", series_format_throughput_margin, 0},
    {"GC\nCPU", series_format_gc_cpu, 0},
    {"pauses", series_format_pause_count, 0},
    {"mean\nms", series_format_mean_pause, 0},
    {"max\nms", series_format_max_pause, 0},
    {"stalls", series_format_stall_count, 0},
    {"max\nms", series_format_max_stall, 0},
    {"longest\nround ms", series_format_longest_round, 0},
    {"peak\nRSS", series_format_peak_rss, 0},
    {"bytes\n/op", series_format_bytes_per_op, 0},
    {"HotSpot\nbytes/op", series_format_bytes_per_op, COLUMN_HOTSPOT_PEER},
    {"ratio to\nHotSpot", series_format_hotspot_ratio, 0},
    {"HotSpot\nheaders", series_format_compared_layout, COLUMN_LEFT_ALIGNED | COLUMN_HOTSPOT_PEER},
    {"checksum", series_format_checksums, COLUMN_LEFT_ALIGNED},
    /* SUMMARY_PLAIN omits the last OVERHEAD_COLUMN_COUNT. */
    {"overhead\nwall", series_format_wall_overhead, 0},
    {"overhead\nCPU", series_format_cpu_overhead, 0},
};

enum { OVERHEAD_COLUMN_COUNT = 2 };

static const struct series_column OPEN_LOOP_COLUMNS[] = {
    CONFIG_COLUMNS,
    {"served\nops/s", series_format_throughput, 0},
    {"latency, ms\np50 (95%)", series_format_latency_p50, 0},
    {"p99 (95%)", series_format_latency_p99, 0},
    {"p99.9 (95%)", series_format_latency_p999, 0},
    {"max", series_format_max_latency, 0},
    {"pause\nmax ms", series_format_max_pause, 0},
    {"stall\nmax ms", series_format_max_stall, 0},
    {"lost to\nGC", series_format_collector_gaps, 0},
    {"lost to\nmachine", series_format_machine_gaps, 0},
};

void summary_write_table(Document *document, const GPtrArray *comparison_group,
                         enum summary_extent extent)
{
    size_t omitted_count = extent == SUMMARY_PLAIN ? OVERHEAD_COLUMN_COUNT : 0;
    if (series_is_open_loop(comparison_group->pdata[0]))
        series_table_write(document, OPEN_LOOP_COLUMNS, G_N_ELEMENTS(OPEN_LOOP_COLUMNS),
                           comparison_group);
    else
        series_table_write(document, CLOSED_LOOP_COLUMNS,
                           G_N_ELEMENTS(CLOSED_LOOP_COLUMNS) - omitted_count, comparison_group);
}

char *summary_format_tables(const Results *results, enum summary_extent extent)
{
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < results->comparison_groups->len; i++) {
        const GPtrArray *group = results->comparison_groups->pdata[i];
        const struct trial_config *config = comparison_group_get_config(group);
        if (config->probe != PROBE_NONE)
            continue;
        g_autoptr(Document) document = document_new();
        summary_write_table(document, group, extent);
        g_autofree char *title = format_comparison_group_title(config);
        g_autofree char *table = document_render(document, MARKUP_TEXT);
        g_string_append_printf(out, "%s%s\n%s", out->len ? "\n" : "", title, table);
        series_table_append_notes(out, group);
        counter_table_append(out, group);
    }
    return g_string_free(out, false);
}
