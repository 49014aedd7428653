/* The heap interface: all that a workload or a language runtime needs, the same on every collector.
 * The collector is chosen by the library that the program is compiled against. A process has one
 * heap at a time, and any number of threads, each with its own mutator.
 *
 * The one rule: a gc_ref, and every slot or pointer made from it, becomes invalid at the thread's
 * next safepoint. Only the functions marked "Safepoint" reach one. Keep a reference across such a
 * call in a root, and note that C evaluates a call's arguments in any order. docs/interface.md has
 * the rules with examples. Objects, their fields and their types are in gclab/object.h. */
#ifndef GCLAB_HEAP_H
#define GCLAB_HEAP_H

#include "fastpath.h"

#include <gclab/events.h>
#include <gclab/mutator.h>
#include <pthread.h>
#include <string.h>

/* ---- The heap ---- */

struct gc_options {
    uint64_t heap_bytes;      /* -Xms and -Xmx at once, unless the flags set them; 0: defaults */
    const char *const *flags; /* in HotSpot's syntax, NULL-terminated; may be NULL */
    const char *log_path;     /* a log in HotSpot's unified format; may be NULL */
    gc_listener *listener;    /* may be NULL */
    void *listener_data;
};

struct gc_error {
    char message[1024];
};

/* Returns NULL, with the cause in `error`. Collector threads inherit the caller's CPU set. */
gc_heap *gc_heap_create(const struct gc_options *options, struct gc_error *error);

/* Every thread must have detached. */
void gc_heap_destroy(gc_heap *heap);

/* Empties the heap of a collector that does not reclaim, which is much cheaper than touching a new
 * one. Every thread must have detached, and all global roots are freed. */
void gc_heap_reset(gc_heap *heap);

/* From any thread that is not in a listener. */
void gc_heap_stats(gc_heap *heap, struct gc_stats *stats);

/* Such as "g1". */
const char *gc_collector_name(void);

/* ---- Threads ---- */

/* Makes the calling thread a mutator. From then on pauses wait for it, so it must allocate or poll
 * often, and wait for other threads or for input only inside a blocking region. A thread that
 * exits while attached is detached. */
gc_mutator *gc_attach(gc_heap *heap);
void gc_detach(gc_mutator *mutator);

/* Safepoint. Between the two calls the thread touches neither the heap nor its roots. */
void gc_blocking_begin(gc_mutator *mutator);
void gc_blocking_end(gc_mutator *mutator);

/* Safepoint. pthread_mutex_lock(), for a lock whose holder may reach a safepoint. */
void gc_mutex_lock(gc_mutator *mutator, pthread_mutex_t *mutex);

/* Safepoint. For a long loop that does not allocate. */
GC_INLINE void gc_poll(gc_mutator *mutator)
{
    if (GC_UNLIKELY(gc_mutator_limit(mutator) == 0))
        gc_poll_slow(mutator);
}

/* Safepoint. System.gc(): when it returns, what was unreachable at the call is reclaimed. */
void gc_collect(gc_mutator *mutator);

/* Safepoint. Checks the whole heap in a pause. If it is corrupt, prints where and aborts. */
void gc_verify(gc_mutator *mutator);

/* Exactly what this thread has allocated, headers included. */
uint64_t gc_allocated_bytes(const gc_mutator *mutator);

/* ---- Scoped roots ---- */

/* A handle on the thread's shadow stack, which holds GC_MAX_ROOTS of them. Like a C stack, it
 * ends in a guard page. */
typedef struct {
    gc_ref *cell;
} gc_root;

enum { GC_MAX_ROOTS = 1 << 24 };

GC_INLINE gc_root gc_root_push(gc_mutator *mutator, gc_ref ref)
{
    gc_root root = {mutator->roots_top++};
    *root.cell = ref;
    return root;
}

GC_INLINE gc_ref gc_root_get(gc_root root)
{
    return *root.cell;
}

GC_INLINE void gc_root_set(gc_root root, gc_ref ref)
{
    *root.cell = ref;
}

/* Ends the scope of this root and of all pushed after it. Returns what it held. */
GC_INLINE gc_ref gc_root_pop(gc_mutator *mutator, gc_root root)
{
    mutator->roots_top = root.cell;
    return *root.cell;
}

/* Safepoint. gc_poll() for a walk that holds one reference: it is rooted only if the thread stops.
 */
