/* The published allocation comparison: `alloc` on every collector, ours and HotSpot's. */
#include "experiments/experiment.h"
#include "report/published.h"

#define PRECISION 0.03
#define FULL_PASS_COUNT 6

/* The machine's speed varies between seconds, so many short forks are more precise than a few long
 * ones. A JVM has compiled `alloc` within the first warm-up. */
static const struct schedule {
    int64_t budget_ns;
    unsigned warmup_count, iteration_count, iteration_ms;
    bool is_steady;
} FULL = {236 * NS_PER_S, 2, 5, 50, true}, QUICK = {20 * NS_PER_S, 2, 3, 40, false};

static struct fork_goal get_default_goal(bool is_quick)
{
    struct fork_goal goal = fork_goal_make_adaptive(PRECISION, (is_quick ? QUICK : FULL).budget_ns);
    goal.full_pass_count = FULL_PASS_COUNT;
    return goal;
}

/* A share is of the Epsilon of the same side, ours or HotSpot's. */
static void set_references(GArray *cells)
{
    for (unsigned i = 0; i < cells->len; i++) {
        struct cell *cell = cells_get(cells, i);
        const char *baseline = published_get_baseline(&cell->config);
        for (unsigned other = 0; other < cells->len; other++)
            if (other != i && g_str_equal(cells_get(cells, other)->config.collector, baseline))
                cell->reference_index = make_integer(other);
    }
}

/* A collector that HotSpot lacks has no published share, and may take many seconds over one heap.
 */
static void skip_unpublished_steady_states(GArray *cells)
{
    for (unsigned i = 0; i < cells->len; i++) {
        struct cell *cell = cells_get(cells, i);
        if (!cell->collector->hotspot && !hotspot_collector_find(cell->collector->name))
            cell->request.steady_limit_ns = ABSENT_INTEGER;
    }
}

static bool design_study(Catalog *catalog, const struct experiment_options *options, GArray *cells,
                         GError **error)
{
    optional_integer heap_bytes = experiment_choose_heap(options, &catalog->machine->memory, error);
    g_autoptr(GPtrArray) workloads =
        is_present(heap_bytes) ? catalog_choose_workloads(catalog, STRING_LIST("alloc"), error)
                               : NULL;
    g_autoptr(GPtrArray) collectors =
        workloads ? catalog_choose_collectors(catalog, options->collector_names, error) : NULL;
    if (!collectors || !experiment_add_hotspot(catalog, collectors, error))
        return false;

    const struct schedule *schedule = options->is_quick ? &QUICK : &FULL;
    struct plan plan = {.heaps = quantity_list_make_absolute(get_integer(heap_bytes)),
                        .mode = {.warmups = make_integer(schedule->warmup_count),
                                 .iterations = make_integer(schedule->iteration_count),
                                 .time_ns = make_integer(schedule->iteration_ms * NS_PER_MS)}};
    if (schedule->is_steady)
        plan.mode.until_steady = make_boolean(true);
    if (!plan_append_cells(&plan, catalog->machine, collectors, workloads, cells, error))
        return false;
    set_references(cells);
    skip_unpublished_steady_states(cells);
    return options->is_quick || experiment_add_store_probe(cells, catalog, &plan, workloads, error);
}

const struct experiment ALLOCATION_EXPERIMENT = {"allocation", get_default_goal, design_study,
                                                 published_format_table,
                                                 .save_chart = published_save_chart};
