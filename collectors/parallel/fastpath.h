/* Parallel's inline paths: plain loads, and a card mark after a store from old to young. */
#ifndef GCLAB_PARALLEL_FASTPATH_H
#define GCLAB_PARALLEL_FASTPATH_H

#include <parts/generation_barrier.h>

#define GC_CAPABILITIES (GC_RECLAIMS | GC_TRACES | GC_MOVES)
#define GC_AFTER_STORE(mutator, slot, value) gc_remember_old_to_young(slot, value)

#endif
