/* Relocating the objects of the relocation set, on workers and in the mutators' barriers. */
#include "forwarding.h"
#include "zgc.h"

/* ---- Relocating one object ---- */

static struct gc_region *open_target_page(void *data)
{
    const struct zgc_forwarding *source = data;
    return zgc_allocate_page(zgc_instance, gc_span_get_bytes(source->page), source->target_age,
                             GC_REGION_SURVIVOR);
}

/* Most slots refer to an object of the same page that has just been relocated. Healing them now,
 * while `copy` is unpublished and the table is cached, saves a slow path with two cache misses. */
GC_INLINE void heal_copy(const struct zgc *zgc, const struct zgc_forwarding *source, gc_ref copy,
                         gc_header header)
{
    struct gc_slots slots =
        gc_header_is_array(header) ? (struct gc_slots){0} : gc_object_slots(copy, header);
    for (gc_word *slot = slots.first; slot < slots.first + slots.count; slot++) {
        const struct zgc_forwarding *forwarding = zgc_find_forwarding(zgc, *slot);
        gc_ref target = forwarding == source
                            ? zgc_forwarding_get_forwardee(source, gc_word_ref(*slot))
                            : gc_word_ref(*slot);
        if (!forwarding || (forwarding == source && !gc_is_null(target)))
            *slot = zgc_encode_healed(target);
    }
}

/* Returns the copy that was installed in `entry`, by any thread; or null if there is no space. */
GC_INLINE gc_ref try_relocate_object(struct zgc *zgc, struct zgc_buffers *buffers,
                                     struct zgc_forwarding *source, gc_ref object,
                                     _Atomic uint32_t *entry)
{
    if (source->size_class == ZGC_LARGE) /* only relocate_large_page() moves these */
        return GC_NULL;
    GC_ASSERT_SLOW(atomic_load_explicit(&zgc->is_relocating, memory_order_relaxed));
    struct gc_move_buffer *buffer = &buffers->table[source->target_age][source->size_class];
    gc_header header = gc_header_of(object);
    size_t object_bytes = gc_object_bytes(object, header);
    if (!gc_move_has_space(buffer, object_bytes) &&
        !gc_move_refill_buffer(
            buffer,
            (struct gc_move_target){&zgc->regions,
                                    &zgc->open_pages[source->target_age][source->size_class],
                                    open_target_page, source},
            object_bytes))
        return GC_NULL;
    gc_ref copy = gc_move_copy_object(buffer, object, header, object_bytes);
    heal_copy(zgc, source, copy, header);
    uint32_t installed = 0;
    if (!atomic_compare_exchange_strong(entry, &installed, gc_compress(copy)))
        return gc_expand(installed);
    gc_move_commit_copy(buffer, object_bytes);
    return copy;
}

static gc_ref try_relocate_as_mutator(struct zgc *zgc, gc_mutator *mutator,
                                      struct zgc_forwarding *source, gc_ref object)
{
    _Atomic uint32_t *entry = zgc_forwarding_get_entry(source, object);
    if (*entry || !zgc_forwarding_retain_page(source))
        return gc_expand(*entry);
    gc_ref forwardee = try_relocate_object(zgc, &mutator->state.buffers, source, object, entry);
    zgc_forwarding_release_page(source);
    return forwardee;
}

/* A mutator with no space for the copy waits for a worker. That cannot deadlock: a worker can
 * always relocate in place, and does not need a safepoint. */
gc_ref zgc_relocate_for_mutator(struct zgc *zgc, gc_mutator *mutator,
                                struct zgc_forwarding *forwarding, gc_ref object)
{
    gc_ref forwardee = try_relocate_as_mutator(zgc, mutator, forwarding, object);
    if (!gc_is_null(forwardee))
        return forwardee;
    struct gc_event stall =
        gc_event_begin(zgc->heap, GC_EVENT_STALL,
                       (struct gc_label){.name = "Relocation Stall", .cause = "mutator"});
    for (unsigned spin_count = 0;
         gc_is_null(forwardee = try_relocate_as_mutator(zgc, mutator, forwarding, object));)
        gc_spin_once(&spin_count);
    gc_event_end(zgc->heap, &stall);
    return forwardee;
}

void zgc_retire_buffers(struct zgc *zgc, struct zgc_buffers *buffers, const char *counter_name)
{
    for (unsigned age = 0; age < ZGC_AGES; age++)
        for (unsigned size_class = 0; size_class < ZGC_SHARED_SIZE_CLASSES; size_class++)
            gc_move_retire_buffer(&buffers->table[age][size_class], &zgc->regions, counter_name);
}

