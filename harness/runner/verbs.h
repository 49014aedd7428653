/* The verbs of a runner, as docs/runners.md defines them, and the conversions that they share. The
 * main thread only. */
#ifndef GCLAB_RUNNER_VERBS_H
#define GCLAB_RUNNER_VERBS_H

#include "common/runner_protocol.h"
#include "common/trial_request.h"

#include <gclab/heap.h>
#include <jansson.h>

struct runner_description runner_describe_collector(void);
struct flag_resolution runner_resolve_flags(const struct trial_request *request);

/* The caller frees the result with trial_record_free(). */
struct trial_record *runner_run_trial(const struct trial_request *request);

struct check_catalog runner_list_checks(void);
struct check_result runner_run_check(const struct check_request *request);
json_t *runner_explain_collector(void);

/* Prints why the request is invalid, and exits with status 2. */
_Noreturn void reject_request(const char *format, ...) __attribute__((format(printf, 1, 2)));

struct gc_options get_heap_options(const struct trial_request *request);

struct string_list list_capability_names(unsigned capabilities);

#endif
