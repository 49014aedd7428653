/* Directories in TMPDIR that a later gclab removes if their creator was killed. Main thread only.
 */
#ifndef GCLAB_UTIL_TEMPORARY_DIRECTORY_H
#define GCLAB_UTIL_TEMPORARY_DIRECTORY_H

#include <glib.h>

/* Returns the absolute path, which the caller frees, or NULL with an error. */
char *temporary_directory_create(GError **error);

/* Removes a directory from temporary_directory_create(), with everything in it. */
void temporary_directory_remove(const char *path);

/* Removes those that this user created on this host, and whose process has ended. Errors are
 * ignored. */
void temporary_directory_remove_abandoned(void);

#endif
