/* States the analysis of a GC log in sentences. One thread at a time. */
#ifndef GCLAB_REPORT_LOG_FINDINGS_H
#define GCLAB_REPORT_LOG_FINDINGS_H

#include "gclog/log_analysis.h"

/* An array of strings, with the warnings first. */
GPtrArray *log_collect_findings(const struct log_analysis *analysis);

#endif
