#include "report/build_order.h"

#include "machine/process.h"
#include "util/clock.h"
#include "util/strings.h"

enum { MIN_HASH_LENGTH = 7, MAX_HASH_LENGTH = 64 };

/* Of a measured commit. Both count from 1, and are 0 if the repository lacks the commit. */
struct commit_position {
    unsigned rank;     /* ancestors have a lower one */
    unsigned chain_id; /* within a chain, each commit is an ancestor of the next */
};

struct build_order {
    GHashTable *positions_by_hash; /* abbreviated, as in the records */
    bool has_hash_length[MAX_HASH_LENGTH + 1];
    unsigned rank_count, chain_count;
};

/* NULL unless `build.commit` starts with a hash, as it also does for a changed tree. */
static char *extract_hash(const struct series *series)
{
    const char *commit = get_string_or(series->config.build.commit, "");
    size_t length = strspn(commit, "0123456789abcdef");
    return length >= MIN_HASH_LENGTH && length <= MAX_HASH_LENGTH ? g_strndup(commit, length)
                                                                  : NULL;
}

/* A line for each of the commits and their ancestors, oldest first: its hash, and its parents'. */
static Process *list_ancestors(const char *git, GHashTable *hashes)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, git, "rev-list", "--parents", "--date-order", "--reverse",
                            "--ignore-missing", NULL);
    g_autofree const char **keys = (const char **)g_hash_table_get_keys_as_array(hashes, NULL);
    g_strv_builder_addv(builder, keys);
    g_strv_builder_add(builder, "--");
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    return process_run((const char *const *)argv,
                       &(struct process_setup){.timeout_ns = NS_PER_MINUTE});
}

/* Ranks the commit if it was measured. Returns the highest rank among it and its ancestors. */
static unsigned rank_commit(BuildOrder *order, const char *full_hash, unsigned ancestor_rank)
{
    struct commit_position assigned = {order->rank_count + 1, order->chain_count};
    assigned.chain_id += ancestor_rank == 0 || ancestor_rank != order->rank_count;
    unsigned max_rank = ancestor_rank;
    size_t max_length = MIN(strlen(full_hash), MAX_HASH_LENGTH);
    for (size_t length = MIN_HASH_LENGTH; length <= max_length; length++) {
        g_autofree char *hash =
            order->has_hash_length[length] ? g_strndup(full_hash, length) : NULL;
        struct commit_position *position =
            hash ? g_hash_table_lookup(order->positions_by_hash, hash) : NULL;
        if (position) {
            *position = assigned;
            order->rank_count = max_rank = assigned.rank;
            order->chain_count = assigned.chain_id;
        }
    }
    return max_rank;
}

static void rank_commits(BuildOrder *order, char *ancestor_list)
{
    g_autoptr(GHashTable) max_ranks_by_hash = g_hash_table_new(g_str_hash, g_str_equal);
    for (char *line; (line = strsep(&ancestor_list, "\n"));) {
        char *full_hash = strsep(&line, " ");
        unsigned ancestor_rank = 0;
        for (char *parent; (parent = strsep(&line, " "));) {
            unsigned rank = GPOINTER_TO_UINT(g_hash_table_lookup(max_ranks_by_hash, parent));
            ancestor_rank = MAX(ancestor_rank, rank);
        }
        g_hash_table_insert(max_ranks_by_hash, full_hash,
                            GUINT_TO_POINTER(rank_commit(order, full_hash, ancestor_rank)));
    }
}

BuildOrder *build_order_new(const GPtrArray *series_list)
{
    BuildOrder *order = g_new0(BuildOrder, 1);
    order->positions_by_hash = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (unsigned i = 0; i < series_list->len; i++) {
        char *hash = extract_hash(series_list->pdata[i]);
        if (!hash)
            continue;
        order->has_hash_length[strlen(hash)] = true;
        g_hash_table_insert(order->positions_by_hash, hash, g_new0(struct commit_position, 1));
    }
    g_autofree char *git = g_find_program_in_path("git");
    g_autoptr(Process) process = git && g_hash_table_size(order->positions_by_hash) > 1
                                     ? list_ancestors(git, order->positions_by_hash)
                                     : NULL;
    if (process && process_has_succeeded(process))
        rank_commits(order, process->output);
    return order;
}

void build_order_free(BuildOrder *order)
{
    g_hash_table_unref(order->positions_by_hash);
    g_free(order);
}

static struct commit_position get_position(const BuildOrder *order, const struct series *series)
{
    g_autofree char *hash = extract_hash(series);
    const struct commit_position *position =
        hash ? g_hash_table_lookup(order->positions_by_hash, hash) : NULL;
    return position ? *position : (struct commit_position){0};
}

static const char *get_commit_date(const void *series)
{
    return ((const struct series *)series)->config.build.committed;
}

static int compare_end_times(const void *left, const void *right)
{
    return g_strcmp0((*(struct series *const *)left)->first_ended,
                     (*(struct series *const *)right)->first_ended);
}

static int compare_commit_dates(const void *left, const void *right)
{
    return strcmp(get_commit_date(*(void *const *)left), get_commit_date(*(void *const *)right));
}

static int compare_ranks(const void *left, const void *right, void *order)
{
    return (int)get_position(order, *(struct series *const *)left).rank -
           (int)get_position(order, *(struct series *const *)right).rank;
}

/* Sorts the builds whose commits the repository has. The others keep their indices. */
static void sort_by_ancestry(const BuildOrder *order, GPtrArray *builds)
{
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    for (unsigned i = 0; i < builds->len; i++)
        if (get_position(order, builds->pdata[i]).rank)
            g_ptr_array_add(ranked, builds->pdata[i]);
    g_ptr_array_sort_with_data(ranked, compare_ranks, (void *)order);
    for (unsigned i = 0, ranked_index = 0; i < builds->len; i++)
        if (get_position(order, builds->pdata[i]).rank)
            builds->pdata[i] = ranked->pdata[ranked_index++];
}

/* The sorts are stable, so each earlier one breaks the ties of the later ones. */
void build_order_sort(const BuildOrder *order, GPtrArray *builds)
{
    bool has_all_dates = true;
    for (unsigned i = 0; i < builds->len; i++)
        has_all_dates = has_all_dates && get_commit_date(builds->pdata[i]);
    g_ptr_array_sort(builds, compare_end_times);
    if (has_all_dates)
        g_ptr_array_sort(builds, compare_commit_dates);
    sort_by_ancestry(order, builds);
}

bool build_order_is_known(const BuildOrder *order, const struct series *earlier,
                          const struct series *later)
{
    unsigned chain_id = get_position(order, earlier).chain_id;
    if (chain_id && chain_id == get_position(order, later).chain_id)
        return true;
    g_autofree char *earlier_hash = extract_hash(earlier);
    g_autofree char *later_hash = extract_hash(later);
    if (g_strcmp0(get_string_or(earlier_hash, earlier->config.build.commit),
                  get_string_or(later_hash, later->config.build.commit)) == 0)
        return true;
    return get_commit_date(earlier) &&
           g_strcmp0(get_commit_date(earlier), get_commit_date(later)) < 0;
}
