/* A document is a list of typed blocks of plain text. It knows no markup: render/markup.h converts
 * it to one, and escapes the text. One thread at a time. */
#ifndef GCLAB_RENDER_DOCUMENT_H
#define GCLAB_RENDER_DOCUMENT_H

#include "render/table.h"

enum block_type {
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_LIST,
    BLOCK_CODE,
    BLOCK_TABLE,
    BLOCK_PLOT,
    BLOCK_COLLAPSIBLE,
};

typedef struct document Document;

struct block {
    enum block_type type;
    char *text; /* also a plot's caption and a collapsible section's summary; else NULL */
    union {
        int heading_level;
        GStrv list_items;
        Table *table;
        struct {
            /* Both NULL unless the plot has been drawn. */
            GBytes *plot_image;
            char *plot_stem; /* the path of its files, without an extension */
        };
        Document *section_body;
    };
};

struct document {
    GPtrArray *blocks;      /* of struct block */
    Document *open_section; /* private: receives new blocks; NULL if no section is open */
};

Document *document_new(void);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* `level` starts at 1. */
void document_add_heading(Document *document, int level, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void document_add_paragraph(Document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Copies an array of strings. An empty array adds no block. */
void document_add_list(Document *document, const GPtrArray *items);

/* Preformatted text, such as a command or a diagram. */
void document_add_code(Document *document, const char *text);

/* Takes ownership of `table`. */
void document_add_table(Document *document, Table *table);

/* The caller may set the block's `plot_image` and `plot_stem` at any time before rendering. */
struct block *document_add_plot(Document *document, const char *caption);

/* The blocks that are added between these calls form a section that is collapsed at first, in a
 * markup that supports it. Sections do not nest. */
void document_begin_collapsible(Document *document, const char *summary);
void document_end_collapsible(Document *document);

#endif
