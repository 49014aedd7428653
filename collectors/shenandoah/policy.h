/* Shenandoah's decisions: the collection set, the evacuation reserve, the pacing of mutators, and
 * the fallbacks after an allocation failure. They are functions of their arguments alone, so any
 * thread may call them. The decision to start a cycle is in policies/cycle_start.h. */
#ifndef GCLAB_SHENANDOAH_POLICY_H
#define GCLAB_SHENANDOAH_POLICY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- The collection set ---- */

/* The heap after marking. */
struct shenandoah_marking_summary {
    size_t free_bytes;
    size_t immediate_garbage_bytes; /* in regions with no live object */
    size_t candidate_garbage_bytes; /* in the candidates for evacuation */
};

/* True if a region with `live_bytes`, which is not 0, is worth evacuating. */
bool shenandoah_policy_is_candidate(size_t region_bytes, size_t live_bytes);

/* False if the cycle should only free the regions with no live object. */
bool shenandoah_policy_should_evacuate(struct shenandoah_marking_summary summary);

/* The most live bytes in a collection set. Candidates are added up to this limit, emptiest first.
 */
size_t shenandoah_policy_compute_evacuation_limit(struct shenandoah_marking_summary summary);

/* ---- The evacuation reserve ---- */

/* The state of the heap, in regions. */
struct shenandoah_occupancy {
    size_t committed_count, max_count; /* at the heap's current size, and at -Xmx */
    size_t used_count;
    size_t reserved_count; /* free regions that only evacuation may allocate */
};

/* The reserve from the end of a collection that found `live_count` regions of live data. */
size_t shenandoah_policy_compute_idle_reserve(struct shenandoah_occupancy occupancy,
                                              size_t live_count);

/* The reserve during the evacuation of `live_count` regions of live data. */
size_t shenandoah_policy_compute_evacuation_reserve(size_t live_count);

/* True if a mutator may allocate `request_count` regions. */
bool shenandoah_policy_can_allocate(struct shenandoah_occupancy occupancy, size_t request_count);

/* ---- Pacing ---- */

/* The longest that one allocation is delayed. */
enum { SHENANDOAH_MAX_PACING_DELAY_NS = 10000000 };

enum shenandoah_paced_phase {
    SHENANDOAH_PACED_MARKING,
    SHENANDOAH_PACED_EVACUATION,
    SHENANDOAH_PACED_UPDATE,
};

/* The progress of the collector and of the mutators since a phase started. */
struct shenandoah_phase_progress {
    size_t budget_count, allocated_count;   /* of the mutators, in regions */
    size_t expected_bytes, completed_bytes; /* of the phase's work; `expected_bytes` is not 0 */
};

/* The bytes that marking is expected to mark. `last_live_bytes` is 0 before the first cycle. */
size_t shenandoah_policy_predict_marked_bytes(size_t last_live_bytes, size_t used_bytes);

/* The regions that mutators may allocate during `phase`; at least 1. */
size_t shenandoah_policy_compute_pacing_budget(struct shenandoah_occupancy occupancy,
                                               enum shenandoah_paced_phase phase,
                                               bool last_cycle_evacuated);

/* True if mutators have used more of their budget than the collector's progress permits. */
bool shenandoah_policy_should_delay(struct shenandoah_occupancy occupancy,
                                    struct shenandoah_phase_progress progress);

/* ---- Fallbacks ---- */

/* The number of degenerated collections to try before a full collection. */
unsigned shenandoah_policy_get_degeneration_limit(bool is_cycle_active);

/* After a degenerated collection: true if it freed enough for mutators to resume. */
bool shenandoah_policy_has_freed_enough(struct shenandoah_occupancy occupancy);

#endif
