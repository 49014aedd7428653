#include "runner/trial/mutator_pool.h"

#include "runner/trial/idle_wait.h"

#include <gclab/collector.h>
#include <sched.h>
#include <setjmp.h>
#include <stdlib.h>

struct mutator_thread {
    struct instance instance;
    struct mutator_pool *pool;
    pthread_t handle;
    bool shares_cpu;
    struct gaps *gaps;         /* NULL without a monitor */
    struct schedule *schedule; /* NULL in a closed loop */
    /* Of the last iteration. A step is a round, or an operation of an open loop. */
    struct thread_progress progress;
    uint64_t start_allocated_bytes, last_allocated_bytes, largest_step_bytes;
} GC_CACHE_ALIGNED;

typedef void mutator_task(struct mutator_thread *thread);

struct mutator_pool {
    gc_heap *heap;
    const struct workload_config *config;
    struct team team;
    struct mutator_thread *threads;
    pthread_barrier_t barrier; /* before and after each task */
    mutator_task *task;        /* NULL makes the threads exit */
    struct iteration_limits limits;
    _Atomic bool is_out_of_memory;
};

static _Thread_local jmp_buf out_of_memory_handler;

void workload_out_of_memory(void)
{
    longjmp(out_of_memory_handler, 1);
}

/* Pinning keeps a mutator's CPU caches warm. Returns false if there are fewer CPUs than mutators,
 * so that they must share. */
static bool pin_thread(const struct workload_config *config, unsigned thread_index)
{
    if (config->cpu_count < config->thread_count)
        return gc_get_cpu_count() >= config->thread_count;
    cpu_set_t cpu_set;
    CPU_ZERO(&cpu_set);
    CPU_SET(config->cpus[thread_index], &cpu_set);
    sched_setaffinity(0, sizeof cpu_set, &cpu_set);
    return true;
}

static void try_run_task(struct mutator_thread *thread)
{
    if (setjmp(out_of_memory_handler) == 0)
        thread->pool->task(thread);
    else
        thread->pool->is_out_of_memory = true;
}

static void *run_mutator_thread(void *data)
{
    struct mutator_thread *thread = data;
    struct mutator_pool *pool = thread->pool;
    char name[sizeof "mutator-1234567"];
    snprintf(name, sizeof name, "mutator-%u", thread->instance.thread % 10000000);
    pthread_setname_np(pthread_self(), name);
    thread->shares_cpu = !pin_thread(pool->config, thread->instance.thread);
    if (pool->config->monitor) {
        thread->gaps =
            mutator_monitor_attach_thread(pool->config->monitor, thread->instance.thread);
        thread->schedule =
            mutator_monitor_get_schedule(pool->config->monitor, thread->instance.thread);
    }
    gc_mutator *mutator = thread->instance.mutator = gc_attach(pool->heap);
    thread->instance.kept = gc_root_push(mutator, GC_NULL);
    thread->instance.kept_too = gc_root_push(mutator, GC_NULL);
    for (;;) {
        gc_blocking_begin(mutator);
        pthread_barrier_wait(&pool->barrier);
        pthread_barrier_wait(&pool->barrier);
        gc_blocking_end(mutator);
        if (!pool->task)
            break;
        if (!pool->is_out_of_memory)
            try_run_task(thread);
    }
    gc_detach(mutator);
    return NULL;
}

/* Runs `task` on every mutator. Between tasks the mutators wait at the barrier, so the calling
 * thread has exclusive access to the pool. */
static void dispatch_task(struct mutator_pool *pool, mutator_task *task)
{
    pool->task = task;
    pthread_barrier_wait(&pool->barrier);
    if (task)
        pthread_barrier_wait(&pool->barrier);
}

static void prepare_workload(struct mutator_thread *thread)
{
    if (thread->instance.thread == 0)
        thread->pool->config->workload->prepare(&thread->instance);
}

static void set_up_instance(struct mutator_thread *thread)
{
    thread->pool->config->workload->set_up(&thread->instance);
}

struct mutator_pool *mutator_pool_start(gc_heap *heap, const struct workload_config *config)
{
    struct mutator_pool *pool = gc_native_new(1, sizeof *pool);
    pool->heap = heap;
    pool->config = config;
    pool->team.threads = config->thread_count;
    pool->threads = gc_native_new(config->thread_count, sizeof *pool->threads);
    pthread_barrier_init(&pool->barrier, NULL, config->thread_count + 1);
    for (unsigned i = 0; i < config->thread_count; i++) {
        struct mutator_thread *thread = &pool->threads[i];
        thread->pool = pool;
        thread->instance =
            (struct instance){.team = &pool->team, .thread = i, .state = config->seed + i};
        memcpy(thread->instance.params, config->params, sizeof config->params);
        int error_number = pthread_create(&thread->handle, NULL, run_mutator_thread, thread);
        if (error_number)
            gc_fatal("cannot start mutator %u: %s", i, strerror(error_number));
    }
    pthread_barrier_wait(&pool->barrier);
    if (config->workload->prepare)
        dispatch_task(pool, prepare_workload);
    if (config->workload->set_up)
        dispatch_task(pool, set_up_instance);
    return pool;
}

/* The total that one thread may allocate on a heap that does not reclaim. The margin of 1/16 is for
 * the unused ends of its allocation buffers. */
static uint64_t get_allocation_budget_bytes(const struct mutator_pool *pool)
{
    if (pool->limits.time_ns == UINT64_MAX)
        return UINT64_MAX;
    return pool->heap->memory.limit_bytes / 16 * 15 / pool->team.threads;
}

