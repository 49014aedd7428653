#include "render/document.h"

static void free_block(void *data)
{
    struct block *block = data;
    if (block->type == BLOCK_LIST)
        g_strfreev(block->list_items);
    else if (block->type == BLOCK_TABLE)
        table_free(block->table);
    else if (block->type == BLOCK_COLLAPSIBLE)
        document_free(block->section_body);
    if (block->type == BLOCK_PLOT) {
        g_bytes_unref(block->plot_image);
        g_free(block->plot_stem);
    }
    g_free(block->text);
    g_free(block);
}

Document *document_new(void)
{
    Document *document = g_new(Document, 1);
    *document = (Document){.blocks = g_ptr_array_new_with_free_func(free_block)};
    return document;
}

void document_free(Document *document)
{
    g_ptr_array_unref(document->blocks);
    g_free(document);
}

/* Takes ownership of `text`. */
static struct block *add_block(Document *document, enum block_type type, char *text)
{
    struct block *block = g_new0(struct block, 1);
    block->type = type;
    block->text = text;
    g_ptr_array_add((document->open_section ? document->open_section : document)->blocks, block);
    return block;
}

void document_add_heading(Document *document, int level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_block(document, BLOCK_HEADING, g_strdup_vprintf(format, arguments))->heading_level = level;
    va_end(arguments);
}

void document_add_paragraph(Document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_block(document, BLOCK_PARAGRAPH, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void document_add_list(Document *document, const GPtrArray *items)
{
    if (items->len == 0)
        return;
    GStrv copies = g_new0(char *, items->len + 1);
    for (unsigned i = 0; i < items->len; i++)
        copies[i] = g_strdup(items->pdata[i]);
    add_block(document, BLOCK_LIST, NULL)->list_items = copies;
}

void document_add_code(Document *document, const char *text)
{
    add_block(document, BLOCK_CODE, g_strdup(text));
}

void document_add_table(Document *document, Table *table)
{
    add_block(document, BLOCK_TABLE, NULL)->table = table;
}

struct block *document_add_plot(Document *document, const char *caption)
{
    return add_block(document, BLOCK_PLOT, g_strdup(caption));
}

void document_begin_collapsible(Document *document, const char *summary)
{
    g_assert(!document->open_section);
    struct block *section = add_block(document, BLOCK_COLLAPSIBLE, g_strdup(summary));
    section->section_body = document_new();
    document->open_section = section->section_body;
}

void document_end_collapsible(Document *document)
{
    g_assert(document->open_section);
    document->open_section = NULL;
}
