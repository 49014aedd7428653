/* Waiting for other threads, where the wait is expected to be short. Any thread. */
#ifndef GCLAB_RUNTIME_SYNC_H
#define GCLAB_RUNTIME_SYNC_H

#include <gclab/runtime/assert.h>
#include <pthread.h>
#include <stdatomic.h>

/* A value that threads can wait on: they spin for about as long as a wake-up takes, then sleep. */
struct gc_signal {
    _Atomic uint32_t value;
    _Atomic uint32_t sleeper_count;
};

/* Adds to the value and wakes all waiters. */
void gc_signal_add(struct gc_signal *signal, int amount);

/* Returns the value once it is no longer `old_value`. */
uint32_t gc_signal_await_change(struct gc_signal *signal, uint32_t old_value);
void gc_signal_await_zero(struct gc_signal *signal);

/* One iteration of a spin loop; `spin_count` starts at 0. Later iterations yield the CPU, since the
 * awaited thread may need it. */
void gc_spin_once(unsigned *spin_count);

/* A lock for critical sections of a few instructions. Zero is unlocked. */
typedef _Atomic bool gc_spinlock;

GC_INLINE void gc_spin_lock(gc_spinlock *lock)
{
    /* Acquire: sees what the last holder wrote (pairs with gc_spin_unlock()). */
    for (unsigned spin_count = 0; atomic_exchange_explicit(lock, true, memory_order_acquire);)
        gc_spin_once(&spin_count);
}

GC_INLINE void gc_spin_unlock(gc_spinlock *lock)
{
    GC_ASSERT_SLOW(atomic_load_explicit(lock, memory_order_relaxed));
    /* Release: pairs with the acquire in gc_spin_lock(). */
    atomic_store_explicit(lock, false, memory_order_release);
}

/* The number of CPUs in the calling thread's affinity mask. */
unsigned gc_get_cpu_count(void);

/* The same, but at most the container's CPU quota. Default worker counts follow it. */
unsigned gc_get_usable_cpu_count(void);

#endif
