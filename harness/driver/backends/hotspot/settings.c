#include "backends/hotspot/settings.h"

#include "backends/hotspot/java.h"

#include <gclab/size.h>

enum { FIRST_FEATURE_WITH_BLACKHOLES = 17 };

enum size_kind { SIZE_INITIAL_HEAP, SIZE_MAX_HEAP, SIZE_YOUNG, SIZE_KINDS };

/* These flags accept every size syntax that --heap does, such as 8GiB. Each kind is passed to the
 * JVM with the prefix of the row whose index is that kind. */
static const struct size_flag {
    const char *prefix;
    enum size_kind kind;
} SIZE_FLAGS[] = {
    [SIZE_INITIAL_HEAP] = {"-Xms", SIZE_INITIAL_HEAP},
    [SIZE_MAX_HEAP] = {"-Xmx", SIZE_MAX_HEAP},
    [SIZE_YOUNG] = {"-Xmn", SIZE_YOUNG},
    {"-XX:InitialHeapSize=", SIZE_INITIAL_HEAP},
    {"-XX:MaxHeapSize=", SIZE_MAX_HEAP},
};

static const struct size_flag *find_size_flag(const char *flag)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SIZE_FLAGS); i++)
        if (g_str_has_prefix(flag, SIZE_FLAGS[i].prefix))
            return &SIZE_FLAGS[i];
    return NULL;
}

/* -XX:+PrintFlagsFinal omits aliases, so the JVM is started with a flag that it does not list. It
 * has the flag unless it says otherwise; jvm_resolve_flags() reports any other failure. */
static bool probe_flag(const struct jvm *jvm, const char *flag)
{
    const bool *cached_result = g_hash_table_lookup(jvm->probed_flags, flag);
    if (cached_result)
        return *cached_result;
    g_autoptr(GStrvBuilder) command = java_command_new(jvm->java);
    g_strv_builder_add_many(command, "-Xmx32m", "-XX:+SuppressFatalErrorMessage", flag, "-version",
                            NULL);
    g_autofree char *output = NULL;
    java_run_command(command, NULL, &output);
    bool is_accepted = !g_regex_match_simple(
        "Unrecognized VM option|Ignoring option|available only in debug version", output, 0, 0);
    g_hash_table_insert(jvm->probed_flags, g_strdup(flag),
                        g_memdup2(&is_accepted, sizeof is_accepted));
    return is_accepted;
}

/* False for options such as -jar or -version, which must never reach the launcher. */
static bool has_flag(const struct jvm *jvm, const char *flag)
{
    if (!g_str_has_prefix(flag, "-XX:"))
        return g_regex_match_simple("^-X(m[sxn]|ss|log|(int|comp|mixed|batch)$|share:)", flag, 0,
                                    0);
    const char *start = flag + strlen("-XX:");
    start += *start == '+' || *start == '-';
    g_autofree char *name = g_strndup(start, strcspn(start, "="));
    return g_hash_table_contains(jvm->options, name) || probe_flag(jvm, flag);
}

static struct string_list intern_strings(GStrvBuilder *builder)
{
    g_auto(GStrv) strings = g_strv_builder_end(builder);
    return string_list_intern((const char *const *)strings);
}

/* Leaves `warnings` absent. Of two conflicting flags the JVM uses the later, so the user's flags
 * can enable escape analysis, but cannot disable the collector. */
static struct flag_resolution translate_flags(const struct jvm *jvm,
                                              const struct hotspot_collector *collector,
                                              const struct trial_request *request)
{
    /* A size of 0 is left to the JVM. */
    uint64_t bytes[SIZE_KINDS] = {[SIZE_MAX_HEAP] = get_integer_or(request->heap_bytes, 0)};
    g_autoptr(GStrvBuilder) ignored = g_strv_builder_new();
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    g_strv_builder_add(flags, "-XX:-DoEscapeAnalysis");
    for (size_t i = 0; i < request->flags.count; i++) {
        const char *flag = request->flags.items[i];
        const struct size_flag *size_flag = find_size_flag(flag);
        if (!size_flag) {
            g_strv_builder_add(has_flag(jvm, flag) ? flags : ignored, flag);
            continue;
        }
        const char *error =
            gc_size_parse(flag + strlen(size_flag->prefix), &bytes[size_flag->kind]);
        if (error)
            return (struct flag_resolution){.error = intern_printf("%s: %s", flag, error)};
    }
    if (!bytes[SIZE_INITIAL_HEAP])
        bytes[SIZE_INITIAL_HEAP] = bytes[SIZE_MAX_HEAP];
    if (bytes[SIZE_INITIAL_HEAP] > bytes[SIZE_MAX_HEAP])
        return (struct flag_resolution){
            .error = "-Xms is above the heap limit; lower it, or raise --heap"};
    for (int kind = 0; kind < SIZE_KINDS; kind++)
        if (bytes[kind])
            java_add_argument(flags, "%s%s", SIZE_FLAGS[kind].prefix,
                              gc_size_format(bytes[kind]).text);
    java_add_argument(flags, "-XX:+%s", collector->option);
    return (struct flag_resolution){.ignored = intern_strings(ignored),
                                    .heap_bytes = make_integer((int64_t)bytes[SIZE_MAX_HEAP]),
                                    .flags = intern_strings(flags)};
}