/* ---- Relocating a page ---- */

/* For an object that has just been promoted, or has moved within the old generation. A slot whose
 * target was promoted is remembered too, so that the next young marking heals it. */
GC_INLINE void remember_slots(struct zgc *zgc, gc_ref object)
{
    GC_ASSERT_SLOW(zgc_get_generation(object) == ZGC_OLD);
    struct gc_slots slots = gc_object_slots(object, gc_header_of(object));
    for (gc_word *slot = slots.first; slot < slots.first + slots.count; slot++) {
        gc_word word = gc_slot_word((gc_slot){slot});
        const struct zgc_forwarding *forwarding = zgc_find_forwarding(zgc, word);
        if (forwarding ? forwarding->generation == ZGC_YOUNG
                       : gc_get_object_traits(gc_word_ref(word)) & ZGC_IN_YOUNG)
            zgc_remembered_set_add(&zgc->remembered_set, (gc_slot){slot});
    }
}

/* Makes the page the worker's copy buffer, first for its own objects and then for other pages'. */
static struct gc_move_buffer *begin_in_place_relocation(struct zgc *zgc,
                                                        struct zgc_buffers *buffers,
                                                        struct zgc_forwarding *source)
{
    GC_ASSERT(source->size_class != ZGC_LARGE);
    zgc_forwarding_claim_page(source);
    zgc_remembered_set_remove_span(&zgc->remembered_set, source->page);
    zgc_set_page_age(zgc, source->region, source->target_age);
    zgc_get_page(zgc, source->region)->sequence = zgc->young_counts.started;
    source->region->space.top = source->page.end;
    gc_revive(source->page);
    gc_count(zgc->heap, "pages_relocated_in_place", 1);
    struct gc_move_buffer *buffer = &buffers->table[source->target_age][source->size_class];
    GC_ASSERT(buffer->cursor == buffer->end); /* the failed refill returned its remainder */
    buffer->cursor = source->page.start;
    buffer->end = source->page.end;
    return buffer;
}

/* Objects are relocated in address order, so each overwrites only objects that have moved. */
static gc_ref slide_object(struct gc_move_buffer *buffer, gc_ref object, _Atomic uint32_t *entry)
{
    if (*entry) /* a mutator relocated it just before the page was claimed */
        return gc_expand(*entry);
    GC_ASSERT_SLOW(buffer->cursor <= gc_address(object));
    size_t object_bytes = gc_object_bytes(object, gc_header_of(object));
    gc_ref forwardee = gc_ref_at(buffer->cursor);
    memmove(gc_header_at(forwardee), gc_header_at(object), object_bytes);
    gc_move_commit_copy(buffer, object_bytes);
    *entry = gc_compress(forwardee);
    return forwardee;
}

/* A large object moves only to defragment the heap, and only to a lower address. Returns true if it
 * remains in its page. */
static bool relocate_large_page(struct zgc *zgc, struct zgc_buffers *buffers,
                                struct zgc_forwarding *source)
{
    GC_ASSERT(zgc->active_requests & ZGC_REQUEST_DEFRAGMENT && !source->entries[0]);
    size_t object_bytes = gc_bump_used_bytes(&source->region->space);
    struct gc_region *target =
        zgc_allocate_page(zgc, object_bytes, source->target_age, GC_REGION_HUMONGOUS);
    if (target && target < source->region) {
        target->space.top += object_bytes;
        gc_revive(gc_bump_used(&target->space));
        memcpy((void *)target->space.start, (void *)source->page.start, object_bytes);
        buffers->table[source->target_age][ZGC_SMALL].moved_bytes += object_bytes;
    } else {
        if (target)
            zgc_release_page(zgc, target);
        target = source->region;
        zgc_set_page_age(zgc, target, source->target_age);
    }
    source->entries[0] = gc_compress(gc_ref_at(target->space.start));
    return target == source->region;
}

