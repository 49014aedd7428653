#include "free_lists.h"

enum {
    MIN_LISTED_BYTES = 16,
    /* Smaller blocks have a class for each size, and larger ones for each power of two. */
    EXACT_GRANULES = 32,
    MIN_PREFERRED_BUFFER_BYTES = 1024, /* smaller blocks are the last choice for a copy buffer */
    SWEEP_STEP_BYTES = 256 << 10,
};

static unsigned get_size_class(size_t bytes)
{
    size_t granule_count = bytes / GC_GRANULE;
    if (granule_count < EXACT_GRANULES)
        return (unsigned)granule_count;
    unsigned log2_ratio =
        (unsigned)(__builtin_clzll(EXACT_GRANULES) - __builtin_clzll(granule_count));
    return GC_MIN(EXACT_GRANULES + log2_ratio, CMS_SIZE_CLASSES - 1U);
}

static struct gc_span get_block(const struct gc_list *blocks, size_t index)
{
    uintptr_t start = gc_address(gc_expand(blocks->items[index]));
    return (struct gc_span){start, start + (size_t)blocks->items[index + 1] * GC_GRANULE};
}

/* `locked_class` is the class whose lock the caller holds, or CMS_SIZE_CLASSES for none. */
static void insert_block(struct cms_space *space, struct gc_span block, unsigned locked_class)
{
    GC_ASSERT_SLOW(space->bounds.start <= block.start && block.end <= space->bounds.end);
    gc_fill_span(block);
    if (gc_span_get_bytes(block) < MIN_LISTED_BYTES) {
        space->used_bytes += gc_span_get_bytes(block);
        return;
    }
    unsigned size_class = get_size_class(gc_span_get_bytes(block));
    struct cms_size_class *free_list = &space->classes[size_class];
    if (size_class != locked_class)
        gc_spin_lock(&free_list->lock);
    if (!free_list->blocks.count)
        space->nonempty_classes |= UINT64_C(1) << size_class;
    gc_list_add(&free_list->blocks, gc_compress(gc_ref_at(block.start)));
    gc_list_add(&free_list->blocks, (uint32_t)(gc_span_get_bytes(block) / GC_GRANULE));
    if (size_class != locked_class)
        gc_spin_unlock(&free_list->lock);
}

static void insert_new_block(struct cms_space *space, struct gc_span block)
{
    gc_revive((struct gc_span){block.start, block.start + GC_GRANULE});
    gc_starts_record_object(space->starts, block);
    insert_block(space, block, CMS_SIZE_CLASSES);
}

static void add_block(struct cms_space *space, struct gc_span block)
{
    if (block.start == block.end)
        return;
    gc_discard(space->heap, block);
    insert_new_block(space, block);
}

/* Allocates from the last block of the class that is large enough. A longer block is split at its
 * end, so the remainder keeps its start address and its entries in the object-start table. The
 * remainder is inserted before the lock is released, so that no other worker finds the space
 * empty. */
static struct gc_span take_block_from_class(struct cms_space *space, unsigned size_class,
                                            struct gc_request request)
{
    struct cms_size_class *free_list = &space->classes[size_class];
    struct gc_list *blocks = &free_list->blocks;
    struct gc_span block = GC_NO_SPAN;
    gc_spin_lock(&free_list->lock);
    size_t end = blocks->count;
    while (end && gc_span_get_bytes(get_block(blocks, end - 2)) < request.min_bytes)
        end -= 2;
    if (end) {
        block = get_block(blocks, end - 2);
        blocks->count -= 2;
        memmove(&blocks->items[end - 2], &blocks->items[blocks->count], 2 * sizeof *blocks->items);
        struct gc_span remainder = {
            block.start, block.end - GC_MIN(request.wanted_bytes, gc_span_get_bytes(block))};
        block.start = remainder.end;
        if (remainder.start != remainder.end)
            insert_block(space, remainder, size_class); /* lock order: descending class */
        if (!blocks->count)
            space->nonempty_classes &= ~(UINT64_C(1) << size_class);
    }
    gc_spin_unlock(&free_list->lock);
    return block;
}

/* In order of preference: a block of at least MIN_PREFERRED_BUFFER_BYTES that needs no split; the
 * smallest block that must be split; the largest of the small blocks. This preserves large blocks,
 * and gives small ones time to coalesce. */
static unsigned choose_size_class(uint64_t classes, struct gc_request request)
{
    uint64_t unsplit_classes = classes & ~(UINT64_MAX << get_size_class(request.wanted_bytes) << 1);
    uint64_t larger_classes = classes & ~unsplit_classes;
    if (larger_classes && !(unsplit_classes >> get_size_class(GC_MIN(MIN_PREFERRED_BUFFER_BYTES,
                                                                     request.wanted_bytes))))
        return (unsigned)__builtin_ctzll(larger_classes);
    return 63 - (unsigned)__builtin_clzll(unsplit_classes);
}

static struct gc_span take_block(struct cms_space *space, struct gc_request request)
{
    uint64_t untried_classes = UINT64_MAX << get_size_class(request.min_bytes);
    for (uint64_t classes; (classes = space->nonempty_classes & untried_classes);) {
        unsigned size_class = choose_size_class(classes, request);
        struct gc_span block = take_block_from_class(space, size_class, request);
        if (block.start)
            return block;
        untried_classes &= ~(UINT64_C(1) << size_class);
    }
    return GC_NO_SPAN;
}

