#include "runner/explain/snapshot.h"

enum { MAX_CELLS = 256 };

struct snapshot_builder {
    gc_heap *heap;
    const struct gc_guide *guide;
    gc_ref reachable[NAME_COUNT]; /* the reachable copy of each, or null */
    const gc_root *roots;
    json_t *spaces, *objects;
};

static gc_ref resolve_reference(const struct snapshot_builder *builder, gc_ref object)
{
    gc_slot slot = gc_element(object, 0);
    const struct gc_invariants *invariants = &gc_collector.invariants;
    return invariants->resolve ? invariants->resolve(builder->heap->collector, object, slot)
                               : gc_slot_read(slot);
}

static void trace_roots(struct snapshot_builder *builder)
{
    for (size_t name = 0; name < NAME_COUNT; name++)
        for (gc_ref object = gc_root_get(builder->roots[name]); !gc_is_null(object);
             object = resolve_reference(builder, object))
            builder->reachable[get_name_index(object)] = object;
}

static json_t *describe_reference(const struct snapshot_builder *builder, gc_ref object)
{
    gc_ref target = resolve_reference(builder, object);
    if (gc_is_null(target))
        return NULL;
    gc_word word = gc_slot_word(gc_element(object, 0));
    struct gc_description description = builder->guide->describe_word
                                            ? builder->guide->describe_word(word)
                                            : (struct gc_description){""};
    return json_pack("{so sb ss}", "to", json_sprintf("%c", 'A' + (int)get_name_index(target)),
                     "stale", !gc_same(gc_word_ref(word), target), "note", description.text);
}

/* Returns the symbol that represents `object`. */
static char add_object(struct snapshot_builder *builder, gc_ref object, const char *space_label)
{
    gc_header header = gc_header_of(object);
    if (gc_header_is_forwarded(header))
        return '>';
    size_t name = get_name_index(object);
    bool is_live = gc_same(builder->reachable[name], object);
    /* Where forwarding is kept outside the heap, the header of an old copy is unchanged. */
    if (!is_live && !gc_is_null(builder->reachable[name]))
        return '>';
    bool is_marked =
        builder->guide->is_marked && builder->guide->is_marked(builder->heap->collector, object);
    char key[] = {(char)('A' + name), '\0'};
    json_object_set_new(builder->objects, key,
                        json_pack("{ss sI si sb sb sb so*}", "place", space_label, "address",
                                  (json_int_t)(gc_address(object) - GC_HEAP_START), "age",
                                  (int)gc_header_age(header), "lives", is_live, "rooted",
                                  !gc_is_null(gc_root_get(builder->roots[name])), "marked",
                                  is_marked, "reference",
                                  is_live ? describe_reference(builder, object) : NULL));
    return (char)((is_live ? 'A' : 'a') + name);
}

/* Returns the symbol of the script object that starts at `object`, or 0 if none does. */
static char classify_address(struct snapshot_builder *builder, gc_ref object,
                             const char *space_label)
{
    gc_header header = gc_header_of(object);
    if (gc_header_is(header, GC_BYTES) && gc_length(object) == UNNAMED_LENGTH)
        return ':';
    if (get_name_index(object) < NAME_COUNT &&
        (gc_header_is_forwarded(header) || gc_header_is(header, GC_REFS)))
        return add_object(builder, object, space_label);
    return 0;
}

/* Active allocation buffers cannot be walked, so this scans every granule, including freed gaps.
 * ZapUnusedHeapArea overwrites those, so that no freed object is reported. */
static void add_space(void *data, const char *label, struct gc_span bounds, struct gc_span used)
{
    struct snapshot_builder *builder = data;
    char cells[MAX_CELLS + 1] = "";
    size_t count = GC_MIN(gc_span_get_bytes(bounds) / GC_SCRIPT_OBJECT_BYTES, MAX_CELLS);
    size_t next_cell = 0;
    memset(cells, '.', count);
    gc_revive(used);
    for (uintptr_t address = used.start; address < used.end;) {
        char symbol = classify_address(builder, gc_ref_at(address), label);
        if (symbol) {
            next_cell = GC_MAX(next_cell, (address - bounds.start + GC_SCRIPT_OBJECT_BYTES / 2) /
                                              GC_SCRIPT_OBJECT_BYTES);
            if (next_cell < MAX_CELLS)
                cells[next_cell++] = symbol;
        }
        address += symbol ? GC_SCRIPT_OBJECT_BYTES - NAME_COUNT * GC_GRANULE : GC_GRANULE;
    }
    json_array_append_new(builder->spaces, json_pack("{ss ss}", "label", label, "cells", cells));
}

json_t *snapshot_capture(gc_heap *heap, const struct gc_guide *guide,
                         const gc_root roots[NAME_COUNT])
{
    struct snapshot_builder builder = {heap, guide, .roots = roots, .spaces = json_array(),
                                       .objects = json_object()};
    trace_roots(&builder);
    if (guide->visit_spaces)
        guide->visit_spaces(heap->collector, add_space, &builder);
    else
        add_space(&builder, "heap", gc_heap_span(heap), gc_heap_span(heap));
    return json_pack("{so so}", "spaces", builder.spaces, "objects", builder.objects);
}
