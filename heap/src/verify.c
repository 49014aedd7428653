/* The heap verifier. It shares no tracing code, bitmap or stack with any collector: it searches
 * breadth first, records each object's path from a root, and asks the collector only about its
 * invariants. */
#include <gclab/collector.h>
#include <search.h>
#include <stdlib.h>

#define NO_PARENT SIZE_MAX

/* The reference through which `object` was reached. */
struct edge {
    gc_ref object;
    size_t parent; /* the index of the holder's edge, or NO_PARENT for a root */
    size_t field;  /* the index of the holder's slot, or of the root */
};

enum { OBJECT_START = 1, OBJECT_INTERIOR = 2 };

struct verifier {
    gc_heap *heap;
    const char *when;
    struct edge *edges;
    size_t count, capacity, root_count;
    uint8_t *granules; /* two bits for each granule of the heap */
    void *addresses;   /* a search tree instead, if objects are not in the runtime's range */
};

static void print_object(gc_ref object)
{
    static const char *const KINDS[] = {"byte array", "reference array", "weak reference"};
    gc_header header = gc_header_of(object);
    if (gc_header_is_array(header))
        fprintf(stderr, "%s of length %zu", KINDS[gc_header_shape(header)], gc_length(object));
    else
        fprintf(stderr, "object with tag %u", gc_tag(object));
    fprintf(stderr, " at %p\n", (void *)gc_address(object));
}

static _Noreturn void report_bad_reference(const struct verifier *verifier, struct edge edge,
                                           const char *problem)
{
    enum { MAX_PRINTED_EDGES = 24 };
    fprintf(stderr, "The reference to %p is invalid: %s. It is\n", (void *)gc_address(edge.object),
            problem);
    size_t length = 0;
    for (; edge.parent != NO_PARENT; edge = verifier->edges[edge.parent]) {
        if (length++ < MAX_PRINTED_EDGES) {
            fprintf(stderr, "  in field %zu of the ", edge.field);
            print_object(verifier->edges[edge.parent].object);
        }
    }
    if (length > MAX_PRINTED_EDGES)
        fprintf(stderr, "  ... through %zu more objects\n", length - MAX_PRINTED_EDGES);
    bool is_global = gc_same(edge.object, verifier->heap->globals.directory);
    fprintf(stderr, "  in root %zu, %s\n", edge.field,
            is_global ? "the directory of global roots" : "on a shadow stack");
    gc_fatal("heap verification failed %s: %s", verifier->when, problem);
}

static const char *check_extent(const struct verifier *verifier, gc_ref object, size_t bytes)
{
    struct gc_span extent = {gc_address(object), gc_address(object) + bytes};
    if (extent.start % GC_GRANULE)
        return "it is not aligned";
    if (GC_OWNS_MEMORY && (extent.start < GC_HEAP_START ||
                           extent.end > GC_HEAP_START + verifier->heap->memory.committed_bytes))
        return "it points outside the heap";
    const struct gc_invariants *invariants = &gc_collector.invariants;
    return invariants->of_object ? invariants->of_object(verifier->heap->collector, extent) : NULL;
}

static const char *check_header(gc_ref object)
{
    gc_header header = gc_header_of(object);
    if (gc_header_is_forwarded(header))
        return "the object has been forwarded or overwritten";
    if (gc_header_is_array(header) && gc_header_shape(header) >= GC_FILLER)
        return "it points to a filler";
    struct gc_slots slots = gc_object_slots(object, header);
    if ((uintptr_t)(slots.first + slots.count) >
        gc_address(object) + gc_object_bytes(object, header))
        return "the header is corrupt";
    return NULL;
}

static int compare_addresses(const void *a, const void *b)
{
    return (a > b) - (a < b);
}

static unsigned update_granule_state(const struct verifier *verifier, uintptr_t address,
                                     unsigned added_state)
{
    size_t index = gc_table_get_index(address, GC_GRANULE_SHIFT);
    unsigned state =
        verifier->granules[index / 4] >> index % 4 * 2 & (OBJECT_START | OBJECT_INTERIOR);
    verifier->granules[index / 4] |= (uint8_t)(added_state << index % 4 * 2);
    return state;
}

static bool is_visited(const struct verifier *verifier, gc_ref object)
{
    if (GC_OWNS_MEMORY)
        return update_granule_state(verifier, gc_address(object), 0) == OBJECT_START;
    return tfind(gc_header_at(object), &verifier->addresses, compare_addresses) != NULL;
}

