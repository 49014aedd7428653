#include "backends/executable.h"

#include "results/arguments.h"
#include "results/reader.h"
#include "util/diagnostics.h"

#include <sys/mman.h>
#include <unistd.h>

struct executable_backend {
    Backend base;
    const char *path;
    struct string_list common_arguments;
};

static TrialRecord *describe_missing_record(const Process *process, const GError *read_error)
{
    if (read_error)
        return trial_record_new(TRIAL_CRASHED, "%s", read_error->message);
    if (process->end == PROCESS_EXITED && process->code == EXIT_STATUS_USAGE)
        return trial_record_new(TRIAL_UNSUPPORTED, "%s", process->stderr_text);
    g_autofree char *failure = process_describe_failure(process);
    return trial_record_new(TRIAL_CRASHED, "%s", failure);
}

static TrialRecord *run_trial(Backend *backend, const struct trial_config *config,
                              const struct trial_request *request G_GNUC_UNUSED,
                              const struct process_setup *setup)
{
    const struct executable_backend *executable = (const struct executable_backend *)backend;
    /* In memory, so that no write to a disk overlaps the next trial. */
    int descriptor = memfd_create("record", MFD_CLOEXEC);
    g_autofree char *output_path = g_strdup_printf("/proc/%d/fd/%d", getpid(), descriptor);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, executable->path, "run", "--forks", "1", "--out", output_path,
                            NULL);
    g_strv_builder_addv(builder, (const char **)executable->common_arguments.items);
    arguments_add_config(builder, config);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(Process) process = process_run((const char *const *)argv, setup);
    g_autoptr(GError) read_error = NULL;
    g_autoptr(ResultReader) reader =
        result_reader_open(output_path, TRUNCATION_ANYWHERE, &read_error);
    g_autoptr(TrialRecord) record = reader ? result_reader_read_record(reader, &read_error) : NULL;
    close(descriptor);
    if (get_interrupt_signal())
        return NULL;
    return record ? g_steal_pointer(&record) : describe_missing_record(process, read_error);
}

static void destroy_backend(Backend *backend)
{
    g_free(backend);
}

static bool check_is_gclab(const char *path, const struct process_setup *setup, GError **error)
{
    g_autoptr(Process) process = process_run((const char *[]){path, "list", NULL}, setup);
    g_autofree char *failure = process_describe_failure(process);
    if (!process_has_succeeded(process))
        return fail_usage(error, "%s: not a working gclab: %s", path, failure);
    return *process->output || fail_usage(error, "%s: not a gclab: it lists no collectors", path);
}

Backend *executable_backend_open(const char *path, struct string_list common_arguments,
                                 const struct process_setup *setup, GError **error)
{
    static const struct backend_ops OPS = {.run_trial = run_trial, .destroy = destroy_backend};
    if (!check_is_gclab(path, setup, error))
        return NULL;
    struct executable_backend *executable = g_new(struct executable_backend, 1);
    *executable = (struct executable_backend){
        {.ops = &OPS, .completes_records = true}, intern_string(path), common_arguments};
    return &executable->base;
}
