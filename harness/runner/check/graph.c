#include "runner/check/graph.h"

#include <inttypes.h>
#include <stdlib.h>

#define EXPECT_NODE(node, condition, problem) \
    (GC_LIKELY(condition) ? (void)0 : report_mismatch(node, problem))

static _Noreturn void report_mismatch(const struct node *node, const char *problem)
{
    static const char *const KINDS[] = {"fixed-size object", "reference array", "byte array",
                                        "weak reference"};
    gc_fatal("the heap differs from the model at object %" PRIu64 ", a %s of %zu bytes: %s",
             node->id, KINDS[node->shape.kind], node->bytes, problem);
}

/* ---- Contents: all integers of an object, as 32-bit words ---- */

static size_t count_words(const struct object_shape *shape)
{
    if (shape->kind == NODE_FIXED)
        return shape->type.u32s + 2 * (size_t)shape->type.u64s;
    return shape->kind == NODE_BYTES ? shape->length / sizeof(uint32_t) : 0;
}

static void *get_word_address(struct tracked_ref object, size_t index)
{
    const gc_type *type = &object.node->shape.type;
    if (object.node->shape.kind == NODE_BYTES)
        return (uint32_t *)gc_bytes(object.ref) + index;
    if (index < type->u32s)
        return gc_u32(object.ref, type, index);
    return (char *)gc_u64(object.ref, type, 0) + (index - type->u32s) * sizeof(uint32_t);
}

static uint32_t compute_expected_word(const struct node *node, size_t index)
{
    return node->content_seed * (2 * (uint32_t)index + 1);
}

static void compare_word(struct tracked_ref object, size_t index)
{
    uint32_t expected = compute_expected_word(object.node, index);
    EXPECT_NODE(object.node,
                memcmp(get_word_address(object, index), &expected, sizeof expected) == 0,
                "its integers are not those last written");
}

static void compare_words(struct tracked_ref object)
{
    for (size_t i = 0, count = count_words(&object.node->shape); i < count; i++)
        compare_word(object, i);
}

void graph_rewrite_integers(struct graph *graph, struct tracked_ref object)
{
    object.node->content_seed = (uint32_t)rng_draw_u64(&graph->thread->rng);
    for (size_t i = 0, count = count_words(&object.node->shape); i < count; i++)
        memcpy(get_word_address(object, i), &(uint32_t){compute_expected_word(object.node, i)},
               sizeof(uint32_t));
}

static bool has_shape(gc_ref ref, const struct object_shape *shape)
{
    static const enum gc_array_kind KINDS[] = {
        [NODE_REFS] = GC_REFS, [NODE_BYTES] = GC_BYTES, [NODE_WEAK] = GC_WEAK};
    gc_header header = gc_header_of(ref);
    /* A concurrent collector may have forwarded only objects that no mutator holds. */
    if (gc_header_is_forwarded(header))
        return false;
    if (shape->kind == NODE_FIXED)
        return (uint16_t)header == (uint16_t)gc_type_header(&shape->type) &&
               gc_tag(ref) == shape->type.tag;
    return gc_header_is(header, KINDS[shape->kind]) && gc_length(ref) == shape->length;
}

/* The comparison that every load gets, which takes constant time. */
static struct tracked_ref check_against_model(gc_ref ref, struct node *node)
{
    struct tracked_ref object = {ref, node};
    if (!node) {
        EXPECT(gc_is_null(ref), "the heap differs from the model: expected null, found %p",
               (void *)gc_address(ref));
        return object;
    }
    EXPECT_NODE(node, !gc_is_null(ref), "a reference to it has become null");
    EXPECT_NODE(node, !node->was_cleared,
                "it is reachable, yet a weak reference to it was cleared");
    EXPECT_NODE(node, has_shape(ref, &node->shape),
                "a reference to it points to an object of another shape");
    size_t word_count = count_words(&node->shape);
    if (word_count) {
        compare_word(object, 0);
        compare_word(object, word_count - 1);
    }
    if (node->shape.kind == NODE_BYTES)
        EXPECT_NODE(node,
                    has_uniform_bytes(ref, word_count * sizeof(uint32_t), node->shape.length, 0),
                    "its last bytes have changed");
    return object;
}

/* ---- Allocation ---- */

