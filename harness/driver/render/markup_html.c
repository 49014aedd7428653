/* A self-contained HTML page, with its style sheet and its plots embedded. */
#include "render/markup_writer.h"
#include "util/text.h"

static const char VIEWPORT_AND_STYLE[] =
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<style>\n"
    "body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;\n"
    "  max-width: 72rem; margin: 0 auto; padding: 0 .75rem 3rem; overflow-wrap: anywhere }\n"
    "p, li { max-width: 52rem } ul { padding-left: 1.25rem }\n"
    "h1 { font-size: 1.6rem } h3 { font-size: 1.05rem }\n"
    "h2 { font-size: 1.25rem; margin-top: 2.5rem; border-bottom: 1px solid #ccc }\n"
    "figure { display: inline-block; vertical-align: top; width: 35rem; max-width: 100%;\n"
    "  margin: .5rem 0 1rem }\n"
    "figcaption { font-weight: 600; padding-right: 1rem } img { width: 100% }\n"
    ".scroll, pre { overflow-x: auto } pre { background: #f4f4f4; padding: .75rem; line-height: "
    "1.25 }\n"
    "table { border-collapse: collapse; font-size: .875rem; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .15rem .5rem; text-align: right; white-space: nowrap;\n"
    "  border-bottom: 1px solid #e0e0e0 }\n"
    ".left { text-align: left } summary { cursor: pointer; font-weight: 600; margin: .5rem 0 }\n"
    "</style>\n";

static void append_escaped(GString *out, const char *text)
{
    g_autofree char *escaped = g_markup_escape_text(text, -1);
    markup_append_printable(out, escaped);
}

static void append_element(GString *out, const char *tag, const char *attributes, const char *text)
{
    g_string_append_printf(out, "<%s%s>", tag, attributes);
    append_escaped(out, text);
    g_string_append_printf(out, "</%s>", tag);
}

static void append_element_line(GString *out, const char *tag, const char *text)
{
    append_element(out, tag, "", text);
    g_string_append_c(out, '\n');
}

static void write_heading(GString *out, int level, const char *text)
{
    markup_separate_block(out);
    append_element_line(out, text_printf("h%d", level).text, text);
}

static void write_paragraph(GString *out, const char *text)
{
    markup_separate_block(out);
    append_element_line(out, "p", text);
}

static void write_list(GString *out, const char *const *items)
{
    markup_separate_block(out);
    g_string_append(out, "<ul>\n");
    for (; *items; items++)
        append_element_line(out, "li", *items);
    g_string_append(out, "</ul>\n");
}

static void write_code(GString *out, const char *text)
{
    markup_separate_block(out);
    g_auto(GStrv) lines = markup_split_lines(text);
    g_string_append(out, "<pre>");
    for (char **line = lines; *line; line++) {
        append_escaped(out, *line);
        g_string_append_c(out, '\n');
    }
    g_string_append(out, "</pre>\n");
}

static const char *get_column_attributes(const Table *table, size_t column)
{
    return table_get_column(table, column)->alignment == ALIGN_LEFT ? " class=\"left\"" : "";
}

static void write_table(GString *out, const Table *table)
{
    size_t column_count = table_get_column_count(table);
    g_string_append(out, "<div class=\"scroll\"><table>\n<tr>");
    for (size_t i = 0; i < column_count; i++)
        append_element(out, "th", get_column_attributes(table, i),
                       table_get_column(table, i)->title);
    g_string_append(out, "</tr>\n");
    for (size_t row = 0; row < table_get_row_count(table); row++) {
        g_string_append(out, "<tr>");
        for (size_t i = 0; i < column_count; i++)
            append_element(out, "td", get_column_attributes(table, i),
                           table_get_entry(table, row, i));
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</table></div>\n");
}

/* In an <img>, an SVG can neither run a script nor share element IDs with another. */
static void write_plot(GString *out, const char *caption, GBytes *image)
{
    g_autofree char *base64 =
        g_base64_encode(g_bytes_get_data(image, NULL), g_bytes_get_size(image));
    g_autofree char *escaped = g_markup_escape_text(caption, -1);
    g_string_append_printf(out,
                           "<figure><figcaption>%s</figcaption><img alt=\"%s\" "
                           "src=\"data:image/svg+xml;base64,%s\"></figure>\n",
                           escaped, escaped, base64);
}

static void begin_collapsible(GString *out, const char *summary)
{
    g_string_append(out, "\n<details>");
    append_element_line(out, "summary", summary);
}

static void end_collapsible(GString *out)
{
    g_string_append(out, "\n</details>\n");
}

static void write_file_header(GString *out, const char *title)
{
    append_element_line(out, "title", title);
    g_string_append(out, VIEWPORT_AND_STYLE);
}

const struct markup_writer HTML_WRITER = {
    .write_heading = write_heading,
    .write_paragraph = write_paragraph,
    .write_list = write_list,
    .write_code = write_code,
    .write_table = write_table,
    .plot_extension = ".svg",
    .write_plot = write_plot,
    .begin_collapsible = begin_collapsible,
    .end_collapsible = end_collapsible,
    .file_signature = "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                      "<meta name=\"generator\" content=\"gclab\">\n",
    .write_file_header = write_file_header,
};
