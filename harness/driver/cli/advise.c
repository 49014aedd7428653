/* `gclab advise`: the best measured configuration under the user's limits. */
#include "cli/command.h"
#include "report/advice.h"

#include <limits.h>
#include <stdio.h>

static char *render_advice(const Advice *advice, enum markup markup)
{
    g_autoptr(Document) document = document_new();
    advice_write(document, advice);
    return document_render(document, markup);
}

static bool run_advise(const Options *options, GError **error)
{
    g_autoptr(Results) results =
        results_read((const char *const *)options->operands, options->cell_patterns, error);
    if (!results)
        return false;
    g_autoptr(Advice) advice = advice_new(results, &options->limits);
    g_autofree char *output = options->output.is_json
                                  ? advice_format_json(advice)
                                  : render_advice(advice, options->output.markup);
    fputs(output, stdout);
    return advice_is_satisfied(advice);
}

const struct command advise_command = {
    .name = "advise",
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = UINT_MAX,
    .summary = "name the best measured configuration under your limits",
    .details =
        "For each workload in the result files, names the collector, flags and heap with the\n"
        "highest throughput within the limits, and the runner-up. With --min-throughput it looks\n"
        "for the shortest pauses instead, or if those are limited too, for the least memory.\n"
        "gclab's collectors and HotSpot's get separate answers. The exit status is 1 if any\n"
        "answer has no configuration that qualifies.",
    .example = "gclab advise study.jsonl --max-latency 10ms --max-memory 512m",
    .options = (const char *const[]){"max-latency", "max-pause", "max-memory", "min-throughput",
                                     "cell", "markup", NULL},
    .run = run_advise,
};
