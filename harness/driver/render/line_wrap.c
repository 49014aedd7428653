#include "render/line_wrap.h"

#include "util/strings.h"

#include <string.h>

GPtrArray *wrap_lines(const char *text, long max_length)
{
    GPtrArray *lines = strings_new();
    /* Text that was truncated to a byte count may end within a character. */
    g_autofree char *valid_text = g_utf8_make_valid(text, -1);
    const char *rest = valid_text;
    for (long rest_length = g_utf8_strlen(rest, -1); rest_length > max_length;) {
        const char *limit = g_utf8_offset_to_pointer(rest, max_length);
        g_autofree char *window = g_strndup(rest, (size_t)(limit - rest) + 1);
        const char *space = strrchr(window, ' ');
        const char *end = space ? rest + (space - window) : limit;
        g_ptr_array_add(lines, g_strndup(rest, (size_t)(end - rest)));
        const char *next = space ? end + 1 : end;
        rest_length -= g_utf8_pointer_to_offset(rest, next);
        rest = next;
    }
    g_ptr_array_add(lines, g_strdup(rest));
    return lines;
}
