/* Pacing. A mutator that allocates faster than the cycle progresses is delayed for short periods,
 * which costs less than the degenerated collection that would otherwise stop all mutators. */
#include "shenandoah.h"

#include <time.h>

const struct gc_flag SHENANDOAH_PACING = {
    .name = "ShenandoahPacing",
    .initial = 1,
    .max = 1,
    .help = "hold up a mutator that allocates faster than the cycle advances",
};

enum { POLL_INTERVAL_NS = 50000 };

void shenandoah_pacer_begin_phase(struct shenandoah *shenandoah, enum shenandoah_paced_phase phase,
                                  size_t expected_bytes)
{
    struct shenandoah_pacer *pacer = &shenandoah->pacer;
    pacer->allocated_count = pacer->completed_bytes = 0;
    pacer->expected_bytes = expected_bytes + 1; /* it is a divisor */
    if (gc_flag_get_value(&shenandoah->heap->settings, &SHENANDOAH_PACING))
        pacer->budget_count = shenandoah_policy_compute_pacing_budget(
            shenandoah_get_occupancy(shenandoah), phase, shenandoah->last_cycle_evacuated);
}

void shenandoah_pacer_begin_cleanup(struct shenandoah *shenandoah)
{
    if (shenandoah->pacer.budget_count)
        shenandoah->pacer.budget_count = SIZE_MAX;
}

void shenandoah_pacer_end_cycle(struct shenandoah *shenandoah)
{
    shenandoah->pacer.budget_count = 0;
}

static bool should_delay(const struct shenandoah *shenandoah)
{
    const struct shenandoah_pacer *pacer = &shenandoah->pacer;
    size_t budget_count = pacer->budget_count;
    if (!budget_count)
        return false;
    struct shenandoah_phase_progress progress = {
        .budget_count = budget_count,
        .allocated_count = pacer->allocated_count,
        .expected_bytes = pacer->expected_bytes,
        .completed_bytes = pacer->completed_bytes + gc_satb_get_marked_bytes(&shenandoah->satb),
    };
    GC_ASSERT(progress.expected_bytes > 0);
    return shenandoah_policy_should_delay(shenandoah_get_occupancy(shenandoah), progress);
}

void shenandoah_pace_allocation(struct shenandoah *shenandoah, gc_mutator *mutator)
{
    if (!should_delay(shenandoah))
        return;
    struct gc_event stall =
        gc_event_begin(shenandoah->heap, GC_EVENT_STALL, (struct gc_label){.name = "Pacing"});
    gc_blocking_begin(mutator);
    gc_gang_activate_spare(shenandoah->director.gang);
    do /* the marker's inner loop only increments a counter, so there is no event to wait for */
        nanosleep(&(struct timespec){.tv_nsec = POLL_INTERVAL_NS}, NULL);
    while (should_delay(shenandoah) &&
           gc_now_ns() - stall.start_ns < SHENANDOAH_MAX_PACING_DELAY_NS);
    gc_gang_deactivate_spare(shenandoah->director.gang);
    gc_event_end(shenandoah->heap, &stall);
    gc_blocking_end(mutator);
    gc_trigger_record_stall(&shenandoah->trigger, stall.duration_ns);
}
