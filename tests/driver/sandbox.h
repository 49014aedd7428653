/* Runs the real gclab executable in a temporary directory, which is also the test's working
 * directory and holds gclab's default result file and temporary files. The test's main thread only.
 */
#ifndef GCLAB_TEST_SANDBOX_H
#define GCLAB_TEST_SANDBOX_H

#include "json_fields.h"
#include "machine/process.h"
#include "util/clock.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define WAIT_TIMEOUT_NS NS_PER_MINUTE

#define sandbox_test(test) cmocka_unit_test_setup_teardown(test, enter_sandbox, leave_sandbox)

/* Leaving removes the directory and restores the environment variables. */
int enter_sandbox(void **state);
int leave_sandbox(void **state);

/* From now on run_gclab() runs a copy of the driver that has these fake runners, such as
 * "serial hang". */
void use_fake_runners(const char *names);

/* Until the sandbox is left, gclab finds neither. */
void hide_java_and_gnuplot(void);

/* The argument vector for `arguments`, which are quoted as for a shell. */
GStrv build_gclab_argv(const char *arguments);

/* Asserts the exit status. The sandbox owns the process, until the next call. */
const Process *run_gclab(int expected_status, const char *arguments);

/* Does not wait, and discards the output. `prepare_child` is optional, and runs before exec(). */
GPid start_gclab(const char *arguments, GSpawnChildSetupFunc prepare_child);

/* Asserts success. Returns standard output on one line, so that a phrase is found wherever it was
 * wrapped. */
const char *capture_stdout(const char *arguments);
const char *capture_stdout_with_status(int expected_status, const char *arguments);

/* Asserts success. Returns standard error, without the warnings about the test machine. */
const char *capture_stderr(const char *arguments);

/* Asserts that gclab exits with 2, prints `expected_message`, runs no trial and has no output. */
void assert_usage_error(const char *arguments, const char *expected_message);

/* The sandbox owns what these return. */
const char *read_file(const char *path);
const json_t *read_records(const char *path);
const json_t *read_record(const char *path, size_t index);

/* One field of every record in the file, as JSON without its quotes and separated by spaces. A
 * missing field gives "absent". */
const char *read_fields(const char *path, const char *field_path);

/* Also creates the parent directories. */
void write_file(const char *path, const char *contents);

/* Appends records of serial/trees, whose speeds differ by 0.1%. `fields` adds or replaces members,
 * with ' for ". */
void append_forks(const char *path, int fork_count, double ops_per_s, const char *fields);

/* Writes an executable shell script. */
void write_script(const char *path, const char *commands);

void assert_contains(const char *text, const char *substring);
void assert_matches(const char *text, const char *pattern);

/* Polls `is_satisfied(data)`. After WAIT_TIMEOUT_NS, fails the test with "timed out waiting
 * for `description`". */
void wait_until(bool (*is_satisfied)(const void *data), const void *data, const char *description);

/* Calls wait_until() for a file to exist. */
void wait_for_file(const char *path);

/* Reaps a child process and returns its status, as waitpid() gives it. After the same timeout,
 * kills it and fails the test. */
int wait_for_child(GPid pid, const char *description);

#endif
