/* Plain text for a terminal: wrapped paragraphs and aligned tables. */
#include "render/markup_writer.h"
#include "util/text.h"

#include <string.h>

static void write_heading(GString *out, int level G_GNUC_UNUSED, const char *text)
{
    markup_separate_block(out);
    markup_append_printable(out, text);
    g_string_append_c(out, '\n');
}

static void append_wrapped(GString *out, const char *prefix, const char *text)
{
    g_autoptr(GString) line = g_string_new(NULL);
    markup_append_printable(line, text);
    text_append_wrapped(out, prefix, "%s", line->str);
}

static void write_paragraph(GString *out, const char *text)
{
    markup_separate_block(out);
    append_wrapped(out, "", text);
}

static void write_list(GString *out, const char *const *items)
{
    markup_separate_block(out);
    for (; *items; items++)
        append_wrapped(out, "- ", *items);
}

static void write_code(GString *out, const char *text)
{
    markup_separate_block(out);
    g_auto(GStrv) lines = markup_split_lines(text);
    for (char **line = lines; *line; line++) {
        g_string_append(out, **line ? "    " : "");
        markup_append_printable(out, *line);
        g_string_append_c(out, '\n');
    }
}

struct column_layout {
    char *upper_title; /* NULL if the title has one line */
    const char *lower_title;
    enum alignment alignment;
    long width; /* in characters */
};

static struct column_layout compute_column_layout(const Table *table, size_t index)
{
    const struct table_column *column = table_get_column(table, index);
    const char *newline = strchr(column->title, '\n');
    struct column_layout layout = {.lower_title = column->title, .alignment = column->alignment};
    if (newline) {
        layout.upper_title = g_strndup(column->title, (size_t)(newline - column->title));
        layout.lower_title = newline + 1;
        layout.width = g_utf8_strlen(layout.upper_title, -1);
    }
    layout.width = MAX(layout.width, g_utf8_strlen(layout.lower_title, -1));
    for (size_t row = 0; row < table_get_row_count(table); row++)
        layout.width = MAX(layout.width, g_utf8_strlen(table_get_entry(table, row, index), -1));
    return layout;
}

static void append_entry(GString *out, const struct column_layout *layout, const char *text)
{
    enum { COLUMN_GAP = 2 };
    long padding = layout->width - g_utf8_strlen(text, -1);
    long left_padding = layout->alignment == ALIGN_LEFT ? 0 : padding;
    for (long i = 0; i < left_padding; i++)
        g_string_append_c(out, ' ');
    markup_append_printable(out, text);
    for (long i = left_padding; i < padding + COLUMN_GAP; i++)
        g_string_append_c(out, ' ');
}

static void end_row(GString *out)
{
    while (out->len && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

static void write_table(GString *out, const Table *table)
{
    size_t column_count = table_get_column_count(table);
    g_autofree struct column_layout *layouts = g_new(struct column_layout, column_count);
    bool has_upper_titles = false;
    for (size_t i = 0; i < column_count; i++) {
        layouts[i] = compute_column_layout(table, i);
        has_upper_titles = has_upper_titles || layouts[i].upper_title;
    }
    if (has_upper_titles) {
        for (size_t i = 0; i < column_count; i++) {
            g_autofree char *title = g_steal_pointer(&layouts[i].upper_title);
            append_entry(out, &layouts[i], title ? title : "");
        }
        end_row(out);
    }
    for (size_t i = 0; i < column_count; i++)
        append_entry(out, &layouts[i], layouts[i].lower_title);
    end_row(out);
    for (size_t row = 0; row < table_get_row_count(table); row++) {
        for (size_t i = 0; i < column_count; i++)
            append_entry(out, &layouts[i], table_get_entry(table, row, i));
        end_row(out);
    }
}

const struct markup_writer TEXT_WRITER = {
    .write_heading = write_heading,
    .write_paragraph = write_paragraph,
    .write_list = write_list,
    .write_code = write_code,
    .write_table = write_table,
};
