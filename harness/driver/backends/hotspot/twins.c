#include "backends/hotspot/twins.h"

#include "backends/hotspot/java.h"
#include "util/temporary_directory.h"

#include <errno.h>

struct twins {
    char *source_directory;
    GHashTable *class_directories; /* by the JVM's executable */
};

static void remove_and_free_directory(void *path)
{
    temporary_directory_remove(path);
    g_free(path);
}

struct twins *twins_new(const char *source_directory)
{
    struct twins *twins = g_new(struct twins, 1);
    twins->source_directory = g_canonicalize_filename(source_directory, NULL);
    twins->class_directories =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, remove_and_free_directory);
    return twins;
}

void twins_free(struct twins *twins)
{
    if (!twins)
        return;
    g_hash_table_unref(twins->class_directories);
    g_free(twins->source_directory);
    g_free(twins);
}

char *twins_format_class_name(const char *workload)
{
    GString *name = g_string_new("twins.");
    for (const char *c = workload; *c; c++)
        if (*c != '-')
            g_string_append_c(name, c == workload || c[-1] == '-' ? g_ascii_toupper(*c) : *c);
    return g_string_free(name, FALSE);
}

bool twins_has_workload(const struct twins *twins, const char *workload)
{
    g_autofree char *name = g_strdelimit(twins_format_class_name(workload), ".", '/');
    g_autofree char *source_path = g_strdup_printf("%s/%s.java", twins->source_directory, name);
    return g_file_test(source_path, G_FILE_TEST_IS_REGULAR);
}

static bool add_package_sources(GStrvBuilder *command, const struct twins *twins,
                                const char *package, GError **error)
{
    g_autofree char *path = g_build_filename(twins->source_directory, package, NULL);
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    if (!directory) {
        g_set_error(error, HOTSPOT_ERROR, 0,
                    "%s: cannot read the Java twins (%s); build or install gclab again", path,
                    g_strerror(errno));
        return false;
    }
    for (const char *name; (name = g_dir_read_name(directory));)
        if (g_str_has_suffix(name, ".java"))
            java_add_argument(command, "%s/%s", path, name);
    return true;
}

static char *create_class_directory(GError **error)
{
    g_autoptr(GError) cause = NULL;
    char *directory = temporary_directory_create(&cause);
    if (directory)
        return directory;
    g_set_error(error, HOTSPOT_ERROR, 0,
                "cannot create a directory for the Java twins' classes: %s; set TMPDIR to a "
                "writable directory",
                cause->message);
    return NULL;
}

static const char *choose_compiler_remedy(const char *output)
{
    if (strstr(output, "error while writing"))
        return "free disk space, raise `ulimit -f`, or set TMPDIR to another directory";
    return strstr(output, ".java:") ? "correct the source"
                                    : "name a full JDK, with its compiler, with --java";
}

const char *twins_compile_classes(struct twins *twins, const struct jvm *jvm, GError **error)
{
    char *class_directory = g_hash_table_lookup(twins->class_directories, jvm->java);
    if (class_directory)
        return class_directory;
    g_autoptr(GStrvBuilder) command = java_command_new(jvm->java);
    g_strv_builder_add_many(command, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx256m",
                            "-m", "jdk.compiler/com.sun.tools.javac.Main", "-proc:none", "-d", ".",
                            NULL);
    if (!add_package_sources(command, twins, "trial", error) ||
        !add_package_sources(command, twins, "twins", error))
        return NULL;
    class_directory = create_class_directory(error);
    if (!class_directory)
        return NULL;
    g_autofree char *output = NULL;
    if (java_run_command(command, class_directory, &output)) {
        g_hash_table_insert(twins->class_directories, g_strdup(jvm->java), class_directory);
        return class_directory;
    }
    remove_and_free_directory(class_directory);
    g_autofree char *cause = java_extract_error(output);
    g_set_error(error, HOTSPOT_ERROR, 0, "%s cannot compile the twins in %s: %s; %s", jvm->java,
                twins->source_directory, cause, choose_compiler_remedy(output));
    return NULL;
}
