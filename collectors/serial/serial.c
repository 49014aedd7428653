/* Serial: the two generations, collected by the one thread whose allocation failed. */
#include <parts/generation_guide.h>
#include <parts/generations.h>

static void *create_collector(gc_heap *heap)
{
    struct gc_generations *generations = gc_native_new(1, sizeof *generations);
    gc_generations_init(generations, heap, (struct gc_generation_options){.can_widen_eden = true},
                        NULL);
    return generations;
}

const struct gc_collector gc_collector = {
    .name = "serial",
    .title = "Serial",
    .summary = "two generations: copying young, sliding mark-compact old, on one thread",
    .flags = (const struct gc_flag *const[]){GC_GENERATION_FLAGS, NULL},
    .deterministic = true,
    .configure = gc_sizing_configure,
    .create = create_collector,
    .guide = &(const struct gc_guide){GC_GENERATION_GUIDE(NULL),
                                      .scripts = {GC_YOUNG_SCRIPT, GC_FULL_SCRIPT}},
    GC_GENERATION_HOOKS,
};
