#include "results/warnings.h"

#include "results/names.h"
#include "util/strings.h"

/* The conditions of machine/conditions.c. */
static const struct {
    const char *name, *description;
} DESCRIPTIONS[] = {
    {"cpus", "collector and mutator shared a single CPU"},
    {"unlike-cpus", "the CPUs were not separate cores of one kind"},
    {"cpu-quota", "the CPU quota was below the number of CPUs"},
    {"throttled", "the CPU quota stopped the process"},
    {"memory", "little memory was available"},
    {"swap", "the machine had swap space"},
    {"clock-source", "the clock was slow to read"},
    {"frequency-scaling", "the clock rate followed the load"},
    {"numa", "NUMA placement was unavailable"},
    {"huge-pages", "the heap got no huge pages"},
    {"unoptimised-build", "the build was unoptimised or had a sanitizer"},
    {"busy-machine", "other processes used the same CPUs"},
};

struct warning_count {
    const char *name;
    GPtrArray *cell_indices; /* into `cells`, one for each trial */
};

struct warning_counts {
    unsigned trial_count;
    GPtrArray *cells;    /* of struct trial_config */
    GPtrArray *warnings; /* of struct warning_count */
    GHashTable *indices_by_cell, *warnings_by_name;
};

static void free_warning_count(void *data)
{
    struct warning_count *warning = data;
    g_ptr_array_unref(warning->cell_indices);
    g_free(warning);
}

WarningCounts *warning_counts_new(void)
{
    WarningCounts *counts = g_new(WarningCounts, 1);
    *counts = (WarningCounts){.cells = g_ptr_array_new(),
                              .warnings = g_ptr_array_new_with_free_func(free_warning_count),
                              .indices_by_cell = g_hash_table_new(NULL, NULL),
                              .warnings_by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    return counts;
}

void warning_counts_free(WarningCounts *counts)
{
    g_ptr_array_unref(counts->cells);
    g_ptr_array_unref(counts->warnings);
    g_hash_table_unref(counts->indices_by_cell);
    g_hash_table_unref(counts->warnings_by_name);
    g_free(counts);
}

static struct warning_count *find_or_add_warning(WarningCounts *counts, const char *name)
{
    struct warning_count *warning = g_hash_table_lookup(counts->warnings_by_name, name);
    if (!warning) {
        warning = g_new(struct warning_count, 1);
        *warning = (struct warning_count){intern_string(name), g_ptr_array_new()};
        g_ptr_array_add(counts->warnings, warning);
        g_hash_table_insert(counts->warnings_by_name, (char *)warning->name, warning);
    }
    return warning;
}

void warning_counts_add_trial(WarningCounts *counts, const struct trial_config *cell,
                              const struct measurements *trial)
{
    void *cell_index = NULL;
    if (!g_hash_table_lookup_extended(counts->indices_by_cell, cell, NULL, &cell_index)) {
        cell_index = GUINT_TO_POINTER(counts->cells->len);
        g_hash_table_insert(counts->indices_by_cell, (void *)cell, cell_index);
        g_ptr_array_add(counts->cells, (void *)cell);
    }
    counts->trial_count++;
    for (size_t i = 0; i < trial->warnings.count; i++)
        g_ptr_array_add(find_or_add_warning(counts, trial->warnings.items[i])->cell_indices,
                        cell_index);
}

void warning_counts_add_series(WarningCounts *counts, const struct trial_config *cell,
                               const struct series *series)
{
    for (unsigned i = 0; i < series->success_count; i++)
        warning_counts_add_trial(counts, cell, series_get_fork(series, i));
}

/* A file may come from a later version, which has further conditions. */
static const char *get_description(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(DESCRIPTIONS); i++)
        if (g_str_equal(DESCRIPTIONS[i].name, name))
            return DESCRIPTIONS[i].description;
    return "a disturbance was recorded";
}

static char *list_cell_names(const struct warning_count *warning, const GPtrArray *cell_names)
{
    g_autoptr(GPtrArray) distinct_names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < warning->cell_indices->len; i++) {
        char *name = cell_names->pdata[GPOINTER_TO_UINT(warning->cell_indices->pdata[i])];
        if (g_hash_table_add(seen, name))
            g_ptr_array_add(distinct_names, name);
    }
    return strings_join_abridged(distinct_names);
}

GPtrArray *warning_counts_describe(const WarningCounts *counts)
{
    GPtrArray *sentences = strings_new();
    g_autoptr(GPtrArray) cell_names =
        counts->warnings->len ? names_format_short(counts->cells) : NULL;
    for (unsigned i = 0; i < counts->warnings->len; i++) {
        const struct warning_count *warning = counts->warnings->pdata[i];
        const char *description = get_description(warning->name);
        if (warning->cell_indices->len >= counts->trial_count) {
            strings_add_printf(sentences, "Warning: %s (%s) in every trial.", description,
                               warning->name);
            continue;
        }
        g_autofree char *cell_list = list_cell_names(warning, cell_names);
        strings_add_printf(sentences, "Warning: %s (%s) in %u of %u trials, of %s.", description,
                           warning->name, warning->cell_indices->len, counts->trial_count,
                           cell_list);
    }
    return sentences;
}

GPtrArray *warnings_describe_series(const GPtrArray *series_list)
{
    g_autoptr(WarningCounts) counts = warning_counts_new();
    for (unsigned i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        warning_counts_add_series(counts, &series->config, series);
    }
    return warning_counts_describe(counts);
}
