#include "cli/option_values.h"

#include "common/perf_events.h"
#include "util/diagnostics.h"
#include "util/text.h"

#include <gclab/size.h>
#include <inttypes.h>

/* Single values. `value` points to the type that each function names. */

typedef bool value_parser(const char *text, void *value, GError **error);

static bool read_integer(const char *text, int64_t min, int64_t max, int64_t *value, GError **error)
{
    return g_ascii_string_to_signed(text, 10, min, max, value, NULL) ||
           fail_usage(error, "not a whole number from %" PRId64 " to %" PRId64, min, max);
}

static bool read_thread_count(const char *text, void *int64_value, GError **error)
{
    return read_integer(text, 1, MAX_THREADS, int64_value, error);
}

static bool read_param_value(const char *text, void *int64_value, GError **error)
{
    return read_integer(text, INT64_MIN, INT64_MAX, int64_value, NULL) ||
           fail_usage(error, "'%s' is not a whole number below 2^63; `gclab list` shows each range",
                      text);
}

static bool read_name(const char *text, void *string, GError **error G_GNUC_UNUSED)
{
    *(const char **)string = intern_string(text);
    return true;
}

/* An alias becomes the event's name. */
static bool read_perf_event(const char *text, void *string, GError **error)
{
    const struct perf_event *event = perf_event_find(text);
    if (event)
        return read_name(event->name, string, error);
    g_autoptr(GString) names = g_string_new(NULL);
    for (event = PERF_EVENTS; event->name; event++)
        text_append_item(names, ", ", event->name);
    return fail_usage(error, "no event is called '%s'; choose from %s", text, names->str);
}

/* A number and then one character, such as 2.5x or 50%. The number is divided by `divisor`. */
static bool read_relative(const char *text, double divisor, struct quantity *quantity)
{
    double value = g_ascii_strtod(text, NULL) / divisor;
    quantity->relative = make_real(value);
    return g_regex_match_simple("^[0-9]*\\.?[0-9]+.$", text, 0, 0) && value >= 0.01 / divisor &&
           value <= 1000 / divisor;
}

static bool read_rate(const char *text, void *quantity, GError **error)
{
    if (g_str_equal(text, "max"))
        return true;
    if (g_str_has_suffix(text, "%"))
        return read_relative(text, 100, quantity) ||
               fail_usage(error, "not a share from 0.01%% to 1000%%, such as 50%%");
    char *unit = NULL;
    double rate = g_ascii_strtod(text, &unit);
    rate *= g_str_equal(unit, "k") ? 1e3 : g_str_equal(unit, "M") ? 1e6 : *unit ? 0 : 1;
    if (!(rate >= 1 && rate <= (double)MAX_RATE && fabs(rate - round(rate)) < 1e-3))
        return fail_usage(error,
                          "not a rate; write whole operations a second, such as 50000, 50k or "
                          "1.5M, a share of capacity such as 50%%, or max");
    ((struct quantity *)quantity)->absolute = make_integer(llround(rate));
    return true;
}

static bool read_heap(const char *text, void *quantity, GError **error)
{
    if (g_str_has_suffix(text, "x"))
        return read_relative(text, 1, quantity) ||
               fail_usage(error, "not a multiple from 0.01x to 1000x, such as 2.5x");
    uint64_t bytes = 0;
    const char *violation = gc_size_parse(text, &bytes);
    ((struct quantity *)quantity)->absolute = make_integer((int64_t)bytes);
    return !violation || fail_usage(error, "%s", violation);
}

/* Options with one value */

bool parse_integer(struct option_argument argument, GError **error)
{
    int64_t value = 0;
    bool is_valid =
        read_integer(argument.text, argument.option->min, argument.option->max, &value, error);
    *(optional_integer *)argument.member = make_integer(value);
    return is_valid;
}