static void relocate_page(struct zgc *zgc, struct zgc_buffers *buffers,
                          struct zgc_forwarding *source)
{
    GC_ASSERT(!source->is_complete && source->generation == zgc->current_generation);
    bool is_retained = source->size_class == ZGC_LARGE && relocate_large_page(zgc, buffers, source);
    struct gc_move_buffer *in_place_buffer = NULL;
    _Atomic uint32_t *entry = source->entries;
    for (size_t i = 0; i < gc_span_get_bytes(source->page) >> GC_MARK_WORD_SHIFT; i++) {
        uintptr_t block_start = source->page.start + (i << GC_MARK_WORD_SHIFT);
        for (uint64_t marks = source->blocks[i].marks; marks; marks &= marks - 1, entry++) {
            gc_ref object = gc_ref_at(block_start + (uintptr_t)__builtin_ctzll(marks) * GC_GRANULE);
            GC_ASSERT_SLOW(entry == zgc_forwarding_get_entry(source, object));
            __builtin_prefetch((char *)gc_header_at(object) + 1024);
            gc_ref forwardee = gc_expand(*entry);
            if (gc_is_null(forwardee) && !in_place_buffer)
                forwardee = try_relocate_object(zgc, buffers, source, object, entry);
            if (gc_is_null(forwardee)) {
                if (!in_place_buffer)
                    in_place_buffer = begin_in_place_relocation(zgc, buffers, source);
                forwardee = slide_object(in_place_buffer, object, entry);
            }
            if (source->target_age == ZGC_OLD_AGE)
                remember_slots(zgc, forwardee);
        }
    }
    source->is_complete = true;
    if (!in_place_buffer && !is_retained) {
        zgc_forwarding_claim_page(source);
        zgc_release_page(zgc, source->region);
    }
}

/* ---- The relocation set ---- */

/* Roots are read without a barrier, so their objects are the only ones that move in a pause. */
static gc_ref relocate_root(void *data, gc_ref object)
{
    struct zgc *zgc = data;
    struct zgc_forwarding *source =
        zgc_get_object_page(zgc, object)->forwarding[zgc->current_generation];
    if (!source)
        return object;
    _Atomic uint32_t *entry = zgc_forwarding_get_entry(source, object);
    if (!*entry && gc_is_null(try_relocate_object(zgc, zgc->buffers, source, object, entry)))
        relocate_page(zgc, zgc->buffers, source);
    return gc_expand(*entry);
}

void zgc_relocate_roots(struct zgc *zgc)
{
    GC_ASSERT(gc_is_pause_leader());
    gc_visit_roots(zgc->heap, relocate_root, zgc);
    for (unsigned age = 0; age < ZGC_AGES; age++)
        for (unsigned size_class = 0; size_class < ZGC_SHARED_SIZE_CLASSES; size_class++)
            gc_move_count_bytes(&zgc->buffers->table[age][size_class], zgc->heap,
                                GC_MOVED_IN_PAUSES);
}

static void relocate_listed_page(void *data, unsigned worker, size_t index)
{
    struct zgc *zgc = data;
    size_t page_index = zgc->generations[zgc->current_generation].relocation_set.items[index];
    struct zgc_forwarding *source = zgc->pages[page_index].forwarding[zgc->current_generation];
    gc_stress_yield(zgc->heap);
    if (!source->is_complete)
        relocate_page(zgc, &zgc->buffers[worker], source);
}

static void remember_promoted_page(void *data, unsigned worker, size_t index)
{
    (void)worker;
    struct zgc *zgc = data;
    struct gc_span page =
        gc_region_get_span(&zgc->regions.table[zgc->promoted_in_place.items[index]]);
    for (struct gc_span remaining = page;
         (remaining.start = gc_marks_find_bit(&zgc->marks, remaining, true)) < remaining.end;
         remaining.start += GC_GRANULE)
        remember_slots(zgc, gc_ref_at(remaining.start));
    gc_marks_clear_span(&zgc->marks, page);
}

void zgc_relocate_pages(struct zgc *zgc)
{
    GC_ASSERT(zgc->is_relocating && !gc_is_pause_leader());
    struct gc_gang *gang = zgc->director.gang;
    size_t page_count = zgc->generations[zgc->current_generation].relocation_set.count;
    /* Defragmenting leaves no gap only if each page moves after the one below it, so all pages form
     * one batch. */
    size_t batch_size = zgc->active_requests & ZGC_REQUEST_DEFRAGMENT ? page_count : 1;
    gc_gang_run_loop(gang, page_count, batch_size, relocate_listed_page, zgc);
    gc_gang_run_loop(gang, zgc->promoted_in_place.count, 1, remember_promoted_page, zgc);
    zgc->promoted_in_place.count = 0;
    for (unsigned i = 0; i < gc_gang_get_worker_count(gang); i++)
        zgc_retire_buffers(zgc, &zgc->buffers[i], GC_MOVED_CONCURRENTLY);
}
