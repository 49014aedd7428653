#include "study/design.h"

#include "study/flags.h"
#include "study/params.h"
#include "util/diagnostics.h"
#include "util/text.h"

#include <gclab/size.h>

#define UNRECLAIMED_HEAP_BYTES (8 * GC_GIB)
/* Flags are checked with this heap when the real one is a multiple, which is not known yet. */
#define PLACEHOLDER_HEAP_BYTES (4 * GC_GIB)

/* An empty axis has one value: the default. */
static size_t get_axis_length(size_t value_count)
{
    return MAX(value_count, 1);
}

static struct quantity get_quantity(struct quantity_list axis, size_t index)
{
    return axis.count ? axis.items[index % axis.count] : (struct quantity){0};
}

/* The largest heap that leaves the machine spare memory, and that the collector can address. */
static uint64_t get_safe_heap_bytes(const Machine *machine, const struct collector *collector)
{
    return MIN(memory_get_safe_heap_bytes(&machine->memory),
               collector_get_max_heap_bytes(collector));
}

bool check_heap_fits(const Machine *machine, const struct collector *collector, const char *source,
                     uint64_t heap_bytes, GError **error)
{
    uint64_t max_bytes = collector_get_max_heap_bytes(collector);
    uint64_t available_bytes = machine->memory.available_bytes;
    struct gc_size_text size = gc_size_format(heap_bytes);
    struct gc_size_text suggestion = gc_size_format(get_safe_heap_bytes(machine, collector));
    if (heap_bytes > max_bytes)
        return fail_usage(error,
                          "%s%s: %s can address at most %s, and %s are available; try --heap %s",
                          source, size.text, collector->name, format_bytes(max_bytes).text,
                          format_bytes(available_bytes).text, suggestion.text);
    /* The eighth is for side tables. */
    if (heap_bytes + heap_bytes / 8 + collector->backend->native_bytes > available_bytes)
        return fail_usage(error,
                          "%s%s: only %s are available to this process, which needs an eighth more "
                          "than its heap; try --heap %s",
                          source, size.text, format_bytes(available_bytes).text, suggestion.text);
    return true;
}

/* A workload's own heap is sized for its live data, and may not hold the garbage of one round. */
static uint64_t choose_default_heap(const Machine *machine, const struct collector *collector,
                                    const struct workload_description *workload)
{
    uint64_t default_bytes = get_integer(workload->heap_bytes);
    uint64_t large_bytes = MIN(UNRECLAIMED_HEAP_BYTES, get_safe_heap_bytes(machine, collector));
    if (collector_has_capability(collector, "reclaims") ||
        collector_check_workload(collector, workload) || large_bytes <= default_bytes)
        return default_bytes;
    print_notice("%s reclaims nothing, so it gets a heap of %s instead of the workload's default; "
                 "--heap gives all collectors the same",
                 collector->name, gc_size_format(large_bytes).text);
    return large_bytes;
}

/* Returns the user's heap, or the default if that is absent; 0 with an error. */
static uint64_t resolve_heap_bytes(const Design *design, const struct collector *collector,
                                   const struct workload_description *workload,
                                   optional_integer given_bytes, GError **error)
{
    uint64_t bytes = is_present(given_bytes)
                         ? (uint64_t)get_integer(given_bytes)
                         : choose_default_heap(design->machine, collector, workload);
    struct text source = is_present(given_bytes)
                             ? text_printf(design->plan.heaps.count ? "--heap " : "-Xmx")
                             : text_printf("the default heap of %s, ", workload->name);
    if (bytes == 0)
        fail_usage(error, "%s0: a heap cannot be empty; try --heap 128m", source.text);
    return bytes && check_heap_fits(design->machine, collector, source.text, bytes, error) ? bytes
                                                                                           : 0;
}

static void add_workload_configs(Design *design, const struct workload_description *workload)
{
    struct integer_list thread_counts = design->plan.thread_counts;
    size_t combination_count = (size_t)params_count_combinations(design->plan.params, workload);
    for (size_t p = 0; p < combination_count; p++) {
        for (size_t t = 0; t < get_axis_length(thread_counts.count); t++) {
            struct workload_config config = {
                workload, params_get_combination(design->plan.params, workload, p),
                thread_counts.count ? thread_counts.items[t] : 1};
            g_array_append_val(design->workload_configs, config);
        }
    }
}

