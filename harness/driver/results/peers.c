#include "results/peers.h"

#include "results/header_layout.h"
#include "util/strings.h"

/* Each key is the first series of its equivalence class, so an entry allocates nothing. */
struct peer_index {
    GHashTable *counts_by_collector; /* within a comparison group */
    GHashTable *counts_by_flags;     /* within a comparison group and a collector */
    GHashTable *min_heap_probes;     /* arrays, by workload group, collector and flags */
    /* Sets, by comparison group, collector, JVM and the user's flags other than the layout's. */
    GHashTable *compact_series, *standard_series;
};

static unsigned hash_collector_config(const struct trial_config *config)
{
    unsigned hash = g_str_hash(config->collector);
    for (size_t i = 0; i < config->chosen_flags.count; i++)
        hash = hash * 1000003 + g_str_hash(config->chosen_flags.items[i]);
    return hash;
}

static bool have_same_collector_config(const struct trial_config *a, const struct trial_config *b)
{
    return g_str_equal(a->collector, b->collector) &&
           string_list_equals(a->chosen_flags, b->chosen_flags);
}

static unsigned hash_collector_key(const void *key)
{
    const struct series *series = key;
    return g_direct_hash(series->comparison_group) ^ g_str_hash(series->config.collector);
}

static gboolean are_collector_keys_equal(const void *left, const void *right)
{
    const struct series *a = left;
    const struct series *b = right;
    return a->comparison_group == b->comparison_group &&
           g_str_equal(a->config.collector, b->config.collector);
}

static unsigned hash_flags_key(const void *key)
{
    const struct series *series = key;
    return g_direct_hash(series->comparison_group) ^ hash_collector_config(&series->config);
}

static gboolean are_flags_keys_equal(const void *left, const void *right)
{
    const struct series *a = left;
    const struct series *b = right;
    return a->comparison_group == b->comparison_group &&
           have_same_collector_config(&a->config, &b->config);
}

static unsigned hash_probe_key(const void *key)
{
    const struct series *series = key;
    return g_direct_hash(series->workload_group) ^ hash_collector_config(&series->config);
}

static gboolean are_probe_keys_equal(const void *left, const void *right)
{
    const struct series *a = left;
    const struct series *b = right;
    return a->workload_group == b->workload_group &&
           have_same_collector_config(&a->config, &b->config);
}

static struct trial_config remove_chosen_layout(const struct series *series)
{
    struct trial_config config = series->config;
    config.chosen_flags = header_layout_remove_flags(config.chosen_flags);
    return config;
}

static unsigned hash_layout_key(const void *key)
{
    const struct series *series = key;
    struct trial_config config = remove_chosen_layout(series);
    return g_direct_hash(series->comparison_group) ^ hash_collector_config(&config) ^
           g_str_hash(get_string_or(config.build.jvm, ""));
}

static gboolean are_layout_keys_equal(const void *left, const void *right)
{
    const struct series *a = left;
    const struct series *b = right;
    struct trial_config a_config = remove_chosen_layout(a);
    struct trial_config b_config = remove_chosen_layout(b);
    return a->comparison_group == b->comparison_group &&
           g_strcmp0(a_config.build.jvm, b_config.build.jvm) == 0 &&
           have_same_collector_config(&a_config, &b_config);
}

struct peer_index *peer_index_new(void)
{
    struct peer_index *index = g_new(struct peer_index, 1);
    *index = (struct peer_index){
        .counts_by_collector = g_hash_table_new(hash_collector_key, are_collector_keys_equal),
        .counts_by_flags = g_hash_table_new(hash_flags_key, are_flags_keys_equal),
        .min_heap_probes = g_hash_table_new_full(hash_probe_key, are_probe_keys_equal, NULL,
                                                 (GDestroyNotify)g_ptr_array_unref),
        .compact_series = g_hash_table_new(hash_layout_key, are_layout_keys_equal),
        .standard_series = g_hash_table_new(hash_layout_key, are_layout_keys_equal),
    };
    return index;
}

void peer_index_free(struct peer_index *index)
{
    g_hash_table_unref(index->counts_by_collector);
    g_hash_table_unref(index->counts_by_flags);
    g_hash_table_unref(index->min_heap_probes);
    g_hash_table_unref(index->compact_series);
    g_hash_table_unref(index->standard_series);
    g_free(index);
}

