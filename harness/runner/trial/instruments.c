#include "runner/trial/instruments.h"

#include "common/handshake.h"
#include "common/perf_counters.h"

#include <errno.h>
#include <gclab/collector.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

struct instruments {
    bool has_handshake, has_started;
    struct perf_counters *counters; /* optional */
    struct gc_pause_observer pause_observer;
};

static void send_handshake(const struct instruments *instruments, const char *message)
{
    char reply = 0;
    if (instruments->has_handshake &&
        (TEMP_FAILURE_RETRY(send(STDIN_FILENO, message, strlen(message), MSG_NOSIGNAL)) < 0 ||
         TEMP_FAILURE_RETRY(recv(STDIN_FILENO, &reply, 1, 0)) != 1)) {
        fprintf(stderr, "the driver did not acknowledge \"%s\" on standard input\n", message);
        _exit(EXIT_FAILURE);
    }
}

/* The harness starts no threads but the mutators, so this also covers those of a library. */
static enum thread_role classify_as_collector(void *data, const char *name)
{
    (void)data;
    (void)name;
    return ROLE_COLLECTOR;
}

static void begin_pause(void *counters)
{
    perf_counters_begin_pause(counters);
}

static void end_pause(void *counters)
{
    perf_counters_end_pause(counters);
}

struct instruments *instruments_new(const struct trial_request *request)
{
    bool has_handshake = get_integer_or(request->handshake, 0);
    if (!has_handshake && !request->perf_events.count)
        return NULL;
    struct instruments *instruments = gc_native_new(1, sizeof *instruments);
    instruments->has_handshake = has_handshake;
    if (request->perf_events.count)
        instruments->counters =
            perf_counters_new(getpid(), request->perf_events, classify_as_collector, NULL);
    instruments->pause_observer =
        (struct gc_pause_observer){begin_pause, end_pause, instruments->counters};
    return instruments;
}

void instruments_free(struct instruments *instruments)
{
    if (instruments->counters)
        perf_counters_free(instruments->counters);
    free(instruments);
}

void instruments_start(struct instruments *instruments, gc_heap *heap)
{
    if (!instruments->has_started)
        send_handshake(instruments, intern_printf(HANDSHAKE_ATTACH " %d", getpid()));
    instruments->has_started = true;
    send_handshake(instruments, HANDSHAKE_START);
    if (!instruments->counters)
        return;
    heap->record.pause_observer = &instruments->pause_observer;
    perf_counters_start(instruments->counters);
}

void instruments_stop(struct instruments *instruments)
{
    if (instruments->counters)
        perf_counters_stop(instruments->counters);
    send_handshake(instruments, HANDSHAKE_STOP);
}

void instruments_fill_measurements(const struct instruments *instruments,
                                   struct measurements *measurements)
{
    if (instruments->counters)
        measurements->perf = perf_counters_summarize(instruments->counters);
}
