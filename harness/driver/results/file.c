#include "results/file.h"

#include "common/schema_json.h"
#include "results/reader.h"
#include "util/diagnostics.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Advisory locks on single bytes, which need not exist. Shard I has the byte LOCK_SHARDS + I. */
enum { LOCK_APPEND, LOCK_EXCLUSIVE_USE, LOCK_SHARDS };

struct result_file {
    char *path;
    int descriptor;
    bool is_regular; /* rather than a pipe or a device */
    bool had_records;
};

static bool set_range_lock(const ResultFile *file, int command, short type, off_t start,
                           off_t length)
{
    struct flock range = {.l_type = type, .l_start = start, .l_len = length};
    return !file->is_regular || fcntl(file->descriptor, command, &range) == 0;
}

/* Checks the first line, which may be the only one, and truncated by a power failure. */
static bool check_contents(ResultFile *file, GError **error)
{
    g_autoptr(ResultReader) reader = result_reader_open(file->path, TRUNCATION_ANYWHERE, error);
    if (!reader)
        return false;
    g_autoptr(GError) cause = NULL;
    g_autoptr(TrialRecord) first = result_reader_read_record(reader, &cause);
    file->had_records = first != NULL;
    return !cause || fail_usage(error, "--out %s; choose another name", cause->message);
}

static bool open_for_appending(ResultFile *file, GError **error)
{
    struct stat status;
    file->descriptor = open(file->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
        return fail_usage(error, "--out %s: %s; name a file in a directory that you can write to",
                          file->path, g_strerror(errno));
    file->is_regular = S_ISREG(status.st_mode);
    return true;
}

ResultFile *result_file_open(const char *path, GError **error)
{
    ResultFile *file = g_new0(ResultFile, 1);
    file->path = g_strdup(path);
    if (open_for_appending(file, error) && (!file->is_regular || check_contents(file, error)))
        return file;
    result_file_close(file);
    return NULL;
}

bool result_file_had_records(const ResultFile *file)
{
    return file->had_records;
}

void result_file_close(ResultFile *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    g_free(file->path);
    g_free(file);
}

static bool fail_to_lock(const ResultFile *file, GError **error)
{
    return fail_run(error, "%s: cannot lock it: %s; choose a file system that has locks",
                    file->path, g_strerror(errno));
}

bool result_file_lock_shard(ResultFile *file, unsigned shard, GError **error)
{
    if (set_range_lock(file, F_OFD_SETLK, F_WRLCK, LOCK_SHARDS + shard, shard ? 1 : 0))
        return true;
    if (errno == EAGAIN || errno == EACCES)
        return fail_usage(error, "--out %s: another gclab is running these trials; wait for it",
                          file->path);
    return fail_to_lock(file, error);
}

bool result_file_lock(ResultFile *file, GError **error)
{
    return set_range_lock(file, F_OFD_SETLKW, F_WRLCK, LOCK_EXCLUSIVE_USE, 1) ||
           fail_to_lock(file, error);
}

void result_file_unlock(ResultFile *file)
{
    set_range_lock(file, F_OFD_SETLK, F_UNLCK, LOCK_EXCLUSIVE_USE, 1);
}

static bool write_string(int descriptor, const char *text)
{
    for (size_t remaining = strlen(text); remaining > 0;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, text, remaining));
        if (written < 0)
            return false;
        text += written;
        remaining -= written;
    }
    return true;
}

/* Makes the file end at the start of a line. */
static bool terminate_last_line(const ResultFile *file)
{
    g_autoptr(GMappedFile) mapping = g_mapped_file_new(file->path, false, NULL);
    if (!mapping)
        return false;
    const char *contents = g_mapped_file_get_contents(mapping);
    size_t size = g_mapped_file_get_length(mapping);
    if (size == 0 || contents[size - 1] == '\n')
        return true;
    const char *newline = memrchr(contents, '\n', size);
    size_t start = newline ? (size_t)(newline + 1 - contents) : 0;
    if (is_truncated_record(contents + start, size - start))
        return ftruncate(file->descriptor, (off_t)start) == 0;
    return write_string(file->descriptor, "\n");
}

static bool append_atomically(const ResultFile *file, const char *line)
{
    if (!terminate_last_line(file))
        return false;
    off_t intact_size = lseek(file->descriptor, 0, SEEK_END);
    if (write_string(file->descriptor, line) && fdatasync(file->descriptor) == 0)
        return true;
    int cause = errno;
    if (ftruncate(file->descriptor, intact_size) != 0)
        print_notice("%s: its last line is truncated", file->path);
    errno = cause;
    return false;
}

bool result_file_append(ResultFile *file, const TrialRecord *record, GError **error)
{
    json_auto_t *encoded = schema_encode(trial_record_get_schema(), record);
    g_autofree char *json = json_dumps(encoded, SCHEMA_JSON_FLAGS);
    g_autofree char *line = g_strconcat(json, "\n", NULL);
    /* Only drivers that share the file need the lock, and a sweep has verified that locks work. */
    while (!set_range_lock(file, F_OFD_SETLKW, F_WRLCK, LOCK_APPEND, 1) && errno == EINTR)
        continue;
    bool written =
        file->is_regular ? append_atomically(file, line) : write_string(file->descriptor, line);
    const char *cause = g_strerror(errno);
    set_range_lock(file, F_OFD_SETLK, F_UNLCK, LOCK_APPEND, 1);
    return written || fail_run(error,
                               "%s: cannot add a record: %s; the earlier ones are intact, so free "
                               "disk space or choose another --out",
                               file->path, cause);
}
