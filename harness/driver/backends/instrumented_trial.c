#include "backends/instrumented_trial.h"

#include "backends/perf_record.h"
#include "common/handshake.h"
#include "common/perf_counters.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

struct session {
    const struct trial_request *request;
    const struct process_setup *setup; /* the caller's */
    bool counts_events;
    int socket_fd;
    bool is_attached, has_interval;
    char *collector_thread_pattern; /* optional */
    /* Both optional. */
    struct perf_counters *counters;
    PerfRecorder *recorder;
};

static enum thread_role classify_jvm_thread(void *data, const char *name)
{
    const char *pattern = ((const struct session *)data)->collector_thread_pattern;
    if (pattern && g_regex_match_simple(pattern, name, G_REGEX_ANCHORED, 0))
        return ROLE_COLLECTOR;
    return g_regex_match_simple("^(C[12] Compiler|JVMCI|Sweeper thread)", name, 0, 0)
               ? ROLE_COMPILER
               : ROLE_OTHER;
}

/* `arguments` follows HANDSHAKE_ATTACH and its space. */
static bool attach_instruments(struct session *session, const char *arguments)
{
    g_auto(GStrv) words = g_strsplit(arguments, " ", 2);
    int64_t process_id = 0;
    if (!words[0] || !g_ascii_string_to_signed(words[0], 10, 1, INT32_MAX, &process_id, NULL))
        return false;
    session->is_attached = true;
    session->collector_thread_pattern = g_strdup(words[1]);
    const struct trial_request *request = session->request;
    if (session->counts_events)
        session->counters = perf_counters_new((pid_t)process_id, request->perf_events,
                                              classify_jvm_thread, session);
    if (!request->perf_record)
        return true;
    /* perf would keep the profile of a suspended attempt as FILE.old. */
    if (g_file_test(request->perf_record, G_FILE_TEST_IS_REGULAR))
        g_remove(request->perf_record);
    session->recorder = perf_recorder_start((pid_t)process_id, request->perf_record);
    return !perf_recorder_has_failed(session->recorder);
}

static bool handle_message(struct session *session, const char *message)
{
    if (!session->is_attached)
        return g_str_has_prefix(message, HANDSHAKE_ATTACH " ") &&
               attach_instruments(session, message + strlen(HANDSHAKE_ATTACH " "));
    bool is_start = g_str_equal(message, HANDSHAKE_START);
    if (!is_start && !g_str_equal(message, HANDSHAKE_STOP))
        return false;
    if (session->counters && !is_start)
        perf_counters_stop(session->counters);
    if (session->recorder && !perf_recorder_set_sampling(session->recorder, is_start))
        return false;
    if (session->counters && is_start)
        perf_counters_start(session->counters);
    session->has_interval |= !is_start;
    return true;
}

/* The `tick` of the trial's process. */
static void serve_handshake(void *data)
{
    struct session *session = data;
    char message[512] = "";
    if (recv(session->socket_fd, message, sizeof message - 1, MSG_DONTWAIT) <= 0) {
        if (session->setup->tick)
            session->setup->tick(session->setup->tick_data);
    } else if (!handle_message(session, message) ||
               send(session->socket_fd, "\n", 1, MSG_NOSIGNAL) < 0) {
        shutdown(session->socket_fd, SHUT_RDWR);
    }
}

/* A message raises SIGCHLD, for which process_wait() is waiting. So it is served at once, without
 * polling or a second thread. `fds[1]` is for the child. */
static bool open_sockets(int fds[2])
{
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, fds) != 0)
        return false;
    fcntl(fds[0], F_SETOWN, getpid());
    fcntl(fds[0], F_SETSIG, SIGCHLD);
    fcntl(fds[0], F_SETFL, O_ASYNC);
    return true;
}

static void replace_with_crash(TrialRecord **record, const char *subject, const char *cause)
{
    TrialRecord *crash = trial_record_new(TRIAL_CRASHED, "%s: %s", subject, cause);
    crash->config = (*record)->config;
    trial_record_free(*record);
    *record = crash;
}

/* Frees the instruments. `*record` is NULL after an interrupt. */
static void finish_session(struct session *session, TrialRecord **record)
{
    if (session->counters && *record && (*record)->status == TRIAL_OK)
        (*record)->measurements.perf = perf_counters_summarize(session->counters);
    g_clear_pointer(&session->counters, perf_counters_free);
    g_free(session->collector_thread_pattern);

    const char *path = session->request->perf_record;
    bool has_aborted_trial = session->recorder && perf_recorder_has_failed(session->recorder);
    g_autofree char *failure = session->recorder ? perf_recorder_finish(session->recorder) : NULL;
    if (failure && get_interrupt_signal())
        g_clear_pointer(record, trial_record_free);
    if (path && (failure || !*record) && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_remove(path);
    if (!*record)
        return;
    bool has_succeeded = (*record)->status == TRIAL_OK;
    if (failure && (has_succeeded || has_aborted_trial))
        replace_with_crash(record, intern_printf("--perf-record %s: perf failed", path), failure);
    else if (has_succeeded && !session->has_interval)
        replace_with_crash(record, "the process did not report its measured iterations",
                           "rebuild it against this gclab");
}

TrialRecord *backend_run_instrumented_trial(Backend *backend, const struct trial_config *config,
                                            const struct trial_request *request,
                                            const struct process_setup *setup)
{
    bool counts_events = request->perf_events.count && config_is_hotspot(config);
    if (!counts_events && !request->perf_record)
        return backend->ops->run_trial(backend, config, request, setup);
    int fds[2];
    if (!open_sockets(fds))
        return trial_record_new(TRIAL_CRASHED, "cannot create a socket: %s", g_strerror(errno));
    struct session session = {request, setup, counts_events, .socket_fd = fds[0]};
    struct trial_request handshake_request = *request;
    handshake_request.handshake = make_integer(1);
    struct process_setup handshake_setup = *setup;
    handshake_setup.stdin_fd = fds[1];
    handshake_setup.tick = serve_handshake;
    handshake_setup.tick_data = &session;
    TrialRecord *record =
        backend->ops->run_trial(backend, config, &handshake_request, &handshake_setup);
    close(fds[0]);
    close(fds[1]);
    finish_session(&session, &record);
    return record;
}
