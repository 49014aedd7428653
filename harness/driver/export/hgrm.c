/* HdrHistogram's percentile distribution, in milliseconds: of the latency in an open loop, and of
 * the pauses in a closed one. */
#include "export/formats.h"
#include "results/names.h"
#include "util/clock.h"
#include "util/diagnostics.h"

#include <errno.h>
#include <inttypes.h>

/* HdrHistogram's tools write this many lines each time that the distance to 100% halves. */
enum { LINES_PER_HALVING = 5 };

struct hgrm_writer {
    GString *out;
    uint64_t total_count, cumulative_count;
    unsigned line_count;
    double bucket_ms; /* of the last bucket so far */
    double sum_ms, sum_of_squares;
};

static double compute_line_quantile(unsigned line_index)
{
    return 1 - ldexp(1 - (line_index % LINES_PER_HALVING) / (2.0 * LINES_PER_HALVING),
                     -(int)(line_index / LINES_PER_HALVING));
}

static void write_bucket(void *data, double duration_ns, uint64_t count)
{
    struct hgrm_writer *writer = data;
    writer->bucket_ms = duration_ns / NS_PER_MS;
    writer->cumulative_count += count;
    writer->sum_ms += (double)count * writer->bucket_ms;
    writer->sum_of_squares += (double)count * writer->bucket_ms * writer->bucket_ms;
    while (compute_line_quantile(writer->line_count) * (double)writer->total_count <=
           (double)writer->cumulative_count) {
        double quantile = compute_line_quantile(writer->line_count++);
        g_string_append_printf(writer->out, "%12.6f %2.12f %10" PRIu64 " %14.2f\n",
                               writer->bucket_ms, quantile, writer->cumulative_count,
                               1 / (1 - quantile));
        if (writer->cumulative_count == writer->total_count)
            break;
    }
}

static void write_footer(const struct hgrm_writer *writer)
{
    /* Those of an HdrHistogram with the precision of ours. */
    enum { BUCKET_COUNT = 64 - HISTOGRAM_STEP_BITS, SUB_BUCKET_COUNT = 2 * HISTOGRAM_STEPS };
    double mean_ms = writer->sum_ms / (double)writer->total_count;
    double variance = writer->sum_of_squares / (double)writer->total_count - mean_ms * mean_ms;
    g_string_append_printf(writer->out,
                           "%12.6f %2.12f %10" PRIu64 "\n"
                           "#[Mean    = %12.6f, StdDeviation   = %12.6f]\n"
                           "#[Max     = %12.6f, Total count    = %12" PRIu64 "]\n"
                           "#[Buckets = %12d, SubBuckets     = %12d]\n",
                           writer->bucket_ms, 1.0, writer->total_count, mean_ms,
                           sqrt(fmax(variance, 0)), writer->bucket_ms, writer->total_count,
                           BUCKET_COUNT, SUB_BUCKET_COUNT);
}

/* NULL if the series has no histogram. */
static GString *format_distribution(const struct series *series)
{
    struct durations *durations = series_decode_histogram(
        series, series_is_open_loop(series) ? HISTOGRAM_LATENCY : HISTOGRAM_PAUSES);
    struct hgrm_writer writer = {.total_count = durations_get_count(durations)};
    if (writer.total_count) {
        writer.out = g_string_new(NULL);
        g_string_append_printf(writer.out, "%12s %14s %10s %14s\n\n", "Value", "Percentile",
                               "TotalCount", "1/(1-Percentile)");
        durations_visit_buckets(durations, write_bucket, &writer);
        write_footer(&writer);
    }
    durations_free(durations);
    return writer.out;
}

/* A file holds one histogram, so several series need a directory. */
static bool create_output_directory(const char *path, const GPtrArray *all_series, GError **error)
{
    g_autofree char *example = name_format_full(&((struct series *)all_series->pdata[0])->config);
    if (!path)
        return fail_usage(error,
                          "an .hgrm file holds one cell, and there are %u; choose one, such as "
                          "--cell %s, or name a directory with --out",
                          all_series->len, example);
    return g_mkdir_with_parents(path, 0777) == 0 ||
           fail_usage(error, "--out %s: %s; name a directory", path, g_strerror(errno));
}

bool export_write_hgrm(const struct export_request *request, GError **error)
{
    const char *output_path = request->output_path;
    g_autoptr(ExportedSeries) exported = export_read_series(request, error);
    if (!exported || (exported->series->len > 1 &&
                      !create_output_directory(output_path, exported->series, error)))
        return false;
    bool is_directory = output_path && g_file_test(output_path, G_FILE_TEST_IS_DIR);
    unsigned file_count = 0;
    for (unsigned i = 0; i < exported->series->len; i++) {
        const struct series *series = exported->series->pdata[i];
        g_autofree char *name = export_format_name(series);
        g_autoptr(GString) distribution = format_distribution(series);
        if (!distribution) {
            print_notice("%s has no histogram of latencies or pauses", name);
            continue;
        }
        g_autofree char *path =
            is_directory ? g_strdup_printf("%s/%s.hgrm", output_path, g_strdelimit(name, "/", '_'))
                         : g_strdup(output_path);
        if (!export_write_output(path, distribution, error))
            return false;
        file_count++;
    }
    return file_count > 0 || fail_usage(error, "no cell has a histogram; measure with --rate");
}
