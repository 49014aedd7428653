/* Formats quantities, lists and paragraphs for display. The driver never calls setlocale() for
 * numbers, so they are the same in every locale. Any thread. */
#ifndef GCLAB_UTIL_TEXT_H
#define GCLAB_UTIL_TEXT_H

#include <glib.h>
#include <stdint.h>

/* Returned by value, so that it can be an argument of printf() with nothing to free. */
struct text {
    char text[128];
};

#define NO_TEXT ((struct text){""})

struct text text_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Three significant digits and no exponent: "0.0123", "45.6", "7890". */
struct text format_number(double value);

/* Two significant digits. */
struct text format_two_digits(double value);

/* "950", "1.44 M", "2.01 G". */
struct text format_rate(double per_second);

/* "23.1 GiB". */
struct text format_bytes(uint64_t bytes);

/* Rounded up: "40 s", "12 min", "3.5 h", "11 days". */
struct text format_duration(int64_t ns);

static inline const char *get_plural_suffix(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Appends an item, after the separator unless it is the first. */
void text_append_item(GString *list, const char *separator, const char *item);

/* Appends a paragraph, broken into lines. `prefix` comes first: "\n" gives a blank line, and
 * "- " makes it an item of a list, whose further lines are indented. */
void text_append_wrapped(GString *out, const char *prefix, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The path without its extension, if it has one. */
char *path_remove_extension(const char *path);

#endif
