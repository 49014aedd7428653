#include "common/allocation.h"
#include "common/schema_json.h"

/* JSON holds only UTF-8, and a message may have been truncated inside a character. Such a string is
 * kept, with ? for each byte outside ASCII. */
static json_t *encode_string(const char *string)
{
    json_t *json = json_string(string);
    if (json)
        return json;
    char *ascii = require_memory(strdup(string));
    for (char *each = ascii; *each; each++)
        *each = *each & 0x80 ? '?' : *each;
    json = json_string(ascii);
    free(ascii);
    return json;
}

static json_t *encode_number(const struct field *field, double value)
{
    if (!isfinite(value))
        return json_null();
    return field->is_whole ? json_integer(llround(value)) : json_real(value);
}

static json_t *encode_list_item(const struct field *field, const void *items, size_t index)
{
    if (field->type == FIELD_STRING_LIST)
        return encode_string(((const char *const *)items)[index]);
    if (field->type == FIELD_INTEGER_LIST)
        return json_integer(((const int64_t *)items)[index]);
    if (field->type == FIELD_NUMBER_LIST)
        return encode_number(field, ((const double *)items)[index]);
    const struct schema *schema = field->get_schema();
    return schema_encode(schema, (const char *)items + index * schema->struct_size);
}

static json_t *encode_list(const struct field *field, const void *member)
{
    struct any_list list;
    memcpy(&list, member, sizeof list);
    json_t *array = json_array();
    for (size_t i = 0; i < list.count; i++)
        json_array_append_new(array, encode_list_item(field, list.items, i));
    return array;
}

static json_t *encode_integer_map(const struct integer_map *map)
{
    json_t *object = json_object();
    for (size_t i = 0; i < map->count; i++)
        json_object_set_new(object, map->items[i].name, json_integer(map->items[i].value));
    return object;
}

static json_t *encode_number_map(const struct field *field, const struct number_map *map)
{
    json_t *object = json_object();
    for (size_t i = 0; i < map->count; i++)
        json_object_set_new(object, map->items[i].name, encode_number(field, map->items[i].value));
    return object;
}

json_t *field_encode(const struct field *field, const void *member)
{
    if (!field_is_present(field, member))
        return NULL;
    switch (field->type) {
    case FIELD_INTEGER:
        return json_integer(get_integer(*(const optional_integer *)member));
    case FIELD_REAL:
        return json_real(get_number(*(const optional_real *)member));
    case FIELD_BOOLEAN:
        return json_boolean(is_true(*(const optional_boolean *)member));
    case FIELD_ENUM:
        return json_string(field->enum_names[*(const unsigned *)member]);
    case FIELD_NAME:
    case FIELD_TEXT:
        return encode_string(*(const char *const *)member);
    case FIELD_INTEGER_MAP:
        return encode_integer_map(member);
    case FIELD_NUMBER_MAP:
        return encode_number_map(field, member);
    case FIELD_UNKNOWN_MEMBERS:
        return json_deep_copy(*(json_t *const *)member);
    case FIELD_OBJECT:
    case FIELD_INLINE:
        return schema_encode(field->get_schema(), member);
    default:
        return encode_list(field, member);
    }
}

json_t *schema_encode(const struct schema *schema, const void *object)
{
    json_t *json = json_object();
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        json_auto_t *value = field_encode(field, (const char *)object + field->offset);
        if (field->type == FIELD_INLINE || field->type == FIELD_UNKNOWN_MEMBERS)
            json_object_update_recursive(json, value);
        else
            json_object_set(json, field_get_json_name(field), value);
    }
    return json;
}
