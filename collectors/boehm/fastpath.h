/* Boehm's inline paths: a call to libgc for each object, and no barrier. The allocation buffer
 * supplies no memory here; it only counts bytes, and its refill is the thread's safepoint poll. */
#ifndef GCLAB_BOEHM_FASTPATH_H
#define GCLAB_BOEHM_FASTPATH_H

#define GC_CAPABILITIES (GC_RECLAIMS | GC_TRACES)
#define GC_RAW_REFS 1
#define GC_PLACE boehm_allocate_object
#define GC_WEAKEN boehm_register_weak_ref

#include <gclab/mutator.h>

gc_ref boehm_allocate_object(gc_mutator *mutator, size_t bytes, bool has_strong_slots,
                             const gc_ref *operands, size_t operand_count);
bool boehm_register_weak_ref(gc_mutator *mutator, gc_ref weak);

#endif
