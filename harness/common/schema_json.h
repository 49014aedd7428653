/* Converts between JSON and the structs of schema.h, at the edge of a process or a file. One thread
 * at a time. */
#ifndef GCLAB_COMMON_SCHEMA_JSON_H
#define GCLAB_COMMON_SCHEMA_JSON_H

#include "common/json_tokens.h"
#include "common/schema.h"

/* Jansson's flags for the text of a record, and of its fields in other formats. */
#define SCHEMA_JSON_FLAGS (JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))

/* Names the field, what was expected and what was found. */
struct schema_error {
    char message[512];
};

/* `object` must be zeroed. A member that is null is absent. On a wrong type, a value out of range
 * or a missing required field, these return false and leave `object` zeroed. */
bool schema_decode(const struct schema *schema, const json_t *json, void *object,
                   struct schema_error *error);
bool schema_decode_tokens(const struct schema *schema, const struct json_token *root, void *object,
                          struct schema_error *error);

/* Absent members are omitted. */
json_t *schema_encode(const struct schema *schema, const void *object);

/* NULL if the member is absent. */
json_t *field_encode(const struct field *field, const void *member);

#endif
