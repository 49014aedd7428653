#include "results/results.h"

#include "results/names.h"
#include "results/peers.h"
#include "results/reader.h"
#include "results/steadiness.h"
#include "util/diagnostics.h"
#include "util/strings.h"

static void free_workload_group(void *data)
{
    struct workload_group *group = data;
    g_ptr_array_unref(group->series);
    g_free(group);
}

Results *results_new(void)
{
    Results *results = g_new(Results, 1);
    *results = (Results){
        .series = g_ptr_array_new_with_free_func((GDestroyNotify)series_free),
        .comparison_groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
        .workload_groups = g_ptr_array_new_with_free_func(free_workload_group),
        .items_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .peer_index = peer_index_new(),
    };
    return results;
}

void results_free(Results *results)
{
    g_ptr_array_unref(results->series);
    g_ptr_array_unref(results->comparison_groups);
    g_ptr_array_unref(results->workload_groups);
    g_hash_table_unref(results->items_by_key);
    peer_index_free(results->peer_index);
    g_free(results);
}

static struct workload_group *find_or_add_workload_group(Results *results,
                                                         const struct trial_config *config)
{
    char *key = config_make_key(config, KEY_WORKLOAD_GROUP);
    struct workload_group *group = g_hash_table_lookup(results->items_by_key, key);
    if (!group) {
        group = g_new0(struct workload_group, 1);
        group->series = g_ptr_array_new();
        g_ptr_array_add(results->workload_groups, group);
    }
    g_hash_table_insert(results->items_by_key, key, group);
    return group;
}

/* Takes ownership of `series`. `group_key_parts` select its comparison group. */
static void insert_series(Results *results, struct series *series, unsigned group_key_parts)
{
    series->comparison_group = find_or_add_group(results->comparison_groups, results->items_by_key,
                                                 config_make_key(&series->config, group_key_parts));
    series->workload_group = find_or_add_workload_group(results, &series->config);
    g_ptr_array_add(results->series, series);
    g_ptr_array_add(series->comparison_group, series);
    g_ptr_array_add(series->workload_group->series, series);
    peer_index_add(results->peer_index, series);
}

static struct series *add_series(Results *results, const TrialRecord *record)
{
    struct series *series = series_new(record);
    insert_series(results, series, KEY_COMPARISON_GROUP);
    return series;
}

/* A failed trial has no page size, so the size cannot be part of KEY_SERIES: a record without one
 * joins `first`, the first series with its key. */
static struct series *choose_page_variant(Results *results, struct series *first,
                                          const TrialRecord *record)
{
    optional_integer page_bytes = record->config.machine.page_bytes;
    if (!is_present(page_bytes))
        return first;
    if (!is_present(first->config.machine.page_bytes))
        first->config.machine.page_bytes = page_bytes;
    struct series *series = first;
    do {
        if (get_integer(series->config.machine.page_bytes) == get_integer(page_bytes))
            return series;
        series = series->next_page_variant;
    } while (series && series != first);
    series = add_series(results, record);
    series->next_page_variant = first->next_page_variant ? first->next_page_variant : first;
    first->next_page_variant = series;
    return series;
}

struct series *results_add(Results *results, TrialRecord *record)
{
    char *key = config_make_key(&record->config, KEY_SERIES);
    struct series *series = g_hash_table_lookup(results->items_by_key, key);
    if (!series)
        series = add_series(results, record);
    g_hash_table_insert(results->items_by_key, key, series);
    series = choose_page_variant(results, series, record);
    series_add(series, record);
    series->workload_group->has_min_costs = false;
    return series;
}

enum {
    /* A relative rate may resolve differently at another length. */
    KEY_SERIES_OF_ANY_LENGTH = KEY_SERIES & ~(KEY_LENGTH | KEY_RATE),
    KEY_GROUP_OF_ANY_LENGTH = KEY_COMPARISON_GROUP & ~KEY_LENGTH,
};

