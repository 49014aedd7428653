/* Threads and safepoints. A thread is either *running*, and may touch the heap, or *safe*. A pause
 * starts once no thread is running. Mutators run from gc_attach() on; a collector's background
 * thread runs between gc_world_enter() and gc_world_leave(), and calls gc_world_yield() often. */
#ifndef GCLAB_RUNTIME_WORLD_H
#define GCLAB_RUNTIME_WORLD_H

#include <gclab/runtime/memory.h>
#include <gclab/runtime/sync.h>

/* The runtime's private state of a mutator. */
struct gc_thread {
    gc_mutator mutator;
    gc_heap *heap;
    struct gc_thread *next;
    gc_ref *roots;
    uintptr_t buffer_start, buffer_end; /* in the units of the cursor */
    uint64_t retired_bytes;             /* allocated outside the current buffer */
    uint64_t stressed_allocations;
    bool is_safe; /* written only by the thread itself, under gc_world.lock */
    _Atomic bool has_pending_handshake;
    bool is_exiting; /* its exit destructor has run once; accessed only by the thread itself */
};

GC_INLINE struct gc_thread *gc_mutator_get_thread(gc_mutator *mutator)
{
    return (struct gc_thread *)mutator;
}

typedef void gc_mutator_action(void *data, gc_mutator *mutator);

struct gc_world {
    pthread_mutex_t lock;
    struct gc_thread *threads;
    _Atomic unsigned thread_count;
    _Atomic bool stopping;    /* from the request for a pause until its end */
    struct gc_signal running; /* threads that a pause must wait for */
    struct gc_signal resumes; /* incremented at the end of each pause */
    unsigned parked_count;    /* threads that wait for `resumes` to change */

    pthread_mutex_t handshake_lock;
    gc_mutator_action *handshake;
    void *handshake_data;
    struct gc_signal pending_handshakes;
};

void gc_world_enter(gc_heap *heap);
void gc_world_leave(gc_heap *heap);

/* For assertions: whether a pause is in progress and no thread is running. */
bool gc_world_is_stopped(const gc_heap *heap);

/* For assertions: whether `thread` belongs to the calling thread. */
bool gc_thread_is_current(const struct gc_thread *thread);

/* Blocks for the duration of a requested pause. Returns true if there was one. */
bool gc_world_yield(gc_heap *heap);

/* From a running thread. False if another thread's pause came first, and has now ended. A
 * collector calls gc_try_pause() instead, which also records the pause, and which the parts
 * require. */
bool gc_world_try_stop(gc_heap *heap);

/* Returns the time at which the threads were released. */
uint64_t gc_world_resume(gc_heap *heap);

/* In a pause. */
void gc_visit_mutators(gc_heap *heap, gc_mutator_action *action, void *data);

/* From a running background thread. Runs the action once for each mutator, at that mutator's next
 * safepoint, while the others keep running. Actions run one at a time and must not wait for
 * anything. */
void gc_run_handshake(gc_heap *heap, gc_mutator_action *action, void *data);

/* The cursor and limit of a thread that has no buffer. Zero would mean an interrupt. */
enum { GC_NO_BUFFER = 1 };

/* Publishes the thread's buffer as its limit, unless it has been interrupted. */
void gc_thread_publish_limit(struct gc_thread *thread);

#endif
