/* The work-stealing deques in isolation: order, growth, races and termination. A task here is a
 * range of indices, with the first in `slot` and the length in `target`. No test opens a heap. */
#include "fixture.h"

#include <parts/deque.h>
#include <stdlib.h>

enum { OWNER, THIEF };

static const _Atomic unsigned NO_ACTIVE_LIMIT = UINT32_MAX;

static void push_range(struct gc_deque *deque, uint32_t first, uint32_t length)
{
    if (deque->top == deque->end && !gc_deque_grow(deque, 1))
        gc_fatal("cannot grow a deque for the task at index %u", first);
    *deque->top++ = (struct gc_task){first, length};
}

/* Pushes a task for each index from `first` to below `end`. */
static void push_indices(struct gc_deque *deque, uint32_t first, uint32_t end)
{
    for (uint32_t index = first; index < end; index++)
        push_range(deque, index, 1);
}

static size_t count_private_tasks(const struct gc_deque *deque)
{
    return (size_t)(deque->top - deque->split);
}

static bool pop_task(struct gc_deque *deque, struct gc_task *task)
{
    if (!count_private_tasks(deque) && !gc_deque_reclaim_tasks(deque))
        return false;
    *task = *--deque->top;
    return true;
}

/* Checks that the deque holds exactly the indices from `first` to below `end`, and empties it. */
static void check_pops_descending(struct gc_deque *deque, uint32_t first, uint32_t end)
{
    struct gc_task task = {0};
    for (uint32_t index = end; index-- > first;) {
        assert_true(pop_task(deque, &task));
        assert_int_equal(task.slot, index);
    }
    assert_false(pop_task(deque, &task));
}

/* Steals as the only busy worker, so the call cannot wait. */
static bool steal_batch(struct gc_deques *deques, const _Atomic unsigned *active_limit)
{
    deques->busy_count = 1;
    bool has_stolen = gc_deques_steal_tasks(deques, &deques->table[THIEF], active_limit);
    assert_int_equal(deques->busy_count, has_stolen);
    deques->busy_count = 0;
    return has_stolen;
}

/* ---- One thread ---- */

TEST(the_owner_pops_newest_first_across_the_split)
{
    struct gc_deques deques = {0};
    gc_deques_init(&deques, 1, SIZE_MAX);
    push_indices(deques.table, 0, 100);
    gc_deque_publish_tasks(deques.table, 70);
    push_indices(deques.table, 100, 120);
    check_pops_descending(deques.table, 0, 120);
    assert_true(gc_deques_are_empty(&deques));
    gc_deques_destroy(&deques);
}

TEST(a_thief_takes_the_older_half_of_the_public_tasks)
{
    struct gc_deques deques = {0};
    gc_deques_init(&deques, 2, SIZE_MAX);
    push_indices(&deques.table[OWNER], 0, 20);
    gc_deque_publish_tasks(&deques.table[OWNER], 9);
    assert_true(steal_batch(&deques, &NO_ACTIVE_LIMIT));
    check_pops_descending(&deques.table[THIEF], 0, 5);
    assert_true(steal_batch(&deques, &NO_ACTIVE_LIMIT));
    check_pops_descending(&deques.table[THIEF], 5, 7);
    check_pops_descending(&deques.table[OWNER], 7, 20);
    gc_deques_destroy(&deques);
}

TEST(a_stolen_batch_fits_a_deque_that_has_not_grown)
{
    struct gc_deques deques = {0};
    gc_deques_init(&deques, 2, SIZE_MAX);
    push_indices(&deques.table[OWNER], 0, 10 * GC_DEQUE_MIN_TASKS);
    gc_deques_publish_all(&deques);
    assert_true(steal_batch(&deques, &NO_ACTIVE_LIMIT));
    check_pops_descending(&deques.table[THIEF], 0, GC_DEQUE_MIN_TASKS / 4);
    gc_deques_destroy(&deques);
}

