/* A LaTeX fragment for \input, which needs the packages booktabs and graphicx. It has no floats and
 * no sections, so that it can go anywhere in a paper, even inside a float. */
#include "render/line_wrap.h"
#include "render/markup_writer.h"

enum {
    /* A longer entry is wrapped. Most flags fit in this many characters. */
    MAX_LINE_LENGTH = 40,
    /* A tabular cannot span pages, so a table with more lines continues in another. */
    MAX_TABULAR_LINES = 40,
};

/* Scales the argument that follows it down to the width of the line, if it is wider. */
#define FIT_TO_LINE "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}"

/* Each replacement works in the font encodings OT1 and T1. Braces around a character prevent a
 * ligature, and keep it from being read as an argument of the preceding command. */
static const struct {
    gunichar character;
    const char *replacement;
} ESCAPES[] = {
    {'\\', "\\textbackslash{}"},
    {'{', "\\{"},
    {'}', "\\}"},
    {'$', "\\$"},
    {'&', "\\&"},
    {'#', "\\#"},
    {'%', "\\%"},
    {'_', "\\_"},
    {'^', "\\textasciicircum{}"},
    {'~', "\\textasciitilde{}"},
    {'<', "\\textless{}"},
    {'>', "\\textgreater{}"},
    {'|', "\\textbar{}"},
    {'"', "\\texttt{\\char34}"},
    {'`', "\\textasciigrave{}"},
    {'\'', "'{}"},
    {'[', "{[}"},
    {']', "{]}"},
    {'*', "{*}"},
    {u'±', "$\\pm$"},
    {u'≥', "$\\geq$"},
    {u'×', "$\\times$"},
    {u'µ', "$\\mu$"},
    {u'–', "\\textendash{}"},
    {u'…', "\\dots{}"},
};

static const char *find_replacement(gunichar character)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ESCAPES); i++)
        if (ESCAPES[i].character == character)
            return ESCAPES[i].replacement;
    return NULL;
}

/* pdfLaTeX stops at a character that its fonts lack. OT1 has Latin-1's letters but for four. */
static bool is_in_default_font(gunichar character)
{
    return character < 0x80 ||
           (character >= u'À' && character <= u'ÿ' && !g_utf8_strchr("ÐÞðþ", -1, character));
}

static void append_escaped(GString *out, const char *text)
{
    /* Text that was truncated to a byte count may end within a character. */
    g_autofree char *valid_text = g_utf8_make_valid(text, -1);
    for (const char *next = valid_text; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        const char *replacement = find_replacement(character);
        if (replacement)
            g_string_append(out, replacement);
        else if (!is_in_default_font(character))
            g_string_append_printf(out, "{[}U+%04X{]}", character);
        else
            g_string_append_unichar(out, g_unichar_iscntrl(character) ? ' ' : character);
        /* "--" and ",," are ligatures. */
        if ((*next == '-' || *next == ',') && next[1] == *next)
            g_string_append(out, "{}");
    }
}

static void append_enclosed(GString *out, const char *prefix, const char *text, const char *suffix)
{
    g_string_append(out, prefix);
    append_escaped(out, text);
    g_string_append(out, suffix);
}

/* The paper has a title of its own, so that of the page becomes a comment. */
static void write_heading(GString *out, int level, const char *text)
{
    markup_separate_block(out);
    if (level == 1)
        append_enclosed(out, "% ", text, "; needs \\usepackage{booktabs,graphicx}\n");
    else
        append_enclosed(out, "\\par\\medbreak{\\samepage\\raggedright\\noindent\\bfseries ", text,
                        "\\par}\\nopagebreak\n");
}

static void write_paragraph(GString *out, const char *text)
{
    markup_separate_block(out);
    append_enclosed(out, "{\\footnotesize\\raggedright\\noindent ", text, "\\par}\n");
}

static void write_list(GString *out, const char *const *items)
{
    for (; *items; items++)
        write_paragraph(out, *items);
}

static void write_code(GString *out, const char *text)
{
    markup_separate_block(out);
    g_auto(GStrv) lines = markup_split_lines(text);
    for (char **line = lines; *line; line++)
        append_enclosed(out, "{\\footnotesize\\ttfamily\\obeyspaces\\noindent\\strut{}", *line,
                        "\\par}\n");
}

