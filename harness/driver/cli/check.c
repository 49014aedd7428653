/* `gclab check`: stresses and verifies the chosen collectors. */
#include "backends/runner.h"
#include "cli/command.h"
#include "cli/measuring.h"
#include "study/check_suite.h"
#include "study/flags.h"
#include "util/text.h"

/* Flags that suit the smallest heap of any check suit the others. */
#define SMALLEST_HEAP_BYTES (8 * GC_MIB)

static GPtrArray *choose_collectors(Catalog *catalog, struct string_list names, GError **error)
{
    for (size_t i = 0; i < names.count; i++) {
        if (g_str_has_prefix(names.items[i], HOTSPOT_PREFIX)) {
            fail_usage(error, "--collector %s: only gclab's own collectors can be checked",
                       names.items[i]);
            return NULL;
        }
    }
    return catalog_choose_collectors(catalog, names, error);
}

static bool validate_flags(struct string_list flags, const Machine *machine,
                           const GPtrArray *collectors, GError **error)
{
    for (size_t i = 0; i < flags.count; i++)
        if (g_regex_match_simple("^-Xm[sx]", flags.items[i], 0, 0))
            return fail_usage(error, "--flags %s: each check chooses its own heap; leave this out",
                              flags.items[i]);
    if (flags.count == 0)
        return true;
    g_autofree struct collector_config *configs = g_new0(struct collector_config, collectors->len);
    for (unsigned i = 0; i < collectors->len; i++) {
        configs[i].collector = collectors->pdata[i];
        if (!flags_select_supported(&configs[i], machine, (struct string_list){0}, flags,
                                    SMALLEST_HEAP_BYTES, error))
            return false;
    }
    return flags_check_used(flags, configs, collectors->len, error);
}

/* Adds the check with this name, or with "all" every check. */
static bool add_checks(GPtrArray *chosen, struct check_description_list checks, const char *name,
                       GError **error)
{
    unsigned earlier_count = chosen->len;
    g_autoptr(GString) valid_names = g_string_new("all");
    for (size_t i = 0; i < checks.count; i++) {
        text_append_item(valid_names, ", ", checks.items[i].name);
        if (g_str_equal(name, "all") || g_str_equal(name, checks.items[i].name))
            g_ptr_array_add(chosen, (void *)&checks.items[i]);
    }
    return chosen->len > earlier_count ||
           fail_usage(error, "--checks: unknown check '%s'; choose from %s", name,
                      valid_names->str);
}

/* Every runner of a build has the same checks. An empty list of names means "all". */
static GPtrArray *choose_checks(const struct collector *any_collector, struct string_list names,
                                GError **error)
{
    struct check_catalog catalog = {0};
    if (!runner_query(any_collector->runner_path, "checks", NO_RUNNER_MESSAGE,
                      RUNNER_MESSAGE(check_catalog, &catalog), NULL, error))
        return NULL;
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (size_t i = 0; i < names.count; i++)
        if (!add_checks(chosen, catalog.checks, names.items[i], error))
            return NULL;
    if (names.count == 0 || string_list_contains(names, "all")) {
        g_ptr_array_set_size(chosen, 0);
        add_checks(chosen, catalog.checks, "all", NULL);
    }
    return g_steal_pointer(&chosen);
}

static bool run_checks(const Options *options, GError **error)
{
    g_autoptr(Catalog) catalog = open_catalog(options, error);
    g_autoptr(GPtrArray) collectors =
        catalog ? choose_collectors(catalog, options->collector_names, error) : NULL;
    struct flag_set_list flag_sets = options->plan.flag_sets;
    struct string_list flags = flag_sets.count ? flag_sets.items[0] : (struct string_list){0};
    if (!collectors || !validate_flags(flags, catalog->machine, collectors, error))
        return false;
    g_autoptr(GPtrArray) checks = choose_checks(collectors->pdata[0], options->check_names, error);
    if (!checks)
        return false;
    struct check_suite suite = {
        .machine = catalog->machine,
        .checks = checks,
        .flags = flags,
        .thread_count = get_integer_or(options->check_thread_count, DEFAULT_CHECK_THREADS),
        .first_seed = get_integer_or(options->seed, DEFAULT_SEED),
        .time_ns = get_integer_or(options->plan.mode.time_ns, DEFAULT_CHECK_TIME_MS * NS_PER_MS),
        .timeout_ns = get_integer_or(options->timeout_ns, DEFAULT_CHECK_TIMEOUT_S * NS_PER_S),
        .fails_fast = options->fail_fast,
    };
    for (unsigned i = 0; i < collectors->len; i++)
        check_suite_run(&suite, collectors->pdata[i]);
    printf("\n%u passed, %u failed, %u unsupported\n", suite.passed_count, suite.failed_count,
           suite.unsupported_count);
    return suite.failed_count == 0;
}

const struct command check_command = {
    .name = "check",
    .summary = "stress and verify collectors",
    .details =
        "Runs random programs against a model, under the heap verifier and in stress mode, then\n"
        "the workloads' known answers and some extreme shapes. Prints a line for each collector "
        "and\n"
        "check, and for a failure the command that replays it. Exits with 1 if any fails or hangs.",
    .example = "gclab check -c serial,parallel -t 8 --time 10m",
    .options =
        (const char *const[]){"own collector", "checks", "check threads", "seed", "check time",
                              "check timeout", "flags", "cpus", "fail-fast", NULL},
    .run = run_checks,
};
