/* Splits a line of a unified GC log into its decorators and its message, and parses the quantities
 * in a message. Private to this directory. One thread at a time. */
#ifndef GCLAB_GCLOG_LOG_LINE_H
#define GCLAB_GCLOG_LOG_LINE_H

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Far longer than any recognised line. A longer one is read in several parts. */
enum { MAX_LINE_BYTES = 4096 };

enum { NO_ID = -1 };

struct log_line {
    int64_t time_ns;
    long id;              /* the n of GC(n), or NO_ID */
    char generation;      /* ZGC's Y, y or O, or 0 */
    bool has_only_gc_tag; /* its tags are [gc] */
    const char *text;     /* the message, after all of the above */
};

/* Modifies `text`, and the result points into it. */
struct log_line log_line_parse(char *text);

/* Whether the message is "Using NAME", with the name of a known collector. */
bool log_line_has_known_collector(const struct log_line *line);

/* Each parser below returns NAN unless the unit follows the number, so that a truncated line yields
 * no value. */

/* The text after the first occurrence of `marker`, or "" if there is none. */
static inline const char *skip_past(const char *text, const char *marker)
{
    const char *found = strstr(text, marker);
    return found ? found + strlen(marker) : "";
}

static inline double parse_quantity(const char *text, const char *unit)
{
    if (!g_ascii_isdigit(*text))
        return NAN;
    char *end;
    double number = g_ascii_strtod(text, &end);
    return g_str_has_prefix(end, unit) ? number : NAN;
}

static inline double parse_size_bytes(const char *text)
{
    static const char *const UNITS[] = {"B", "K", "M", "G", "T"};
    for (int i = 0; i < (int)G_N_ELEMENTS(UNITS); i++)
        if (!isnan(parse_quantity(text, UNITS[i])))
            return ldexp(parse_quantity(text, UNITS[i]), 10 * i);
    return NAN;
}

/* The duration that ends the line of a finished phase; the line of its start has none. */
static inline double parse_trailing_duration_ns(const struct log_line *line)
{
    const char *space = strrchr(line->text, ' ');
    return space ? parse_quantity(space + 1, "ms") * 1e6 : NAN;
}

/* False for NAN, and for a value from a corrupt file that would overflow an int64_t. */
static inline bool is_valid_quantity(double value)
{
    return value < 0x1p63;
}

#endif
