#include "report/variants.h"

#include "report/formatters.h"
#include "results/header_layout.h"
#include "results/peers.h"
#include "util/diagnostics.h"
#include "util/strings.h"

struct variants {
    GPtrArray *all; /* of struct variant */
    GHashTable *by_series;
};

/* What differs between series that have one collector, the same flags and one comparison group. */
enum qualifier { QUALIFIER_BUILD = 1 << 0, QUALIFIER_LAYOUT = 1 << 1, QUALIFIER_PAGES = 1 << 2 };

static GHashTable *create_string_table(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

char *make_unique_name(GHashTable *use_counts, const char *name)
{
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(use_counts, name)) + 1;
    g_hash_table_insert(use_counts, g_strdup(name), GUINT_TO_POINTER(count));
    return count == 1 ? g_strdup(name) : g_strdup_printf("%s #%u", name, count);
}

/* Returns a mask of enum qualifier for each KEY_COLLECTOR. */
static GHashTable *find_qualifiers(const Results *results)
{
    GHashTable *qualifiers = create_string_table(NULL);
    g_autoptr(GHashTable) builds_by_cell = create_string_table(g_free);
    for (unsigned i = 0; i < results->series->len; i++) {
        const struct series *series = results->series->pdata[i];
        if (series->config.probe != PROBE_NONE)
            continue;
        char *key = config_make_key(&series->config, KEY_COLLECTOR);
        char *cell_key = g_strdup_printf("%p %s", (void *)series->comparison_group, key);
        char *build = config_make_key(&series->config, KEY_BUILD);
        const char *other_build = g_hash_table_lookup(builds_by_cell, cell_key);
        unsigned mask = GPOINTER_TO_UINT(g_hash_table_lookup(qualifiers, key)) |
                        (other_build && !g_str_equal(other_build, build) ? QUALIFIER_BUILD : 0) |
                        (series_has_both_layouts(series) ? QUALIFIER_LAYOUT : 0) |
                        (series->next_page_variant ? QUALIFIER_PAGES : 0);
        g_hash_table_insert(builds_by_cell, cell_key, build);
        g_hash_table_insert(qualifiers, key, GUINT_TO_POINTER(mask));
    }
    return qualifiers;
}

static char *format_variant_name(const struct series *series, unsigned qualifiers)
{
    const struct trial_config *config = &series->config;
    GString *name = g_string_new(config->collector);
    for (size_t i = 0; i < config->chosen_flags.count; i++)
        text_append_item(name, " ", config->chosen_flags.items[i]);
    const char *build = get_string_or(config->variant, config_get_build_name(config));
    if ((qualifiers & QUALIFIER_BUILD) && build)
        text_append_item(name, " ", build);
    struct text layout = series_format_header_layout(series);
    if ((qualifiers & QUALIFIER_LAYOUT) && *layout.text &&
        header_layout_find(config->chosen_flags) == HEADERS_UNSPECIFIED)
        g_string_append_printf(name, " (%s headers)", layout.text);
    if ((qualifiers & QUALIFIER_PAGES) && is_present(config->machine.page_bytes))
        g_string_append_printf(
            name, " on %s pages",
            format_bytes((uint64_t)get_integer(config->machine.page_bytes)).text);
    return g_string_free(name, false);
}

static void free_variant(void *data)
{
    struct variant *variant = data;
    g_free(variant->name);
    g_free(variant);
}

struct variant_builder {
    Variants *variants;
    GHashTable *qualifiers, *variants_by_key, *name_counts;
};

