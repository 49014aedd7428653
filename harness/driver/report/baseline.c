#include "report/baseline.h"

#include "report/selection.h"
#include "results/names.h"
#include "stats/ratios.h"
#include "util/strings.h"

#define NOT_MEASURED "not measured"

/* ---- The ratios ---- */

/* `reference` is the baseline's series in the same comparison group, or NULL. */
static void estimate_cell_ratio(struct cell_ratio *cell, const struct series *reference,
                                enum percentile percentile)
{
    const struct series *series = cell->series;
    cell->ratio = (struct estimate){NAN, NAN, NAN};
    cell->absence_reason = series_find_defect(series);
    if (!cell->absence_reason && (!reference || series_find_defect(reference)))
        cell->absence_reason = "no baseline";
    if (cell->absence_reason)
        return;
    bool is_open_loop = series_is_open_loop(series);
    struct estimate ratio =
        is_open_loop ? series_estimate_geometric_ratio(series, reference,
                                                       LATENCY_PERCENTILES[percentile].ref)
                     : series_estimate_ratio(series, reference, MEASUREMENT(ops_per_s));
    if (!isfinite(ratio.value) || ratio.value <= 0) {
        cell->absence_reason = NOT_MEASURED;
        return;
    }
    cell->ratio = series == reference ? (struct estimate){1, NAN, NAN} : ratio;
    cell->is_insufficient =
        is_open_loop && (series_has_insufficient_latency(series, percentile) ||
                         series_has_insufficient_latency(reference, percentile));
}

static struct ratio_group *add_ratio_group(Baseline *baseline, const GPtrArray *comparison_group)
{
    struct ratio_group *group = g_new(struct ratio_group, 1);
    *group = (struct ratio_group){.config = comparison_group_get_config(comparison_group),
                                  .cells = g_ptr_array_new_with_free_func(g_free),
                                  .cells_by_variant = g_hash_table_new(NULL, NULL)};
    for (unsigned i = 0; i < comparison_group->len; i++) {
        struct series *series = comparison_group->pdata[i];
        struct cell_ratio *cell = g_new(struct cell_ratio, 1);
        *cell = (struct cell_ratio){.series = series,
                                    .variant = variants_get_for_series(baseline->variants, series),
                                    .group = group};
        g_ptr_array_add(group->cells, cell);
        g_hash_table_insert(group->cells_by_variant, (void *)cell->variant, cell);
        g_hash_table_insert(baseline->cells_by_series, series, cell);
    }
    const struct cell_ratio *reference =
        g_hash_table_lookup(group->cells_by_variant, baseline->variant);
    for (unsigned i = 0; i < group->cells->len; i++)
        estimate_cell_ratio(group->cells->pdata[i], reference ? reference->series : NULL,
                            baseline->percentile);
    g_ptr_array_add(baseline->groups, group);
    return group;
}

static void free_ratio_group(void *data)
{
    struct ratio_group *group = data;
    g_free(group->workload_name);
    g_ptr_array_unref(group->cells);
    g_hash_table_unref(group->cells_by_variant);
    g_free(group);
}

const char *ratio_group_explain_absence(const struct ratio_group *group,
                                        const struct variant *variant)
{
    const struct cell_ratio *cell = g_hash_table_lookup(group->cells_by_variant, variant);
    return cell ? cell->absence_reason : NOT_MEASURED;
}

/* ---- The means ---- */

static int compare_variant_means(const void *left, const void *right)
{
    unsigned a = (*(struct variant_mean *const *)left)->variant->index;
    unsigned b = (*(struct variant_mean *const *)right)->variant->index;
    return (a > b) - (a < b);
}

static void count_ratios(struct ratio_set *set, const struct ratio_group *group)
{
    for (unsigned i = 0; i < group->cells->len; i++) {
        const struct cell_ratio *cell = group->cells->pdata[i];
        struct variant_mean *mean = g_hash_table_lookup(set->means_by_variant, cell->variant);
        if (!mean) {
            mean = g_new(struct variant_mean, 1);
            *mean = (struct variant_mean){.variant = cell->variant, .mean = {NAN, NAN, NAN}};
            g_ptr_array_add(set->means, mean);
            g_hash_table_insert(set->means_by_variant, (void *)cell->variant, mean);
        }
        mean->ratio_count += !cell->absence_reason;
    }
}

