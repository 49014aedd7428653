/* Every collector beside HotSpot's same one, on the six fixed workloads. */
#include "experiments/experiment.h"
#include "report/versus.h"
#include "results/header_layout.h"
#include "util/diagnostics.h"

/* Each side measures until steady state, and until it has allocated `min_heaps`, which takes the
 * slowest of them through three collections of old space. */
static const struct workload_schedule {
    const char *workload;
    int min_heaps, iteration_ms;
} SCHEDULES[] = {{"alloc", 5, 300},  {"trees", 5, 400}, {"gcbench", 5, 400},
                 {"cache", 6, 1000}, {"queue", 8, 500}, {"splay", 8, 500}};

static struct trial_mode choose_mode(const char *workload, bool is_quick)
{
    enum { WARMUPS = 2, ITERATIONS = 4, QUICK_ITERATION_MS = 50 };
    struct workload_schedule schedule = {workload, 0, DEFAULT_TIME_MS};
    for (size_t i = 0; i < G_N_ELEMENTS(SCHEDULES); i++)
        if (g_str_equal(SCHEDULES[i].workload, workload))
            schedule = SCHEDULES[i];
    return (struct trial_mode){
        .warmups = make_integer(WARMUPS),
        .iterations = make_integer(ITERATIONS),
        .time_ns =
            make_integer((is_quick ? QUICK_ITERATION_MS : schedule.iteration_ms) * NS_PER_MS),
        .min_heaps = is_quick ? ABSENT_INTEGER : make_integer(schedule.min_heaps),
        .until_steady = make_boolean(!is_quick),
    };
}

static GPtrArray *choose_collectors(Catalog *catalog, struct string_list names, GError **error)
{
    if (names.count == 0)
        names = STRING_LIST("epsilon", "serial", "parallel", "cms", "g1", "shenandoah", "zgc");
    g_autoptr(GPtrArray) collectors = catalog_choose_collectors(catalog, names, error);
    if (!collectors || !experiment_add_hotspot(catalog, collectors, error))
        return NULL;
    for (unsigned i = 0; i < collectors->len; i++)
        if (((struct collector *)collectors->pdata[i])->hotspot)
            return g_steal_pointer(&collectors);
    fail_usage(error, "no JVM here has any of these collectors, so there is nothing to compare; "
                      "install a JDK or pass --java");
    return NULL;
}

static GPtrArray *choose_workloads(const Catalog *catalog, struct string_list user_names,
                                   GError **error)
{
    struct string_list names = user_names;
    for (size_t i = 0; i < G_N_ELEMENTS(SCHEDULES) && user_names.count == 0; i++)
        names = string_list_append(names, SCHEDULES[i].workload);
    return catalog_choose_workloads(catalog, names, error);
}

static bool add_standard_headers_cell(GArray *cells, struct cell cell, const Machine *machine,
                                      GError **error)
{
    cell.config.chosen_flags = STRING_LIST(STANDARD_HEADERS_FLAG);
    cell.request.flags =
        string_list_append(header_layout_remove_flags(cell.request.flags), STANDARD_HEADERS_FLAG);
    if (!cell_set_heap(&cell, machine, get_integer(cell.request.heap_bytes), error))
        return false;
    g_array_append_val(cells, cell);
    return true;
}

/* Which header layout is faster depends on the collector and the workload, so a cell on a JVM that
 * has both is followed by one with standard headers. */
static bool add_cells_with_both_layouts(GArray *cells, const Catalog *catalog,
                                        const struct plan *plan, const GPtrArray *collectors,
                                        const GPtrArray *workloads, GError **error)
{
    g_autoptr(GArray) default_cells = cells_new();
    if (!plan_append_cells(plan, catalog->machine, collectors, workloads, default_cells, error))
        return false;
    for (unsigned i = 0; i < default_cells->len; i++) {
        const struct cell *cell = cells_get(default_cells, i);
        g_array_append_vals(cells, cell, 1);
        if (cell->backend->has_header_layouts && !cell->unsupported_reason &&
            !add_standard_headers_cell(cells, *cell, catalog->machine, error))
            return false;
    }
    return true;
}

static bool add_workload_cells(GArray *cells, const Catalog *catalog,
                               const struct experiment_options *options,
                               const GPtrArray *all_collectors,
                               struct workload_description *workload, GError **error)
{
    bool is_alloc = g_str_equal(workload->name, "alloc");
    struct plan plan = {.heaps = options->heaps,
                        .mode = choose_mode(workload->name, options->is_quick)};
    if (is_alloc)
        plan.heaps = quantity_list_make_absolute(
            get_integer(experiment_choose_heap(options, &catalog->machine->memory, NULL)));
    /* A collector that reclaims nothing can run no other workload for long. */
    g_autoptr(GPtrArray) collectors = g_ptr_array_new();
    for (unsigned i = 0; i < all_collectors->len; i++)
        if (is_alloc || collector_has_capability(all_collectors->pdata[i], "reclaims"))
            g_ptr_array_add(collectors, all_collectors->pdata[i]);
    g_autoptr(GPtrArray) workloads = g_ptr_array_new();
    g_ptr_array_add(workloads, workload);
    if (collectors->len &&
        !add_cells_with_both_layouts(cells, catalog, &plan, collectors, workloads, error))
        return false;
    return !is_alloc || experiment_add_store_probe(cells, catalog, &plan, workloads, error);
}

static bool design_study(Catalog *catalog, const struct experiment_options *options, GArray *cells,
                         GError **error)
{
    if (options->heaps.count &&
        !is_present(experiment_choose_heap(options, &catalog->machine->memory, error)))
        return false;
    g_autoptr(GPtrArray) workloads = choose_workloads(catalog, options->workload_names, error);
    g_autoptr(GPtrArray) collectors =
        workloads ? choose_collectors(catalog, options->collector_names, error) : NULL;
    if (!collectors)
        return false;
    for (unsigned i = 0; i < workloads->len; i++)
        if (!add_workload_cells(cells, catalog, options, collectors, workloads->pdata[i], error))
            return false;
    return cells->len > 0 ||
           fail_usage(
               error,
               "a collector that reclaims nothing is compared on alloc only; add that workload");
}

static struct fork_goal get_default_goal(bool is_quick)
{
    return fork_goal_make_fixed(is_quick ? MIN_INTERVAL_PASSES : DEFAULT_FORKS);
}

const struct experiment VERSUS_HOTSPOT_EXPERIMENT = {
    "versus-hotspot", get_default_goal, design_study, versus_format_table, .takes_workloads = true};
