/* Finds JVMs, and probes their versions, options and collectors. */
#include "backends/hotspot/hotspot.h"
#include "backends/hotspot/java.h"

enum { MIN_FEATURE = 11 };

#define JAVA_REMEDY "give --java the home or the java executable of a HotSpot JDK 11 or later"

const struct hotspot_collector HOTSPOT_COLLECTORS[] = {
    {"epsilon", "Epsilon", "UseEpsilonGC", "JDK 11 or later"},
    {"serial", "Serial", "UseSerialGC", "JDK 11 or later"},
    {"parallel", "Parallel", "UseParallelGC", "JDK 11 or later"},
    {"cms", "CMS", "UseConcMarkSweepGC", "JDK 11, 12 or 13"},
    {"g1", "G1", "UseG1GC", "JDK 11 or later"},
    {"shenandoah", "Shenandoah", "UseShenandoahGC", "JDK 12 or later that was built with it"},
    {"zgc", "ZGC", "UseZGC", "JDK 11 or later that was built with it"},
    {NULL, NULL, NULL, NULL},
};

const struct hotspot_collector *hotspot_collector_find(const char *name)
{
    for (const struct hotspot_collector *collector = HOTSPOT_COLLECTORS; collector->name;
         collector++)
        if (g_str_equal(collector->name, name))
            return collector;
    return NULL;
}

static void jvm_free(void *data)
{
    struct jvm *jvm = data;
    g_free(jvm->java);
    g_free(jvm->version);
    g_hash_table_unref(jvm->options);
    g_hash_table_unref(jvm->probed_flags);
    g_free(jvm);
}

/* The first group of every match of `pattern` in `text`. */
static GStrv collect_captures(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GStrvBuilder) groups = g_strv_builder_new();
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *group = g_match_info_fetch(match, 1);
        g_strv_builder_add(groups, group);
    }
    return g_strv_builder_end(groups);
}

/* `output` is that of -XX:+PrintFlagsFinal -version. */
static struct jvm *jvm_new(const char *java, const char *output)
{
    g_auto(GStrv) versions = collect_captures("^\\S+ version \"([0-9]+(?:\\.[0-9]+)*)", output);
    g_auto(GStrv) options = collect_captures("^ *\\S+ +(\\w+) +:?= ", output);
    struct jvm *jvm = g_new0(struct jvm, 1);
    jvm->java = g_strdup(java);
    jvm->version = g_strdup(versions[0] ? versions[0] : "");
    jvm->feature = (int)g_ascii_strtoll(jvm->version, NULL, 10);
    jvm->options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    jvm->probed_flags = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (char **option = options; *option; option++)
        g_hash_table_add(jvm->options, g_strdup(*option));
    jvm->compact_headers = g_hash_table_contains(jvm->options, "UseCompactObjectHeaders");
    return jvm;
}

/* Adds the JVM at `path` to `jvms` and returns NULL, or returns why it is unusable. */
static char *probe_jvm(GPtrArray *jvms, const char *path)
{
    bool is_home = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *program =
        is_home ? g_build_filename(path, "bin", "java", NULL) : g_strdup(path);
    g_autofree char *executable = g_find_program_in_path(program);
    if (!executable)
        return g_strdup(is_home ? "the directory has no bin/java" : "there is no such executable");
    g_autofree char *java = g_canonicalize_filename(executable, NULL);

    g_autoptr(GStrvBuilder) command = java_command_new(java);
    g_strv_builder_add_many(command, "-Xmx32m", "-XX:+PrintFlagsFinal", "-version", NULL);
    g_autofree char *output = NULL;
    if (!java_run_command(command, NULL, &output)) {
        g_autofree char *cause = java_extract_error(output);
        return g_strdup_printf("it does not start as a JVM (%s)", cause);
    }
    struct jvm *jvm = jvm_new(java, output);
    g_ptr_array_add(jvms, jvm);
    if (!jvm->feature || !g_hash_table_size(jvm->options))
        return g_strdup("it is not a HotSpot JVM");
    if (jvm->feature < MIN_FEATURE)
        return g_strdup_printf("Java %s is too old", jvm->version);
    return NULL;
}

static bool add_jvm(GPtrArray *jvms, const char *origin, const char *path, GError **error)
{
    g_autofree char *failure = probe_jvm(jvms, path);
    if (failure)
        g_set_error(error, HOTSPOT_ERROR, 0, "%s%s: %s; " JAVA_REMEDY, origin, path, failure);
    return !failure;
}

static bool add_default_jvm(GPtrArray *jvms, GError **error)
{
    const char *home = g_getenv("JAVA_HOME");
    if (home && *home)
        return add_jvm(jvms, "JAVA_HOME=", home, error);
    g_autofree char *java = g_find_program_in_path("java");
    return !java || add_jvm(jvms, "", java, error);
}

static int compare_versions_descending(const void *a, const void *b)
{
    return strverscmp((*(struct jvm *const *)b)->version, (*(struct jvm *const *)a)->version);
}

GPtrArray *jvms_probe(const char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) jvms = g_ptr_array_new_with_free_func(jvm_free);
    for (; paths && *paths; paths++)
        if (!add_jvm(jvms, "--java ", *paths, error))
            return NULL;
    if (!jvms->len && !add_default_jvm(jvms, error))
        return NULL;
    g_ptr_array_sort(jvms, compare_versions_descending);
    return g_steal_pointer(&jvms);
}

/* A JVM that was built without a collector may still list its option. */
static bool can_start_with_collector(const struct jvm *jvm,
                                     const struct hotspot_collector *collector)
{
    if (!g_hash_table_contains(jvm->options, collector->option))
        return false;
    g_autoptr(GStrvBuilder) command = java_command_new(jvm->java);
    java_add_argument(command, "-XX:+%s", collector->option);
    g_strv_builder_add_many(command, "-Xms8m", "-Xmx256m", "-version", NULL);
    g_autofree char *output = NULL;
    return java_run_command(command, NULL, &output);
}

const struct jvm *jvms_choose(const GPtrArray *jvms, const struct hotspot_collector *collector,
                              GError **error)
{
    g_autoptr(GString) cause = g_string_new(NULL);
    for (unsigned i = 0; i < jvms->len; i++) {
        const struct jvm *jvm = jvms->pdata[i];
        if (can_start_with_collector(jvm, collector))
            return jvm;
        g_string_append_printf(cause, "%s Java %s (%s)", i ? " or" : "it is not in", jvm->version,
                               jvm->java);
    }
    g_set_error(error, HOTSPOT_ERROR, 0, "hotspot:%s: %s; give --java a %s", collector->name,
                jvms->len ? cause->str : "there is no JAVA_HOME and no java on PATH",
                collector->jdks);
    return NULL;
}