static void add_comparison_group(const struct variant_builder *builder, const GPtrArray *group)
{
    g_autoptr(GHashTable) key_counts = create_string_table(NULL);
    for (unsigned i = 0; i < group->len; i++) {
        struct series *series = group->pdata[i];
        if (series->config.probe != PROBE_NONE)
            continue;
        g_autofree char *collector_key = config_make_key(&series->config, KEY_COLLECTOR);
        unsigned mask = GPOINTER_TO_UINT(g_hash_table_lookup(builder->qualifiers, collector_key));
        g_autofree char *name = format_variant_name(series, mask);
        /* Two builds may have one name. */
        g_autofree char *config_key = config_make_key(
            &series->config, KEY_COLLECTOR | (mask & QUALIFIER_BUILD ? KEY_BUILD : 0));
        g_autofree char *named_key = g_strconcat(config_key, name, NULL);
        char *key = make_unique_name(key_counts, named_key);
        struct variant *variant = g_hash_table_lookup(builder->variants_by_key, key);
        if (!variant) {
            variant = g_new(struct variant, 1);
            *variant = (struct variant){make_unique_name(builder->name_counts, name),
                                        builder->variants->all->len, series};
            g_ptr_array_add(builder->variants->all, variant);
        }
        g_hash_table_insert(builder->variants_by_key, key, variant);
        g_hash_table_insert(builder->variants->by_series, series, variant);
    }
}

Variants *variants_new(const Results *results)
{
    Variants *variants = g_new(Variants, 1);
    *variants =
        (Variants){g_ptr_array_new_with_free_func(free_variant), g_hash_table_new(NULL, NULL)};
    g_autoptr(GHashTable) qualifiers = find_qualifiers(results);
    g_autoptr(GHashTable) variants_by_key = create_string_table(NULL);
    g_autoptr(GHashTable) name_counts = create_string_table(NULL);
    struct variant_builder builder = {variants, qualifiers, variants_by_key, name_counts};
    for (unsigned i = 0; i < results->comparison_groups->len; i++)
        add_comparison_group(&builder, results->comparison_groups->pdata[i]);
    return variants;
}

void variants_free(Variants *variants)
{
    g_ptr_array_unref(variants->all);
    g_hash_table_unref(variants->by_series);
    g_free(variants);
}

const struct variant *variants_get_for_series(const Variants *variants, const struct series *series)
{
    return g_hash_table_lookup(variants->by_series, series);
}

/* A slash separates words too, as it does in a cell's name. */
static bool has_all_words(const char *text, const char *words_text)
{
    static const char SEPARATORS[] = " /()";
    g_auto(GStrv) words = g_strsplit_set(words_text, SEPARATORS, 0);
    g_auto(GStrv) text_words = g_strsplit_set(text, SEPARATORS, 0);
    unsigned match_count = 0;
    for (char **word = words; *word; word++) {
        if (**word && !g_strv_contains((const char *const *)text_words, *word))
            return false;
        match_count += **word != '\0';
    }
    return match_count > 0;
}

static char *list_choices(const GPtrArray *choices)
{
    enum { MAX_LISTED_CHOICES = 40 };
    GString *list = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(choices->len, MAX_LISTED_CHOICES); i++)
        g_string_append_printf(list, "%s'%s'", i ? ", " : "",
                               ((const struct variant *)choices->pdata[i])->name);
    if (choices->len > MAX_LISTED_CHOICES)
        g_string_append_printf(list, " and %u more", choices->len - MAX_LISTED_CHOICES);
    return g_string_free(list, false);
}

const struct variant *variants_find_baseline(const Variants *variants, const char *name,
                                             GError **error)
{
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    for (unsigned i = 0; i < variants->all->len; i++) {
        struct variant *variant = variants->all->pdata[i];
        if (g_str_equal(variant->name, name))
            return variant;
        if (has_all_words(variant->name, name))
            g_ptr_array_add(matches, variant);
    }
    if (matches->len == 1)
        return matches->pdata[0];
    g_autofree char *choices = list_choices(matches->len ? matches : variants->all);
    fail_usage(error, "--baseline %s: %s; choose one of %s", name,
               matches->len ? "ambiguous" : "not among the selected cells", choices);
    return NULL;
}
