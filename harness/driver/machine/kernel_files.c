#include "machine/kernel_files.h"

#include <string.h>

GStrv find_matches_in_file(const char *directory, const char *name, const char *pattern)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autofree char *contents = NULL;
    g_autoptr(GStrvBuilder) matches = g_strv_builder_new();
    if (g_file_get_contents(path, &contents, NULL, NULL)) {
        g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match(regex, contents, 0, &match);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
            g_autofree char *group = g_match_info_fetch(match, 1);
            g_strv_builder_add(matches, group);
        }
    }
    return g_strv_builder_end(matches);
}

uint64_t sum_matches_in_file(const char *directory, const char *name, const char *pattern,
                             uint64_t fallback)
{
    g_auto(GStrv) numbers = find_matches_in_file(directory, name, pattern);
    uint64_t sum = 0;
    for (char **number = numbers; *number; number++)
        sum += g_ascii_strtoull(*number, NULL, 10);
    return *numbers ? sum : fallback;
}

GStrv list_cgroup_directories(const char *root, const char *controller)
{
    g_autofree char *membership_pattern =
        controller ? g_strdup_printf("^\\d+:(?:\\w+,)*%s(?:,\\w+)*:(/.*)$", controller)
                   : g_strdup("^0::(/.*)$");
    g_auto(GStrv) groups = find_matches_in_file(root, "proc/self/cgroup", membership_pattern);
    g_autoptr(GStrvBuilder) directories = g_strv_builder_new();
    for (char *group = groups[0]; group;) {
        g_autofree char *directory =
            g_build_filename(root, "sys/fs/cgroup", controller ? controller : "", group, NULL);
        g_strv_builder_add(directories, directory);
        char *last_slash = strrchr(group, '/');
        if (!last_slash)
            break;
        *last_slash = '\0';
    }
    return g_strv_builder_end(directories);
}
