/* Counts one event on one thread, by the best method that the kernel allows this user. Any thread,
 * except where a function says otherwise. */
#ifndef GCLAB_COMMON_EVENT_SOURCE_H
#define GCLAB_COMMON_EVENT_SOURCE_H

#include "common/perf_events.h"

#include <sys/types.h>

/* In order of preference. */
enum count_method { COUNT_ALL_MODES, COUNT_USER_MODE, COUNT_FROM_PROCFS, COUNT_UNAVAILABLE };

struct event_source {
    const struct perf_event *event;
    pid_t process_id;
    enum count_method method;
    const char *unavailable_reason; /* with COUNT_UNAVAILABLE */
};

/* Tries each method on the process's main thread. One thread at a time, because it interns. */
struct event_source event_source_probe(const struct perf_event *event, pid_t process_id);

/* Returns a file descriptor, or -1 with errno set. Except with COUNT_FROM_PROCFS, it also counts
 * the threads that this thread creates later. */
int event_source_open(const struct event_source *source, pid_t thread_id);

/* The running total. False if it is unknown, as in procfs once the thread has exited. */
bool event_source_read(const struct event_source *source, int fd, struct perf_reading *reading);

/* Opens /proc/PID/task/TID/NAME. Returns a file descriptor, or -1 with errno set. */
int open_thread_file(pid_t process_id, pid_t thread_id, const char *name);

/* Reads a file from its start, as a string that is truncated to fit. False if that fails. */
bool read_file_text(int fd, char *text, size_t capacity_bytes);

#endif
