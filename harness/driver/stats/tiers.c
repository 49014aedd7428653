#include "stats/tiers.h"

/* Every item of `upper` leads every item of `lower`. */
struct split {
    item_set upper, lower;
};

static int count_split_items(struct split split)
{
    return __builtin_popcount(split.upper | split.lower);
}

/* The split of `items` that has all the leaders of `seed`, and everything that they all lead. */
static struct split extend_split(const item_set *led_sets, item_set items, item_set seed)
{
    struct split split = {0, items};
    for (unsigned i = 0; i < MAX_TIERED_ITEMS; i++) {
        if (item_set_contains(items, i) && (led_sets[i] & seed) == seed) {
            split.upper |= item_set_from_index(i);
            split.lower &= led_sets[i];
        }
    }
    return split;
}

/* The split that leaves out the fewest items, among those seeded by the items that one leader
 * leads from some index on. It is empty if no item leads another. */
static struct split find_largest_split(const item_set *led_sets, item_set items)
{
    struct split largest = {0, 0};
    for (unsigned leader = 0; leader < MAX_TIERED_ITEMS; leader++) {
        if (!item_set_contains(items, leader))
            continue;
        for (item_set seed = led_sets[leader] & items; seed; seed &= seed - 1) {
            struct split split = extend_split(led_sets, items, seed);
            if (count_split_items(split) > count_split_items(largest))
                largest = split;
        }
    }
    return largest;
}

/* Appends the tiers of `items`, and gives their whole range to each item that is in none. */
static void append_tiers(struct tiers *tiers, const item_set *led_sets, item_set items)
{
    struct split split = find_largest_split(led_sets, items);
    unsigned first = tiers->count;
    if (split.upper) {
        append_tiers(tiers, led_sets, split.upper);
        append_tiers(tiers, led_sets, split.lower);
    } else {
        tiers->members[tiers->count++] = items;
    }
    for (unsigned i = 0; i < MAX_TIERED_ITEMS; i++)
        if (item_set_contains(items & ~(split.upper | split.lower), i))
            tiers->ranges[i] = (struct tier_range){first, tiers->count - 1};
}

static void narrow_range(struct tiers *tiers, const item_set *led_sets, unsigned item)
{
    struct tier_range *range = &tiers->ranges[item];
    item_set leaders = extend_split(led_sets, ~(item_set)0, item_set_from_index(item)).upper;
    while (range->last - range->first > 1 && !(tiers->members[range->first] & ~leaders))
        range->first++;
    while (range->last - range->first > 1 && !(tiers->members[range->last] & ~led_sets[item]))
        range->last--;
}

struct tiers tiers_assign(const item_set led_sets[MAX_TIERED_ITEMS], item_set items)
{
    struct tiers tiers = {0};
    if (items)
        append_tiers(&tiers, led_sets, items);
    for (unsigned i = 0; i < MAX_TIERED_ITEMS; i++)
        narrow_range(&tiers, led_sets, i);
    return tiers;
}
