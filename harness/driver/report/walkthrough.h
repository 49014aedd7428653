/* Formats a runner's explanation: a diagram of each heap snapshot, and a list of what changed since
 * the previous one. One thread at a time. */
#ifndef GCLAB_REPORT_WALKTHROUGH_H
#define GCLAB_REPORT_WALKTHROUGH_H

#include "render/document.h"
#include "results/explanation.h"

/* `explanation` has no `error`. */
void walkthrough_write(Document *document, const struct explanation *explanation);

#endif
