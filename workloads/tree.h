/* Full binary trees, for the workloads that build them. A node's first two fields are its children.
 */
#ifndef GCLAB_WORKLOADS_TREE_H
#define GCLAB_WORKLOADS_TREE_H

#include "workload.h"

enum { LEFT, RIGHT };

static inline uint64_t tree_get_node_count(unsigned depth)
{
    return (UINT64_C(2) << depth) - 1;
}

/* Builds both subtrees with `build`, then their parent. */
GC_INLINE gc_ref tree_build_parent(gc_mutator *mutator, const gc_type *type,
                                   gc_ref (*build)(gc_mutator *, unsigned), unsigned depth)
{
    gc_root left = gc_root_push(mutator, build(mutator, depth - 1));
    gc_ref right = build(mutator, depth - 1);
    return must(gc_new(mutator, type, (gc_ref[]){gc_root_pop(mutator, left), right}));
}

static inline uint64_t tree_count_nodes_without_polling(gc_mutator *mutator, gc_ref node)
{
    gc_ref left = gc_load(mutator, gc_field(node, LEFT));
    if (gc_is_null(left))
        return 1;
    return 1 + tree_count_nodes_without_polling(mutator, left) +
           tree_count_nodes_without_polling(mutator, gc_load(mutator, gc_field(node, RIGHT)));
}

/* Counts by traversal. `depth` only decides when the remaining traversal is too short to need a
 * poll. */
static inline uint64_t tree_count_nodes(gc_mutator *mutator, gc_ref node, unsigned depth)
{
    enum { MAX_DEPTH_WITHOUT_POLL = 9 };
    if (depth <= MAX_DEPTH_WITHOUT_POLL)
        return tree_count_nodes_without_polling(mutator, node);
    gc_root parent = gc_root_push(mutator, node);
    gc_poll(mutator);
    uint64_t count =
        tree_count_nodes(mutator, gc_load(mutator, gc_field(gc_root_get(parent), LEFT)), depth - 1);
    gc_ref right = gc_load(mutator, gc_field(gc_root_pop(mutator, parent), RIGHT));
    return 1 + count + tree_count_nodes(mutator, right, depth - 1);
}

static inline uint64_t tree_count_and_release(gc_mutator *mutator, gc_ref tree, unsigned depth)
{
    gc_root root = gc_root_push(mutator, tree);
    uint64_t count = tree_count_nodes(mutator, tree, depth);
    gc_release_tree(mutator, gc_root_pop(mutator, root));
    return count;
}

#endif
