/* The plots of a study. Each function omits its plot if the records lack the data, and its caption
 * names the cells that failed. `group` is a comparison group. One thread at a time. */
#ifndef GCLAB_REPORT_FIGURES_H
#define GCLAB_REPORT_FIGURES_H

#include "render/page.h"
#include "report/selection.h"
#include "report/suite_overhead.h"

/* Horizontal bars, with a row for each series. */
void figures_add_throughput(Page *page, const GPtrArray *group);
void figures_add_footprint(Page *page, const GPtrArray *group);
void figures_add_phases(Page *page, const GPtrArray *group);

/* A curve for each series. */
void figures_add_distribution(Page *page, const GPtrArray *group, enum histogram_kind kind);
void figures_add_utilisation(Page *page, const GPtrArray *group);

/* One measurement against another, or against a parameter of the study. */
void figures_add_trade_off(Page *page, const GroupSelection *selection);
void figures_add_latency_by_load(Page *page, const GroupSelection *selection);
void figures_add_overhead(Page *page, const GroupSelection *selection, enum cost_kind cost);
void figures_add_suite_overhead(Page *page, const Suite *suite, enum cost_kind cost);

/* `groups` is an array of comparison groups that differ only in their numbers of threads. */
void figures_add_scaling(Page *page, const GPtrArray *groups);

/* For a caption: "cache, heap 36m (3x), at 1.2 M ops/s". */
struct text figures_describe_group(const GPtrArray *group);

/* A plot of pauses, stalls or latency also names the series that were not in steady state. */
enum plotted_quantity { PLOTTED_RATES, PLOTTED_DELAYS };

/* The end of a caption, "; out-of-memory: zgc; overloaded: g1", for one group or an array of them.
 */
char *figures_format_group_warnings(const GPtrArray *group, enum plotted_quantity quantity);
char *figures_format_warnings(const GPtrArray *groups, enum plotted_quantity quantity);

#endif