TEST(empty_deques_and_private_tasks_yield_nothing_to_a_thief)
{
    struct gc_deques deques = {0};
    gc_deques_init(&deques, 2, SIZE_MAX);
    assert_true(gc_deques_are_empty(&deques));
    assert_false(gc_deque_reclaim_tasks(&deques.table[OWNER]));
    assert_false(steal_batch(&deques, &NO_ACTIVE_LIMIT));

    push_indices(&deques.table[OWNER], 0, 3);
    assert_false(gc_deques_are_empty(&deques));
    assert_false(steal_batch(&deques, &NO_ACTIVE_LIMIT));

    gc_deques_publish_all(&deques);
    assert_false(gc_deques_are_empty(&deques));
    gc_deques_clear(&deques);
    assert_true(gc_deques_are_empty(&deques));
    assert_false(steal_batch(&deques, &NO_ACTIVE_LIMIT));
    gc_deques_destroy(&deques);
}

TEST(a_worker_at_the_active_limit_steals_nothing)
{
    static const _Atomic unsigned active_limit = THIEF;
    struct gc_deques deques = {0};
    gc_deques_init(&deques, 2, SIZE_MAX);
    push_indices(&deques.table[OWNER], 0, 4);
    gc_deques_publish_all(&deques);
    assert_false(steal_batch(&deques, &active_limit));
    check_pops_descending(&deques.table[OWNER], 0, 4);
    gc_deques_destroy(&deques);
}

TEST(growth_keeps_the_order_and_the_split)
{
    enum { TASK_COUNT = 50 * GC_DEQUE_MIN_TASKS };
    struct gc_deques deques = {0};
    gc_deques_init(&deques, 2, SIZE_MAX);
    struct gc_deque *owner = &deques.table[OWNER];
    push_indices(owner, 0, 100);
    gc_deque_publish_tasks(owner, 40);
    assert_true(steal_batch(&deques, &NO_ACTIVE_LIMIT));
    check_pops_descending(&deques.table[THIEF], 0, 20);

    push_indices(owner, 100, TASK_COUNT);
    assert_int_equal(owner->public_count, 20);
    assert_true(steal_batch(&deques, &NO_ACTIVE_LIMIT));
    check_pops_descending(&deques.table[THIEF], 20, 30);
    check_pops_descending(owner, 30, TASK_COUNT);
    gc_deques_destroy(&deques);
}

TEST(growth_beyond_the_limit_fails_and_keeps_the_tasks)
{
    struct gc_deques deques = {0};
    gc_deques_init(&deques, 1, GC_DEQUE_MIN_TASKS * sizeof(struct gc_task));
    push_indices(deques.table, 0, GC_DEQUE_MIN_TASKS);
    gc_deque_publish_tasks(deques.table, 10);
    assert_false(gc_deque_grow(deques.table, 1));
    check_pops_descending(deques.table, 0, GC_DEQUE_MIN_TASKS);
    gc_deques_destroy(&deques);
}

TEST(growth_at_the_limit_reuses_the_entries_of_stolen_tasks)
{
    struct gc_deques deques = {0};
    gc_deques_init(&deques, 2, GC_DEQUE_MIN_TASKS * sizeof(struct gc_task));
    push_indices(&deques.table[OWNER], 0, GC_DEQUE_MIN_TASKS);
    gc_deques_publish_all(&deques);
    uint32_t stolen_count = 0;
    for (unsigned i = 0; i < 3; i++, stolen_count += GC_DEQUE_MIN_TASKS / 4) {
        assert_true(steal_batch(&deques, &NO_ACTIVE_LIMIT));
        check_pops_descending(&deques.table[THIEF], stolen_count,
                              stolen_count + GC_DEQUE_MIN_TASKS / 4);
    }
    assert_true(gc_deque_grow(&deques.table[OWNER], 100));
    assert_true(deques.table[OWNER].end - deques.table[OWNER].top >= 100);
    check_pops_descending(&deques.table[OWNER], stolen_count, GC_DEQUE_MIN_TASKS);
    gc_deques_destroy(&deques);
}

