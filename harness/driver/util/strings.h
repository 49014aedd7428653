/* Arrays of strings that grow, and their joins. Lists that do not change are in common/interned.h.
 */
#ifndef GCLAB_UTIL_STRINGS_H
#define GCLAB_UTIL_STRINGS_H

#include "common/interned.h"

#include <glib.h>

static inline const char *get_string_or(const char *string, const char *fallback)
{
    return string ? string : fallback;
}

/* An array that frees its strings. */
GPtrArray *strings_new(void);
void strings_add_printf(GPtrArray *strings, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes ownership of `string`, and frees it if the array has an equal one. Linear time. */
void strings_add_unique(GPtrArray *strings, char *string);

char *strings_join(const GPtrArray *strings, const char *separator);

/* The first few, as "a, b, c and 4 more". */
char *strings_join_abridged(const GPtrArray *strings);

char *string_list_join(struct string_list list, const char *separator);

/* Returns the array that `groups_by_key` has for `key`. A new one is also appended to `groups`,
 * which is to free it. Takes ownership of `key`, which `groups_by_key` is to free. */
GPtrArray *find_or_add_group(GPtrArray *groups, GHashTable *groups_by_key, char *key);

#endif
