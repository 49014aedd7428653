/* Evacuating objects concurrently with the mutators, and updating the references to them. */
#include "shenandoah.h"

#if GC_SANITIZE_THREAD
void AnnotateIgnoreReadsBegin(const char *file, int line);
void AnnotateIgnoreReadsEnd(const char *file, int line);
#else
#define AnnotateIgnoreReadsBegin(file, line) ((void)0)
#define AnnotateIgnoreReadsEnd(file, line) ((void)0)
#endif

bool shenandoah_has_collection_set;

/* ---- Evacuating ---- */

/* Runs under the lock of `copy_region`. */
static struct gc_region *open_copy_region(void *self)
{
    struct shenandoah *shenandoah = self;
    GC_ASSERT(shenandoah_has_collection_set);
    shenandoah->reserved_count -= shenandoah->reserved_count != 0;
    return gc_regions_allocate_run(&shenandoah->regions, 1, GC_REGION_SURVIVOR, 0);
}

/* The copy has an intended data race: a thread with no copy space may pin `object`, and mutators
 * may then write to it while it is read here. The pin makes the caller discard this copy. */
GC_INLINE gc_ref copy_speculatively(const struct gc_move_buffer *buffer, gc_ref object,
                                    gc_header header, size_t object_bytes)
{
    AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
    gc_ref copy = gc_move_copy_object(buffer, object, header, object_bytes);
    AnnotateIgnoreReadsEnd(__FILE__, __LINE__);

    /* A target just below `object` was evacuated recently, so its header is still cached. The copy
     * is not published yet, so a plain store can update the slot. */
    enum { CACHED_DISTANCE_BYTES = 16 << 10 };
    struct gc_slots slots =
        gc_header_is_array(header) ? (struct gc_slots){0} : gc_object_slots(copy, header);
    for (gc_word *slot = slots.first; slot < slots.first + slots.count; slot++) {
        gc_ref target = gc_word_ref(*slot);
        if (gc_address(object) - gc_address(target) < CACHED_DISTANCE_BYTES &&
            gc_header_is_forwarded(gc_header_of(target)))
            *slot = gc_header_of(target);
    }
    return copy;
}

