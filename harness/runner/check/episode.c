/* The random checks. An episode is a fresh heap with seeded settings, and a few phases in which
 * every thread runs random steps on its private graph and on the shared objects. After each phase
 * the threads wait at a barrier and verify the heap. */
#include "runner/check/shared_objects.h"
#include "runner/check/steps.h"

#include <gclab/runtime/memory.h>
#include <inttypes.h>

/* ThreadSanitizer makes each step far slower, so its episodes are shorter. */
enum { STEP_DIVISOR = GC_SANITIZE_THREAD ? 4 : 1 };

struct episode {
    unsigned thread_count, phase_count;
    uint64_t step_count;             /* per thread and phase, as are the next two */
    uint64_t allocation_limit_bytes; /* total allocation */
    size_t budget_bytes;             /* live data */
    unsigned shared_step_percent;    /* of the steps */
    bool verify_heap;
    struct step_weights step_weights;
    struct shared_objects shared;
    uint64_t runtime_bytes; /* live in a heap with nothing but the global roots */
    _Atomic uint64_t strong_bytes;
};

static uint64_t measure_live_bytes(struct check_thread *thread)
{
    gc_collect(thread->mutator);
    struct gc_stats stats;
    gc_heap_stats(thread->heap, &stats);
    return stats.live_bytes;
}

/* A collector may round objects up to its block sizes, but must retain almost no garbage. */
static void expect_live_bytes_match_model(struct check_thread *thread, struct episode *episode)
{
    uint64_t strong_bytes = atomic_exchange(&episode->strong_bytes, 0);
    uint64_t live_bytes = measure_live_bytes(thread);
    uint64_t expected_bytes = strong_bytes + episode->runtime_bytes;
    /* A library that owns the memory counts in its own sizes. */
    EXPECT(!HAS_CAPABILITIES(GC_TRACES) || !GC_OWNS_MEMORY ||
               (live_bytes >= expected_bytes && live_bytes <= expected_bytes + strong_bytes / 16),
           "gc_collect() left %" PRIu64 " live bytes, but %" PRIu64 " are reachable", live_bytes,
           expected_bytes);
}

static void run_phase(struct episode *episode, struct graph *graph,
                      struct shared_accessor *accessor)
{
    struct check_thread *thread = graph->thread;
    uint64_t start_bytes = thread->allocated_bytes;
    for (uint64_t step = 0; step < episode->step_count &&
                            thread->allocated_bytes - start_bytes < episode->allocation_limit_bytes;
         step++) {
        if (rng_draw_below(&thread->rng, 100) < episode->shared_step_percent)
            shared_run_step(accessor);
        else
            steps_run_random_step(graph, &episode->step_weights);
        if (episode->verify_heap &&
            rng_draw_one_in(&thread->rng, episode->step_count * episode->thread_count / 4))
            gc_verify(thread->mutator);
    }
}

static void verify_phase(struct episode *episode, struct graph *graph,
                         struct shared_accessor *accessor)
{
    struct check_thread *thread = graph->thread;
    graph_compare_with_heap(graph, false);
    episode->strong_bytes += graph_collect_model(graph);
    thread_wait_at_barrier(thread);
    if (thread->index == 0) {
        if (episode->verify_heap)
            gc_verify(thread->mutator);
        shared_verify_and_clear(accessor);
        expect_live_bytes_match_model(thread, episode);
    }
    thread_wait_at_barrier(thread);
    shared_release_allocations(accessor);
    graph_compare_with_heap(graph, true);
}

static void run_episode_thread(struct check_thread *thread, void *data)
{
    struct episode *episode = data;
    struct shared_accessor accessor = {.shared = &episode->shared, .thread = thread};
    struct graph graph;
    graph_init(&graph, thread, episode->budget_bytes);
    thread_wait_at_barrier(thread);
    if (thread->index == 0) {
        shared_create_roots(&accessor);
        episode->runtime_bytes = measure_live_bytes(thread);
    }
    thread_wait_at_barrier(thread);
    steps_create_table(&graph);
    for (unsigned phase = 0; phase < episode->phase_count; phase++) {
        if (thread->index == 0)
            shared_create_objects(&accessor);
        thread_wait_at_barrier(thread);
        run_phase(episode, &graph, &accessor);
        verify_phase(episode, &graph, &accessor);
    }
    graph_destroy(&graph);
}

/* One episode in eight has far more workers than CPUs, so that workers are preempted in the middle
 * of their protocols. */
static void choose_worker_counts(struct check_run *run)
{
    struct rng *rng = &run->rng;
    if (rng_draw_one_in(rng, 8)) {
        check_oversubscribe_workers(run, RNG_CHOOSE(rng, 16, 32, 64));
        return;
    }
    check_offer_flag(run, "-XX:ParallelGCThreads=%u", RNG_CHOOSE(rng, 2, 3, 4));
    check_offer_flag(run, "-XX:ConcGCThreads=%u", RNG_CHOOSE(rng, 1, 2));
}

