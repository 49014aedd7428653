#include "common/allocation.h"
#include "common/schema_json.h"

#include <stdarg.h>

/* The token that is being decoded, and the chain of those around it. */
struct cursor {
    const struct json_token *token;
    const struct cursor *parent; /* NULL at the root */
};

struct decoder {
    json_t **unknown_members; /* NULL to discard them */
    struct schema_error *error;
};

/* Errors */

static void write_path(FILE *stream, const struct cursor *cursor)
{
    const struct cursor *parent = cursor->parent;
    if (!parent)
        return;
    write_path(stream, parent);
    if (cursor->token->key) {
        fprintf(stream, "%s%s", parent->parent ? "." : "", cursor->token->key);
        return;
    }
    size_t index = 0;
    FOR_EACH_CHILD (child, parent->token)
        index += child < cursor->token;
    fprintf(stream, "[%zu]", index);
}

/* The message is cut at the end of its buffer, and stays terminated. */
static FILE *open_message(struct schema_error *error, const struct cursor *cursor)
{
    memset(error->message, 0, sizeof error->message);
    FILE *stream = require_memory(fmemopen(error->message, sizeof error->message - 1, "w"));
    fputs(cursor->parent ? "field `" : "the value", stream);
    write_path(stream, cursor);
    fputs(cursor->parent ? "`" : "", stream);
    return stream;
}

/* `format` says what was expected. Returns false. */
__attribute__((format(printf, 3, 4))) static bool
fail_expecting(const struct decoder *decoder, const struct cursor *cursor, const char *format, ...)
{
    enum { MAX_QUOTED_BYTES = 40 };
    json_auto_t *value = json_token_build_value(cursor->token);
    char *found = require_memory(json_dumps(value, SCHEMA_JSON_FLAGS | JSON_ENSURE_ASCII));
    FILE *stream = open_message(decoder->error, cursor);
    fprintf(stream, " is %.*s%s, but must be ", MAX_QUOTED_BYTES, found,
            strlen(found) > MAX_QUOTED_BYTES ? "..." : "");
    free(found);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stream, format, arguments);
    va_end(arguments);
    fclose(stream);
    return false;
}

static bool fail_missing(const struct decoder *decoder, const struct cursor *object,
                         const struct field *field)
{
    struct json_token token = {.key = field_get_json_name(field)};
    FILE *stream = open_message(decoder->error, &(struct cursor){&token, object});
    fputs(" is missing", stream);
    fclose(stream);
    return false;
}

/* Scalars */

static bool decode_number(const struct decoder *decoder, const struct cursor *cursor,
                          const struct field *field, bool is_whole, double *number)
{
    const struct json_token *token = cursor->token;
    *number = token->type == JSON_INTEGER ? (double)token->integer
              : token->type == JSON_REAL  ? token->real
                                          : NAN;
    /* Tools such as jq write 3.0 as 3, and large integers with an exponent. */
    bool is_integer = token->type == JSON_INTEGER || (*number == rint(*number) && *number < 0x1p63);
    double max = field_get_max(field);
    return (*number >= field->min && *number <= max && (is_integer || !is_whole)) ||
           fail_expecting(decoder, cursor, "%s from %g to %g", is_whole ? "an integer" : "a number",
                          field->min, max);
}

static bool decode_integer(const struct decoder *decoder, const struct cursor *cursor,
                           const struct field *field, int64_t *integer)
{
    double number = 0;
    if (!decode_number(decoder, cursor, field, true, &number))
        return false;
    *integer = cursor->token->type == JSON_INTEGER ? cursor->token->integer : (int64_t)number;
    return true;
}

static bool decode_name(const struct decoder *decoder, const struct cursor *cursor,
                        const char **name)
{
    if (cursor->token->type != JSON_STRING)
        return fail_expecting(decoder, cursor, "a string");
    *name = intern_string(cursor->token->string);
    return true;
}

static bool decode_text(const struct decoder *decoder, const struct cursor *cursor,
                        const struct field *field, char **text)
{
    if (cursor->token->type != JSON_STRING)
        return fail_expecting(decoder, cursor, "a string");
    if (field->is_valid && !field->is_valid(cursor->token->string))
        return fail_expecting(decoder, cursor, "a valid %s", field->name);
    *text = require_memory(strdup(cursor->token->string));
    return true;
}