/* Never waits: if there is no space for a copy, it pins the object instead. */
GC_INLINE gc_ref evacuate_object(struct shenandoah *shenandoah, void *buffer, gc_ref object)
{
    GC_ASSERT_SLOW(shenandoah_has_collection_set &&
                   gc_get_object_traits(object) & GC_IN_COLLECTION_SET);
    GC_ASSERT_SLOW(gc_is_marked(&shenandoah->satb.marker.marks, object));
    gc_header header = gc_header_of(object);
    if (header >= GC_HEADER_PINNED)
        return gc_get_evacuated_ref(object, header);
    size_t object_bytes = gc_object_bytes(object, header);
    struct gc_regions *regions = &shenandoah->regions;
    bool has_space =
        gc_move_has_space(buffer, object_bytes) ||
        gc_move_refill_buffer(buffer,
                              (struct gc_move_target){regions, &shenandoah->copy_region,
                                                      open_copy_region, shenandoah},
                              object_bytes);
    if (!has_space)
        shenandoah_get_region_data(shenandoah,
                                   gc_regions_find_by_address(regions, gc_address(object)))
            ->has_pinned_objects = true;
    gc_header new_header =
        has_space ? gc_compress(copy_speculatively(buffer, object, header, object_bytes))
                  : header | GC_HEADER_PINNED;
    /* Release: pairs with the acquire in gc_header_of(), and with that of a failed exchange here,
     * so that a thread which sees the forwarding address sees the whole copy. */
    if (!__atomic_compare_exchange_n(gc_header_at(object), &header, new_header, false,
                                     __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return gc_get_evacuated_ref(object, header);
    if (has_space)
        gc_move_commit_copy(buffer, object_bytes);
    return gc_get_evacuated_ref(object, new_header);
}

gc_ref shenandoah_evacuate_object(struct shenandoah *shenandoah, struct gc_move_buffer *buffer,
                                  gc_ref object)
{
    return evacuate_object(shenandoah, buffer, object);
}

/* If the exchange fails, another thread has healed the slot or stored a newer reference. Release:
 * pairs with the load in gc_slot_word(), so that a reader of `new_ref` sees the copy. */
GC_INLINE void heal_slot(gc_slot slot, gc_ref old_ref, gc_ref new_ref)
{
    gc_word expected = (gc_word)old_ref.bits;
    __atomic_compare_exchange_n(slot.address, &expected, (gc_word)new_ref.bits, false,
                                __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

gc_ref shenandoah_load_ref_slow(gc_mutator *mutator, gc_slot slot, gc_ref object)
{
    gc_ref new_ref = shenandoah_evacuate_object(gc_mutator_get_thread(mutator)->heap->collector,
                                                &mutator->state.copy_buffer, object);
    heal_slot(slot, object, new_ref);
    return new_ref;
}

/* Returns the address at which the object's header can be read. */
typedef gc_ref object_action(struct shenandoah *shenandoah, void *data, gc_ref object);

/* Returns the live bytes of `region`. */
GC_INLINE size_t visit_marked_objects(struct shenandoah *shenandoah, struct gc_region *region,
                                      object_action *action, void *data)
{
    GC_ASSERT(gc_region_get_traits(region) & GC_IN_SNAPSHOT);
    struct gc_span remaining = gc_bump_used(&region->space);
    while ((remaining.start = gc_marks_find_bit(&shenandoah->satb.marker.marks, remaining, true)) <
           remaining.end) {
        __builtin_prefetch((void *)(remaining.start + 1024));
        gc_ref object = action(shenandoah, data, gc_ref_at(remaining.start));
        remaining.start += gc_object_bytes(object, gc_header_of(object));
    }
    return region->live_bytes;
}

size_t shenandoah_evacuate_region(struct shenandoah *shenandoah, unsigned worker,
                                  struct gc_region *region)
{
    GC_ASSERT(gc_region_get_traits(region) & GC_IN_COLLECTION_SET);
    GC_ASSERT(region->kind != GC_REGION_HUMONGOUS);
    /* A local copy, because the buffers of all workers share a cache line. */
    struct gc_move_buffer buffer = shenandoah->buffers[worker];
    size_t live_bytes = visit_marked_objects(shenandoah, region, evacuate_object, &buffer);
    shenandoah->buffers[worker] = buffer;
    return live_bytes;
}

/* ---- Updating references ---- */

GC_INLINE gc_ref update_object(struct shenandoah *shenandoah, void *data, gc_ref object)
{
    enum { PREFETCH_DISTANCE = 16 };
    (void)shenandoah, (void)data;
    gc_header header = gc_header_of(object);
    if (gc_header_is_forwarded(header)) /* in a region that also has pinned objects */
        return gc_expand(header);
    struct gc_slots slots = gc_object_slots(object, header);
    for (size_t i = 0; i < slots.count; i++) {
        if (i + PREFETCH_DISTANCE < slots.count) {
            gc_ref later_target = gc_slot_read((gc_slot){slots.first + i + PREFETCH_DISTANCE});
            __builtin_prefetch(gc_header_at(
                gc_get_object_traits(later_target) & GC_IN_COLLECTION_SET ? later_target : object));
        }
        gc_slot slot = {slots.first + i};
        gc_ref target = gc_slot_read(slot);
        if (gc_get_object_traits(target) & GC_IN_COLLECTION_SET) {
            GC_ASSERT_SLOW(gc_header_of(target) >= GC_HEADER_PINNED);
            heal_slot(slot, target, gc_get_evacuated_ref(target, gc_header_of(target)));
        }
    }
    return object;
}

/* A region outside the snapshot has no marks; all its objects are treated as live. */
size_t shenandoah_update_region(struct shenandoah *shenandoah, unsigned worker,
                                struct gc_region *region)
{
    (void)worker;
    if (gc_region_get_traits(region) & GC_IN_SNAPSHOT)
        return visit_marked_objects(shenandoah, region, update_object, NULL);
    uintptr_t top = shenandoah_get_region_data(shenandoah, region)->update_top;
    GC_ASSERT(top <= region->space.top);
    for (uintptr_t cursor = region->space.start; cursor < top;) {
        __builtin_prefetch((void *)(cursor + 1024));
        gc_ref object = update_object(shenandoah, NULL, gc_ref_at(cursor));
        cursor += gc_object_bytes(object, gc_header_of(object));
    }
    return top - region->space.start;
}

/* ---- Evacuation failure ---- */

GC_INLINE gc_ref unpin_object(struct shenandoah *shenandoah, void *data, gc_ref object)
{
    (void)shenandoah, (void)data;
    gc_header header = gc_header_of(object);
    GC_ASSERT_SLOW(header >= GC_HEADER_PINNED);
    if (!gc_header_is_forwarded(header))
        *gc_header_at(object) = header & ~(gc_header)GC_HEADER_PINNED;
    return gc_get_evacuated_ref(object, header);
}

void shenandoah_unpin_region(struct shenandoah *shenandoah, struct gc_region *region)
{
    GC_ASSERT(gc_is_pause_leader());
    visit_marked_objects(shenandoah, region, unpin_object, NULL);
    shenandoah_get_region_data(shenandoah, region)->has_pinned_objects = false;
    gc_count(shenandoah->heap, "evacuation_failures", 1);
}
