/* The slow paths of the barriers. None of them reaches a safepoint. */
#include "forwarding.h"
#include "zgc.h"

struct zgc_colours zgc_colours;
struct zgc *zgc_instance;

/* Returns the current address of the object in `word`, relocating it first if necessary. */
GC_INLINE gc_ref remap_word(gc_mutator *mutator, gc_word word)
{
    gc_ref object = gc_word_ref(word);
    struct zgc_forwarding *forwarding = zgc_find_forwarding(zgc_instance, word);
    if (!forwarding)
        return object;
    gc_ref forwardee = zgc_forwarding_get_forwardee(forwarding, object);
    if (GC_LIKELY(!gc_is_null(forwardee)))
        return forwardee;
    if (!mutator)
        gc_fatal("marking reached the object at %p, which has no entry in the forwarding table of "
                 "its relocated page",
                 (void *)gc_address(object));
    return zgc_relocate_for_mutator(zgc_instance, mutator, forwarding, object);
}

/* Both stores have release order, which pairs with the load in gc_slot_word(). */
gc_ref zgc_load_ref_slow(gc_mutator *mutator, gc_slot slot, gc_word word)
{
    GC_ASSERT_SLOW(word & zgc_colours.load_bad);
    /* If the page was not relocated, only the colour half of the slot changes. The healed colour is
     * also valid for a reference that another thread has just stored, so a plain store suffices. */
    if (!zgc_find_forwarding(zgc_instance, word)) {
        gc_ref object = gc_word_ref(word);
        typedef uint32_t __attribute__((may_alias)) half_word;
        half_word *colour = (half_word *)slot.address + (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
        __atomic_store_n(colour, (uint32_t)(zgc_encode_healed(object) >> 32), __ATOMIC_RELEASE);
        return object;
    }
    /* If the exchange fails, another thread has healed the slot or stored a newer reference. */
    gc_ref object = remap_word(mutator, word);
    __atomic_compare_exchange_n(slot.address, &word, zgc_encode_healed(object), false,
                                __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    return object;
}

static void log_for_marking(gc_mutator *mutator, gc_ref object)
{
    enum zgc_generation generation = zgc_get_generation(object);
    if (!gc_is_null(object) && zgc_instance->generations[generation].is_marking)
        gc_satb_log_object(&mutator->state.logs[generation], object);
}

/* An old slot is remembered whatever value is stored, because later stores in this epoch take the
 * fast path. The next young marking drops the slot if it does not refer to a young object. */
void zgc_record_store_slow(gc_mutator *mutator, gc_slot slot, gc_word word)
{
    struct zgc *zgc = zgc_instance;
    if ((zgc->generations[ZGC_YOUNG].is_marking || zgc->generations[ZGC_OLD].is_marking) &&
        !GC_FAULT("no-satb-barrier"))
        log_for_marking(mutator, remap_word(mutator, word));
    if (!(gc_get_slot_traits(slot) & ZGC_IN_YOUNG) && !GC_FAULT("no-remembered-slot"))
        zgc_remembered_set_add(&zgc->remembered_set, slot);
}

/* The flags are read before the slot: once a flag is false again, the slots of its generation's
 * dead referents have been cleared. */
gc_ref zgc_load_weak_ref(gc_mutator *mutator, gc_slot slot)
{
    const struct zgc_generation_state *generations = zgc_instance->generations;
    bool is_clearing[] = {generations[ZGC_YOUNG].is_clearing_weak_refs,
                          generations[ZGC_OLD].is_clearing_weak_refs};
    gc_ref referent = zgc_load_ref(mutator, slot);
    enum zgc_generation generation = zgc_get_generation(referent);
    if (is_clearing[generation] && gc_satb_is_dead(&generations[generation].satb, referent))
        return GC_NULL;
    if (!GC_FAULT("no-weak-barrier"))
        log_for_marking(mutator, referent);
    return referent;
}