static bool decode_enum(const struct decoder *decoder, const struct cursor *cursor,
                        const struct field *field, unsigned *value)
{
    const struct json_token *token = cursor->token;
    for (*value = 1; field->enum_names[*value]; ++*value)
        if (token->type == JSON_STRING && strcmp(token->string, field->enum_names[*value]) == 0)
            return true;
    const char *choices = field->enum_names[1];
    for (size_t i = 2; field->enum_names[i]; i++)
        choices = intern_printf("%s, %s", choices, field->enum_names[i]);
    return fail_expecting(decoder, cursor, "one of %s", choices);
}

/* Lists and maps */

static bool decode_object(const struct decoder *decoder, const struct cursor *cursor,
                          const struct schema *schema, void *object);

static size_t get_item_size(const struct field *field)
{
    switch (field->type) {
    case FIELD_STRING_LIST:
        return sizeof(const char *);
    case FIELD_INTEGER_LIST:
        return sizeof(int64_t);
    case FIELD_INTEGER_MAP:
        return sizeof(struct integer_entry);
    case FIELD_NUMBER_MAP:
        return sizeof(struct number_entry);
    case FIELD_OBJECT_LIST:
        return field->get_schema()->struct_size;
    default:
        return sizeof(double);
    }
}

static bool decode_item(const struct decoder *decoder, const struct cursor *cursor,
                        const struct field *field, void *item)
{
    struct integer_entry *integer_entry = item;
    struct number_entry *number_entry = item;
    switch (field->type) {
    case FIELD_STRING_LIST:
        return decode_name(decoder, cursor, item);
    case FIELD_INTEGER_LIST:
        return decode_integer(decoder, cursor, field, item);
    case FIELD_INTEGER_MAP:
        integer_entry->name = intern_string(cursor->token->key);
        return decode_integer(decoder, cursor, field, &integer_entry->value);
    case FIELD_NUMBER_MAP:
        number_entry->name = intern_string(cursor->token->key);
        return decode_number(decoder, cursor, field, field->is_whole, &number_entry->value);
    case FIELD_OBJECT_LIST:
        return decode_object(&(struct decoder){.error = decoder->error}, cursor,
                             field->get_schema(), item);
    default:
        *(double *)item = NAN;
        return (field->allows_null && cursor->token->type == JSON_NULL) ||
               decode_number(decoder, cursor, field, field->is_whole, item);
    }
}

static bool decode_collection(const struct decoder *decoder, const struct cursor *cursor,
                              const struct field *field, void *member)
{
    bool is_map = field->type == FIELD_INTEGER_MAP || field->type == FIELD_NUMBER_MAP;
    if (cursor->token->type != (is_map ? JSON_OBJECT : JSON_ARRAY))
        return fail_expecting(decoder, cursor, is_map ? "an object" : "an array");
    size_t count = 0;
    FOR_EACH_CHILD (child, cursor->token)
        count++;
    size_t item_size = get_item_size(field);
    char *items = require_memory(calloc(count ? count : 1, item_size));
    char *item = items;
    FOR_EACH_CHILD (child, cursor->token) {
        if (!decode_item(decoder, &(struct cursor){child, cursor}, field, item)) {
            free(items);
            return false;
        }
        item += item_size;
    }
    struct any_list list = {items, count};
    if (field->type != FIELD_NUMBER_LIST && field->type != FIELD_NUMBER_MAP) {
        list.items = intern_bytes(items, count * item_size);
        free(items);
    }
    memcpy(member, &list, sizeof list);
    return true;
}

/* Objects */

static bool decode_member(const struct decoder *decoder, const struct cursor *cursor,
                          const struct field *field, void *member)
{
    json_type type = cursor->token->type;
    int64_t integer = 0;
    double real = 0;
    bool is_valid = false;
    switch (field->type) {
    case FIELD_INTEGER:
        is_valid = decode_integer(decoder, cursor, field, &integer);
        *(optional_integer *)member = make_integer(integer);
        return is_valid;
    case FIELD_REAL:
        is_valid = decode_number(decoder, cursor, field, false, &real);
        *(optional_real *)member = make_real(real);
        return is_valid;
    case FIELD_BOOLEAN:
        *(optional_boolean *)member = make_boolean(type == JSON_TRUE);
        return type == JSON_TRUE || type == JSON_FALSE ||
               fail_expecting(decoder, cursor, "true or false");
    case FIELD_ENUM:
        return decode_enum(decoder, cursor, field, member);
    case FIELD_NAME:
        return decode_name(decoder, cursor, member);
    case FIELD_TEXT:
        return decode_text(decoder, cursor, field, member);
    case FIELD_OBJECT:
        return decode_object(decoder, cursor, field->get_schema(), member);
    default:
        return decode_collection(decoder, cursor, field, member);
    }
}

