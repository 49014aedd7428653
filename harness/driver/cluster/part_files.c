#include "cluster/part_files.h"

#include "cluster/slurm.h"
#include "util/diagnostics.h"
#include "util/files.h"

#include <errno.h>
#include <glib/gstdio.h>

/* Slurm's default MaxArraySize allows no more. */
enum { MAX_TASKS = 1000 };

static char *make_directory_path(const struct sweep *sweep)
{
    return g_strconcat(sweep->store->path, ".parts", NULL);
}

static char *make_part_path(const char *directory, size_t shard_number)
{
    return g_strdup_printf("%s/%zu.jsonl", directory, shard_number);
}

enum { KEY_COMPARISON = KEY_WORKLOAD_CONFIG | KEY_HEAP };

/* Maps the key of each comparison to its index in the design. */
static GHashTable *index_comparisons(const Design *design, GError **error)
{
    g_autoptr(GHashTable) indices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t c = 0; c < design_count_comparisons(design); c++) {
        g_autoptr(GArray) cells = design_make_cells(design, c, error);
        if (!cells)
            return NULL;
        g_hash_table_insert(indices, config_make_key(&cells_get(cells, 0)->config, KEY_COMPARISON),
                            GSIZE_TO_POINTER(c));
    }
    return g_steal_pointer(&indices);
}

/* False for a record that is not of this study. */
static bool find_comparison(GHashTable *indices, const TrialRecord *record, size_t *comparison)
{
    g_autofree char *key = config_make_key(&record->config, KEY_COMPARISON);
    void *index = NULL;
    bool is_found = g_hash_table_lookup_extended(indices, key, NULL, &index);
    *comparison = GPOINTER_TO_SIZE(index);
    return is_found;
}

/* Merging */

struct merger {
    const struct sweep *sweep;
    GHashTable *indices;
    const TrialStore *part;
    GHashTable *complete_passes; /* the cache of is_pass_complete(), by comparison and fork */
    GHashTable *read_counts;     /* records read so far, by the trial's outcome in `part` */
    size_t dropped_count;
};

static bool is_pass_complete(struct merger *merger, size_t comparison, unsigned fork)
{
    char *key = g_strdup_printf("%zu %u", comparison, fork);
    void *cached = NULL;
    if (!g_hash_table_lookup_extended(merger->complete_passes, key, NULL, &cached)) {
        g_autoptr(GArray) cells = design_make_cells(merger->sweep->design, comparison, NULL);
        bool is_complete = true;
        for (unsigned i = 0; cells && i < cells->len && is_complete; i++) {
            const struct trial_config *config = &cells_get(cells, i)->config;
            is_complete = trial_store_find(merger->part, config, fork) ||
                          trial_store_find(merger->sweep->store, config, fork);
        }
        cached = GINT_TO_POINTER(is_complete);
    }
    g_hash_table_insert(merger->complete_passes, key, cached);
    return cached != NULL;
}

/* A part file starts with the study's own records of a trial, so only those beyond their number are
 * new. That also holds if a driver was killed during an earlier merge. */
static bool is_new_record(struct merger *merger, const TrialRecord *record, unsigned fork)
{
    void *key = (void *)trial_store_find(merger->part, &record->config, fork);
    unsigned read_count = GPOINTER_TO_UINT(g_hash_table_lookup(merger->read_counts, key)) + 1;
    g_hash_table_insert(merger->read_counts, key, GUINT_TO_POINTER(read_count));
    const struct trial_outcome *stored =
        trial_store_find(merger->sweep->store, &record->config, fork);
    return !stored || (is_repeatable_failure(stored->status) && read_count > stored->record_count);
}

/* The rest of an incomplete pass might run on another node, so the whole pass is repeated instead.
 * A failure is kept even then, since it may not recur. So are the forks that a precision added,
 * since their passes need not have every cell. */
static bool merge_record(void *data, TrialRecord *record, GError **error)
{
    struct merger *merger = data;
    size_t comparison = 0;
    if (is_present(record->fork)) {
        unsigned fork = get_integer(record->fork);
        if (!is_new_record(merger, record, fork))
            return true;
        bool is_added_fork =
            is_present(record->measurements.target_precision) && fork > MIN_INTERVAL_PASSES;
        if (!is_repeatable_failure(record->status) && !is_added_fork &&
            find_comparison(merger->indices, record, &comparison) &&
            !is_pass_complete(merger, comparison, fork)) {
            merger->dropped_count++;
            return true;
        }
    }
    return trial_store_add(merger->sweep->store, record, error);
}

