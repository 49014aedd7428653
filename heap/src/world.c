/* The safepoint and handshake protocols, and attaching threads. */
#include <errno.h>
#include <gclab/collector.h>
#include <stdlib.h>
#include <unistd.h>

/* The calling thread, if it is a mutator. */
static _Thread_local struct gc_thread *current_thread;

/* Whether the calling thread, mutator or not, is running. Maintained only for assertions. */
static _Thread_local bool is_running;

static void track_running_state(bool new_is_running)
{
    GC_ASSERT(is_running != new_is_running);
    if (GC_ASSERT_LEVEL >= 1)
        is_running = new_is_running;
}

/* For assertions only: if `mutex` is unlocked, this locks it. */
static inline bool is_locked(pthread_mutex_t *mutex)
{
    return pthread_mutex_trylock(mutex) == EBUSY;
}

bool gc_world_is_stopped(const gc_heap *heap)
{
    /* Relaxed, with no partner: an assertion must add no ordering that could hide a data race. */
    return atomic_load_explicit(&heap->world.stopping, memory_order_relaxed) &&
           atomic_load_explicit(&heap->world.running.value, memory_order_relaxed) == 0;
}

bool gc_thread_is_current(const struct gc_thread *thread)
{
    return thread == current_thread;
}

static void interrupt_thread(struct gc_thread *thread)
{
    __atomic_store_n(&thread->mutator.limit, 0, __ATOMIC_SEQ_CST);
}

/* An interrupting thread sets `stopping` or `has_pending_handshake` and then zeroes the limit; this
 * function writes the limit and then reads both flags. With sequential consistency on both sides,
 * the limit cannot stay nonzero while a flag is set. */
void gc_thread_publish_limit(struct gc_thread *thread)
{
    GC_ASSERT(gc_thread_is_current(thread));
    /* Stress mode counts allocations, so all of them must take the slow path. */
    uintptr_t limit = thread->heap->stress.interval ? GC_NO_BUFFER : thread->buffer_end;
    __atomic_store_n(&thread->mutator.limit, limit, __ATOMIC_SEQ_CST);
    if (thread->heap->world.stopping || thread->has_pending_handshake)
        interrupt_thread(thread);
}

static void run_pending_handshake(struct gc_world *world)
{
    GC_ASSERT(is_locked(&world->lock));
    if (current_thread && current_thread->has_pending_handshake) {
        world->handshake(world->handshake_data, &current_thread->mutator);
        current_thread->has_pending_handshake = false;
        gc_signal_add(&world->pending_handshakes, -1);
    }
}

static void enter_safe_state(struct gc_world *world)
{
    run_pending_handshake(world);
    track_running_state(false);
    if (current_thread)
        current_thread->is_safe = true;
    gc_signal_add(&world->running, -1);
}

/* The end of a pause counts its parked threads as running, so that each of them reaches its next
 * safepoint even if pauses are requested back to back. */
static void enter_running_state(struct gc_world *world)
{
    GC_ASSERT(is_locked(&world->lock));
    track_running_state(true);
    if (world->stopping) {
        uint32_t resumes = world->resumes.value;
        world->parked_count++;
        pthread_mutex_unlock(&world->lock);
        gc_signal_await_change(&world->resumes, resumes);
        pthread_mutex_lock(&world->lock);
    } else {
        gc_signal_add(&world->running, 1);
    }
    if (current_thread)
        current_thread->is_safe = false;
}

void gc_world_enter(gc_heap *heap)
{
    pthread_mutex_lock(&heap->world.lock);
    enter_running_state(&heap->world);
    pthread_mutex_unlock(&heap->world.lock);
}

void gc_world_leave(gc_heap *heap)
{
    pthread_mutex_lock(&heap->world.lock);
    enter_safe_state(&heap->world);
    pthread_mutex_unlock(&heap->world.lock);
}

bool gc_world_yield(gc_heap *heap)
{
    struct gc_world *world = &heap->world;
    if (!world->stopping)
        return false;
    pthread_mutex_lock(&world->lock);
    enter_safe_state(world);
    enter_running_state(world);
    pthread_mutex_unlock(&world->lock);
    return true;
}

bool gc_world_try_stop(gc_heap *heap)
{
    GC_ASSERT(is_running);
    struct gc_world *world = &heap->world;
    pthread_mutex_lock(&world->lock);
    if (atomic_exchange(&world->stopping, true)) {
        pthread_mutex_unlock(&world->lock);
        gc_world_yield(heap);
        return false;
    }
    for (struct gc_thread *thread = world->threads; thread; thread = thread->next)
        interrupt_thread(thread);
    enter_safe_state(world);
    pthread_mutex_unlock(&world->lock);
    gc_stress_yield(heap);
    gc_signal_await_zero(&world->running);
    GC_ASSERT(world->pending_handshakes.value == 0);
    return true;
}

uint64_t gc_world_resume(gc_heap *heap)
{
    GC_ASSERT(gc_world_is_stopped(heap));
    struct gc_world *world = &heap->world;
    pthread_mutex_lock(&world->lock);
    world->stopping = false;
    gc_signal_add(&world->running, (int)world->parked_count);
    world->parked_count = 0;
    enter_running_state(world);
    /* Read before the wake-up, because a woken thread may preempt this one. */
    uint64_t released_ns = gc_now_ns();
    gc_signal_add(&world->resumes, 1);
    pthread_mutex_unlock(&world->lock);
    return released_ns;
}

void gc_visit_mutators(gc_heap *heap, gc_mutator_action *action, void *data)
{
    GC_ASSERT(gc_world_is_stopped(heap));
    for (struct gc_thread *thread = heap->world.threads; thread; thread = thread->next)
        action(data, &thread->mutator);
}

