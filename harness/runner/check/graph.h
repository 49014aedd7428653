/* One thread's private graph of objects in the heap, and a model of it in native memory that
 * specifies what the heap must contain. Every read compares the two. Only the owning thread uses a
 * graph. */
#ifndef GCLAB_CHECK_GRAPH_H
#define GCLAB_CHECK_GRAPH_H

#include "runner/check/mutator_group.h"

enum node_kind { NODE_FIXED, NODE_REFS, NODE_BYTES, NODE_WEAK };

struct object_shape {
    enum node_kind kind;
    gc_type type;  /* of a fixed-size object */
    size_t length; /* of an array */
};

enum reachability { UNREACHABLE, WEAKLY_REACHABLE, STRONGLY_REACHABLE };

/* The model of one object. */
struct node {
    struct object_shape shape;
    size_t bytes;
    uint64_t id;
    uint32_t content_seed; /* from which all its integers derive */
    bool was_cleared;      /* a weak reference to it was found cleared, so it must be dead */
    enum reachability reachability; /* as of the last graph_collect_model() */
    uint64_t last_comparison;       /* the last graph_compare_with_heap() that visited it */
    gc_ref last_ref;                /* its reference then, or else at allocation */
    struct node *next_older, *next_in_worklist;
    size_t edge_count;
    struct node *edges[];
};

/* An object with its model, or two nulls. `ref` is valid until the next safepoint. */
struct tracked_ref {
    gc_ref ref;
    struct node *node;
};

/* A scoped root or a slot, with its model. Valid until the next safepoint. */
struct location {
    bool is_scoped;
    gc_root root;
    gc_slot slot;
    struct node **edge;
};

/* The roots by index: the scoped ones, the global ones, and last the global root of the table, a
 * large array that is never replaced and keeps objects alive for long. */
enum { SCOPED_ROOT_COUNT = 12, TABLE_ROOT = SCOPED_ROOT_COUNT + 4, ROOT_COUNT };

struct graph {
    struct check_thread *thread;
    size_t budget_bytes;
    gc_root scoped[SCOPED_ROOT_COUNT];
    gc_global globals[ROOT_COUNT - SCOPED_ROOT_COUNT];
    struct node *roots[ROOT_COUNT];
    struct node *newest_node, *worklist;
    size_t bytes; /* of all nodes, so at least what is live */
    uint64_t allocation_count, comparison_count;
};

/* Safepoint. All roots are null initially. */
void graph_init(struct graph *graph, struct check_thread *thread, size_t budget_bytes);
void graph_destroy(struct graph *graph);

/* For a thread that has just attached: new, null scoped roots. */
void graph_push_roots(struct graph *graph);

/* Safepoint. An object that nothing refers to yet. A fixed-size one starts with the `operands`,
 * which may be NULL; a weak reference has one. */
struct tracked_ref graph_allocate_object(struct graph *graph, struct object_shape shape,
                                         const struct tracked_ref *operands);

/* Overwrites all of the object's integers. */
void graph_rewrite_integers(struct graph *graph, struct tracked_ref object);

struct location graph_locate_root(struct graph *graph, size_t index);
struct location graph_locate_slot(struct tracked_ref holder, size_t index);
struct tracked_ref graph_load(struct graph *graph, struct location location);
void graph_store(struct graph *graph, struct location location, struct tracked_ref value);

/* Loads an edge of any object; that of a weak reference may turn out to be cleared. */
struct tracked_ref graph_load_edge(struct graph *graph, struct tracked_ref holder, size_t index);

/* Frees the model's unreachable nodes, without reading the heap. Returns the strongly reachable
 * bytes. */
size_t graph_collect_model(struct graph *graph);

/* Compares every reachable object with its model. `after_collection` means that gc_collect() ran
 * since the graph last changed, so that only strongly reachable objects may remain. */
void graph_compare_with_heap(struct graph *graph, bool after_collection);

#endif
