/* The findings of a study: for each workload its rankings, and what qualifies them. Main thread
 * only. */
#ifndef GCLAB_REPORT_FINDINGS_H
#define GCLAB_REPORT_FINDINGS_H

#include "render/document.h"
#include "results/results.h"

void findings_write(Document *document, const Results *results);

#endif
