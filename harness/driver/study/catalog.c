#include "study/catalog.h"

#include "backends/runner.h"
#include "util/diagnostics.h"

#define RUNNER_PREFIX "gclab-"

/* A collector that is not listed here comes after these. */
static const char *const DISPLAY_ORDER[] = {"epsilon",    "serial", "parallel", "cms",  "g1",
                                            "shenandoah", "zgc",    "jemalloc", "boehm"};

static int get_display_rank(const struct collector *collector)
{
    size_t rank = 0;
    while (rank < G_N_ELEMENTS(DISPLAY_ORDER) && !g_str_equal(DISPLAY_ORDER[rank], collector->name))
        rank++;
    return (int)rank;
}

static int compare_collectors(const void *left, const void *right)
{
    const struct collector *a = *(struct collector *const *)left;
    const struct collector *b = *(struct collector *const *)right;
    int order = get_display_rank(a) - get_display_rank(b);
    return order ? order : strcmp(a->name, b->name);
}

static void free_collector(void *data)
{
    struct collector *collector = data;
    g_clear_pointer(&collector->backend, backend_free);
    g_free(collector);
}

static struct collector *find_collector(const GPtrArray *collectors, const char *name)
{
    for (unsigned i = 0; i < collectors->len; i++) {
        struct collector *collector = collectors->pdata[i];
        if (g_str_equal(collector->name, name))
            return collector;
    }
    return NULL;
}

struct collector *catalog_find_own(const Catalog *catalog, const char *name)
{
    return find_collector(catalog->own_collectors, name);
}

struct collector *catalog_find_collector(const Catalog *catalog, const char *name)
{
    struct collector *own = catalog_find_own(catalog, name);
    return own ? own : find_collector(catalog->hotspot_collectors, name);
}

static struct workload_description *find_workload(const Catalog *catalog, const char *name)
{
    for (unsigned i = 0; i < catalog->workloads->len; i++) {
        struct workload_description *workload = catalog->workloads->pdata[i];
        if (g_str_equal(workload->name, name))
            return workload;
    }
    return NULL;
}

static bool find_runners(Catalog *catalog, const char *home, GError **error)
{
    g_autofree char *directory = g_build_filename(home, "runners", NULL);
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, entry, NULL);
        if (!g_str_has_prefix(entry, RUNNER_PREFIX) ||
            !g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            continue;
        struct collector *collector = g_new0(struct collector, 1);
        collector->name = intern_string(entry + strlen(RUNNER_PREFIX));
        collector->runner_path = intern_string(path);
        g_ptr_array_add(catalog->own_collectors, collector);
    }
    if (catalog->own_collectors->len == 0)
        return fail_run(error,
                        "%s: no runners; build all of gclab, and keep that directory beside it",
                        directory);
    g_ptr_array_sort(catalog->own_collectors, compare_collectors);
    return true;
}

static bool open_runners(Catalog *catalog, GError **error)
{
    for (unsigned i = 0; i < catalog->own_collectors->len; i++) {
        struct collector *collector = catalog->own_collectors->pdata[i];
        struct runner_description description = {0};
        collector->backend =
            runner_backend_open(collector->runner_path, catalog->machine, &description, error);
        if (!collector->backend)
            return false;
        collector->description = intern_bytes(&description, sizeof description);
        for (size_t w = 0; w < description.workloads.count; w++)
            if (!find_workload(catalog, description.workloads.items[w].name))
                g_ptr_array_add(catalog->workloads, (void *)&description.workloads.items[w]);
    }
    return true;
}

Catalog *catalog_open(const char *cpu_list, unsigned mutator_count, struct string_list java_paths,
                      GError **error)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", error);
    if (!executable)
        return NULL;
    g_autofree char *home = g_path_get_dirname(executable);
    g_autofree char *twin_sources = g_build_filename(home, "jvm", NULL);
    g_autoptr(Catalog) catalog = g_new(Catalog, 1);
    *catalog = (Catalog){
        .machine = machine_open(cpu_list, mutator_count, error),
        .own_collectors = g_ptr_array_new_with_free_func(free_collector),
        .hotspot_collectors = g_ptr_array_new_with_free_func(free_collector),
        .workloads = g_ptr_array_new(),
        .java_paths = java_paths,
        .twins = twins_new(twin_sources),
    };
    bool is_open =
        catalog->machine && find_runners(catalog, home, error) && open_runners(catalog, error);
    return is_open ? g_steal_pointer(&catalog) : NULL;
}

void catalog_free(Catalog *catalog)
{
    g_ptr_array_unref(catalog->hotspot_collectors);
    twins_free(catalog->twins);
    g_clear_pointer(&catalog->jvms, g_ptr_array_unref);
    g_ptr_array_unref(catalog->workloads);
    g_ptr_array_unref(catalog->own_collectors);
    g_clear_pointer(&catalog->machine, machine_free);
    g_free(catalog);
}

static bool probe_jvms(Catalog *catalog, GError **error)
{
    if (!catalog->jvms)
        catalog->jvms = jvms_probe(catalog->java_paths.items, error);
    return catalog->jvms != NULL;
}

struct collector *catalog_add_hotspot(Catalog *catalog, const struct hotspot_collector *hotspot,
                                      const struct jvm *jvm)
{
    const struct collector *own = catalog_find_own(catalog, hotspot->name);
    struct collector *collector = g_new(struct collector, 1);
    *collector = (struct collector){
        .name = intern_printf(HOTSPOT_PREFIX "%s", hotspot->name),
        .backend = hotspot_backend_new(catalog->twins, jvm, hotspot),
        .description = own ? own->description : NULL,
        .hotspot = hotspot,
        .jvm = jvm,
    };
    g_ptr_array_add(catalog->hotspot_collectors, collector);
    return collector;
}