void jvm_add_settings(GStrvBuilder *command, const struct jvm *jvm,
                      const struct hotspot_collector *collector,
                      const struct trial_request *request)
{
    if (jvm->feature >= FIRST_FEATURE_WITH_BLACKHOLES)
        g_strv_builder_add_many(command, "-XX:CompileCommand=quiet",
                                "-XX:CompileCommand=blackhole,trial.Sink::blackhole", NULL);
    struct string_list flags = translate_flags(jvm, collector, request).flags;
    for (size_t i = 0; i < flags.count; i++)
        g_strv_builder_add(command, flags.items[i]);
}

/* Omits the warnings about options that the driver chose: that CMS is deprecated, and that Epsilon
 * recommends the pre-touching which jvm_resolve_flags() disables. */
static struct string_list extract_warnings(const char *output,
                                           const struct hotspot_collector *collector)
{
    g_autoptr(GRegex) prefix =
        g_regex_new("^.*(VM warning:|\\[warning *\\]\\[.*?\\]) ", 0, 0, NULL);
    g_autoptr(GStrvBuilder) warnings = g_strv_builder_new();
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (strstr(*line, collector->option) || strstr(*line, "AlwaysPreTouch"))
            continue;
        g_auto(GStrv) parts = g_regex_split(prefix, *line, 0);
        if (g_strv_length(parts) > 1)
            g_strv_builder_add(warnings, parts[g_strv_length(parts) - 1]);
    }
    return intern_strings(warnings);
}

/* The JVM rounds -Xmx up to its heap's alignment, which depends on the collector and the flags. */
static optional_integer extract_heap_bytes(const char *output, optional_integer requested_bytes)
{
    g_auto(GStrv) parts = g_regex_split_simple(" MaxHeapSize +:?= ([0-9]+)", output, 0, 0);
    return g_strv_length(parts) > 1 ? make_integer(g_ascii_strtoll(parts[1], NULL, 10))
                                    : requested_bytes;
}

/* Each row of the table of -XX:+PrintFlagsFinal ends with its origin in braces. */
static char *remove_flag_table(const char *output)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("\\[Global flags\\].*\\}\n", output, G_REGEX_DOTALL, 0);
    return g_strjoinv("", parts);
}

struct flag_resolution jvm_resolve_flags(const struct jvm *jvm,
                                         const struct hotspot_collector *collector,
                                         const struct trial_request *request)
{
    struct flag_resolution resolution = translate_flags(jvm, collector, request);
    if (resolution.error)
        return resolution;

    g_autoptr(GStrvBuilder) command = java_command_new(jvm->java);
    jvm_add_settings(command, jvm, collector, request);
    /* ZGC commits its whole initial heap even without pre-touching, which takes seconds per GiB. */
    if (collector == hotspot_collector_find("zgc"))
        g_strv_builder_add(command, "-Xms2m");
    g_strv_builder_add_many(command, "-XX:-AlwaysPreTouch", "-XX:+SuppressFatalErrorMessage",
                            "-XX:+PrintFlagsFinal", "-version", NULL);
    g_autofree char *output = NULL;
    if (!java_run_command(command, NULL, &output)) {
        g_autofree char *messages = remove_flag_table(output);
        g_autofree char *cause = java_extract_error(messages);
        return (struct flag_resolution){
            .error = intern_printf("Java %s refuses these settings: %s; change --flags or --heap",
                                   jvm->version, cause)};
    }
    resolution.heap_bytes = extract_heap_bytes(output, resolution.heap_bytes);
    resolution.warnings = extract_warnings(output, collector);
    return resolution;
}
