/* The backend of one of our runners: the driver's side of the protocol in docs/runners.md. */
#ifndef GCLAB_BACKENDS_RUNNER_H
#define GCLAB_BACKENDS_RUNNER_H

#include "backends/backend.h"

/* Asks the runner at `path` for its description. */
Backend *runner_backend_open(const char *path, const Machine *machine,
                             struct runner_description *description, GError **error);

/* A message of the protocol: a struct, and the table that defines it. */
struct runner_message {
    const struct schema *schema;
    void *object;
};

#define RUNNER_MESSAGE(tag, object) ((struct runner_message){tag##_get_schema(), (object)})
#define NO_RUNNER_MESSAGE ((struct runner_message){0})

/* Runs a verb until its process ends. */
Process *runner_call_verb(const char *path, const char *verb, struct runner_message request,
                          const struct process_setup *setup);

/* NULL unless the runner exited with 0 and printed one JSON object. */
struct json_t *runner_parse_output(const Process *process);

/* Returns NULL, or why the process has given no valid answer. */
char *runner_decode_answer(const Process *process, struct runner_message answer);

/* Both calls and decodes a verb that measures nothing, and whose failure is an error. `machine` may
 * be NULL. */
bool runner_query(const char *path, const char *verb, struct runner_message request,
                  struct runner_message answer, const Machine *machine, GError **error);

#endif
