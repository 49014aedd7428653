/* Builds a table with a row for each series, and the notes that report failures and unreliable
 * measurements. `rows` is an array of struct series. Main thread only. */
#ifndef GCLAB_REPORT_SERIES_TABLE_H
#define GCLAB_REPORT_SERIES_TABLE_H

#include "render/document.h"
#include "results/series.h"
#include "util/text.h"

enum column_flags {
    COLUMN_LEFT_ALIGNED = 1 << 0,
    COLUMN_HOTSPOT_PEER = 1 << 1, /* formats HotSpot's same collector instead of the row's series */
    COLUMN_OMIT_IF_UNIFORM = 1 << 2,      /* omitted if all its entries are equal */
    COLUMN_OMIT_IF_SINGLE_VALUE = 1 << 3, /* omitted if all its non-empty entries are equal */
};

typedef struct text series_formatter(const struct series *series);

struct series_column {
    const char *title; /* one line, or two with a newline between them */
    series_formatter *format_entry;
    unsigned flags;
};

/* A column whose entries are all empty is omitted. */
void series_table_write(Document *document, const struct series_column *columns,
                        size_t column_count, const GPtrArray *rows);

/* The same table, for the terminal. */
void series_table_append(GString *out, const struct series_column *columns, size_t column_count,
                         const GPtrArray *rows);

/* A note for each kind of failure, overload, throttling and trend of each series. */
void series_table_write_notes(Document *document, const GPtrArray *rows);

/* The same notes, as indented lines. */
void series_table_append_notes(GString *out, const GPtrArray *rows);

#endif
