#include "util/diagnostics.h"

#include <stdio.h>
#include <unistd.h>

bool fail_run(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(DRIVER_ERROR, EXIT_STATUS_FAILED, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_usage(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(DRIVER_ERROR, EXIT_STATUS_USAGE, format, arguments));
    va_end(arguments);
    return false;
}

void print_notice(const char *format, ...)
{
    static GHashTable *printed;
    if (!printed)
        printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    va_list arguments;
    va_start(arguments, format);
    char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (g_hash_table_add(printed, line))
        fprintf(stderr, "%sgclab: %s\n", stderr_is_terminal() ? ERASE_LINE : "", line);
}

bool stderr_is_terminal(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}
