#include "report/ranking_findings.h"

#include "report/formatters.h"
#include "report/selection.h"
#include "report/titles.h"
#include "results/metrics.h"
#include "util/strings.h"

enum { MAX_LISTED_NAMES = 6, MAX_LISTED_PAIRS = 3 };

static struct text format_label(const struct ranking_entry *entry)
{
    return series_format_label(entry->series);
}

/* ---- Sentences ---- */

static char *format_labels(const Ranking *ranking, item_set entries)
{
    g_autoptr(GPtrArray) labels = strings_new();
    for (unsigned i = 0; i < ranking_count_tiered_entries(ranking); i++)
        if (item_set_contains(entries, i))
            strings_add_printf(labels, "%s", format_label(ranking->entries->pdata[i]).text);
    return format_enumeration(labels, MAX_LISTED_NAMES);
}

static struct text format_label_and_score(const Ranking *ranking, unsigned index)
{
    const struct ranking_entry *entry = ranking->entries->pdata[index];
    enum unit unit = ranking->is_latency ? UNIT_MS : UNIT_OPS_PER_S;
    return text_printf("%s (%s)", format_label(entry).text,
                       unit_format_value(unit, entry->score.value).text);
}

/* " over heaps of 3x and 6x", or " at a heap of 36m (3x)". */
static void append_scope(GString *out, const Ranking *ranking)
{
    const GPtrArray *groups = ranking->common_groups;
    if (groups->len == 1) {
        const struct trial_config *config = comparison_group_get_config(groups->pdata[0]);
        struct text rate = format_rate_title(config);
        g_string_append_printf(out, " at a heap of %s%s%s", format_heap_title(config).text,
                               *rate.text ? " and " : "", rate.text);
    } else if (groups->len > 1 && ranking->is_latency) {
        g_string_append_printf(out, " over %u combinations of heap and load", groups->len);
    } else if (groups->len > 1) {
        g_autoptr(GPtrArray) heaps = strings_new();
        for (unsigned i = 0; i < groups->len; i++)
            strings_add_printf(
                heaps, "%s",
                format_heap_and_load(comparison_group_get_config(groups->pdata[i])).text);
        g_autofree char *heap_list = format_enumeration(heaps, MAX_LISTED_NAMES);
        g_string_append_printf(out, " over heaps of %s", heap_list);
    }
}

static void append_leads(GString *out, const Ranking *ranking)
{
    const struct tiers *tiers = &ranking->tiers;
    g_autofree char *first = format_labels(ranking, tiers->members[0]);
    g_autofree char *second = format_labels(ranking, tiers->members[1]);
    g_string_append_printf(out, "%s %s %s by at least %s", first,
                           __builtin_popcount(tiers->members[0]) == 1 ? "leads" : "lead", second,
                           format_min_ratio(ranking_get_min_lead(ranking, 1)).text);
    if (tiers->count > 2) {
        g_autofree char *last = format_labels(ranking, tiers->members[tiers->count - 1]);
        g_string_append_printf(
            out, ", and the last tier (%s) by at least %s", last,
            format_min_ratio(ranking_get_min_lead(ranking, tiers->count - 1)).text);
    }
    item_set possible_leaders = 0;
    for (unsigned i = 0; i < ranking_count_tiered_entries(ranking); i++)
        if (tiers->ranges[i].first == 0 && tiers->ranges[i].last > 0)
            possible_leaders |= item_set_from_index(i);
    g_autofree char *others = format_labels(ranking, possible_leaders);
    if (possible_leaders)
        g_string_append_printf(out, "; %s could not be separated from the first tier", others);
    g_string_append_c(out, '.');
}

static void append_verdict(GString *out, const Ranking *ranking)
{
    unsigned count = ranking_count_tiered_entries(ranking);
    if (count == 0)
        g_string_append(out, ranking->is_latency ? "no collector has a figure to rely on."
                                                 : "no collector completed undisturbed.");
    else if (count == 1)
        g_string_append_printf(out, "%s is the only collector with a result.",
                               format_label_and_score(ranking, 0).text);
    else if (ranking->tiers.count > 1)
        append_leads(out, ranking);
    else
        g_string_append_printf(out, "the figures run from %s to %s, but %s.",
                               format_label_and_score(ranking, 0).text,
                               format_label_and_score(ranking, count - 1).text,
                               __builtin_popcount(ranking->entries_with_interval) < 2
                                   ? "one fork gives no interval, so there are no tiers"
                                   : "no lead is significant; more forks may separate them");
}

/* States every result that the verdict does not cover. */
static void append_omissions(GString *out, const Ranking *ranking)
{
    item_set tiered_entries = item_set_from_index(ranking_count_tiered_entries(ranking)) - 1;
    g_autofree char *single_forks =
        format_labels(ranking, tiered_entries & ~ranking->entries_with_interval);
    if (*single_forks && __builtin_popcount(ranking->entries_with_interval) > 1)
        g_string_append_printf(out, " One fork gives no tier to %s.", single_forks);
    if (ranking->entries->len > MAX_TIERED_ITEMS)
        g_string_append_printf(out, " That covers only the best %d of %u configurations.",
                               MAX_TIERED_ITEMS, ranking->entries->len);
    unsigned omitted_count = ranking->groups->len - ranking->common_groups->len;
    if (omitted_count && ranking->entries->len)
        g_string_append_printf(
            out, " That leaves out %u %s%s at which a collector has no usable result.",
            omitted_count, ranking->is_latency ? "combination" : "heap",
            get_plural_suffix(omitted_count));
    g_autoptr(GPtrArray) labels = strings_new();
    for (unsigned i = 0; i < ranking->unranked_entries->len; i++)
        strings_add_printf(labels, "%s", format_label(ranking->unranked_entries->pdata[i]).text);
    g_autofree char *unranked = format_enumeration(labels, MAX_LISTED_NAMES);
    if (labels->len)
        g_string_append_printf(out, " Too few usable results to rank: %s.", unranked);
}

