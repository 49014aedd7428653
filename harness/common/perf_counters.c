#include "common/perf_counters.h"

#include "common/allocation.h"
#include "common/event_source.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* One event on one thread. It counts all the time, so an interval is a difference of readings. */
struct thread_counter {
    int fd; /* -1 if the event is unavailable, or the thread had exited */
    /* Of the current interval. */
    bool has_failed_read;
    struct perf_reading start, pause_start, pause_total;
};

struct counted_thread {
    pid_t id;
    enum thread_role role;
    struct thread_counter *counters; /* by event; NULL until they are opened */
};

/* Sorted by ID. */
struct thread_list {
    struct counted_thread *items;
    size_t count;
};

struct counted_event {
    const char *name;
    struct event_source source;
    struct perf_reading totals[ROLE_COUNT];
    bool is_incomplete[ROLE_COUNT];
};

struct perf_counters {
    pid_t process_id;
    thread_classifier *classify_thread;
    void *classifier_data;
    struct rlimit saved_file_limit;
    bool has_role[ROLE_COUNT];
    size_t event_count;
    /* Guards the members below. The controlling thread locks it for writing. A thread in a pause
     * locks it for reading, and then changes only its own thread_counters. */
    pthread_rwlock_t lock;
    struct counted_event *events;
    struct thread_list threads;
};

/* ---- Threads ---- */

static int compare_thread_ids(const void *left, const void *right)
{
    return ((const struct counted_thread *)left)->id - ((const struct counted_thread *)right)->id;
}

static struct counted_thread *find_thread(struct thread_list threads, pid_t id)
{
    return threads.count ? bsearch(&(struct counted_thread){.id = id}, threads.items, threads.count,
                                   sizeof *threads.items, compare_thread_ids)
                         : NULL;
}

static void mark_unavailable(struct counted_event *event, const char *operation)
{
    if (event->source.method == COUNT_UNAVAILABLE)
        return;
    event->source.method = COUNT_UNAVAILABLE;
    event->source.unavailable_reason = intern_printf("cannot %s: %s", operation, strerror(errno));
}

static struct thread_list list_threads(struct perf_counters *counters)
{
    struct thread_list threads = {0};
    DIR *directory = opendir(intern_printf("/proc/%d/task", counters->process_id));
    if (!directory) {
        for (size_t i = 0; i < counters->event_count; i++)
            mark_unavailable(&counters->events[i], "list the threads in /proc");
        return threads;
    }
    for (const struct dirent *entry; (entry = readdir(directory));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id <= 0)
            continue;
        threads.items =
            require_memory(reallocarray(threads.items, threads.count + 1, sizeof *threads.items));
        threads.items[threads.count++] = (struct counted_thread){.id = id};
    }
    closedir(directory);
    if (threads.count)
        qsort(threads.items, threads.count, sizeof *threads.items, compare_thread_ids);
    return threads;
}

static enum thread_role read_thread_role(const struct perf_counters *counters, pid_t id)
{
    static const char MUTATOR_PREFIX[] = "mutator-";
    int fd = id == counters->process_id ? -1 : open_thread_file(counters->process_id, id, "comm");
    if (fd < 0)
        return ROLE_OTHER;
    char name[32];
    read_file_text(fd, name, sizeof name);
    close(fd);
    name[strcspn(name, "\n")] = '\0';
    return strncmp(name, MUTATOR_PREFIX, strlen(MUTATOR_PREFIX)) == 0
               ? ROLE_MUTATOR
               : counters->classify_thread(counters->classifier_data, name);
}

static void open_thread(struct perf_counters *counters, struct counted_thread *thread,
                        bool is_procfs_only)
{
    thread->role = read_thread_role(counters, thread->id);
    thread->counters = require_memory(calloc(counters->event_count, sizeof *thread->counters));
    counters->has_role[thread->role] = true;
    for (size_t i = 0; i < counters->event_count; i++) {
        struct counted_event *event = &counters->events[i];
        bool is_counted = is_procfs_only ? event->source.method == COUNT_FROM_PROCFS
                                         : event->source.method != COUNT_UNAVAILABLE;
        thread->counters[i].fd = is_counted ? event_source_open(&event->source, thread->id) : -1;
        if (is_counted && thread->counters[i].fd < 0 && errno != ESRCH && errno != ENOENT)
            mark_unavailable(event, "open it on every thread");
    }
}