GC_INLINE gc_ref gc_poll_with(gc_mutator *mutator, gc_ref ref)
{
    if (GC_LIKELY(gc_mutator_limit(mutator) != 0))
        return ref;
    gc_root root = gc_root_push(mutator, ref);
    gc_poll_slow(mutator);
    return gc_root_pop(mutator, root);
}

/* ---- Global roots ---- */

typedef struct {
    uint32_t index;
} gc_global;

enum { GC_MAX_GLOBALS = 1 << 24 };

/* Safepoint. A root for all threads, at first null. False if out of memory. */
bool gc_global_new(gc_mutator *mutator, gc_global *global);
void gc_global_free(gc_mutator *mutator, gc_global global);

/* For gc_load(), gc_store() and gc_compare_and_swap(); valid until the next safepoint. */
gc_slot gc_global_slot(gc_mutator *mutator, gc_global global);

/* ---- Reading and writing references ----
 * These compose the barriers that fastpath.h names; see docs/architecture.md. */

GC_INLINE gc_ref gc_load(gc_mutator *mutator, gc_slot slot)
{
#ifdef GC_LOAD
    return GC_LOAD(mutator, slot);
#else
    (void)mutator;
    return gc_slot_read(slot);
#endif
}

#ifndef GC_ENCODE
#define GC_ENCODE(mutator, ref) ((void)(mutator), (gc_word)(ref).bits)
#endif
#ifndef GC_BEFORE_STORE
#define GC_BEFORE_STORE(mutator, slot) ((void)0)
#endif
#ifndef GC_AFTER_STORE
#define GC_AFTER_STORE(mutator, slot, value) ((void)0)
#endif
#ifndef GC_LOAD_WEAK
#define GC_LOAD_WEAK gc_load
#endif

/* Release: a thread that loads the reference sees the object's fields (pairs with gc_slot_word()).
 * On x86-64 a compiler barrier suffices. One that only declares a read of the heap lets the
 * compiler keep the allocation cursor in a register across the store. That is not enough for memory
 * from malloc(), whose blocks the compiler knows not to alias. */
GC_INLINE void gc_slot_publish(gc_slot slot, gc_word word)
{
#if defined(__x86_64__) && !defined(__clang__) && !defined(GC_PLACE) && !GC_SANITIZE_THREAD
    __asm__ volatile("" : : "m"(*(const char(*)[])slot.address));
    *(volatile gc_word *)slot.address = word;
#else
    __atomic_store_n(slot.address, word, __ATOMIC_RELEASE);
#endif
}

GC_INLINE void gc_store(gc_mutator *mutator, gc_slot slot, gc_ref value)
{
    GC_BEFORE_STORE(mutator, slot);
    gc_slot_publish(slot, GC_ENCODE(mutator, value));
    GC_AFTER_STORE(mutator, slot, value);
}

/* A cheaper gc_store() for the object that this thread allocated last, while there has been no
 * safepoint since and no other thread can reach it. */
GC_INLINE void gc_init(gc_mutator *mutator, gc_slot slot, gc_ref value)
{
    *slot.address = GC_ENCODE(mutator, value);
}

