#include "cluster/job.h"

#include "machine/process.h"
#include "util/clock.h"
#include "util/diagnostics.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A short job is noticed soon, and a long one costs the controller two requests a minute. */
#define MIN_POLL_INTERVAL_NS (200 * NS_PER_MS)
#define MAX_POLL_INTERVAL_NS (30 * NS_PER_S)
#define BACKOFF_FACTOR 1.25
#define SQUEUE_TIMEOUT_NS (2 * NS_PER_MINUTE)
#define MAX_OUTAGE_MINUTES 15
#define MAX_HOLD_NS (15 * NS_PER_MINUTE)

/* In any other state a task may still write to its files. */
static const char *const FINAL_STATES[] = {
    "BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
    "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT",  NULL,
};

static const char *const WAITING_STATES[] = {"PENDING", "REQUEUED", "REQUEUE_FED", NULL};

/* A task leaves these only by `scontrol release` or `scancel`. */
static const char *const HELD_STATES[] = {"REQUEUE_HOLD", "RESV_DEL_HOLD", "SPECIAL_EXIT", NULL};

struct task_counts {
    unsigned running_count, pending_count, held_count;
    struct text pending_reason, held_reason; /* of the first such task */
};

static GMatchInfo *match_lines(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    GMatchInfo *match = NULL;
    g_regex_match(regex, text, 0, &match);
    return match;
}

static struct text get_match_group(const GMatchInfo *match, int group_index)
{
    g_autofree char *text = g_match_info_fetch(match, group_index);
    return text_printf("%s", text ? text : "");
}

Job *job_new(const char *sbatch_output)
{
    Job *job = g_new0(Job, 1);
    job->max_hold_ns = MAX_HOLD_NS;
    job->final_states = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GMatchInfo) match = match_lines("^(\\d+)(?:;(\\S+))?$", sbatch_output);
    if (g_match_info_matches(match)) {
        job->id = get_match_group(match, 1);
        job->cluster = get_match_group(match, 2);
    }
    return job;
}

void job_free(Job *job)
{
    g_hash_table_unref(job->final_states);
    g_free(job);
}

const char *job_get_final_state(const Job *job, unsigned index)
{
    return g_hash_table_lookup(job->final_states, text_printf("%u", index).text);
}

/* Filters in the user's environment, such as SQUEUE_PARTITION, could hide the job. */
static GStrv get_unfiltered_environment(void)
{
    GStrv environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "SQUEUE_") || g_str_has_prefix(*name, "SCANCEL_"))
            environment = g_environ_unsetenv(environment, *name);
    return environment;
}

static GStrv build_slurm_argv(const Job *job, const char *program, const char *const *arguments)
{
    g_autofree char *path = g_find_program_in_path(program);
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add(argv, path ? path : program);
    if (*job->cluster.text)
        g_strv_builder_add(argv, text_printf("--clusters=%s", job->cluster.text).text);
    g_strv_builder_addv(argv, (const char **)arguments);
    return g_strv_builder_end(argv);
}

/* process_run() would kill scancel at once, because an interrupt is already pending. */
static void cancel_job(const Job *job)
{
    const char *id = job->id.text;
    g_auto(GStrv) argv = build_slurm_argv(job, "scancel", (const char *[]){id, NULL});
    g_auto(GStrv) environment = get_unfiltered_environment();
    int status = 0;
    if (g_spawn_sync(NULL, argv, environment, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL,
                     &status, NULL) &&
        status == 0)
        print_notice("cancelled Slurm job %s", id);
    else
        print_notice("could not cancel Slurm job %s; run `scancel %s`", id, id);
}

/* Sleeps for `*interval_ns` unless interrupted, and then increases it. */
static void sleep_with_backoff(int64_t *interval_ns)
{
    int64_t end_ns = get_monotonic_ns() + *interval_ns;
    while (!get_interrupt_signal() && get_monotonic_ns() < end_ns)
        usleep(MIN_POLL_INTERVAL_NS / NS_PER_US / 4);
    *interval_ns = MIN((int64_t)(*interval_ns * BACKOFF_FACTOR), MAX_POLL_INTERVAL_NS);
}

/* Returns squeue's output, and retries while the controller is down. A purged job has no lines. */
static char *query_queue(const Job *job, const char *const *arguments, GError **error)
{
    g_auto(GStrv) argv = build_slurm_argv(job, "squeue", arguments);
    g_auto(GStrv) environment = get_unfiltered_environment();
    struct process_setup setup = {.timeout_ns = SQUEUE_TIMEOUT_NS, .environment = environment};
    int64_t deadline_ns = get_monotonic_ns() + MAX_OUTAGE_MINUTES * NS_PER_MINUTE;
    for (int64_t interval_ns = MIN_POLL_INTERVAL_NS; !get_interrupt_signal();
         sleep_with_backoff(&interval_ns)) {
        g_autoptr(Process) squeue = process_run((const char *const *)argv, &setup);
        if (process_has_succeeded(squeue) || strstr(squeue->stderr_text, "Invalid job id"))
            return g_steal_pointer(&squeue->output);
        if (squeue->end == PROCESS_INTERRUPTED)
            break;
        g_autofree char *cause = process_describe_failure(squeue);
        if (squeue->end == PROCESS_NOT_STARTED || get_monotonic_ns() > deadline_ns) {
            fail_run(error,
                     "squeue: %s\nA job that was submitted goes on; run this again when squeue "
                     "works, to collect its results",
                     cause);
            return NULL;
        }
        print_notice("squeue fails, and is asked again for up to %d minutes: %s",
                     MAX_OUTAGE_MINUTES, cause);
    }
    fail_run(error, "interrupted");
    return NULL;
}

