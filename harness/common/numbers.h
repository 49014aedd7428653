/* Lists and maps of measured numbers. Each belongs to the struct that holds it, and schema_clear()
 * frees it. One whose `items` is NULL is absent, which is distinct from empty. One thread at a
 * time, because names are interned. */
#ifndef GCLAB_COMMON_NUMBERS_H
#define GCLAB_COMMON_NUMBERS_H

#include <stddef.h>

/* An item is NAN where there is no measurement. */
struct number_list {
    double *items;
    size_t count;
};

/* A list of `count` zeros. */
struct number_list number_list_new(size_t count);
void number_list_append(struct number_list *list, double value);

/* In the order of insertion. */
struct number_map {
    struct number_entry {
        const char *name; /* interned */
        double value;
    } * items;
    size_t count;
};

/* A map of `count` entries, which the caller fills in. */
struct number_map number_map_new(size_t count);

/* Adds `amount` to the entry with this name, which starts at zero if it is new. */
void number_map_add(struct number_map *map, const char *name, double amount);

/* NAN if the map has no entry with this name. */
double number_map_get(struct number_map map, const char *name);

#endif
