/* Writes whole files and removes directories. Any thread. */
#ifndef GCLAB_UTIL_FILES_H
#define GCLAB_UTIL_FILES_H

#include <glib.h>
#include <stdbool.h>

/* A regular file is replaced atomically; a device, a pipe or a link is written through. */
bool file_write(const char *path, const GString *contents, GError **error);

/* Also removes the files in it, but does not recurse. Errors are ignored. */
void directory_remove(const char *directory);

#endif
