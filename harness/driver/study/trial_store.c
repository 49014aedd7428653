#include "study/trial_store.h"

#include "util/diagnostics.h"

/* The parts of a configuration on which each decision depends. */
enum {
    KEY_MIN_HEAP = KEY_WORKLOAD_CONFIG,
    KEY_CAPACITY = KEY_WORKLOAD_CONFIG | KEY_HEAP,
};

static char *make_trial_key(const struct trial_config *config, unsigned fork)
{
    g_autofree char *cell_key = config_make_key(config, KEY_CELL);
    return g_strdup_printf("%s%u", cell_key, fork);
}

/* The first record decides. `value` is interned, and NULL if this record does not say. */
static void add_decision(TrialStore *store, const struct trial_config *config, unsigned key_parts,
                         const void *value)
{
    g_autofree char *key = value ? config_make_key(config, key_parts) : NULL;
    if (key && !g_hash_table_contains(store->decisions, key))
        g_hash_table_insert(store->decisions, g_steal_pointer(&key), (void *)value);
}

static const void *find_decision(const TrialStore *store, const struct trial_config *config,
                                 unsigned key_parts)
{
    g_autofree char *key = config_make_key(config, key_parts);
    return g_hash_table_lookup(store->decisions, key);
}

static const void *intern_if_present(optional_integer value)
{
    return is_present(value) ? intern_bytes(&value, sizeof value) : NULL;
}

struct trial_outcome trial_outcome_from_record(const TrialRecord *record)
{
    const struct measurements *measurements = &record->measurements;
    struct trial_outcome outcome = {.status = record->status,
                                    .ops_per_s = measurements->ops_per_s,
                                    .seconds = measurements->seconds};
    if (!is_true(measurements->latency.overloaded) &&
        measurements->steady_state <= STEADY_TOO_SHORT)
        outcome.latency_p99_ms = measurements->latency.p99_ms;
    return outcome;
}

static void index_outcome(TrialStore *store, const TrialRecord *record)
{
    char *key = make_trial_key(&record->config, get_integer(record->fork));
    const struct trial_outcome *previous = g_hash_table_lookup(store->outcomes, key);
    struct trial_outcome outcome = trial_outcome_from_record(record);
    outcome.record_count = previous ? previous->record_count + 1 : 1;
    g_hash_table_replace(store->outcomes, key, g_memdup2(&outcome, sizeof outcome));
}

static void index_record(TrialStore *store, const TrialRecord *record)
{
    const struct trial_config *config = &record->config;
    if (is_present(record->fork))
        index_outcome(store, record);
    add_decision(store, config, KEY_MIN_HEAP, intern_if_present(config->basis.min_heap_bytes));
    add_decision(store, config, KEY_CAPACITY, intern_if_present(config->basis.capacity_ops_per_s));
}

/* NULL if the record has the expected origin. */
static char *describe_origin_mismatch(struct trial_origin *origin,
                                      const struct trial_config *config)
{
    if (!schema_has_values(machine_info_get_schema(), &origin->machine))
        origin->machine = config->machine;
    const struct collector *collector = catalog_find_collector(origin->catalog, config->collector);
    struct trial_config expected = {.machine = origin->machine,
                                    .build = collector ? collector->backend->build : config->build};
    g_autofree char *build = config_describe_difference(config, &expected, KEY_BUILD);
    if (build)
        return g_strdup_printf("another build: its %s", build);
    g_autofree char *machine = config_describe_difference(config, &expected, KEY_MACHINE);
    return machine ? g_strdup_printf("another kind of machine: its %s", machine) : NULL;
}

bool trial_store_refresh(TrialStore *store, GError **error)
{
    GError *cause = NULL;
    while (store->reader && !cause) {
        g_autoptr(TrialRecord) record = result_reader_read_record(store->reader, &cause);
        if (!record)
            break;
        if (!duplicate_filter_add(store->duplicates, record))
            continue;
        g_autofree char *mismatch = describe_origin_mismatch(store->origin, &record->config);
        if (!mismatch)
            index_record(store, record);
        else if (store->mode == STORE_RESUME)
            fail_usage(&cause, "%s:%zu: cannot resume into results from %s; choose another --out",
                       store->path, result_reader_get_line_number(store->reader), mismatch);
    }
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}

static bool open_file(TrialStore *store, GError **error)
{
    const char *path = store->path;
    if (store->mode == STORE_APPEND)
        return (store->file = result_file_open(path, error)) != NULL;
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail_usage(error, "%s: not a regular file, which resuming needs; name a file", path);
    store->file = result_file_open(path, error);
    store->reader = store->file ? result_reader_open(path, TRUNCATION_AT_END_ONLY, error) : NULL;
    return store->reader && trial_store_refresh(store, error);
}

TrialStore *trial_store_open(const char *path, enum store_mode mode, struct trial_origin *origin,
                             GError **error)
{
    g_autoptr(TrialStore) store = g_new(TrialStore, 1);
    *store = (TrialStore){
        .path = g_strdup(path),
        .mode = mode,
        .origin = origin,
        .duplicates = duplicate_filter_new(),
        .outcomes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .decisions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return !path || open_file(store, error) ? g_steal_pointer(&store) : NULL;
}

void trial_store_close(TrialStore *store)
{
    g_clear_pointer(&store->file, result_file_close);
    g_clear_pointer(&store->reader, result_reader_close);
    duplicate_filter_free(store->duplicates);
    g_hash_table_unref(store->outcomes);
    g_hash_table_unref(store->decisions);
    g_free(store->path);
    g_free(store);
}

void trial_store_expire_failures(TrialStore *store)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, store->outcomes);
    for (void *value = NULL; g_hash_table_iter_next(&iterator, NULL, &value);) {
        struct trial_outcome *outcome = value;
        outcome->needs_repeat = is_repeatable_failure(outcome->status);
    }
}

bool trial_store_add(TrialStore *store, TrialRecord *record, GError **error)
{
    bool resumes = store->mode != STORE_APPEND;
    /* One timeline for each cell is enough to plot, and keeps a long study small. */
    if (resumes && (get_number(record->fork) > 1 || record->config.probe != PROBE_NONE))
        schema_clear(timeline_summary_get_schema(), &record->timeline);
    bool is_written = !store->file || result_file_append(store->file, record, error);
    if (is_written && resumes)
        index_record(store, record);
    if (store->results)
        results_add(store->results, record);
    return is_written;
}

bool trial_store_is_empty(const TrialStore *store)
{
    return g_hash_table_size(store->outcomes) == 0;
}

const struct trial_outcome *trial_store_find(const TrialStore *store,
                                             const struct trial_config *config, unsigned fork)
{
    g_autofree char *key = make_trial_key(config, fork);
    return g_hash_table_lookup(store->outcomes, key);
}

optional_integer trial_store_find_min_heap(const TrialStore *store,
                                           const struct trial_config *config)
{
    const optional_integer *bytes = find_decision(store, config, KEY_MIN_HEAP);
    return bytes ? *bytes : ABSENT_INTEGER;
}

optional_integer trial_store_find_capacity(const TrialStore *store,
                                           const struct trial_config *config)
{
    const optional_integer *ops_per_s = find_decision(store, config, KEY_CAPACITY);
    return ops_per_s ? *ops_per_s : ABSENT_INTEGER;
}