/* For each series, the steadiest of those that differ from it only in length. */
static GPtrArray *find_steadiest_series(const GPtrArray *all_series)
{
    g_autoptr(GHashTable) steadiest_by_key = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) keys = strings_new();
    for (unsigned i = 0; i < all_series->len; i++) {
        struct series *series = all_series->pdata[i];
        char *key = config_make_key(&series->config, KEY_SERIES_OF_ANY_LENGTH);
        g_ptr_array_add(keys, key);
        const struct series *steadiest = g_hash_table_lookup(steadiest_by_key, key);
        if (!steadiest || series_is_steadier(series, steadiest))
            g_hash_table_insert(steadiest_by_key, key, series);
    }
    GPtrArray *found = g_ptr_array_sized_new(keys->len);
    for (unsigned i = 0; i < keys->len; i++)
        g_ptr_array_add(found, g_hash_table_lookup(steadiest_by_key, keys->pdata[i]));
    return found;
}

/* Returns true if `steadiest` supersedes `series`, and then records that in `steadiest`. */
static bool try_supersede(struct series *steadiest, const struct series *series)
{
    if (series == steadiest || series->config.probe != PROBE_NONE)
        return false;
    const struct trial_mode *mode = &series->config.mode;
    const char *pattern = name_format_length_difference(mode, &steadiest->config.mode);
    if (!pattern)
        return false;
    steadiest->superseded_pattern = pattern;
    steadiest->superseding_pattern = name_format_length_difference(&steadiest->config.mode, mode);
    print_notice("some cells were measured with two lengths of trial; using the steadier, %s; "
                 "`--cell %s` selects the other",
                 steadiest->superseding_pattern, pattern);
    return true;
}

/* Replaces the contents of `results` by `kept`, some of its series. */
static void regroup_series(Results *results, const GPtrArray *kept, GHashTable *merged_group_keys)
{
    g_autoptr(Results) previous = results_new();
    Results empty = *previous;
    *previous = *results;
    *results = empty;
    g_ptr_array_set_free_func(previous->series, NULL);
    for (unsigned i = 0; i < kept->len; i++) {
        struct series *series = kept->pdata[i];
        g_autofree char *key = config_make_key(&series->config, KEY_GROUP_OF_ANY_LENGTH);
        insert_series(results, series,
                      g_hash_table_contains(merged_group_keys, key) ? KEY_GROUP_OF_ANY_LENGTH
                                                                    : KEY_COMPARISON_GROUP);
    }
}

void results_drop_superseded(Results *results)
{
    g_autoptr(GPtrArray) steadiest = find_steadiest_series(results->series);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    g_autoptr(GPtrArray) dropped = g_ptr_array_new_with_free_func((GDestroyNotify)series_free);
    g_autoptr(GHashTable) merged_group_keys =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < results->series->len; i++) {
        struct series *series = results->series->pdata[i];
        bool is_superseded = try_supersede(steadiest->pdata[i], series);
        g_ptr_array_add(is_superseded ? dropped : kept, series);
        if (is_superseded)
            g_hash_table_add(merged_group_keys,
                             config_make_key(&series->config, KEY_GROUP_OF_ANY_LENGTH));
    }
    if (dropped->len)
        regroup_series(results, kept, merged_group_keys);
}

struct record_filter {
    Results *results;
    struct string_list patterns;
};

static bool add_matching_record(void *data, TrialRecord *record, GError **error G_GNUC_UNUSED)
{
    const struct record_filter *filter = data;
    if (name_matches_any(&record->config, filter->patterns))
        results_add(filter->results, record);
    return true;
}

Results *results_read(const char *const *paths, struct string_list patterns, GError **error)
{
    g_autoptr(Results) results = results_new();
    if (!result_files_read(paths, add_matching_record, &(struct record_filter){results, patterns},
                           error))
        return NULL;
    results_drop_superseded(results);
    if (results->series->len > 0)
        return g_steal_pointer(&results);
    fail_usage(error, "--cell %s matches no cell; write parts of a name, such as g1/cache",
               patterns.items[0]);
    return NULL;
}

bool results_have_failure(const Results *results)
{
    for (unsigned i = 0; i < results->series->len; i++) {
        const struct series *series = results->series->pdata[i];
        if (series->failure_count > series_count_failures(series, TRIAL_UNSUPPORTED))
            return true;
    }
    return false;
}