static unsigned get_count(GHashTable *counts, const struct series *series)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, series));
}

/* Returns the previous count. g_hash_table_insert() keeps an existing key. */
static unsigned increment_count(GHashTable *counts, struct series *series)
{
    unsigned count = get_count(counts, series);
    g_hash_table_insert(counts, series, GUINT_TO_POINTER(count + 1));
    return count;
}

static void index_header_layout(struct peer_index *index, struct series *series)
{
    enum header_layout layout = header_layout_find(series->config.flags);
    GHashTable *set = layout == HEADERS_COMPACT ? index->compact_series : index->standard_series;
    if (layout != HEADERS_UNSPECIFIED && !g_hash_table_contains(set, series))
        g_hash_table_add(set, series);
}

void peer_index_add(struct peer_index *index, struct series *series)
{
    series->peer_index = index;
    series->collector_index = increment_count(index->counts_by_collector, series);
    increment_count(index->counts_by_flags, series);
    index_header_layout(index, series);
    if (series->config.probe != PROBE_MINHEAP)
        return;
    if (!g_hash_table_contains(index->min_heap_probes, series))
        g_hash_table_insert(index->min_heap_probes, series, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(index->min_heap_probes, series), series);
}

/* A stray fork on other pages must not stand for its cell. `first` may be NULL. */
static const struct series *find_main_page_variant(const struct series *first)
{
    const struct series *chosen = first;
    for (const struct series *variant = first ? first->next_page_variant : NULL;
         variant && variant != first; variant = variant->next_page_variant)
        if (variant->success_count > chosen->success_count)
            chosen = variant;
    return chosen;
}

const struct series *series_find_peer(const struct series *series, const char *collector)
{
    struct series key = *series;
    key.config.collector = collector;
    void *peer = NULL;
    if (!g_hash_table_lookup_extended(series->peer_index->counts_by_flags, &key, &peer, NULL))
        g_hash_table_lookup_extended(series->peer_index->counts_by_collector, &key, &peer, NULL);
    return find_main_page_variant(peer);
}

/* Of the series that match `key`, one of each layout; NULL if there is none. A series without a
 * successful fork has a throughput of NAN, and is never the faster. */
static const struct series *find_faster_layout(const struct series *key)
{
    const struct series *compact =
        find_main_page_variant(g_hash_table_lookup(key->peer_index->compact_series, key));
    const struct series *standard =
        find_main_page_variant(g_hash_table_lookup(key->peer_index->standard_series, key));
    if (!compact || !standard)
        return compact ? compact : standard;
    double compact_ops_per_s = series_estimate_mean(compact, MEASUREMENT(ops_per_s)).value;
    double standard_ops_per_s = series_estimate_mean(standard, MEASUREMENT(ops_per_s)).value;
    return isnan(compact_ops_per_s) || standard_ops_per_s > compact_ops_per_s ? standard : compact;
}

const struct series *series_find_hotspot_peer(const struct series *series)
{
    g_autofree char *name = g_strconcat(HOTSPOT_PREFIX, series->config.collector, NULL);
    const struct series *peer = series_find_peer(series, name);
    if (!peer || header_layout_find(peer->config.flags) == HEADERS_UNSPECIFIED)
        return peer;
    struct series same_flags_key = *peer;
    same_flags_key.config.chosen_flags = series->config.chosen_flags;
    const struct series *same_flags_peer = find_faster_layout(&same_flags_key);
    return same_flags_peer ? same_flags_peer : find_faster_layout(peer);
}

bool series_has_both_layouts(const struct series *series)
{
    return g_hash_table_contains(series->peer_index->compact_series, series) &&
           g_hash_table_contains(series->peer_index->standard_series, series);
}

unsigned series_count_same_collector(const struct series *series)
{
    return get_count(series->peer_index->counts_by_collector, series);
}

unsigned series_count_same_flags(const struct series *series)
{
    return get_count(series->peer_index->counts_by_flags, series);
}

const GPtrArray *series_find_min_heap_probes(const struct series *series)
{
    return g_hash_table_lookup(series->peer_index->min_heap_probes, series);
}
