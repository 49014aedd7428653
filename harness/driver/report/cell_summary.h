/* A study's summary, with a row for each cell other than probes: as a CSV or JSON file, or as the
 * tables of a LaTeX page. `results` must have such a cell, and `baseline` may be NULL. Main thread
 * only. */
#ifndef GCLAB_REPORT_CELL_SUMMARY_H
#define GCLAB_REPORT_CELL_SUMMARY_H

#include "render/destination.h"
#include "report/baseline.h"

/* `syntax` is SYNTAX_CSV or SYNTAX_JSON. Refuses to replace a file that gclab did not make so. */
bool cell_summary_write_data(const struct destination *destination, enum output_syntax syntax,
                             const Results *results, const Baseline *baseline, GError **error);

/* A table for each comparison group. */
void cell_summary_write_tables(Document *document, const Results *results);

#endif
