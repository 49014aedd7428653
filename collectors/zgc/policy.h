/* ZGC's decisions: minor or major collection, the relocation set, promotion, and page sizes. They
 * are functions of their arguments and of `struct zgc_policy`, which only the director thread uses.
 * The decision to start a collection is in policies/cycle_start.h. */
#ifndef GCLAB_ZGC_POLICY_H
#define GCLAB_ZGC_POLICY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct zgc_policy {
    unsigned tenuring_threshold;
    size_t old_bytes_after_major;
    uint64_t last_major_sequence; /* of the last young collection when the last major one ended */
};

/* ---- Minor and major collections ---- */

struct zgc_occupancy {
    size_t heap_bytes;       /* committed */
    size_t old_bytes;        /* the capacity of the old pages */
    uint64_t young_sequence; /* the sequence number of the last young collection */
};

/* True if the next collection should be a major one. */
bool zgc_policy_should_collect_major(const struct zgc_policy *policy,
                                     struct zgc_occupancy occupancy);

/* At the end of a major collection. */
void zgc_policy_record_major(struct zgc_policy *policy, struct zgc_occupancy occupancy);

/* A minor collection interrupted old marking from `start_ns` to `end_ns`. Returns the earliest time
 * at which the next one may. */
uint64_t zgc_policy_compute_next_interruption_ns(uint64_t start_ns, uint64_t end_ns);

/* An exhaustive collection has left `free_count` of `max_count` regions free, but no run of
 * `request_count`. Returns true if defragmenting the heap could produce one, or the remainder of a
 * page. */
bool zgc_policy_should_defragment(size_t request_count, size_t free_count, size_t max_count);

/* ---- The relocation set ---- */

enum zgc_relocation_mode {
    ZGC_RELOCATE_SPARSE_PAGES,
    ZGC_RELOCATE_DENSE_PAGES, /* in addition to the sparse ones */
    ZGC_RELOCATE_ALL_PAGES,
};

struct zgc_page_liveness {
    size_t live_bytes, capacity_bytes;
    bool is_large;
};

bool zgc_policy_should_relocate(enum zgc_relocation_mode mode, struct zgc_page_liveness page);

/* ---- Promotion ---- */

/* The young generation after marking. */
struct zgc_young_survival {
    size_t heap_bytes;
    size_t used_bytes, live_bytes;
    bool has_stalled_mutator;
};

/* Which young pages a collection promotes. Each mode includes the pages of the previous one. */
enum zgc_promotion_mode {
    ZGC_PROMOTE_BY_AGE,
    ZGC_PROMOTE_RELOCATED_PAGES,
    ZGC_PROMOTE_ALL_PAGES,
};

enum zgc_promotion_mode zgc_policy_choose_promotion_mode(struct zgc_young_survival survival);

/* True if the live objects of a young page become old. `age` is the number of collections that they
 * survived before this one. */
bool zgc_policy_should_promote(const struct zgc_policy *policy, enum zgc_promotion_mode mode,
                               unsigned age, bool is_relocated);

/* ---- Page sizes ---- */

/* The regions in a medium page, for a heap of `max_count` regions; 0 if it is too small for any. */
size_t zgc_policy_compute_medium_page_regions(size_t max_count);

#endif
