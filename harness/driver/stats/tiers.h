/* Groups items into tiers, given which of them significantly lead which. Every member of a tier
 * leads every member of each later tier. Overlap is not transitive, so an item may fit no single
 * tier; it then gets a range of tiers, and does not join them into one. Any thread. */
#ifndef GCLAB_STATS_TIERS_H
#define GCLAB_STATS_TIERS_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_TIERED_ITEMS = 24 };

/* Bit i stands for the item with index i. */
typedef uint32_t item_set;

static inline item_set item_set_from_index(unsigned index)
{
    return (item_set)1 << index;
}

static inline bool item_set_contains(item_set set, unsigned index)
{
    return set & item_set_from_index(index);
}

struct tiers {
    unsigned count;
    item_set members[MAX_TIERED_ITEMS];
    /* By item. Every member of a tier before `first` leads it, and it leads every member of a tier
     * after `last`. The two are equal only for a member of that tier. */
    struct tier_range {
        unsigned first, last;
    } ranges[MAX_TIERED_ITEMS];
};

/* `led_sets[i]` has the items that item i leads, all of which have a greater index. There are at
 * least two tiers if any of `items` leads another, and no member leads one of its own tier. */
struct tiers tiers_assign(const item_set led_sets[MAX_TIERED_ITEMS], item_set items);

#endif
