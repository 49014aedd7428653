/* Wraps the text of a table's entry or of a plot's label. Only render/ includes it. Any thread. */
#ifndef GCLAB_RENDER_LINE_WRAP_H
#define GCLAB_RENDER_LINE_WRAP_H

#include <glib.h>

/* An array of at least one string, each valid UTF-8 of at most `max_length` characters. Lines break
 * at spaces, and within a word that is longer than a line. */
GPtrArray *wrap_lines(const char *text, long max_length);

#endif
