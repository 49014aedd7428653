/* The origin of results: the machines, the builds, and the commands that reproduce them. Main
 * thread only. */
#ifndef GCLAB_REPORT_PROVENANCE_H
#define GCLAB_REPORT_PROVENANCE_H

#include "render/document.h"
#include "results/results.h"

void provenance_write(Document *document, const Results *results);

#endif
