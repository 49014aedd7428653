#include "study/trial_files.h"

#include "util/diagnostics.h"
#include "util/text.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

static bool fail_unwritable(const char *option, const char *path, int error_number, GError **error)
{
    return fail_usage(error, "%s %s: %s; name a new file in a directory that you can write to",
                      option, path, g_strerror(error_number));
}

/* `suffix` precedes the extension. */
static char *format_trial_path(const char *user_path, const struct cell *cell, size_t cell_index,
                               unsigned fork, const char *suffix)
{
    g_autofree char *stem = path_remove_extension(user_path);
    g_autofree char *collector = g_strdelimit(g_strdup(cell->collector->name), ":", '-');
    return g_strdup_printf("%s-%s-%s-cell%zu-fork%u%s%s", stem, collector, cell->config.workload,
                           cell_index + 1, fork, suffix, user_path + strlen(stem));
}

static char *make_trial_path(const struct study *study, const char *user_path, unsigned cell_index,
                             unsigned fork)
{
    const struct cell *cell = cells_get(study->cells, cell_index);
    if (!user_path || (study->cells->len == 1 && study->goal.max_pass_count == 1))
        return g_strdup(user_path);
    return format_trial_path(user_path, cell, cell_index, fork, "");
}

void trial_files_set_paths(const struct study *study, unsigned cell_index, unsigned fork,
                           struct trial_request *request)
{
    g_autofree char *gc_log = make_trial_path(study, study->gc_log_path, cell_index, fork);
    g_autofree char *trace = make_trial_path(study, study->trace_path, cell_index, fork);
    g_autofree char *profile = make_trial_path(study, study->perf_record_path, cell_index, fork);
    request->gc_log = intern_string(gc_log);
    request->trace = intern_string(trace);
    request->perf_record = intern_string(profile);
}

const char *trial_files_choose_unused_path(const char *user_path, const struct cell *cell,
                                           size_t cell_index, unsigned fork)
{
    for (unsigned attempt = 1; user_path; attempt++) {
        struct text suffix = attempt > 1 ? text_printf("-%u", attempt) : NO_TEXT;
        g_autofree char *path = format_trial_path(user_path, cell, cell_index, fork, suffix.text);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return intern_string(path);
    }
    return NULL;
}

bool trial_files_check_directory(const char *option, const char *user_path, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(user_path);
    g_autofree char *directory_entry = g_build_filename(directory, ".", NULL);
    int error_number = g_access(directory_entry, W_OK) == 0 ? 0 : errno;
    if (g_file_test(user_path, G_FILE_TEST_IS_DIR))
        error_number = EISDIR;
    return !error_number || fail_unwritable(option, user_path, error_number, error);
}

static bool is_same_path(const char *path, const char *other)
{
    g_autofree char *first = g_canonicalize_filename(path, NULL);
    g_autofree char *second = other ? g_canonicalize_filename(other, NULL) : NULL;
    return g_strcmp0(first, second) == 0;
}

static bool check_file(const struct study *study, const char *option, const char *path,
                       GError **error)
{
    if (is_same_path(path, study->output_path))
        return fail_usage(error, "%s %s: the results go there too; choose another name", option,
                          path);
    GStatBuf status;
    if (g_stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0 &&
        g_access(path, W_OK) == 0)
        return true;
    FILE *file = fopen(path, "wx");
    if (!file)
        return fail_unwritable(option, path, errno, error);
    fclose(file);
    g_remove(path);
    return true;
}

static bool check_files(const struct study *study, const char *option, const char *user_path,
                        GError **error)
{
    if (user_path && g_file_test(user_path, G_FILE_TEST_IS_DIR))
        return check_file(study, option, user_path, error);
    for (unsigned i = 0; user_path && i < study->cells->len; i++) {
        for (unsigned fork = 1; fork <= study->goal.max_pass_count; fork++) {
            g_autofree char *path = make_trial_path(study, user_path, i, fork);
            if (!check_file(study, option, path, error))
                return false;
        }
    }
    return true;
}

bool trial_files_check_paths(const struct study *study, GError **error)
{
    if (study->trace_path && is_same_path(study->trace_path, study->gc_log_path))
        return fail_usage(error, "--trace %s: the GC log goes there too; choose another name",
                          study->trace_path);
    const char *profile_path = study->perf_record_path;
    if (profile_path && (is_same_path(profile_path, study->gc_log_path) ||
                         is_same_path(profile_path, study->trace_path)))
        return fail_usage(error,
                          "--perf-record %s: the GC log or the trace goes there too; choose "
                          "another name",
                          profile_path);
    return check_files(study, "--gc-log", study->gc_log_path, error) &&
           check_files(study, "--perf-record", profile_path, error) &&
           check_files(study, "--trace", study->trace_path, error);
}
