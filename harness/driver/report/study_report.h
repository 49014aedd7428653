/* The report of result files: the findings, then plots and tables for each workload group. Main
 * thread only. */
#ifndef GCLAB_REPORT_STUDY_REPORT_H
#define GCLAB_REPORT_STUDY_REPORT_H

#include "render/page.h"
#include "results/results.h"

void study_report_write(Page *page, const Results *results);

/* Only the plots and tables of the workload groups. */
void study_report_write_workloads(Page *page, const Results *results);

#endif