struct gc_span cms_space_allocate(struct cms_space *space, struct gc_request request)
{
    struct gc_span block = take_block(space, request);
    for (bool can_sweep = true; !block.start && can_sweep; block = take_block(space, request))
        can_sweep = cms_space_sweep_step(space);
    GC_ASSERT(!block.start || gc_span_get_bytes(block) >= request.min_bytes);
    space->used_bytes += gc_span_get_bytes(block);
    return block;
}

void cms_space_free(struct cms_space *space, struct gc_span span)
{
    GC_ASSERT(gc_span_get_bytes(span) <= space->used_bytes);
    space->used_bytes -= gc_span_get_bytes(span);
    add_block(space, span);
}

/* ---- Sweeping ---- */

static void clear_lists(struct cms_space *space)
{
    space->nonempty_classes = 0;
    for (unsigned size_class = 0; size_class < CMS_SIZE_CLASSES; size_class++)
        space->classes[size_class].blocks.count = 0;
}

void cms_space_start_sweep(struct cms_space *space)
{
    GC_ASSERT(space->sweep_cursor == space->bounds.end);
    GC_ASSERT_SLOW(cms_space_check_lists(space) == NULL);
    clear_lists(space);
    space->sweep_cursor = space->bounds.start;
    space->used_bytes = gc_marks_count_live_bytes(&space->marks, space->bounds);
}

bool cms_space_sweep_step(struct cms_space *space)
{
    pthread_mutex_lock(&space->sweep_lock);
    struct gc_span step = {space->sweep_cursor,
                           GC_MIN(space->sweep_cursor + SWEEP_STEP_BYTES, space->bounds.end)};
    bool has_work = step.start < step.end;
    while (step.start < step.end) {
        struct gc_span block = {gc_marks_find_bit(&space->marks, step, false), space->bounds.end};
        step.start = block.end =
            block.start < step.end ? gc_marks_find_bit(&space->marks, block, true) : block.start;
        add_block(space, block);
    }
    space->sweep_cursor = step.start;
    pthread_mutex_unlock(&space->sweep_lock);
    return has_work;
}

bool cms_space_is_dead(const struct cms_space *space, gc_ref object)
{
    return gc_address(object) >= space->sweep_cursor && !gc_is_marked(&space->marks, object);
}

/* ---- The space as a whole ---- */

void cms_space_init(struct cms_space *space, gc_heap *heap)
{
    space->heap = heap;
    pthread_mutex_init(&space->sweep_lock, NULL);
}

void cms_space_destroy(struct cms_space *space)
{
    for (unsigned size_class = 0; size_class < CMS_SIZE_CLASSES; size_class++)
        gc_list_free(&space->classes[size_class].blocks);
}

void cms_space_reset(struct cms_space *space, struct gc_span bounds, size_t used_bytes)
{
    clear_lists(space);
    space->bounds = bounds;
    space->sweep_cursor = bounds.end;
    space->used_bytes = used_bytes;
    struct gc_span block = {bounds.start + used_bytes, bounds.end};
    if (block.start != block.end)
        insert_new_block(space, block);
    cms_space_report_fragmentation(space);
}

void cms_space_report_fragmentation(struct cms_space *space)
{
    size_t largest_bytes = 0;
    size_t list_bytes = 0;
    unsigned top_class = 63 - (unsigned)__builtin_clzll(space->nonempty_classes | 1);
    for (unsigned size_class = 0; size_class < CMS_SIZE_CLASSES; size_class++) {
        struct cms_size_class *free_list = &space->classes[size_class];
        gc_spin_lock(&free_list->lock);
        list_bytes += free_list->blocks.capacity * sizeof *free_list->blocks.items;
        for (size_t i = 0; size_class == top_class && i < free_list->blocks.count; i += 2)
            largest_bytes =
                GC_MAX(largest_bytes, gc_span_get_bytes(get_block(&free_list->blocks, i)));
        gc_spin_unlock(&free_list->lock);
    }
    gc_note_list_bytes(space->heap, list_bytes);
    /* A mutator may have allocated from the largest block since its list was unlocked. */
    size_t free_bytes = cms_space_get_free_bytes(space);
    gc_note_free_space(space->heap, free_bytes, GC_MIN(largest_bytes, free_bytes));
}

const char *cms_space_check_lists(struct cms_space *space)
{
    size_t free_bytes = 0;
    for (unsigned size_class = 0; size_class < CMS_SIZE_CLASSES; size_class++) {
        const struct gc_list *blocks = &space->classes[size_class].blocks;
        if ((blocks->count != 0) != (space->nonempty_classes >> size_class & 1))
            return "a free list disagrees with its bit in nonempty_classes";
        for (size_t i = 0; i < blocks->count; i += 2) {
            struct gc_span block = get_block(blocks, i);
            gc_ref filler = gc_ref_at(block.start);
            if (block.end > space->sweep_cursor ||
                get_size_class(gc_span_get_bytes(block)) != size_class)
                return "a free block is above sweep_cursor, or in the wrong size class";
            if (!gc_header_is(gc_header_of(filler), GC_FILLER) ||
                gc_object_bytes(filler, gc_header_of(filler)) != gc_span_get_bytes(block))
                return "a free block is not a filler of its size";
            free_bytes += gc_span_get_bytes(block);
        }
    }
    bool is_total_consistent =
        space->sweep_cursor < space->bounds.end || free_bytes == cms_space_get_free_bytes(space);
    return is_total_consistent
               ? NULL
               : "free blocks and used_bytes do not sum to the size of the old generation";
}
