#include "util/text.h"

#include <math.h>
#include <string.h>

struct text text_printf(const char *format, ...)
{
    struct text result;
    va_list arguments;
    va_start(arguments, format);
    int length = g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    /* Truncation may have split a multibyte character. */
    const char *end = NULL;
    if (length >= (int)sizeof result.text && !g_utf8_validate(result.text, -1, &end))
        result.text[end - result.text] = '\0';
    return result;
}

static struct text format_significant_digits(double value, int digit_count)
{
    enum { MAX_DECIMALS = 6 };
    int decimals =
        value == 0 || !isfinite(value) ? 0 : digit_count - 1 - (int)floor(log10(fabs(value)));
    return text_printf("%.*f", CLAMP(decimals, 0, MAX_DECIMALS), value);
}

struct text format_number(double value)
{
    return format_significant_digits(value, 3);
}

struct text format_two_digits(double value)
{
    return format_significant_digits(value, 2);
}

struct text format_rate(double per_second)
{
    static const char *const PREFIXES[] = {"", " k", " M", " G"};
    size_t prefix = 0;
    for (; per_second >= 999.5 && prefix + 1 < G_N_ELEMENTS(PREFIXES); prefix++)
        per_second /= 1000;
    return text_printf("%s%s", format_number(per_second).text, PREFIXES[prefix]);
}

struct text format_bytes(uint64_t bytes)
{
    g_autofree char *size = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
    g_autoptr(GString) plain = g_string_new(size);
    g_string_replace(plain, "\u00a0", " ", 0);
    return text_printf("%s", plain->str);
}

struct text format_duration(int64_t ns)
{
    double seconds = ceil((double)ns / 1e9);
    if (seconds < 120)
        return text_printf("%.0f s", seconds);
    if (seconds < 120 * 60)
        return text_printf("%.0f min", ceil(seconds / 60));
    double hours = seconds / 3600;
    return hours < 72 ? text_printf("%.1f h", hours) : text_printf("%.0f days", ceil(hours / 24));
}

void text_append_item(GString *list, const char *separator, const char *item)
{
    g_string_append_printf(list, "%s%s", list->len ? separator : "", item);
}

void text_append_wrapped(GString *out, const char *prefix, const char *format, ...)
{
    enum { MAX_LINE_BYTES = 96 };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *paragraph = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_auto(GStrv) words = g_strsplit(paragraph, " ", 0);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_append(out, prefix);
    for (char **word = words; *word; word++) {
        if (line->len + strlen(*word) >= MAX_LINE_BYTES) {
            g_string_append_printf(out, "%s\n%*s", line->str, (int)strcspn(prefix, "\n"), "");
            g_string_truncate(line, 0);
        }
        text_append_item(line, " ", *word);
    }
    g_string_append_printf(out, "%s\n", line->str);
}

char *path_remove_extension(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    return dot && dot > name ? g_strndup(path, dot - path) : g_strdup(path);
}
