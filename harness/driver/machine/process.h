/* Runs child processes so that they never outlive the driver, however that ends. Main thread only.
 */
#ifndef GCLAB_MACHINE_PROCESS_H
#define GCLAB_MACHINE_PROCESS_H

#include "machine/machine.h"

#include <stdint.h>

struct process_setup {
    const Machine *machine;        /* whose chosen CPUs the process is pinned to; optional */
    int64_t timeout_ns;            /* does not count suspensions (machine/suspension.h) */
    const char *working_directory; /* optional */
    char **environment;            /* optional */
    int stdin_fd;                  /* 0 for /dev/null */
    bool keeps_stderr_end;         /* a long `stderr_text` loses its start instead */
    void (*tick)(void *data);      /* called a few times a second, and on SIGCHLD; optional */
    void *tick_data;
};

enum process_end {
    PROCESS_NOT_STARTED,
    PROCESS_EXITED,
    PROCESS_SIGNALLED,
    PROCESS_TIMED_OUT,
    PROCESS_INTERRUPTED,
};

typedef struct {
    enum process_end end;
    int code;          /* the exit status, or the signal */
    char *output;      /* standard output */
    char *stderr_text; /* standard error, as valid UTF-8 truncated for a message */
    uint64_t peak_rss_bytes;
} Process;

/* Returns once the process, and whatever it started, has ended. */
Process *process_run(const char *const *argv, const struct process_setup *setup);
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

/* process_run() in two steps, for a process that runs beside another. `setup` must outlive it, and
 * its timeout starts with process_wait(), which frees the ChildProcess. */
typedef struct child ChildProcess;
ChildProcess *process_start(const char *const *argv, const struct process_setup *setup);
void process_send_signal(const ChildProcess *child, int signal_number);
Process *process_wait(ChildProcess *child);

bool process_has_succeeded(const Process *process);

/* Says why a process gave no usable answer, with its standard error. */
char *process_describe_failure(const Process *process);

/* From now on SIGINT, SIGTERM, SIGPIPE and SIGHUP end the current child instead of the driver,
 * which must then clean up and raise get_interrupt_signal(). */
void catch_interrupts(void);

/* 0 until one has arrived. */
int get_interrupt_signal(void);

#endif
