#include "sizing.h"

const struct gc_flag GC_XMN = {
    .name = "-Xmn",
    .kind = GC_FLAG_SIZE,
    .min = GC_HEAP_ALIGNMENT,
    .max = GC_MAX_HEAP_BYTES,
    .derived = "by NewRatio",
    .help = "the size of the young generation",
};
const struct gc_flag GC_NEW_RATIO = {
    .name = "NewRatio",
    .kind = GC_FLAG_NUMBER,
    .initial = 2,
    .min = 1,
    .max = 1 << 20,
    .help = "the size of the old generation over that of the young one",
};
const struct gc_flag GC_SURVIVOR_RATIO = {
    .name = "SurvivorRatio",
    .kind = GC_FLAG_NUMBER,
    .initial = 8,
    .min = 1,
    .max = 1 << 20,
    .help = "the size of eden over that of one survivor space",
};

bool gc_sizing_configure(struct gc_settings *settings, struct gc_error *error)
{
    struct gc_heap_sizing sizing = gc_sizing_read_flags(settings);
    uint64_t max_heap_bytes = gc_flag_get_value(settings, &GC_XMX);
    if (gc_heap_sizing_get_min_heap_bytes(&sizing) > max_heap_bytes)
        return gc_fail(error,
                       "%s leaves no old generation in a heap of %s; make it smaller than that",
                       gc_flag_format_value(&GC_XMN, sizing.fixed_young_bytes).text,
                       gc_size_format(max_heap_bytes).text);
    gc_flag_set_default(settings, &GC_XMS,
                        gc_heap_sizing_choose_initial_bytes(
                            &sizing, gc_flag_get_value(settings, &GC_XMS), max_heap_bytes));
    return true;
}

struct gc_heap_sizing gc_sizing_read_flags(const struct gc_settings *settings)
{
    return (struct gc_heap_sizing){
        .fixed_young_bytes = gc_flag_get_value(settings, &GC_XMN),
        .new_ratio = gc_flag_get_value(settings, &GC_NEW_RATIO),
        .survivor_ratio = gc_flag_get_value(settings, &GC_SURVIVOR_RATIO),
        .is_young_size_fixed =
            gc_flag_is_changed(settings, &GC_XMN) || gc_flag_is_changed(settings, &GC_NEW_RATIO),
        .alignment_bytes = GC_HEAP_ALIGNMENT,
    };
}

size_t gc_sizing_get_target_heap_bytes(const struct gc_settings *settings, size_t required_bytes)
{
    struct gc_heap_sizing sizing = gc_sizing_read_flags(settings);
    return gc_heap_sizing_choose_heap_bytes(&sizing, required_bytes);
}

void gc_sizing_sample_pause_time(const gc_heap *heap, struct gc_heap_growth_policy *policy)
{
    if (heap->stress.interval) /* its collections are as frequent in a heap of any size */
        return;
    const struct gc_record *record = &heap->record;
    uint64_t now_ns = gc_now_ns();
    uint64_t current_pause_ns = gc_is_pause_leader() ? now_ns - record->pause.start_ns : 0;
    bool has_sampled_pause =
        gc_is_pause_leader() &&
        record->start_ns + policy->last_sample.elapsed_ns > record->pause.start_ns;
    if (has_sampled_pause)
        return;
    gc_heap_growth_record_sample(
        policy, (struct gc_time_sample){.elapsed_ns = now_ns - record->start_ns,
                                        .paused_ns = record->paused_ns + current_pause_ns});
}
