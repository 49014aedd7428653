/* Work-stealing deques of trace tasks, one for each worker of a gang, with termination detection.
 *
 * A deque has a private and a public part. Its owner pushes and pops at the top of the private part
 * without synchronisation, and periodically raises `split` to publish its oldest tasks, which tend
 * to represent the most work. Other workers steal from the bottom of the public part, under the
 * deque's lock. Only the owner calls the gc_deque_ functions. */
#ifndef GCLAB_PARTS_DEQUE_H
#define GCLAB_PARTS_DEQUE_H

#include <gclab/collector.h>

/* Either one slot and its target, or a run of slots that have not been read yet. */
struct gc_task {
    uint32_t slot;   /* in units of 4 bytes from the start of the heap */
    uint32_t target; /* a compressed reference; or, with the top bit clear, the number of slots */
};

enum {
    GC_DEQUE_LOOKAHEAD = 12,   /* this many entries below any task are readable */
    GC_DEQUE_MIN_TASKS = 1024, /* the initial capacity */
};

struct gc_deque {
    struct gc_task *top, *end; /* accessed only by the owner */
    struct gc_task *split;     /* written by the owner, under `lock` */
    struct gc_task *base;
    size_t max_tasks;
    GC_CACHE_ALIGNED gc_spinlock lock;
    _Atomic size_t public_count; /* the tasks immediately below `split` */
};

struct gc_deques {
    unsigned count;
    struct gc_deque *table;
    /* The workers that may hold private tasks. A worker increments it when it joins a job. */
    GC_CACHE_ALIGNED _Atomic unsigned busy_count;
};

/* No deque grows beyond `max_bytes`. */
void gc_deques_init(struct gc_deques *deques, unsigned count, size_t max_bytes);
void gc_deques_destroy(struct gc_deques *deques);

/* These three may be called only between jobs. */
bool gc_deques_are_empty(const struct gc_deques *deques);
void gc_deques_clear(struct gc_deques *deques);
void gc_deques_publish_all(struct gc_deques *deques);

/* Ensures capacity for `task_count` more tasks. Returns false, with the deque unchanged, if that
 * would exceed `max_tasks` or native memory is exhausted. */
bool gc_deque_grow(struct gc_deque *deque, size_t task_count);

/* Publishes the oldest `task_count` private tasks. */
void gc_deque_publish_tasks(struct gc_deque *deque, size_t task_count);

/* Moves the newer half of the public tasks to the private part, which must be empty. Returns false
 * if there are none. */
bool gc_deque_reclaim_tasks(struct gc_deque *deque);

/* For a busy worker, after gc_deque_reclaim_tasks() returned false. Returns true with stolen tasks
 * in `thief`. Returns false, with the worker no longer busy, once all deques are empty or the
 * worker's index is not below `*active_limit`. */
bool gc_deques_steal_tasks(struct gc_deques *deques, struct gc_deque *thief,
                           const _Atomic unsigned *active_limit);

#endif
