#include "json_fields.h"

#include "common/schema_json.h"
#include "util/strings.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static G_GNUC_PRINTF(1, 0) json_t *parse_formatted_json(const char *format, va_list arguments)
{
    g_autofree char *text = g_strdelimit(g_strdup_vprintf(format, arguments), "'", '"');
    json_error_t error;
    json_t *json = json_loads(text, JSON_DECODE_ANY, &error);
    if (!json)
        fail_msg("invalid JSON (%s): %s", error.text, text);
    return json;
}

json_t *parse_json(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *json = parse_formatted_json(format, arguments);
    va_end(arguments);
    return json;
}

TrialRecord *decode_record(const json_t *json)
{
    TrialRecord *record = g_new0(TrialRecord, 1);
    struct schema_error error;
    if (!schema_decode(trial_record_get_schema(), json, record, &error))
        fail_msg("invalid record: %s", error.message);
    return record;
}

TrialRecord *parse_record(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(json_t) json = parse_formatted_json(format, arguments);
    va_end(arguments);
    return decode_record(json);
}

static json_t *find_field(const json_t *object, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", 0);
    json_t *value = (json_t *)object;
    for (char **key = keys; *key; key++)
        value = json_object_get(value, *key);
    return value;
}

bool has_field(const json_t *object, const char *path)
{
    return find_field(object, path) != NULL;
}

/* Fails the test unless `is_expected_type`. `container` is shown in the message. */
static void require_type(bool is_expected_type, const char *type_name, const char *path,
                         const json_t *container)
{
    if (is_expected_type)
        return;
    g_autofree char *text = json_dumps(container, SCHEMA_JSON_FLAGS);
    fail_msg("expected %s at %s in: %s", type_name, path, get_string_or(text, "NULL"));
}

json_t *get_field(const json_t *object, const char *path)
{
    json_t *value = find_field(object, path);
    require_type(value != NULL, "a value", path, object);
    return value;
}

json_t *get_array_field(const json_t *object, const char *path)
{
    json_t *value = find_field(object, path);
    require_type(json_is_array(value), "an array", path, object);
    return value;
}

const char *get_string_field(const json_t *object, const char *path)
{
    const json_t *value = find_field(object, path);
    require_type(json_is_string(value), "a string", path, object);
    return json_string_value(value);
}

double get_number_field(const json_t *object, const char *path)
{
    const json_t *value = find_field(object, path);
    require_type(json_is_number(value), "a number", path, object);
    return json_number_value(value);
}

json_int_t get_integer_field(const json_t *object, const char *path)
{
    const json_t *value = find_field(object, path);
    require_type(json_is_integer(value), "an integer", path, object);
    return json_integer_value(value);
}

bool get_boolean_field(const json_t *object, const char *path)
{
    const json_t *value = find_field(object, path);
    require_type(json_is_boolean(value), "a boolean", path, object);
    return json_is_true(value);
}

static size_t count_items(const json_t *array)
{
    require_type(json_is_array(array), "an array", "the top level", array);
    return json_array_size(array);
}

const char *get_string_item(const json_t *array, size_t index)
{
    const json_t *item = json_array_get(array, index);
    g_autofree char *path = g_strdup_printf("index %zu", index);
    require_type(json_is_string(item), "a string", path, array);
    return json_string_value(item);
}

bool has_string_item(const json_t *array, const char *expected)
{
    for (size_t i = 0; i < count_items(array); i++)
        if (g_str_equal(get_string_item(array, i), expected))
            return true;
    return false;
}

json_t *find_named_item(const json_t *array, const char *name)
{
    for (size_t i = 0; i < count_items(array); i++)
        if (g_str_equal(get_string_field(json_array_get(array, i), "name"), name))
            return json_array_get(array, i);
    return NULL;
}

char *join_string_items(const json_t *array, const char *path, const char *separator)
{
    g_autoptr(GPtrArray) items = strings_new();
    for (size_t i = 0; i < count_items(array); i++)
        g_ptr_array_add(items, g_strdup(path ? get_string_field(json_array_get(array, i), path)
                                             : get_string_item(array, i)));
    return strings_join(items, separator);
}

void assert_field_in_range(const json_t *object, const char *path, double min, double max)
{
    const double tolerance = 1e-9;
    double value = get_number_field(object, path);
    if (value < min - tolerance || value > max + tolerance)
        fail_msg("%s is %.9g, expected %.9g to %.9g", path, value, min, max);
}

void assert_field_equal(const json_t *object, const char *path, double expected)
{
    assert_field_in_range(object, path, expected, expected);
}
