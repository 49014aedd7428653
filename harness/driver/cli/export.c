/* `gclab export`: result files in the formats of other tools. */
#include "cli/command.h"
#include "export/formats.h"

#include <limits.h>

static bool run_export(const Options *options, GError **error)
{
    struct export_request request = {.format_name = options->format,
                                     .input_paths = (const char *const *)options->operands,
                                     .cell_patterns = options->cell_patterns,
                                     .output_path = options->out};
    return export_run_writer(&request, error);
}

const struct command export_command = {
    .name = "export",
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = UINT_MAX,
    .summary = "convert result files for JMH's tools, benchmark trackers and spreadsheets",
    .details = EXPORT_FORMATS_HELP,
    .example = "gclab export trees.jsonl --format jmh -o jmh-result.json",
    .options = (const char *const[]){"export format", "cell", "export out", NULL},
    .run = run_export,
};