/* Adds the member's offset within the struct to `offset`. NULL if no field has this name. */
static const struct field *find_member(const struct schema *schema, const char *name,
                                       size_t *offset)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        const struct field *found = NULL;
        if (field->type == FIELD_INLINE)
            found = find_member(field->get_schema(), name, offset);
        else if (field->type != FIELD_UNKNOWN_MEMBERS &&
                 strcmp(field_get_json_name(field), name) == 0)
            found = field;
        if (found) {
            *offset += field->offset;
            return found;
        }
    }
    return NULL;
}

/* As find_member(), through a direct-mapped cache: a file repeats the same names in every record.
 */
static const struct field *find_cached_member(const struct schema *schema, const char *name,
                                              size_t *offset)
{
    enum { CACHE_SIZE = 1 << 9 };
    static struct cached_member {
        const struct schema *schema;
        const struct field *field;
        size_t offset;
    } cache[CACHE_SIZE];
    size_t hash = hash_bytes(name, strlen(name)) + schema->field_count;
    struct cached_member *entry = &cache[hash % CACHE_SIZE];
    if (entry->schema != schema || !entry->field ||
        strcmp(field_get_json_name(entry->field), name) != 0) {
        *entry = (struct cached_member){.schema = schema};
        entry->field = find_member(schema, name, &entry->offset);
    }
    *offset = entry->offset;
    return entry->field;
}

/* Returns the object that holds the unknown members of the object at the cursor. */
static json_t *get_unknown_object(const struct decoder *decoder, const struct cursor *cursor)
{
    if (!cursor->parent) {
        if (!*decoder->unknown_members)
            *decoder->unknown_members = json_object();
        return *decoder->unknown_members;
    }
    json_t *parent = get_unknown_object(decoder, cursor->parent);
    if (!json_object_get(parent, cursor->token->key))
        json_object_set_new(parent, cursor->token->key, json_object());
    return json_object_get(parent, cursor->token->key);
}

static bool check_required(const struct decoder *decoder, const struct cursor *cursor,
                           const struct schema *schema, const void *object)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        const void *member = (const char *)object + field->offset;
        if (field->is_required && !field_is_present(field, member))
            return fail_missing(decoder, cursor, field);
        if (field->type == FIELD_INLINE &&
            !check_required(decoder, cursor, field->get_schema(), member))
            return false;
    }
    return true;
}

static bool decode_object(const struct decoder *decoder, const struct cursor *cursor,
                          const struct schema *schema, void *object)
{
    if (cursor->token->type != JSON_OBJECT)
        return fail_expecting(decoder, cursor, "an object");
    FOR_EACH_CHILD (child, cursor->token) {
        struct cursor member_cursor = {child, cursor};
        size_t offset = 0;
        const struct field *field = find_cached_member(schema, child->key, &offset);
        void *member = (char *)object + offset;
        if (!field && decoder->unknown_members)
            json_object_set_new(get_unknown_object(decoder, cursor), child->key,
                                json_token_build_value(child));
        if (!field || child->type == JSON_NULL)
            continue;
        if (field_is_present(field, member))
            return fail_expecting(decoder, &member_cursor, "given only once");
        if (!decode_member(decoder, &member_cursor, field, member))
            return false;
    }
    return check_required(decoder, cursor, schema, object);
}

bool schema_decode_tokens(const struct schema *schema, const struct json_token *root, void *object,
                          struct schema_error *error)
{
    struct decoder decoder = {.error = error};
    for (size_t i = 0; i < schema->field_count; i++)
        if (schema->fields[i].type == FIELD_UNKNOWN_MEMBERS)
            decoder.unknown_members = (json_t **)((char *)object + schema->fields[i].offset);
    bool is_valid = decode_object(&decoder, &(struct cursor){root, NULL}, schema, object);
    if (!is_valid)
        schema_clear(schema, object);
    return is_valid;
}

bool schema_decode(const struct schema *schema, const json_t *json, void *object,
                   struct schema_error *error)
{
    struct json_tokens tokens = {0};
    json_tokens_append_value(&tokens, NULL, json);
    bool is_valid = schema_decode_tokens(schema, tokens.items, object, error);
    free(tokens.items);
    return is_valid;
}
