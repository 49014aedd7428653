#include "report/ranking.h"

#include "report/eligibility.h"
#include "report/selection.h"
#include "util/strings.h"

/* The probability of any false lead in a ranking; and of any among its single groups. */
#define FAMILY_ALPHA 0.05

/* A smaller lead would read "by at least 1.00x". */
#define MIN_LEAD 1.01

/* ---- Entries ---- */

static void free_entry(void *data)
{
    struct ranking_entry *entry = data;
    g_free(entry->key);
    g_hash_table_unref(entry->series_by_group);
    g_free(entry);
}

/* NULL if the entry has no usable result there. */
static const struct series *find_series(const struct ranking_entry *entry, const GPtrArray *group)
{
    return g_hash_table_lookup(entry->series_by_group, group);
}

static struct estimate estimate_log_score(const Ranking *ranking, const struct series *series)
{
    if (ranking->is_latency)
        return series_estimate_log_mean(series, LATENCY_PERCENTILES[ranking->percentile].ref, 0);
    return estimate_get_logarithm(series_estimate_throughput(series));
}

static bool is_usable(const Ranking *ranking, const struct series *series)
{
    return series_is_rankable(series) && isfinite(estimate_log_score(ranking, series).value) &&
           !(ranking->is_latency && series_has_insufficient_latency(series, ranking->percentile));
}

static void add_series(GPtrArray *entries, GHashTable *entries_by_key, const struct series *series)
{
    g_autofree char *key = series_make_collector_key(series);
    struct ranking_entry *entry = g_hash_table_lookup(entries_by_key, key);
    if (!entry) {
        entry = g_new(struct ranking_entry, 1);
        *entry = (struct ranking_entry){.key = g_steal_pointer(&key),
                                        .series = series,
                                        .series_by_group = g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(entries_by_key, entry->key, entry);
        g_ptr_array_add(entries, entry);
    }
    const struct series *duplicate = find_series(entry, series->comparison_group);
    if (!duplicate || duplicate->success_count < series->success_count)
        g_hash_table_insert(entry->series_by_group, series->comparison_group, (void *)series);
}

static unsigned count_groups(const struct ranking_entry *entry)
{
    return g_hash_table_size(entry->series_by_group);
}

static int compare_by_descending_group_count(const void *left, const void *right)
{
    unsigned a = count_groups(*(struct ranking_entry *const *)left);
    unsigned b = count_groups(*(struct ranking_entry *const *)right);
    return (a < b) - (a > b);
}

/* Those with the most groups come first. The array does not free them. */
static GPtrArray *collect_entries(const Ranking *ranking)
{
    GPtrArray *entries = g_ptr_array_new();
    g_autoptr(GHashTable) entries_by_key = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned group_index = 0; group_index < ranking->groups->len; group_index++) {
        const GPtrArray *group = ranking->groups->pdata[group_index];
        for (unsigned i = 0; i < group->len; i++)
            if (is_usable(ranking, group->pdata[i]))
                add_series(entries, entries_by_key, group->pdata[i]);
    }
    g_ptr_array_sort(entries, compare_by_descending_group_count);
    return entries;
}

/* A new set of the entry's groups that are in `groups`. NULL stands for every group. */
static GHashTable *intersect_groups(const struct ranking_entry *entry, GHashTable *groups)
{
    GHashTable *intersection = g_hash_table_new(NULL, NULL);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, entry->series_by_group);
    for (void *group = NULL; g_hash_table_iter_next(&iterator, &group, NULL);)
        if (!groups || g_hash_table_contains(groups, group))
            g_hash_table_add(intersection, group);
    return intersection;
}

static void select_entries_and_groups(Ranking *ranking)
{
    g_autoptr(GPtrArray) entries = collect_entries(ranking);
    if (entries->len == 0)
        return;
    unsigned min_group_count = (count_groups(entries->pdata[entries->len / 2]) + 1) / 2;
    g_autoptr(GHashTable) common_groups = intersect_groups(entries->pdata[0], NULL);
    for (unsigned i = 0; i < entries->len; i++) {
        g_autoptr(GHashTable) intersection = intersect_groups(entries->pdata[i], common_groups);
        bool is_ranked = g_hash_table_size(intersection) >= min_group_count;
        g_ptr_array_add(is_ranked ? ranking->entries : ranking->unranked_entries,
                        entries->pdata[i]);
        if (is_ranked) {
            g_hash_table_unref(common_groups);
            common_groups = g_steal_pointer(&intersection);
        }
    }
    for (unsigned i = 0; i < ranking->groups->len; i++)
        if (g_hash_table_contains(common_groups, ranking->groups->pdata[i]))
            g_ptr_array_add(ranking->common_groups, ranking->groups->pdata[i]);
}

