#include "results/header_layout.h"

enum header_layout header_layout_find(struct string_list flags)
{
    for (size_t i = flags.count; i-- > 0;) {
        if (g_str_equal(flags.items[i], COMPACT_HEADERS_FLAG))
            return HEADERS_COMPACT;
        if (g_str_equal(flags.items[i], STANDARD_HEADERS_FLAG))
            return HEADERS_STANDARD;
    }
    return HEADERS_UNSPECIFIED;
}

const char *header_layout_get_name(enum header_layout layout)
{
    static const char *const NAMES[HEADER_LAYOUT_COUNT] = {
        [HEADERS_STANDARD] = "standard", [HEADERS_COMPACT] = "compact"};
    return NAMES[layout];
}

struct string_list header_layout_remove_flags(struct string_list flags)
{
    if (header_layout_find(flags) == HEADERS_UNSPECIFIED)
        return flags;
    return string_list_subtract(flags, STRING_LIST(STANDARD_HEADERS_FLAG, COMPACT_HEADERS_FLAG));
}