bool parse_duration(struct option_argument argument, GError **error)
{
    static const struct {
        const char *name;
        int64_t ns;
    } UNITS[] = {{"us", NS_PER_US},    {"ms", NS_PER_MS},      {"s", NS_PER_S},
                 {"m", NS_PER_MINUTE}, {"min", NS_PER_MINUTE}, {"h", NS_PER_HOUR}};
    const struct option *option = argument.option;
    char *unit = NULL;
    double number = g_ascii_strtod(argument.text, &unit);
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++) {
        double ns = number * (double)UNITS[i].ns;
        if (g_str_equal(unit, UNITS[i].name) && ns >= (double)option->min &&
            ns <= (double)option->max) {
            *(optional_integer *)argument.member = make_integer(llround(ns));
            return true;
        }
    }
    return fail_usage(
        error,
        "not a time from %s to 24h; write a number with the unit us, ms, s, m or h, such as 500ms",
        option->min < NS_PER_MS ? "1us" : "1ms");
}

static bool parse_absolute(struct option_argument argument, value_parser *read_quantity,
                           const char *example, GError **error)
{
    struct quantity quantity = {0};
    if (!read_quantity(argument.text, &quantity, NULL) || !(get_number(quantity.absolute) > 0))
        return fail_usage(error, "write an amount above zero, such as %s", example);
    *(optional_integer *)argument.member = quantity.absolute;
    return true;
}

bool parse_size(struct option_argument argument, GError **error)
{
    return parse_absolute(argument, read_heap, "512m", error);
}

bool parse_throughput(struct option_argument argument, GError **error)
{
    return parse_absolute(argument, read_rate, "50000, 50k or 1.5M", error);
}

bool parse_percentage(struct option_argument argument, GError **error)
{
    *(double *)argument.member = g_ascii_strtod(argument.text, NULL) / 100;
    return g_regex_match_simple("^[0-9]*\\.?[0-9]+%$", argument.text, 0, 0) ||
           fail_usage(error, "not a percentage; write the sign too, as in 2.5%%");
}

bool parse_precision(struct option_argument argument, GError **error)
{
    if (!parse_percentage(argument, error))
        return false;
    double precision = *(double *)argument.member;
    return (precision >= 0.001 && precision <= 1) ||
           fail_usage(error, "choose from 0.1%% to 100%%");
}

bool parse_thread_count(struct option_argument argument, GError **error)
{
    int64_t count = 0;
    bool is_valid = read_thread_count(argument.text, &count, error);
    *(struct integer_list *)argument.member = integer_list_intern(&count, 1);
    return is_valid;
}

bool parse_arrivals(struct option_argument argument, GError **error)
{
    bool is_poisson = g_ascii_strcasecmp(argument.text, "poisson") == 0;
    *(enum arrival_process *)argument.member = is_poisson ? ARRIVALS_POISSON : ARRIVALS_EVEN;
    return is_poisson || g_str_equal(argument.text, "even") ||
           fail_usage(error, "choose even or poisson");
}

bool parse_markup(struct option_argument argument, GError **error)
{
    struct stdout_format *format = argument.member;
    g_autofree char *names = markup_join_names(", ");
    format->is_json = g_str_equal(argument.text, "json");
    return format->is_json || markup_find(argument.text, &format->markup) ||
           fail_usage(error, "choose %s or json", names);
}

bool parse_shard(struct option_argument argument, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(argument.text, "/", 2);
    guint64 number = 0;
    guint64 count = 0;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, MAX_TRIALS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &number, NULL))
        return fail_usage(error, "write I/N with I from 1 to N, such as 2/8");
    *(struct shard *)argument.member = (struct shard){number, count};
    return true;
}

bool parse_string(struct option_argument argument, GError **error)
{
    *(const char **)argument.member = intern_string(argument.text);
    return *argument.text || fail_usage(error, "empty; give a %s", argument.option->value_name);
}

/* Options with a list. `list` points to a struct with the layout of any_list. */

/* The array behind a list, which a NULL item terminates. `key` identifies the list. */
static GArray *get_storage(struct option_argument argument, const void *key, size_t item_size)
{
    GArray *items = g_hash_table_lookup(argument.list_storage, key);
    if (!items)
        g_hash_table_insert(argument.list_storage, (void *)key,
                            items = g_array_new(true, true, item_size));
    return items;
}

