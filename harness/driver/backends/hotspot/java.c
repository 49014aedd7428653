#include "backends/hotspot/java.h"

#include <stdarg.h>

GStrv java_build_environment(void)
{
    static const char *const OPTION_VARIABLES[] = {
        "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JDK_JAVAC_OPTIONS",
        "_JAVA_OPTIONS",     "CLASSPATH",        "_JAVA_LAUNCHER_DEBUG",
    };
    GStrv environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(OPTION_VARIABLES); i++)
        environment = g_environ_unsetenv(environment, OPTION_VARIABLES[i]);
    /* In the C locale, Java cannot open a file whose path is not ASCII. */
    return g_environ_setenv(environment, "LC_ALL", "C.UTF-8", TRUE);
}

GStrvBuilder *java_command_new(const char *java)
{
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add_many(command, java, "-XX:+UnlockExperimentalVMOptions",
                            "-XX:+UnlockDiagnosticVMOptions", "-XX:-UsePerfData",
                            "-XX:-CreateCoredumpOnCrash", NULL);
    return command;
}

void java_add_argument(GStrvBuilder *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *argument = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(command, argument);
}

bool java_run_command(GStrvBuilder *command, const char *directory, char **output)
{
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_auto(GStrv) environment = java_build_environment();
    g_autofree char *stdout_text = NULL;
    g_autofree char *stderr_text = NULL;
    g_autoptr(GError) error = NULL;
    int wait_status;
    if (!g_spawn_sync(directory, argv, environment, G_SPAWN_DEFAULT, NULL, NULL, &stdout_text,
                      &stderr_text, &wait_status, &error)) {
        *output = g_strdup(error->message);
        return false;
    }
    g_autofree char *combined = g_strconcat(stderr_text, stdout_text, NULL);
    *output = g_utf8_make_valid(combined, -1);
    return g_spawn_check_wait_status(wait_status, NULL);
}

char *java_extract_error(const char *output)
{
    enum { MAX_LINES = 4 };
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    GString *message = g_string_new(NULL);
    for (int i = 0, line_count = 0; lines[i] && line_count < MAX_LINES; i++) {
        const char *line = g_strstrip(lines[i] + (*lines[i] == '#'));
        if (g_regex_match_simple("^$|^Error(: Could not create|: A fatal| occurred during)", line,
                                 0, 0))
            continue;
        g_string_append_printf(message, "%s%s", line_count++ ? "; " : "", line);
    }
    if (!message->len)
        g_string_append(message, "it gave no reason");
    return g_string_free(message, FALSE);
}
