/* One thread's part of an open loop: when its operations are due, and their latencies. The rules
 * are in latency.h. The caller supplies the clock, the work and the waiting. One thread at a time.
 */
#ifndef GCLAB_COMMON_SCHEDULE_H
#define GCLAB_COMMON_SCHEDULE_H

#include "common/gaps.h"
#include "common/latency.h"

struct arrival_config {
    uint64_t rate; /* operations a second, over all threads */
    bool is_poisson;
    uint64_t seed;
    unsigned thread_count;
};

struct schedule {
    struct arrival_config arrivals;
    unsigned thread_index;
    uint64_t arrival_count, rng_state;
    double due_ns;     /* of the next operation, on `clock_ns` */
    uint64_t clock_ns; /* advances only during schedule_run_iteration() */
    struct latency_load load;
    struct durations *latencies;
};

struct schedule_callbacks {
    void *data;
    uint64_t (*read_clock_ns)(void *data);
    /* Returns false to end the iteration after this operation. */
    bool (*run_operation)(void *data);
    /* Waits for all or part of `interval`. Returns whether the thread yielded its CPU. */
    bool (*wait_for_arrival)(void *data, struct time_interval interval);
};

/* What one thread did in one iteration. */
struct thread_progress {
    struct time_interval interval;
    uint64_t ops, longest_step_ns;
};

void schedule_init(struct schedule *schedule, struct arrival_config arrivals,
                   unsigned thread_index);
void schedule_clear(struct schedule *schedule);

struct thread_progress schedule_run_iteration(struct schedule *schedule,
                                              const struct schedule_callbacks *callbacks,
                                              struct gaps *gaps, uint64_t time_ns);

/* After the last iteration: whether operations are due, and the thread is not overloaded. */
bool schedule_has_drainable_backlog(const struct schedule *schedule);
void schedule_drain_backlog(struct schedule *schedule, const struct schedule_callbacks *callbacks,
                            uint64_t time_ns);

#endif
