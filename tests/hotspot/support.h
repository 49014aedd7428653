/* Support for the HotSpot tests: trials on the JVM of JAVA_HOME or PATH, and assertions on their
 * records. The test's main thread only. */
#ifndef GCLAB_TEST_HOTSPOT_SUPPORT_H
#define GCLAB_TEST_HOTSPOT_SUPPORT_H

#include "backends/hotspot/hotspot.h"
#include "sandbox.h"

/* `expected` is a JSON object with ' for ", whose keys are paths as in json_fields.h. Each of those
 * fields of `actual` must have the same type and value. */
void assert_fields_equal(const json_t *actual, const char *expected);

/* A group's setup and teardown. Without a JVM, the program exits with CTest's code for skipped. */
int open_installed_jvm(void **state);
int close_installed_jvm(void **state);

const struct jvm *get_installed_jvm(void);

/* The backend of a collector of that JVM. All such backends share the compiled twins. */
Backend *create_backend(const char *collector);

/* Returns the standard output. Fails the test if the command fails or exceeds a timeout. */
char *run_command(const char *const *argv);

struct trial_request decode_request(const json_t *json);

/* Runs a trial, and returns its record as JSON. Takes ownership of `request`. Fails the test if the
 * trial exceeds a timeout. */
json_t *run_twin(const char *collector, json_t *request);

#endif