static int compare_scores(const void *left, const void *right, void *ranking)
{
    double a = (*(struct ranking_entry *const *)left)->score.value;
    double b = (*(struct ranking_entry *const *)right)->score.value;
    int order = (a > b) - (a < b);
    return ((const Ranking *)ranking)->is_latency ? order : -order;
}

static void sort_entries_by_score(Ranking *ranking)
{
    const GPtrArray *groups = ranking->common_groups;
    g_autofree struct estimate *log_scores = g_new(struct estimate, groups->len);
    for (unsigned entry_index = 0; entry_index < ranking->entries->len; entry_index++) {
        struct ranking_entry *entry = ranking->entries->pdata[entry_index];
        for (unsigned i = 0; i < groups->len; i++)
            log_scores[i] = estimate_log_score(ranking, find_series(entry, groups->pdata[i]));
        entry->score = estimate_get_exp_interval(estimate_average(log_scores, groups->len));
        /* Labels are distinct within one comparison group. */
        entry->series = find_series(entry, groups->pdata[0]);
    }
    g_ptr_array_sort_with_data(ranking->entries, compare_scores, ranking);
}

/* ---- Leads ---- */

/* The logarithm of the factor by which `a` is better than `b`; NAN if either is NULL. A percentile
 * varies by factors between forks, so latencies are compared by their geometric means. */
static struct estimate estimate_log_lead(const Ranking *ranking, const struct series *a,
                                         const struct series *b)
{
    if (!a || !b)
        return (struct estimate){NAN, NAN, NAN};
    if (ranking->is_latency)
        return estimate_difference(estimate_log_score(ranking, b), estimate_log_score(ranking, a));
    return estimate_get_logarithm(series_estimate_ratio(a, b, MEASUREMENT(ops_per_s)));
}

/* Bonferroni's share for one of the ordered pairs. It counts the entries beyond MAX_TIERED_ITEMS
 * too, since the others were selected from among them. */
static double compute_pair_alpha(const Ranking *ranking)
{
    double entry_count = ranking->entries->len;
    return FAMILY_ALPHA / (entry_count * (entry_count - 1));
}

static double compute_min_ratio(const Ranking *ranking, const struct ranking_entry *a,
                                const struct ranking_entry *b)
{
    const GPtrArray *groups = ranking->common_groups;
    g_autofree struct estimate *log_leads = g_new(struct estimate, groups->len);
    for (unsigned i = 0; i < groups->len; i++)
        log_leads[i] = estimate_log_lead(ranking, find_series(a, groups->pdata[i]),
                                         find_series(b, groups->pdata[i]));
    struct estimate log_lead = estimate_average(log_leads, groups->len);
    return exp(estimate_get_interval_with_alpha(log_lead, compute_pair_alpha(ranking)).low);
}

static void keep_greater_lead(struct lead *lead, const GPtrArray *group, double min_ratio)
{
    if (min_ratio > lead->min_ratio) {
        lead->group = group;
        lead->min_ratio = min_ratio;
    }
}

/* `overall_min_ratio` is the lead of `a` over `b` in the common groups together. */
static void add_reversal(Ranking *ranking, const struct ranking_entry *a,
                         const struct ranking_entry *b, double overall_min_ratio)
{
    struct reversal reversal = {{{a, b, NULL, 1}, {b, a, NULL, 1}}};
    double alpha = compute_pair_alpha(ranking) / ranking->groups->len;
    for (unsigned i = 0; i < ranking->groups->len; i++) {
        const GPtrArray *group = ranking->groups->pdata[i];
        struct interval log_lead = estimate_get_interval_with_alpha(
            estimate_log_lead(ranking, find_series(a, group), find_series(b, group)), alpha);
        keep_greater_lead(&reversal.leads[0], group, exp(log_lead.low));
        keep_greater_lead(&reversal.leads[1], group, exp(-log_lead.high));
    }
    if (!reversal.leads[0].group)
        keep_greater_lead(&reversal.leads[0], NULL, overall_min_ratio);
    if (reversal.leads[0].min_ratio >= MIN_LEAD && reversal.leads[1].min_ratio >= MIN_LEAD)
        g_array_append_val(ranking->reversals, reversal);
}

