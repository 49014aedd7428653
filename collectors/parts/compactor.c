#include "compactor.h"

#include <stdlib.h>

/* The live bytes of a chunk are its *head*, the remainder of an object that starts in an earlier
 * chunk, and its *body*, the objects that start in it. Dividing the work by address lets workers
 * share a long array. */
struct gc_chunk {
    /* The body's new address as a compressed reference, less `head_granules`. Adding the live
     * granules that precede an object in the chunk gives that object's new address. */
    uint32_t base;
    uint16_t live_granules, head_granules;
    uint16_t head_slots;       /* the number of reference slots at the start of the head */
    _Atomic bool is_evacuated; /* its live bytes are copied, so it may be overwritten */
};

enum {
    CHUNK_WORDS = 1 << (GC_CHUNK_SHIFT - GC_MARK_WORD_SHIFT),
    SUMMARY_BATCH_CHUNKS = (2 << 20) / GC_CHUNK_BYTES,
    MOVE_BATCH_BYTES = 32 << 10
};

void gc_compactor_init(struct gc_compactor *compactor, gc_heap *heap, struct gc_gang *gang,
                       struct gc_marks marks, struct gc_starts starts)
{
    gc_marker_init(&compactor->marker, heap, gang, marks);
    compactor->starts = starts;
    compactor->chunks = gc_table_new(heap, GC_CHUNK_SHIFT, sizeof *compactor->chunks);
    compactor->preceding_granules = gc_table_new(heap, GC_MARK_WORD_SHIFT, sizeof(uint16_t));
    compactor->moved_chunk_counts =
        gc_native_new(gc_gang_get_worker_count(gang), sizeof *compactor->moved_chunk_counts);
}

void gc_compactor_destroy(struct gc_compactor *compactor)
{
    gc_marker_destroy(&compactor->marker);
    gc_list_free(&compactor->live_chunks);
    free(compactor->moved_chunk_counts);
}

static struct gc_span get_chunk_span(size_t index)
{
    return (struct gc_span){gc_table_get_address(index, GC_CHUNK_SHIFT),
                            gc_table_get_address(index + 1, GC_CHUNK_SHIFT)};
}

GC_INLINE gc_ref compute_new_address(const struct gc_compactor *compactor, gc_ref object)
{
    GC_ASSERT_SLOW(gc_is_marked(&compactor->marker.marks, object));
    uintptr_t address = gc_address(object);
    size_t word = gc_table_get_index(address, GC_MARK_WORD_SHIFT);
    uint64_t preceding_bits =
        compactor->marker.marks.words[word] & ~(UINT64_MAX << gc_marks_get_bit_index(address));
    return gc_expand(compactor->chunks[word / CHUNK_WORDS].base +
                     compactor->preceding_granules[word] +
                     (uint32_t)__builtin_popcountll(preceding_bits));
}

/* ---- Summarise: count the live bytes of each chunk, before any object moves ---- */

static void summarize_head(struct gc_chunk *chunk, struct gc_span span, gc_ref object)
{
    gc_header header = gc_header_of(object);
    struct gc_slots slots = gc_object_slots(object, header);
    uintptr_t end = GC_MIN(gc_address(object) + gc_object_bytes(object, header), span.end);
    uintptr_t slots_end = GC_MIN((uintptr_t)(slots.first + slots.count), span.end);
    chunk->head_granules = (uint16_t)((end - span.start) / GC_GRANULE);
    chunk->head_slots = (uint16_t)((GC_MAX(slots_end, span.start) - span.start) / GC_SLOT_BYTES);
}

static void summarize_chunk(void *data, unsigned worker, size_t index)
{
    (void)worker;
    struct gc_compactor *compactor = data;
    const struct gc_marks *marks = &compactor->marker.marks;
    struct gc_span span = get_chunk_span(index);
    struct gc_chunk chunk = {0};
    for (size_t word = gc_table_get_index(gc_marks_find_bit(marks, span, true), GC_MARK_WORD_SHIFT);
         word < (index + 1) * CHUNK_WORDS; word++) {
        compactor->preceding_granules[word] = chunk.live_granules;
        chunk.live_granules += (uint16_t)__builtin_popcountll(marks->words[word]);
    }
    if (marks->spanning_objects[index])
        summarize_head(&chunk, span, gc_expand(marks->spanning_objects[index]));
    compactor->chunks[index] = chunk;
}

/* ---- Assign a new address to the body of each chunk ---- */

static uintptr_t allocate_sequentially(void *data, uintptr_t from, size_t bytes)
{
    (void)from;
    uintptr_t *top = data;
    *top += bytes;
    return *top - bytes;
}