static void publish_items(void *list, const GArray *items)
{
    memcpy(list, &(struct any_list){items->data, items->len}, sizeof(struct any_list));
}

/* Adds each value of a comma-separated text that `items` does not have yet. */
static bool append_unique_values(const char *text, GArray *items, value_parser *read_value,
                                 GError **error)
{
    g_auto(GStrv) texts = g_strsplit(text, ",", 0);
    if (!*texts)
        return fail_usage(error, "no value; give one, or several with commas between them");
    size_t item_size = g_array_get_element_size(items);
    for (char **each = texts; *each; each++) {
        g_autofree void *item = g_malloc0(item_size);
        if (!read_value(g_strstrip(*each), item, error))
            return false;
        unsigned index = 0;
        while (index < items->len && memcmp(items->data + index * item_size, item, item_size) != 0)
            index++;
        if (index == items->len)
            g_array_append_vals(items, item, 1);
    }
    return true;
}

static bool append_values(struct option_argument argument, size_t item_size,
                          value_parser *read_value, GError **error)
{
    GArray *items = get_storage(argument, argument.member, item_size);
    bool is_valid = append_unique_values(argument.text, items, read_value, error);
    publish_items(argument.member, items);
    return is_valid;
}

bool append_string(struct option_argument argument, GError **error G_GNUC_UNUSED)
{
    const char *string = intern_string(argument.text);
    GArray *strings = get_storage(argument, argument.member, sizeof string);
    publish_items(argument.member, g_array_append_val(strings, string));
    return true;
}

bool append_names(struct option_argument argument, GError **error)
{
    return append_values(argument, sizeof(const char *), read_name, error);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Sorted, so that the same events in another order make the same cell. */
bool append_perf_events(struct option_argument argument, GError **error)
{
    bool is_valid = append_values(argument, sizeof(const char *), read_perf_event, error);
    g_array_sort(get_storage(argument, argument.member, sizeof(const char *)), compare_names);
    return is_valid;
}

bool append_heaps(struct option_argument argument, GError **error)
{
    return append_values(argument, sizeof(struct quantity), read_heap, error);
}

bool append_rates(struct option_argument argument, GError **error)
{
    return append_values(argument, sizeof(struct quantity), read_rate, error);
}

bool append_thread_counts(struct option_argument argument, GError **error)
{
    return append_values(argument, sizeof(int64_t), read_thread_count, error);
}

bool append_param_values(struct option_argument argument, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(argument.text, "=", 2);
    if (g_strv_length(parts) != 2)
        return fail_usage(error, "no value; write %s, such as depth=12",
                          argument.option->value_name);
    const char *name = intern_string(parts[0]);
    GArray *values = get_storage(argument, name, sizeof(int64_t));
    if (!append_unique_values(parts[1], values, read_param_value, error))
        return false;
    struct param_axis axis = {.name = name};
    publish_items(&axis.values, values);
    struct param_axis_list *axes = argument.member;
    *axes = param_axis_list_set(*axes, axis);
    return true;
}

bool append_shell_words(struct option_argument argument, GError **error)
{
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_shell_parse_argv(argument.text, NULL, &words, &cause))
        return cause->code == G_SHELL_ERROR_EMPTY_STRING || fail_usage(error, "%s", cause->message);
    struct string_list *list = argument.member;
    *list = string_list_concat(*list, string_list_intern((const char *const *)words));
    return true;
}

/* Adds the words to the set at `index`, which may be one past the last. */
static bool extend_flag_set(struct option_argument argument, size_t index, GError **error)
{
    GArray *sets = get_storage(argument, argument.member, sizeof(struct string_list));
    publish_items(argument.member, g_array_set_size(sets, index + 1));
    argument.member = &g_array_index(sets, struct string_list, index);
    return append_shell_words(argument, error);
}

bool append_flag_set(struct option_argument argument, GError **error)
{
    return extend_flag_set(argument, ((struct flag_set_list *)argument.member)->count, error);
}

bool append_flags(struct option_argument argument, GError **error)
{
    return extend_flag_set(argument, 0, error);
}
