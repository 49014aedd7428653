#include "backends/hotspot/trial.h"

#include "backends/hotspot/java.h"
#include "backends/hotspot/settings.h"
#include "backends/hotspot/twin_answer.h"
#include "backends/hotspot/twins.h"
#include "gclog/log_summary.h"
#include "gclog/log_trace.h"
#include "util/diagnostics.h"
#include "util/text.h"

#include <errno.h>
#include <glib/gstdio.h>

/* There are two logs, because the summary needs the twins' clock, and log viewers need the default
 * decorators. The JVM runs in the directory of its classes, which also receives these logs and any
 * crash report. So no path needs quoting for -Xlog or -cp, and the command is the same in every
 * run.
 */
#define SUMMARY_LOG "summary.log"
#define USER_LOG "gc.log"
#define SUMMARY_TAGS "gc,gc+init,gc+heap,gc+phases,gc+stats,safepoint"

enum { MIN_PERF_MAP_FEATURE = 16 };

static void add_request_properties(GStrvBuilder *command, const struct trial_request *request)
{
    const struct schema *schema = trial_request_get_schema();
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        const void *member = (const char *)request + field->offset;
        if (field->type == FIELD_INTEGER && field_is_present(field, member))
            java_add_argument(command, "-Dgclab.%s=%" G_GINT64_FORMAT, field_get_json_name(field),
                              get_integer(*(const optional_integer *)member));
    }
    for (size_t i = 0; i < request->params.count; i++)
        java_add_argument(command, "-Dgclab.params.%s=%" G_GINT64_FORMAT,
                          request->params.items[i].name, request->params.items[i].value);
}

static GStrv build_argv(const struct jvm_trial *trial)
{
    const struct trial_request *request = trial->request;
    g_autoptr(GStrvBuilder) command = java_command_new(trial->jvm->java);
    g_strv_builder_add(command, "-XX:-PrintWarnings"); /* jvm_resolve_flags() has reported them */
    jvm_add_settings(command, trial->jvm, trial->collector, request);
    g_strv_builder_add_many(command, "-XX:+ExitOnOutOfMemoryError",
                            "-Xlog:" SUMMARY_TAGS ":file=" SUMMARY_LOG ":timenanos:filecount=0",
                            NULL);
    if (request->gc_log)
        g_strv_builder_add(command, "-Xlog:gc*,safepoint:file=" USER_LOG "::filecount=0");
    /* The JVM then writes /tmp/perf-PID.map, where `perf report` finds the compiled methods. */
    if (request->perf_record && trial->jvm->feature >= MIN_PERF_MAP_FEATURE)
        g_strv_builder_add_many(command, "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit",
                                NULL);
    else if (request->perf_record)
        print_notice("Java %s writes no map of its compiled methods, so its profiles show them as "
                     "addresses; JDK %d and later do",
                     trial->jvm->version, MIN_PERF_MAP_FEATURE);
    /* If serve() were inlined into the loop that waits for arrivals, it would be deoptimised with
     * that loop, and at a low rate it would take minutes to be compiled again. */
    if (is_present(request->rate))
        g_strv_builder_add_many(command, "-XX:CompileCommand=quiet",
                                "-XX:CompileCommand=dontinline,twins.*::serve", NULL);

    g_autofree char *class_name = twins_format_class_name(request->workload);
    java_add_argument(command, "-Dgclab.twin=%s", class_name);
    add_request_properties(command, request);
    if (trial->collector == hotspot_collector_find("epsilon"))
        g_strv_builder_add(command, "-Dgclab.never_reclaims=true");
    g_strv_builder_add_many(command, "-cp", ".", "trial.Trial", NULL);
    return g_strv_builder_end(command);
}

static Process *run_jvm(const struct jvm_trial *trial, char **argv, struct process_setup setup)
{
    g_auto(GStrv) environment = java_build_environment();
    setup.environment = environment;
    setup.working_directory = trial->class_directory;
    return process_run((const char *const *)argv, &setup);
}

static struct build_info describe_build(const struct jvm *jvm, char **argv)
{
    g_autofree char *command = g_strjoinv(" ", argv);
    g_autofree char *utf8_command = g_utf8_make_valid(command, -1);
    return (struct build_info){.jvm = intern_string(jvm->version),
                               .command = intern_string(utf8_command)};
}

/* Replaces a successful `record`, which may be NULL. A failed one keeps its own cause. */
static void fail_trial(TrialRecord **record, const char *message)
{
    if (*record && (*record)->status == TRIAL_OK) {
        g_autofree char *utf8_message = g_utf8_make_valid(message, -1);
        trial_record_free(*record);
        *record = trial_record_new(TRIAL_CRASHED, "%s", utf8_message);
    } else {
        print_notice("%s", message);
    }
}

/* Fails the trial unless `error_number` is 0. */
static void check_user_file(TrialRecord **record, const char *option, const char *path,
                            int error_number)
{
    if (!error_number)
        return;
    g_autofree char *message =
        g_strdup_printf(INCOMPLETE_FILE_FORMAT, option, path, g_strerror(error_number));
    fail_trial(record, message);
}

