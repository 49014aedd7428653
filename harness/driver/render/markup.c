#include "render/markup_writer.h"
#include "util/text.h"

#include <string.h>

#define DEFINE_MARKUP_ROW(enumerator, name, writer) [enumerator] = {name, &(writer)},
static const struct {
    const char *name;
    const struct markup_writer *writer;
} MARKUP_ROWS[] = {MARKUPS(DEFINE_MARKUP_ROW)};

bool markup_find(const char *name, enum markup *markup)
{
    for (size_t i = 0; i < G_N_ELEMENTS(MARKUP_ROWS); i++) {
        if (MARKUP_ROWS[i].name && g_str_equal(MARKUP_ROWS[i].name, name)) {
            *markup = (enum markup)i;
            return true;
        }
    }
    return false;
}

char *markup_join_names(const char *separator)
{
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(MARKUP_ROWS); i++)
        if (MARKUP_ROWS[i].name)
            text_append_item(names, separator, MARKUP_ROWS[i].name);
    return g_string_free(names, false);
}

const struct markup_writer *markup_get_writer(enum markup markup)
{
    return MARKUP_ROWS[markup].writer;
}

bool markup_has_file_signature(const char *contents, size_t byte_count)
{
    for (size_t i = 0; i < G_N_ELEMENTS(MARKUP_ROWS); i++) {
        const char *signature = MARKUP_ROWS[i].writer->file_signature;
        if (signature && byte_count >= strlen(signature) &&
            memcmp(contents, signature, strlen(signature)) == 0)
            return true;
    }
    return false;
}

static void write_block(const struct markup_writer *writer, GString *out, const struct block *block)
{
    switch (block->type) {
    case BLOCK_HEADING:
        writer->write_heading(out, block->heading_level, block->text);
        break;
    case BLOCK_PARAGRAPH:
        writer->write_paragraph(out, block->text);
        break;
    case BLOCK_LIST:
        writer->write_list(out, (const char *const *)block->list_items);
        break;
    case BLOCK_CODE:
        writer->write_code(out, block->text);
        break;
    case BLOCK_TABLE:
        writer->write_table(out, block->table);
        break;
    case BLOCK_PLOT:
        if (writer->write_plot && block->plot_image)
            writer->write_plot(out, block->text, block->plot_image);
        if (writer->write_plot_link && block->plot_stem)
            writer->write_plot_link(out, block->text, block->plot_stem);
        break;
    case BLOCK_COLLAPSIBLE:
        if (writer->begin_collapsible)
            writer->begin_collapsible(out, block->text);
        markup_write_blocks(writer, out, block->section_body);
        if (writer->end_collapsible)
            writer->end_collapsible(out);
        break;
    }
}

void markup_write_blocks(const struct markup_writer *writer, GString *out, const Document *document)
{
    for (unsigned i = 0; i < document->blocks->len; i++) {
        const struct block *block = document->blocks->pdata[i];
        const struct block *previous = i ? document->blocks->pdata[i - 1] : NULL;
        /* In plain text, a table directly follows only the line that is its title. */
        if (block->type == BLOCK_TABLE && previous &&
            (previous->type == BLOCK_LIST || previous->type == BLOCK_TABLE))
            markup_separate_block(out);
        write_block(writer, out, block);
    }
}

char *document_render(const Document *document, enum markup markup)
{
    GString *out = g_string_new(NULL);
    markup_write_blocks(markup_get_writer(markup), out, document);
    return g_string_free(out, false);
}

void markup_separate_block(GString *out)
{
    if (out->len && !g_str_has_suffix(out->str + out->len - MIN(out->len, 2), "\n\n"))
        g_string_append_c(out, '\n');
}

void markup_append_printable(GString *out, const char *text)
{
    for (; *text; text++)
        g_string_append_c(out, g_ascii_iscntrl(*text) ? ' ' : *text);
}

GStrv markup_split_lines(const char *text)
{
    GStrv lines = g_strsplit(text, "\n", 0);
    if (g_str_has_suffix(text, "\n"))
        g_clear_pointer(&lines[g_strv_length(lines) - 1], g_free);
    return lines;
}
