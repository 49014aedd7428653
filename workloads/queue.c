/* A window of messages in which the oldest is always replaced: every object lives long, then dies.
 */
#include "workload.h"

enum { WINDOW, BYTES };
enum { ROUND_OPERATIONS = 1000 };

GC_INLINE void replace_message(struct instance *instance, size_t index)
{
    gc_ref message =
        must(gc_new_bytes(instance->mutator, instance->params[BYTES], (uint8_t)instance->serial++));
    gc_replace_tree(instance->mutator, gc_element(gc_root_get(instance->kept), index), message);
}

static void set_up_instance(struct instance *instance)
{
    gc_root_set(instance->kept, must(gc_new_array(instance->mutator, instance->params[WINDOW])));
    for (size_t i = 0; i < instance->params[WINDOW]; i++)
        replace_message(instance, i);
}

GC_INLINE void consume_and_replace_message(struct instance *instance, size_t oldest)
{
    gc_ref message = gc_load(instance->mutator, gc_element(gc_root_get(instance->kept), oldest));
    mix(instance, ((const uint8_t *)gc_bytes(message))[gc_length(message) - 1]);
    replace_message(instance, oldest);
}

static void serve_request(struct instance *instance)
{
    consume_and_replace_message(instance, instance->serial % instance->params[WINDOW]);
}

/* A round divides only once. */
static uint64_t run_round(struct instance *instance)
{
    size_t oldest = instance->serial % instance->params[WINDOW];
    for (unsigned i = 0; i < ROUND_OPERATIONS; i++) {
        consume_and_replace_message(instance, oldest);
        oldest = oldest + 1 == instance->params[WINDOW] ? 0 : oldest + 1;
    }
    return ROUND_OPERATIONS;
}

WORKLOAD(.name = "queue", .version = 1,
         .summary = "copying: every message survives the young generation, then dies",
         .heap_bytes = 640 * GC_MIB,
         .params = {{"window", 200000, 1, GC_ARRAY_MAX_LENGTH, "the messages that are kept"},
                    {"bytes", 1024, 1, GC_ARRAY_MAX_LENGTH, "the size of a message"}},
         .known = {.params = {{"window", 5000}},
                   .rounds = 200,
                   .heap_bytes = 24 * GC_MIB,
                   .ops = 200000,
                   .checksum = 0x8d9306376a4846a0},
         .set_up = set_up_instance, .round = run_round, .operate = serve_request)
