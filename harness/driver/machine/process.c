#include "machine/process.h"

#include "machine/suspension.h"
#include "util/clock.h"
#include "util/text.h"

#include <gclab/size.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Rare enough not to disturb a trial on the same CPU. */
#define TICK_NS (250 * NS_PER_MS)
#define MAX_OUTPUT_BYTES (64 * GC_MIB)
#define MAX_STDERR_BYTES 2000

static volatile sig_atomic_t interrupt_signal;

static void record_interrupt(int signal_number)
{
    interrupt_signal = signal_number;
}

void catch_interrupts(void)
{
    struct sigaction action = {.sa_handler = record_interrupt};
    struct sigaction hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN) /* as it is under nohup */
        sigaction(SIGHUP, &action, NULL);
    /* A file that reaches its size limit is then an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    /* An inherited SIG_IGN would have the kernel discard the children's statuses. */
    signal(SIGCHLD, SIG_DFL);
    suspension_catch_sigcont();
}

int get_interrupt_signal(void)
{
    return interrupt_signal;
}

struct child {
    const struct process_setup *setup;
    pid_t parent, pid;
    /* Files in memory: unlike pipes they need no reader during a measurement, and unlike temporary
     * files they cannot be left behind. */
    int stdout_fd, stderr_fd;
    GError *start_error;
};

static void prepare_child(void *data)
{
    const struct child *child = data;
    /* In a separate process group, Ctrl-C reaches only the driver and is not mistaken for a crash.
     */
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != child->parent)
        _exit(EXIT_FAILURE);
    if (child->setup->machine && !machine_pin(child->setup->machine)) {
        perror("cannot pin the process to its CPUs");
        _exit(EXIT_FAILURE);
    }
}

static bool has_ended(pid_t pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == pid;
}

/* Leaves the child unreaped, so that its PID still identifies its process group. */
static enum process_end wait_for_end(const struct child *child)
{
    const struct process_setup *setup = child->setup;
    sigset_t child_signal, previous_mask;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, &previous_mask);
    struct suspension_monitor monitor = suspension_monitor_make(child->pid);
    int64_t remaining_ns = setup->timeout_ns;
    enum process_end end = PROCESS_EXITED;
    while (!has_ended(child->pid)) {
        if (interrupt_signal || remaining_ns <= 0) {
            end = PROCESS_TIMED_OUT;
            break;
        }
        if (setup->tick)
            setup->tick(setup->tick_data);
        remaining_ns -= suspension_monitor_wait(&monitor, MIN(remaining_ns, TICK_NS));
    }
    sigprocmask(SIG_SETMASK, &previous_mask, NULL);
    return end;
}

static void reap_child(const struct child *child, Process *process)
{
    process->end = wait_for_end(child);
    kill(-child->pid, SIGKILL);
    int status = 0;
    struct rusage usage = {0};
    TEMP_FAILURE_RETRY(wait4(child->pid, &status, 0, &usage));
    process->peak_rss_bytes = (uint64_t)usage.ru_maxrss * GC_KIB;
    process->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    if (process->end == PROCESS_EXITED && WIFSIGNALED(status))
        process->end = PROCESS_SIGNALLED;
    /* A scheduler signals the child along with the driver; that is no crash either. */
    if (interrupt_signal && !process_has_succeeded(process))
        process->end = PROCESS_INTERRUPTED;
}

static char *read_and_close_file(int fd, size_t max_bytes, bool keeps_end)
{
    struct stat status = {0};
    fstat(fd, &status);
    size_t size = MIN((size_t)status.st_size, max_bytes);
    char *contents = g_malloc(size + 1);
    ssize_t length = pread(fd, contents, size, keeps_end ? status.st_size - (off_t)size : 0);
    contents[MAX(length, 0)] = '\0';
    close(fd);
    return contents;
}

ChildProcess *process_start(const char *const *argv, const struct process_setup *setup)
{
    struct child *child = g_new(struct child, 1);
    *child = (struct child){
        .setup = setup,
        .parent = getpid(),
        .stdout_fd = memfd_create("stdout", MFD_CLOEXEC),
        .stderr_fd = memfd_create("stderr", MFD_CLOEXEC),
    };
    g_spawn_async_with_fds(setup->working_directory, (char **)argv, setup->environment,
                           G_SPAWN_DO_NOT_REAP_CHILD, prepare_child, child, &child->pid,
                           setup->stdin_fd ? setup->stdin_fd : -1, child->stdout_fd,
                           child->stderr_fd, &child->start_error);
    return child;
}

void process_send_signal(const ChildProcess *child, int signal_number)
{
    if (!child->start_error)
        kill(child->pid, signal_number);
}

Process *process_wait(ChildProcess *child)
{
    Process *process = g_new0(Process, 1);
    g_autoptr(GError) error = child->start_error;
    if (!error)
        reap_child(child, process);
    g_autofree char *stderr_bytes =
        read_and_close_file(child->stderr_fd, MAX_STDERR_BYTES, child->setup->keeps_stderr_end);
    process->output = read_and_close_file(child->stdout_fd, MAX_OUTPUT_BYTES, false);
    process->stderr_text = g_strstrip(g_utf8_make_valid(error ? error->message : stderr_bytes, -1));
    g_free(child);
    return process;
}

Process *process_run(const char *const *argv, const struct process_setup *setup)
{
    return process_wait(process_start(argv, setup));
}

void process_free(Process *process)
{
    g_free(process->output);
    g_free(process->stderr_text);
    g_free(process);
}

bool process_has_succeeded(const Process *process)
{
    return process->end == PROCESS_EXITED && process->code == 0;
}

static struct text describe_end(const Process *process)
{
    switch (process->end) {
    case PROCESS_EXITED:
        return text_printf("exited with status %d and no usable answer", process->code);
    case PROCESS_SIGNALLED:
        if (process->code == SIGKILL)
            return text_printf("was killed from outside, probably by the kernel for lack of "
                               "memory; free some, or try a smaller --heap");
        return text_printf("died of signal %d (%s)", process->code, g_strsignal(process->code));
    case PROCESS_TIMED_OUT:
        return text_printf("did not end in time");
    case PROCESS_INTERRUPTED:
        return text_printf("was interrupted");
    default:
        return text_printf("could not be started");
    }
}

char *process_describe_failure(const Process *process)
{
    return g_strconcat("the process ", describe_end(process).text,
                       *process->stderr_text ? ": " : "", process->stderr_text, NULL);
}
