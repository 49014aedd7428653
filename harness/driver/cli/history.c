/* `gclab history`: the builds at which performance changed. */
#include "report/history.h"
#include "cli/command.h"

#include <limits.h>

static bool run_history(const Options *options, GError **error)
{
    struct destination destination = options_get_destination(options);
    g_autoptr(Page) page = page_open(&destination, "Performance from build to build", error);
    g_autoptr(Results) results =
        page ? results_read((const char *const *)options->operands, options->cell_patterns, error)
             : NULL;
    if (!results)
        return false;
    history_write(page, results, options->threshold);
    return page_finish(page, error);
}

const struct command history_command = {
    .name = "history",
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = UINT_MAX,
    .summary = "find the builds at which performance changed",
    .details =
        "Reads the results of many commits, in any order, and names each lasting shift in a\n"
        "cell's throughput, latency, pauses, stalls, collector CPU time or footprint. With --out\n"
        "it also plots each series. Run it in the git repository, to order commits by ancestry.",
    .example = "gclab history results/*.jsonl -o history.html",
    .options = (const char *const[]){"threshold", "cell", "page format", "page", "plots", NULL},
    .run = run_history,
};
