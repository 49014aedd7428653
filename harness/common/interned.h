/* Interned strings and lists: immutable, shared between equal values, and never freed. A struct
 * that holds only these is copied by assignment and needs no destructor. They suit values that
 * repeat, such as names, flags and parameters.
 *
 * A list whose `items` is NULL is absent, which is distinct from empty. String literals and static
 * arrays may stand in for interned ones, so compare contents and not addresses. One thread at a
 * time. */
#ifndef GCLAB_COMMON_INTERNED_H
#define GCLAB_COMMON_INTERNED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A cheap hash, for tables in which a collision costs only time. */
uint32_t hash_bytes(const void *bytes, size_t byte_count);

/* The result is aligned for any type, and a NULL pointer's worth of zero bytes follows it. */
const void *intern_bytes(const void *bytes, size_t byte_count);

/* NULL for NULL. */
const char *intern_string(const char *string);
const char *intern_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `items[count]` is NULL, so `items` also serves as an argument vector. */
struct string_list {
    const char *const *items;
    size_t count;
};

/* Interns the strings too. `items` ends with NULL; if it is NULL itself, the list is absent. */
struct string_list string_list_intern(const char *const *items);
#define STRING_LIST(...) string_list_intern((const char *const[]){__VA_ARGS__, NULL})

/* These return a new list. */
struct string_list string_list_concat(struct string_list first, struct string_list second);
struct string_list string_list_append(struct string_list list, const char *item);
struct string_list string_list_append_unique(struct string_list list, const char *item);
struct string_list string_list_subtract(struct string_list list, struct string_list removed);

bool string_list_contains(struct string_list list, const char *item);

/* An absent list equals an empty one. */
bool string_list_equals(struct string_list a, struct string_list b);

struct integer_list {
    const int64_t *items;
    size_t count;
};

struct integer_list integer_list_intern(const int64_t *items, size_t count);

/* In the order of insertion. */
struct integer_map {
    const struct integer_entry {
        const char *name;
        int64_t value;
    } * items;
    size_t count;
};

/* The names must be interned already, or be literals. */
struct integer_map integer_map_intern(const struct integer_entry *items, size_t count);

/* NULL if the map has no entry with this name. */
const struct integer_entry *integer_map_find(struct integer_map map, const char *name);

#endif
