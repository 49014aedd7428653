/* Structs that are defined by a table of fields. One table gives both the C struct and the
 * description from which it is decoded, validated, encoded, compared and freed. JSON therefore
 * exists only at the edge of a process or a file, in schema_json.h. One thread at a time.
 *
 *     #define EXAMPLE_FIELDS(X)                                     \
 *         X(NAME, collector, .is_required = true)                   \
 *         X(INTEGER, heap_bytes, .unit = UNIT_BYTES, .min = 1)      \
 *         X(OBJECT(duration_summary), pauses, )
 *     DEFINE_SCHEMA(example, EXAMPLE_FIELDS)
 *
 * defines `struct example` and `example_get_schema()`. A row has the type, the member's name, and
 * any initialisers of `struct field`. A zeroed member of any type is absent. */
#ifndef GCLAB_COMMON_SCHEMA_H
#define GCLAB_COMMON_SCHEMA_H

#include "common/interned.h"
#include "common/numbers.h"
#include "common/optional.h"

/* The C type of each is below, in MEMBER_TYPE_*. */
enum field_type {
    FIELD_INTEGER,
    FIELD_REAL,
    FIELD_BOOLEAN,
    FIELD_ENUM, /* a string in JSON; the value 0 is absent */
    /* Interned. A struct with only the types up to here, at any depth, is a plain value. */
    FIELD_NAME,
    FIELD_STRING_LIST,
    FIELD_INTEGER_LIST,
    FIELD_INTEGER_MAP,
    FIELD_OBJECT_LIST, /* of plain values */
    /* Owned by the struct. */
    FIELD_TEXT,
    FIELD_NUMBER_LIST,
    FIELD_NUMBER_MAP,
    FIELD_UNKNOWN_MEMBERS, /* the members that no table lists, kept so that rewriting loses none */
    /* Nested structs, which are absent if all their members are. */
    FIELD_OBJECT,
    FIELD_INLINE, /* its members are those of the enclosing JSON object */
};

enum unit {
    UNIT_COUNT,
    UNIT_BYTES,
    UNIT_NS,
    UNIT_US,
    UNIT_MS,
    UNIT_SECONDS,
    UNIT_OPS_PER_S,
    UNIT_RATIO,
};

struct field {
    const char *name;
    const char *json_name; /* if it differs from `name` */
    enum field_type type;
    size_t offset, size;
    const struct schema *(*get_schema)(void); /* of a nested struct, or of a list's items */
    const char *const *enum_names;            /* by value; the first and the last are NULL */

    /* For a number, or each number in a list or map. */
    enum unit unit;
    double min, max;  /* a `max` of 0 stands for the largest plausible value in `unit` */
    bool is_whole;    /* a NUMBER_LIST or NUMBER_MAP has integers only */
    bool allows_null; /* a NUMBER_LIST may have items without a measurement */

    bool is_required;                   /* whenever the enclosing object is present */
    bool (*is_valid)(const char *text); /* optional, for a TEXT */
    unsigned key_parts;                 /* the keys that include it: see enum key_part */
};

struct schema {
    const struct field *fields;
    size_t field_count;
    size_t struct_size;
};

/* The layout that all lists and maps share. */
struct any_list {
    const void *items;
    size_t count;
};

#define MEMBER_TYPE_INTEGER optional_integer
#define MEMBER_TYPE_REAL optional_real
#define MEMBER_TYPE_BOOLEAN optional_boolean
#define MEMBER_TYPE_ENUM(tag, names) enum tag
#define MEMBER_TYPE_NAME const char *
#define MEMBER_TYPE_STRING_LIST struct string_list
#define MEMBER_TYPE_INTEGER_LIST struct integer_list
#define MEMBER_TYPE_INTEGER_MAP struct integer_map
#define MEMBER_TYPE_OBJECT_LIST(tag) struct tag##_list
#define MEMBER_TYPE_TEXT char *
#define MEMBER_TYPE_NUMBER_LIST struct number_list
#define MEMBER_TYPE_NUMBER_MAP struct number_map
#define MEMBER_TYPE_UNKNOWN_MEMBERS struct json_t *
#define MEMBER_TYPE_OBJECT(tag) struct tag
#define MEMBER_TYPE_INLINE(tag) struct tag

/* The rows of these types have arguments, which become initialisers. */
#define FIELD_ENUM(tag, names) FIELD_ENUM, .enum_names = (names)
#define FIELD_OBJECT_LIST(tag) FIELD_OBJECT_LIST, .get_schema = tag##_get_schema
#define FIELD_OBJECT(tag) FIELD_OBJECT, .get_schema = tag##_get_schema
#define FIELD_INLINE(tag) FIELD_INLINE, .get_schema = tag##_get_schema

// clang-format off
#define DECLARE_MEMBER(kind, member, ...) MEMBER_TYPE_##kind member;
#define DESCRIBE_MEMBER(kind, member, ...)                                      \
    {.name = #member, .type = FIELD_##kind, .offset = offsetof(owner, member),  \
     .size = sizeof(MEMBER_TYPE_##kind), __VA_ARGS__},

#define DEFINE_SCHEMA(tag, FIELDS)                                              \
    struct tag {                                                                \
        FIELDS(DECLARE_MEMBER)                                                  \
    };                                                                          \
    struct tag##_list {                                                         \
        const struct tag *items;                                                \
        size_t count;                                                           \
    };                                                                          \
    static inline const struct schema *tag##_get_schema(void)                   \
    {                                                                           \
        typedef struct tag owner;                                               \
        static const struct field fields[] = {FIELDS(DESCRIBE_MEMBER)};         \
        static const struct schema schema = {                                   \
            fields, sizeof fields / sizeof *fields, sizeof(owner)};             \
        return &schema;                                                         \
    }
// clang-format on

/* In the functions below, `object` points to the struct that the schema describes, and `member` to
 * one of its members. */

static inline const char *field_get_json_name(const struct field *field)
{
    return field->json_name ? field->json_name : field->name;
}

static inline bool field_is_nested(const struct field *field)
{
    return field->type == FIELD_OBJECT || field->type == FIELD_INLINE;
}

double field_get_max(const struct field *field);
bool field_is_present(const struct field *field, const void *member);

/* Whether any member is present. */
bool schema_has_values(const struct schema *schema, const void *object);

/* Frees what the struct owns, and leaves every member absent. */
void schema_clear(const struct schema *schema, void *object);

/* A field's name in JSON with those of the objects around it, such as "pauses.max_ms". */
struct field_path {
    char text[128];
};

struct field_path field_path_append(struct field_path path, const struct field *field);

/* The field, at any depth, whose member has this offset and size. `path` may be NULL. */
const struct field *schema_find_field(const struct schema *schema, size_t offset, size_t size,
                                      struct field_path *path);

#endif
