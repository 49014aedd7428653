/* The state of a mutator that inline code reads. A collector's fastpath.h includes this file after
 * its encodings and before its barriers. Only the owning thread uses a mutator, outside pauses. */
#ifndef GCLAB_MUTATOR_H
#define GCLAB_MUTATOR_H

#include <gclab/object.h>

/* What a collector can do; fastpath.h defines GC_CAPABILITIES from these. */
enum gc_capability {
    GC_RECLAIMS = 1, /* memory is used again, by collection or by gc_release() */
    GC_TRACES = 2,   /* garbage is found by reachability, and weak references are cleared */
    GC_MOVES = 4,
};

typedef struct gc_heap gc_heap;

/* Not uintptr_t, so that the compiler knows that no store to a root or a field changes one. */
typedef unsigned long long gc_cursor;

typedef struct gc_mutator {
    /* The allocation buffer, in the units of gc_ref.bits. Any thread may zero the limit to
     * interrupt this one, so that the bounds check of an allocation is also its poll. */
    gc_cursor cursor;
    uintptr_t limit;
    gc_ref *roots_top; /* the shadow stack */
#ifdef GC_THREAD_STATE
    GC_THREAD_STATE state; /* the collector's own; zero when the thread attaches */
#endif
} gc_mutator;

GC_INLINE uintptr_t gc_mutator_limit(const gc_mutator *mutator)
{
    return GC_READ_ONCE(&mutator->limit, __ATOMIC_RELAXED);
}

/* The slow paths under gclab/heap.h. */
GC_COLD gc_ref gc_allocate_slow(gc_mutator *mutator, size_t bytes);
GC_COLD void gc_poll_slow(gc_mutator *mutator);
void gc_release_tree_slow(gc_mutator *mutator, gc_ref object);
_Noreturn void gc_fatal(const char *format, ...) __attribute__((cold, format(printf, 1, 2)));

#endif
