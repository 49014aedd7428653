#include "runner/check/worker_activity.h"

#include <gclab/collector.h>
#include <stdlib.h>
#include <time.h>

enum { TIMEOUT_S = 30 };

struct cpu_sample {
    clockid_t clock;
    struct timespec start_time;
};

/* The threads that the flag `name` adds: worker 0 is the thread that submits the job. */
static size_t count_requested_threads(const struct gc_settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->count && GC_OWNS_MEMORY; i++)
        if (strcmp(settings->entries[i].flag->name, name) == 0)
            return settings->entries[i].value - 1;
    return 0;
}

/* Returns an array, for free(), with an entry for each background thread. */
static struct cpu_sample *sample_background_threads(gc_heap *heap, size_t *count)
{
    pthread_mutex_lock(&heap->record.lock);
    *count = 0;
    for (struct gc_background *background = heap->record.backgrounds; background;
         background = background->next)
        ++*count;
    struct cpu_sample *samples = gc_native_new(*count + 1, sizeof *samples);
    struct cpu_sample *sample = samples;
    for (struct gc_background *background = heap->record.backgrounds; background;
         background = background->next, sample++)
        EXPECT(pthread_getcpuclockid(background->thread, &sample->clock) == 0 &&
                   clock_gettime(sample->clock, &sample->start_time) == 0,
               "cannot read the CPU clock of a collector thread");
    pthread_mutex_unlock(&heap->record.lock);
    return samples;
}

static size_t count_active_threads(const struct cpu_sample *samples, size_t count)
{
    size_t active_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct timespec time = samples[i].start_time;
        clock_gettime(samples[i].clock, &time);
        active_count += time.tv_sec != samples[i].start_time.tv_sec ||
                        time.tv_nsec != samples[i].start_time.tv_nsec;
    }
    return active_count;
}

void expect_workers_to_run(struct check_thread *thread,
                           void (*run_round)(struct check_thread *thread))
{
    size_t parallel_count = count_requested_threads(&thread->heap->settings, "ParallelGCThreads");
    size_t concurrent_count = count_requested_threads(&thread->heap->settings, "ConcGCThreads");
    size_t started_count = 0;
    struct cpu_sample *samples = sample_background_threads(thread->heap, &started_count);
    EXPECT(started_count >= parallel_count + concurrent_count,
           "the collector started %zu threads, but its flags request %zu", started_count,
           parallel_count + concurrent_count);

    /* Not the sum: a collector may need one of its two sets of workers only in a fallback. */
    size_t expected_count = GC_MAX(parallel_count, concurrent_count);
    uint64_t deadline_ns = gc_now_ns() + TIMEOUT_S * UINT64_C(1000000000);
    run_round(thread);
    for (size_t active_count;
         (active_count = count_active_threads(samples, started_count)) < expected_count;) {
        EXPECT(gc_now_ns() < deadline_ns,
               "timed out after %d s waiting for %zu collector threads to run; only %zu did",
               TIMEOUT_S, expected_count, active_count);
        run_round(thread);
    }
    free(samples);
}