static void choose_required_variants(struct ratio_set *set, const struct variant *baseline)
{
    g_ptr_array_add(set->required_variants, (void *)baseline);
    const struct variant_mean *baseline_mean = g_hash_table_lookup(set->means_by_variant, baseline);
    for (unsigned i = 0; baseline_mean && i < set->means->len; i++) {
        const struct variant_mean *mean = set->means->pdata[i];
        if (mean != baseline_mean && !series_is_baseline(mean->variant->first_series) &&
            2 * mean->ratio_count > baseline_mean->ratio_count)
            g_ptr_array_add(set->required_variants, (void *)mean->variant);
    }
}

static bool has_all_ratios(const struct ratio_group *group, const GPtrArray *variants)
{
    for (unsigned i = 0; i < variants->len; i++)
        if (ratio_group_explain_absence(group, variants->pdata[i]))
            return false;
    return true;
}

static void estimate_variant_mean(struct variant_mean *mean, const GPtrArray *common_groups)
{
    g_autoptr(GArray) ratios = g_array_new(false, false, sizeof(struct estimate));
    bool is_insufficient = false;
    for (unsigned i = 0; i < common_groups->len; i++) {
        const struct ratio_group *group = common_groups->pdata[i];
        const struct cell_ratio *cell = g_hash_table_lookup(group->cells_by_variant, mean->variant);
        if (!cell || cell->absence_reason)
            return;
        g_array_append_val(ratios, cell->ratio);
        is_insufficient = is_insufficient || cell->is_insufficient;
    }
    mean->mean = ratios_estimate_geometric_mean((struct estimate *)ratios->data, ratios->len);
    mean->is_insufficient = is_insufficient;
}

static void estimate_means(struct ratio_set *set, const struct variant *baseline)
{
    for (unsigned i = 0; i < set->groups->len; i++)
        count_ratios(set, set->groups->pdata[i]);
    g_ptr_array_sort(set->means, compare_variant_means);
    choose_required_variants(set, baseline);
    g_autoptr(GPtrArray) common_groups = g_ptr_array_new();
    for (unsigned i = 0; i < set->groups->len; i++) {
        if (has_all_ratios(set->groups->pdata[i], set->required_variants)) {
            g_ptr_array_add(common_groups, set->groups->pdata[i]);
            g_hash_table_add(set->common_groups, set->groups->pdata[i]);
        }
    }
    for (unsigned i = 0; common_groups->len && i < set->means->len; i++)
        estimate_variant_mean(set->means->pdata[i], common_groups);
}

/* ---- The sets ---- */

static void free_ratio_set(void *data)
{
    struct ratio_set *set = data;
    g_ptr_array_unref(set->groups);
    g_hash_table_unref(set->common_groups);
    g_ptr_array_unref(set->required_variants);
    g_ptr_array_unref(set->means);
    g_hash_table_unref(set->means_by_variant);
    g_ptr_array_unref(set->heap_sets);
    g_free(set);
}

/* Adds `group` to the one of `sets` that agrees with it in `key_parts`, which may be new. */
static struct ratio_set *add_to_set(GPtrArray *sets, GHashTable *sets_by_key, unsigned key_parts,
                                    struct ratio_group *group)
{
    char *key = config_make_key(group->config, key_parts);
    struct ratio_set *set = g_hash_table_lookup(sets_by_key, key);
    if (!set) {
        set = g_new(struct ratio_set, 1);
        *set = (struct ratio_set){.config = group->config,
                                  .groups = g_ptr_array_new(),
                                  .common_groups = g_hash_table_new(NULL, NULL),
                                  .required_variants = g_ptr_array_new(),
                                  .means = g_ptr_array_new_with_free_func(g_free),
                                  .means_by_variant = g_hash_table_new(NULL, NULL),
                                  .heap_sets = g_ptr_array_new_with_free_func(free_ratio_set)};
        g_ptr_array_add(sets, set);
    }
    g_hash_table_insert(sets_by_key, key, set);
    g_ptr_array_add(set->groups, group);
    return set;
}

/* NAN comes first. */
static int compare_optional_numbers(double a, double b)
{
    return isnan(a) || isnan(b) ? !isnan(a) - !isnan(b) : (a > b) - (a < b);
}

static const struct trial_config *get_set_config(const void *array_item)
{
    return (*(struct ratio_set *const *)array_item)->config;
}

