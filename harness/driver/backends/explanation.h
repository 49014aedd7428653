/* Runs a runner's `explain` verb, and decodes its answer. One thread at a time. */
#ifndef GCLAB_BACKENDS_EXPLANATION_H
#define GCLAB_BACKENDS_EXPLANATION_H

#include "backends/runner.h"
#include "results/explanation.h"

/* `explanation` must be zeroed. An answer with `error` is valid, so the caller checks for that. */
bool explanation_query_runner(const char *runner_path, const Machine *machine,
                              struct explanation *explanation, GError **error);

#endif
