#include "runner/check/steps.h"

#include <sched.h>

#define NULL_TRACKED_REF ((struct tracked_ref){GC_NULL, NULL})

enum { MAX_OPERANDS = 4, BUDGET_BYTES_PER_TABLE_SLOT = 128 };

static struct rng *get_rng(struct graph *graph)
{
    return &graph->thread->rng;
}

/* ---- Random choices. None of this reaches a safepoint. ---- */

/* Favours the last slot, where off-by-one errors show. */
static size_t choose_index(struct graph *graph, struct tracked_ref holder)
{
    size_t count = holder.node->edge_count;
    return rng_draw_one_in(get_rng(graph), 16) ? count - 1 : rng_draw_below(get_rng(graph), count);
}

static struct tracked_ref load_table(struct graph *graph)
{
    return graph_load(graph, graph_locate_root(graph, TABLE_ROOT));
}

static struct location choose_root(struct graph *graph)
{
    return graph_locate_root(graph, rng_draw_below(get_rng(graph), TABLE_ROOT));
}

static struct location choose_slot(struct graph *graph, struct tracked_ref holder)
{
    return graph_locate_slot(holder, choose_index(graph, holder));
}

/* Returns the end of a short random walk, which may follow weak references. May be null. */
static struct tracked_ref choose_object(struct graph *graph)
{
    struct rng *rng = get_rng(graph);
    struct tracked_ref object =
        graph_load(graph, rng_draw_one_in(rng, 3) ? choose_root(graph)
                                                  : choose_slot(graph, load_table(graph)));
    while (object.node && object.node->edge_count && !rng_draw_one_in(rng, 3)) {
        struct tracked_ref next = graph_load_edge(graph, object, choose_index(graph, object));
        if (!next.node)
            break;
        object = next;
    }
    return object;
}

/* Returns an object with a writable slot, or the table if none is found. */
static struct tracked_ref choose_holder(struct graph *graph, bool only_arrays)
{
    for (unsigned attempts = only_arrays ? 6 : 1; attempts; attempts--) {
        struct tracked_ref object = choose_object(graph);
        if (!object.node || !object.node->edge_count)
            continue;
        enum node_kind kind = object.node->shape.kind;
        if (kind == NODE_REFS || (kind == NODE_FIXED && !only_arrays))
            return object;
    }
    return load_table(graph);
}

static struct location choose_location(struct graph *graph)
{
    if (rng_draw_one_in(get_rng(graph), 5))
        return choose_root(graph);
    return choose_slot(graph, choose_holder(graph, false));
}

static size_t choose_length(struct graph *graph, size_t element_bytes)
{
    size_t max_bytes = graph->budget_bytes / 3;
    if (!rng_draw_one_in(get_rng(graph), 12))
        max_bytes = GC_MIN(max_bytes, 1024);
    return rng_draw_log_uniform(get_rng(graph), max_bytes / element_bytes);
}

static struct object_shape choose_fixed_shape(struct rng *rng, bool is_wide)
{
    struct object_shape shape = {.kind = NODE_FIXED};
    shape.type.tag = (uint16_t)rng_draw_below(rng, GC_TAG_MAX + 1);
    shape.type.refs = (uint8_t)rng_draw_below(rng, is_wide ? 120 : MAX_OPERANDS + 1);
    shape.type.u32s = (uint8_t)rng_draw_below(rng, is_wide ? 60 : 4);
    shape.type.u64s = (uint8_t)rng_draw_below(rng, is_wide ? 100 : 3);
    return shape;
}

/* ---- Allocating ---- */

static struct tracked_ref allocate_weak(struct graph *graph, struct tracked_ref referent)
{
    return graph_allocate_object(graph, (struct object_shape){.kind = NODE_WEAK, .length = 1},
                                 &referent);
}

static struct tracked_ref allocate_array(struct graph *graph, enum node_kind kind, size_t length)
{
    return graph_allocate_object(graph, (struct object_shape){.kind = kind, .length = length},
                                 NULL);
}

/* Few operands are set, or the graph would be so connected that hardly any object became
 * unreachable. */
static struct tracked_ref allocate_with_operands(struct graph *graph, struct tracked_ref first)
{
    struct object_shape shape = choose_fixed_shape(get_rng(graph), false);
    struct tracked_ref operands[MAX_OPERANDS] = {first};
    if (first.node && !shape.type.refs)
        shape.type.refs = 1;
    for (size_t i = first.node != NULL; i < shape.type.refs; i++)
        if (rng_draw_one_in(get_rng(graph), 8))
            operands[i] = choose_object(graph);
    return graph_allocate_object(graph, shape, operands);
}

