#include "common/schedule.h"

#include <math.h>
#include <sys/param.h>

/* SplitMix64, whose streams from consecutive seeds are uncorrelated. The result is in (0, 1]. */
static double draw_uniform(uint64_t *rng_state)
{
    uint64_t bits = *rng_state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (double)(((bits ^ bits >> 31) >> 11) + 1) * 0x1p-53;
}

/* Even arrivals are computed from `arrival_count`, so that rounding errors do not accumulate. Each
 * is at the end of its interval, so that at most rate * t of them are due by any time t. */
static void advance_due_time(struct schedule *schedule)
{
    const struct arrival_config *arrivals = &schedule->arrivals;
    double rate = (double)arrivals->rate;
    if (arrivals->is_poisson)
        schedule->due_ns -=
            log(draw_uniform(&schedule->rng_state)) * arrivals->thread_count * 1e9 / rate;
    else
        schedule->due_ns = (double)(schedule->arrival_count * arrivals->thread_count +
                                    schedule->thread_index + 1) *
                           1e9 / rate;
    schedule->arrival_count++;
}

void schedule_init(struct schedule *schedule, struct arrival_config arrivals, unsigned thread_index)
{
    *schedule = (struct schedule){
        .arrivals = arrivals,
        .thread_index = thread_index,
        .rng_state = arrivals.seed + thread_index,
        .latencies = durations_new(),
    };
    advance_due_time(schedule);
}

void schedule_clear(struct schedule *schedule)
{
    durations_free(schedule->latencies);
}

static uint64_t get_due_ns(const struct schedule *schedule)
{
    return (uint64_t)schedule->due_ns;
}

static bool has_backlog(const struct schedule *schedule)
{
    return get_due_ns(schedule) <= schedule->clock_ns;
}

static void complete_operation(struct schedule *schedule, uint64_t clock_ns)
{
    durations_add(schedule->latencies, clock_ns - get_due_ns(schedule));
    advance_due_time(schedule);
}

/* Returns the current time. If the thread yielded its CPU, only the time after `interval` can be a
 * gap. */
static uint64_t wait_for_arrival(const struct schedule_callbacks *callbacks, struct gaps *gaps,
                                 struct time_interval interval)
{
    uint64_t idle_start_ns = callbacks->wait_for_arrival(callbacks->data, interval)
                                 ? interval.end_ns
                                 : interval.start_ns;
    uint64_t now_ns = callbacks->read_clock_ns(callbacks->data);
    if (now_ns > idle_start_ns)
        gaps_add_idle_time(gaps, (struct time_interval){idle_start_ns, now_ns});
    return now_ns;
}

struct thread_progress schedule_run_iteration(struct schedule *schedule,
                                              const struct schedule_callbacks *callbacks,
                                              struct gaps *gaps, uint64_t time_ns)
{
    uint64_t now_ns = callbacks->read_clock_ns(callbacks->data);
    uint64_t origin_ns = now_ns - schedule->clock_ns;
    uint64_t deadline_ns = now_ns + time_ns;
    struct thread_progress progress = {.interval.start_ns = now_ns};
    for (bool can_continue = true; can_continue && now_ns < deadline_ns;) {
        uint64_t previous_ns = now_ns;
        if (has_backlog(schedule)) {
            can_continue = callbacks->run_operation(callbacks->data);
            now_ns = callbacks->read_clock_ns(callbacks->data);
            complete_operation(schedule, now_ns - origin_ns);
            gaps_add_step(gaps, (struct time_interval){previous_ns, now_ns});
            progress.longest_step_ns = MAX(progress.longest_step_ns, now_ns - previous_ns);
            progress.ops++;
            schedule->load.ops_since_idle++;
        } else {
            uint64_t until_ns = MIN(origin_ns + get_due_ns(schedule), deadline_ns);
            now_ns =
                wait_for_arrival(callbacks, gaps, (struct time_interval){previous_ns, until_ns});
        }
        schedule->clock_ns = now_ns - origin_ns;
        if (!has_backlog(schedule))
            schedule->load.ops_since_idle = 0;
    }
    schedule->load.served_ops += progress.ops;
    progress.interval.end_ns = now_ns;
    return progress;
}

bool schedule_has_drainable_backlog(const struct schedule *schedule)
{
    return has_backlog(schedule) && !latency_is_overload(schedule->load);
}

/* `schedule->clock_ns` does not advance, so that no further operation becomes due. */
void schedule_drain_backlog(struct schedule *schedule, const struct schedule_callbacks *callbacks,
                            uint64_t time_ns)
{
    uint64_t start_ns = callbacks->read_clock_ns(callbacks->data);
    for (bool can_continue = true; can_continue && schedule_has_drainable_backlog(schedule);) {
        can_continue = callbacks->run_operation(callbacks->data);
        uint64_t elapsed_ns = callbacks->read_clock_ns(callbacks->data) - start_ns;
        complete_operation(schedule, schedule->clock_ns + elapsed_ns);
        can_continue &= elapsed_ns < time_ns;
    }
}
