/* Copies an array of boxed integers: a reference store for each element, and no allocation. The
 * source is in `kept` and the target in `kept_too`. */
#include "boxes.h"

static void set_up_instance(struct instance *instance)
{
    table_new(instance, instance->kept_too, instance->params[LENGTH]);
    boxes_set_up(instance);
}

static void copy_elements(struct instance *instance, size_t from, size_t to, size_t count)
{
    gc_mutator *mutator = instance->mutator;
    for (size_t i = 0; i < count;) {
        gc_poll(mutator);
        gc_ref source = gc_root_get(instance->kept);
        gc_ref target = gc_root_get(instance->kept_too);
        for (size_t end = GC_MIN(i + POLL_STRIDE, count); i < end; i++)
            gc_store(mutator, gc_element(target, to + i),
                     gc_load(mutator, gc_element(source, from + i)));
    }
}

/* The copy is rotated, so that a store changes its slot and a lost one changes the checksum. */
static uint64_t run_round(struct instance *instance)
{
    size_t length = instance->params[LENGTH];
    size_t shift = below(instance, length);
    copy_elements(instance, 0, shift, length - shift);
    copy_elements(instance, length - shift, 0, shift);
    mix(instance, get_box_value(table_get(instance, instance->kept_too, 0)));
    return length;
}

static void finish_instance(struct instance *instance)
{
    for (size_t i = 0; i < instance->params[LENGTH]; i++) {
        gc_poll(instance->mutator);
        mix(instance, get_box_value(table_get(instance, instance->kept_too, i)));
    }
    /* The boxes belong to the source. */
    gc_release(instance->mutator, gc_root_get(instance->kept_too));
    gc_root_set(instance->kept_too, GC_NULL);
}

WORKLOAD(.name = "store-loop", .version = 1,
         .summary = "the store barrier: an array of boxed integers is copied element by element",
         .heap_bytes = 128 * GC_MIB, .params = {BOXES_LENGTH_PARAM},
         .known = {.rounds = 10,
                   .heap_bytes = 16 * GC_MIB,
                   .ops = 2621440,
                   .checksum = 0xa9ab78b547dbbc97},
         .set_up = set_up_instance, .round = run_round, .finish = finish_instance)