static struct tracked_ref allocate_random_object(struct graph *graph)
{
    switch (rng_draw_below(get_rng(graph), 10)) {
    case 0:
    case 1:
        return allocate_array(graph, NODE_REFS, choose_length(graph, sizeof(uint64_t)));
    case 2:
    case 3:
        return allocate_array(graph, NODE_BYTES, choose_length(graph, 1));
    case 4:
        return allocate_weak(graph, choose_object(graph));
    case 5:
        return graph_allocate_object(
            graph, choose_fixed_shape(get_rng(graph), rng_draw_one_in(get_rng(graph), 4)), NULL);
    default:
        return allocate_with_operands(graph, NULL_TRACKED_REF);
    }
}

static void store_at_random_location(struct graph *graph, struct tracked_ref object)
{
    graph_store(graph, choose_location(graph), object);
}

/* ---- The steps ---- */

static void allocate_and_store(struct graph *graph)
{
    store_at_random_location(graph, allocate_random_object(graph));
}

/* Each link is held only as an operand while the next is allocated. */
static void allocate_chain(struct graph *graph)
{
    struct tracked_ref chain = NULL_TRACKED_REF;
    for (size_t links = rng_draw_log_uniform(get_rng(graph), 64); links; links--)
        chain = allocate_with_operands(graph, chain);
    store_at_random_location(graph, chain);
}

/* The referent survives only if a read of the weak reference comes before a collection. */
static void replace_with_weak_reference(struct graph *graph)
{
    struct location location = choose_location(graph);
    struct tracked_ref referent = graph_load(graph, location);
    graph_store(graph, location, NULL_TRACKED_REF);
    store_at_random_location(graph, allocate_weak(graph, referent));
}

static void allocate_garbage(struct graph *graph)
{
    thread_allocate_garbage(graph->thread, rng_draw_log_uniform(get_rng(graph), 16 * GC_KIB));
}

static void copy_reference(struct graph *graph)
{
    store_at_random_location(graph, choose_object(graph));
}

/* Exchanges what may be the only references to two objects. A concurrent marker that has scanned
 * one location but not the other loses an object, unless a barrier records it. */
static void exchange_references(struct graph *graph)
{
    struct location first = choose_location(graph);
    struct location second = choose_location(graph);
    struct tracked_ref object = graph_load(graph, first);
    graph_store(graph, first, graph_load(graph, second));
    graph_store(graph, second, object);
}

static void rewrite_integers(struct graph *graph)
{
    struct tracked_ref object = choose_object(graph);
    if (object.node)
        graph_rewrite_integers(graph, object);
}

/* `expected` is rooted across a safepoint, during which the slot may come to refer to an old copy
 * of it. The displaced object is stored elsewhere, so a barrier must have recorded it for the
 * marker. */
static void compare_and_swap_slot(struct graph *graph)
{
    gc_mutator *mutator = graph->thread->mutator;
    struct tracked_ref holder = choose_holder(graph, false);
    size_t index = choose_index(graph, holder);
    struct tracked_ref expected = rng_draw_one_in(get_rng(graph), 4)
                                      ? choose_object(graph)
                                      : graph_load(graph, graph_locate_slot(holder, index));
    gc_root holder_root = gc_root_push(mutator, holder.ref);
    gc_root expected_root = gc_root_push(mutator, expected.ref);
    struct tracked_ref desired = allocate_random_object(graph);
    expected.ref = gc_root_get(expected_root);
    holder.ref = gc_root_pop(mutator, holder_root);

    struct location location = graph_locate_slot(holder, index);
    bool swapped = gc_compare_and_swap(mutator, location.slot, expected.ref, desired.ref);
    EXPECT(swapped == (*location.edge == expected.node), "a compare-and-swap %s",
           swapped ? "succeeded, though the slot held another object"
                   : "failed, though the slot held the expected object");
    if (swapped) {
        *location.edge = desired.node;
        store_at_random_location(graph, expected);
    }
}