/* Stores `desired` if the slot refers to `expected`, as one sequentially consistent step. */
GC_INLINE bool gc_compare_and_swap(gc_mutator *mutator, gc_slot slot, gc_ref expected,
                                   gc_ref desired)
{
    for (;;) {
        GC_BEFORE_STORE(mutator, slot);
        /* The load heals a slot that refers to an old copy, which would otherwise compare unequal.
         */
        gc_word word = __atomic_load_n(slot.address, __ATOMIC_SEQ_CST);
        if (!gc_same(gc_load(mutator, slot), expected)) {
            /* The plain load in gc_load() decided the result, so later accesses must follow it.
             * x86-64 orders every load that way, and ThreadSanitizer gets an acquire load. */
#if !defined(__x86_64__) && !GC_SANITIZE_THREAD
            __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
            return false;
        }
        if (gc_same(gc_word_ref(word), expected) &&
            __atomic_compare_exchange_n(slot.address, &word, GC_ENCODE(mutator, desired), false,
                                        __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
            if (!GC_FAULT("swap-without-barrier"))
                GC_AFTER_STORE(mutator, slot, desired);
            return true;
        }
    }
}

/* Copies elements between reference arrays, which may overlap. Each element is copied whole. */
void gc_array_copy(gc_mutator *mutator, gc_ref from, size_t from_index, gc_ref to, size_t to_index,
                   size_t count);

/* ---- Allocation ----
 * Each of these is a safepoint, and returns null if out of memory. The heap stays usable then. */

enum { GC_ALLOCATION_PREFETCH_BYTES = 8192 };

/* Hides a value from the optimiser. */
#define GC_OPAQUE(variable) __asm__("" : "+r"(variable))

/* The slow path roots the operands, so that the fast path need not. It also stores the cursor and
 * `roots_top` again, and reloads them, through GC_OPAQUE. Consecutive allocations and roots can
 * then pass both in registers, and store only the last. */
GC_INLINE gc_ref gc_allocate(gc_mutator *mutator, gc_cursor *cursor, size_t bytes,
                             bool has_strong_slots, gc_ref *operands, size_t operand_count)
{
    gc_ref object = {*cursor};
    gc_cursor next = object.bits + (bytes >> GC_REF_SHIFT);
    if (GC_LIKELY(next <= gc_mutator_limit(mutator))) {
        if (gc_is_null(object))
            __builtin_unreachable();
    } else {
        gc_ref *saved = mutator->roots_top;
        for (size_t i = 0; i < operand_count; i++)
            saved[i] = operands[i];
        gc_ref *top = saved + operand_count;
        next = object.bits;
        GC_OPAQUE(top);
        GC_OPAQUE(next);
        mutator->roots_top = top;
        mutator->cursor = next;
        object = gc_allocate_slow(mutator, bytes);
        next = mutator->cursor;
        GC_OPAQUE(next);
        mutator->roots_top = saved;
        for (size_t i = 0; i < operand_count && !GC_FAULT("stale-operand"); i++)
            operands[i] = saved[i];
    }
    *cursor = next;
    if (gc_is_null(object))
        return GC_NULL;
    (void)has_strong_slots;
#ifdef GC_PLACE
    return GC_PLACE(mutator, bytes, has_strong_slots, operands, operand_count);
#else
    /* From the reference, not the address, so that it needs no instruction of its own. */
    gc_ref ahead = {object.bits + (GC_ALLOCATION_PREFETCH_BYTES >> GC_REF_SHIFT)};
    __builtin_prefetch((void *)gc_address(ahead), 1);
    return object;
#endif
}

GC_INLINE gc_ref gc_new_at(gc_mutator *mutator, gc_cursor *cursor, const gc_type *type,
                           gc_ref *refs)
{
    size_t bytes = gc_type_bytes(type);
    if (bytes > (size_t)GC_SHAPE_MAX * GC_GRANULE || type->tag > GC_TAG_MAX)
        gc_fatal("a type has %zu bytes and tag %u; the most are 2040 and 1023", bytes, type->tag);
    gc_ref object = gc_allocate(mutator, cursor, bytes, type->refs, refs, refs ? type->refs : 0);
    if (gc_is_null(object))
        return GC_NULL;
    *gc_header_at(object) = gc_type_header(type);
    for (size_t i = 0; i < type->refs; i++)
        gc_init(mutator, gc_field(object, i), refs ? refs[i] : GC_NULL);
    for (size_t i = 0; i < type->u32s; i++)
        *gc_u32(object, type, i) = 0;
    for (size_t i = 0; i < type->u64s; i++)
        *gc_u64(object, type, i) = 0;
    return object;
}

/* An object with zero integers. Its references are null, or else those in `refs`, which need no
 * root: the array is kept up to date across the safepoint. */
GC_INLINE gc_ref gc_new(gc_mutator *mutator, const gc_type *type, gc_ref *refs)
{
    return gc_new_at(mutator, &mutator->cursor, type, refs);
}

GC_INLINE gc_ref gc_new_array_of(gc_mutator *mutator, enum gc_array_kind kind, size_t length,
                                 gc_ref *operand)
{
    if (length > GC_ARRAY_MAX_LENGTH)
        return GC_NULL;
    size_t bytes = gc_array_bytes(kind, length);
    gc_ref array =
        gc_allocate(mutator, &mutator->cursor, bytes, kind == GC_REFS, operand, operand ? 1 : 0);
    if (!gc_is_null(array))
        gc_array_format(array, kind, length);
    return array;
}

/* An array of null references. */
GC_INLINE gc_ref gc_new_array(gc_mutator *mutator, size_t length)
{
    gc_ref array = gc_new_array_of(mutator, GC_REFS, length, NULL);
    if (!gc_is_null(array)) {
        gc_word null = GC_ENCODE(mutator, GC_NULL);
        for (size_t i = 0; i < length; i++)
            *gc_element(array, i).address = null;
    }
    return array;
}

/* Short runs take a few overlapping stores, which cost less than the call to memset(). */
GC_INLINE void gc_set_granules(char *start, size_t bytes, uint8_t fill)
{
    if (bytes > 128) {
        memset(start, fill, bytes);
    } else if (bytes > 64) {
        memset(start, fill, 64);
        memset(start + bytes - 64, fill, 64);
    } else if (bytes > 32) {
        memset(start, fill, 32);
        memset(start + bytes - 32, fill, 32);
    } else if (bytes >= 16) {
        memset(start, fill, 16);
        memset(start + bytes - 16, fill, 16);
    } else if (bytes) {
        memset(start, fill, GC_GRANULE);
    }
}

/* An array of bytes, each set to `fill`. */
GC_INLINE gc_ref gc_new_bytes(gc_mutator *mutator, size_t length, uint8_t fill)
{
    gc_ref array = gc_new_array_of(mutator, GC_BYTES, length, NULL);
    if (!gc_is_null(array))
        gc_set_granules(gc_bytes(array), gc_align_up(length, GC_GRANULE), fill);
    return array;
}

/* An array with a copy of these bytes, which must lie outside the heap. */
GC_INLINE gc_ref gc_new_bytes_from(gc_mutator *mutator, const void *bytes, size_t length)
{
    gc_ref array = gc_new_bytes(mutator, length, 0);
    if (!gc_is_null(array) && length)
        memcpy(gc_bytes(array), bytes, length);
    return array;
}

/* An object that refers to `referent` without keeping it alive. */
GC_INLINE gc_ref gc_new_weak(gc_mutator *mutator, gc_ref referent)
{
    gc_ref weak = gc_new_array_of(mutator, GC_WEAK, 1, &referent);
    if (gc_is_null(weak))
        return GC_NULL;
    gc_init(mutator, gc_element(weak, 0), referent);
#ifdef GC_WEAKEN
    if (!GC_WEAKEN(mutator, weak))
        return GC_NULL;
#endif
    return weak;
}

/* The referent, or null once a collection has found it unreachable. No safepoint. */
GC_INLINE gc_ref gc_weak_get(gc_mutator *mutator, gc_ref weak)
{
    return GC_LOAD_WEAK(mutator, gc_element(weak, 0));
}

/* The allocation cursor as a local variable, which a loop can keep in a register. Between begin
 * and end, gc_local_new() is the thread's only safepoint. */
typedef struct {
    gc_mutator *mutator;
    gc_cursor cursor;
} gc_local;

GC_INLINE gc_local gc_local_begin(gc_mutator *mutator)
{
    return (gc_local){mutator, mutator->cursor};
}

GC_INLINE gc_ref gc_local_new(gc_local *local, const gc_type *type, gc_ref *refs)
{
    return gc_new_at(local->mutator, &local->cursor, type, refs);
}

GC_INLINE void gc_local_end(const gc_local *local)
{
    local->mutator->cursor = local->cursor;
}

/* ---- Freeing, for malloc-style baselines. Under any other collector these are no-ops. ---- */

/* Frees `object`, which may be null. */
GC_INLINE void gc_release(gc_mutator *mutator, gc_ref object)
{
#ifdef GC_RELEASE
    if (!gc_is_null(object))
        GC_RELEASE(mutator, object);
#else
    (void)mutator, (void)object;
#endif
}

/* Frees `object` and all that is strongly reachable from it, which must form a tree. */
GC_INLINE void gc_release_tree(gc_mutator *mutator, gc_ref object)
{
#ifdef GC_RELEASE
    gc_release_tree_slow(mutator, object);
#else
    (void)mutator, (void)object;
#endif
}

/* Frees the tree that `slot` refers to, and stores `value` in `slot`. */
GC_INLINE void gc_replace_tree(gc_mutator *mutator, gc_slot slot, gc_ref value)
{
#ifdef GC_RELEASE
    gc_release_tree(mutator, gc_load(mutator, slot));
#endif
    gc_store(mutator, slot, value);
}

#endif