static const char *claim_extent(struct verifier *verifier, gc_ref object, size_t bytes)
{
    if (!GC_OWNS_MEMORY)
        return tsearch(gc_header_at(object), &verifier->addresses, compare_addresses)
                   ? NULL
                   : "out of memory";
    for (size_t offset = 0; offset < bytes; offset += GC_GRANULE)
        if (update_granule_state(verifier, gc_address(object) + offset,
                                 offset ? OBJECT_INTERIOR : OBJECT_START))
            return "it overlaps another reachable object";
    return NULL;
}

static void enqueue_edge(struct verifier *verifier, struct edge edge)
{
    if (verifier->count == verifier->capacity) {
        verifier->capacity = GC_MAX(2 * verifier->capacity, 1024);
        struct edge *edges = reallocarray(verifier->edges, verifier->capacity, sizeof edge);
        if (!edges)
            gc_fatal("out of native memory for the verifier");
        verifier->edges = edges;
    }
    verifier->edges[verifier->count++] = edge;
}

/* Nothing is read through a reference before it is known to point to memory in use. */
static void visit_edge(struct verifier *verifier, struct edge edge)
{
    const char *problem = check_extent(verifier, edge.object, GC_GRANULE);
    if (!problem && is_visited(verifier, edge.object))
        return;
    if (!problem)
        problem = check_header(edge.object);
    size_t bytes = problem ? 0 : gc_object_bytes(edge.object, gc_header_of(edge.object));
    if (!problem)
        problem = check_extent(verifier, edge.object, bytes);
    if (!problem)
        problem = claim_extent(verifier, edge.object, bytes);
    if (problem)
        report_bad_reference(verifier, edge, problem);
    enqueue_edge(verifier, edge);
}

static void visit_roots(struct verifier *verifier, const gc_ref *root, const gc_ref *end)
{
    for (; root < end; root++, verifier->root_count++)
        if (!gc_is_null(*root))
            visit_edge(verifier, (struct edge){*root, NO_PARENT, verifier->root_count});
}

static void scan_object(struct verifier *verifier, size_t index)
{
    const struct gc_invariants *invariants = &gc_collector.invariants;
    void *collector = verifier->heap->collector;
    gc_ref holder = verifier->edges[index].object;
    struct gc_slots slots = gc_object_slots(holder, gc_header_of(holder));
    for (size_t field = 0; field < slots.count; field++) {
        gc_slot slot = {slots.first + field};
        gc_ref target =
            invariants->resolve ? invariants->resolve(collector, holder, slot) : gc_slot_read(slot);
        if (gc_is_null(target))
            continue;
        struct edge edge = {target, index, field};
        visit_edge(verifier, edge);
        const char *problem =
            invariants->of_slot ? invariants->of_slot(collector, holder, slot, target) : NULL;
        if (problem)
            report_bad_reference(verifier, edge, problem);
    }
}

static void ignore_key(void *key)
{
    (void)key;
}

void gc_verify_heap(gc_heap *heap, const char *when)
{
    GC_ASSERT(gc_world_is_stopped(heap));
    struct verifier verifier = {.heap = heap, .when = when};
    verifier.granules =
        calloc(GC_OWNS_MEMORY ? heap->memory.committed_bytes / GC_GRANULE / 4 : 1, 1);
    if (!verifier.granules)
        gc_fatal("out of native memory for the verifier");
    visit_roots(&verifier, &heap->globals.directory, &heap->globals.directory + 1);
    for (struct gc_thread *thread = heap->world.threads; thread; thread = thread->next)
        visit_roots(&verifier, thread->roots, thread->mutator.roots_top);
    for (size_t i = 0; i < verifier.count; i++)
        scan_object(&verifier, i);

    const char *problem =
        gc_collector.invariants.of_heap ? gc_collector.invariants.of_heap(heap->collector) : NULL;
    if (problem)
        gc_fatal("heap verification failed %s: %s", when, problem);
    gc_count(heap, "verified_objects", verifier.count);
    tdestroy(verifier.addresses, ignore_key);
    free(verifier.granules);
    free(verifier.edges);
}

static void verify_in_pause(void *heap)
{
    gc_verify_heap(heap, "on request");
}

void gc_verify(gc_mutator *mutator)
{
    gc_heap *heap = gc_mutator_get_thread(mutator)->heap;
    gc_pause(heap, (struct gc_label){.name = "Pause Verify"}, verify_in_pause, heap);
}