/* Returns 0 or an errno. Opens `target_path` instead of replacing it, because it may be a pipe or a
 * symbolic link. */
static int copy_user_log(const char *source_path, const char *target_path)
{
    g_autoptr(GMappedFile) log = g_mapped_file_new(source_path, FALSE, NULL);
    size_t log_bytes = log ? g_mapped_file_get_length(log) : 0;
    if (!log_bytes)
        return 0;
    FILE *target = fopen(target_path, "we");
    if (!target)
        return errno;
    int error_number = fwrite(g_mapped_file_get_contents(log), log_bytes, 1, target) ? 0 : errno;
    return fclose(target) == 0 ? error_number : errno;
}

/* Also removes the logs. `*record` may be NULL or a failure, when the user still gets the log and
 * the trace. */
static void read_logs(const struct jvm_trial *trial, const struct twin_answer *answer,
                      TrialRecord **record)
{
    const struct trial_request *request = trial->request;
    g_autofree char *user_path = g_build_filename(trial->class_directory, USER_LOG, NULL);
    if (request->gc_log)
        check_user_file(record, "--gc-log", request->gc_log,
                        copy_user_log(user_path, request->gc_log));
    g_remove(user_path);

    g_autofree char *summary_path = g_build_filename(trial->class_directory, SUMMARY_LOG, NULL);
    FILE *log = fopen(summary_path, "re");
    g_remove(summary_path);
    if (!log)
        return;
    if (*record && (*record)->status == TRIAL_OK && answer->has_window)
        log_summarize(log, answer->window, &(*record)->measurements, &(*record)->timeline);
    if (request->trace)
        check_user_file(record, "--trace", request->trace,
                        log_write_trace(log, request->trace, answer->window));
    fclose(log);
}

/* Returns 0, or the errno of a failed attempt to append an empty line to the log. */
static int try_append_to_log(const char *path)
{
    FILE *log = fopen(path, "ae");
    if (!log)
        return errno;
    fputc('\n', log);
    return fclose(log) == 0 ? 0 : errno;
}

/* Returns the message for a log that the JVM could not write completely, or NULL. The JVM continues
 * after a failed write. JDK 17 and later report it, which also shows a disk that was full only for
 * a while. For a JVM that does not, the sign is a log that still cannot grow. */
static char *check_logs_complete(const struct jvm_trial *trial, const Process *process)
{
    g_autoptr(GRegex) report =
        g_regex_new("Could not (?:flush|write) log: (?:file=)?(.*?)(?: \\(([^(]*) \\(\\d+\\)\\))?$",
                    G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool is_reported = g_regex_match(report, process->stderr_text, 0, &match);
    g_autofree char *name = is_reported ? g_match_info_fetch(match, 1) : g_strdup(SUMMARY_LOG);
    g_autofree char *path = g_canonicalize_filename(name, trial->class_directory);
    g_autofree char *reported_cause = is_reported ? g_match_info_fetch(match, 2) : NULL;
    const char *cause = reported_cause && *reported_cause ? reported_cause : "a write failed";
    if (!is_reported) {
        int error_number = try_append_to_log(path);
        if (!error_number)
            return NULL;
        cause = g_strerror(error_number);
    }
    g_autofree char *option = trial->request->gc_log && g_str_equal(name, USER_LOG)
                                  ? g_strdup_printf("--gc-log %s: ", trial->request->gc_log)
                                  : g_strdup("");
    return g_strdup_printf("%sthe JVM's log %s is incomplete: %s; free disk space, raise `ulimit "
                           "-f`, or set TMPDIR to another directory",
                           option, path, cause);
}

/* Extends the text that a crash's message quotes, because a JVM reports its crashes and its
 * failures to start on standard output. */
static void append_failure_cause(Process *process, const struct twin_answer *answer,
                                 const char *output)
{
    g_autofree char *cause = answer->error ? g_strdup(answer->error) : java_extract_error(output);
    GString *text = g_string_new(process->stderr_text);
    text_append_item(text, "; ", cause);
    g_free(process->stderr_text);
    process->stderr_text = g_string_free(text, false);
}

TrialRecord *jvm_run_trial(const struct jvm_trial *trial, const struct process_setup *setup)
{
    g_auto(GStrv) argv = build_argv(trial);
    g_autoptr(Process) process = run_jvm(trial, argv, *setup);

    /* The exit status is ignored, because a JVM that runs out of memory exits with 3. */
    g_autofree char *output = g_utf8_make_valid(process->output, -1);
    struct twin_answer answer = twin_answer_parse(output, trial->request->rate);
    if (!answer.json && *output)
        append_failure_cause(process, &answer, output);
    TrialRecord *record = backend_decode_answer(trial->collector_name, process, answer.json, setup);
    g_autofree char *log_failure = check_logs_complete(trial, process);
    if (log_failure)
        fail_trial(&record, log_failure);
    read_logs(trial, &answer, &record);
    if (record)
        record->config.build = describe_build(trial->jvm, argv);
    if (record && record->status == TRIAL_OK) {
        record->measurements.latency = answer.latency;
        answer.latency = (struct latency_summary){0};
    }
    twin_answer_clear(&answer);
    return record;
}
