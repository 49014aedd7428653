/* The mutator threads of a check, which all run the same function on one heap. Each thread uses
 * only its own `struct check_thread`. */
#ifndef GCLAB_CHECK_MUTATOR_GROUP_H
#define GCLAB_CHECK_MUTATOR_GROUP_H

#include "runner/check/check.h"

struct mutator_group;

struct check_thread {
    struct mutator_group *group;
    gc_heap *heap;
    gc_mutator *mutator; /* the body may detach, if it attaches again */
    unsigned index;      /* from 0 */
    struct rng rng;
    uint64_t allocated_bytes; /* counted by thread_record_allocation() */
};

typedef void thread_body(struct check_thread *thread, void *data);

/* Creates a heap, runs `body` on `thread_count` attached threads, and destroys the heap. */
void mutator_group_run(struct check_run *run, uint64_t heap_bytes, unsigned thread_count,
                       thread_body *body, void *data);

/* Safepoint. Waits in a blocking region until every thread of the group has called it. */
void thread_wait_at_barrier(struct check_thread *thread);

/* Wraps every allocation that must succeed. Returns `allocated`. */
gc_ref thread_record_allocation(struct check_thread *thread, gc_ref allocated);

/* Safepoint. Returns a new global root, which holds null. */
gc_global thread_create_global(struct check_thread *thread);

/* Safepoint. Allocates about `bytes` of small, unreachable objects. */
void thread_allocate_garbage(struct check_thread *thread, size_t bytes);

/* Whether the bytes of `array` at indices [`from`, `to`) all equal `value`. */
bool has_uniform_bytes(gc_ref array, size_t from, size_t to, uint8_t value);

/* A barrier or a join that takes longer fails the check. Set it before any group starts. */
enum { DEFAULT_WAIT_TIMEOUT_S = 600 };
void mutator_group_set_timeout(int64_t timeout_s);

#endif