struct collector *catalog_find_hotspot(Catalog *catalog, const struct hotspot_collector *hotspot,
                                       GError **error)
{
    g_autofree char *name = g_strconcat(HOTSPOT_PREFIX, hotspot->name, NULL);
    struct collector *collector = find_collector(catalog->hotspot_collectors, name);
    if (collector || !probe_jvms(catalog, error))
        return collector;
    const struct jvm *jvm = jvms_choose(catalog->jvms, hotspot, error);
    return jvm ? catalog_add_hotspot(catalog, hotspot, jvm) : NULL;
}

static void add_unique_pointer(GPtrArray *array, void *item)
{
    if (!g_ptr_array_find(array, item, NULL))
        g_ptr_array_add(array, item);
}

/* No JVM has every collector, so a missing one only gets a notice. */
static bool choose_all_hotspot(Catalog *catalog, GPtrArray *chosen, GError **error)
{
    if (!probe_jvms(catalog, error))
        return false;
    if (catalog->jvms->len == 0)
        return fail_usage(error, "hotspot:all: no JVM was found; install a JDK or pass --java");
    for (const struct hotspot_collector *hotspot = HOTSPOT_COLLECTORS; hotspot->name; hotspot++) {
        g_autoptr(GError) cause = NULL;
        struct collector *collector = catalog_find_hotspot(catalog, hotspot, &cause);
        if (collector)
            add_unique_pointer(chosen, collector);
        else
            print_notice("leaving out %s", cause->message);
    }
    return true;
}

static bool fail_unknown_collector(const Catalog *catalog, const char *name, GError **error)
{
    g_autoptr(GString) valid_names = g_string_new(NULL);
    for (unsigned i = 0; i < catalog->own_collectors->len; i++)
        g_string_append_printf(valid_names, "%s, ",
                               ((struct collector *)catalog->own_collectors->pdata[i])->name);
    g_string_append(valid_names, "all, ");
    for (const struct hotspot_collector *hotspot = HOTSPOT_COLLECTORS; hotspot->name; hotspot++)
        g_string_append_printf(valid_names, HOTSPOT_PREFIX "%s, ", hotspot->name);
    return fail_usage(error, "unknown collector '%s'; choose from %s" HOTSPOT_PREFIX "all", name,
                      valid_names->str);
}

static bool choose_collector(Catalog *catalog, const char *name, GPtrArray *chosen, GError **error)
{
    if (g_str_equal(name, "all")) {
        for (unsigned i = 0; i < catalog->own_collectors->len; i++)
            add_unique_pointer(chosen, catalog->own_collectors->pdata[i]);
        return true;
    }
    if (g_str_equal(name, HOTSPOT_PREFIX "all"))
        return choose_all_hotspot(catalog, chosen, error);
    struct collector *collector = catalog_find_own(catalog, name);
    if (!collector) {
        const struct hotspot_collector *hotspot = NULL;
        if (g_str_has_prefix(name, HOTSPOT_PREFIX))
            hotspot = hotspot_collector_find(name + strlen(HOTSPOT_PREFIX));
        if (!hotspot)
            return fail_unknown_collector(catalog, name, error);
        collector = catalog_find_hotspot(catalog, hotspot, error);
    }
    if (collector)
        add_unique_pointer(chosen, collector);
    return collector != NULL;
}

GPtrArray *catalog_choose_collectors(Catalog *catalog, struct string_list names, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    if (names.count == 0)
        names = STRING_LIST("all");
    for (size_t i = 0; i < names.count; i++)
        if (!choose_collector(catalog, names.items[i], chosen, error))
            return NULL;
    return g_steal_pointer(&chosen);
}

static void fail_unknown_workload(const Catalog *catalog, const char *name, GError **error)
{
    g_autoptr(GString) valid_names = g_string_new(NULL);
    for (unsigned i = 0; i < catalog->workloads->len; i++)
        g_string_append_printf(valid_names, "%s, ",
                               ((struct workload_description *)catalog->workloads->pdata[i])->name);
    fail_usage(error, "unknown workload '%s'; choose from %sall", name, valid_names->str);
}

GPtrArray *catalog_choose_workloads(const Catalog *catalog, struct string_list names,
                                    GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (size_t i = 0; i < names.count; i++) {
        struct workload_description *workload = find_workload(catalog, names.items[i]);
        if (workload) {
            add_unique_pointer(chosen, workload);
        } else if (!g_str_equal(names.items[i], "all")) {
            fail_unknown_workload(catalog, names.items[i], error);
            return NULL;
        }
    }
    bool chooses_all = names.count == 0 || string_list_contains(names, "all");
    return g_ptr_array_ref(chooses_all ? catalog->workloads : chosen);
}

bool collector_has_capability(const struct collector *collector, const char *capability)
{
    return !collector->description ||
           string_list_contains(collector->description->capabilities, capability);
}

const char *collector_check_workload(const struct collector *collector,
                                     const struct workload_description *workload)
{
    const Backend *backend = collector->backend;
    g_autofree char *reason = backend->ops->check_workload(backend, workload->name);
    for (size_t i = 0; !reason && i < workload->needs.count; i++)
        if (!collector_has_capability(collector, workload->needs.items[i]))
            reason = g_strdup_printf("%s needs a collector that %s", workload->name,
                                     workload->needs.items[i]);
    return intern_string(reason);
}

uint64_t collector_get_max_heap_bytes(const struct collector *collector)
{
    optional_integer max_bytes = collector->backend->max_heap_bytes;
    return is_present(max_bytes) ? (uint64_t)get_integer(max_bytes) : UINT64_MAX;
}
