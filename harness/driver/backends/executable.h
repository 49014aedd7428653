/* The backend of another gclab executable, of any version. It is used only through its command line
 * and its records, which are stable; the protocol of its runners is not. */
#ifndef GCLAB_BACKENDS_EXECUTABLE_H
#define GCLAB_BACKENDS_EXECUTABLE_H

#include "backends/backend.h"

/* Fails unless `path` is a working gclab. `common_arguments` are passed to it for every trial.
 *
 * If a trial gives no record, its result has only a status and a message, and no `format`: it is
 * `unsupported` if the executable refuses the cell, and otherwise `crashed`. */
Backend *executable_backend_open(const char *path, struct string_list common_arguments,
                                 const struct process_setup *setup, GError **error);

#endif