static int compare_loads(const void *left, const void *right)
{
    const struct trial_config *a = get_set_config(left);
    const struct trial_config *b = get_set_config(right);
    int order =
        compare_optional_numbers(get_number(a->basis.rate_share), get_number(b->basis.rate_share));
    return order ? order : compare_optional_numbers(get_number(a->rate), get_number(b->rate));
}

static int compare_heaps(const void *left, const void *right)
{
    const struct trial_config *a = get_set_config(left);
    const struct trial_config *b = get_set_config(right);
    int order = compare_optional_numbers(get_number(a->basis.heap_multiple),
                                         get_number(b->basis.heap_multiple));
    return order ? order
                 : compare_optional_numbers(get_number(a->heap_bytes), get_number(b->heap_bytes));
}

/* Each name has the parameters that distinguish the workload from the others in `overall_set`. */
static void name_workloads(const struct ratio_set *overall_set)
{
    g_autoptr(GPtrArray) configs = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < overall_set->groups->len; i++) {
        const struct trial_config *config =
            ((const struct ratio_group *)overall_set->groups->pdata[i])->config;
        struct trial_config workload = {.collector = "",
                                        .workload = config->workload,
                                        .params = config->params,
                                        .threads = config->threads};
        g_ptr_array_add(configs, g_memdup2(&workload, sizeof workload));
    }
    g_autoptr(GPtrArray) names = names_format_short(configs);
    g_autoptr(GHashTable) use_counts_by_heap =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    for (unsigned i = 0; i < overall_set->heap_sets->len; i++)
        g_hash_table_insert(use_counts_by_heap, overall_set->heap_sets->pdata[i],
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL));
    for (unsigned i = 0; i < overall_set->groups->len; i++) {
        struct ratio_group *group = overall_set->groups->pdata[i];
        group->workload_name = make_unique_name(
            g_hash_table_lookup(use_counts_by_heap, group->heap_set), names->pdata[i]);
    }
}

static void build_sets(Baseline *baseline, const GPtrArray *comparison_groups)
{
    g_autoptr(GHashTable) sets_by_load =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) sets_by_heap =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < comparison_groups->len; i++) {
        struct ratio_group *group = add_ratio_group(baseline, comparison_groups->pdata[i]);
        group->overall_set = add_to_set(baseline->overall_sets, sets_by_load, KEY_LOAD, group);
        group->heap_set =
            add_to_set(group->overall_set->heap_sets, sets_by_heap, KEY_LOAD | KEY_HEAP, group);
    }
    g_ptr_array_sort(baseline->overall_sets, compare_loads);
    for (unsigned i = 0; i < baseline->overall_sets->len; i++) {
        struct ratio_set *set = baseline->overall_sets->pdata[i];
        g_ptr_array_sort(set->heap_sets, compare_heaps);
        name_workloads(set);
        estimate_means(set, baseline->variant);
        for (unsigned heap_index = 0; heap_index < set->heap_sets->len; heap_index++)
            estimate_means(set->heap_sets->pdata[heap_index], baseline->variant);
    }
}

Baseline *baseline_new(const Results *results, const char *name, GError **error)
{
    g_autoptr(Variants) variants = variants_new(results);
    const struct variant *variant = variants_find_baseline(variants, name, error);
    if (!variant)
        return NULL;
    g_autoptr(GPtrArray) comparison_groups = results_list_comparison_groups(results);
    Baseline *baseline = g_new(Baseline, 1);
    *baseline = (Baseline){.variant = variant,
                           .percentile = comparison_groups_choose_percentile(comparison_groups),
                           .overall_sets = g_ptr_array_new_with_free_func(free_ratio_set),
                           .variants = g_steal_pointer(&variants),
                           .groups = g_ptr_array_new_with_free_func(free_ratio_group),
                           .cells_by_series = g_hash_table_new(NULL, NULL)};
    build_sets(baseline, comparison_groups);
    return baseline;
}

void baseline_free(Baseline *baseline)
{
    g_ptr_array_unref(baseline->overall_sets);
    g_ptr_array_unref(baseline->groups);
    g_hash_table_unref(baseline->cells_by_series);
    variants_free(baseline->variants);
    g_free(baseline);
}

const struct cell_ratio *baseline_get_cell(const Baseline *baseline, const struct series *series)
{
    return g_hash_table_lookup(baseline->cells_by_series, series);
}
