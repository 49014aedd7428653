/* What a collector implements, and the runtime that it is built on. The runtime is compiled
 * separately with each collector's fastpath.h, and finds the collector by the name `gc_collector`.
 */
#ifndef GCLAB_COLLECTOR_H
#define GCLAB_COLLECTOR_H

#include <gclab/guide.h>
#include <gclab/heap.h>
#include <gclab/runtime/assert.h>
#include <gclab/runtime/flags.h>
#include <gclab/runtime/memory.h>
#include <gclab/runtime/record.h>
#include <gclab/runtime/roots.h>
#include <gclab/runtime/stress.h>
#include <gclab/runtime/sync.h>
#include <gclab/runtime/world.h>

/* A request for one object of `min_bytes`, or a buffer of up to `wanted_bytes` that begins with
 * it.
 */
struct gc_request {
    size_t min_bytes;
    size_t wanted_bytes;
};

/* Hooks that the verifier calls in a pause. Each check returns NULL, or a description of the
 * violated invariant. All are optional, and none may modify anything. */
struct gc_invariants {
    /* Returns what gc_load() of `slot` would, if that can differ from the slot's contents. */
    gc_ref (*resolve)(void *self, gc_ref holder, gc_slot slot);
    /* Checks that a reachable object lies in memory that is in use. Called with the object's first
     * granule, and then with its whole extent. */
    const char *(*of_object)(void *self, struct gc_span extent);
    /* Checks one reference in a reachable object against cards, remembered sets and marks. */
    const char *(*of_slot)(void *self, gc_ref holder, gc_slot slot, gc_ref target);
    /* Checks the collector's own data structures. */
    const char *(*of_heap)(void *self);
};

/* `self` is what create() returned. A hook may be NULL where it says "optional". */
struct gc_collector {
    const char *name;                   /* "serial" */
    const char *title;                  /* "Serial", as in the log's first line */
    const char *summary;                /* a line for `gclab list` */
    const struct gc_flag *const *flags; /* beyond those of gclab/runtime/flags.h; NULL-terminated */
    /* With default flags and one mutator, the same work always gives the same counts. */
    bool deterministic;

    /* Optional. Derives defaults and checks the flags against each other. */
    bool (*configure)(struct gc_settings *settings, struct gc_error *error);
    /* The first -Xms bytes of the heap are committed. */
    void *(*create)(gc_heap *heap);
    /* Joins the collector's threads and frees `self`. The runtime unmaps the tables. */
    void (*destroy)(void *self);

    /* Collects or stalls if necessary; an empty span means out of memory. The caller formats the
     * memory before its next safepoint, and stores into it with no barrier. */
    struct gc_span (*allocate)(void *self, gc_mutator *mutator, struct gc_request request);
    /* Optional. Reclaims the unused end of a buffer, which by default becomes a filler. */
    void (*retire)(void *self, gc_mutator *mutator, struct gc_span unused);
    /* Optional. Both run on the thread itself, and never concurrently with a pause or a handshake.
     */
    void (*attach)(void *self, gc_mutator *mutator);
    void (*detach)(void *self, gc_mutator *mutator);
    /* Optional. For gc_collect() and gc_heap_reset(). */
    void (*collect)(void *self, gc_mutator *mutator);
    void (*reset)(void *self);
    /* Optional. For stress mode: starts a collection as a full heap would, of a seeded kind. */
    void (*provoke)(void *self, gc_mutator *mutator);
    /* From any thread at any time. */
    size_t (*used_bytes)(void *self);
    struct gc_invariants invariants;
    const struct gc_guide *guide; /* optional */
};

extern GC_HIDDEN const struct gc_collector gc_collector;

struct gc_heap {
    void *collector;
    struct gc_settings settings;
    struct gc_memory memory;
    struct gc_world world;
    struct gc_globals globals;
    struct gc_record record;
    struct gc_stress stress;
    _Atomic size_t buffer_bytes; /* set by gc_size_buffers() */
};

/* The committed part of the heap. */
GC_INLINE struct gc_span gc_heap_span(const gc_heap *heap)
{
    return (struct gc_span){GC_HEAP_START, GC_HEAP_START + heap->memory.committed_bytes};
}

/* Sizes allocation buffers so that little of a space of `space_bytes` is unused in active buffers
 * when the space is exhausted. */
void gc_size_buffers(gc_heap *heap, size_t space_bytes);

typedef struct gc_span gc_allocator(void *self, struct gc_request request);

/* For gc_collector.allocate. If `try_allocate` fails, `allocate_in_pause` runs in a pause. It
 * collects and then satisfies `request` before other threads can take the freed memory. */
struct gc_span gc_allocate_or_pause(gc_heap *heap, struct gc_request request,
                                    gc_allocator *try_allocate, struct gc_label label,
                                    gc_allocator *allocate_in_pause);

/* Retires the allocation buffer of `mutator`. On its own thread, in a pause or in a handshake. */
void gc_retire_buffer(gc_mutator *mutator);

/* In a pause. Retires the allocation buffer of every mutator. */
void gc_retire_buffers(gc_heap *heap);

/* In a pause. `when` completes "heap verification failed ...". */
void gc_verify_heap(gc_heap *heap, const char *when);

/* Formats `error->message` and returns false. */
bool gc_fail(struct gc_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
