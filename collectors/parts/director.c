#include "director.h"

#include <policies/worker_count.h>

const struct gc_flag GC_CONC_GC_THREADS = {
    .name = "ConcGCThreads",
    .kind = GC_FLAG_NUMBER,
    .initial = 1,
    .min = 1,
    .max = 1024,
    .derived = "a quarter of the parallel threads or CPUs, rounded up",
    .help = "the number of threads that work concurrently with the mutators",
};

const struct gc_flag GC_USE_DYNAMIC_THREADS = {
    .name = "UseDynamicNumberOfGCThreads",
    .initial = 1,
    .max = 1,
    .help = "add a concurrent thread for each stalled mutator, up to twice ConcGCThreads",
};

void gc_director_configure(struct gc_settings *settings)
{
    gc_gang_configure(settings);
    unsigned parallel_count = (unsigned)gc_flag_get_value(settings, &GC_PARALLEL_GC_THREADS);
    gc_flag_set_default(settings, &GC_CONC_GC_THREADS,
                        gc_choose_concurrent_worker_count(parallel_count));
}

static void run_director(void *data)
{
    struct gc_director *director = data;
    for (uint32_t seen_value = 0; !director->is_stopping;) {
        seen_value = gc_signal_await_change(&director->wakeup_signal, seen_value);
        /* Entering before `requests` is read prevents a pause from cancelling between that read and
         * the start of the cycle. */
        gc_world_enter(director->heap);
        unsigned requests = atomic_exchange(&director->requests, 0);
        director->cancelled = false;
        if (requests && !director->is_stopping)
            director->run_cycle(director->owner, requests);
        gc_world_leave(director->heap);
    }
}

void gc_director_start(struct gc_director *director, gc_heap *heap,
                       void (*run_cycle)(void *owner, unsigned requests), void *owner)
{
    director->heap = heap;
    director->owner = owner;
    director->run_cycle = run_cycle;
    unsigned worker_count = (unsigned)gc_flag_get_value(&heap->settings, &GC_CONC_GC_THREADS);
    bool has_spares = gc_settings_has_flag(&heap->settings, "-XX:+UseDynamicNumberOfGCThreads") &&
                      gc_flag_get_value(&heap->settings, &GC_USE_DYNAMIC_THREADS);
    unsigned spare_count =
        has_spares ? gc_choose_spare_worker_count(worker_count, gc_get_usable_cpu_count()) : 0;
    director->gang = gc_gang_new(heap, worker_count, spare_count, "gc concurrent");
    gc_background_start(heap, &director->background, "gc director", run_director, director);
}

struct gc_gang *gc_director_get_larger_gang(const struct gc_director *director,
                                            struct gc_gang *other)
{
    return gc_gang_get_worker_count(other) > gc_gang_get_worker_count(director->gang)
               ? other
               : director->gang;
}

void gc_director_stop(struct gc_director *director)
{
    director->is_stopping = true;
    gc_signal_add(&director->wakeup_signal, 1);
    gc_background_join(director->heap, &director->background);
    gc_gang_free(director->gang);
}

void gc_director_request_cycle(struct gc_director *director, unsigned requests)
{
    GC_ASSERT(requests != 0);
    if ((atomic_fetch_or(&director->requests, requests) & requests) != requests)
        gc_signal_add(&director->wakeup_signal, 1);
}

void gc_director_cancel_cycle(struct gc_director *director)
{
    GC_ASSERT(gc_is_pause_leader());
    director->cancelled = true;
    director->requests = 0;
}

void gc_cycle_run_pause(struct gc_director *director, const char *name, void (*step)(void *owner))
{
    struct gc_label label = {.name = name, .id = &director->id};
    while (!director->cancelled && !gc_try_pause(director->heap, label, step, director->owner))
        continue;
}

void gc_cycle_run_concurrent_phase(struct gc_director *director, const char *name,
                                   bool (*step)(void *owner))
{
    if (director->cancelled)
        return;
    struct gc_event event = gc_event_begin(director->heap, GC_EVENT_CONCURRENT,
                                           (struct gc_label){.name = name, .id = &director->id});
    do {
        gc_stress_yield(director->heap);
        gc_world_yield(director->heap);
    } while (!director->cancelled && !step(director->owner));
    gc_event_end(director->heap, &event);
}
