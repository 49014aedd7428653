/* The interface that each markup implements, and the functions that their implementations share.
 * Only render/ includes it. One thread at a time. */
#ifndef GCLAB_RENDER_MARKUP_WRITER_H
#define GCLAB_RENDER_MARKUP_WRITER_H

#include "render/markup.h"

/* Each function appends to `out`, and escapes the text that it is given. */
struct markup_writer {
    void (*write_heading)(GString *out, int level, const char *text);
    void (*write_paragraph)(GString *out, const char *text);
    void (*write_list)(GString *out, const char *const *items);
    void (*write_code)(GString *out, const char *text);
    void (*write_table)(GString *out, const Table *table);

    /* Both NULL unless the markup embeds plots. `image` is the contents of STEM + `plot_extension`.
     */
    const char *plot_extension;
    void (*write_plot)(GString *out, const char *caption, GBytes *image);
    /* NULL unless the markup refers to the files of --plots instead. */
    void (*write_plot_link)(GString *out, const char *caption, const char *stem);

    /* Both NULL if the markup shows the blocks of a collapsible section like any others. */
    void (*begin_collapsible)(GString *out, const char *summary);
    void (*end_collapsible)(GString *out);

    /* Starts a saved page, and identifies it as a file that a later page may replace. NULL if the
     * markup has no comments. */
    const char *file_signature;
    /* Optional: what follows the signature. */
    void (*write_file_header)(GString *out, const char *title);
};

#define DECLARE_MARKUP_WRITER(enumerator, name, writer) extern const struct markup_writer writer;
MARKUPS(DECLARE_MARKUP_WRITER)

const struct markup_writer *markup_get_writer(enum markup markup);

/* Whether `contents` starts with the `file_signature` of any markup. */
bool markup_has_file_signature(const char *contents, size_t byte_count);

void markup_write_blocks(const struct markup_writer *writer, GString *out,
                         const Document *document);

/* Appends an empty line, unless `out` is empty. */
void markup_separate_block(GString *out);

/* Replaces each control character by a space, so that the text is one line and cannot send escape
 * sequences to a terminal. */
void markup_append_printable(GString *out, const char *text);

/* The lines of a code block. A final newline does not start another line. */
GStrv markup_split_lines(const char *text);

#endif
