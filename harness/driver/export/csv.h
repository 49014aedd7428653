/* The entries of a CSV file (RFC 4180). Any thread. */
#ifndef GCLAB_EXPORT_CSV_H
#define GCLAB_EXPORT_CSV_H

#include <glib.h>
#include <jansson.h>

/* Appends `value` as one entry, which is empty if `value` is NULL. An array becomes "a b", and an
 * object "a=1 b=2". */
void csv_append_value(GString *out, json_t *value);

#endif
