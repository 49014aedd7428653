#include "policy.h"

#include <gclab/object.h>
#include <policies/heap_sizing.h>

enum {
    OLD_GROWTH_PERCENT = 35, /* of what the last major collection left free, before the next */
    /* A major collection heals every slot, so this keeps a stale epoch from becoming good again. */
    MAX_MINORS_PER_MAJOR = 1 << 20,
};

/* The highest live percentages at which a page is relocated. */
enum { SPARSE_LIVE_PERCENT = 75, DENSE_LIVE_PERCENT = 97 };

enum {
    EARLY_PROMOTION_HEAP_DIVISOR = 16,   /* more than 1/16 of the heap survives in young pages */
    BULK_PROMOTION_SURVIVAL_PERCENT = 90 /* of the young generation */
};

/* ---- Minor and major collections ---- */

bool zgc_policy_should_collect_major(const struct zgc_policy *policy,
                                     struct zgc_occupancy occupancy)
{
    size_t retained_bytes = policy->old_bytes_after_major;
    size_t growth_limit_bytes = (occupancy.heap_bytes - retained_bytes) / 100 * OLD_GROWTH_PERCENT;
    return occupancy.old_bytes > retained_bytes + growth_limit_bytes ||
           occupancy.young_sequence - policy->last_major_sequence > MAX_MINORS_PER_MAJOR;
}

void zgc_policy_record_major(struct zgc_policy *policy, struct zgc_occupancy occupancy)
{
    policy->old_bytes_after_major = occupancy.old_bytes;
    policy->last_major_sequence = occupancy.young_sequence;
}

/* Old marking gets as much time as the minor collection took, or it might never finish. */
uint64_t zgc_policy_compute_next_interruption_ns(uint64_t start_ns, uint64_t end_ns)
{
    return end_ns + (end_ns - start_ns);
}

bool zgc_policy_should_defragment(size_t request_count, size_t free_count, size_t max_count)
{
    /* Each worker leaves a partly filled page, which matters only if a page is much of the heap. */
    if (request_count == 1)
        return gc_heap_sizing_should_use_remainder(1, max_count);
    return request_count <= free_count;
}

/* ---- The relocation set ---- */

bool zgc_policy_should_relocate(enum zgc_relocation_mode mode, struct zgc_page_liveness page)
{
    unsigned max_live_percent =
        mode == ZGC_RELOCATE_SPARSE_PAGES ? SPARSE_LIVE_PERCENT : DENSE_LIVE_PERCENT;
    return mode == ZGC_RELOCATE_ALL_PAGES ||
           (!page.is_large && page.live_bytes * 100 <= page.capacity_bytes * max_live_percent);
}

/* ---- Promotion ---- */

/* When much of the heap survives, copying it repeatedly costs more than promoting it. If a mutator
 * is stalled too, or the collection frees almost nothing, even marking it again costs too much. The
 * survivors may also be reachable only from dead old objects, which a minor collection retains. */
enum zgc_promotion_mode zgc_policy_choose_promotion_mode(struct zgc_young_survival survival)
{
    if (survival.live_bytes <= survival.heap_bytes / EARLY_PROMOTION_HEAP_DIVISOR)
        return ZGC_PROMOTE_BY_AGE;
    bool has_high_survival =
        survival.live_bytes * 100 >= survival.used_bytes * BULK_PROMOTION_SURVIVAL_PERCENT;
    return survival.has_stalled_mutator || has_high_survival ? ZGC_PROMOTE_ALL_PAGES
                                                             : ZGC_PROMOTE_RELOCATED_PAGES;
}

bool zgc_policy_should_promote(const struct zgc_policy *policy, enum zgc_promotion_mode mode,
                               unsigned age, bool is_relocated)
{
    return age >= policy->tenuring_threshold || mode == ZGC_PROMOTE_ALL_PAGES ||
           (mode == ZGC_PROMOTE_RELOCATED_PAGES && is_relocated);
}

/* ---- Page sizes ---- */

size_t zgc_policy_compute_medium_page_regions(size_t max_count)
{
    enum { MIN_REGIONS = 4, MAX_REGIONS = 16, MIN_PAGES_PER_HEAP = 32 };
    size_t region_count = GC_MIN(max_count / MIN_PAGES_PER_HEAP, (size_t)MAX_REGIONS);
    return region_count >= MIN_REGIONS ? region_count : 0;
}
