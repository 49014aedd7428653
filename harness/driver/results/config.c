#include "results/config.h"

#include "common/schema_json.h"

bool config_is_open_loop(const struct trial_config *config)
{
    return is_present(config->rate) || is_present(config->basis.rate_share);
}

bool config_is_hotspot(const struct trial_config *config)
{
    return g_str_has_prefix(config->collector, HOTSPOT_PREFIX);
}

const char *config_get_build_name(const struct trial_config *config)
{
    return config_is_hotspot(config) ? config->build.jvm : config->build.commit;
}

/* A string is stood in for by its interned address, which is equal for equal contents. */
static void append_string(GString *key, const char *string)
{
    const char *interned = intern_string(string);
    g_string_append_len(key, (const char *)&interned, sizeof interned);
}

static int compare_entry_names(const void *left, const void *right)
{
    return strcmp(((const struct integer_entry *)left)->name,
                  ((const struct integer_entry *)right)->name);
}

/* The order of a JSON object's members has no meaning. */
static void append_sorted_map(GString *key, struct integer_map map)
{
    g_autofree struct integer_entry *sorted = g_memdup2(map.items, map.count * sizeof *map.items);
    if (map.count)
        qsort(sorted, map.count, sizeof *sorted, compare_entry_names);
    for (size_t i = 0; i < map.count; i++) {
        append_string(key, sorted[i].name);
        g_string_append_len(key, (const char *)&sorted[i].value, sizeof sorted[i].value);
    }
    append_string(key, NULL);
}

static void append_member(GString *key, const struct field *field, const void *member)
{
    if (field->type == FIELD_NAME) {
        append_string(key, *(const char *const *)member);
    } else if (field->type == FIELD_STRING_LIST) {
        const struct string_list *list = member;
        for (size_t i = 0; i < list->count; i++)
            append_string(key, list->items[i]);
        append_string(key, NULL);
    } else if (field->type == FIELD_INTEGER_MAP) {
        append_sorted_map(key, *(const struct integer_map *)member);
    } else if (field->type == FIELD_REAL) {
        /* At the precision of a file, so that a planned cell matches its stored records. */
        char digits[G_ASCII_DTOSTR_BUF_SIZE] = "";
        if (field_is_present(field, member))
            g_ascii_formatd(digits, sizeof digits, "%.15g",
                            get_number(*(const optional_real *)member));
        append_string(key, digits);
    } else {
        g_string_append_len(key, member, (gssize)field->size);
    }
}

static void append_members(GString *key, const struct schema *schema, const void *object,
                           unsigned key_parts)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        const void *member = (const char *)object + field->offset;
        if (field_is_nested(field))
            append_members(key, field->get_schema(), member, key_parts);
        else if (field->key_parts & key_parts)
            append_member(key, field, member);
    }
}

/* A digest, because a store may hold a million keys, and a driver that grows large shows in the
 * peak resident size of its children. */
char *config_make_key(const struct trial_config *config, unsigned key_parts)
{
    if (key_parts & KEY_HEAP && !is_present(config->basis.heap_multiple))
        key_parts |= KEY_HEAP_BYTES;
    if (key_parts & KEY_LOAD && !is_present(config->basis.rate_share))
        key_parts |= KEY_RATE;
    g_autoptr(GString) key = g_string_sized_new(1024);
    g_string_append_len(key, (const char *)&key_parts, sizeof key_parts);
    append_members(key, trial_config_get_schema(), config, key_parts);
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, key->str, (gssize)key->len);
}

static bool members_are_equal(const struct field *field, const void *first, const void *second)
{
    g_autoptr(GString) first_key = g_string_new(NULL);
    g_autoptr(GString) second_key = g_string_new(NULL);
    append_member(first_key, field, first);
    append_member(second_key, field, second);
    return g_string_equal(first_key, second_key);
}

static char *format_member(const struct field *field, const void *member)
{
    json_auto_t *value = field_encode(field, member);
    return value ? json_dumps(value, JSON_ENCODE_ANY) : g_strdup("none");
}

static char *find_difference(const struct schema *schema, struct field_path path,
                             const char *actual, const char *expected, unsigned key_parts)
{
    char *difference = NULL;
    for (size_t i = 0; i < schema->field_count && !difference; i++) {
        const struct field *field = &schema->fields[i];
        const char *actual_member = actual + field->offset;
        const char *expected_member = expected + field->offset;
        if (field_is_nested(field)) {
            difference = find_difference(field->get_schema(), field_path_append(path, field),
                                         actual_member, expected_member, key_parts);
        } else if (field->key_parts & key_parts &&
                   !members_are_equal(field, actual_member, expected_member)) {
            g_autofree char *actual_text = format_member(field, actual_member);
            g_autofree char *expected_text = format_member(field, expected_member);
            difference = g_strdup_printf("%s is %s, not %s", field_path_append(path, field).text,
                                         actual_text, expected_text);
        }
    }
    return difference;
}

char *config_describe_difference(const struct trial_config *actual,
                                 const struct trial_config *expected, unsigned key_parts)
{
    return find_difference(trial_config_get_schema(), (struct field_path){""}, (const char *)actual,
                           (const char *)expected, key_parts);
}