static char *format_lead(const struct lead *lead)
{
    struct text scope = text_printf("overall");
    if (lead->group)
        scope = text_printf("in a heap of %s",
                            format_heap_and_load(comparison_group_get_config(lead->group)).text);
    return g_strdup_printf("%s leads %s by at least %s %s", format_label(lead->leader).text,
                           format_label(lead->trailer).text, format_min_ratio(lead->min_ratio).text,
                           scope.text);
}

static void add_reversal_finding(GPtrArray *findings, const Ranking *ranking)
{
    const struct reversal *reversals = (const struct reversal *)ranking->reversals->data;
    if (ranking->reversals->len == 0)
        return;
    g_autofree char *lead = format_lead(&reversals[0].leads[0]);
    g_autofree char *opposite_lead = format_lead(&reversals[0].leads[1]);
    GString *sentence = g_string_new(NULL);
    g_string_printf(sentence, "The %s: %s, but %s.",
                    ranking->is_latency ? "heap or the load changes the order of latency"
                                        : "heap changes the order of throughput",
                    lead, opposite_lead);
    g_autoptr(GPtrArray) pairs = strings_new();
    for (unsigned i = 1; i < ranking->reversals->len; i++)
        strings_add_printf(pairs, "%s with %s", format_label(reversals[i].leads[0].leader).text,
                           format_label(reversals[i].leads[0].trailer).text);
    g_autofree char *pair_list = format_enumeration(pairs, MAX_LISTED_PAIRS);
    if (pairs->len)
        g_string_append_printf(sentence, " It also swaps %s.", pair_list);
    g_ptr_array_add(findings, g_string_free(sentence, false));
}

void ranking_add_findings(GPtrArray *findings, const Ranking *ranking)
{
    GString *sentence = g_string_new("Throughput");
    if (ranking->is_latency)
        g_string_printf(sentence, "Latency (%s)", LATENCY_PERCENTILES[ranking->percentile].title);
    append_scope(sentence, ranking);
    g_string_append(sentence, ": ");
    append_verdict(sentence, ranking);
    append_omissions(sentence, ranking);
    g_ptr_array_add(findings, g_string_free(sentence, false));
    add_reversal_finding(findings, ranking);
}

/* ---- The table ---- */

/* Among the tiered entries; or -1. */
static int find_entry_index(const Ranking *ranking, const char *key)
{
    for (unsigned i = 0; i < ranking_count_tiered_entries(ranking); i++)
        if (g_str_equal(((const struct ranking_entry *)ranking->entries->pdata[i])->key, key))
            return (int)i;
    return -1;
}

static struct text format_tier(const Ranking *ranking, unsigned index)
{
    struct tier_range range = ranking->tiers.ranges[index];
    if (!item_set_contains(ranking->entries_with_interval, index) ||
        __builtin_popcount(ranking->entries_with_interval) < 2)
        return NO_TEXT;
    return range.first == range.last ? text_printf("%u", range.first + 1)
                                     : text_printf("%u–%u", range.first + 1, range.last + 1);
}

static void add_columns(Table *table, const Ranking *ranking)
{
    const char *percentile = LATENCY_PERCENTILES[ranking->percentile].title;
    table_add_column(table, ranking->is_latency ? "latency\ntier" : "throughput\ntier",
                     ALIGN_RIGHT);
    table_add_column(table, ranking->is_latency ? text_printf("%s\nms", percentile).text : "ops/s",
                     ALIGN_RIGHT);
    table_add_column(table, "95%\ninterval", ALIGN_RIGHT);
}

static void add_entries(Table *table, const Ranking *ranking, const char *key)
{
    int index = find_entry_index(ranking, key);
    struct text texts[3] = {NO_TEXT, NO_TEXT, NO_TEXT};
    if (index >= 0) {
        const struct ranking_entry *entry = ranking->entries->pdata[index];
        struct text (*format_value)(double) = ranking->is_latency ? format_number : format_rate;
        texts[0] = format_tier(ranking, (unsigned)index);
        texts[1] = format_value(entry->score.value);
        texts[2] = format_interval(entry->score, format_value);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        table_add_entry(table, texts[i].text);
}

void rankings_write_table(Document *document, const GPtrArray *rankings)
{
    g_autoptr(Table) table = table_new(&(struct table_column){"collector", ALIGN_LEFT}, 1);
    g_autoptr(GPtrArray) shown_rankings = g_ptr_array_new();
    for (unsigned i = 0; i < rankings->len; i++) {
        Ranking *ranking = rankings->pdata[i];
        if (ranking->entries->len > 1) {
            g_ptr_array_add(shown_rankings, ranking);
            add_columns(table, ranking);
        }
    }
    g_autoptr(GHashTable) seen_keys = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned ranking_index = 0; ranking_index < shown_rankings->len; ranking_index++) {
        const Ranking *ranking = shown_rankings->pdata[ranking_index];
        for (unsigned row = 0; row < ranking_count_tiered_entries(ranking); row++) {
            const struct ranking_entry *entry = ranking->entries->pdata[row];
            if (!g_hash_table_add(seen_keys, entry->key))
                continue;
            table_add_entry(table, format_label(entry).text);
            for (unsigned i = 0; i < shown_rankings->len; i++)
                add_entries(table, shown_rankings->pdata[i], entry->key);
        }
    }
    if (shown_rankings->len)
        document_add_table(document, g_steal_pointer(&table));
}
