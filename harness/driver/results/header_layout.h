/* HotSpot's two layouts of object headers, and which of them a list of flags chooses. */
#ifndef GCLAB_RESULTS_HEADER_LAYOUT_H
#define GCLAB_RESULTS_HEADER_LAYOUT_H

#include "results/config.h"

#define STANDARD_HEADERS_FLAG "-XX:-UseCompactObjectHeaders"
#define COMPACT_HEADERS_FLAG "-XX:+UseCompactObjectHeaders"

enum header_layout { HEADERS_UNSPECIFIED, HEADERS_STANDARD, HEADERS_COMPACT, HEADER_LAYOUT_COUNT };

/* The last flag decides, as it does in the JVM. */
enum header_layout header_layout_find(struct string_list flags);

/* "standard" or "compact"; NULL for HEADERS_UNSPECIFIED. */
const char *header_layout_get_name(enum header_layout layout);

/* The flags other than those that choose a layout. */
struct string_list header_layout_remove_flags(struct string_list flags);

#endif