static bool merge_part(const struct sweep *sweep, GHashTable *indices, const char *path,
                       GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(TrialStore) part = trial_store_open(path, STORE_RESUME, sweep->origin, error);
    g_autoptr(GHashTable) passes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) read_counts = g_hash_table_new(NULL, NULL);
    struct merger merger = {sweep, indices, part, passes, read_counts, 0};
    if (!part || (result_file_had_records(part->file) &&
                  !result_files_read((const char *[]){path, NULL}, merge_record, &merger, error)))
        return false;
    if (merger.dropped_count)
        print_notice("%s: %zu trials belong to an unfinished pass, which must run on one node; the "
                     "next run does it again",
                     path, merger.dropped_count);
    g_remove(path);
    return true;
}

/* A part file that cannot be merged is kept, and the others are still merged. */
static bool merge_parts(const struct sweep *sweep, GHashTable *indices, const char *directory,
                        GError **error)
{
    bool all_merged = true;
    for (size_t shard_number = 1; shard_number <= MAX_TASKS; shard_number++) {
        g_autofree char *path = make_part_path(directory, shard_number);
        all_merged = merge_part(sweep, indices, path, all_merged ? error : NULL) && all_merged;
    }
    return all_merged;
}

bool part_files_recover(const struct sweep *sweep, GError **error)
{
    g_autofree char *directory = make_directory_path(sweep);
    if (!g_file_test(directory, G_FILE_TEST_IS_DIR))
        return true;
    g_autoptr(GHashTable) indices = index_comparisons(sweep->design, error);
    return indices && slurm_wait_for_earlier_job(directory, error) &&
           merge_parts(sweep, indices, directory, error);
}

/* Submitting */

struct distributor {
    GHashTable *indices;
    const struct slurm_array *array;
    const bool *is_pending; /* by shard, from 0 */
};

/* A task resumes its part file as any sweep does, so that starts with the finished trials. */
static bool copy_record_to_part(void *data, TrialRecord *record, GError **error)
{
    const struct distributor *distributor = data;
    size_t comparison = 0;
    if (!find_comparison(distributor->indices, record, &comparison))
        return true;
    size_t shard_index = comparison % distributor->array->shard_count;
    if (!distributor->is_pending[shard_index])
        return true;
    g_autofree char *path = make_part_path(distributor->array->directory, shard_index + 1);
    g_autoptr(ResultFile) part = result_file_open(path, error);
    return part && result_file_append(part, record, error);
}

static bool find_pending_shards(const struct sweep *sweep, unsigned shard_count,
                                GArray *shard_numbers, bool *is_pending, GError **error)
{
    for (unsigned number = 1; number <= shard_count; number++) {
        struct sweep_status status;
        if (!sweep_get_status(sweep, (struct shard){number, shard_count}, &status, error))
            return false;
        /* Only its task finds out whether a shard is precise enough. */
        is_pending[number - 1] = status.missing_count > 0 || !fork_goal_is_fixed(&sweep->goal);
        if (is_pending[number - 1])
            g_array_append_val(shard_numbers, number);
    }
    return true;
}

bool part_files_run_sweep(const struct sweep *sweep, struct string_list command,
                          struct string_list sbatch_options, GError **error)
{
    g_autofree char *directory = make_directory_path(sweep);
    g_autoptr(GArray) shards = g_array_new(false, false, sizeof(unsigned));
    unsigned shard_count = MIN(design_count_comparisons(sweep->design), MAX_TASKS);
    struct slurm_array array = {directory, command.items, shards, shard_count, sbatch_options};
    bool is_pending[MAX_TASKS];
    g_autoptr(GHashTable) indices = index_comparisons(sweep->design, error);
    if (!indices || !find_pending_shards(sweep, shard_count, shards, is_pending, error))
        return false;
    if (g_mkdir_with_parents(directory, 0777) != 0)
        return fail_run(error, "%s: %s; choose another --out", directory, g_strerror(errno));
    if (!trial_store_is_empty(sweep->store) &&
        !result_files_read((const char *[]){sweep->store->path, NULL}, copy_record_to_part,
                           &(struct distributor){indices, &array, is_pending}, error))
        return false;
    bool all_completed = true;
    if (shards->len && !slurm_run_array(&array, &all_completed, error))
        return false;
    if (!merge_parts(sweep, indices, directory, error) || !all_completed)
        return false;
    directory_remove(directory);
    return true;
}
