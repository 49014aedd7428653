#include "common/event_source.h"

#include "common/interned.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* ---- procfs ---- */

/* In `stat`, counted from the field after the thread's name. */
enum { MINOR_FAULTS_FIELD = 7, MAJOR_FAULTS_FIELD = 9 };

/* A statistic is the sum of one or two numbers in a file. Each is found after the last occurrence
 * of `label`, by skipping `skipped_field_count` fields. */
static const struct procfs_location {
    const char *file_name;
    struct procfs_term {
        const char *label;
        unsigned skipped_field_count;
    } terms[2];
} PROCFS_LOCATIONS[] = {
    [PROCFS_CPU_NS] = {"schedstat", {{"", 0}}},
    [PROCFS_FAULTS] = {"stat", {{")", MINOR_FAULTS_FIELD}, {")", MAJOR_FAULTS_FIELD}}},
    [PROCFS_MINOR_FAULTS] = {"stat", {{")", MINOR_FAULTS_FIELD}}},
    [PROCFS_MAJOR_FAULTS] = {"stat", {{")", MAJOR_FAULTS_FIELD}}},
    [PROCFS_SWITCHES] = {"status",
                         {{"\nvoluntary_ctxt_switches:", 0}, {"\nnonvoluntary_ctxt_switches:", 0}}},
    [PROCFS_MIGRATIONS] = {"sched", {{"\nse.nr_migrations ", 1}}},
};

int open_thread_file(pid_t process_id, pid_t thread_id, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", process_id, thread_id, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

bool read_file_text(int fd, char *text, size_t capacity_bytes)
{
    ssize_t length = pread(fd, text, capacity_bytes - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static bool add_term(const char *text, struct procfs_term term, uint64_t *sum)
{
    const char *field = *term.label ? NULL : text;
    for (const char *match = text; *term.label && (match = strstr(match, term.label)); match++)
        field = match + strlen(term.label);
    for (unsigned i = 0; field && i < term.skipped_field_count; i++)
        field = strchr(field + strspn(field, " "), ' ');
    if (!field)
        return false;
    char *end = NULL;
    *sum += strtoull(field, &end, 10);
    return end != field && *end;
}

static bool read_procfs_statistic(int fd, enum procfs_statistic statistic, uint64_t *count)
{
    /* schedstat lags by up to a scheduler tick. Reading the calling thread's CPU clock brings its
     * own entry up to date, which a short pause needs. */
    if (statistic == PROCFS_CPU_NS)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &(struct timespec){0});
    const struct procfs_term *terms = PROCFS_LOCATIONS[statistic].terms;
    char text[16384];
    return read_file_text(fd, text, sizeof text) && add_term(text, terms[0], count) &&
           (!terms[1].label || add_term(text, terms[1], count));
}

/* ---- Any method ---- */

int event_source_open(const struct event_source *source, pid_t thread_id)
{
    if (source->method == COUNT_FROM_PROCFS)
        return open_thread_file(source->process_id, thread_id,
                                PROCFS_LOCATIONS[source->event->procfs_statistic].file_name);
    struct perf_event_attr attributes = {
        .type = source->event->type,
        .size = sizeof attributes,
        .config = source->event->config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .inherit = true,
        .exclude_kernel = source->method == COUNT_USER_MODE,
        .exclude_hv = source->method == COUNT_USER_MODE,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, thread_id, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

bool event_source_read(const struct event_source *source, int fd, struct perf_reading *reading)
{
    *reading = (struct perf_reading){0};
    if (source->method == COUNT_FROM_PROCFS)
        return read_procfs_statistic(fd, source->event->procfs_statistic, &reading->count);
    return read(fd, reading, sizeof *reading) == sizeof *reading;
}

/* ---- Choosing the method ---- */

/* Returns 0 or an errno. */
static int try_source(struct event_source source)
{
    int fd = event_source_open(&source, source.process_id);
    if (fd < 0)
        return errno;
    struct perf_reading reading;
    bool is_usable = event_source_read(&source, fd, &reading);
    close(fd);
    /* A kernel without scheduler statistics may write zeros. */
    if (source.method == COUNT_FROM_PROCFS && perf_event_is_clock(source.event))
        is_usable = is_usable && reading.count > 0;
    return is_usable ? 0 : ENODATA;
}

/* `allowed_level` is the highest perf_event_paranoid at which the event can be counted. */
static const char *describe_access_failure(int allowed_level)
{
    char text[16] = "";
    int fd = open("/proc/sys/kernel/perf_event_paranoid", O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        read_file_text(fd, text, sizeof text);
        close(fd);
    }
    long level = strtol(text, NULL, 10);
    if (level <= allowed_level)
        return "a security policy denies perf_event_open";
    return intern_printf("kernel.perf_event_paranoid is %ld, and must be at most %d", level,
                         allowed_level);
}

static const char *describe_failure(const struct event_source *source, int error_number)
{
    if (error_number == EACCES)
        return describe_access_failure(source->event->is_kernel_only ? 1 : 2);
    if (error_number == EPERM || error_number == ENOSYS)
        return intern_printf("perf_event_open is blocked (%s), as by a container's seccomp filter",
                             strerror(error_number));
    if (error_number != ENOENT && error_number != ENODEV && error_number != EOPNOTSUPP &&
        error_number != EINVAL)
        return intern_printf("perf_event_open failed: %s", strerror(error_number));
    if (source->event->type == PERF_TYPE_SOFTWARE)
        return "the kernel does not have this event";
    struct event_source cycles = {perf_event_find("cycles"), source->process_id,
                                  .method = COUNT_USER_MODE};
    return try_source(cycles) == ENOENT
               ? "the kernel has no PMU (hardware counters), as in many virtual machines"
               : "the processor does not count this event";
}

struct event_source event_source_probe(const struct perf_event *event, pid_t process_id)
{
    struct event_source source = {event, process_id, .method = COUNT_ALL_MODES};
    int error_number = try_source(source);
    /* In user mode, a kernel-only event could be opened but would always count 0. */
    if ((error_number == EACCES || error_number == EPERM) && !event->is_kernel_only) {
        source.method = COUNT_USER_MODE;
        error_number = try_source(source);
    }
    if (!error_number)
        return source;
    source.method = COUNT_FROM_PROCFS;
    if (event->procfs_statistic != PROCFS_NONE && try_source(source) == 0)
        return source;
    source.method = COUNT_UNAVAILABLE;
    source.unavailable_reason = describe_failure(&source, error_number);
    return source;
}
