/* Reads the kernel's files under /proc and /sys. `root` is "/", or a directory that tests
 * substitute for it. Any thread. */
#ifndef GCLAB_MACHINE_KERNEL_FILES_H
#define GCLAB_MACHINE_KERNEL_FILES_H

#include <glib.h>
#include <stdint.h>

/* The first capture group of each match of `pattern`; empty if the file cannot be read. */
GStrv find_matches_in_file(const char *directory, const char *name, const char *pattern);

/* The sum of those groups as integers, or `fallback` if there are none. */
uint64_t sum_matches_in_file(const char *directory, const char *name, const char *pattern,
                             uint64_t fallback);

/* The directories of this process's cgroup and its ancestors. `controller` names a controller of
 * cgroup v1, or is NULL for v2. In a container only the topmost directory may exist. */
GStrv list_cgroup_directories(const char *root, const char *controller);

#endif