static gc_ref allocate_in_heap(gc_mutator *mutator, const struct object_shape *shape,
                               const struct tracked_ref *operands)
{
    gc_ref refs[GC_SHAPE_MAX];
    switch (shape->kind) {
    case NODE_FIXED:
        for (size_t i = 0; operands && i < shape->type.refs; i++)
            refs[i] = operands[i].ref;
        return gc_new(mutator, &shape->type, operands ? refs : NULL);
    case NODE_REFS:
        return gc_new_array(mutator, shape->length);
    case NODE_BYTES:
        return gc_new_bytes(mutator, shape->length, 0);
    default:
        return gc_new_weak(mutator, operands ? operands[0].ref : GC_NULL);
    }
}

struct tracked_ref graph_allocate_object(struct graph *graph, struct object_shape shape,
                                         const struct tracked_ref *operands)
{
    gc_ref ref = thread_record_allocation(
        graph->thread, allocate_in_heap(graph->thread->mutator, &shape, operands));
    size_t edge_count = shape.kind == NODE_FIXED   ? shape.type.refs
                        : shape.kind == NODE_BYTES ? 0
                                                   : shape.length;
    struct node *node = calloc(1, sizeof *node + edge_count * sizeof(struct node *));
    EXPECT(node, "out of native memory for the model");
    *node = (struct node){.shape = shape,
                          .bytes = gc_object_bytes(ref, gc_header_of(ref)),
                          .id = ++graph->allocation_count,
                          .last_ref = ref,
                          .next_older = graph->newest_node,
                          .edge_count = edge_count};
    for (size_t i = 0; operands && i < edge_count; i++)
        node->edges[i] = operands[i].node;
    graph->newest_node = node;
    graph->bytes += node->bytes;

    /* A `content_seed` of 0 means that all integers are 0, as they must be in a new object. */
    struct tracked_ref object = check_against_model(ref, node);
    graph_rewrite_integers(graph, object);
    return object;
}

/* ---- Reading and writing ---- */

struct location graph_locate_root(struct graph *graph, size_t index)
{
    struct location location = {.is_scoped = index < SCOPED_ROOT_COUNT,
                                .edge = &graph->roots[index]};
    if (location.is_scoped)
        location.root = graph->scoped[index];
    else
        location.slot =
            gc_global_slot(graph->thread->mutator, graph->globals[index - SCOPED_ROOT_COUNT]);
    return location;
}

struct location graph_locate_slot(struct tracked_ref holder, size_t index)
{
    gc_slot slot = holder.node->shape.kind == NODE_FIXED ? gc_field(holder.ref, index)
                                                         : gc_element(holder.ref, index);
    return (struct location){.slot = slot, .edge = &holder.node->edges[index]};
}

struct tracked_ref graph_load(struct graph *graph, struct location location)
{
    gc_mutator *mutator = graph->thread->mutator;
    return check_against_model(location.is_scoped ? gc_root_get(location.root)
                                                  : gc_load(mutator, location.slot),
                               *location.edge);
}

void graph_store(struct graph *graph, struct location location, struct tracked_ref value)
{
    if (location.is_scoped)
        gc_root_set(location.root, value.ref);
    else
        gc_store(graph->thread->mutator, location.slot, value.ref);
    *location.edge = value.node;
}

static bool is_weak(const struct node *node)
{
    return HAS_CAPABILITIES(GC_TRACES) && node->shape.kind == NODE_WEAK;
}

struct tracked_ref graph_load_edge(struct graph *graph, struct tracked_ref holder, size_t index)
{
    if (holder.node->shape.kind != NODE_WEAK)
        return graph_load(graph, graph_locate_slot(holder, index));
    gc_ref referent = gc_weak_get(graph->thread->mutator, holder.ref);
    struct node **edge = &holder.node->edges[0];
    /* Only a trace can validate the clearing, so it is checked when the node is next reached. */
    if (gc_is_null(referent) && *edge && is_weak(holder.node)) {
        (*edge)->was_cleared = true;
        *edge = NULL;
    }
    return check_against_model(referent, *edge);
}

/* ---- Collecting the model ---- */

static void push_node(struct graph *graph, struct node *node)
{
    node->next_in_worklist = graph->worklist;
    graph->worklist = node;
}

static struct node *pop_node(struct graph *graph)
{
    struct node *node = graph->worklist;
    if (node)
        graph->worklist = node->next_in_worklist;
    return node;
}

