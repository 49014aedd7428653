/* The batch script is in the directory from just before a submission until the job is seen to have
 * ended. So a driver that dies at any point leaves evidence that there may be a job to wait for. */
#include "cluster/slurm.h"

#include "cluster/batch.h"
#include "cluster/job.h"
#include "machine/process.h"
#include "util/clock.h"
#include "util/diagnostics.h"

#include <glib/gstdio.h>

/* sbatch itself retries for minutes when the queue is full. */
#define SBATCH_TIMEOUT_NS (15 * NS_PER_MINUTE)
#define SHELL_SIGNAL_BASE 128

static const char *const DEFAULT_OPTIONS[] = {
    "--parsable",   "--job-name=gclab", "--nodes=1", "--exclusive", "--open-mode=append",
    "--no-requeue", /* a requeued task would finish its comparison on another node */
    NULL,
};

static char *get_job_id_path(const char *directory)
{
    return g_build_filename(directory, "job.id", NULL);
}

static bool check_options(struct string_list options, GError **error)
{
    for (size_t i = 0; i < options.count; i++) {
        const char *option = options.items[i];
        if (g_regex_match_simple("^(-a|-W$|--(array|wait|wrap)(=|$))", option, 0, 0))
            return fail_usage(error,
                              "sbatch option %s: gclab chooses the tasks and waits for them "
                              "itself; leave it out",
                              option);
    }
    return true;
}

/* Such as "--array=1-3,7". */
static char *format_array_option(const GArray *shards)
{
    const unsigned *shard = &g_array_index(shards, unsigned, 0);
    GString *option = g_string_new("--array=");
    for (unsigned first = 0, last = 0; first < shards->len; first = ++last) {
        while (last + 1 < shards->len && shard[last + 1] == shard[last] + 1)
            last++;
        g_string_append_printf(option, "%s%u", first ? "," : "", shard[first]);
        if (last > first)
            g_string_append_printf(option, "-%u", shard[last]);
    }
    return g_string_free(option, false);
}

static Process *run_sbatch(const char *sbatch, const struct slurm_array *array,
                           const char *script_path)
{
    g_autofree char *tasks = format_array_option(array->shards);
    g_autofree char *output = batch_format_output_option(array->directory);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, sbatch, tasks, output, NULL);
    g_strv_builder_addv(builder, (const char **)DEFAULT_OPTIONS);
    for (size_t i = 0; i < array->options.count; i++)
        g_strv_builder_add(builder, array->options.items[i]);
    g_strv_builder_add(builder, script_path);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    return process_run((const char *const *)argv,
                       &(struct process_setup){.timeout_ns = SBATCH_TIMEOUT_NS});
}

static bool fail_submission(const Process *sbatch, GError **error)
{
    if (sbatch->end == PROCESS_EXITED)
        return fail_run(error, "sbatch submitted no job; check the options for it. It said:\n%s",
                        *sbatch->stderr_text ? sbatch->stderr_text : "nothing");
    g_autofree char *cause = process_describe_failure(sbatch);
    return fail_run(error, "sbatch: %s; see with squeue whether it submitted the job", cause);
}

static Job *submit_job(const char *program, const struct slurm_array *array, GError **error)
{
    g_autofree char *script_path = batch_get_script_path(array->directory);
    g_autofree char *id_path = get_job_id_path(array->directory);
    g_remove(id_path);
    if (!batch_write_script(array, error))
        return NULL;
    g_autoptr(Process) sbatch = run_sbatch(program, array, script_path);
    g_autoptr(Job) job = job_new(sbatch->output);
    /* With --quiet there is a job but no ID in the output. */
    if (!*job->id.text && process_has_succeeded(sbatch) &&
        !job_find_by_script(job, script_path, error))
        return NULL;
    if (!*job->id.text) {
        fail_submission(sbatch, error);
        return NULL;
    }
    /* If this fails, a later run finds the job by its script. */
    g_file_set_contents(id_path, sbatch->output, -1, NULL);
    if (*sbatch->stderr_text)
        print_notice("%s", sbatch->stderr_text);
    print_notice("submitted Slurm job %s with %u task%s", job->id.text, array->shards->len,
                 get_plural_suffix(array->shards->len));
    return g_steal_pointer(&job);
}

