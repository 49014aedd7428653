/* The section that --baseline adds to a report: for each load, the geometric means with their plot,
 * and the ratio of each cell. Main thread only. */
#ifndef GCLAB_REPORT_BASELINE_REPORT_H
#define GCLAB_REPORT_BASELINE_REPORT_H

#include "render/page.h"
#include "report/baseline.h"

void baseline_report_write(Page *page, const Baseline *baseline);

#endif
