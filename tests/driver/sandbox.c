#include "sandbox.h"

#include "util/text.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#define POLL_INTERVAL_US 10000

static struct {
    char *directory;
    GStrv original_environment;
    const char *executable;
    Process *process;
    GPtrArray *owned_strings;
    json_t *owned_json;
} sandbox;

static char *free_at_teardown(char *text)
{
    g_ptr_array_add(sandbox.owned_strings, text);
    return text;
}

int enter_sandbox(void **state G_GNUC_UNUSED)
{
    sandbox.directory = g_dir_make_tmp("gclab test XXXXXX", NULL);
    sandbox.original_environment = g_get_environ();
    sandbox.executable = GCLAB;
    sandbox.owned_strings = g_ptr_array_new_with_free_func(g_free);
    sandbox.owned_json = json_array();
    /* GLib has cached its own temporary directory by now, so this affects only the children. */
    g_setenv("TMPDIR", free_at_teardown(g_build_filename(sandbox.directory, "tmp", NULL)), true);
    g_setenv("XDG_DATA_HOME", free_at_teardown(g_build_filename(sandbox.directory, "data", NULL)),
             true);
    return g_chdir(sandbox.directory) || g_mkdir("tmp", 0700);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED)
{
    return g_remove(path);
}

static void restore_environment(GStrv environment)
{
    clearenv();
    for (char **entry = environment; *entry; entry++) {
        g_auto(GStrv) name_and_value = g_strsplit(*entry, "=", 2);
        g_setenv(name_and_value[0], name_and_value[1], true);
    }
}

int leave_sandbox(void **state G_GNUC_UNUSED)
{
    int failed = g_chdir("/") || nftw(sandbox.directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    restore_environment(sandbox.original_environment);
    g_strfreev(sandbox.original_environment);
    g_free(sandbox.directory);
    g_clear_pointer(&sandbox.process, process_free);
    g_ptr_array_unref(sandbox.owned_strings);
    json_decref(sandbox.owned_json);
    return failed;
}

void use_fake_runners(const char *names)
{
    g_autofree char *driver = NULL;
    size_t size = 0;
    g_mkdir_with_parents("bin/runners", 0700);
    assert_true(g_file_get_contents(GCLAB, &driver, &size, NULL));
    assert_true(g_file_set_contents_full("bin/gclab", driver, (gssize)size, 0, 0700, NULL));
    sandbox.executable = "bin/gclab";
    g_auto(GStrv) list = g_strsplit(names, " ", 0);
    for (char **name = list; *name; name++)
        assert_int_equal(symlink(FAKE_RUNNER, text_printf("bin/runners/gclab-%s", *name).text), 0);
}

void hide_java_and_gnuplot(void)
{
    g_unsetenv("JAVA_HOME");
    g_setenv("PATH", "bin", true);
}

GStrv build_gclab_argv(const char *arguments)
{
    g_autofree char *executable = g_shell_quote(sandbox.executable);
    g_autofree char *line = g_strjoin(" ", executable, arguments, NULL);
    GStrv argv = NULL;
    assert_true(g_shell_parse_argv(line, NULL, &argv, NULL));
    return argv;
}

const Process *run_gclab(int expected_status, const char *arguments)
{
    g_auto(GStrv) argv = build_gclab_argv(arguments);
    struct process_setup setup = {.timeout_ns = 2 * NS_PER_MINUTE};
    g_clear_pointer(&sandbox.process, process_free);
    sandbox.process = process_run((const char *const *)argv, &setup);
    if (sandbox.process->end != PROCESS_EXITED || sandbox.process->code != expected_status)
        fail_msg("gclab %s: expected status %d, but %s\n%s", arguments, expected_status,
                 free_at_teardown(process_describe_failure(sandbox.process)),
                 sandbox.process->output);
    return sandbox.process;
}

GPid start_gclab(const char *arguments, GSpawnChildSetupFunc prepare_child)
{
    g_auto(GStrv) argv = build_gclab_argv(arguments);
    GSpawnFlags flags =
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    GPid pid = 0;
    assert_true(g_spawn_async(NULL, argv, NULL, flags, prepare_child, NULL, &pid, NULL));
    return pid;
}

const char *capture_stdout(const char *arguments)
{
    return capture_stdout_with_status(0, arguments);
}

const char *capture_stdout_with_status(int expected_status, const char *arguments)
{
    Process *process = (Process *)run_gclab(expected_status, arguments);
    g_auto(GStrv) words = g_regex_split_simple("\\s+", process->output, 0, 0);
    g_free(process->output);
    return process->output = g_strjoinv(" ", words);
}

const char *capture_stderr(const char *arguments)
{
    Process *process = (Process *)run_gclab(0, arguments);
    g_auto(GStrv) parts = g_regex_split_simple("gclab: warning: .*\n?", process->stderr_text, 0, 0);
    g_free(process->stderr_text);
    return process->stderr_text = g_strstrip(g_strjoinv("", parts));
}

void assert_usage_error(const char *arguments, const char *expected_message)
{
    const Process *process = run_gclab(2, arguments);
    assert_contains(process->stderr_text, expected_message);
    assert_null(strstr(process->stderr_text, "[1/"));
    assert_string_equal(process->output, "");
}

const char *read_file(const char *path)
{
    char *contents = NULL;
    if (!g_file_get_contents(path, &contents, NULL, NULL))
        fail_msg("cannot read %s", path);
    return free_at_teardown(contents);
}

const json_t *read_records(const char *path)
{
    json_t *records = json_array();
    json_array_append_new(sandbox.owned_json, records);
    g_auto(GStrv) lines = g_strsplit(read_file(path), "\n", 0);
    for (char **line = lines; *line && (**line || line[1]); line++)
        assert_int_equal(json_array_append_new(records, json_loads(*line, 0, NULL)), 0);
    return records;
}

const json_t *read_record(const char *path, size_t index)
{
    const json_t *record = json_array_get(read_records(path), index);
    assert_non_null(record);
    return record;
}

const char *read_fields(const char *path, const char *field_path)
{
    const json_t *records = read_records(path);
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        const json_t *value = has_field(record, field_path) ? get_field(record, field_path) : NULL;
        g_autofree char *json = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
        text_append_item(list, " ", json ? json : "absent");
    }
    g_string_replace(list, "\"", "", 0);
    return free_at_teardown(g_string_free(list, false));
}

