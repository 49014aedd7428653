/* The output formats of a document. Each is a file of functions (render/markup_writer.h) and a row
 * of MARKUPS below. One thread at a time. */
#ifndef GCLAB_RENDER_MARKUP_H
#define GCLAB_RENDER_MARKUP_H

#include "render/document.h"

#include <stdbool.h>

/* A row has the enumerator, the value of --format or NULL, and the `struct markup_writer`. A
 * markup without a name is only for pages: render/destination.c selects it. The first row is the
 * default. */
#define MARKUPS(X)                                  \
    X(MARKUP_TEXT, "text", TEXT_WRITER)             \
    X(MARKUP_MARKDOWN, "markdown", MARKDOWN_WRITER) \
    X(MARKUP_HTML, NULL, HTML_WRITER)               \
    X(MARKUP_LATEX, NULL, LATEX_WRITER)

#define DECLARE_MARKUP_ENUMERATOR(enumerator, name, writer) enumerator,
enum markup { MARKUPS(DECLARE_MARKUP_ENUMERATOR) };

/* False if `name` is not a value of --format. */
bool markup_find(const char *name, enum markup *markup);

/* The values of --format, such as "text or markdown" for the separator " or ". */
char *markup_join_names(const char *separator);

/* The blocks only, without the header of a file. */
char *document_render(const Document *document, enum markup markup);

#endif