void gc_run_handshake(gc_heap *heap, gc_mutator_action *action, void *data)
{
    /* A mutator would wait for its own acknowledgement. */
    GC_ASSERT(is_running && !current_thread);
    struct gc_world *world = &heap->world;
    pthread_mutex_lock(&world->handshake_lock);
    pthread_mutex_lock(&world->lock);
    GC_ASSERT(world->pending_handshakes.value == 0);
    world->handshake = action;
    world->handshake_data = data;
    for (struct gc_thread *thread = world->threads; thread; thread = thread->next) {
        if (thread->is_safe) {
            action(data, &thread->mutator); /* it cannot resume without the lock */
        } else {
            gc_signal_add(&world->pending_handshakes, 1);
            thread->has_pending_handshake = true;
            interrupt_thread(thread);
        }
    }
    pthread_mutex_unlock(&world->lock);
    gc_signal_await_zero(&world->pending_handshakes);
    pthread_mutex_unlock(&world->handshake_lock);
}

void gc_poll_slow(gc_mutator *mutator)
{
    struct gc_thread *thread = gc_mutator_get_thread(mutator);
    struct gc_world *world = &thread->heap->world;
    GC_ASSERT(gc_thread_is_current(thread) && is_running);
    if (thread->has_pending_handshake) {
        pthread_mutex_lock(&world->lock);
        run_pending_handshake(world);
        pthread_mutex_unlock(&world->lock);
    }
    gc_world_yield(thread->heap);
    gc_stress_yield(thread->heap);
    gc_thread_publish_limit(thread);
}

void gc_blocking_begin(gc_mutator *mutator)
{
    GC_ASSERT(gc_thread_is_current(gc_mutator_get_thread(mutator)));
    gc_world_leave(gc_mutator_get_thread(mutator)->heap);
}

void gc_blocking_end(gc_mutator *mutator)
{
    GC_ASSERT(gc_thread_is_current(gc_mutator_get_thread(mutator)));
    gc_world_enter(gc_mutator_get_thread(mutator)->heap);
}

#define ROOTS_BYTES (GC_MAX_ROOTS * sizeof(gc_ref))

/* Its value is the calling thread's gc_thread while that is attached, and otherwise NULL. */
static pthread_key_t exit_key;

static void set_exit_key(struct gc_thread *thread)
{
    int error_number = pthread_setspecific(exit_key, thread);
    if (error_number)
        gc_fatal("cannot register a thread-exit destructor: %s", strerror(error_number));
}

/* The destructor of `exit_key`. Without it, every later pause would wait for the exited thread. */
static void detach_exiting_thread(void *data)
{
    struct gc_thread *thread = data;
    if (gc_is_pause_leader())
        gc_fatal("thread %d exited during a pause that it was running; do not cancel a thread "
                 "inside a heap function",
                 gettid());
    /* Destructors run in an unspecified order, and one of the program's may still use the mutator
     * or detach it. Setting the key again defers this one until each of those has run once. */
    if (!thread->is_exiting) {
        thread->is_exiting = true;
        set_exit_key(thread);
        return;
    }
    gc_detach(&thread->mutator);
}

static void create_exit_key(void)
{
    int error_number = pthread_key_create(&exit_key, detach_exiting_thread);
    if (error_number)
        gc_fatal("gc_attach: cannot create a thread-specific key: %s", strerror(error_number));
}

gc_mutator *gc_attach(gc_heap *heap)
{
    if (current_thread)
        gc_fatal("gc_attach: the calling thread is already attached");
    struct gc_thread *thread = gc_native_new(1, sizeof *thread);
    thread->heap = heap;
    thread->mutator.roots_top = thread->roots = gc_stack_map(ROOTS_BYTES);
    gc_retire_buffer(&thread->mutator);
    static pthread_once_t exit_key_once = PTHREAD_ONCE_INIT;
    pthread_once(&exit_key_once, create_exit_key);
    set_exit_key(thread);

    struct gc_world *world = &heap->world;
    pthread_mutex_lock(&world->lock);
    enter_running_state(world);
    current_thread = thread;
    thread->next = world->threads;
    world->threads = thread;
    world->thread_count++;
    if (gc_collector.attach)
        gc_collector.attach(heap->collector, &thread->mutator);
    pthread_mutex_unlock(&world->lock);
    return &thread->mutator;
}

void gc_detach(gc_mutator *mutator)
{
    struct gc_thread *thread = gc_mutator_get_thread(mutator);
    struct gc_world *world = &thread->heap->world;
    /* A thread that exits in a blocking region is detached there, by any of its destructors. */
    if (thread->is_safe)
        gc_blocking_end(mutator);
    GC_ASSERT(gc_thread_is_current(thread) && is_running);
    pthread_mutex_lock(&world->lock);
    run_pending_handshake(world);
    gc_retire_buffer(mutator);
    if (gc_collector.detach)
        gc_collector.detach(thread->heap->collector, mutator);
    struct gc_thread **link = &world->threads;
    while (*link != thread)
        link = &(*link)->next;
    *link = thread->next;
    world->thread_count--;
    enter_safe_state(world);
    pthread_mutex_unlock(&world->lock);

    current_thread = NULL;
    set_exit_key(NULL);
    gc_stack_unmap(thread->roots, ROOTS_BYTES);
    free(thread);
}

void gc_mutex_lock(gc_mutator *mutator, pthread_mutex_t *mutex)
{
    if (pthread_mutex_trylock(mutex) == 0)
        return;
    gc_blocking_begin(mutator);
    pthread_mutex_lock(mutex);
    gc_blocking_end(mutator);
}
