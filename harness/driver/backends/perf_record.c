#include "backends/perf_record.h"

#include "machine/process.h"
#include "util/clock.h"
#include "util/diagnostics.h"
#include "util/text.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

/* For an acknowledgement, and for writing the rest of the profile. */
#define PERF_TIMEOUT_NS (2 * NS_PER_MINUTE)
#define POLL_INTERVAL_MS 250

struct perf_recorder {
    struct process_setup setup;
    ChildProcess *child; /* NULL if there is no socket */
    int socket_errno;
    int control_fd;
    bool has_failed;
};

/* perf ends its "ack\n" with a NUL byte, which may therefore precede the next one. */
static bool wait_for_acknowledgement(int fd)
{
    for (int64_t waited_ns = 0; waited_ns < PERF_TIMEOUT_NS && !get_interrupt_signal();
         waited_ns += POLL_INTERVAL_MS * NS_PER_MS) {
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, POLL_INTERVAL_MS) <= 0)
            continue;
        char reply[16];
        ssize_t length = recv(fd, reply, sizeof reply, 0);
        if (length <= 0 || memchr(reply, '\n', (size_t)length))
            return length > 0;
    }
    return false;
}

static bool send_command(PerfRecorder *recorder, const char *command)
{
    recorder->has_failed = recorder->has_failed ||
                           send(recorder->control_fd, command, strlen(command), MSG_NOSIGNAL) < 0 ||
                           !wait_for_acknowledgement(recorder->control_fd);
    return !recorder->has_failed;
}

bool perf_recorder_set_sampling(PerfRecorder *recorder, bool is_enabled)
{
    return send_command(recorder, is_enabled ? "enable\n" : "disable\n");
}

bool perf_recorder_has_failed(const PerfRecorder *recorder)
{
    return recorder->has_failed;
}

PerfRecorder *perf_recorder_start(pid_t process_id, const char *output_path)
{
    PerfRecorder *recorder = g_new0(PerfRecorder, 1);
    int fds[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) != 0) {
        *recorder = (PerfRecorder){.socket_errno = errno, .has_failed = true};
        return recorder;
    }
    g_autofree char *program = g_find_program_in_path("perf");
    /* The path is absolute, because perf takes "-" for standard output. */
    g_autofree char *path = g_canonicalize_filename(output_path ? output_path : "/dev/null", NULL);
    struct text pid_option = text_printf("--pid=%d", process_id);
    recorder->control_fd = fds[0];
    recorder->setup = (struct process_setup){
        .timeout_ns = PERF_TIMEOUT_NS, .stdin_fd = fds[1], .keeps_stderr_end = true};
    /* Waiting for BPF events would add a second to perf's exit. */
    recorder->child =
        process_start((const char *[]){program ? program : "perf", "record", "--delay=-1",
                                       "--control=fd:0,0", "--no-bpf-event", pid_option.text,
                                       "--output", path, output_path ? NULL : "--no-buildid", NULL},
                      &recorder->setup);
    close(fds[1]);
    /* perf reads its first command only when it has attached. */
    send_command(recorder, "ping\n");
    return recorder;
}

/* One line, without what perf prints for each `enable` and `disable`. */
static char *describe_perf_failure(const Process *process)
{
    g_auto(GStrv) words = g_regex_split_simple("(?:\\s|^.*(?:en|dis)abled$)+", process->stderr_text,
                                               G_REGEX_MULTILINE, 0);
    g_autofree char *text = g_strstrip(g_strjoinv(" ", words));
    Process summary = *process;
    summary.stderr_text = text;
    return process->end == PROCESS_EXITED && *text ? g_steal_pointer(&text)
                                                   : process_describe_failure(&summary);
}

char *perf_recorder_finish(PerfRecorder *recorder)
{
    g_autofree PerfRecorder *owned = recorder;
    if (!owned->child)
        return g_strdup_printf("cannot create a socket: %s", g_strerror(owned->socket_errno));
    /* perf completes the profile on SIGINT, and then raises that signal again. */
    process_send_signal(owned->child, SIGINT);
    g_autoptr(Process) process = process_wait(owned->child);
    close(owned->control_fd);
    bool has_completed = process_has_succeeded(process) ||
                         (process->end == PROCESS_SIGNALLED && process->code == SIGINT);
    return has_completed && !owned->has_failed ? NULL : describe_perf_failure(process);
}

bool perf_recorder_check_usable(GError **error)
{
    g_autofree char *program = g_find_program_in_path("perf");
    if (!program)
        return fail_usage(error,
                          "--perf-record: there is no `perf` on PATH; install it, as the "
                          "package linux-perf (Debian), linux-tools-generic (Ubuntu) or perf");
    g_autofree char *failure = perf_recorder_finish(perf_recorder_start(getpid(), NULL));
    if (!failure || get_interrupt_signal())
        return !failure;
    return fail_usage(error,
                      "--perf-record: `perf record` does not work here. It needs perf 5.12 or "
                      "later, kernel.perf_event_paranoid of at most 2, and no seccomp filter on "
                      "perf_event_open; %s",
                      failure);
}