static void close_threads(struct thread_list threads, size_t event_count)
{
    for (size_t t = 0; t < threads.count; t++) {
        struct thread_counter *thread_counters = threads.items[t].counters;
        for (size_t i = 0; thread_counters && i < event_count; i++)
            if (thread_counters[i].fd >= 0)
                close(thread_counters[i].fd);
        free(thread_counters);
    }
    free(threads.items);
}

/* A new thread has inherited the counters of its creator, so if the set of threads has changed, all
 * are opened again. Otherwise they stay open, which keeps the time between iterations short. */
static void update_threads(struct perf_counters *counters)
{
    struct thread_list threads = list_threads(counters);
    bool has_changed = threads.count != counters->threads.count;
    for (size_t t = 0; t < threads.count && !has_changed; t++)
        has_changed = threads.items[t].id != counters->threads.items[t].id;
    if (!has_changed) {
        free(threads.items);
        return;
    }
    close_threads(counters->threads, counters->event_count);
    counters->threads = threads;
    for (size_t t = 0; t < threads.count; t++)
        open_thread(counters, &threads.items[t], false);
}

/* ---- Intervals ---- */

static struct perf_reading read_counter(const struct counted_event *event,
                                        struct thread_counter *counter)
{
    struct perf_reading reading = {0};
    if (counter->fd >= 0 && event->source.method != COUNT_UNAVAILABLE &&
        !event_source_read(&event->source, counter->fd, &reading))
        counter->has_failed_read = true;
    return reading;
}

void perf_counters_start(struct perf_counters *counters)
{
    pthread_rwlock_wrlock(&counters->lock);
    update_threads(counters);
    for (size_t t = 0; t < counters->threads.count; t++) {
        for (size_t i = 0; i < counters->event_count; i++) {
            struct thread_counter *counter = &counters->threads.items[t].counters[i];
            *counter = (struct thread_counter){.fd = counter->fd};
            counter->start = counter->pause_start = read_counter(&counters->events[i], counter);
        }
    }
    pthread_rwlock_unlock(&counters->lock);
}

static void add_thread_counts(struct perf_counters *counters, struct counted_thread *thread)
{
    for (size_t i = 0; i < counters->event_count; i++) {
        struct counted_event *event = &counters->events[i];
        struct thread_counter *counter = &thread->counters[i];
        struct perf_reading whole = {0};
        perf_reading_add_difference(&whole, counter->start, read_counter(event, counter));
        perf_reading_add_difference(&event->totals[thread->role], counter->pause_total, whole);
        perf_reading_add_difference(&event->totals[ROLE_COLLECTOR], (struct perf_reading){0},
                                    counter->pause_total);
        event->is_incomplete[thread->role] |= counter->has_failed_read;
    }
}

/* A statistic in procfs is not inherited, but starts at 0 with its thread. */
static void add_counts_of_new_threads(struct perf_counters *counters)
{
    struct thread_list threads = list_threads(counters);
    for (size_t t = 0; t < threads.count; t++) {
        if (find_thread(counters->threads, threads.items[t].id))
            continue;
        open_thread(counters, &threads.items[t], true);
        add_thread_counts(counters, &threads.items[t]);
    }
    close_threads(threads, counters->event_count);
}

void perf_counters_stop(struct perf_counters *counters)
{
    pthread_rwlock_wrlock(&counters->lock);
    for (size_t t = 0; t < counters->threads.count; t++)
        add_thread_counts(counters, &counters->threads.items[t]);
    add_counts_of_new_threads(counters);
    pthread_rwlock_unlock(&counters->lock);
}

static void read_own_counters(struct perf_counters *counters, bool is_pause_end)
{
    pthread_rwlock_rdlock(&counters->lock);
    struct counted_thread *thread = find_thread(counters->threads, gettid());
    for (size_t i = 0; thread && i < counters->event_count; i++) {
        struct thread_counter *counter = &thread->counters[i];
        struct perf_reading reading = read_counter(&counters->events[i], counter);
        if (is_pause_end)
            perf_reading_add_difference(&counter->pause_total, counter->pause_start, reading);
        counter->pause_start = reading;
    }
    pthread_rwlock_unlock(&counters->lock);
}

