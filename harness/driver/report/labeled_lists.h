/* Groups strings under labels, for lines such as "Marked: A C F". Labels and strings keep the order
 * in which they were first added. It suits a few dozen strings. One thread at a time. */
#ifndef GCLAB_REPORT_LABELED_LISTS_H
#define GCLAB_REPORT_LABELED_LISTS_H

#include <glib.h>

/* An array with an element for each label. */
GPtrArray *labeled_lists_new(void);

/* Copies both strings. Does nothing if the label already has an equal item. */
void labeled_lists_add_item(GPtrArray *lists, const char *label, const char *item);

/* Adds "LABEL: ITEMS" to the array of strings `lines` for each label. */
void labeled_lists_format_lines(const GPtrArray *lists, const char *separator, GPtrArray *lines);

#endif
