/* What the driver does when it cannot allocate memory: it prints a message and exits with
 * EXIT_STATUS_FAILED, so no caller checks an allocation and no output lacks a part. Main thread
 * only. */
#ifndef GCLAB_UTIL_OUT_OF_MEMORY_H
#define GCLAB_UTIL_OUT_OF_MEMORY_H

/* Covers Jansson, GLib and require_memory(). Call it before the first use of Jansson. */
void install_out_of_memory_handlers(void);

#endif
