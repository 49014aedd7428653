/* Builds and runs the command line of a JVM, for the other files of this directory. One thread at a
 * time. */
#ifndef GCLAB_BACKENDS_HOTSPOT_JAVA_H
#define GCLAB_BACKENDS_HOTSPOT_JAVA_H

#include <glib.h>
#include <stdbool.h>

/* The driver's environment without the variables from which a JVM reads options, and with a fixed
 * locale. */
GStrv java_build_environment(void);

/* A command line with the executable `java` and the options that every invocation needs. */
GStrvBuilder *java_command_new(const char *java);

void java_add_argument(GStrvBuilder *command, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Runs a short command in `directory`, or in the current one if that is NULL, and returns whether
 * it succeeded. `output` is always set: to both output streams, or to why it did not start. */
bool java_run_command(GStrvBuilder *command, const char *directory, char **output);

/* Joins the lines of a failed JVM's `output` that give the cause. */
char *java_extract_error(const char *output);

#endif