static bool wait_and_clean_up(Job *job, const char *directory, GError **error)
{
    if (*job->id.text && !job_wait_for_end(job, error))
        return false;
    g_autofree char *script_path = batch_get_script_path(directory);
    g_autofree char *id_path = get_job_id_path(directory);
    g_remove(script_path);
    g_remove(id_path);
    return true;
}

/* Empty if the task completed. `state` is NULL if the controller has purged the job, and `status`
 * may be missing because a file can appear late on a network file system. */
static struct text describe_failure(const char *state, int status, bool has_log)
{
    if (status == 0 || g_strcmp0(state, "COMPLETED") == 0)
        return NO_TEXT;
    if (state && (status == NO_EXIT_STATUS || !g_str_equal(state, "FAILED")))
        return text_printf("ended as %s", state);
    if (status > SHELL_SIGNAL_BASE)
        return text_printf("was ended by signal %d (%s)", status - SHELL_SIGNAL_BASE,
                           g_strsignal(status - SHELL_SIGNAL_BASE));
    if (status != NO_EXIT_STATUS)
        return text_printf("ended as FAILED with exit status %d", status);
    return text_printf(has_log ? "left no exit status: it was killed or lost its node"
                               : "was cancelled or never started");
}

static bool check_task(const Job *job, const char *directory, unsigned shard)
{
    g_autofree char *log = batch_get_log_path(directory, shard);
    bool has_log = g_file_test(log, G_FILE_TEST_EXISTS);
    const char *state = job_get_final_state(job, shard);
    struct text failure =
        describe_failure(state, batch_read_exit_status(directory, shard), has_log);
    if (!*failure.text)
        return true;
    bool was_launched = g_strcmp0(state, "FAILED") == 0;
    print_notice("task %u of Slurm job %s %s; %s %s%s", shard, job->id.text, failure.text,
                 has_log ? "see" : "there is no", log,
                 was_launched && !has_log ? ", so check that the nodes share that directory" : "");
    return false;
}

bool slurm_run_array(const struct slurm_array *array, bool *all_completed, GError **error)
{
    *all_completed = array->shards->len == 0;
    if (*all_completed)
        return true;
    if (!check_options(array->options, error))
        return false;
    g_autofree char *sbatch = g_find_program_in_path("sbatch");
    if (!sbatch)
        return fail_usage(error, "--slurm: there is no sbatch on PATH; run this where Slurm jobs "
                                 "are submitted, or use --shard I/N with another scheduler");
    g_autoptr(Job) job = submit_job(sbatch, array, error);
    if (!job || !wait_and_clean_up(job, array->directory, error))
        return false;
    *all_completed = true;
    for (unsigned i = 0; i < array->shards->len; i++)
        *all_completed &=
            check_task(job, array->directory, g_array_index(array->shards, unsigned, i));
    return true;
}

bool slurm_wait_for_earlier_job(const char *directory, GError **error)
{
    g_autofree char *script_path = batch_get_script_path(directory);
    if (!g_file_test(script_path, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *id_path = get_job_id_path(directory);
    g_autofree char *sbatch_output = NULL;
    g_file_get_contents(id_path, &sbatch_output, NULL, NULL);
    g_autoptr(Job) job = job_new(sbatch_output ? sbatch_output : "");
    if (!*job->id.text && !job_find_by_script(job, script_path, error))
        return false;
    if (*job->id.text)
        print_notice("waiting for Slurm job %s, which an earlier run submitted", job->id.text);
    return wait_and_clean_up(job, directory, error);
}
