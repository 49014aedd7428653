/* GitHub Flavored Markdown. */
#include "render/markup_writer.h"

#include <string.h>

static void append_escaped(GString *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("\\`*_[]<>|&~#$!@", *text))
            g_string_append_c(out, '\\');
        markup_append_printable(out, (const char[]){*text, '\0'});
    }
}

static void append_line(GString *out, const char *prefix, const char *text)
{
    g_string_append(out, prefix);
    append_escaped(out, text);
    g_string_append_c(out, '\n');
}

static void write_heading(GString *out, int level, const char *text)
{
    markup_separate_block(out);
    g_string_append_printf(out, "%.*s", level, "######");
    append_line(out, " ", text);
}

static void write_paragraph(GString *out, const char *text)
{
    markup_separate_block(out);
    append_line(out, "", text);
}

static void write_list(GString *out, const char *const *items)
{
    markup_separate_block(out);
    for (; *items; items++)
        append_line(out, "- ", *items);
}

/* Lines that are indented by four spaces are a code block, and need no escapes. */
static void write_code(GString *out, const char *text)
{
    TEXT_WRITER.write_code(out, text);
}

static void append_entry(GString *out, const char *text)
{
    g_string_append(out, "| ");
    append_escaped(out, text);
    g_string_append_c(out, ' ');
}

static void write_table(GString *out, const Table *table)
{
    size_t column_count = table_get_column_count(table);
    markup_separate_block(out);
    for (size_t i = 0; i < column_count; i++)
        append_entry(out, table_get_column(table, i)->title);
    g_string_append(out, "|\n");
    for (size_t i = 0; i < column_count; i++)
        g_string_append(out, table_get_column(table, i)->alignment == ALIGN_LEFT ? "|---" : "|--:");
    g_string_append(out, "|\n");
    for (size_t row = 0; row < table_get_row_count(table); row++) {
        for (size_t i = 0; i < column_count; i++)
            append_entry(out, table_get_entry(table, row, i));
        g_string_append(out, "|\n");
    }
}

/* Markdown has no syntax for a collapsible section, but admits HTML's. */
static void begin_collapsible(GString *out, const char *summary)
{
    HTML_WRITER.begin_collapsible(out, summary);
}

static void end_collapsible(GString *out)
{
    HTML_WRITER.end_collapsible(out);
}

const struct markup_writer MARKDOWN_WRITER = {
    .write_heading = write_heading,
    .write_paragraph = write_paragraph,
    .write_list = write_list,
    .write_code = write_code,
    .write_table = write_table,
    .begin_collapsible = begin_collapsible,
    .end_collapsible = end_collapsible,
    .file_signature = "<!-- gclab -->\n",
};
