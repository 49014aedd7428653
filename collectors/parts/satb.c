#include "satb.h"

#include <stdlib.h>

bool gc_satb_marking;

/* The context of a tracer. */
struct gc_satb_worker {
    struct gc_marks marks;
    struct gc_satb *satb;
    unsigned trait, region_shift;
    uint32_t *live_granules; /* by region */
    uint64_t marked_bytes;   /* relaxed: it publishes no data; the pacer reads it as an estimate */
    struct gc_satb_log other_generation_log;
} GC_CACHE_ALIGNED;

static unsigned get_worker_count(const struct gc_satb *satb)
{
    return satb->marker.trace.deques.count;
}

void gc_satb_init(struct gc_satb *satb, struct gc_regions *regions, struct gc_gang *gang,
                  struct gc_marks marks, unsigned trait, size_t log_offset)
{
    gc_marker_init(&satb->marker, regions->heap, gang, marks);
    satb->regions = regions;
    satb->trait = trait;
    satb->log_offset = log_offset;
    pthread_mutex_init(&satb->lock, NULL);
    satb->workers = gc_native_new(get_worker_count(satb), sizeof *satb->workers);
    for (unsigned i = 0; i < get_worker_count(satb); i++) {
        satb->workers[i] = (struct gc_satb_worker){
            .marks = marks,
            .satb = satb,
            .trait = trait,
            .region_shift = regions->shift,
            .live_granules = gc_native_new(regions->max_count, sizeof(uint32_t))};
        satb->marker.trace.tracers[i].context = &satb->workers[i];
    }
}

void gc_satb_destroy(struct gc_satb *satb)
{
    for (unsigned i = 0; i < get_worker_count(satb); i++)
        free(satb->workers[i].live_granules);
    free(satb->workers);
    gc_list_free(&satb->shared_log);
    gc_list_free(&satb->pending_objects);
    gc_marker_destroy(&satb->marker);
}

/* ---- Logs ---- */

static struct gc_satb_log *get_mutator_log(const struct gc_satb *satb, gc_mutator *mutator)
{
    return (struct gc_satb_log *)((char *)mutator + satb->log_offset);
}

/* Most entries are already marked. Filtering them here keeps `shared_log` short, and spares the
 * lock for a mutator that repeatedly overwrites references to the same objects. The marks of an
 * object outside the snapshot are not read: they may belong to another marker, which may be
 * clearing them. */
void gc_satb_flush_log(struct gc_satb_log *log)
{
    struct gc_satb *satb = log->satb;
    GC_ASSERT(log->count <= GC_SATB_LOG_ENTRIES);
    uint32_t kept_count = 0;
    for (uint32_t i = 0; i < log->count; i++) {
        gc_ref object = gc_expand(log->entries[i]);
        log->entries[kept_count] = log->entries[i];
        kept_count += !(gc_get_object_traits(object) & satb->trait &&
                        gc_is_marked(&satb->marker.marks, object));
    }
    log->count = 0;
    if (!kept_count)
        return;
    pthread_mutex_lock(&satb->lock);
    for (uint32_t i = 0; i < kept_count; i++)
        gc_list_add(&satb->shared_log, log->entries[i]);
    pthread_mutex_unlock(&satb->lock);
}

void gc_satb_attach_mutator(struct gc_satb *satb, gc_mutator *mutator)
{
    get_mutator_log(satb, mutator)->satb = satb;
}

void gc_satb_detach_mutator(struct gc_satb *satb, gc_mutator *mutator)
{
    gc_satb_flush_log(get_mutator_log(satb, mutator));
}

static void flush_mutator_log(void *satb, gc_mutator *mutator)
{
    gc_satb_flush_log(get_mutator_log(satb, mutator));
}

static gc_ref log_root(void *data, gc_ref object)
{
    gc_list_add(&((struct gc_satb *)data)->shared_log, gc_compress(object));
    return object;
}

void gc_satb_add_roots(struct gc_satb *satb)
{
    GC_ASSERT(gc_is_pause_leader());
    gc_visit_roots(satb->regions->heap, log_root, satb);
}

/* ---- Tracing ---- */

GC_INLINE gc_ref follow_slot(void *context, gc_slot slot)
{
    struct gc_satb_worker *worker = context;
    gc_ref target = gc_load(NULL, slot);
    unsigned traits = gc_get_object_traits(target);
    const struct gc_satb *other_satb = worker->satb->other_generation;
    if (other_satb && traits & other_satb->trait) {
        worker->other_generation_log.satb = worker->satb->other_generation;
        gc_satb_log_object(&worker->other_generation_log, target);
    }
    return (gc_ref){target.bits & -(uintptr_t)((traits & worker->trait) != 0)};
}

