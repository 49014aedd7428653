/* The sentences and the table that present the rankings of a workload. Main thread only. */
#ifndef GCLAB_REPORT_RANKING_FINDINGS_H
#define GCLAB_REPORT_RANKING_FINDINGS_H

#include "render/document.h"
#include "report/ranking.h"

/* Adds to the array of strings `findings` who leads, and where the order changes. */
void ranking_add_findings(GPtrArray *findings, const Ranking *ranking);

/* One table for an array of Ranking, with a row for each entry. It omits a ranking of fewer than
 * two entries, whose sentence has the figure. */
void rankings_write_table(Document *document, const GPtrArray *rankings);

#endif
