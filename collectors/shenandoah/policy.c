#include "policy.h"

#include <gclab/object.h>

enum {
    MIN_GARBAGE_PERCENT = 25,       /* of a region that is evacuated */
    IMMEDIATE_GARBAGE_PERCENT = 70, /* of all garbage; with this much, nothing is evacuated */
    RESERVE_PERCENT = 5,            /* of the heap */
    MIN_FREED_HEAP_DIVISOR = 64,    /* a degenerated collection must leave 1/64 of the heap free */
};

/* The fraction of their budget that mutators may allocate before the phase has done any work. */
static const double INITIAL_BUDGET_FRACTION = 0.25;

/* ---- The collection set ---- */

bool shenandoah_policy_is_candidate(size_t region_bytes, size_t live_bytes)
{
    return live_bytes * 100 <= region_bytes * (100 - MIN_GARBAGE_PERCENT);
}

bool shenandoah_policy_should_evacuate(struct shenandoah_marking_summary summary)
{
    size_t garbage_bytes = summary.immediate_garbage_bytes + summary.candidate_garbage_bytes;
    return summary.immediate_garbage_bytes * 100 < garbage_bytes * IMMEDIATE_GARBAGE_PERCENT;
}

/* Immediate garbage is freed before evacuation starts. A third is left to the mutators. */
size_t shenandoah_policy_compute_evacuation_limit(struct shenandoah_marking_summary summary)
{
    return (summary.free_bytes + summary.immediate_garbage_bytes) / 3 * 2;
}

/* ---- The evacuation reserve ---- */

size_t shenandoah_policy_compute_idle_reserve(struct shenandoah_occupancy occupancy,
                                              size_t live_count)
{
    return GC_MIN(occupancy.committed_count * RESERVE_PERCENT / 100,
                  (occupancy.max_count - live_count) / 4);
}

size_t shenandoah_policy_compute_evacuation_reserve(size_t live_count)
{
    return live_count + 1;
}

bool shenandoah_policy_can_allocate(struct shenandoah_occupancy occupancy, size_t request_count)
{
    return occupancy.used_count + request_count + occupancy.reserved_count <= occupancy.max_count;
}

/* ---- Pacing ---- */

static size_t count_available_regions(struct shenandoah_occupancy occupancy)
{
    size_t free_count = occupancy.max_count - occupancy.used_count;
    return free_count - GC_MIN(free_count, occupancy.reserved_count);
}

size_t shenandoah_policy_predict_marked_bytes(size_t last_live_bytes, size_t used_bytes)
{
    return last_live_bytes ? last_live_bytes : used_bytes;
}

/* A phase that another paced phase is expected to follow leaves it half of the available regions.
 */
size_t shenandoah_policy_compute_pacing_budget(struct shenandoah_occupancy occupancy,
                                               enum shenandoah_paced_phase phase,
                                               bool last_cycle_evacuated)
{
    bool is_last_phase = phase == SHENANDOAH_PACED_UPDATE ||
                         (phase == SHENANDOAH_PACED_MARKING && !last_cycle_evacuated);
    return 1 + count_available_regions(occupancy) * (is_last_phase ? 90 : 50) / 100;
}

bool shenandoah_policy_should_delay(struct shenandoah_occupancy occupancy,
                                    struct shenandoah_phase_progress progress)
{
    if (!count_available_regions(occupancy))
        return true;
    double completed_fraction =
        GC_MIN((double)progress.completed_bytes / (double)progress.expected_bytes, 1);
    return (double)progress.allocated_count >
           (double)progress.budget_count *
               (INITIAL_BUDGET_FRACTION + (1 - INITIAL_BUDGET_FRACTION) * completed_fraction);
}

/* ---- Fallbacks ---- */

/* An active cycle retains everything that was allocated during it, so a new one may free more. */
unsigned shenandoah_policy_get_degeneration_limit(bool is_cycle_active)
{
    return is_cycle_active ? 2 : 1;
}

bool shenandoah_policy_has_freed_enough(struct shenandoah_occupancy occupancy)
{
    return shenandoah_policy_can_allocate(occupancy, occupancy.max_count / MIN_FREED_HEAP_DIVISOR);
}
