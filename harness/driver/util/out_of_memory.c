#include "util/out_of_memory.h"

#include "util/diagnostics.h"

#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* Allocates nothing, and is safe in a signal handler. */
G_NORETURN static void exit_out_of_memory(void)
{
    static const char MESSAGE[] = "gclab: out of memory; raise the memory limit (ulimit -v), or "
                                  "select fewer records with --cell\n";
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
    _exit(EXIT_STATUS_FAILED);
}

/* Jansson reports a failure as NULL, which its callers use for an absent value. */
static void *allocate_or_exit(size_t byte_count)
{
    void *allocation = malloc(byte_count);
    if (!allocation)
        exit_out_of_memory();
    return allocation;
}

/* g_malloc() has no hook other than its fatal message. */
static void handle_glib_error(const char *domain, GLogLevelFlags level, const char *message,
                              void *data)
{
    if (strstr(message, "failed to allocate"))
        exit_out_of_memory();
    g_log_default_handler(domain, level, message, data);
}

/* require_memory() and GLib's printf functions abort directly after the allocation that failed.
 * After any other abort(), returning lets the signal end the process. */
static void handle_abort(int signal_number G_GNUC_UNUSED)
{
    if (errno == ENOMEM)
        exit_out_of_memory();
}

void install_out_of_memory_handlers(void)
{
    json_set_alloc_funcs(allocate_or_exit, free);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, handle_glib_error, NULL);
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = handle_abort, .sa_flags = SA_RESETHAND},
              NULL);
}