static void mark_nodes(struct graph *graph, struct node **nodes, size_t count,
                       enum reachability reachability)
{
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] && nodes[i]->reachability < reachability) {
            nodes[i]->reachability = reachability;
            push_node(graph, nodes[i]);
        }
    }
}

static void drain_worklist(struct graph *graph, enum reachability reachability)
{
    for (struct node *node; (node = pop_node(graph));)
        if (reachability == WEAKLY_REACHABLE || !is_weak(node))
            mark_nodes(graph, node->edges, node->edge_count, reachability);
}

/* Weakly reachable nodes stay, because reading a weak reference may make them strongly reachable
 * again. */
size_t graph_collect_model(struct graph *graph)
{
    for (struct node *node = graph->newest_node; node; node = node->next_older)
        node->reachability = UNREACHABLE;
    mark_nodes(graph, graph->roots, ROOT_COUNT, STRONGLY_REACHABLE);
    drain_worklist(graph, STRONGLY_REACHABLE);
    size_t strong_bytes = 0;
    for (struct node *node = graph->newest_node; node; node = node->next_older) {
        if (node->reachability != STRONGLY_REACHABLE)
            continue;
        EXPECT_NODE(node, !node->was_cleared,
                    "it is strongly reachable, yet a weak reference to it was cleared");
        strong_bytes += node->bytes;
        if (is_weak(node))
            mark_nodes(graph, node->edges, 1, WEAKLY_REACHABLE);
    }
    drain_worklist(graph, WEAKLY_REACHABLE);

    for (struct node **link = &graph->newest_node, *node; (node = *link);) {
        if (node->reachability != UNREACHABLE) {
            link = &node->next_older;
            continue;
        }
        *link = node->next_older;
        graph->bytes -= node->bytes;
        gc_release(graph->thread->mutator, node->last_ref);
        free(node);
    }
    return strong_bytes;
}

/* ---- Comparing the whole graph ----
 * This reaches no safepoint, so every path to an object must give the same reference. */

static void compare_object(struct graph *graph, struct tracked_ref object, bool after_collection)
{
    struct node *node = object.node;
    if (!node)
        return;
    if (node->last_comparison == graph->comparison_count) {
        EXPECT_NODE(node, gc_same(node->last_ref, object.ref),
                    "two references point to different copies of it");
        return;
    }
    EXPECT_NODE(node, !after_collection || node->reachability == STRONGLY_REACHABLE,
                "it was unreachable at gc_collect(), yet a weak reference still refers to it");
    EXPECT_NODE(node, HAS_CAPABILITIES(GC_MOVES) || gc_same(node->last_ref, object.ref),
                "it has moved, under a collector that declares that it does not move objects");
    compare_words(object);
    node->last_comparison = graph->comparison_count;
    node->last_ref = object.ref;
    push_node(graph, node);
}

void graph_compare_with_heap(struct graph *graph, bool after_collection)
{
    if (after_collection)
        graph_collect_model(graph);
    graph->comparison_count++;
    for (size_t i = 0; i < ROOT_COUNT; i++)
        compare_object(graph, graph_load(graph, graph_locate_root(graph, i)), after_collection);
    for (struct node *node; (node = pop_node(graph));)
        for (size_t i = 0; i < node->edge_count; i++)
            compare_object(graph,
                           graph_load_edge(graph, (struct tracked_ref){node->last_ref, node}, i),
                           after_collection);
    /* This validates the weak references that were just found cleared. */
    graph_collect_model(graph);
}

/* ---- Initialisation and destruction ---- */

void graph_push_roots(struct graph *graph)
{
    for (size_t i = 0; i < SCOPED_ROOT_COUNT; i++) {
        graph->scoped[i] = gc_root_push(graph->thread->mutator, GC_NULL);
        graph->roots[i] = NULL;
    }
}

void graph_init(struct graph *graph, struct check_thread *thread, size_t budget_bytes)
{
    *graph = (struct graph){.thread = thread, .budget_bytes = budget_bytes};
    graph_push_roots(graph);
    for (size_t i = 0; i < COUNT_OF(graph->globals); i++)
        graph->globals[i] = thread_create_global(thread);
}

void graph_destroy(struct graph *graph)
{
    gc_root_pop(graph->thread->mutator, graph->scoped[0]);
    for (size_t i = 0; i < COUNT_OF(graph->globals); i++)
        gc_global_free(graph->thread->mutator, graph->globals[i]);
    memset(graph->roots, 0, sizeof graph->roots);
    graph_collect_model(graph);
}
