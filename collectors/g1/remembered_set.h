/* The remembered set of a region: the cards outside it that may refer into it. The set is a list of
 * cards until that list takes 1/64 of the region's size. It is then coarsened to a bit for each
 * deck of the heap, so its size is bounded. Running threads may add concurrently; the other
 * functions need a pause. */
#ifndef GCLAB_G1_REMEMBERED_SET_H
#define GCLAB_G1_REMEMBERED_SET_H

#include <parts/regions.h>

struct g1_remembered_set {
    gc_spinlock lock;
    struct gc_list cards;            /* under the lock */
    _Atomic(uint64_t *) deck_bitmap; /* NULL until the set is coarsened */
};

void g1_remembered_set_add(struct g1_remembered_set *set, const struct gc_regions *regions,
                           uintptr_t slot_address);

/* Dirties the set's cards in `table`. Returns the number of them that were clean. */
size_t g1_remembered_set_merge(const struct g1_remembered_set *set,
                               const struct gc_regions *regions, struct gc_cards table);
bool g1_remembered_set_contains(const struct g1_remembered_set *set, uintptr_t slot_address);

/* The native memory that the set occupies. */
size_t g1_remembered_set_get_bytes(const struct g1_remembered_set *set,
                                   const struct gc_regions *regions);
void g1_remembered_set_clear(struct g1_remembered_set *set);

#endif