/* If two sets of flags differ only in flags that a collector does not have, it runs once. */
static void add_unique_collector_config(GArray *configs, const struct collector_config *added)
{
    for (unsigned i = 0; i < configs->len; i++) {
        const struct collector_config *config = &g_array_index(configs, struct collector_config, i);
        if (config->collector == added->collector &&
            string_list_equals(config->chosen_flags, added->chosen_flags))
            return;
    }
    g_array_append_vals(configs, added, 1);
}

static bool add_collector_configs(Design *design, const GPtrArray *collectors,
                                  struct string_list user_flags, GError **error)
{
    struct quantity heap = design_get_heap(design, 0);
    const struct workload_description *workload = design_get_workload_config(design, 0)->workload;
    g_autofree struct collector_config *configs = g_new0(struct collector_config, collectors->len);
    for (unsigned i = 0; i < collectors->len; i++) {
        const struct collector *collector = configs[i].collector = collectors->pdata[i];
        uint64_t heap_bytes =
            is_present(heap.relative)
                ? MIN(PLACEHOLDER_HEAP_BYTES, get_safe_heap_bytes(design->machine, collector))
                : resolve_heap_bytes(design, collector, workload, heap.absolute, error);
        struct string_list harness_flags =
            flags_get_defaults(design->machine, collectors, collector);
        if (!heap_bytes || !flags_select_supported(&configs[i], design->machine, harness_flags,
                                                   user_flags, heap_bytes, error))
            return false;
        add_unique_collector_config(design->collector_configs, &configs[i]);
    }
    return flags_check_used(user_flags, configs, collectors->len, error);
}

static bool check_size_limits(const Design *design, const GPtrArray *collectors,
                              const GPtrArray *workloads, GError **error)
{
    const struct plan *plan = &design->plan;
    double cell_count = 0;
    for (unsigned i = 0; i < workloads->len; i++)
        cell_count += params_count_combinations(plan->params, workloads->pdata[i]);
    size_t value_counts[] = {design->heaps.count, plan->rates.count, plan->thread_counts.count,
                             plan->flag_sets.count, collectors->len};
    for (size_t i = 0; i < G_N_ELEMENTS(value_counts); i++)
        cell_count *= (double)get_axis_length(value_counts[i]);
    double trial_count = cell_count * (double)plan->streamed_fork_count;
    if (trial_count > MAX_TRIALS)
        return fail_usage(error,
                          "these options make %.0f trials, and the limit is %d; split the study",
                          trial_count, MAX_TRIALS);
    return plan->streamed_fork_count || cell_count <= MAX_CELLS ||
           fail_usage(error, "these options make %.0f cells, and the limit is %d; split the study",
                      cell_count, MAX_CELLS);
}

static bool check_capacity_exists(const Design *design, const GPtrArray *collectors, GError **error)
{
    for (unsigned i = 0; i < collectors->len; i++)
        if (collector_has_capability(collectors->pdata[i], "reclaims"))
            return true;
    return !quantity_list_has_relative(design->plan.rates) ||
           fail_usage(error, "--rate: a collector that reclaims nothing sets no capacity; give "
                             "operations a second, or add another collector");
}

static bool prepare_backends(const GPtrArray *collectors, GError **error)
{
    for (unsigned i = 0; i < collectors->len; i++)
        if (!backend_prepare(((const struct collector *)collectors->pdata[i])->backend, error))
            return false;
    return true;
}

/* The comparisons of the first workload configuration have every heap that the user named. */
static bool check_heaps(const Design *design, GError **error)
{
    for (size_t i = 0; i < design->heaps.count; i++) {
        g_autoptr(GArray) cells = design_make_cells(design, i, error);
        if (!cells)
            return false;
    }
    return true;
}

