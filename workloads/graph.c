/* A random graph of old nodes whose edges are redirected all the time. Each node has the only
 * reference to its label, and nodes exchange labels, so a marker that misses a store loses one. */
#include "arrays.h"

enum { NODES, REWIRES, BYTES };
enum { EDGES = 2, LABEL = EDGES };
enum { ROUND_OPERATIONS = 250 };

static const gc_type NODE = {.refs = EDGES + 1};

GC_INLINE gc_ref draw_node(struct instance *instance)
{
    return gc_load(instance->mutator, table_draw_slot(instance, instance->kept));
}

GC_INLINE gc_ref load_label(gc_mutator *mutator, gc_ref node)
{
    return gc_load(mutator, gc_field(node, LABEL));
}

GC_INLINE void follow_edge(struct instance *instance, gc_slot edge)
{
    mix(instance, compute_digest(load_label(instance->mutator, gc_load(instance->mutator, edge))));
}

static void set_up_instance(struct instance *instance)
{
    gc_mutator *mutator = instance->mutator;
    table_new(instance, instance->kept, instance->params[NODES]);
    for (size_t i = 0; i < instance->params[NODES]; i++) {
        gc_ref label = new_random_bytes(instance, instance->params[BYTES]);
        gc_ref node = must(gc_new(mutator, &NODE, (gc_ref[]){GC_NULL, GC_NULL, label}));
        gc_store(mutator, table_get_slot(instance->kept, i), node);
    }
    for (size_t i = 0; i < instance->params[NODES]; i++) {
        gc_poll(mutator);
        gc_ref node = table_get(instance, instance->kept, i);
        for (size_t edge = 0; edge < EDGES; edge++)
            gc_store(mutator, gc_field(node, edge), draw_node(instance));
    }
    /* The rounds allocate too little to make the nodes old soon. */
    gc_collect(mutator);
}

GC_INLINE void rewire_edge(struct instance *instance)
{
    gc_mutator *mutator = instance->mutator;
    gc_ref from = draw_node(instance);
    gc_ref to = draw_node(instance);
    gc_slot edge = gc_field(from, below(instance, EDGES));
    follow_edge(instance, edge);
    gc_store(mutator, edge, to);

    gc_ref label = load_label(mutator, from);
    gc_store(mutator, gc_field(from, LABEL), load_label(mutator, to));
    gc_store(mutator, gc_field(to, LABEL), label);
}

GC_INLINE void serve_request(struct instance *instance)
{
    for (uint64_t i = 0; i < instance->params[REWIRES]; i++) {
        gc_poll(instance->mutator);
        rewire_edge(instance);
    }
    gc_ref label = new_random_bytes(instance, instance->params[BYTES]);
    gc_replace_tree(instance->mutator, gc_field(draw_node(instance), LABEL), label);
}

static uint64_t run_round(struct instance *instance)
{
    for (unsigned i = 0; i < ROUND_OPERATIONS; i++)
        serve_request(instance);
    return ROUND_OPERATIONS;
}

/* Without its edges the graph is a tree, which can be released. */
static void finish_instance(struct instance *instance)
{
    for (size_t i = 0; i < instance->params[NODES]; i++) {
        gc_poll(instance->mutator);
        gc_ref node = table_get(instance, instance->kept, i);
        for (size_t edge = 0; edge < EDGES; edge++) {
            follow_edge(instance, gc_field(node, edge));
            gc_store(instance->mutator, gc_field(node, edge), GC_NULL);
        }
    }
}

WORKLOAD(.name = "graph", .version = 1,
         .summary = "remembered sets and marking barriers: old objects rewired at a set rate",
         .heap_bytes = 256 * GC_MIB,
         .params = {{"nodes", 250000, 1, GC_ARRAY_MAX_LENGTH, "the nodes in the graph"},
                    {"rewires", 4, 0, 1 << 16, "the edges redirected for each allocation"},
                    {"bytes", 256, 1, GC_ARRAY_MAX_LENGTH, "the size of a node's label"}},
         .known = {.params = {{"nodes", 10000}},
                   .rounds = 600,
                   .heap_bytes = 16 * GC_MIB,
                   .ops = 150000,
                   .checksum = 0xa3c726e78d056310},
         .set_up = set_up_instance, .round = run_round, .operate = serve_request,
         .finish = finish_instance)
