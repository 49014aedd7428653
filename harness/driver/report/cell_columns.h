/* The columns of a study's summary, which has a row for each cell. The CSV, the JSON and the LaTeX
 * of report/cell_summary.h all follow from them. Main thread only. */
#ifndef GCLAB_REPORT_CELL_COLUMNS_H
#define GCLAB_REPORT_CELL_COLUMNS_H

#include "report/baseline.h"
#include "report/suite_overhead.h"

#include <jansson.h>

struct cell_row {
    const struct series *series;
    const struct variant *variant;
    const struct suite_point *suite_point; /* NULL unless the cell is in a suite */
    /* Both NULL without --baseline. */
    const Baseline *baseline;
    const struct cell_ratio *ratio;
};

enum cell_column_flags {
    CELL_COLUMN_NEEDS_BASELINE = 1 << 0,
    CELL_COLUMN_ALL_HEAPS = 1 << 1, /* it describes the mean over all heaps, not the cell's heap */
    /* The LaTeX table of that kind of loop has it. */
    CELL_COLUMN_CLOSED_LOOP = 1 << 2,
    CELL_COLUMN_OPEN_LOOP = 1 << 3,
};

struct cell_column {
    const char *name;
    /* A column has one of these two. With an interval, NAME_low and NAME_high follow it. An absent
     * value is NULL or NAN. */
    json_t *(*encode)(const struct cell_row *row, const struct cell_column *column);
    struct interval (*estimate)(const struct cell_row *row, const struct cell_column *column);
    unsigned flags;

    /* For LaTeX. */
    const char *title;
    struct text (*format_number)(double value); /* NULL for text */
    const char *usual_text; /* optional: a table omits the column if it has no other entry */

    /* The arguments of `encode` or `estimate`. */
    struct measurement_ref ref, divisor;
    size_t config_offset, config_size;
    enum percentile percentile;
    enum cost_kind cost_kind;
};

/* Ends with a column whose name is NULL. */
extern const struct cell_column CELL_COLUMNS[];

/* NULL unless `value` is finite. */
json_t *encode_finite_number(double value);

#endif
