#include "experiments/experiment.h"

#include "report/published.h"
#include "util/diagnostics.h"
#include "util/text.h"

/* The first is the default. */
static const struct experiment *const EXPERIMENTS[] = {
    &ALLOCATION_EXPERIMENT, &CMS_ANOMALY_EXPERIMENT, &VERSUS_HOTSPOT_EXPERIMENT};

const struct experiment *experiment_find(const char *name, GError **error)
{
    g_autoptr(GString) valid_names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(EXPERIMENTS); i++) {
        if (!name || g_str_equal(EXPERIMENTS[i]->name, name))
            return EXPERIMENTS[i];
        text_append_item(valid_names, ", ", EXPERIMENTS[i]->name);
    }
    fail_usage(error, "unknown experiment '%s'; choose from %s", name, valid_names->str);
    return NULL;
}

uint64_t experiment_get_default_heap(const struct memory *memory, bool is_quick)
{
    uint64_t preferred_bytes = is_quick ? QUICK_HEAP_BYTES : PUBLISHED_HEAP_BYTES;
    /* Side tables and the JVM itself need memory too. */
    uint64_t needed_bytes = preferred_bytes + MAX(preferred_bytes / 4, GC_GIB);
    return needed_bytes <= memory->available_bytes
               ? preferred_bytes
               : MIN(memory_get_safe_heap_bytes(memory), preferred_bytes);
}

optional_integer experiment_choose_heap(const struct experiment_options *options,
                                        const struct memory *memory, GError **error)
{
    if (options->heaps.count > 1 || quantity_list_has_relative(options->heaps)) {
        fail_usage(error,
                   "--heap: an experiment is built around one heap; give one size, such as 2g");
        return ABSENT_INTEGER;
    }
    if (options->heaps.count)
        return options->heaps.items[0].absolute;
    uint64_t heap_bytes = experiment_get_default_heap(memory, options->is_quick);
    if (!options->is_quick && heap_bytes < PUBLISHED_HEAP_BYTES)
        print_notice("only %s are available to this process, so the experiment uses a heap of %s",
                     format_bytes(memory->available_bytes).text, format_bytes(heap_bytes).text);
    return make_integer((int64_t)heap_bytes);
}

bool experiment_find_hotspot(Catalog *catalog, const struct hotspot_collector *hotspot,
                             struct collector **found, GError **error)
{
    g_autoptr(GError) cause = NULL;
    struct collector *collector = catalog_find_hotspot(catalog, hotspot, &cause);
    *found = collector && backend_prepare(collector->backend, &cause) ? collector : NULL;
    if (*found)
        return true;
    if (catalog->java_paths.count && (collector || !catalog->jvms))
        return fail_usage(error, "%s", cause->message);
    if (catalog->jvms && catalog->jvms->len == 0)
        print_notice("no JVM was found, so HotSpot is left out; install a JDK or pass --java");
    else
        print_notice("going on without HotSpot's figure: %s", cause->message);
    return true;
}

bool experiment_add_hotspot(Catalog *catalog, GPtrArray *collectors, GError **error)
{
    for (unsigned i = 0; i < collectors->len; i++) {
        const struct collector *own = collectors->pdata[i];
        const struct hotspot_collector *hotspot = hotspot_collector_find(own->name);
        if (!hotspot)
            continue;
        struct collector *peer = NULL;
        if (!experiment_find_hotspot(catalog, hotspot, &peer, error))
            return false;
        if (peer && !g_ptr_array_find(collectors, peer, NULL))
            g_ptr_array_insert(collectors, (int)++i, peer);
    }
    return true;
}

/* The loop of bare stores runs on our Epsilon, which allocates each byte of the heap once. */
bool experiment_add_store_probe(GArray *cells, const Catalog *catalog, const struct plan *plan,
                                const GPtrArray *workloads, GError **error)
{
    g_autoptr(GPtrArray) collectors = g_ptr_array_new();
    g_ptr_array_add(collectors, catalog_find_own(catalog, "epsilon"));
    if (!collectors->pdata[0])
        return true;
    if (!plan_append_cells(plan, catalog->machine, collectors, workloads, cells, error))
        return false;
    struct cell *probe = cells_get(cells, cells->len - 1);
    probe->config.probe = PROBE_STORES;
    probe->request.bare_stores = make_integer(1);
    return true;
}