/* Called after each step. Returns whether the heap has room for another. */
static bool can_run_next_step(struct mutator_thread *thread)
{
    if (thread->pool->is_out_of_memory)
        return false;
    if (GC_CAPABILITIES & GC_RECLAIMS)
        return true;
    uint64_t bytes = gc_allocated_bytes(thread->instance.mutator);
    thread->largest_step_bytes =
        GC_MAX(thread->largest_step_bytes, bytes - thread->last_allocated_bytes);
    thread->last_allocated_bytes = bytes;
    return bytes + thread->largest_step_bytes <= get_allocation_budget_bytes(thread->pool);
}

static struct thread_progress run_rounds(struct mutator_thread *thread)
{
    struct mutator_pool *pool = thread->pool;
    uint64_t start_ns = gc_now_ns();
    struct thread_progress progress = {.interval = {start_ns, start_ns}};
    for (uint64_t round = 0; round < pool->limits.rounds; round++) {
        progress.ops += pool->config->workload->round(&thread->instance);
        struct time_interval interval = {progress.interval.end_ns, gc_now_ns()};
        progress.longest_step_ns =
            GC_MAX(progress.longest_step_ns, interval.end_ns - interval.start_ns);
        progress.interval.end_ns = interval.end_ns;
        if (thread->gaps)
            gaps_add_step(thread->gaps, interval);
        if (interval.end_ns - start_ns >= pool->limits.time_ns || !can_run_next_step(thread))
            break;
    }
    return progress;
}

static uint64_t read_clock_ns(void *data)
{
    (void)data;
    return gc_now_ns();
}

static bool run_operation(void *data)
{
    struct mutator_thread *thread = data;
    thread->pool->config->workload->operate(&thread->instance);
    return can_run_next_step(thread);
}

static bool wait_for_arrival(void *data, struct time_interval interval)
{
    struct mutator_thread *thread = data;
    return wait_during_idle_time(thread->instance.mutator, interval, thread->shares_cpu);
}

static struct schedule_callbacks make_schedule_callbacks(struct mutator_thread *thread)
{
    return (struct schedule_callbacks){thread, read_clock_ns, run_operation, wait_for_arrival};
}

static void reset_allocation_counts(struct mutator_thread *thread)
{
    thread->start_allocated_bytes = thread->last_allocated_bytes =
        gc_allocated_bytes(thread->instance.mutator);
    thread->largest_step_bytes = 0;
}

static void run_iteration(struct mutator_thread *thread)
{
    struct schedule_callbacks callbacks = make_schedule_callbacks(thread);
    reset_allocation_counts(thread);
    thread->progress = thread->schedule
                           ? schedule_run_iteration(thread->schedule, &callbacks, thread->gaps,
                                                    thread->pool->limits.time_ns)
                           : run_rounds(thread);
    thread->last_allocated_bytes = gc_allocated_bytes(thread->instance.mutator);
}

struct iteration_progress mutator_pool_run_iteration(struct mutator_pool *pool,
                                                     struct iteration_limits limits)
{
    pool->limits = limits;
    dispatch_task(pool, run_iteration);
    struct iteration_progress progress = {0};
    uint64_t start_ns = UINT64_MAX;
    uint64_t end_ns = 0;
    for (const struct mutator_thread *thread = pool->threads;
         thread < pool->threads + pool->team.threads; thread++) {
        progress.ops += thread->progress.ops;
        progress.allocated_bytes += thread->last_allocated_bytes - thread->start_allocated_bytes;
        progress.longest_round_ns =
            GC_MAX(progress.longest_round_ns, thread->progress.longest_step_ns);
        start_ns = GC_MIN(start_ns, thread->progress.interval.start_ns);
        end_ns = GC_MAX(end_ns, thread->progress.interval.end_ns);
    }
    progress.duration_ns = GC_MAX(end_ns - start_ns, 1);
    return progress;
}

static void drain_backlog(struct mutator_thread *thread)
{
    struct schedule_callbacks callbacks = make_schedule_callbacks(thread);
    reset_allocation_counts(thread);
    schedule_drain_backlog(thread->schedule, &callbacks, thread->pool->limits.time_ns);
}

void mutator_pool_drain_backlog(struct mutator_pool *pool, uint64_t time_ns)
{
    pool->limits = (struct iteration_limits){UINT64_MAX, time_ns};
    dispatch_task(pool, drain_backlog);
}

static void collect_heap(struct mutator_thread *thread)
{
    if (thread->instance.thread == 0)
        gc_collect(thread->instance.mutator);
}

void mutator_pool_collect_heap(struct mutator_pool *pool)
{
    dispatch_task(pool, collect_heap);
}

static void finish_instance(struct mutator_thread *thread)
{
    struct instance *instance = &thread->instance;
    if (thread->pool->config->workload->finish)
        thread->pool->config->workload->finish(instance);
    gc_release_tree(instance->mutator, gc_root_get(instance->kept));
    gc_release_tree(instance->mutator, gc_root_get(instance->kept_too));
}

bool mutator_pool_stop(struct mutator_pool *pool, uint64_t *checksum)
{
    dispatch_task(pool, finish_instance);
    dispatch_task(pool, NULL);
    *checksum = 0;
    for (unsigned i = 0; i < pool->team.threads; i++) {
        pthread_join(pool->threads[i].handle, NULL);
        *checksum += pool->threads[i].instance.checksum;
    }
    bool has_completed = !pool->is_out_of_memory;
    pthread_barrier_destroy(&pool->barrier);
    free(pool->threads);
    free(pool);
    return has_completed;
}

bool mutator_pool_is_out_of_memory(const struct mutator_pool *pool)
{
    return pool->is_out_of_memory;
}
