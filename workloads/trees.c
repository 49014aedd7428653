/* Short-lived binary trees of many sizes beside a long-lived one. */
#include "tree.h"

enum { DEPTH };

static const gc_type NODE = {.refs = 2};

static inline gc_ref build_tree(gc_mutator *mutator, unsigned depth)
{
    return depth ? tree_build_parent(mutator, &NODE, build_tree, depth)
                 : must(gc_new(mutator, &NODE, NULL));
}

static void set_up_instance(struct instance *instance)
{
    gc_root_set(instance->kept, build_tree(instance->mutator, (unsigned)instance->params[DEPTH]));
}

static uint64_t run_round(struct instance *instance)
{
    gc_mutator *mutator = instance->mutator;
    unsigned max_depth = (unsigned)instance->params[DEPTH];
    uint64_t nodes = 0;
    for (unsigned depth = 4; depth <= max_depth; depth += 4) {
        uint64_t tree_count = UINT64_C(1) << (max_depth - depth + 4);
        for (uint64_t i = 0; i < tree_count; i++)
            mix(instance, tree_count_and_release(mutator, build_tree(mutator, depth), depth));
        nodes += tree_count * tree_get_node_count(depth);
    }
    return nodes;
}

static void finish_instance(struct instance *instance)
{
    mix(instance, tree_count_nodes(instance->mutator, gc_root_get(instance->kept),
                                   (unsigned)instance->params[DEPTH]));
}

WORKLOAD(.name = "trees", .version = 1,
         .summary = "allocation, roots and loads: trees built children first, then walked",
         .heap_bytes = 128 * GC_MIB,
         .params = {{"depth", 18, 4, 30, "the depth of the largest tree"}},
         .known = {.params = {{"depth", 12}},
                   .rounds = 2,
                   .heap_bytes = 16 * GC_MIB,
                   .ops = 777696,
                   .checksum = 0xcb309754939241ff},
         .set_up = set_up_instance, .round = run_round, .finish = finish_instance)
