/* Calls the real runners of this build without the driver. */
#ifndef GCLAB_TEST_TRIAL_CALL_H
#define GCLAB_TEST_TRIAL_CALL_H

#include "sandbox.h"

static inline char *get_runner_path(const char *collector)
{
    g_autofree char *build_directory = g_path_get_dirname(GCLAB);
    return g_strdup_printf("%s/runners/gclab-%s", build_directory, collector);
}

/* The request is JSON with ' for ". Fails the test unless the runner answers with a JSON object. */
static inline G_GNUC_PRINTF(3, 4) json_t *call_runner(const char *collector, const char *verb,
                                                      const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *request = g_strdelimit(g_strdup_vprintf(format, arguments), "'", '"');
    va_end(arguments);
    g_autofree char *path = get_runner_path(collector);
    struct process_setup setup = {.timeout_ns = 2 * NS_PER_MINUTE};
    g_autoptr(Process) process = process_run((const char *[]){path, verb, request, NULL}, &setup);
    json_t *answer = json_loads(process->output, 0, NULL);
    if (!process_has_succeeded(process) || !json_is_object(answer))
        fail_msg("%s %s %s: %s", path, verb, request, process_describe_failure(process));
    return answer;
}

#endif
