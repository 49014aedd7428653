#include "render/table.h"

#include <stdbool.h>
#include <string.h>

/* A report may hold millions of entries, so they share one buffer. */
struct table {
    GArray *columns;       /* of struct table_column, whose titles it owns */
    GString *entries;      /* row by row, each with its terminating NUL */
    GArray *entry_offsets; /* of unsigned, into `entries` */
};

static void clear_column(void *column)
{
    g_free((char *)((struct table_column *)column)->title);
}

Table *table_new(const struct table_column *columns, size_t column_count)
{
    Table *table = g_new(Table, 1);
    *table = (Table){g_array_new(false, false, sizeof(struct table_column)), g_string_new(NULL),
                     g_array_new(false, false, sizeof(unsigned))};
    g_array_set_clear_func(table->columns, clear_column);
    for (size_t i = 0; i < column_count; i++)
        table_add_column(table, columns[i].title, columns[i].alignment);
    return table;
}

void table_free(Table *table)
{
    g_array_unref(table->columns);
    g_string_free(table->entries, true);
    g_array_unref(table->entry_offsets);
    g_free(table);
}

void table_add_column(Table *table, const char *title, enum alignment alignment)
{
    g_assert(table->entry_offsets->len == 0);
    struct table_column column = {g_strdup(title), alignment};
    g_array_append_val(table->columns, column);
}

void table_add_entry(Table *table, const char *text)
{
    unsigned offset = table->entries->len;
    g_array_append_val(table->entry_offsets, offset);
    g_string_append_len(table->entries, text, (gssize)strlen(text) + 1);
}

void table_add_row(Table *table, const char *const *entries, size_t entry_count)
{
    g_assert(entry_count == table->columns->len);
    for (size_t i = 0; i < entry_count; i++)
        table_add_entry(table, entries[i]);
}

size_t table_get_column_count(const Table *table)
{
    return table->columns->len;
}

const struct table_column *table_get_column(const Table *table, size_t column)
{
    return &g_array_index(table->columns, struct table_column, column);
}

size_t table_get_row_count(const Table *table)
{
    size_t column_count = table->columns->len;
    return column_count ? (table->entry_offsets->len + column_count - 1) / column_count : 0;
}

const char *table_get_entry(const Table *table, size_t row, size_t column)
{
    size_t index = row * table->columns->len + column;
    const char *entry =
        index < table->entry_offsets->len
            ? table->entries->str + g_array_index(table->entry_offsets, unsigned, index)
            : "";
    return *entry ? entry : "-";
}