static char get_alignment_letter(const Table *table, size_t column)
{
    return table_get_column(table, column)->alignment == ALIGN_LEFT ? 'l' : 'r';
}

/* Several lines form a tabular of their own, whose `position` is 't' or 'b'. */
static void append_entry(GString *out, const GPtrArray *lines, char position, char alignment)
{
    if (lines->len > 1)
        g_string_append_printf(out, "\\begin{tabular}[%c]{@{}%c@{}}", position, alignment);
    for (unsigned i = 0; i < lines->len; i++)
        append_enclosed(out, i ? "\\\\ " : "", lines->pdata[i], "");
    if (lines->len > 1)
        g_string_append(out, "\\end{tabular}");
}

static void append_title(GString *out, const Table *table, size_t column)
{
    g_auto(GStrv) parts = g_strsplit(table_get_column(table, column)->title, "\n", 2);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (char **part = parts; *part; part++)
        g_ptr_array_extend_and_steal(lines, wrap_lines(*part, MAX_LINE_LENGTH));
    append_entry(out, lines, 'b', get_alignment_letter(table, column));
}

static GPtrArray *wrap_entry(const Table *table, size_t row, size_t column)
{
    return wrap_lines(table_get_entry(table, row, column), MAX_LINE_LENGTH);
}

static void write_tabular(GString *out, const Table *table, size_t first_row, size_t end_row)
{
    size_t column_count = table_get_column_count(table);
    markup_separate_block(out);
    g_string_append(
        out,
        "{\\footnotesize\\setlength{\\tabcolsep}{4pt}\\smallskip\\noindent\n" FIT_TO_LINE "{%\n"
        "\\begin{tabular}{@{}");
    for (size_t i = 0; i < column_count; i++)
        g_string_append_c(out, get_alignment_letter(table, i));
    g_string_append(out, "@{}}\n\\toprule\n");
    for (size_t i = 0; i < column_count; i++)
        append_title(g_string_append(out, i ? " & " : ""), table, i);
    g_string_append(out, " \\\\\n\\midrule\n");
    for (size_t row = first_row; row < end_row; row++) {
        for (size_t i = 0; i < column_count; i++) {
            g_string_append(out, i ? " & " : "");
            g_autoptr(GPtrArray) lines = wrap_entry(table, row, i);
            append_entry(out, lines, 't', get_alignment_letter(table, i));
        }
        g_string_append(out, " \\\\\n");
    }
    g_string_append(out, "\\bottomrule\n\\end{tabular}}\\par\\smallskip}\n");
}

static void write_table(GString *out, const Table *table)
{
    size_t first_row = 0;
    size_t line_count = 0;
    for (size_t row = 0; row < table_get_row_count(table); row++) {
        size_t row_line_count = 1;
        for (size_t i = 0; i < table_get_column_count(table); i++) {
            g_autoptr(GPtrArray) lines = wrap_entry(table, row, i);
            row_line_count = MAX(row_line_count, lines->len);
        }
        if (row > first_row && line_count + row_line_count > MAX_TABULAR_LINES) {
            write_tabular(out, table, first_row, row);
            first_row = row;
            line_count = 0;
        }
        line_count += row_line_count;
    }
    write_tabular(out, table, first_row, table_get_row_count(table));
}

/* \includegraphics has no escapes, so a path with special characters is left to \graphicspath. */
static void write_plot_link(GString *out, const char *caption, const char *stem)
{
    g_autofree char *name = g_path_get_basename(stem);
    bool is_plain = g_regex_match_simple("\\A[-A-Za-z0-9_./ ]+\\z", stem, G_REGEX_RAW, 0);
    markup_separate_block(out);
    g_string_append_printf(
        out, "\\smallskip\\noindent" FIT_TO_LINE "{\\includegraphics{%s.pdf}}\\par\\nopagebreak\n",
        is_plain ? stem : name);
    write_paragraph(out, caption);
}

const struct markup_writer LATEX_WRITER = {
    .write_heading = write_heading,
    .write_paragraph = write_paragraph,
    .write_list = write_list,
    .write_code = write_code,
    .write_table = write_table,
    .write_plot_link = write_plot_link,
    .file_signature = "% gclab\n",
};
