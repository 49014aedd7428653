/* What the writers of the export formats share: reading the input, and writing the output. One
 * thread at a time. */
#ifndef GCLAB_EXPORT_EXPORT_H
#define GCLAB_EXPORT_EXPORT_H

#include "results/metrics.h"
#include "results/results.h"

struct export_request {
    const char *format_name;
    const char *const *input_paths;   /* ends with NULL */
    struct string_list cell_patterns; /* as for name_matches_any() */
    const char *output_path;          /* NULL for standard output */
};

typedef struct {
    GPtrArray *series; /* those with a successful fork: at least one, each with a distinct name */
    Results *results;  /* private: owns them */
} ExportedSeries;

/* Pools the matching records, except probes. Prints a notice for each series with failed or
 * overloaded forks, and for each warning. */
ExportedSeries *export_read_series(const struct export_request *request, GError **error);
void exported_series_free(ExportedSeries *exported);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExportedSeries, exported_series_free)

/* The cell's full name, with the page size if another series differs from it only in that. */
char *export_format_name(const struct series *series);

/* As metric_estimate_interval(), but NAN for a cost. Other tools judge only relative changes, so
 * they would raise alerts for negligible costs. */
struct interval export_estimate_metric(const struct metric *metric, const struct series *series);

/* Writes to standard output if `path` is NULL. Refuses to replace a result file. */
bool export_write_output(const char *path, const GString *contents, GError **error);

/* The whole of a JSON format's writer. `encode` converts an array of series to a JSON array or
 * object; an empty one is an error. */
bool export_write_json(const struct export_request *request,
                       struct json_t *(*encode)(const GPtrArray *all_series), GError **error);

#endif
