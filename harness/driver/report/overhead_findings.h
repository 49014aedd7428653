/* What a report says of lower-bound overhead, for one workload and over a suite. Main thread only.
 */
#ifndef GCLAB_REPORT_OVERHEAD_FINDINGS_H
#define GCLAB_REPORT_OVERHEAD_FINDINGS_H

#include "render/page.h"
#include "report/selection.h"
#include "results/results.h"

/* Adds a sentence to the array of strings `findings`, if several heaps have a bound. */
void overhead_add_workload_finding(GPtrArray *findings, const GroupSelection *selection);

/* A section for each suite of report/suite_overhead.h, with findings, a table and plots. */
void overhead_write_suites(Page *page, const Results *results);

#endif
