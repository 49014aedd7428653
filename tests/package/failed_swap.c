/* Compiled to assembly by test_aarch64.sh, which expects a fence on the path of a failed swap. */
#include <gclab/heap.h>

bool swap_slot(gc_mutator *mutator, gc_slot slot, gc_ref expected, gc_ref desired);

bool swap_slot(gc_mutator *mutator, gc_slot slot, gc_ref expected, gc_ref desired)
{
    return gc_compare_and_swap(mutator, slot, expected, desired);
}