static int compare_reversals(const void *left, const void *right)
{
    const struct lead *a = ((const struct reversal *)left)->leads;
    const struct lead *b = ((const struct reversal *)right)->leads;
    double a_size = fmin(a[0].min_ratio, a[1].min_ratio);
    double b_size = fmin(b[0].min_ratio, b[1].min_ratio);
    return (a_size < b_size) - (a_size > b_size);
}

static void compare_entries(Ranking *ranking)
{
    item_set led_sets[MAX_TIERED_ITEMS] = {0};
    unsigned count = ranking_count_tiered_entries(ranking);
    for (unsigned i = 0; i < count; i++) {
        const struct ranking_entry *entry = ranking->entries->pdata[i];
        if (!isnan(entry->score.low))
            ranking->entries_with_interval |= item_set_from_index(i);
        for (unsigned j = i + 1; j < count; j++) {
            double min_ratio = compute_min_ratio(ranking, entry, ranking->entries->pdata[j]);
            ranking->min_ratios[i][j] = min_ratio;
            if (min_ratio >= MIN_LEAD)
                led_sets[i] |= item_set_from_index(j);
            add_reversal(ranking, entry, ranking->entries->pdata[j], min_ratio);
        }
    }
    ranking->tiers = tiers_assign(led_sets, ranking->entries_with_interval);
    g_array_sort(ranking->reversals, compare_reversals);
}

/* The set that has a group with one of the collector `keys`; or NULL. */
static GPtrArray *find_set(GHashTable *sets_by_key, const GPtrArray *keys)
{
    for (unsigned i = 0; i < keys->len; i++)
        if (g_hash_table_contains(sets_by_key, keys->pdata[i]))
            return g_hash_table_lookup(sets_by_key, keys->pdata[i]);
    return NULL;
}

GPtrArray *ranking_partition_groups(const GPtrArray *groups)
{
    enum { MAX_SETS = 4 };
    GPtrArray *sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) sets_by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned group_index = 0; group_index < groups->len; group_index++) {
        GPtrArray *group = groups->pdata[group_index];
        g_autoptr(GPtrArray) keys = strings_new();
        for (unsigned i = 0; i < group->len; i++)
            if (!series_is_baseline(group->pdata[i]))
                g_ptr_array_add(keys, series_make_collector_key(group->pdata[i]));
        if (keys->len == 0)
            continue;
        GPtrArray *set = find_set(sets_by_key, keys);
        if (!set && sets->len < MAX_SETS)
            g_ptr_array_add(sets, g_ptr_array_new());
        set = set ? set : sets->pdata[sets->len - 1];
        g_ptr_array_add(set, group);
        for (unsigned i = 0; i < keys->len; i++)
            g_hash_table_insert(sets_by_key, g_strdup(keys->pdata[i]), set);
    }
    return sets;
}

Ranking *ranking_new(const GPtrArray *groups)
{
    Ranking *ranking = g_new(Ranking, 1);
    *ranking = (Ranking){
        .groups = groups,
        .common_groups = g_ptr_array_new(),
        .is_latency = config_is_open_loop(comparison_group_get_config(groups->pdata[0])),
        .percentile = comparison_groups_choose_percentile(groups),
        .entries = g_ptr_array_new_with_free_func(free_entry),
        .unranked_entries = g_ptr_array_new_with_free_func(free_entry),
        .reversals = g_array_new(false, false, sizeof(struct reversal)),
    };
    select_entries_and_groups(ranking);
    sort_entries_by_score(ranking);
    compare_entries(ranking);
    return ranking;
}

void ranking_free(Ranking *ranking)
{
    g_ptr_array_unref(ranking->common_groups);
    g_ptr_array_unref(ranking->entries);
    g_ptr_array_unref(ranking->unranked_entries);
    g_array_unref(ranking->reversals);
    g_free(ranking);
}

double ranking_get_min_lead(const Ranking *ranking, unsigned tier_index)
{
    double min_lead = INFINITY;
    for (unsigned i = 0; i < MAX_TIERED_ITEMS; i++)
        for (unsigned j = i + 1; j < MAX_TIERED_ITEMS; j++)
            if (item_set_contains(ranking->tiers.members[0], i) &&
                item_set_contains(ranking->tiers.members[tier_index], j))
                min_lead = fmin(min_lead, ranking->min_ratios[i][j]);
    return min_lead;
}