/* Includes the part of the body's last object that lies in later chunks. */
static size_t count_body_bytes(const struct gc_compactor *compactor, size_t index,
                               size_t chunk_count)
{
    const uint32_t *spanning_objects = compactor->marker.marks.spanning_objects;
    size_t granules =
        compactor->chunks[index].live_granules - compactor->chunks[index].head_granules;
    for (size_t i = index + 1; i < chunk_count && spanning_objects[i] &&
                               spanning_objects[i] == spanning_objects[index + 1];
         i++)
        granules += compactor->chunks[i].head_granules;
    return granules * GC_GRANULE;
}

/* For a body whose first object does not move: no object before the first gap moves either. */
static size_t count_unmoved_bytes(const struct gc_compactor *compactor, struct gc_span body)
{
    return gc_marks_find_bit(&compactor->marker.marks, body, false) - body.start;
}

static size_t assign_addresses(struct gc_compactor *compactor, size_t chunk_count,
                               gc_relocation_callback *choose_address, void *data)
{
    size_t live_bytes = 0;
    compactor->first_moved_address = GC_HEAP_START;
    compactor->live_chunks.count = compactor->moved_bytes = 0;
    for (size_t index = 0; index < chunk_count; index++) {
        struct gc_chunk *chunk = &compactor->chunks[index];
        if (chunk->live_granules)
            gc_list_add(&compactor->live_chunks, (uint32_t)index);
        if (chunk->live_granules == chunk->head_granules)
            continue;
        struct gc_span span = get_chunk_span(index);
        span.start += (size_t)chunk->head_granules * GC_GRANULE;
        uintptr_t from = gc_marks_find_bit(&compactor->marker.marks, span, true);
        size_t bytes = count_body_bytes(compactor, index, chunk_count);
        uintptr_t to = choose_address(data, from, bytes);
        GC_ASSERT(GC_HEAP_START <= to && to <= from);
        chunk->base = gc_compress(gc_ref_at(to)) - chunk->head_granules;
        live_bytes += bytes;
        compactor->moved_bytes +=
            bytes -
            (to == from ? count_unmoved_bytes(compactor, (struct gc_span){from, from + bytes}) : 0);
        if (to == compactor->first_moved_address && to == from &&
            chunk->live_granules == GC_CHUNK_BYTES / GC_GRANULE)
            compactor->first_moved_address += bytes;
    }
    return live_bytes;
}

/* ---- Move the objects, and update their references at the destination ---- */

/* Chunks are claimed in address order and objects only move down, so this waits only for workers
 * that are running. Acquire: pairs with the release in move_chunk(), so that those workers have
 * read the memory that the caller will overwrite. */
static void wait_until_evacuated(const struct gc_compactor *compactor, size_t own_index,
                                 struct gc_span to)
{
    for (size_t i = gc_table_get_index(to.start, GC_CHUNK_SHIFT);
         i < own_index && gc_table_get_address(i, GC_CHUNK_SHIFT) < to.end; i++) {
        struct gc_chunk *chunk = &compactor->chunks[i];
        for (unsigned spin_count = 0;
             chunk->live_granules &&
             !atomic_load_explicit(&chunk->is_evacuated, memory_order_acquire);)
            gc_spin_once(&spin_count);
    }
}

static void move_live_ranges(const struct gc_compactor *compactor, size_t index,
                             struct gc_span from, struct gc_span to)
{
    const struct gc_marks *marks = &compactor->marker.marks;
    if (to.start != from.start)
        wait_until_evacuated(compactor, index, to);
    gc_revive(to);
    gc_stress_yield(compactor->marker.trace.heap);
    while (to.start < to.end) {
        from.start = gc_marks_find_bit(marks, from, true);
        size_t bytes = gc_marks_find_bit(marks, from, false) - from.start;
        if (to.start != from.start)
            memmove((void *)to.start, (void *)from.start, bytes);
        from.start += bytes;
        to.start += bytes;
    }
}

GC_INLINE void update_slots(const struct gc_compactor *compactor, gc_word *slot, const gc_word *end)
{
    for (; slot < end; slot++) {
        gc_ref target = gc_word_ref(*slot);
        if (gc_address(target) >= compactor->first_moved_address)
            gc_slot_write((gc_slot){slot}, compute_new_address(compactor, target));
    }
}

