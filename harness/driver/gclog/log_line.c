#include "gclog/log_line.h"

#include "gclog/log_event.h"

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* Parses "2027-01-02T16:00:00.123+0100]". Many lines share a second, so the last one is cached. */
static double parse_date_ns(const char *text)
{
    enum {
        SECOND_LENGTH = sizeof "2027-01-02T16:00:00" - 1,
        ZONE_OFFSET = SECOND_LENGTH + 4,
        ZONE_LENGTH = 5
    };
    static char cached_second[SECOND_LENGTH + ZONE_LENGTH + 1];
    static double cached_unix_s = NAN;
    if (strcspn(text, "]") != ZONE_OFFSET + ZONE_LENGTH || text[SECOND_LENGTH] != '.')
        return NAN;
    char second[sizeof cached_second] = "";
    memcpy(second, text, SECOND_LENGTH);
    memcpy(second + SECOND_LENGTH, text + ZONE_OFFSET, ZONE_LENGTH);
    if (!g_str_equal(second, cached_second)) {
        g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(second, NULL);
        cached_unix_s = date ? (double)g_date_time_to_unix(date) : NAN;
        memcpy(cached_second, second, sizeof cached_second);
    }
    return cached_unix_s < 0 ? NAN
                             : (cached_unix_s + g_ascii_strtod(text + SECOND_LENGTH, NULL)) * 1e9;
}

/* Returns the text after the decorators. HotSpot writes its most precise clock last. */
static const char *parse_decorators(const char *text, struct log_line *line)
{
    static const struct {
        const char *suffix;
        double unit_ns;
    } CLOCK_UNITS[] = {{"s]", 1e9}, {"ms]", 1e6}, {"ns]", 1}};
    for (; *text == '['; text = skip_past(text, "]")) {
        line->has_only_gc_tag |= g_str_has_prefix(text, "[gc") && *skip_blanks(text + 3) == ']';
        if (!g_ascii_isdigit(text[1]))
            continue;
        double time_ns = parse_date_ns(text + 1);
        for (size_t i = 0; i < G_N_ELEMENTS(CLOCK_UNITS) && isnan(time_ns); i++)
            time_ns = parse_quantity(text + 1, CLOCK_UNITS[i].suffix) * CLOCK_UNITS[i].unit_ns;
        if (is_valid_quantity(time_ns))
            line->time_ns = llround(time_ns);
    }
    return text;
}

static struct log_line parse_line(const char *text)
{
    struct log_line line = {.time_ns = LOG_NO_TIME, .id = NO_ID};
    text = skip_blanks(parse_decorators(skip_blanks(text), &line));
    if (g_str_has_prefix(text, "GC(")) {
        line.id = (long)MIN(g_ascii_strtoull(skip_past(text, "("), NULL, 10), G_MAXINT32);
        text = skip_blanks(skip_past(text, ")"));
    }
    if (*text && strchr("YyO", *text) && text[1] == ':') {
        line.generation = *text;
        text = skip_blanks(text + 2);
    }
    line.text = text;
    return line;
}

/* Terminals and build servers add sequences such as ESC[32m. */
static void strip_ansi_escapes(char *text)
{
    for (char *escape = strchr(text, '\033'); escape; escape = strchr(escape, '\033')) {
        const char *rest = escape + 1 + strspn(escape + 1, "[0123456789;");
        rest += g_ascii_isalpha(*rest);
        memmove(escape, rest, strlen(rest) + 1);
    }
}

/* Text that was copied from an email or a web page contains them. */
static void replace_no_break_spaces(char *text)
{
    for (char *space = strstr(text, "\u00A0"); space; space = strstr(space, "\u00A0")) {
        *space = ' ';
        memmove(space + 1, space + 2, strlen(space + 2) + 1);
    }
}

/* Removes a byte order mark, ANSI escapes and the line ending, and replaces decimal commas. */
static const char *normalize_line(char *text)
{
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    strip_ansi_escapes(text);
    replace_no_break_spaces(text);
    g_strchomp(text);
    for (char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ','))
        if (comma > text && g_ascii_isdigit(comma[-1]) && g_ascii_isdigit(comma[1]))
            *comma = '.';
    return g_str_has_prefix(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
}

struct log_line log_line_parse(char *text)
{
    return parse_line(normalize_line(text));
}

bool log_line_has_known_collector(const struct log_line *line)
{
    static const char *const NAMES[] = {"Serial",     "Parallel",
                                        "G1",         "Concurrent Mark Sweep",
                                        "Shenandoah", "The Z Garbage Collector",
                                        "Epsilon",    "Epsilon GC",
                                        NULL};
    return g_str_has_prefix(line->text, "Using ") &&
           g_strv_contains(NAMES, skip_past(line->text, " "));
}
