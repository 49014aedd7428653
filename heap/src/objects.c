/* The operations on objects that are too long to inline. */
#include <gclab/collector.h>

static void check_range(gc_ref array, size_t index, size_t count)
{
    if (!gc_header_is(gc_header_of(array), GC_REFS))
        gc_fatal("gc_array_copy: not an array of references");
    if (index > gc_length(array) || count > gc_length(array) - index)
        gc_fatal("gc_array_copy: %zu elements from index %zu of an array of %zu", count, index,
                 gc_length(array));
}

void gc_array_copy(gc_mutator *mutator, gc_ref from, size_t from_index, gc_ref to, size_t to_index,
                   size_t count)
{
    check_range(from, from_index, count);
    check_range(to, to_index, count);
    gc_word *source = gc_element(from, from_index).address;
    gc_word *target = gc_element(to, to_index).address;
    bool backwards =
        gc_same(from, to) && to_index > from_index && !GC_FAULT("copy-always-forwards");
    ptrdiff_t step = backwards ? -1 : 1;
    for (ptrdiff_t i = backwards ? (ptrdiff_t)count - 1 : 0; count; count--, i += step)
        (GC_FAULT("copy-without-barrier") ? gc_init : gc_store)(
            mutator, (gc_slot){target + i}, gc_load(mutator, (gc_slot){source + i}));
}

/* Iterative, with the shadow stack as its work list, so that no tree overflows the C stack. An
 * entry is a pair: an object, and the index of its next slot to visit. */
void gc_release_tree_slow(gc_mutator *mutator, gc_ref object)
{
    gc_ref *const bottom = mutator->roots_top;
    gc_ref *top = bottom;
    for (size_t next_index = 0;;) {
        if (!gc_is_null(object)) {
            gc_header header = gc_header_of(object);
            GC_ASSERT_SLOW(!gc_header_is_forwarded(header) && !gc_header_is(header, GC_FILLER));
            struct gc_slots slots = gc_object_slots(object, header);
            gc_ref child = GC_NULL;
            if (next_index < slots.count && !gc_header_is(header, GC_WEAK))
                child = gc_slot_read((gc_slot){slots.first + next_index});
            if (++next_index < slots.count) {
                if (gc_is_null(child))
                    continue;
                *top++ = object;
                *top++ = (gc_ref){next_index};
            } else {
                gc_release(mutator, object);
            }
            object = child;
            next_index = 0;
        } else if (top > bottom) {
            next_index = (--top)->bits;
            object = *--top;
        } else {
            return;
        }
    }
}
