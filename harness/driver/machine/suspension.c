#include "machine/suspension.h"

#include "machine/kernel_files.h"
#include "util/clock.h"
#include "util/diagnostics.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <time.h>

/* Far above the timer slack, and the time that a page fault or a hypervisor adds to a wake-up. */
#define MIN_UNEXPLAINED_DELAY_NS NS_PER_S

static atomic_uint suspension_count;

static void count_sigcont(int signal_number G_GNUC_UNUSED)
{
    suspension_count++;
}

void suspension_catch_sigcont(void)
{
    sigaction(SIGCONT, &(struct sigaction){.sa_handler = count_sigcont, .sa_flags = SA_RESTART},
              NULL);
}

unsigned suspension_get_count(void)
{
    return suspension_count;
}

static int64_t get_boottime_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* Absent if the kernel keeps no scheduler statistics. It then has no such file, or writes zeros,
 * although the third field counts the time slices that the process has had. */
static optional_integer read_run_delay_ns(void)
{
    uint64_t delay_ns =
        sum_matches_in_file("/proc/self", "schedstat", "^\\d+ (\\d+) [1-9]", UINT64_MAX);
    return delay_ns == UINT64_MAX ? ABSENT_INTEGER : make_integer((int64_t)delay_ns);
}

struct suspension_monitor suspension_monitor_make(pid_t child)
{
    return (struct suspension_monitor){.child = child, .run_delay_ns = read_run_delay_ns()};
}

/* A frozen process gets no signal. It wakes up late, without having waited for a CPU. */
bool wait_times_show_suspension(struct wait_times times)
{
    int64_t late_ns = times.boottime_ns - times.timeout_ns;
    return times.boottime_ns - times.monotonic_ns >= MIN_UNEXPLAINED_DELAY_NS ||
           (is_present(times.run_delay_ns) &&
            late_ns - get_integer(times.run_delay_ns) >= MIN_UNEXPLAINED_DELAY_NS);
}

/* Since the previous call. */
static optional_integer measure_run_delay_ns(struct suspension_monitor *monitor)
{
    optional_integer previous_ns = monitor->run_delay_ns;
    monitor->run_delay_ns = read_run_delay_ns();
    return is_present(previous_ns) && is_present(monitor->run_delay_ns)
               ? make_integer(get_integer(monitor->run_delay_ns) - get_integer(previous_ns))
               : ABSENT_INTEGER;
}

/* Returns true if the child is stopped, or was since the previous call. `received` is the SIGCHLD
 * that ended the wait, if any: waitid() no longer reports the stop of a child that has exited. */
static bool poll_child_stop(struct suspension_monitor *monitor, const siginfo_t *received)
{
    bool was_stopped = monitor->is_child_stopped ||
                       (received->si_pid == monitor->child &&
                        (received->si_code == CLD_STOPPED || received->si_code == CLD_CONTINUED));
    siginfo_t change = {0};
    if (waitid(P_PID, monitor->child, &change, WSTOPPED | WCONTINUED | WNOHANG) != 0 ||
        change.si_pid == 0)
        return was_stopped;
    /* A child that uses the terminal from the background would stop again after every SIGCONT, so
     * its timeout keeps running. */
    monitor->is_child_stopped =
        change.si_code == CLD_STOPPED && change.si_status != SIGTTIN && change.si_status != SIGTTOU;
    if (monitor->is_child_stopped)
        print_notice("process %d was stopped by a signal; waiting for `kill -CONT %d`",
                     monitor->child, monitor->child);
    return true;
}

int64_t suspension_monitor_wait(struct suspension_monitor *monitor, int64_t timeout_ns)
{
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    unsigned initial_count = suspension_count;
    /* The monotonic interval encloses the other, so preemption cannot imitate a system suspend. */
    int64_t monotonic_start_ns = get_monotonic_ns();
    int64_t boottime_start_ns = get_boottime_ns();
    siginfo_t received = {0};
    sigtimedwait(&child_signal, &received,
                 &(struct timespec){timeout_ns / NS_PER_S, timeout_ns % NS_PER_S});
    struct wait_times times = {.timeout_ns = timeout_ns};
    times.boottime_ns = get_boottime_ns() - boottime_start_ns;
    times.monotonic_ns = get_monotonic_ns() - monotonic_start_ns;
    /* Only after a late wake-up, so that reading the file does not disturb a valid trial. */
    if (times.boottime_ns - timeout_ns >= MIN_UNEXPLAINED_DELAY_NS)
        times.run_delay_ns = measure_run_delay_ns(monitor);
    if (poll_child_stop(monitor, &received) || wait_times_show_suspension(times))
        suspension_count++;
    return suspension_count == initial_count ? times.monotonic_ns : 0;
}