void write_file(const char *path, const char *contents)
{
    g_autofree char *directory = g_path_get_dirname(path);
    g_mkdir_with_parents(directory, 0700);
    assert_true(g_file_set_contents(path, contents, -1, NULL));
}

void write_script(const char *path, const char *commands)
{
    g_autofree char *script = g_strdup_printf("#!/bin/sh\n%s\n", commands);
    write_file(path, script);
    assert_int_equal(g_chmod(path, 0700), 0);
}

void append_forks(const char *path, int fork_count, double ops_per_s, const char *fields)
{
    FILE *file = fopen(path, "ae");
    for (int fork = 1; fork <= fork_count; fork++) {
        g_autoptr(json_t) record = json_pack(
            "{si ss ss si si si ss sf s{ss}}", "format", 1, "collector", "serial", "workload",
            "trees", "workload_version", 1, "heap_bytes", 1 << 20, "fork", fork, "status", "ok",
            "ops_per_s", ops_per_s * (1 + 0.001 * fork), "machine", "cpu_model", "one");
        assert_int_equal(json_object_update_new(record, parse_json("{%s}", fields)), 0);
        json_dumpf(record, file, 0);
        fputc('\n', file);
    }
    fclose(file);
}

void assert_contains(const char *text, const char *substring)
{
    if (!strstr(text, substring))
        fail_msg("expected \"%s\" in:\n%s", substring, text);
}

void assert_matches(const char *text, const char *pattern)
{
    if (!g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0))
        fail_msg("expected a match of /%s/ in:\n%s", pattern, text);
}

/* Returns false on a timeout. */
static bool poll_until(bool (*is_satisfied)(const void *data), const void *data)
{
    int64_t deadline_ns = get_monotonic_ns() + WAIT_TIMEOUT_NS;
    while (!is_satisfied(data)) {
        if (get_monotonic_ns() > deadline_ns)
            return false;
        g_usleep(POLL_INTERVAL_US);
    }
    return true;
}

void wait_until(bool (*is_satisfied)(const void *data), const void *data, const char *description)
{
    if (!poll_until(is_satisfied, data))
        fail_msg("timed out waiting for %s", description);
}

static bool is_existing_file(const void *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

void wait_for_file(const char *path)
{
    wait_until(is_existing_file, path, text_printf("the file %s to exist", path).text);
}

static bool has_child_ended(const void *pid)
{
    siginfo_t info = {0};
    assert_int_equal(waitid(P_PID, *(const GPid *)pid, &info, WEXITED | WNOHANG | WNOWAIT), 0);
    return info.si_pid != 0;
}

int wait_for_child(GPid pid, const char *description)
{
    if (!poll_until(has_child_ended, &pid)) {
        kill(pid, SIGKILL);
        fail_msg("timed out waiting for %s", description);
    }
    int status = 0;
    assert_int_equal(waitpid(pid, &status, WNOHANG), pid);
    return status;
}