bool job_find_by_script(Job *job, const char *script_path, GError **error)
{
    struct text user = text_printf("--user=%u", getuid());
    const char *arguments[] = {"--noheader", "--all", user.text, "--format=%F %o", NULL};
    g_autofree char *lines = query_queue(job, arguments, error);
    if (!lines)
        return false;
    g_autoptr(GMatchInfo) match = match_lines("^(\\d+) (.*)$", lines);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *command = g_match_info_fetch(match, 2);
        if (g_str_equal(command, script_path))
            job->id = get_match_group(match, 1);
    }
    return true;
}

/* Most holds show only in the reason of a pending task, such as JobHeldAdmin, JobHoldMaxRequeue or
 * "launch failed requeued held". */
static bool is_task_held(const char *state, const char *reason)
{
    return g_strv_contains(HELD_STATES, state) ||
           (g_str_equal(state, "PENDING") &&
            g_regex_match_simple("^JobH[eo]ld|\\bheld\\b", reason, 0, 0));
}

static void count_unfinished_task(struct task_counts *counts, const char *state, const char *reason)
{
    bool has_reason = !g_str_equal(reason, "None");
    if (is_task_held(state, reason)) {
        if (counts->held_count++ == 0)
            counts->held_reason =
                has_reason ? text_printf("%s: %.40s", state, reason) : text_printf("%s", state);
    } else if (!g_strv_contains(WAITING_STATES, state)) {
        counts->running_count++;
    } else if (counts->pending_count++ == 0 && has_reason) {
        counts->pending_reason = text_printf(" (%.30s)", reason);
    }
}

static bool count_tasks(Job *job, struct task_counts *counts, GError **error)
{
    struct text jobs = text_printf("--jobs=%s", job->id.text);
    const char *arguments[] = {"--noheader", "--array",           "--states=all",
                               jobs.text,    "--format=%K %T %r", NULL};
    g_autofree char *lines = query_queue(job, arguments, error);
    if (!lines)
        return false;
    *counts = (struct task_counts){0};
    g_autoptr(GMatchInfo) match = match_lines("^(\\d\\S*) (\\S+) (.*)$", lines);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        struct text state = get_match_group(match, 2);
        if (g_strv_contains(FINAL_STATES, state.text))
            g_hash_table_insert(job->final_states, g_match_info_fetch(match, 1),
                                g_strdup(state.text));
        else
            count_unfinished_task(counts, state.text, get_match_group(match, 3).text);
    }
    return true;
}

static void show_progress(const Job *job, const struct task_counts *counts,
                          struct text *previous_line)
{
    struct text held = NO_TEXT;
    if (counts->held_count) {
        held = text_printf(", %u held (%s)", counts->held_count, counts->held_reason.text);
        print_notice("Slurm job %s has held tasks, which start only after `scontrol release %s`",
                     job->id.text, job->id.text);
    }
    struct text line =
        text_printf("Slurm job %s: %u running, %u waiting%s%s", job->id.text, counts->running_count,
                    counts->pending_count, counts->pending_reason.text, held.text);
    if (stderr_is_terminal())
        fprintf(stderr, ERASE_LINE "%s", line.text);
    else if (!g_str_equal(line.text, previous_line->text))
        fprintf(stderr, "%s\n", line.text);
    *previous_line = line;
}

bool job_wait_for_end(Job *job, GError **error)
{
    struct task_counts counts;
    struct text previous_line = NO_TEXT;
    int64_t last_active_ns = get_monotonic_ns();
    for (int64_t interval_ns = MIN_POLL_INTERVAL_NS; count_tasks(job, &counts, error);
         sleep_with_backoff(&interval_ns)) {
        if (counts.running_count + counts.pending_count > 0) {
            last_active_ns = get_monotonic_ns();
        } else if (counts.held_count == 0) {
            fputs(stderr_is_terminal() ? ERASE_LINE : "", stderr);
            return true;
        } else if (get_monotonic_ns() - last_active_ns >= job->max_hold_ns) {
            return fail_run(error,
                            "every remaining task of Slurm job %s is held (%s); run `scontrol "
                            "release %s` or `scancel %s`, and then run this again",
                            job->id.text, counts.held_reason.text, job->id.text, job->id.text);
        }
        show_progress(job, &counts, &previous_line);
    }
    if (get_interrupt_signal())
        cancel_job(job);
    return false;
}