/* Early promotion and early cycles, so that a short episode sees old space fill and be reclaimed.
 */
static void choose_tuning(struct check_run *run)
{
    struct rng *rng = &run->rng;
    if (rng_draw_one_in(rng, 4))
        return;
    check_offer_flag(run, "-XX:NewRatio=%u", RNG_CHOOSE(rng, 2, 7, 15, 31));
    check_offer_flag(run, "-XX:SurvivorRatio=%u", RNG_CHOOSE(rng, 1, 8, 30));
    check_offer_flag(run, "-XX:MaxTenuringThreshold=%u", RNG_CHOOSE(rng, 0, 1, 2, 15));
    check_offer_flag(run, "-XX:MaxGCPauseMillis=%u", RNG_CHOOSE(rng, 1, 200));
    unsigned percent = RNG_CHOOSE(rng, 1, 10, 30, 70);
    check_offer_flag(run, "-XX:CMSInitiatingOccupancyFraction=%u", percent);
    check_offer_flag(run, "-XX:InitiatingHeapOccupancyPercent=%u", percent);
}

/* Runs about `step_count` steps in total, over all threads and phases. */
static void run_episode(struct check_run *run, uint64_t step_count, bool verify_heap)
{
    struct rng *rng = &run->rng;
    struct episode episode = {.verify_heap = verify_heap};
    /* A single thread is reproducible, and its budget allows the largest objects. */
    episode.thread_count = rng_draw_one_in(rng, 4) ? 1 : run->thread_count;
    episode.phase_count = RNG_CHOOSE(rng, 1, 1, 2, 3);
    episode.shared_step_percent = RNG_CHOOSE(rng, 2, 15, 50);
    episode.step_weights = steps_choose_weights(rng);
    unsigned thread_phase_count = episode.thread_count * episode.phase_count;
    episode.step_count = GC_MAX(step_count / STEP_DIVISOR / thread_phase_count, 100);

    uint64_t heap_mib = RNG_CHOOSE(rng, 8, 8, 12, 16, 32);
    uint64_t heap_bytes = GC_MAX(heap_mib, episode.thread_count) * GC_MIB;
    episode.budget_bytes = heap_bytes / RNG_CHOOSE(rng, 5, 5, 8, 24) / episode.thread_count;
    episode.allocation_limit_bytes = UINT64_MAX;
    if (!HAS_CAPABILITIES(GC_TRACES)) {
        heap_bytes *= 4;
        episode.allocation_limit_bytes = heap_bytes / 2 / thread_phase_count;
    }
    choose_worker_counts(run);
    choose_tuning(run);
    if (rng_draw_one_in(rng, 4))
        check_offer_flag(run, "-Xms%s", gc_size_format(GC_MAX(heap_bytes / 4, 8 * GC_MIB)).text);
    if (verify_heap) {
        check_offer_flag(run, "-XX:+VerifyBeforeGC");
        check_offer_flag(run, "-XX:+VerifyAfterGC");
    }
    mutator_group_run(run, heap_bytes * CHECK_HEAP_FACTOR, episode.thread_count, run_episode_thread,
                      &episode);
}

static void check_model(struct check_run *run)
{
    if (rng_draw_one_in(&run->rng, 2))
        check_offer_flag(run, "-XX:+ZapUnusedHeapArea");
    run_episode(run, RNG_CHOOSE(&run->rng, 50000, 100000, 300000), false);
}

static void check_verifier(struct check_run *run)
{
    check_offer_flag(run, "-XX:+ZapUnusedHeapArea");
    run_episode(run, RNG_CHOOSE(&run->rng, 30000, 100000), true);
}

static void check_stress(struct check_run *run)
{
    enum { STEPS_PER_INTERVAL = 60 }; /* so that every episode has about as many collections */
    struct rng *rng = &run->rng;
    unsigned interval = RNG_CHOOSE(rng, 20, 150, 500, 1500);
    check_offer_flag(run, "-XX:+ZapUnusedHeapArea");
    check_offer_flag(run, "-XX:StressSeed=%" PRIu64, rng_draw_below(rng, UINT32_MAX));
    check_offer_flag(run, "-XX:StressInterval=%u", interval);
    check_offer_flag(run, "-XX:StressFailureInterval=%u", RNG_CHOOSE(rng, 0, 3, 20, 200));
    check_offer_flag(run, "-XX:%cStressYield", rng_draw_one_in(rng, 4) ? '-' : '+');
    run_episode(run, (uint64_t)interval * STEPS_PER_INTERVAL, rng_draw_one_in(rng, 2));
}

const struct check EPISODE_CHECKS[] = {
    {"verifier", "random steps, with the heap verified around every pause", .run = check_verifier,
     .is_random = true},
    {"stress", "random steps, with provoked collections, yields and failures", .run = check_stress,
     .needs = GC_TRACES, .is_random = true},
    {"model", "random steps at full speed, against a model of the graph", .run = check_model,
     .is_random = true},
    {0},
};
