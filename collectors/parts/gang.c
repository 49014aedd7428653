#include "gang.h"

#include <policies/worker_count.h>
#include <stdlib.h>

const struct gc_flag GC_PARALLEL_GC_THREADS = {
    .name = "ParallelGCThreads",
    .kind = GC_FLAG_NUMBER,
    .initial = 1,
    .min = 1,
    .max = 1024,
    .derived = "the CPUs, 5/8 of those above 8",
    .help = "the number of threads that work in a pause",
};

void gc_gang_configure(struct gc_settings *settings)
{
    gc_flag_set_default(settings, &GC_PARALLEL_GC_THREADS,
                        gc_choose_parallel_worker_count(gc_get_usable_cpu_count()));
}

struct worker_thread {
    struct gc_gang *gang;
    struct gc_background background;
};

struct gc_gang {
    gc_heap *heap;
    unsigned worker_count, regular_count;
    _Atomic unsigned active_limit;
    struct worker_thread *threads; /* by worker; 0 is unused */
    gc_job *job;
    void *data;
    bool only_in_pauses;
    bool is_job_in_pause; /* a concurrent gang runs this job for a pause */
    _Atomic bool is_job_open, is_stopping;
    struct gc_signal job_signal, spare_job_signal; /* incremented to wake the workers */
    struct gc_signal participant_count;            /* the threads that may be in the job */
};

static void participate_in_job(struct gc_gang *gang, unsigned worker)
{
    uint64_t start_cpu_ns = gang->is_job_in_pause ? gc_pause_cpu_begin() : 0;
    gang->job(gang->data, worker);
    if (gang->is_job_in_pause)
        gc_pause_cpu_end(gang->heap, start_cpu_ns);
}

/* A worker increments `participant_count` before it reads `is_job_open`, and the submitter clears
 * `is_job_open` before it reads the count. So a job cannot end, or be replaced, while a worker that
 * saw it open is running it. */
static void run_worker_thread(void *data)
{
    struct worker_thread *worker_thread = data;
    struct gc_gang *gang = worker_thread->gang;
    unsigned worker = (unsigned)(worker_thread - gang->threads);
    struct gc_signal *job_signal =
        worker < gang->regular_count ? &gang->job_signal : &gang->spare_job_signal;
    for (uint32_t seen_value = 0; !gang->is_stopping;) {
        seen_value = gc_signal_await_change(job_signal, seen_value);
        gc_signal_add(&gang->participant_count, 1);
        if (gang->is_job_open)
            participate_in_job(gang, worker);
        gc_signal_add(&gang->participant_count, -1);
    }
}

static struct gc_gang *start_gang(gc_heap *heap, unsigned regular_count, unsigned spare_count,
                                  const char *name, bool only_in_pauses)
{
    GC_ASSERT(regular_count > 0);
    unsigned worker_count = regular_count + spare_count;
    struct gc_gang *gang = gc_native_new(1, sizeof *gang);
    gang->heap = heap;
    gang->worker_count = worker_count;
    gang->active_limit = gang->regular_count = regular_count;
    gang->only_in_pauses = only_in_pauses;
    gang->threads = gc_native_new(worker_count, sizeof *gang->threads);
    for (struct worker_thread *worker_thread = gang->threads + 1;
         worker_thread < gang->threads + worker_count; worker_thread++) {
        worker_thread->gang = gang;
        worker_thread->background.only_in_pauses = only_in_pauses;
        gc_background_start(heap, &worker_thread->background, name, run_worker_thread,
                            worker_thread);
    }
    return gang;
}

struct gc_gang *gc_gang_new(gc_heap *heap, unsigned regular_count, unsigned spare_count,
                            const char *name)
{
    return start_gang(heap, regular_count, spare_count, name, false);
}

struct gc_gang *gc_gang_new_for_pauses(gc_heap *heap)
{
    return start_gang(heap, (unsigned)gc_flag_get_value(&heap->settings, &GC_PARALLEL_GC_THREADS),
                      0, "gc worker", true);
}

void gc_gang_free(struct gc_gang *gang)
{
    GC_ASSERT(!gang->is_job_open);
    gang->is_stopping = true;
    gc_signal_add(&gang->job_signal, 1);
    gc_signal_add(&gang->spare_job_signal, 1);
    for (unsigned i = 1; i < gang->worker_count; i++)
        gc_background_join(gang->heap, &gang->threads[i].background);
    free(gang->threads);
    free(gang);
}

unsigned gc_gang_get_worker_count(const struct gc_gang *gang)
{
    return gang->worker_count;
}

/* The submitter sets `is_job_open` before it reads `active_limit`, so at least one of the two
 * threads wakes the spares. */
void gc_gang_activate_spare(struct gc_gang *gang)
{
    if (gang->worker_count == gang->regular_count)
        return;
    gang->active_limit++;
    if (gang->is_job_open)
        gc_signal_add(&gang->spare_job_signal, 1);
}

void gc_gang_deactivate_spare(struct gc_gang *gang)
{
    GC_ASSERT(gang->worker_count == gang->regular_count ||
              gang->active_limit > gang->regular_count);
    gang->active_limit -= gang->worker_count != gang->regular_count;
}

const _Atomic unsigned *gc_gang_get_active_limit(const struct gc_gang *gang)
{
    return &gang->active_limit;
}

void gc_gang_run_job(struct gc_gang *gang, gc_job *job, void *data)
{
    GC_ASSERT(!gang->is_job_open);
    gang->job = job;
    gang->data = data;
    gang->is_job_in_pause = !gang->only_in_pauses && gc_is_pause_leader();
    gang->is_job_open = true;
    gc_signal_add(&gang->job_signal, 1);
    if (gang->active_limit > gang->regular_count)
        gc_signal_add(&gang->spare_job_signal, 1);
    job(data, 0);
    gang->is_job_open = false;
    gc_signal_await_zero(&gang->participant_count);
}

struct loop_state {
    size_t count, batch_size;
    gc_loop_body *job;
    void *data;
    const _Atomic unsigned *active_limit;
    GC_CACHE_ALIGNED _Atomic size_t next_index;
};

static void run_loop_batches(void *data, unsigned worker)
{
    struct loop_state *loop = data;
    for (size_t first = 0;
         worker < *loop->active_limit &&
         (first = atomic_fetch_add(&loop->next_index, loop->batch_size)) < loop->count;)
        for (size_t i = first; i < GC_MIN(first + loop->batch_size, loop->count); i++)
            loop->job(loop->data, worker, i);
}

void gc_gang_run_loop(struct gc_gang *gang, size_t count, size_t batch_size, gc_loop_body *job,
                      void *data)
{
    enum { MAX_SERIAL_BATCHES = 4 };
    GC_ASSERT(batch_size > 0 || count == 0);
    struct loop_state loop = {.count = count,
                              .batch_size = batch_size,
                              .job = job,
                              .data = data,
                              .active_limit = &gang->active_limit};
    if (count <= MAX_SERIAL_BATCHES * batch_size)
        run_loop_batches(&loop, 0);
    else
        gc_gang_run_job(gang, run_loop_batches, &loop);
}
