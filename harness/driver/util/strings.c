#include "util/strings.h"

GPtrArray *strings_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void strings_add_printf(GPtrArray *strings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(strings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void strings_add_unique(GPtrArray *strings, char *string)
{
    if (g_ptr_array_find_with_equal_func(strings, string, g_str_equal, NULL))
        g_free(string);
    else
        g_ptr_array_add(strings, string);
}

char *strings_join(const GPtrArray *strings, const char *separator)
{
    struct string_list list = {(const char *const *)strings->pdata, strings->len};
    return string_list_join(list, separator);
}

char *strings_join_abridged(const GPtrArray *strings)
{
    enum { MAX_COUNT = 3 };
    struct string_list first = {(const char *const *)strings->pdata, MIN(strings->len, MAX_COUNT)};
    g_autofree char *joined = string_list_join(first, ", ");
    return strings->len > MAX_COUNT
               ? g_strdup_printf("%s and %u more", joined, strings->len - MAX_COUNT)
               : g_steal_pointer(&joined);
}

char *string_list_join(struct string_list list, const char *separator)
{
    GString *joined = g_string_new(NULL);
    for (size_t i = 0; i < list.count; i++)
        g_string_append(g_string_append(joined, i ? separator : ""), list.items[i]);
    return g_string_free(joined, false);
}

GPtrArray *find_or_add_group(GPtrArray *groups, GHashTable *groups_by_key, char *key)
{
    GPtrArray *group = g_hash_table_lookup(groups_by_key, key);
    if (!group)
        g_ptr_array_add(groups, group = g_ptr_array_new());
    g_hash_table_insert(groups_by_key, key, group);
    return group;
}