void perf_counters_begin_pause(struct perf_counters *counters)
{
    read_own_counters(counters, false);
}

void perf_counters_end_pause(struct perf_counters *counters)
{
    read_own_counters(counters, true);
}

/* ---- The whole ---- */

struct perf_counters *perf_counters_new(pid_t process_id, struct string_list event_names,
                                        thread_classifier *classify_thread, void *classifier_data)
{
    struct perf_counters *counters = require_memory(malloc(sizeof *counters));
    *counters = (struct perf_counters){
        .process_id = process_id,
        .classify_thread = classify_thread,
        .classifier_data = classifier_data,
        .has_role = {[ROLE_MUTATOR] = true, [ROLE_COLLECTOR] = true},
        .event_count = event_names.count,
        .events = require_memory(calloc(event_names.count, sizeof *counters->events)),
    };
    pthread_rwlock_init(&counters->lock, NULL);
    /* Each event on each thread takes a file descriptor, and the soft limit is often 1,024. */
    getrlimit(RLIMIT_NOFILE, &counters->saved_file_limit);
    rlim_t max_file_count = counters->saved_file_limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){max_file_count, max_file_count});
    for (size_t i = 0; i < event_names.count; i++) {
        const struct perf_event *event = perf_event_find(event_names.items[i]);
        counters->events[i].name = event_names.items[i];
        counters->events[i].source =
            event ? event_source_probe(event, process_id)
                  : (struct event_source){.method = COUNT_UNAVAILABLE,
                                          .unavailable_reason = "this build has no such event"};
    }
    return counters;
}

void perf_counters_free(struct perf_counters *counters)
{
    close_threads(counters->threads, counters->event_count);
    setrlimit(RLIMIT_NOFILE, &counters->saved_file_limit);
    pthread_rwlock_destroy(&counters->lock);
    free(counters->events);
    free(counters);
}

static void add_event_counts(struct perf_counts *counts, const struct counted_event *event,
                             const bool has_role[ROLE_COUNT])
{
    struct number_map *maps[ROLE_COUNT] = {[ROLE_MUTATOR] = &counts->mutator,
                                           [ROLE_COLLECTOR] = &counts->collector,
                                           [ROLE_COMPILER] = &counts->compiler,
                                           [ROLE_OTHER] = &counts->other};
    double running_shares[ROLE_COUNT] = {0};
    for (enum thread_role role = 0; role < ROLE_COUNT; role++) {
        if (!has_role[role])
            continue;
        if (!maps[role]->items)
            *maps[role] = number_map_new(0);
        double count = perf_reading_scale_count(event->totals[role]);
        if (!isnan(count) && !event->is_incomplete[role])
            number_map_add(maps[role], event->name, count);
        running_shares[role] = perf_reading_get_running_share(event->totals[role]);
    }
    /* The other roles may run for only microseconds, so their shares would mislead. */
    double min_running_share = fmin(running_shares[ROLE_MUTATOR], running_shares[ROLE_COLLECTOR]);
    if (min_running_share < 1)
        number_map_add(&counts->running_share, event->name, min_running_share);
    if (event->source.method == COUNT_USER_MODE && !perf_event_is_clock(event->source.event))
        counts->user_only = string_list_append(counts->user_only, event->name);
    if (event->source.method == COUNT_FROM_PROCFS)
        counts->from_procfs = string_list_append(counts->from_procfs, event->name);
}

struct perf_counts perf_counters_summarize(const struct perf_counters *counters)
{
    struct perf_counts counts = {0};
    struct unavailable_event *unavailable =
        require_memory(calloc(counters->event_count, sizeof *unavailable));
    size_t unavailable_count = 0;
    for (size_t i = 0; i < counters->event_count; i++) {
        const struct counted_event *event = &counters->events[i];
        if (event->source.method == COUNT_UNAVAILABLE)
            unavailable[unavailable_count++] =
                (struct unavailable_event){event->name, event->source.unavailable_reason};
        else
            add_event_counts(&counts, event, counters->has_role);
    }
    if (unavailable_count)
        counts.unavailable = (struct unavailable_event_list){
            intern_bytes(unavailable, unavailable_count * sizeof *unavailable), unavailable_count};
    free(unavailable);
    return counts;
}
