/* The creator holds a flock() on the directory, which the kernel releases however the process ends.
 * It then adds a marker file. So a directory with a marker and no lock is abandoned. */
#include "util/temporary_directory.h"

#include "util/files.h"

#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#define DIRECTORY_PREFIX "gclab-tmp-"
#define MARKER_PREFIX ".gclab-owner-"

/* The descriptors that hold this process's locks, by path. */
static GData *lock_descriptors;

static int open_directory(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* NULL for a directory of another user. The name has the host, because a lock on a network file
 * system may be invisible to other hosts; and the inode, so that a copy has no valid marker. */
static char *format_marker_name(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || status.st_uid != geteuid())
        return NULL;
    return g_strdup_printf(MARKER_PREFIX "%s-%" G_GUINT64_FORMAT, g_get_host_name(),
                           (guint64)status.st_ino);
}

static void close_lock_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
    g_free(descriptor);
}

/* A directory that cannot be locked gets no marker, so that no other process removes it. */
static void lock_and_mark_directory(const char *path)
{
    int descriptor = open_directory(path);
    if (descriptor < 0)
        return;
    g_datalist_set_data_full(&lock_descriptors, path, g_memdup2(&descriptor, sizeof descriptor),
                             close_lock_descriptor);
    g_autofree char *marker = format_marker_name(descriptor);
    if (!marker || flock(descriptor, LOCK_EX | LOCK_NB) != 0)
        return;
    int marker_descriptor = openat(descriptor, marker, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (marker_descriptor >= 0)
        close(marker_descriptor);
}

char *temporary_directory_create(GError **error)
{
    g_autofree char *created_path = g_dir_make_tmp(DIRECTORY_PREFIX "XXXXXX", error);
    if (!created_path)
        return NULL;
    char *path = g_canonicalize_filename(created_path, NULL);
    lock_and_mark_directory(path);
    return path;
}

static int remove_unless_marker(const char *path, G_GNUC_UNUSED const struct stat *status,
                                G_GNUC_UNUSED int kind, struct FTW *position)
{
    bool is_kept = position->level == 0 || g_str_has_prefix(path + position->base, MARKER_PREFIX);
    return is_kept ? 0 : g_remove(path);
}

/* The marker is removed last, so that a later process can finish an interrupted removal. */
static void remove_tree(const char *path)
{
    enum { MAX_OPEN_DIRECTORIES = 4 };
    if (nftw(path, remove_unless_marker, MAX_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS) == 0)
        directory_remove(path);
}

void temporary_directory_remove(const char *path)
{
    remove_tree(path);
    g_datalist_remove_data(&lock_descriptors, path);
}

/* The marker is tested first, so that this never takes the lock that a creator is about to take. */
static void remove_if_abandoned(const char *path)
{
    int descriptor = open_directory(path);
    if (descriptor < 0)
        return;
    g_autofree char *marker = format_marker_name(descriptor);
    if (marker && faccessat(descriptor, marker, F_OK, 0) == 0 &&
        flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        remove_tree(path);
    close(descriptor);
}

void temporary_directory_remove_abandoned(void)
{
    g_autoptr(GDir) entries = g_dir_open(g_get_tmp_dir(), 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (!g_str_has_prefix(name, DIRECTORY_PREFIX))
            continue;
        g_autofree char *path = g_build_filename(g_get_tmp_dir(), name, NULL);
        remove_if_abandoned(path);
    }
}