GC_INLINE struct gc_visit visit_object(void *context, gc_slot slot, gc_ref object, bool is_parallel)
{
    struct gc_satb_worker *worker = context;
    struct gc_visit marked = gc_marker_visit_object(&worker->marks, slot, object, is_parallel);
    if (!gc_is_null(marked.object)) {
        size_t bytes = gc_object_bytes(object, marked.header);
        worker->live_granules[gc_table_get_index(gc_address(object), worker->region_shift)] +=
            (uint32_t)(bytes / GC_GRANULE);
        __atomic_store_n(&worker->marked_bytes, worker->marked_bytes + bytes, __ATOMIC_RELAXED);
    }
    return marked;
}

static const struct gc_visitor SNAPSHOT_VISITOR = {follow_slot, visit_object,
                                                   gc_marker_prefetch_mark};

static void run_mark_worker(void *trace, unsigned worker)
{
    gc_trace_run_worker(trace, worker, &SNAPSHOT_VISITOR);
}

static bool drain_tasks(struct gc_satb *satb)
{
    return gc_trace_drain_tasks(&satb->marker.trace, &SNAPSHOT_VISITOR, run_mark_worker);
}

/* Returns true if `object` was newly marked. */
static bool mark_object(struct gc_satb *satb, gc_ref object)
{
    if (!(gc_get_object_traits(object) & satb->trait))
        return false;
    struct gc_visit marked = visit_object(satb->workers, (gc_slot){0}, object, false);
    gc_trace_scan_object(satb->marker.trace.tracers, &SNAPSHOT_VISITOR, marked);
    return !gc_is_null(marked.object);
}

void gc_satb_add_object(struct gc_satb *satb, gc_ref object)
{
    gc_list_add(&satb->pending_objects, gc_compress(object));
}

void gc_satb_add_slots(struct gc_satb *satb, struct gc_slots slots)
{
    for (gc_word *slot = slots.first; slot < slots.first + slots.count; slot++) {
        gc_ref target = follow_slot(satb->workers, (gc_slot){slot});
        if (!gc_is_null(target))
            gc_satb_add_object(satb, target);
    }
}

/* Swaps `shared_log` into `pending_objects` if that is empty. Returns true if any object is
 * pending. */
static bool refill_pending_objects(struct gc_satb *satb)
{
    if (!satb->pending_objects.count) {
        pthread_mutex_lock(&satb->lock);
        struct gc_list empty_list = satb->pending_objects;
        satb->pending_objects = satb->shared_log;
        satb->shared_log = empty_list;
        pthread_mutex_unlock(&satb->lock);
    }
    return satb->pending_objects.count != 0;
}

/* Marks up to BATCH_OBJECTS pending objects. Returns true if any was newly marked. */
static bool mark_pending_batch(struct gc_satb *satb)
{
    enum { BATCH_OBJECTS = 512, PREFETCH_DISTANCE = 8 };
    struct gc_list *pending_objects = &satb->pending_objects;
    bool found_unmarked = false;
    for (unsigned i = 0; i < BATCH_OBJECTS && pending_objects->count; i++) {
        if (pending_objects->count > PREFETCH_DISTANCE) {
            gc_ref prefetched =
                gc_expand(pending_objects->items[pending_objects->count - PREFETCH_DISTANCE]);
            __builtin_prefetch(gc_header_at(prefetched));
            gc_marker_prefetch_mark(satb->workers, prefetched);
        }
        found_unmarked |=
            mark_object(satb, gc_expand(pending_objects->items[--pending_objects->count]));
    }
    return found_unmarked;
}

static void rescan_object(struct gc_marker *marker, struct gc_visit marked)
{
    struct gc_satb *satb = (struct gc_satb *)marker;
    if (gc_get_object_traits(marked.object) & satb->trait) {
        gc_trace_scan_object(marker->trace.tracers, &SNAPSHOT_VISITOR, marked);
        drain_tasks(satb);
    }
}

/* Returns false if interrupted. Sets `*found_unmarked` if a logged object was newly marked. */
static bool drain_logs(struct gc_satb *satb, bool *found_unmarked)
{
    struct gc_trace *trace = &satb->marker.trace;
    for (;;) {
        if (!drain_tasks(satb) || gc_trace_is_interrupted(trace))
            return false;
        if (!refill_pending_objects(satb))
            break;
        *found_unmarked |= mark_pending_batch(satb);
    }
    /* Overflow recovery makes progress only if it runs to completion. */
    bool concurrent = trace->concurrent;
    uint64_t earliest_interrupt_ns = trace->earliest_interrupt_ns;
    trace->concurrent = false;
    trace->earliest_interrupt_ns = UINT64_MAX;
    gc_marker_recover_overflow(&satb->marker, rescan_object);
    trace->concurrent = concurrent;
    trace->earliest_interrupt_ns = earliest_interrupt_ns;
    return true;
}

