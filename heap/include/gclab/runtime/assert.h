/* Assertions on the invariants of the runtime and the collectors, in two tiers. Any thread.
 *
 *   GC_ASSERT       on at GC_ASSERT_LEVEL >= 1: constant-time checks outside per-object paths.
 *   GC_ASSERT_SLOW  on at GC_ASSERT_LEVEL >= 2: per-object or per-slot checks, and checks that
 *                   traverse a whole structure.
 *
 * A disabled assertion compiles its condition but does not evaluate it, so a condition must have no
 * side effect. Files compiled at different levels may be linked together: no structure layout and
 * no exported function may depend on the level. gclab/heap.h contains no assertion, so the inline
 * fast paths of a program are the same at every level. */
#ifndef GCLAB_RUNTIME_ASSERT_H
#define GCLAB_RUNTIME_ASSERT_H

#include <gclab/heap.h>

#ifndef GC_ASSERT_LEVEL
#ifdef NDEBUG
#define GC_ASSERT_LEVEL 0
#else
#define GC_ASSERT_LEVEL 1
#endif
#endif

#define GC_ASSERT_AT_LEVEL(level, condition, text)                                         \
    (GC_ASSERT_LEVEL >= (level) && GC_UNLIKELY(!(condition))                               \
         ? gc_fatal("%s:%d: %s: assertion failed: %s", __FILE__, __LINE__, __func__, text) \
         : (void)0)

#define GC_ASSERT(condition) GC_ASSERT_AT_LEVEL(1, condition, #condition)
#define GC_ASSERT_SLOW(condition) GC_ASSERT_AT_LEVEL(2, condition, #condition)

#endif
