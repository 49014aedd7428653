#include "common/numbers.h"

#include "common/allocation.h"
#include "common/interned.h"

#include <math.h>
#include <string.h>

struct number_list number_list_new(size_t count)
{
    return (struct number_list){require_memory(calloc(count ? count : 1, sizeof(double))), count};
}

void number_list_append(struct number_list *list, double value)
{
    list->items = require_memory(reallocarray(list->items, list->count + 1, sizeof *list->items));
    list->items[list->count++] = value;
}

struct number_map number_map_new(size_t count)
{
    struct number_entry *items = require_memory(calloc(count ? count : 1, sizeof *items));
    return (struct number_map){items, count};
}

static struct number_entry *find_entry(struct number_map map, const char *name)
{
    for (size_t i = 0; i < map.count; i++)
        if (strcmp(map.items[i].name, name) == 0)
            return &map.items[i];
    return NULL;
}

void number_map_add(struct number_map *map, const char *name, double amount)
{
    struct number_entry *entry = find_entry(*map, name);
    if (entry) {
        entry->value += amount;
        return;
    }
    map->items = require_memory(reallocarray(map->items, map->count + 1, sizeof *map->items));
    map->items[map->count++] = (struct number_entry){intern_string(name), amount};
}

double number_map_get(struct number_map map, const char *name)
{
    const struct number_entry *entry = find_entry(map, name);
    return entry ? entry->value : NAN;
}
