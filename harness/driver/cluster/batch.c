#include "cluster/batch.h"

#include "util/diagnostics.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

/* The trap keeps the shell alive until the command has cleaned up, when Slurm signals both. */
static const char TASK_SCRIPT[] =
    "shard=$SLURM_ARRAY_TASK_ID\n"
    "exec >>\"$parts_directory/$shard.log\" 2>&1\n"
    "trap : TERM\n"
    "cd \"$working_directory\" &&\n"
    "    \"$@\" --shard \"$shard/$shards\" --out \"$parts_directory/$shard.jsonl\"\n"
    "status=$?\n"
    "echo \"$status\" >\"$parts_directory/$shard.status\"\n"
    "exit \"$status\"\n";

static char *resolve_path(const char *path)
{
    char *resolved = realpath(path, NULL);
    return resolved ? resolved : g_canonicalize_filename(path, NULL);
}

char *batch_get_script_path(const char *directory)
{
    g_autofree char *resolved = resolve_path(directory);
    return g_build_filename(resolved, "job.sh", NULL);
}

char *batch_get_log_path(const char *directory, unsigned shard)
{
    return g_strdup_printf("%s/%u.log", directory, shard);
}

static char *get_status_path(const char *directory, unsigned shard)
{
    return g_strdup_printf("%s/%u.status", directory, shard);
}

static void append_quoted(GString *script, const char *prefix, const char *argument)
{
    g_autofree char *quoted = g_shell_quote(argument);
    g_string_append_printf(script, "%s%s", prefix, quoted);
}

bool batch_write_script(const struct slurm_array *array, GError **error)
{
    for (unsigned i = 0; i < array->shards->len; i++) {
        unsigned shard = g_array_index(array->shards, unsigned, i);
        g_autofree char *log = batch_get_log_path(array->directory, shard);
        g_autofree char *status = get_status_path(array->directory, shard);
        g_remove(log);
        g_remove(status);
    }
    g_autofree char *working_directory = g_get_current_dir();
    g_autofree char *directory = resolve_path(array->directory);
    /* sbatch looks for #SBATCH lines only up to the first command, so no user's text is one. */
    g_autoptr(GString) script = g_string_new(NULL);
    g_string_printf(script, "#!/bin/sh\nshards=%u", array->shard_count);
    append_quoted(script, "\nworking_directory=", working_directory);
    append_quoted(script, "\nparts_directory=", directory);
    g_string_append(script, "\nset --");
    for (const char *const *argument = array->command; *argument; argument++)
        append_quoted(script, " ", *argument);
    g_string_append_printf(script, "\n%s", TASK_SCRIPT);

    g_autofree char *path = batch_get_script_path(array->directory);
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents(path, script->str, -1, &cause) ||
           fail_run(error, "cannot write the batch script: %s", cause->message);
}

char *batch_format_output_option(const char *directory)
{
    g_autofree char *resolved = resolve_path(directory);
    /* A backslash anywhere turns %a off. The script's own redirection still fills the log. */
    if (strchr(resolved, '\\'))
        return g_strdup("--output=/dev/null");
    g_autoptr(GString) pattern = g_string_new(resolved);
    g_string_replace(pattern, "%", "%%", 0);
    return g_strdup_printf("--output=%s/%%a.log", pattern->str);
}

int batch_read_exit_status(const char *directory, unsigned shard)
{
    g_autofree char *path = get_status_path(directory, shard);
    g_autofree char *text = NULL;
    guint64 status = 0;
    if (!g_file_get_contents(path, &text, NULL, NULL) ||
        !g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, G_MAXUINT8, &status, NULL))
        return NO_EXIT_STATUS;
    return (int)status;
}
