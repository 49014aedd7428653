#include "deque.h"

#include <stdlib.h>

static struct gc_task *get_first_task(const struct gc_deque *deque)
{
    return deque->base + GC_DEQUE_LOOKAHEAD;
}

static void clear_deque(struct gc_deque *deque)
{
    deque->top = deque->split = get_first_task(deque);
    deque->public_count = 0;
}

void gc_deques_init(struct gc_deques *deques, unsigned count, size_t max_bytes)
{
    deques->count = count;
    deques->table = gc_native_new(count, sizeof *deques->table);
    for (struct gc_deque *deque = deques->table; deque < deques->table + count; deque++) {
        deque->base = gc_native_new(GC_DEQUE_LOOKAHEAD + GC_DEQUE_MIN_TASKS, sizeof *deque->base);
        deque->end = get_first_task(deque) + GC_DEQUE_MIN_TASKS;
        deque->max_tasks = max_bytes / sizeof *deque->base;
        /* Prefetching a mapped address is free, but an unmapped one walks the page table. */
        for (size_t i = 0; i < GC_DEQUE_LOOKAHEAD; i++)
            deque->base[i].target = gc_compress(gc_ref_at(GC_HEAP_START));
        clear_deque(deque);
    }
}

void gc_deques_destroy(struct gc_deques *deques)
{
    for (unsigned i = 0; i < deques->count; i++)
        free(deques->table[i].base);
    free(deques->table);
}

bool gc_deques_are_empty(const struct gc_deques *deques)
{
    for (const struct gc_deque *deque = deques->table; deque < deques->table + deques->count;
         deque++)
        if (deque->top != deque->split || deque->public_count)
            return false;
    return true;
}

void gc_deques_clear(struct gc_deques *deques)
{
    GC_ASSERT(deques->busy_count == 0);
    for (unsigned i = 0; i < deques->count; i++)
        clear_deque(&deques->table[i]);
}

static void move_split(struct gc_deque *deque, ptrdiff_t task_count)
{
    deque->split += task_count;
    deque->public_count += (size_t)task_count;
}

void gc_deques_publish_all(struct gc_deques *deques)
{
    GC_ASSERT(deques->busy_count == 0);
    for (struct gc_deque *deque = deques->table; deque < deques->table + deques->count; deque++)
        move_split(deque, deque->top - deque->split);
}

/* The tasks move to the start of a new array, which also reclaims the entries of stolen tasks. */
bool gc_deque_grow(struct gc_deque *deque, size_t task_count)
{
    GC_ASSERT(deque->split <= deque->top && deque->top <= deque->end);
    gc_spin_lock(&deque->lock);
    struct gc_task *bottom = deque->split - deque->public_count;
    size_t count = (size_t)(deque->top - bottom);
    size_t capacity =
        GC_MAX(2 * (count + task_count), (size_t)(deque->end - get_first_task(deque)));
    struct gc_task *base = NULL;
    if (capacity <= deque->max_tasks)
        base = malloc((GC_DEQUE_LOOKAHEAD + capacity) * sizeof *base);
    if (base) {
        memcpy(base, deque->base, GC_DEQUE_LOOKAHEAD * sizeof *base);
        memcpy(base + GC_DEQUE_LOOKAHEAD, bottom, count * sizeof *base);
        free(deque->base);
        deque->base = base;
        deque->split = get_first_task(deque) + deque->public_count;
        deque->top = get_first_task(deque) + count;
        deque->end = get_first_task(deque) + capacity;
    }
    gc_spin_unlock(&deque->lock);
    return base != NULL;
}

void gc_deque_publish_tasks(struct gc_deque *deque, size_t task_count)
{
    GC_ASSERT(task_count <= (size_t)(deque->top - deque->split));
    gc_spin_lock(&deque->lock);
    move_split(deque, (ptrdiff_t)task_count);
    gc_spin_unlock(&deque->lock);
}

bool gc_deque_reclaim_tasks(struct gc_deque *deque)
{
    GC_ASSERT(deque->top == deque->split);
    gc_spin_lock(&deque->lock);
    size_t task_count = (deque->public_count + 1) / 2;
    if (task_count)
        move_split(deque, -(ptrdiff_t)task_count);
    else
        clear_deque(deque);
    gc_spin_unlock(&deque->lock);
    return task_count != 0;
}

static bool steal_batch(struct gc_deque *victim, struct gc_deque *thief)
{
    gc_spin_lock(&victim->lock);
    size_t task_count = GC_MIN((victim->public_count + 1) / 2, (size_t)GC_DEQUE_MIN_TASKS / 4);
    memcpy(thief->top, victim->split - victim->public_count, task_count * sizeof *thief->top);
    victim->public_count -= task_count;
    gc_spin_unlock(&victim->lock);
    thief->top += task_count;
    return task_count != 0;
}

static struct gc_deque *find_victim(struct gc_deques *deques, const struct gc_deque *thief)
{
    size_t thief_index = (size_t)(thief - deques->table);
    for (unsigned i = 1; i < deques->count; i++) {
        struct gc_deque *victim = &deques->table[(thief_index + i) % deques->count];
        if (victim->public_count)
            return victim;
    }
    return NULL;
}

/* Only a busy worker creates or holds private tasks, and it stays busy until it has none. The last
 * worker to return false has therefore seen all deques empty, unless `*active_limit` made it
 * return. */
bool gc_deques_steal_tasks(struct gc_deques *deques, struct gc_deque *thief,
                           const _Atomic unsigned *active_limit)
{
    GC_ASSERT(deques->busy_count > 0);
    /* An empty deque that is reset to its first entry has capacity for any batch. */
    GC_ASSERT(thief->top == get_first_task(thief) && thief->public_count == 0);
    deques->busy_count--;
    for (unsigned spin_count = 0; (size_t)(thief - deques->table) < *active_limit;
         gc_spin_once(&spin_count)) {
        struct gc_deque *victim = find_victim(deques, thief);
        if (victim) {
            deques->busy_count++;
            if (steal_batch(victim, thief))
                return true;
            deques->busy_count--;
        } else if (deques->busy_count == 0) {
            return false;
        }
    }
    return false;
}