static void copy_elements(struct graph *graph)
{
    struct rng *rng = get_rng(graph);
    struct tracked_ref from = choose_holder(graph, true);
    struct tracked_ref to = rng_draw_one_in(rng, 3) ? from : choose_holder(graph, true);
    size_t max_count = GC_MIN(from.node->edge_count, to.node->edge_count);
    size_t count =
        rng_draw_log_uniform(rng, rng_draw_one_in(rng, 64) ? max_count : GC_MIN(max_count, 16));
    size_t from_index = rng_draw_below(rng, from.node->edge_count - count + 1);
    size_t last_index = to.node->edge_count - count;
    size_t to_index = rng_draw_below(rng, last_index + 1);
    if (from.node == to.node) {
        size_t overlapping = GC_MAX(from_index + rng_draw_below(rng, 2 * count + 1), count) - count;
        to_index = GC_MIN(overlapping, last_index);
    }
    gc_array_copy(graph->thread->mutator, from.ref, from_index, to.ref, to_index, count);
    memmove(to.node->edges + to_index, from.node->edges + from_index,
            count * sizeof(struct node *));
}

static void recreate_global(struct graph *graph)
{
    size_t index = rng_draw_below(get_rng(graph), TABLE_ROOT - SCOPED_ROOT_COUNT);
    gc_global_free(graph->thread->mutator, graph->globals[index]);
    graph->roots[SCOPED_ROOT_COUNT + index] = NULL;
    graph->globals[index] = thread_create_global(graph->thread);
}

static void poll_with_reference(struct graph *graph)
{
    struct tracked_ref object = choose_object(graph);
    object.ref = gc_poll_with(graph->thread->mutator, object.ref);
    graph_store(graph, choose_root(graph), object);
}

static void yield_in_blocking_region(struct graph *graph)
{
    gc_blocking_begin(graph->thread->mutator);
    sched_yield();
    gc_blocking_end(graph->thread->mutator);
}

/* Whatever the thread's barriers have buffered must outlive it. */
static void reattach_thread(struct graph *graph)
{
    struct check_thread *thread = graph->thread;
    gc_root_pop(thread->mutator, graph->scoped[0]);
    gc_detach(thread->mutator);
    sched_yield();
    thread->mutator = gc_attach(thread->heap);
    graph_push_roots(graph);
}

static void compare_whole_graph(struct graph *graph)
{
    graph_compare_with_heap(graph, false);
}

static void collect_and_compare(struct graph *graph)
{
    gc_collect(graph->thread->mutator);
    graph_compare_with_heap(graph, true);
}

static const struct step {
    void (*run)(struct graph *graph);
    unsigned weight;
} STEPS[] = {
    {allocate_and_store, 30000},
    {allocate_chain, 2000},
    {replace_with_weak_reference, 2000},
    {allocate_garbage, 8000},
    {copy_reference, 4000},
    {exchange_references, 25000},
    {rewrite_integers, 6000},
    {compare_and_swap_slot, 10000},
    {copy_elements, 4000},
    {recreate_global, 300},
    {poll_with_reference, 3000},
    {yield_in_blocking_region, 30},
    {reattach_thread, 15},
    {compare_whole_graph, 8},
    {collect_and_compare, 1},
};

_Static_assert(COUNT_OF(STEPS) == STEP_KIND_COUNT,
               "struct step_weights has a weight for each step");

struct step_weights steps_choose_weights(struct rng *rng)
{
    struct step_weights step_weights = {0};
    for (size_t i = 0; i < STEP_KIND_COUNT; i++) {
        unsigned factor = STEPS[i].run == allocate_and_store ? 1 : RNG_CHOOSE(rng, 0, 1, 1, 3);
        step_weights.total += step_weights.weights[i] = STEPS[i].weight * factor;
    }
    return step_weights;
}

void steps_create_table(struct graph *graph)
{
    struct tracked_ref table =
        allocate_array(graph, NODE_REFS, graph->budget_bytes / BUDGET_BYTES_PER_TABLE_SLOT);
    graph_store(graph, graph_locate_root(graph, TABLE_ROOT), table);
}

static void clear_random_references(struct graph *graph)
{
    struct tracked_ref table = load_table(graph);
    for (size_t i = 0; i <= table.node->edge_count / 4; i++)
        graph_store(graph, choose_slot(graph, table), NULL_TRACKED_REF);
    for (size_t i = 0; i < TABLE_ROOT / 4; i++)
        graph_store(graph, choose_root(graph), NULL_TRACKED_REF);
}

void steps_run_random_step(struct graph *graph, const struct step_weights *step_weights)
{
    size_t kind = 0;
    for (size_t sample = rng_draw_below(get_rng(graph), step_weights->total);
         sample >= step_weights->weights[kind];)
        sample -= step_weights->weights[kind++];
    STEPS[kind].run(graph);
    if (graph->bytes <= graph->budget_bytes)
        return;
    for (graph_collect_model(graph); graph->bytes > graph->budget_bytes / 3 * 2;
         graph_collect_model(graph))
        clear_random_references(graph);
}