static void update_body(const struct gc_compactor *shared_compactor, struct gc_span body)
{
    const struct gc_compactor compactor = *shared_compactor; /* a copy can stay in registers */
    for (uintptr_t address = body.start; address < body.end;) {
        gc_ref object = gc_ref_at(address);
        gc_header header = *gc_header_at(object);
        struct gc_slots slots = gc_object_slots(object, header);
        update_slots(&compactor, slots.first,
                     GC_MIN(slots.first + slots.count, (gc_word *)body.end));
        struct gc_span extent = {address, address + gc_object_bytes(object, header)};
        if (compactor.starts.objects)
            gc_starts_record_object(compactor.starts, extent);
        address = extent.end;
    }
}

static struct gc_span get_head_destination(const struct gc_compactor *compactor, size_t index)
{
    if (!compactor->chunks[index].head_granules)
        return GC_NO_SPAN;
    gc_ref object = gc_expand(compactor->marker.marks.spanning_objects[index]);
    uintptr_t to = gc_address(compute_new_address(compactor, object)) +
                   (get_chunk_span(index).start - gc_address(object));
    return (struct gc_span){to, to + (size_t)compactor->chunks[index].head_granules * GC_GRANULE};
}

static struct gc_span get_body_destination(const struct gc_chunk *chunk)
{
    if (chunk->live_granules == chunk->head_granules)
        return GC_NO_SPAN;
    uintptr_t to = gc_address(gc_expand(chunk->base + chunk->head_granules));
    return (struct gc_span){to, to + (size_t)(chunk->live_granules - chunk->head_granules) *
                                         GC_GRANULE};
}

static void move_chunk(void *data, unsigned worker, size_t list_index)
{
    struct gc_compactor *compactor = data;
    size_t index = compactor->live_chunks.items[list_index];
    struct gc_chunk *chunk = &compactor->chunks[index];
    struct gc_span span = get_chunk_span(index);
    struct gc_span head = get_head_destination(compactor, index);
    struct gc_span body = get_body_destination(chunk);
    uintptr_t head_end = span.start + gc_span_get_bytes(head);
    if (head.start)
        move_live_ranges(compactor, index, (struct gc_span){span.start, head_end}, head);
    if (body.start)
        move_live_ranges(compactor, index, (struct gc_span){head_end, span.end}, body);
    /* Release: pairs with the acquire in wait_until_evacuated(). */
    atomic_store_explicit(&chunk->is_evacuated, true, memory_order_release);

    if (head.start && !GC_FAULT("array-tail-not-updated"))
        update_slots(compactor, (gc_word *)head.start, (gc_word *)head.start + chunk->head_slots);
    update_body(compactor, body);
    compactor->moved_chunk_counts[worker]++;
}

static gc_ref update_root(void *compactor, gc_ref object)
{
    return compute_new_address(compactor, object);
}

static void clear_chunk_marks(void *data, unsigned worker, size_t list_index)
{
    (void)worker;
    struct gc_compactor *compactor = data;
    gc_marks_clear_span(&compactor->marker.marks,
                        get_chunk_span(compactor->live_chunks.items[list_index]));
}

size_t gc_compact_heap(struct gc_compactor *compactor, gc_relocation_callback *choose_address,
                       void *data)
{
    GC_ASSERT(gc_is_pause_leader());
    gc_heap *heap = compactor->marker.trace.heap;
    struct gc_gang *gang = compactor->marker.trace.gang;
    size_t chunk_count = heap->memory.committed_bytes >> GC_CHUNK_SHIFT;
    uintptr_t top = GC_HEAP_START;

    gc_phase(heap, "Summarise");
    gc_gang_run_loop(gang, chunk_count, SUMMARY_BATCH_CHUNKS, summarize_chunk, compactor);
    size_t live_bytes = assign_addresses(compactor, chunk_count,
                                         choose_address ? choose_address : allocate_sequentially,
                                         choose_address ? data : &top);
    gc_phase(heap, "Compact");
    gc_visit_roots(heap, update_root, compactor);
    gc_gang_run_loop(gang, compactor->live_chunks.count, MOVE_BATCH_BYTES / GC_CHUNK_BYTES,
                     move_chunk, compactor);
    gc_gang_run_loop(gang, compactor->live_chunks.count, SUMMARY_BATCH_CHUNKS, clear_chunk_marks,
                     compactor);

    GC_ASSERT_SLOW(gc_marks_check_clear(&compactor->marker.marks, heap) == NULL);
    gc_count(heap, "compacted_bytes",
             live_bytes - (compactor->first_moved_address - GC_HEAP_START));
    gc_count(heap, GC_MOVED_BYTES, compactor->moved_bytes);
    gc_note_live_bytes(heap, live_bytes);
    gc_count_collection(heap, GC_FULL);
    return live_bytes;
}