/* ---- Several threads ---- */

enum { INDEX_COUNT = 1 << 16 };

/* The counts are relaxed, so that they hide no missing synchronisation from ThreadSanitizer. The
 * joins order them before the checks. */
struct stealing_job {
    struct gc_deques deques;
    struct stealing_worker {
        struct stealing_job *job;
        struct gc_deque *deque;
        pthread_t thread;
        unsigned rng_state;
        _Atomic uint64_t task_count;
    } * workers;
    _Atomic unsigned run_counts[INDEX_COUNT];
};

/* Every worker starts busy, so none can terminate before the others have started. */
static struct stealing_job *create_job(unsigned worker_count, unsigned seed)
{
    struct stealing_job *job = gc_native_new(1, sizeof *job);
    gc_deques_init(&job->deques, worker_count, SIZE_MAX);
    job->deques.busy_count = worker_count;
    job->workers = gc_native_new(worker_count, sizeof *job->workers);
    for (unsigned i = 0; i < worker_count; i++)
        job->workers[i] = (struct stealing_worker){
            .job = job, .deque = &job->deques.table[i], .rng_state = seed * worker_count + i};
    return job;
}

static uint32_t generate_random_below(struct stealing_worker *worker, uint32_t bound)
{
    return (uint32_t)rand_r(&worker->rng_state) % bound;
}

/* Counts the first index, and pushes the rest as shorter ranges. Some ranges split into more tasks
 * than a new deque holds, so that deques grow while thieves read them. */
static void run_task(struct stealing_worker *worker, struct gc_task task)
{
    atomic_fetch_add_explicit(&worker->job->run_counts[task.slot], 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&worker->task_count, 1, memory_order_relaxed);
    uint32_t max_length = generate_random_below(worker, 4) ? task.target / 2 + 1 : 3;
    for (uint32_t first = task.slot + 1, end = task.slot + task.target; first < end;) {
        uint32_t length = 1 + generate_random_below(worker, GC_MIN(max_length, end - first));
        push_range(worker->deque, first, length);
        first += length;
    }
}

/* The protocol of gc_trace_run_worker(), but publishing a random share of the tasks. */
static void *run_worker(void *data)
{
    struct stealing_worker *worker = data;
    do {
        for (struct gc_task task; pop_task(worker->deque, &task);) {
            run_task(worker, task);
            uint32_t private_count = (uint32_t)count_private_tasks(worker->deque);
            if (generate_random_below(worker, 4) == 0)
                gc_deque_publish_tasks(worker->deque,
                                       generate_random_below(worker, private_count + 1));
            if (generate_random_below(worker, 8192) == 0)
                sched_yield();
        }
    } while (gc_deques_steal_tasks(&worker->job->deques, worker->deque, &NO_ACTIVE_LIMIT));
    return NULL;
}

static void start_worker(struct stealing_worker *worker)
{
    assert_int_equal(pthread_create(&worker->thread, NULL, run_worker, worker), 0);
}

/* Returns the number of workers that ran a task. */
static unsigned join_workers(struct stealing_job *job)
{
    unsigned active_count = 0;
    for (unsigned i = 0; i < job->deques.count; i++) {
        join_thread(job->workers[i].thread, "a worker to detect termination");
        active_count += job->workers[i].task_count != 0;
    }
    assert_int_equal(job->deques.busy_count, 0);
    assert_true(gc_deques_are_empty(&job->deques));
    return active_count;
}

static void check_and_free_job(struct stealing_job *job, unsigned expected_run_count)
{
    for (size_t index = 0; index < INDEX_COUNT; index++)
        if (job->run_counts[index] != expected_run_count)
            fail_msg("index %zu ran %u times, expected %u", index, job->run_counts[index],
                     expected_run_count);
    gc_deques_destroy(&job->deques);
    free(job->workers);
    free(job);
}

