#include "util/files.h"

#include "util/diagnostics.h"

#include <errno.h>
#include <glib/gstdio.h>

bool file_write(const char *path, const GString *contents, GError **error)
{
    GStatBuf status;
    bool is_special = g_lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
    if (!is_special) {
        g_autoptr(GError) cause = NULL;
        return g_file_set_contents(path, contents->str, (gssize)contents->len, &cause) ||
               fail_run(error, "%s: %s", path, cause->message);
    }
    FILE *stream = fopen(path, "we");
    bool is_written = stream && fwrite(contents->str, 1, contents->len, stream) == contents->len;
    return (stream && fclose(stream) == 0 && is_written) ||
           fail_run(error, "%s: %s", path, g_strerror(errno));
}

void directory_remove(const char *directory)
{
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        g_remove(path);
    }
    g_rmdir(directory);
}
