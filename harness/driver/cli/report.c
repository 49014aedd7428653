/* `gclab report`: findings, tables and plots from result files or GC logs. */
#include "cli/command.h"
#include "report/baseline_report.h"
#include "report/cell_summary.h"
#include "report/log_report.h"
#include "report/overhead_findings.h"
#include "report/selection.h"
#include "report/study_report.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

typedef struct {
    GPtrArray *streams;      /* all open streams, which it closes */
    GPtrArray *result_paths; /* ends with NULL */
    GPtrArray *log_streams, *log_paths;
} Inputs;

static void clear_inputs(Inputs *inputs)
{
    g_ptr_array_unref(inputs->streams);
    g_ptr_array_unref(inputs->result_paths);
    g_ptr_array_unref(inputs->log_streams);
    g_ptr_array_unref(inputs->log_paths);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, clear_inputs)

static void close_stream(void *stream)
{
    fclose(stream);
}

/* Detecting the type of an input needs a seekable file. Closes `pipe`. NULL on an I/O error. */
static FILE *copy_pipe_to_file(FILE *pipe)
{
    FILE *copy = tmpfile();
    char buffer[BUFSIZ];
    for (size_t byte_count; copy && (byte_count = fread(buffer, 1, sizeof buffer, pipe));)
        fwrite(buffer, 1, byte_count, copy);
    if (copy && (fflush(copy) != 0 || ferror(copy) || ferror(pipe)))
        g_clear_pointer(&copy, close_stream);
    fclose(pipe);
    return copy;
}

static bool has_record_prefix(FILE *stream)
{
    char prefix[BUFSIZ] = "";
    ssize_t length = pread(fileno(stream), prefix, sizeof prefix - 1, 0);
    return length > 0 &&
           g_regex_match_simple("\\A(\xef\xbb\xbf|\\s)*\\{+\\s*\"", prefix, G_REGEX_RAW, 0);
}

static bool add_input(Inputs *inputs, const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail_usage(error, "%s: a directory; name the files in it", path);
    FILE *stream = fopen(path, "re");
    bool is_pipe = stream && fseek(stream, 0, SEEK_SET) != 0;
    if (is_pipe)
        stream = copy_pipe_to_file(stream);
    if (!stream)
        return fail_usage(error, "%s: %s", path, g_strerror(errno));
    g_ptr_array_add(inputs->streams, stream);
    if (has_record_prefix(stream)) {
        g_ptr_array_insert(inputs->result_paths, (int)inputs->result_paths->len - 1,
                           is_pipe ? g_strdup_printf("/proc/self/fd/%d", fileno(stream))
                                   : g_strdup(path));
        if (!is_pipe)
            g_ptr_array_remove(inputs->streams, stream);
    } else {
        g_ptr_array_add(inputs->log_streams, stream);
        g_ptr_array_add(inputs->log_paths, (void *)path);
    }
    return true;
}

static void warn_about_rotated_logs(const Inputs *inputs)
{
    const char *path = inputs->log_paths->len == 1 ? inputs->log_paths->pdata[0] : NULL;
    g_autofree char *rotated_path = path ? g_strconcat(path, ".0", NULL) : NULL;
    if (rotated_path && g_file_test(rotated_path, G_FILE_TEST_EXISTS))
        print_notice("%s has older files beside it; name them all, as %s*, to include them", path,
                     path);
}

static bool check_options_apply(const Options *options, const struct output_format *format,
                                const Inputs *inputs, GError **error)
{
    if (inputs->log_paths->len == 0)
        return true;
    const char *log_path = inputs->log_paths->pdata[0];
    if (format->is_summary)
        return fail_usage(error,
                          "%s: not a result file, and the format %s has only the cells of result "
                          "files; for a GC log, choose text, markdown or html",
                          log_path, format->name);
    return !options->baseline || inputs->result_paths->len > 1 ||
           fail_usage(error, "%s: not a result file, so it has no cells to compare with --baseline",
                      log_path);
}

static bool check_has_cells(const Results *results, GError **error)
{
    g_autoptr(GPtrArray) groups = results_list_comparison_groups(results);
    return groups->len > 0 ||
           fail_usage(error, "the results have only probes, and no measured cell; report them as "
                             "text, markdown or html, without --baseline");
}

/* The page of a CSV or JSON file has no blocks, and only saves the plots. */
static Page *open_page(const struct destination *destination, const struct output_format *format,
                       const char *title, GError **error)
{
    if (format->syntax == SYNTAX_MARKUP)
        return page_open(destination, title, error);
    Page *page = page_open(&(struct destination){.plots = destination->plots}, title, error);
    if (page)
        page_limit_blocks(page, 0);
    return page;
}

static bool write_study(Page *page, const struct destination *destination,
                        const struct output_format *format, const Options *options,
                        const Results *results, GError **error)
{
    if ((format->is_summary || options->baseline) && !check_has_cells(results, error))
        return false;
    g_autoptr(Baseline) baseline =
        options->baseline ? baseline_new(results, options->baseline, error) : NULL;
    if (options->baseline && !baseline)
        return false;
    if (baseline)
        baseline_report_write(page, baseline);
    if (!format->is_summary) {
        study_report_write(page, results);
        return true;
    }
    overhead_write_suites(page, results);
    if (format->syntax == SYNTAX_MARKUP) {
        cell_summary_write_tables(page->document, results);
        page_limit_blocks(page, page->document->blocks->len);
    } else if (!cell_summary_write_data(destination, format->syntax, results, baseline, error)) {
        return false;
    }
    if (page_has_plot_output(page))
        study_report_write_workloads(page, results);
    return true;
}

static bool run_report(const Options *options, GError **error)
{
    g_auto(Inputs)
        inputs = {g_ptr_array_new_with_free_func(close_stream),
                  g_ptr_array_new_with_free_func(g_free), g_ptr_array_new(), g_ptr_array_new()};
    g_ptr_array_add(inputs.result_paths, NULL);
    for (char **path = options->operands; *path; path++)
        if (!add_input(&inputs, *path, error))
            return false;
    warn_about_rotated_logs(&inputs);
    bool has_results = inputs.result_paths->len > 1;
    struct destination destination = options_get_destination(options);
    destination.allows_summary_formats = true;
    const struct output_format *format = destination_choose_format(&destination, error);
    if (!format || !check_options_apply(options, format, &inputs, error))
        return false;
    const char *title = has_results ? "Garbage collectors, measured" : "What the GC log shows";
    g_autoptr(Page) page = open_page(&destination, format, title, error);
    if (!page)
        return false;
    if (has_results) {
        g_autoptr(Results) results = results_read((const char *const *)inputs.result_paths->pdata,
                                                  options->cell_patterns, error);
        if (!results || !write_study(page, &destination, format, options, results, error))
            return false;
    }
    return log_report_write(page, inputs.log_streams, inputs.log_paths, error) &&
           page_finish(page, error);
}

const struct command report_command = {
    .name = "report",
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = UINT_MAX,
    .summary = "findings, tables and plots from result files or HotSpot GC logs",
    .details =
        "Prints the findings and the tables, or with --out FILE.html writes them and the plots\n"
        "into one self-contained page. The plots need gnuplot. The formats csv, json and latex\n"
        "have a row for each cell, with intervals. A GC log is in the unified format of JDK 11 or\n"
        "later; give all the files of a rotated one, in any order.",
    .example = "gclab report study.jsonl -o report.html",
    .options = (const char *const[]){"cell", "baseline", "report format", "page", "plots", NULL},
    .run = run_report,
};