static void select_gang(struct gc_satb *satb, struct gc_gang *gang, bool concurrent)
{
    GC_ASSERT(gc_gang_get_worker_count(gang) <= get_worker_count(satb));
    satb->marker.trace.gang = gang;
    satb->marker.trace.concurrent = concurrent;
}

/* The snapshot is finite, so eventually the logs contain no unmarked object. */
bool gc_satb_mark_concurrently(struct gc_satb *satb, struct gc_gang *gang)
{
    select_gang(satb, gang, true);
    bool found_unmarked = true;
    while (drain_logs(satb, &found_unmarked)) {
        if (!found_unmarked)
            return true;
        found_unmarked = false;
        gc_run_handshake(satb->regions->heap, flush_mutator_log, satb);
    }
    return false;
}

void gc_satb_mark_in_pause(struct gc_satb *satb, struct gc_gang *gang, uint64_t deadline_ns)
{
    GC_ASSERT(gc_is_pause_leader());
    static const _Atomic bool ALWAYS_TRUE = true;
    struct gc_trace *trace = &satb->marker.trace;
    select_gang(satb, gang, false);
    trace->interrupt_flag = &ALWAYS_TRUE;
    trace->earliest_interrupt_ns = deadline_ns;
    gc_visit_mutators(satb->regions->heap, flush_mutator_log, satb);
    bool found_unmarked = false;
    drain_logs(satb, &found_unmarked);
    trace->interrupt_flag = NULL;
}

bool gc_satb_is_finished(struct gc_satb *satb)
{
    enum { MAX_BATCHES = 4 };
    gc_visit_mutators(satb->regions->heap, flush_mutator_log, satb);
    for (unsigned i = 0; i < MAX_BATCHES && refill_pending_objects(satb); i++)
        mark_pending_batch(satb);
    return !refill_pending_objects(satb) && gc_deques_are_empty(&satb->marker.trace.deques) &&
           !satb->marker.trace.overflowed;
}

uint64_t gc_satb_get_marked_bytes(const struct gc_satb *satb)
{
    uint64_t bytes = 0;
    for (unsigned i = 0; i < get_worker_count(satb); i++)
        bytes += __atomic_load_n(&satb->workers[i].marked_bytes, __ATOMIC_RELAXED);
    return bytes;
}

/* ---- Completion ---- */

static void clear_if_dead(void *data, gc_slot slot)
{
    struct gc_satb *satb = data;
    if (gc_satb_is_dead(satb, follow_slot(satb->workers, slot)) &&
        !GC_FAULT("uncleared-weak-reference"))
        /* Relaxed: null publishes no data. */
        __atomic_store_n(slot.address, GC_ENCODE(NULL, GC_NULL), __ATOMIC_RELAXED);
}

static void reset_worker(const struct gc_satb *satb, struct gc_satb_worker *worker)
{
    memset(worker->live_granules, 0, satb->regions->count * sizeof *worker->live_granules);
    __atomic_store_n(&worker->marked_bytes, 0, __ATOMIC_RELAXED);
}

size_t gc_satb_finish_marking(struct gc_satb *satb)
{
    GC_ASSERT(gc_deques_are_empty(&satb->marker.trace.deques) && !satb->marker.trace.overflowed);
    gc_trace_process_weak_refs(&satb->marker.trace, clear_if_dead, satb);
    size_t total_bytes = gc_satb_get_marked_bytes(satb);
    for (struct gc_satb_worker *worker = satb->workers;
         worker < satb->workers + get_worker_count(satb); worker++) {
        if (worker->other_generation_log.count)
            gc_satb_flush_log(&worker->other_generation_log);
        for (size_t i = 0, count = worker->marked_bytes ? satb->regions->count : 0; i < count; i++)
            if (worker->live_granules[i])
                satb->regions->table[satb->regions->table[i].head].live_bytes +=
                    (size_t)worker->live_granules[i] * GC_GRANULE;
        reset_worker(satb, worker);
    }
    gc_marker_count_concurrent_marks(&satb->marker);
    return total_bytes;
}

static void clear_log(void *satb, gc_mutator *mutator)
{
    get_mutator_log(satb, mutator)->count = 0;
}

void gc_satb_abort_marking(struct gc_satb *satb)
{
    GC_ASSERT(gc_is_pause_leader());
    gc_visit_mutators(satb->regions->heap, clear_log, satb);
    satb->shared_log.count = satb->pending_objects.count = 0;
    gc_trace_abort(&satb->marker.trace);
    for (unsigned i = 0; i < get_worker_count(satb); i++)
        reset_worker(satb, &satb->workers[i]);
}
