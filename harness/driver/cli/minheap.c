/* `gclab minheap`: the smallest heap in which each cell completes. */
#include "study/minheap.h"
#include "cli/command.h"
#include "cli/measuring.h"
#include "report/titles.h"
#include "util/strings.h"

static void print_row(const struct minheap_search *search)
{
    const struct collector_config *config = search->collector_config;
    g_autofree char *flags = string_list_join(config->chosen_flags, " ");
    g_autofree char *row =
        g_strdup_printf("  %-18s %13s  %s", config->collector->name,
                        is_present(search->min_heap_bytes)
                            ? gc_size_format(get_integer(search->min_heap_bytes)).text
                            : TRIAL_STATUS_NAMES[search->status],
                        flags);
    puts(g_strchomp(row));
}

static void print_searches(const GArray *searches)
{
    const struct workload_config *workload_config = NULL;
    for (unsigned i = 0; i < searches->len; i++) {
        const struct minheap_search *search = &g_array_index(searches, struct minheap_search, i);
        if (search->workload_config != workload_config) {
            workload_config = search->workload_config;
            struct cell cell = cell_make(search->collector_config, workload_config, search->mode);
            g_autofree char *title = format_workload_group_title(&cell.config);
            printf("%s%s: the minimum heap\n", i ? "\n" : "", title);
        }
        print_row(search);
    }
}

static bool run_searches(const Design *design, const Options *options, TrialStore *store,
                         GArray *searches, GError **error)
{
    struct trial_loop loop = {
        .machine = design->machine,
        .timeout_ns = make_integer(get_integer_or(options->timeout_ns, MINHEAP_TIMEOUT_NS)),
    };
    bool has_failed = false;
    for (unsigned w = 0; w < design->workload_configs->len; w++) {
        for (unsigned c = 0; c < design->collector_configs->len; c++) {
            struct minheap_search search = {
                .collector_config =
                    &g_array_index(design->collector_configs, struct collector_config, c),
                .workload_config =
                    &g_array_index(design->workload_configs, struct workload_config, w),
                .mode = &design->plan.mode,
                .fork_count = get_integer_or(options->fork_count, 1),
            };
            if (!minheap_run_search(&search, &loop, store, error))
                return false;
            g_array_append_val(searches, search);
            has_failed = has_failed || is_repeatable_failure(search.status);
        }
    }
    return !has_failed;
}

static bool find_minimum_heaps(const Options *options, GError **error)
{
    g_autoptr(Catalog) catalog = open_catalog(options, error);
    /* The search chooses the heaps, as for a multiple, and so -Xmx is a conflict. */
    struct plan plan = options->plan;
    plan.heaps = quantity_list_intern(&(struct quantity){.relative = make_real(1)}, 1);
    if (!catalog || !plan_complete_mode(&plan, &MINHEAP_MODE, error))
        return false;
    g_autoptr(Design) design = make_design(catalog, options, &plan, options->workload_names, error);
    struct trial_origin origin = {catalog, machine_get_info(catalog->machine)};
    g_autoptr(TrialStore) store =
        design ? trial_store_open(options->out, STORE_RESUME_MATCHING, &origin, error) : NULL;
    if (!store)
        return false;
    trial_store_expire_failures(store);
    g_autoptr(GArray) searches = g_array_new(false, false, sizeof(struct minheap_search));
    bool has_succeeded = run_searches(design, options, store, searches, error);
    print_searches(searches);
    return has_succeeded;
}

const struct command minheap_command = {
    .name = "minheap",
    .summary = "find the smallest heap in which each cell completes",
    .details =
        "Bisects the heap of every combination of collector, workload, parameters and threads, to\n"
        "within 1 MiB or 1%. By default a heap completes if one fork allocates it twice over, or\n"
        "lasts a second in it. With --out each probe is saved, and is not run again.",
    .example = "gclab minheap -c serial,g1,zgc -w splay",
    .options = (const char *const[]){"collector", "workload", "param", "flag sets", "thread counts",
                                     "cpus", "forks", "warmups", "iterations", "time", "min-heaps",
                                     "rounds", "java", "timeout", "out", NULL},
    .run = find_minimum_heaps,
};
