#include "gate/matching.h"

#include <inttypes.h>

/* What two series must have in common. */
struct match_rule {
    unsigned key_parts;
    bool needs_all_flags; /* and not only those that the user chose */
    bool needs_page_size;
};

/* From strict to loose. All the flags distinguish older records, which lack `chosen_flags`; the
 * chosen ones survive the change of a default. */
static const struct match_rule CELL_RULES[] = {
    {KEY_NAME, .needs_all_flags = true},
    {.key_parts = KEY_NAME},
    {.key_parts = KEY_NAME & ~KEY_COLLECTOR},
    {.key_parts = KEY_NAME & ~KEY_HEAP},
    {.key_parts = KEY_NAME & ~KEY_COLLECTOR & ~KEY_HEAP},
};

static char *make_key(const struct series *series, struct match_rule rule)
{
    struct trial_config config = series->config;
    if (rule.needs_all_flags && config.flags.items)
        config.chosen_flags = config.flags;
    g_autofree char *key = config_make_key(&config, rule.key_parts);
    int64_t page_bytes = rule.needs_page_size ? get_integer_or(config.machine.page_bytes, 0) : 0;
    return g_strdup_printf("%s %" PRId64 " %s", key, page_bytes, config.collector);
}

static struct match_rule require_page_size(struct match_rule rule)
{
    rule.needs_page_size = true;
    return rule;
}

GArray *series_matches_new(const GPtrArray *series_list)
{
    GArray *matches = g_array_new(false, false, sizeof(struct series_match));
    for (unsigned i = 0; i < series_list->len; i++) {
        struct series_match match = {.series = series_list->pdata[i]};
        g_array_append_val(matches, match);
    }
    return matches;
}

/* Maps each key to an array of the struct series_match that have it, and no match yet. */
static GHashTable *group_unmatched(GArray *matches, struct match_rule rule)
{
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < matches->len; i++) {
        struct series_match *match = &g_array_index(matches, struct series_match, i);
        if (match->kind != MATCH_NONE)
            continue;
        g_autofree char *key = make_key(match->series, rule);
        if (!g_hash_table_contains(groups, key))
            g_hash_table_insert(groups, g_strdup(key), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(groups, key), match);
    }
    return groups;
}

static void mark_group(const GPtrArray *group, enum match_kind kind, const GPtrArray *other_group)
{
    for (unsigned i = 0; i < group->len; i++) {
        struct series_match *match = group->pdata[i];
        match->kind = kind;
        match->counterpart = ((const struct series_match *)other_group->pdata[0])->series;
    }
}

/* Gives `kind` to the series whose key both sides have: with MATCH_FOUND only if each side has it
 * once. */
static void mark_common_keys(GArray *const matches[SIDE_COUNT], struct match_rule rule,
                             enum match_kind kind)
{
    g_autoptr(GHashTable) base_groups = group_unmatched(matches[SIDE_BASE], rule);
    g_autoptr(GHashTable) candidate_groups = group_unmatched(matches[SIDE_CANDIDATE], rule);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, base_groups);
    for (void *key, *value; g_hash_table_iter_next(&iterator, &key, &value);) {
        const GPtrArray *base = value;
        const GPtrArray *candidate = g_hash_table_lookup(candidate_groups, key);
        if (!candidate || (kind == MATCH_FOUND && (base->len > 1 || candidate->len > 1)))
            continue;
        mark_group(base, kind, candidate);
        mark_group(candidate, kind, base);
    }
}

static void mark_surplus(GArray *matches)
{
    g_autoptr(GHashTable) unmatched = group_unmatched(matches, CELL_RULES[0]);
    for (unsigned i = 0; i < matches->len && g_hash_table_size(unmatched); i++) {
        const struct series_match *match = &g_array_index(matches, struct series_match, i);
        g_autofree char *key =
            match->kind == MATCH_FOUND ? make_key(match->series, CELL_RULES[0]) : NULL;
        const GPtrArray *group = key ? g_hash_table_lookup(unmatched, key) : NULL;
        for (unsigned k = 0; group && k < group->len; k++)
            ((struct series_match *)group->pdata[k])->kind = MATCH_SURPLUS;
    }
}

void series_matches_find(GArray *const matches[SIDE_COUNT])
{
    for (size_t c = 0; c < G_N_ELEMENTS(CELL_RULES); c++) {
        mark_common_keys(matches, require_page_size(CELL_RULES[c]), MATCH_FOUND);
        mark_common_keys(matches, CELL_RULES[c], MATCH_FOUND);
        for (enum side side = 0; side < SIDE_COUNT; side++)
            mark_surplus(matches[side]);
        mark_common_keys(matches, CELL_RULES[c], MATCH_AMBIGUOUS);
    }
}

const struct series *find_indistinct_series(const GPtrArray *series_list)
{
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < series_list->len; i++)
        if (!g_hash_table_add(keys,
                              make_key(series_list->pdata[i], require_page_size(CELL_RULES[0]))))
            return series_list->pdata[i];
    return NULL;
}
