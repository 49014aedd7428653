/* Sums an array of boxed integers: a reference load for each element, and no allocation. */
#include "boxes.h"

static uint64_t run_round(struct instance *instance)
{
    gc_mutator *mutator = instance->mutator;
    size_t length = instance->params[LENGTH];
    uint64_t sum = 0;
    for (size_t i = 0; i < length;) {
        gc_poll(mutator);
        gc_ref boxes = gc_root_get(instance->kept);
        for (size_t end = GC_MIN(i + POLL_STRIDE, length); i < end; i++)
            sum += get_box_value(gc_load(mutator, gc_element(boxes, i)));
    }
    mix(instance, sum);
    return length;
}

WORKLOAD(.name = "load-loop", .version = 1,
         .summary = "the load barrier alone: an array of boxed integers is summed",
         .heap_bytes = 128 * GC_MIB, .params = {BOXES_LENGTH_PARAM},
         .known = {.rounds = 10,
                   .heap_bytes = 16 * GC_MIB,
                   .ops = 2621440,
                   .checksum = 0xa8d9b2b06e999320},
         .set_up = boxes_set_up, .round = run_round)
