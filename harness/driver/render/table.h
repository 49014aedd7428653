/* A table of plain text, with a title and an alignment for each column. It knows no markup. One
 * thread at a time. */
#ifndef GCLAB_RENDER_TABLE_H
#define GCLAB_RENDER_TABLE_H

#include <glib.h>

enum alignment { ALIGN_RIGHT, ALIGN_LEFT };

struct table_column {
    const char *title; /* one line, or two with a newline between them */
    enum alignment alignment;
};

typedef struct table Table;

/* Copies the columns and their titles. `columns` may be NULL if `column_count` is 0. */
Table *table_new(const struct table_column *columns, size_t column_count);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Only before the first entry. */
void table_add_column(Table *table, const char *title, enum alignment alignment);

/* Copies `text` into the next column of the last row, and starts a new row if that one is full. */
void table_add_entry(Table *table, const char *text);

/* Copies one entry for each column. */
void table_add_row(Table *table, const char *const *entries, size_t entry_count);
#define TABLE_ADD_ROW(table, ...)                              \
    table_add_row((table), (const char *const[]){__VA_ARGS__}, \
                  sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *))

size_t table_get_column_count(const Table *table);
const struct table_column *table_get_column(const Table *table, size_t column);

/* The titles do not count as a row. */
size_t table_get_row_count(const Table *table);

/* "-" for an empty entry. The result is valid until the table changes. */
const char *table_get_entry(const Table *table, size_t row, size_t column);

#endif
