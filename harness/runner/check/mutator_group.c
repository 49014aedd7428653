#include "runner/check/mutator_group.h"

#include <gclab/runtime/memory.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static int64_t wait_timeout_s = DEFAULT_WAIT_TIMEOUT_S;

void mutator_group_set_timeout(int64_t timeout_s)
{
    wait_timeout_s = timeout_s;
}

struct mutator_group {
    thread_body *body;
    void *data;
    unsigned thread_count;

    /* A barrier with a timeout, which pthread_barrier_t lacks. */
    pthread_mutex_t lock;
    pthread_cond_t generation_changed;
    unsigned arrived_count, generation;
};

struct group_member {
    struct check_thread thread;
    pthread_t handle;
} GC_CACHE_ALIGNED;

static struct timespec compute_deadline(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += wait_timeout_s;
    return deadline;
}

static void *run_thread(void *data)
{
    struct check_thread *thread = data;
    thread->mutator = gc_attach(thread->heap);
    thread->group->body(thread, thread->group->data);
    gc_detach(thread->mutator);
    return NULL;
}

void mutator_group_run(struct check_run *run, uint64_t heap_bytes, unsigned thread_count,
                       thread_body *body, void *data)
{
    gc_heap *heap = check_create_heap(run, heap_bytes);
    struct mutator_group group = {.body = body,
                                  .data = data,
                                  .thread_count = thread_count,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .generation_changed = PTHREAD_COND_INITIALIZER};
    struct group_member *members = gc_native_new(thread_count, sizeof *members);
    for (unsigned i = 0; i < thread_count; i++) {
        members[i].thread = (struct check_thread){
            .group = &group, .heap = heap, .index = i, .rng = {rng_draw_u64(&run->rng)}};
        int error_code = pthread_create(&members[i].handle, NULL, run_thread, &members[i].thread);
        EXPECT(!error_code, "cannot start thread %u of the check: %s", i, strerror(error_code));
    }
    struct timespec deadline = compute_deadline();
    for (unsigned i = 0; i < thread_count; i++)
        EXPECT(pthread_timedjoin_np(members[i].handle, NULL, &deadline) == 0,
               "timed out after %d s waiting for thread %u of the check to exit",
               (int)wait_timeout_s, i);
    free(members);
    pthread_cond_destroy(&group.generation_changed);
    pthread_mutex_destroy(&group.lock);
    gc_heap_destroy(heap);
}

void thread_wait_at_barrier(struct check_thread *thread)
{
    struct mutator_group *group = thread->group;
    struct timespec deadline = compute_deadline();
    gc_blocking_begin(thread->mutator);
    pthread_mutex_lock(&group->lock);
    unsigned generation = group->generation;
    if (++group->arrived_count == group->thread_count) {
        group->arrived_count = 0;
        group->generation++;
        pthread_cond_broadcast(&group->generation_changed);
    }
    while (group->generation == generation)
        EXPECT(pthread_cond_timedwait(&group->generation_changed, &group->lock, &deadline) == 0,
               "timed out after %d s waiting at a barrier that %u of %u threads have reached",
               (int)wait_timeout_s, group->arrived_count, group->thread_count);
    pthread_mutex_unlock(&group->lock);
    gc_blocking_end(thread->mutator);
}

gc_ref thread_record_allocation(struct check_thread *thread, gc_ref allocated)
{
    EXPECT(!gc_is_null(allocated), "out of memory, though most of the heap is not live");
    thread->allocated_bytes += gc_object_bytes(allocated, gc_header_of(allocated));
    return allocated;
}

gc_global thread_create_global(struct check_thread *thread)
{
    gc_global global;
    EXPECT(gc_global_new(thread->mutator, &global), "out of memory for a global root");
    return global;
}

void thread_allocate_garbage(struct check_thread *thread, size_t bytes)
{
    for (uint64_t end = thread->allocated_bytes + bytes; thread->allocated_bytes < end;) {
        /* All-ones is neither a valid header nor a valid reference, so a stale reference to this
         * object is detected. */
        gc_ref garbage =
            gc_new_bytes(thread->mutator, rng_draw_below(&thread->rng, 512), UINT8_MAX);
        gc_release(thread->mutator, thread_record_allocation(thread, garbage));
    }
}

bool has_uniform_bytes(gc_ref array, size_t from, size_t to, uint8_t value)
{
    const uint8_t *first = (const uint8_t *)gc_bytes(array) + from;
    return from == to || (*first == value && memcmp(first, first + 1, to - from - 1) == 0);
}
