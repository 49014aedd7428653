/* Parallel: the two generations, collected by a gang of workers, with adaptive sizes. */
#include "policy.h"

#include <parts/generation_guide.h>
#include <parts/generations.h>

static const struct gc_flag USE_ADAPTIVE_SIZE_POLICY = {
    .name = "UseAdaptiveSizePolicy",
    .initial = 1,
    .max = 1,
    .help = "resize the spaces that no other flag fixes, from what collections measure",
};
static const struct gc_flag GC_TIME_RATIO = {
    .name = "GCTimeRatio",
    .kind = GC_FLAG_NUMBER,
    .initial = 99,
    .max = 1 << 20,
    .help = "grow the heap while pauses take more than 1/(1+N) of the time",
};

struct parallel {
    struct gc_generations generations;
    struct parallel_policy policy;
};

static size_t get_young_bytes(const struct gc_generations *generations)
{
    return gc_span_get_bytes(gc_generations_get_young_span(generations));
}

static void adapt_survivor_size(struct gc_generations *generations, bool was_full)
{
    struct parallel_policy *policy = &((struct parallel *)generations)->policy;
    const struct gc_evacuation *evacuation = &generations->young.evacuation;
    struct parallel_collection_sample sample = {
        .survived_bytes = generations->survived_bytes,
        .is_full = was_full,
        .resurvived_bytes = evacuation->resurvived_bytes,
        .survivor_used_bytes = evacuation->copied_bytes[GC_SURVIVOR],
    };
    GC_ASSERT(was_full || sample.resurvived_bytes <= policy->survivor_used_bytes);
    parallel_policy_record_collection(policy, sample);
    generations->sizes.survivor_bytes = parallel_policy_choose_survivor_bytes(
        policy, get_young_bytes(generations), generations->sizes.survivor_bytes);
}

static bool configure_flags(struct gc_settings *settings, struct gc_error *error)
{
    gc_gang_configure(settings);
    return gc_sizing_configure(settings, error);
}

static void *create_collector(gc_heap *heap)
{
    const struct gc_settings *settings = &heap->settings;
    struct parallel *parallel = gc_native_new(1, sizeof *parallel);
    parallel->policy = (struct parallel_policy){
        .target_survivor_percent = (unsigned)gc_flag_get_value(settings, &GC_TARGET_SURVIVOR_RATIO),
        .is_survivor_size_fixed = gc_flag_is_changed(settings, &GC_SURVIVOR_RATIO),
    };
    bool is_adaptive = gc_flag_get_value(settings, &USE_ADAPTIVE_SIZE_POLICY);
    struct gc_generation_options options = {
        .finish_collection = is_adaptive ? adapt_survivor_size : NULL,
        .can_widen_eden = is_adaptive,
    };
    gc_generations_init(&parallel->generations, heap, options, NULL);
    if (is_adaptive)
        parallel->generations.growth.gc_time_ratio = gc_flag_get_value(settings, &GC_TIME_RATIO);
    return parallel;
}

const struct gc_collector gc_collector = {
    .name = "parallel",
    .title = "Parallel",
    .summary = "two generations: young and full collections on all CPUs, adaptive sizes",
    .flags = (const struct gc_flag *const[]){GC_GENERATION_FLAGS, &GC_PARALLEL_GC_THREADS,
                                             &USE_ADAPTIVE_SIZE_POLICY, &GC_TIME_RATIO, NULL},
    .configure = configure_flags,
    .create = create_collector,
    .guide = &(const struct gc_guide){GC_GENERATION_GUIDE("-XX:-UseAdaptiveSizePolicy", NULL),
                                      .scripts = {GC_YOUNG_SCRIPT, GC_FULL_SCRIPT}},
    GC_GENERATION_HOOKS,
};
