/* G1's decisions: the size of eden, the choice of pause, the old regions of a mixed collection, and
 * when marking starts. They are functions of their arguments and of a model that is fitted to past
 * pauses. The model changes only in a pause; any running thread may read it. */
#ifndef GCLAB_G1_POLICY_H
#define GCLAB_G1_POLICY_H

#include <policies/heap_growth.h>
#include <policies/predictor.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The values of the flags. */
struct g1_policy_config {
    size_t region_bytes;
    uint64_t pause_goal_ms;
    uint64_t fixed_young_bytes, new_ratio; /* -Xmn and NewRatio; 0 if not given */
    uint64_t survivor_ratio;
    unsigned initiating_occupancy_percent;
    bool uses_adaptive_ihop;
};

/* The state of the heap, in regions. */
struct g1_occupancy {
    size_t committed_count, max_count; /* at the heap's current size, and at -Xmx */
    size_t used_count, survivor_count;
    size_t allocated_count; /* eden and humongous regions allocated since the last pause */
};

/* The work of one evacuation pause. The first group is known before copying starts. */
struct g1_pause {
    size_t young_bytes;
    size_t old_region_count, old_live_bytes; /* in the collection set */
    size_t young_card_count, card_count;     /* dirtied for young targets, and in total */
    size_t humongous_bytes;                  /* allocated since the previous pause */

    size_t copied_bytes, promoted_bytes; /* to any region, and to old regions */
    size_t in_place_bytes;               /* tenured without being copied */
    size_t object_count;                 /* copied or tenured in place */
    uint64_t start_ns, end_ns;
    uint64_t copy_ns; /* the time spent scanning cards and copying */
};

/* What the old generation is waiting for while the next eden fills. */
enum g1_old_work {
    G1_OLD_WORK_NONE,
    G1_OLD_WORK_CYCLE, /* marking, or the preparation of mixed collections */
    G1_OLD_WORK_MIXED, /* the next pause is a mixed collection */
};

struct g1_policy {
    struct g1_policy_config config;
    size_t eden_target_count;

    /* A pause takes fixed_ns + work_bytes * copy_ns / copy_work_bytes, where work_bytes is the
     * bytes copied plus a constant for each card scanned. */
    struct gc_predictor fixed_ns, copy_ns, copy_work_bytes, relative_error;
    struct gc_predictor survival_rate, young_card_count, object_bytes;

    /* The growth of the old generation during a marking cycle. */
    struct gc_predictor old_bytes_per_ns, old_bytes_per_pause, cycle_ns;
    uint64_t last_pause_end_ns;

    struct gc_heap_growth_policy growth;
};

/* True if -Xmn or NewRatio was given. */
bool g1_policy_is_young_size_fixed(const struct g1_policy_config *config);

void g1_policy_init(struct g1_policy *policy, struct g1_policy_config config, uint64_t now_ns);

/* ---- The pause model ---- */

void g1_policy_record_pause(struct g1_policy *policy, const struct g1_pause *pause);
void g1_policy_record_cycle(struct g1_policy *policy, uint64_t duration_ns);

/* The pause time to plan for, which is less than the pause goal. */
uint64_t g1_policy_get_pause_budget_ns(const struct g1_policy *policy);

/* ---- Sizing ---- */

/* Sets `eden_target_count`, after a collection. */
void g1_policy_resize_eden(struct g1_policy *policy, struct g1_occupancy occupancy,
                           enum g1_old_work old_work);

/* The most survivor regions that a pause may fill; `survivor_count` is the number before it. */
size_t g1_policy_compute_survivor_limit(const struct g1_policy *policy, size_t survivor_count);

/* True if mutators may allocate `request_count` more regions before the next pause. */
bool g1_policy_can_allocate(const struct g1_policy *policy, size_t allocated_count,
                            size_t request_count);

/* ---- Pauses ---- */

/* After an allocation failure: false if only a full collection can free a region. */
bool g1_policy_should_try_young_collection(struct g1_occupancy occupancy);

/* True if eden's regions should become old without being evacuated. */
bool g1_policy_should_tenure_in_place(const struct g1_policy *policy);

/* ---- Concurrent work ---- */

/* True if dirty cards should be refined, now that eden has grown to `eden_count` regions. */
bool g1_policy_should_refine(size_t eden_count);

/* The initiating heap occupancy (IHOP) test. `old_bytes` includes the pending allocation. */
bool g1_policy_should_start_marking(const struct g1_policy *policy, size_t committed_count,
                                    size_t old_bytes);

/* True if a pause should spend the rest of its budget on an unfinished marking cycle. */
bool g1_policy_should_advance_cycle_in_pause(struct g1_occupancy occupancy);

/* ---- Mixed collections ---- */

/* True if an old region with `live_bytes` is worth evacuating. */
bool g1_policy_is_candidate(const struct g1_policy *policy, size_t live_bytes);

/* True if the remaining candidates, which hold `garbage_bytes`, justify a mixed collection. */
bool g1_policy_should_collect_mixed(const struct g1_policy *policy, size_t committed_count,
                                    size_t garbage_bytes);

/* True if the next candidate should join the collection set that `pause` describes. */
bool g1_policy_should_add_old_region(const struct g1_policy *policy, const struct g1_pause *pause,
                                     size_t free_count);

#endif