Design *design_new(const struct plan *plan, const Machine *machine, const GPtrArray *collectors,
                   const GPtrArray *workloads, GError **error)
{
    g_autoptr(Design) design = g_new(Design, 1);
    *design = (Design){
        .plan = *plan,
        .machine = machine,
        .workload_configs = g_array_new(false, true, sizeof(struct workload_config)),
        .collector_configs = g_array_new(false, true, sizeof(struct collector_config)),
    };
    if (!flags_find_heaps(plan, &design->heaps, error) ||
        !params_check_values(plan->params, workloads, error) ||
        !check_size_limits(design, collectors, workloads, error) ||
        !check_capacity_exists(design, collectors, error))
        return NULL;
    for (unsigned i = 0; i < workloads->len; i++)
        add_workload_configs(design, workloads->pdata[i]);
    for (size_t i = 0; i < get_axis_length(plan->flag_sets.count); i++) {
        struct string_list user_flags =
            plan->flag_sets.count ? plan->flag_sets.items[i] : (struct string_list){0};
        if (!add_collector_configs(design, collectors, user_flags, error))
            return NULL;
    }
    bool is_usable = check_heaps(design, error) && prepare_backends(collectors, error);
    return is_usable ? g_steal_pointer(&design) : NULL;
}

void design_free(Design *design)
{
    g_array_unref(design->workload_configs);
    g_array_unref(design->collector_configs);
    g_free(design);
}

size_t design_count_comparisons(const Design *design)
{
    return design->workload_configs->len * get_axis_length(design->heaps.count);
}

size_t design_count_cells_per_comparison(const Design *design)
{
    return design->collector_configs->len * get_axis_length(design->plan.rates.count);
}

const struct workload_config *design_get_workload_config(const Design *design, size_t comparison)
{
    return &g_array_index(design->workload_configs, struct workload_config,
                          comparison / get_axis_length(design->heaps.count));
}

struct quantity design_get_heap(const Design *design, size_t comparison)
{
    return get_quantity(design->heaps, comparison);
}

uint64_t design_align_heap(const Design *design, uint64_t heap_bytes)
{
    const GArray *configs = design->collector_configs;
    uint64_t aligned_bytes = flags_align_heap(&g_array_index(configs, struct collector_config, 0),
                                              configs->len, design->machine, heap_bytes);
    if (aligned_bytes != heap_bytes)
        print_notice("a heap of %s becomes %s, the next size that no chosen collector rounds",
                     gc_size_format(heap_bytes).text, gc_size_format(aligned_bytes).text);
    return aligned_bytes;
}

static bool set_heap_and_rate(const Design *design, struct cell *cell,
                              const struct workload_description *workload, struct quantity heap,
                              struct quantity rate, GError **error)
{
    if (is_present(rate.absolute) || is_present(rate.relative))
        cell_set_open_loop(cell, workload, design->plan.mode.arrivals);
    if (is_present(rate.absolute))
        cell_set_rate(cell, get_integer(rate.absolute));
    cell->config.basis =
        (struct basis){.heap_multiple = heap.relative, .rate_share = rate.relative};
    if (is_present(heap.relative))
        return true;
    uint64_t heap_bytes =
        resolve_heap_bytes(design, cell->collector, workload, heap.absolute, error);
    return heap_bytes &&
           cell_set_heap(cell, design->machine, design_align_heap(design, heap_bytes), error);
}

/* The collector configurations vary fastest, so that the trials to be compared run close together.
 */
GArray *design_make_cells(const Design *design, size_t comparison, GError **error)
{
    const struct workload_config *workload_config = design_get_workload_config(design, comparison);
    g_autoptr(GArray) cells = cells_new();
    for (size_t r = 0; r < get_axis_length(design->plan.rates.count); r++) {
        for (unsigned c = 0; c < design->collector_configs->len; c++) {
            struct cell cell =
                cell_make(&g_array_index(design->collector_configs, struct collector_config, c),
                          workload_config, &design->plan.mode);
            cell.steady_limit_ns = design->plan.steady_limit_ns;
            if (!set_heap_and_rate(design, &cell, workload_config->workload,
                                   design_get_heap(design, comparison),
                                   get_quantity(design->plan.rates, r), error))
                return NULL;
            g_array_append_val(cells, cell);
        }
    }
    return g_steal_pointer(&cells);
}

bool plan_append_cells(const struct plan *plan, const Machine *machine, const GPtrArray *collectors,
                       const GPtrArray *workloads, GArray *cells, GError **error)
{
    g_autoptr(Design) design = design_new(plan, machine, collectors, workloads, error);
    for (size_t i = 0; design && i < design_count_comparisons(design); i++) {
        g_autoptr(GArray) added = design_make_cells(design, i, error);
        if (!added)
            return false;
        g_array_append_vals(cells, added->data, added->len);
    }
    return design != NULL;
}
