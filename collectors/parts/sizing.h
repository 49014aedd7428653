/* HotSpot's flags for the sizes of the generations, as the input of policies/heap_sizing.h. Any
 * thread may call the functions that take constant settings. */
#ifndef GCLAB_PARTS_SIZING_H
#define GCLAB_PARTS_SIZING_H

#include <gclab/collector.h>
#include <policies/heap_growth.h>
#include <policies/heap_sizing.h>

extern const struct gc_flag GC_XMN, GC_NEW_RATIO, GC_SURVIVOR_RATIO;

/* Checks -Xmn against -Xmx, and raises the default of -Xms to hold the young generation. */
bool gc_sizing_configure(struct gc_settings *settings, struct gc_error *error);

struct gc_heap_sizing gc_sizing_read_flags(const struct gc_settings *settings);

/* gc_heap_sizing_choose_heap_bytes() with the values of the flags. */
size_t gc_sizing_get_target_heap_bytes(const struct gc_settings *settings, size_t required_bytes);

/* Gives `policy` the time that pauses have taken so far. For the leader of a pause, or a running
 * background thread. */
void gc_sizing_sample_pause_time(const gc_heap *heap, struct gc_heap_growth_policy *policy);

#endif
