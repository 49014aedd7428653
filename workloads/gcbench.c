/* Trees built in both directions. Top-down building stores young children into older parents. */
#include "tree.h"

enum { DEPTH };
enum { ARRAY_LENGTH = 500000 };

static const gc_type NODE = {.refs = 2, .u32s = 2};

static inline gc_ref build_bottom_up(gc_mutator *mutator, unsigned depth)
{
    return depth ? tree_build_parent(mutator, &NODE, build_bottom_up, depth)
                 : must(gc_new(mutator, &NODE, NULL));
}

GC_INLINE void add_child(gc_mutator *mutator, gc_root parent, size_t side)
{
    gc_ref child = must(gc_new(mutator, &NODE, NULL));
    gc_store(mutator, gc_field(gc_root_get(parent), side), child);
}

static inline void populate_subtree(gc_mutator *mutator, gc_ref node, unsigned depth)
{
    gc_root parent = gc_root_push(mutator, node);
    add_child(mutator, parent, LEFT);
    add_child(mutator, parent, RIGHT);
    if (depth > 1) {
        populate_subtree(mutator, gc_load(mutator, gc_field(gc_root_get(parent), LEFT)), depth - 1);
        populate_subtree(mutator, gc_load(mutator, gc_field(gc_root_get(parent), RIGHT)),
                         depth - 1);
    }
    gc_root_pop(mutator, parent);
}

static gc_ref build_top_down(gc_mutator *mutator, unsigned depth)
{
    gc_root root = gc_root_push(mutator, must(gc_new(mutator, &NODE, NULL)));
    populate_subtree(mutator, gc_root_get(root), depth);
    return gc_root_pop(mutator, root);
}

static void set_up_instance(struct instance *instance)
{
    gc_root_set(instance->kept,
                build_top_down(instance->mutator, (unsigned)instance->params[DEPTH]));
    gc_ref array = must(gc_new_bytes(instance->mutator, ARRAY_LENGTH * sizeof(double), 0));
    double *values = gc_bytes(array);
    for (unsigned i = 0; i < ARRAY_LENGTH; i++)
        values[i] = i;
    gc_root_set(instance->kept_too, array);
}

GC_INLINE void build_trees(struct instance *instance, gc_ref (*build)(gc_mutator *, unsigned),
                           unsigned depth, uint64_t tree_count)
{
    gc_mutator *mutator = instance->mutator;
    for (uint64_t i = 1; i < tree_count; i++) {
        gc_ref tree = build(mutator, depth);
        sink(tree, &NODE);
        gc_release_tree(mutator, tree);
    }
    mix(instance, tree_count_and_release(mutator, build(mutator, depth), depth));
}

static uint64_t run_round(struct instance *instance)
{
    unsigned max_depth = (unsigned)instance->params[DEPTH];
    uint64_t nodes = 0;
    for (unsigned depth = 4; depth <= max_depth; depth += 2) {
        uint64_t tree_count = 2 * tree_get_node_count(max_depth + 2) / tree_get_node_count(depth);
        build_trees(instance, build_top_down, depth, tree_count);
        build_trees(instance, build_bottom_up, depth, tree_count);
        nodes += 2 * tree_count * tree_get_node_count(depth);
    }
    return nodes;
}

static void finish_instance(struct instance *instance)
{
    mix(instance, tree_count_nodes(instance->mutator, gc_root_get(instance->kept),
                                   (unsigned)instance->params[DEPTH]));
    const double *values = gc_bytes(gc_root_get(instance->kept_too));
    mix(instance, (uint64_t)values[1000]);
}

WORKLOAD(.name = "gcbench", .version = 1,
         .summary = "allocation and the store barrier: trees built top-down and bottom-up",
         .heap_bytes = 64 * GC_MIB,
         .params = {{"depth", 16, 4, 30, "the depth of the largest tree"}},
         .known = {.params = {{"depth", 10}},
                   .rounds = 2,
                   .heap_bytes = 16 * GC_MIB,
                   .ops = 261408,
                   .checksum = 0x4fe11fc9ecd6c2c9},
         .set_up = set_up_instance, .round = run_round, .finish = finish_instance)
