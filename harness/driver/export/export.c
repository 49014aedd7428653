#include "export/export.h"

#include "results/names.h"
#include "results/reader.h"
#include "results/warnings.h"
#include "util/diagnostics.h"
#include "util/files.h"

#include <jansson.h>

struct record_filter {
    struct string_list cell_patterns;
    Results *results;
};

static bool add_exported_record(void *data, TrialRecord *record, GError **error G_GNUC_UNUSED)
{
    const struct record_filter *filter = data;
    if (record->config.probe == PROBE_NONE &&
        name_matches_any(&record->config, filter->cell_patterns))
        results_add(filter->results, record);
    return true;
}

char *export_format_name(const struct series *series)
{
    g_autofree char *name = name_format_full(&series->config);
    return name_add_page_size(name, &series->config, series->next_page_variant != NULL);
}

struct interval export_estimate_metric(const struct metric *metric, const struct series *series)
{
    return metric_is_cost(metric) ? (struct interval){NAN, NAN, NAN}
                                  : metric_estimate_interval(metric, series);
}

static bool select_series(ExportedSeries *exported, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < exported->results->series->len; i++) {
        struct series *series = exported->results->series->pdata[i];
        char *name = export_format_name(series);
        if (!g_hash_table_add(names, name))
            return fail_usage(error,
                              "%s is there more than once, from different builds or machines; "
                              "export one run's results at a time, or use --format csv",
                              name);
        if (series->success_count)
            g_ptr_array_add(exported->series, series);
        if (series->failure_count)
            print_notice("%s: leaving out %u forks that did not succeed", name,
                         series->failure_count);
        if (series_is_overloaded(series))
            print_notice("%s: overloaded, so its latency is not valid", name);
    }
    g_autoptr(GPtrArray) warnings = warnings_describe_series(exported->series);
    for (unsigned i = 0; i < warnings->len; i++)
        print_notice("%s", (char *)warnings->pdata[i]);
    return true;
}

ExportedSeries *export_read_series(const struct export_request *request, GError **error)
{
    g_autoptr(ExportedSeries) exported = g_new(ExportedSeries, 1);
    *exported = (ExportedSeries){g_ptr_array_new(), results_new()};
    struct record_filter filter = {request->cell_patterns, exported->results};
    if (!result_files_read(request->input_paths, add_exported_record, &filter, error))
        return NULL;
    results_drop_superseded(exported->results);
    if (!select_series(exported, error))
        return NULL;
    if (exported->series->len == 0) {
        fail_usage(error, "no trial%s succeeded, so there is nothing to export",
                   request->cell_patterns.count ? " that matches --cell" : "");
        return NULL;
    }
    return g_steal_pointer(&exported);
}

void exported_series_free(ExportedSeries *exported)
{
    g_ptr_array_unref(exported->series);
    results_free(exported->results);
    g_free(exported);
}

bool export_write_output(const char *path, const GString *contents, GError **error)
{
    if (!path) {
        fputs(contents->str, stdout);
        return true;
    }
    /* Reading a pipe or a terminal would block. */
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && is_result_file(path))
        return fail_usage(
            error, "--out %s: a result file, which an export must not replace; choose another name",
            path);
    return file_write(path, contents, error);
}

bool export_write_json(const struct export_request *request,
                       json_t *(*encode)(const GPtrArray *all_series), GError **error)
{
    g_autoptr(ExportedSeries) exported = export_read_series(request, error);
    if (!exported)
        return false;
    json_auto_t *json = encode(exported->series);
    if (json_array_size(json) + json_object_size(json) == 0)
        return fail_usage(error,
                          "these results have no metric for --format %s; throughput comes from "
                          "runs without --rate",
                          request->format_name);
    g_autofree char *text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    if (!text)
        return fail_run(error, "cannot encode these results as JSON for --format %s",
                        request->format_name);
    g_autoptr(GString) contents = g_string_new(text);
    return export_write_output(request->output_path, g_string_append_c(contents, '\n'), error);
}
