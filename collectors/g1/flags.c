/* G1's flags, and the policy configuration that they give. */
#include "g1.h"

#include <parts/sizing.h>

static const struct gc_flag REGION_SIZE = GC_REGION_SIZE_FLAG("G1HeapRegionSize");
static const struct gc_flag MAX_PAUSE_MILLIS = {
    .name = "MaxGCPauseMillis",
    .kind = GC_FLAG_NUMBER,
    .initial = 200,
    .min = 1,
    .max = UINT32_MAX,
    .help = "the pause goal",
};
static const struct gc_flag INITIATING_OCCUPANCY = {
    .name = "InitiatingHeapOccupancyPercent",
    .kind = GC_FLAG_NUMBER,
    .initial = 45,
    .max = 100,
    .help = "start marking when old regions fill this much of the heap, until a cycle was measured",
};
static const struct gc_flag USE_ADAPTIVE_IHOP = {
    .name = "G1UseAdaptiveIHOP",
    .initial = 1,
    .max = 1,
    .help = "after that, start marking when the heap is predicted to fill up",
};
static const struct gc_flag NEW_RATIO = {
    .name = "NewRatio",
    .kind = GC_FLAG_NUMBER,
    .min = 1,
    .max = 1 << 20,
    .derived = "by the pause goal",
    .help = "fixes the size of the old generation over that of the young one",
};

const struct gc_flag *const G1_FLAGS[] = {&MAX_PAUSE_MILLIS,
                                          &INITIATING_OCCUPANCY,
                                          &USE_ADAPTIVE_IHOP,
                                          &REGION_SIZE,
                                          &GC_XMN,
                                          &NEW_RATIO,
                                          &GC_SURVIVOR_RATIO,
                                          &GC_MAX_TENURING_THRESHOLD,
                                          &GC_TARGET_SURVIVOR_RATIO,
                                          &GC_PARALLEL_GC_THREADS,
                                          &GC_CONC_GC_THREADS,
                                          &GC_MARK_STACK_SIZE_MAX,
                                          NULL};

struct g1_policy_config g1_read_policy_config(const struct gc_settings *settings)
{
    return (struct g1_policy_config){
        .region_bytes = gc_flag_get_value(settings, &REGION_SIZE),
        .pause_goal_ms = gc_flag_get_value(settings, &MAX_PAUSE_MILLIS),
        .fixed_young_bytes = gc_flag_get_value(settings, &GC_XMN),
        .new_ratio = gc_flag_get_value(settings, &NEW_RATIO),
        .survivor_ratio = gc_flag_get_value(settings, &GC_SURVIVOR_RATIO),
        .initiating_occupancy_percent =
            (unsigned)gc_flag_get_value(settings, &INITIATING_OCCUPANCY),
        .uses_adaptive_ihop = gc_flag_get_value(settings, &USE_ADAPTIVE_IHOP),
    };
}

bool g1_configure_settings(struct gc_settings *settings, struct gc_error *error)
{
    gc_director_configure(settings);
    struct g1_policy_config config = g1_read_policy_config(settings);
    if (g1_policy_is_young_size_fixed(&config))
        settings->warning = "a fixed young size defeats the pause goal, which G1 meets by resizing "
                            "the young generation";
    return gc_sizing_configure(settings, error) &&
           gc_regions_configure(settings, &REGION_SIZE, error);
}
