/* The outcome of `gclab compare`, for the terminal or a pull request. Main thread only. */
#ifndef GCLAB_REPORT_VERDICTS_H
#define GCLAB_REPORT_VERDICTS_H

#include "gate/verdict.h"
#include "render/document.h"

struct verdict_terms {
    double threshold; /* the smallest change of interest, as a fraction */
    bool strict;      /* an inconclusive metric fails too */
};

void verdicts_write(Document *document, const GateResult *result,
                    const struct verdict_terms *terms);

char *verdicts_format_json(const GateResult *result, const struct verdict_terms *terms);

/* For OUTCOME_NO_VERDICT: the cause and the remedy, as a clause. */
char *verdicts_explain_no_verdict(const GateResult *result);

#endif
