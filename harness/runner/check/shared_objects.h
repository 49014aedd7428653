/* Objects that all threads of an episode race on. No model can know the order of their steps, so
 * each kind of object has an invariant that holds in every interleaving:
 *
 *   tokens      move between slots by compare-and-swap, and none is lost or duplicated. Any thread
 *               increments a token's integer field, and no increment is lost.
 *   versions    replace each other in a slot by compare-and-swap, and count the swaps exactly.
 *   racy array  takes plain stores, overlapping copies and weak references, and holds only fully
 *               initialised, self-consistent records. */
#ifndef GCLAB_CHECK_SHARED_OBJECTS_H
#define GCLAB_CHECK_SHARED_OBJECTS_H

#include "runner/check/mutator_group.h"

#include <stdatomic.h>

enum { TOKEN_COUNT = 128, VERSION_COUNT = 32, GLOBAL_VERSION_COUNT = 4 };

struct shared_objects {
    gc_global tokens, versions, racy_array; /* arrays */
    gc_global global_versions[GLOBAL_VERSION_COUNT];
    /* The expected values. Updated with relaxed order and no partner, so that counting does not
     * synchronize the threads. */
    _Atomic uint64_t increment_counts[TOKEN_COUNT], swap_counts[VERSION_COUNT];
};

/* One thread's state for accessing the shared objects. */
struct shared_accessor {
    struct shared_objects *shared;
    struct check_thread *thread;
    uint64_t latest_versions[VERSION_COUNT];
    gc_ref *allocations; /* what it must release, if the collector does not trace */
    size_t allocation_count, allocation_capacity;
};

/* Safepoints. On one thread, while the others wait. */
void shared_create_roots(struct shared_accessor *accessor);
void shared_create_objects(struct shared_accessor *accessor);
void shared_verify_and_clear(struct shared_accessor *accessor);

/* Safepoint. One random step, on any thread. */
void shared_run_step(struct shared_accessor *accessor);

/* On every thread, after shared_verify_and_clear(). */
void shared_release_allocations(struct shared_accessor *accessor);

#endif
