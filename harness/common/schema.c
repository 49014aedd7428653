#include "common/schema.h"

#include <jansson.h>

double field_get_max(const struct field *field)
{
    /* Far above any real measurement, and small enough for sums and products to stay finite. The
     * times are about 3,000 years. */
    static const double MAX_BY_UNIT[] = {
        [UNIT_COUNT] = 0x1p63, [UNIT_BYTES] = 0x1p63, [UNIT_NS] = 0x1p63,      [UNIT_US] = 1e17,
        [UNIT_MS] = 1e14,      [UNIT_SECONDS] = 1e11, [UNIT_OPS_PER_S] = 1e15, [UNIT_RATIO] = 1e6,
    };
    return field->max ? field->max : MAX_BY_UNIT[field->unit];
}

bool field_is_present(const struct field *field, const void *member)
{
    static const struct any_list ZEROS;
    if (field_is_nested(field))
        return schema_has_values(field->get_schema(), member);
    return memcmp(member, &ZEROS, field->size) != 0;
}

bool schema_has_values(const struct schema *schema, const void *object)
{
    for (size_t i = 0; i < schema->field_count; i++)
        if (field_is_present(&schema->fields[i], (const char *)object + schema->fields[i].offset))
            return true;
    return false;
}

void schema_clear(const struct schema *schema, void *object)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        void *member = (char *)object + field->offset;
        if (field_is_nested(field))
            schema_clear(field->get_schema(), member);
        else if (field->type == FIELD_TEXT)
            free(*(char **)member);
        else if (field->type == FIELD_NUMBER_LIST)
            free(((struct number_list *)member)->items);
        else if (field->type == FIELD_NUMBER_MAP)
            free(((struct number_map *)member)->items);
        else if (field->type == FIELD_UNKNOWN_MEMBERS)
            json_decref(*(json_t **)member);
    }
    memset(object, 0, schema->struct_size);
}

struct field_path field_path_append(struct field_path path, const struct field *field)
{
    size_t length = strlen(path.text);
    if (field->type != FIELD_INLINE)
        snprintf(path.text + length, sizeof path.text - length, "%s%s", length ? "." : "",
                 field_get_json_name(field));
    return path;
}

const struct field *schema_find_field(const struct schema *schema, size_t offset, size_t size,
                                      struct field_path *path)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        if (offset < field->offset || offset + size > field->offset + field->size)
            continue;
        if (path)
            *path = field_path_append(*path, field);
        return size == field->size
                   ? field
                   : schema_find_field(field->get_schema(), offset - field->offset, size, path);
    }
    return NULL;
}
