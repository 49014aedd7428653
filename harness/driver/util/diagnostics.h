/* How the driver tells the user that something went wrong, or is worth knowing. */
#ifndef GCLAB_DIAGNOSTICS_H
#define GCLAB_DIAGNOSTICS_H

#include <glib.h>
#include <stdbool.h>

/* The exit statuses, which are also the codes of the errors in DRIVER_ERROR. */
enum exit_status { EXIT_STATUS_OK, EXIT_STATUS_FAILED, EXIT_STATUS_USAGE };

#define DRIVER_ERROR g_quark_from_static_string("gclab-driver")

/* Both set the error and return false, so that a check can end in `return fail_usage(...)`. */
bool fail_run(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool fail_usage(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints a line on standard error, unless the same line was printed before: many cells share one
 * cause. */
void print_notice(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Whether standard error can show a line that is redrawn in place, after ERASE_LINE. */
bool stderr_is_terminal(void);
#define ERASE_LINE "\r\033[K"

#endif
