/* The general summary of records: a table for each comparison group, with a row for each series.
 * Main thread only. */
#ifndef GCLAB_REPORT_SUMMARY_H
#define GCLAB_REPORT_SUMMARY_H

#include "render/document.h"
#include "results/results.h"

enum summary_extent { SUMMARY_PLAIN, SUMMARY_WITH_OVERHEAD };

void summary_write_table(Document *document, const GPtrArray *comparison_group,
                         enum summary_extent extent);

/* The table of every comparison group, with its title and notes, for the terminal. */
char *summary_format_tables(const Results *results, enum summary_extent extent);

#endif
