/* `gclab list`: shows what the runners describe. */
#include "cli/command.h"
#include "cli/measuring.h"
#include "util/strings.h"
#include "util/text.h"

#include <inttypes.h>

static void print_collectors(const GPtrArray *collectors)
{
    puts("Collectors:");
    for (unsigned i = 0; i < collectors->len; i++) {
        const struct collector *collector = collectors->pdata[i];
        printf("  %-12s %s\n", collector->name, collector->description->summary);
    }
    puts("\nHotSpot's collectors, which run a workload's Java twin on a JVM:");
    for (const struct hotspot_collector *hotspot = HOTSPOT_COLLECTORS; hotspot->name; hotspot++)
        printf("  " HOTSPOT_PREFIX "%-12s %s\n", hotspot->name, hotspot->jdks);
}

static void print_workload(const struct workload_description *workload)
{
    g_autofree char *needs = string_list_join(workload->needs, " and ");
    printf("  %-12s %s (heap %s%s%s)\n", workload->name, workload->summary,
           gc_size_format(get_integer(workload->heap_bytes)).text,
           *needs ? "; needs a collector that " : "", needs);
    for (size_t i = 0; i < workload->params.count; i++) {
        const struct param_description *param = &workload->params.items[i];
        struct text assignment =
            text_printf("%s=%" PRId64, param->name, get_integer(param->default_value));
        printf("      %-18s %s (%" PRId64 " to %" PRId64 ")\n", assignment.text,
               get_string_or(param->help, ""), get_integer(param->min), get_integer(param->max));
    }
}

/* Strings grouped by a key, both in the order of first appearance. All are interned. */
struct string_group {
    const char *key;
    struct string_list members;
};

static void add_to_group(GArray *groups, const char *key, const char *member)
{
    unsigned index = 0;
    while (index < groups->len && g_array_index(groups, struct string_group, index).key != key)
        index++;
    g_array_set_size(groups, MAX(groups->len, index + 1));
    struct string_group *group = &g_array_index(groups, struct string_group, index);
    *group = (struct string_group){key, string_list_append(group->members, member)};
}

/* Each flag is printed once, under the names of the collectors that have it. */
static void print_flags(const GPtrArray *collectors)
{
    g_autoptr(GArray) owners_by_line = g_array_new(false, true, sizeof(struct string_group));
    for (unsigned c = 0; c < collectors->len; c++) {
        const struct collector *collector = collectors->pdata[c];
        for (size_t i = 0; i < collector->description->flags.count; i++) {
            const struct flag_description *flag = &collector->description->flags.items[i];
            add_to_group(owners_by_line,
                         intern_printf("%-34s %s (default %s)", flag->usage,
                                       get_string_or(flag->help, ""), flag->default_value),
                         collector->name);
        }
    }
    g_autoptr(GArray) lines_by_owners = g_array_new(false, true, sizeof(struct string_group));
    for (unsigned i = 0; i < owners_by_line->len; i++) {
        const struct string_group *group = &g_array_index(owners_by_line, struct string_group, i);
        g_autofree char *owners = string_list_join(group->members, ", ");
        add_to_group(lines_by_owners, intern_string(owners), group->key);
    }
    for (unsigned i = 0; i < lines_by_owners->len; i++) {
        const struct string_group *group = &g_array_index(lines_by_owners, struct string_group, i);
        g_autofree char *lines = string_list_join(group->members, "\n  ");
        printf("\nFlags of %s:\n  %s\n", group->key, lines);
    }
    puts("\nTrials pre-touch the heap and ask for huge pages, unless --flags turns that off.");
}

static bool print_catalog(const Options *options, GError **error)
{
    g_autoptr(Catalog) catalog = open_catalog(options, error);
    if (!catalog)
        return false;
    print_collectors(catalog->own_collectors);
    puts("\nWorkloads, with their default heaps and parameters:");
    for (unsigned i = 0; i < catalog->workloads->len; i++)
        print_workload(catalog->workloads->pdata[i]);
    print_flags(catalog->own_collectors);
    return true;
}

const struct command list_command = {
    .name = "list",
    .summary = "show the collectors and workloads, with their parameters and flags",
    .details = "Shows the names that --collector, --workload, --param and --flags take.",
    .example = "gclab list",
    .options = (const char *const[]){NULL},
    .run = print_catalog,
};
