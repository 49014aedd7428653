/* Why CMS was slow in the published comparison: `alloc` in that set-up, and with one setting
 * changed at a time. */
#include "experiments/experiment.h"
#include "report/anomaly.h"
#include "util/diagnostics.h"

/* Below this, the varied sizes round down to ones with which a JVM does not start. */
#define MIN_HEAP_BYTES (32 * GC_MIB)

static const struct schedule {
    int64_t budget_ns;
    unsigned warmup_count, iteration_count, iteration_ms;
} FULL = {110 * NS_PER_S, 2, 4, 300}, QUICK = {20 * NS_PER_S, 2, 3, 100};

struct variant {
    const char *name;
    uint64_t heap_bytes;
    uint64_t young_bytes; /* 0 for the collector's default */
    const char *flag;     /* optional */
};

struct variant_builder {
    const Machine *machine;
    const GPtrArray *workloads;
    struct trial_mode mode;
    uint64_t heap_bytes;
    GArray *cells;
};

/* HotSpot's CMS takes 1.3 times CMSYoungGenPerWorker for each of its ParallelGCThreads. */
static uint64_t compute_hotspot_young_bytes(const Machine *machine)
{
    enum { CPUS_WITH_A_WORKER_EACH = 8 };
    uint64_t cpu_count = machine->ranked_cpus->len;
    uint64_t first_count = MIN(cpu_count, CPUS_WITH_A_WORKER_EACH);
    uint64_t worker_count = first_count + (cpu_count - first_count) * 5 / 8;
    return round_down_to_mib(worker_count * 64 * GC_MIB * 13 / 10);
}

static bool add_variant(const struct variant_builder *builder, struct collector *collector,
                        struct variant variant, GError **error)
{
    struct string_list flags = STRING_LIST(variant.flag);
    if (variant.young_bytes)
        flags = string_list_append(
            flags, intern_printf("-Xmn%s", gc_size_format(variant.young_bytes).text));
    struct plan plan = {.heaps = quantity_list_make_absolute(variant.heap_bytes),
                        .flag_sets = {&flags, 1},
                        .mode = builder->mode};
    g_autoptr(GPtrArray) collectors = g_ptr_array_new();
    g_ptr_array_add(collectors, collector);
    if (!plan_append_cells(&plan, builder->machine, collectors, builder->workloads, builder->cells,
                           error))
        return false;
    struct cell *cell = cells_get(builder->cells, builder->cells->len - 1);
    cell->config.variant = variant.name;
    /* Even the largest young generation then fills a few times. */
    cell->request.min_allocated_bytes = cell->request.heap_bytes;
    return true;
}

static bool add_size_variants(const struct variant_builder *builder, struct collector *cms,
                              GError **error)
{
    uint64_t heap_bytes = builder->heap_bytes;
    uint64_t third_bytes = round_down_to_mib(heap_bytes / 3);
    uint64_t young_bytes = MIN(compute_hotspot_young_bytes(builder->machine), third_bytes);
    struct variant published = {ANOMALY_PUBLISHED, heap_bytes, cms->hotspot ? 0 : young_bytes,
                                NULL};
    struct variant small_heap = {ANOMALY_SMALL_HEAP,
                                 MAX(round_down_to_mib(heap_bytes / 8), 2 * young_bytes),
                                 young_bytes, NULL};
    struct variant large_young = {ANOMALY_LARGE_YOUNG, heap_bytes, third_bytes, NULL};
    return add_variant(builder, cms, published, error) &&
           add_variant(builder, cms, small_heap, error) &&
           (young_bytes == third_bytes || add_variant(builder, cms, large_young, error));
}

static bool add_hotspot_variants(const struct variant_builder *builder, Catalog *catalog,
                                 GError **error)
{
    struct collector *cms = NULL;
    if (!experiment_find_hotspot(catalog, hotspot_collector_find("cms"), &cms, error))
        return false;
    if (!cms)
        return true;
    struct collector *parallel =
        catalog_add_hotspot(catalog, hotspot_collector_find("parallel"), cms->jvm);
    struct variant long_stride = {ANOMALY_LONG_STRIDE, builder->heap_bytes, 0,
                                  "-XX:ParGCCardsPerStrideChunk=" ANOMALY_STRIDE_CARDS};
    struct variant published = {ANOMALY_PUBLISHED, builder->heap_bytes, 0, NULL};
    return add_variant(builder, parallel, published, error) &&
           add_size_variants(builder, cms, error) && add_variant(builder, cms, long_stride, error);
}

static bool add_own_variants(const struct variant_builder *builder, Catalog *catalog,
                             GError **error)
{
    g_autoptr(GPtrArray) collectors = catalog_choose_collectors(catalog, STRING_LIST("cms"), error);
    return collectors && add_size_variants(builder, collectors->pdata[0], error);
}

static bool check_options(const struct experiment_options *options, uint64_t heap_bytes,
                          GError **error)
{
    if (options->collector_names.count)
        return fail_usage(
            error, "--collector: cms-anomaly has a fixed set of collectors; leave the option out");
    return heap_bytes >= MIN_HEAP_BYTES ||
           fail_usage(error, "a heap of %s is too small for cms-anomaly to divide; try --heap %s",
                      gc_size_format(heap_bytes).text, gc_size_format(MIN_HEAP_BYTES).text);
}

static bool design_study(Catalog *catalog, const struct experiment_options *options, GArray *cells,
                         GError **error)
{
    const struct schedule *schedule = options->is_quick ? &QUICK : &FULL;
    optional_integer heap_bytes = experiment_choose_heap(options, &catalog->machine->memory, error);
    if (!is_present(heap_bytes) || !check_options(options, get_integer(heap_bytes), error))
        return false;
    g_autoptr(GPtrArray) workloads = catalog_choose_workloads(catalog, STRING_LIST("alloc"), error);
    struct variant_builder builder = {
        .machine = catalog->machine,
        .workloads = workloads,
        .mode = {.warmups = make_integer(schedule->warmup_count),
                 .iterations = make_integer(schedule->iteration_count),
                 .time_ns = make_integer(schedule->iteration_ms * NS_PER_MS)},
        .heap_bytes = get_integer(heap_bytes),
        .cells = cells,
    };
    return workloads && add_hotspot_variants(&builder, catalog, error) &&
           add_own_variants(&builder, catalog, error);
}

/* Where pre-touching is slow, one pass takes the whole budget. The effects are large enough to show
 * without an interval. */
static struct fork_goal get_default_goal(bool is_quick)
{
    struct fork_goal goal = fork_goal_make_adaptive(DEFAULT_PRECISION_PERCENT / 100.0,
                                                    (is_quick ? QUICK : FULL).budget_ns);
    goal.min_pass_count = 1;
    return goal;
}

const struct experiment CMS_ANOMALY_EXPERIMENT = {"cms-anomaly", get_default_goal, design_study,
                                                  .format_table = anomaly_format_report};
