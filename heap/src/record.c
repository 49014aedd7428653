/* The log, the statistics, events, pauses and background threads. */
#include <errno.h>
#include <gclab/collector.h>
#include <inttypes.h>
#include <signal.h>
#include <time.h>

static uint64_t read_clock_ns(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t gc_now_ns(void)
{
    return read_clock_ns(CLOCK_MONOTONIC);
}

/* ---- The log. Integers only, so that no locale can change a decimal point. ---- */

static void log_prefix(struct gc_record *record, uint64_t now_ns)
{
    uint64_t ms = (now_ns - record->start_ns) / 1000000;
    fprintf(record->log, "[%" PRIu64 ".%03" PRIu64 "s][info][gc] ", ms / 1000, ms % 1000);
}

static void log_event(struct gc_record *record, const struct gc_event *event)
{
    log_prefix(record, event->start_ns + event->duration_ns);
    if (event->kind != GC_EVENT_STALL)
        fprintf(record->log, "GC(%u) ", event->id);
    fputs(event->name, record->log);
    if (event->cause)
        fprintf(record->log, " (%s)", event->cause);
    if (event->kind != GC_EVENT_STALL)
        fprintf(record->log, " %" PRIu64 "M->%" PRIu64 "M(%" PRIu64 "M)",
                event->used_before_bytes / GC_MIB, event->used_after_bytes / GC_MIB,
                event->capacity_bytes / GC_MIB);
    uint64_t us = event->duration_ns / 1000;
    fprintf(record->log, " %" PRIu64 ".%03" PRIu64 "ms\n", us / 1000, us % 1000);
    if (ferror_unlocked(record->log) && !record->log_errno)
        record->log_errno = errno;
}

bool gc_record_open(gc_heap *heap, const struct gc_options *options, struct gc_error *error)
{
    struct gc_record *record = &heap->record;
    record->listener = options->listener;
    record->listener_data = options->listener_data;
    record->start_ns = gc_now_ns();
    if (!options->log_path)
        return true;
    record->log = fopen(options->log_path, "we");
    if (record->log) {
        setvbuf(record->log, NULL, _IOLBF, 0); /* so that a crash loses no complete line */
        log_prefix(record, record->start_ns);
        fprintf(record->log, "Using %s\n", gc_collector.title);
    }
    return (record->log && !ferror(record->log)) ||
           gc_fail(error, "cannot write the log %s: %s", options->log_path, strerror(errno));
}

int gc_record_close_log(gc_heap *heap)
{
    struct gc_record *record = &heap->record;
    pthread_mutex_lock(&record->lock);
    int error_number = record->log_errno;
    if (record->log && fclose(record->log) != 0 && !error_number)
        error_number = errno;
    record->log = NULL;
    record->log_errno = 0;
    pthread_mutex_unlock(&record->lock);
    return error_number;
}

void gc_record_close(gc_heap *heap)
{
    int error_number = gc_record_close_log(heap);
    if (error_number)
        fprintf(stderr, "gclab: the collector's log is incomplete: %s\n", strerror(error_number));
}

/* ---- Totals ---- */

static size_t find_tally(const struct gc_tallies *tallies, const char *name)
{
    size_t i = 0;
    while (i < tallies->count && strcmp(tallies->entries[i].name, name) != 0)
        i++;
    return i;
}

uint64_t gc_tally(const struct gc_tallies *tallies, const char *name)
{
    size_t i = find_tally(tallies, name);
    return i < tallies->count ? tallies->entries[i].value : 0;
}

void gc_tally_add(struct gc_tallies *tallies, const char *name, uint64_t amount)
{
    size_t i = find_tally(tallies, name);
    if (i == GC_MAX_TALLIES)
        gc_fatal("%s has more than %d counters or phases", gc_collector.name, GC_MAX_TALLIES);
    if (i == tallies->count)
        tallies->entries[tallies->count++].name = name;
    tallies->entries[i].value += amount;
}

static void add_tally(struct gc_record *record, struct gc_tallies *tallies, const char *name,
                      uint64_t amount)
{
    pthread_mutex_lock(&record->lock);
    gc_tally_add(tallies, name, amount);
    pthread_mutex_unlock(&record->lock);
}

static void update_statistic(struct gc_record *record, uint64_t *statistic, uint64_t amount,
                             bool is_increment)
{
    pthread_mutex_lock(&record->lock);
    *statistic = is_increment ? *statistic + amount : amount;
    pthread_mutex_unlock(&record->lock);
}

void gc_count(gc_heap *heap, const char *name, uint64_t amount)
{
    add_tally(&heap->record, &heap->record.stats.counters, name, amount);
}

void gc_count_collection(gc_heap *heap, enum gc_collection_kind kind)
{
    GC_ASSERT(kind < GC_COLLECTION_KINDS);
    update_statistic(&heap->record, &heap->record.stats.collections[kind], 1, true);
}

void gc_count_cpu(gc_heap *heap, uint64_t cpu_ns)
{
    update_statistic(&heap->record, &heap->record.stats.cpu_ns, cpu_ns, true);
}

void gc_note_list_bytes(gc_heap *heap, size_t bytes)
{
    update_statistic(&heap->record, &heap->record.stats.metadata_bytes, bytes, false);
}

void gc_note_live_bytes(gc_heap *heap, size_t bytes)
{
    update_statistic(&heap->record, &heap->record.stats.live_bytes, bytes, false);
}

void gc_note_free_space(gc_heap *heap, size_t bytes, size_t largest_block_bytes)
{
    GC_ASSERT(largest_block_bytes <= bytes);
    pthread_mutex_lock(&heap->record.lock);
    heap->record.stats.free_bytes = bytes;
    heap->record.stats.largest_free_bytes = largest_block_bytes;
    pthread_mutex_unlock(&heap->record.lock);
}

void gc_note_young_bytes(gc_heap *heap, size_t bytes)
{
    update_statistic(&heap->record, &heap->record.stats.young_bytes, bytes, false);
}

void gc_heap_stats(gc_heap *heap, struct gc_stats *stats)
{
    pthread_mutex_lock(&heap->record.lock);
    *stats = heap->record.stats;
    for (struct gc_background *background = heap->record.backgrounds; background;
         background = background->next) {
        clockid_t clock = 0;
        if (pthread_getcpuclockid(background->thread, &clock) != 0)
            continue;
        uint64_t pause_ns = background->pause_cpu_ns;
        uint64_t cpu_ns = read_clock_ns(clock);
        stats->cpu_ns += cpu_ns;
        if (!background->only_in_pauses)
            stats->concurrent_cpu_ns += cpu_ns - GC_MIN(pause_ns, cpu_ns);
    }
    pthread_mutex_unlock(&heap->record.lock);
    stats->used_bytes = gc_collector.used_bytes(heap->collector);
    stats->capacity_bytes = heap->memory.committed_bytes;
    stats->limit_bytes = heap->memory.limit_bytes;
    stats->metadata_bytes += heap->memory.metadata_bytes;
}

/* ---- Events ---- */

unsigned gc_allocate_collection_id(gc_heap *heap)
{
    return heap->record.next_id++;
}

struct gc_event gc_event_begin(gc_heap *heap, enum gc_event_kind kind, struct gc_label label)
{
    return (struct gc_event){
        .kind = kind,
        .id = label.id                 ? *label.id
              : kind == GC_EVENT_STALL ? 0
                                       : gc_allocate_collection_id(heap),
        .name = label.name,
        .cause = label.cause,
        .start_ns = gc_now_ns(),
        .used_before_bytes = gc_collector.used_bytes(heap->collector),
    };
}

static void record_final_sizes(gc_heap *heap, struct gc_event *event)
{
    event->used_after_bytes = gc_collector.used_bytes(heap->collector);
    event->capacity_bytes = heap->memory.committed_bytes;
}

static void publish_event(struct gc_record *record, struct gc_event *event, uint64_t end_ns)
{
    GC_ASSERT(event->name && event->start_ns <= end_ns);
    event->duration_ns = end_ns - event->start_ns;
    pthread_mutex_lock(&record->lock);
    if (record->log)
        log_event(record, event);
    if (record->listener)
        record->listener(record->listener_data, event);
    pthread_mutex_unlock(&record->lock);
}

void gc_event_end(gc_heap *heap, struct gc_event *event)
{
    GC_ASSERT(event->kind != GC_EVENT_PAUSE); /* only gc_try_pause() ends a pause */
    record_final_sizes(heap, event);
    publish_event(&heap->record, event, gc_now_ns());
    if (event->kind == GC_EVENT_CONCURRENT)
        add_tally(&heap->record, &heap->record.stats.phase_ns, event->name, event->duration_ns);
}

void gc_phase(gc_heap *heap, const char *name)
{
    struct gc_record *record = &heap->record;
    GC_ASSERT(gc_world_is_stopped(heap));
    if (record->phase_observer)
        record->phase_observer(record->listener_data, name);
    uint64_t now_ns = gc_now_ns();
    if (record->phase)
        add_tally(record, &record->stats.phase_ns, record->phase, now_ns - record->phase_start_ns);
    record->phase = name;
    record->phase_start_ns = now_ns;
}

/* ---- Pauses ---- */

static _Thread_local struct gc_background *current_background;
static _Thread_local bool is_pause_leader;

bool gc_is_pause_leader(void)
{
    return is_pause_leader;
}

uint64_t gc_pause_cpu_begin(void)
{
    return read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* gc_heap_stats() already adds all CPU time of a background thread to `cpu_ns`. */
void gc_pause_cpu_end(gc_heap *heap, uint64_t start_cpu_ns)
{
    uint64_t elapsed_cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_cpu_ns;
    if (current_background)
        current_background->pause_cpu_ns += elapsed_cpu_ns;
    else
        update_statistic(&heap->record, &heap->record.stats.cpu_ns, elapsed_cpu_ns, true);
}

bool gc_try_pause(gc_heap *heap, struct gc_label label, void (*body)(void *), void *data)
{
    struct gc_record *record = &heap->record;
    GC_ASSERT(!is_pause_leader); /* pauses do not nest */
    const struct gc_pause_observer *observer = record->pause_observer;
    bool is_observed = observer && !current_background;
    if (is_observed)
        observer->begin(observer->data);
    uint64_t cpu_start_ns = gc_pause_cpu_begin();
    uint64_t request_ns = gc_now_ns();
    if (!gc_world_try_stop(heap))
        return false;
    GC_ASSERT(!record->phase);
    record->pause = gc_event_begin(heap, GC_EVENT_PAUSE, label);
    record->pause.to_safepoint_ns = record->pause.start_ns - request_ns;
    record->pause.start_ns = request_ns;

    if (heap->stress.verify_before_pause)
        gc_verify_heap(heap, "before a pause");
    is_pause_leader = true;
    body(data);
    is_pause_leader = false;
    gc_phase(heap, NULL);
    if (heap->stress.verify_after_pause)
        gc_verify_heap(heap, "after a pause");

    struct gc_event event = record->pause;
    record_final_sizes(heap, &event);
    record->paused_ns += gc_now_ns() - request_ns;
    publish_event(record, &event, gc_world_resume(heap));
    gc_pause_cpu_end(heap, cpu_start_ns);
    if (is_observed)
        observer->end(observer->data);
    return true;
}

void gc_pause(gc_heap *heap, struct gc_label label, void (*body)(void *), void *data)
{
    while (!gc_try_pause(heap, label, body, data))
        continue;
}

/* ---- Background threads ---- */

static void *run_background_thread(void *data)
{
    struct gc_background *background = data;
    current_background = background;
    background->run(background->data);
    return NULL;
}

void gc_background_start(gc_heap *heap, struct gc_background *background, const char *name,
                         void (*run)(void *), void *data)
{
    background->run = run;
    background->data = data;
    sigset_t blocked_signals;
    sigset_t saved_signals;
    sigfillset(&blocked_signals);
    sigdelset(&blocked_signals, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &blocked_signals, &saved_signals);
    int error_code = pthread_create(&background->thread, NULL, run_background_thread, background);
    pthread_sigmask(SIG_SETMASK, &saved_signals, NULL);
    if (error_code)
        gc_fatal("cannot start the thread \"%s\": %s", name, strerror(error_code));
    pthread_setname_np(background->thread, name);

    pthread_mutex_lock(&heap->record.lock);
    background->next = heap->record.backgrounds;
    heap->record.backgrounds = background;
    pthread_mutex_unlock(&heap->record.lock);
}

void gc_background_join(gc_heap *heap, struct gc_background *background)
{
    GC_ASSERT(background != current_background);
    pthread_mutex_lock(&heap->record.lock);
    struct gc_background **link = &heap->record.backgrounds;
    for (; *link != background; link = &(*link)->next)
        GC_ASSERT(*link);
    *link = background->next;
    pthread_mutex_unlock(&heap->record.lock);
    pthread_join(background->thread, NULL);
}
