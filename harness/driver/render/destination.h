/* Where a command's output goes, and in which format: the meaning of --out and --format. One thread
 * at a time. */
#ifndef GCLAB_RENDER_DESTINATION_H
#define GCLAB_RENDER_DESTINATION_H

#include "render/markup.h"

struct destination {
    const char *out;    /* the path of the output, or NULL for standard output */
    const char *format; /* the value of --format, or NULL */
    const char *plots;  /* the directory for each plot's images, data and script, or NULL */
    bool allows_summary_formats;
};

enum output_syntax { SYNTAX_MARKUP, SYNTAX_CSV, SYNTAX_JSON };

struct output_format {
    const char *name;
    const char *extensions[3]; /* ends with NULL */
    enum output_syntax syntax;
    enum markup markup; /* of SYNTAX_MARKUP */
    bool is_summary;    /* it has a row for each cell of a study, instead of a whole page */
};

/* The format that `format` names, or else the extension of `out`. It is text without either, and
 * HTML for a file without an extension. NULL if the format is unknown or not allowed. */
const struct output_format *destination_choose_format(const struct destination *destination,
                                                      GError **error);

/* Fails if `out` has contents that start neither with `signature` nor as a saved page does. */
bool destination_check_replaceable(const struct destination *destination, const char *signature,
                                   GError **error);

/* Prints `contents`, or saves them with a notice that calls them `description`. */
bool destination_write(const struct destination *destination, const GString *contents,
                       const char *description, GError **error);

#endif
