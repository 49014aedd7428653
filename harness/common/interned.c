#include "common/interned.h"

#include "common/allocation.h"

#include <search.h>
#include <stdarg.h>
#include <string.h>

struct blob {
    size_t byte_count;
    const void *bytes;
};

enum { BUCKET_COUNT = 1 << 10 };

static int compare_blobs(const void *left, const void *right)
{
    const struct blob *a = left;
    const struct blob *b = right;
    if (a->byte_count != b->byte_count)
        return a->byte_count < b->byte_count ? -1 : 1;
    return a->byte_count ? memcmp(a->bytes, b->bytes, a->byte_count) : 0;
}

uint32_t hash_bytes(const void *bytes, size_t byte_count)
{
    /* Multiplicative hashing of the length and the last eight bytes. */
    uint64_t tail = 0;
    if (byte_count >= sizeof tail)
        memcpy(&tail, (const char *)bytes + byte_count - sizeof tail, sizeof tail);
    else
        for (size_t i = 0; i < byte_count; i++)
            tail = tail << 8 | ((const unsigned char *)bytes)[i];
    return (uint32_t)((tail + byte_count) * UINT64_C(0x9e3779b97f4a7c15) >> 40);
}

const void *intern_bytes(const void *bytes, size_t byte_count)
{
    /* A search tree for each bucket, so that a few values take one comparison and many stay fast.
     */
    static void *trees[BUCKET_COUNT];
    void **tree = &trees[hash_bytes(bytes, byte_count) % BUCKET_COUNT];
    const struct blob *const *found = tfind(&(struct blob){byte_count, bytes}, tree, compare_blobs);
    if (found)
        return (*found)->bytes;
    struct blob *blob = require_memory(calloc(1, sizeof *blob + byte_count + sizeof(void *)));
    *blob = (struct blob){byte_count, blob + 1};
    if (byte_count)
        memcpy(blob + 1, bytes, byte_count);
    require_memory(tsearch(blob, tree, compare_blobs));
    return blob->bytes;
}

const char *intern_string(const char *string)
{
    return string ? intern_bytes(string, strlen(string)) : NULL;
}

const char *intern_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = NULL;
    int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    const char *interned = intern_string(require_memory(length < 0 ? NULL : string));
    free(string);
    return interned;
}

/* Joins the strings of `first` that `removed` lacks, and those of `second`. */
static struct string_list combine_lists(struct string_list first, struct string_list removed,
                                        struct string_list second)
{
    const char **items = require_memory(calloc(first.count + second.count + 1, sizeof *items));
    size_t count = 0;
    for (size_t i = 0; i < first.count; i++)
        if (!string_list_contains(removed, first.items[i]))
            items[count++] = intern_string(first.items[i]);
    for (size_t i = 0; i < second.count; i++)
        items[count++] = intern_string(second.items[i]);
    struct string_list list = {intern_bytes(items, count * sizeof *items), count};
    free(items);
    return list;
}

struct string_list string_list_intern(const char *const *items)
{
    struct string_list list = {items, 0};
    while (items && items[list.count])
        list.count++;
    return items ? string_list_concat(list, (struct string_list){0}) : list;
}

struct string_list string_list_concat(struct string_list first, struct string_list second)
{
    return combine_lists(first, (struct string_list){0}, second);
}

struct string_list string_list_append(struct string_list list, const char *item)
{
    return string_list_concat(list, (struct string_list){&item, 1});
}

struct string_list string_list_append_unique(struct string_list list, const char *item)
{
    return string_list_contains(list, item) ? list : string_list_append(list, item);
}

struct string_list string_list_subtract(struct string_list list, struct string_list removed)
{
    return combine_lists(list, removed, (struct string_list){0});
}

bool string_list_contains(struct string_list list, const char *item)
{
    for (size_t i = 0; i < list.count; i++)
        if (strcmp(list.items[i], item) == 0)
            return true;
    return false;
}

bool string_list_equals(struct string_list a, struct string_list b)
{
    for (size_t i = 0; i < a.count && i < b.count; i++)
        if (strcmp(a.items[i], b.items[i]) != 0)
            return false;
    return a.count == b.count;
}

struct integer_list integer_list_intern(const int64_t *items, size_t count)
{
    return (struct integer_list){intern_bytes(items, count * sizeof *items), count};
}

struct integer_map integer_map_intern(const struct integer_entry *items, size_t count)
{
    return (struct integer_map){intern_bytes(items, count * sizeof *items), count};
}

const struct integer_entry *integer_map_find(struct integer_map map, const char *name)
{
    for (size_t i = 0; i < map.count; i++)
        if (strcmp(map.items[i].name, name) == 0)
            return &map.items[i];
    return NULL;
}