/* The test's thread acts as the owner until it starts the owner's thread. */
TEST(an_idle_worker_waits_for_a_busy_one_to_publish)
{
    struct stealing_job *job = create_job(2, 1);
    push_range(job->workers[OWNER].deque, 0, INDEX_COUNT);
    start_worker(&job->workers[THIEF]);
    WAIT_UNTIL(job->deques.busy_count == 1, "the thief to become idle");
    gc_deque_publish_tasks(job->workers[OWNER].deque, 1);
    WAIT_UNTIL(job->workers[THIEF].task_count > 0, "the thief to steal the published task");
    start_worker(&job->workers[OWNER]);
    join_workers(job);
    check_and_free_job(job, 1);
}

static void race_for_each_index(struct stealing_worker *owner)
{
    for (uint32_t index = 0; index < INDEX_COUNT; index++) {
        push_range(owner->deque, index, 1);
        gc_deque_publish_tasks(owner->deque, 1);
        /* The yield lets the thief win even if both threads share a CPU. */
        if (generate_random_below(owner, 4096) == 0)
            sched_yield();
        struct gc_task task;
        if (pop_task(owner->deque, &task))
            run_task(owner, task);
    }
}

TEST(exactly_one_of_owner_and_thief_gets_the_last_task)
{
    enum { MIN_WIN_COUNT = 20 };
    struct stealing_job *job = create_job(2, 1);
    struct stealing_worker *owner = &job->workers[OWNER];
    struct stealing_worker *thief = &job->workers[THIEF];
    start_worker(thief);
    unsigned pass_count = 0;
    REPEAT_UNTIL (owner->task_count >= MIN_WIN_COUNT && thief->task_count >= MIN_WIN_COUNT,
                  "both the owner and the thief to win races") {
        race_for_each_index(owner);
        pass_count++;
    }
    start_worker(owner);
    join_workers(job);
    check_and_free_job(job, pass_count);
}

/* Whether a thief gets a CPU in time is the kernel's choice, so seeds continue until two did. */
static void check_stealing_stress(unsigned worker_count)
{
    enum { MIN_SEED_COUNT = 8 };
    unsigned seed = 0;
    unsigned max_active_count = 0;
    REPEAT_UNTIL (seed >= MIN_SEED_COUNT && max_active_count >= 3,
                  "two thieves to steal in a job") {
        struct stealing_job *job = create_job(worker_count, seed++);
        push_range(job->workers[OWNER].deque, 0, INDEX_COUNT);
        for (unsigned i = worker_count; i-- > 0;)
            start_worker(&job->workers[i]);
        unsigned active_count = join_workers(job);
        max_active_count = GC_MAX(max_active_count, active_count);
        check_and_free_job(job, 1);
    }
}

TEST(every_task_runs_once_with_several_thieves)
{
    check_stealing_stress(4);
}

TEST(every_task_runs_once_with_more_thieves_than_cpus)
{
    check_stealing_stress(gc_get_cpu_count() + 16);
}

GROUP("deque", CASE(the_owner_pops_newest_first_across_the_split),
      CASE(a_thief_takes_the_older_half_of_the_public_tasks),
      CASE(a_stolen_batch_fits_a_deque_that_has_not_grown),
      CASE(empty_deques_and_private_tasks_yield_nothing_to_a_thief),
      CASE(a_worker_at_the_active_limit_steals_nothing), CASE(growth_keeps_the_order_and_the_split),
      CASE(growth_beyond_the_limit_fails_and_keeps_the_tasks),
      CASE(growth_at_the_limit_reuses_the_entries_of_stolen_tasks),
      CASE(an_idle_worker_waits_for_a_busy_one_to_publish),
      CASE(exactly_one_of_owner_and_thief_gets_the_last_task),
      CASE(every_task_runs_once_with_several_thieves),
      CASE(every_task_runs_once_with_more_thieves_than_cpus))
