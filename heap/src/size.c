/* Parsing and formatting sizes. */
#include <ctype.h>
#include <errno.h>
#include <gclab/size.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SIZE_SYNTAX \
    "write a number above 0 with an optional unit k, m, g or t, such as 512m, 1.5g or 8GiB"

static const char UNITS[] = "kmgt";

/* Returns the base-2 logarithm of `unit` in bytes, or -1 if `unit` is unknown. */
static int parse_unit_shift(const char *unit)
{
    if (*unit == '\0' || strcasecmp(unit, "b") == 0)
        return 0;
    const char *letter = strchr(UNITS, *unit | ('a' - 'A'));
    const char *rest = unit + 1;
    if (!letter || (*rest && strcasecmp(rest, "b") != 0 && strcasecmp(rest, "ib") != 0))
        return -1;
    return 10 * (int)(letter - UNITS + 1);
}

/* Returns the fraction whose decimal digits are `digits`, times 2^`shift`, rounded down. Unlike
 * strtod(), this is exact and does not depend on the locale. */
static uint64_t scale_fraction(const char *digits, size_t digit_count, int shift)
{
    uint64_t scaled = 0;
    for (size_t i = digit_count; i > 0; i--)
        scaled = (scaled + ((uint64_t)(digits[i - 1] - '0') << shift)) / 10;
    return scaled;
}

const char *gc_size_parse(const char *text, uint64_t *bytes)
{
    if (*text == '-')
        return "a size cannot be negative; " SIZE_SYNTAX;
    if (!isdigit((unsigned char)*text))
        return "not a size; " SIZE_SYNTAX;
    char *end = NULL;
    errno = 0;
    uint64_t integer_part = strtoull(text, &end, 10);
    const char *fraction = end + (end[0] == '.' && isdigit((unsigned char)end[1]));
    size_t digit_count = strspn(fraction, "0123456789");
    int shift = parse_unit_shift(fraction + digit_count);
    if (shift < 0)
        return "unknown unit; " SIZE_SYNTAX;
    if (digit_count > 0 && shift == 0)
        return "a fraction needs a unit; " SIZE_SYNTAX;
    if (errno == ERANGE || integer_part > (uint64_t)INT64_MAX >> shift)
        return "the size overflows; " SIZE_SYNTAX;
    uint64_t total_bytes = (integer_part << shift) + scale_fraction(fraction, digit_count, shift);
    if (total_bytes == 0)
        return "a size cannot be zero; " SIZE_SYNTAX;
    *bytes = total_bytes;
    return NULL;
}

struct gc_size_text gc_size_format(uint64_t bytes)
{
    char unit[2] = "";
    for (const char *next = UNITS; *next && bytes && bytes % GC_KIB == 0; next++) {
        bytes /= GC_KIB;
        unit[0] = *next;
    }
    struct gc_size_text result;
    snprintf(result.text, sizeof result.text, "%" PRIu64 "%s", bytes, unit);
    return result;
}
