#include "results/names.h"

#include "util/clock.h"
#include "util/strings.h"
#include "util/text.h"

#include <gclab/size.h>
#include <inttypes.h>

/* The collector and the workload, which every short name has. */
enum { FIXED_SEGMENT_COUNT = 2 };

static void add_heap_segment(GPtrArray *segments, const struct trial_config *config)
{
    if (is_present(config->basis.heap_multiple))
        strings_add_printf(segments, "%gx", get_number(config->basis.heap_multiple));
    else if (is_present(config->heap_bytes))
        strings_add_printf(segments, "%s", gc_size_format(get_integer(config->heap_bytes)).text);
}

static void add_load_segments(GPtrArray *segments, const struct trial_config *config)
{
    if (is_present(config->basis.rate_share))
        strings_add_printf(segments, "rate=%g%%", 100 * get_number(config->basis.rate_share));
    else if (is_present(config->rate))
        strings_add_printf(segments, "rate=%" PRId64, get_integer(config->rate));
    if (config->mode.arrivals == ARRIVALS_POISSON)
        strings_add_printf(segments, "%s", ARRIVAL_PROCESS_NAMES[ARRIVALS_POISSON]);
    if (is_present(config->mode.rounds))
        strings_add_printf(segments, "rounds=%" PRId64, get_integer(config->mode.rounds));
    if (config->mode.perf_events.count) {
        g_autofree char *events = string_list_join(config->mode.perf_events, ",");
        strings_add_printf(segments, "counters=%s", events);
    }
    if (is_true(config->mode.profiled))
        strings_add_printf(segments, "profiled");
}

GPtrArray *name_list_segments(const struct trial_config *config)
{
    GPtrArray *segments = strings_new();
    g_ptr_array_add(segments, g_strdup(config->collector));
    g_ptr_array_add(segments, g_strdup(config->workload));
    for (size_t i = 0; i < config->params.count; i++) {
        const struct integer_entry *param = &config->params.items[i];
        if (!g_str_equal(param->name, "seed") || param->value != 1)
            strings_add_printf(segments, "%s=%" PRId64, param->name, param->value);
    }
    add_heap_segment(segments, config);
    if (get_number(config->threads) > 1)
        strings_add_printf(segments, "threads=%" PRId64, get_integer(config->threads));
    add_load_segments(segments, config);
    for (size_t i = 0; i < config->chosen_flags.count; i++)
        g_ptr_array_add(segments, g_strdup(config->chosen_flags.items[i]));
    return segments;
}

char *name_format_full(const struct trial_config *config)
{
    g_autoptr(GPtrArray) segments = name_list_segments(config);
    return strings_join(segments, "/");
}

char *name_add_page_size(const char *name, const struct trial_config *config,
                         bool has_page_variants)
{
    optional_integer page_bytes = config->machine.page_bytes;
    return has_page_variants && is_present(page_bytes)
               ? g_strconcat(name, "/pages=", gc_size_format(get_integer(page_bytes)).text, NULL)
               : g_strdup(name);
}

/* Adds `increment` to the number of cells with this collector and workload that have the segment at
 * `index`, and returns that number. */
static unsigned count_segment(GHashTable *counts, const GPtrArray *segments, unsigned index,
                              unsigned increment)
{
    char *key =
        g_strjoin("\n", segments->pdata[0], segments->pdata[1], segments->pdata[index], NULL);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + increment;
    g_hash_table_insert(counts, key, GUINT_TO_POINTER(count));
    return count;
}

GPtrArray *names_format_short(const GPtrArray *configs)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < configs->len; i++) {
        g_autoptr(GPtrArray) segments = name_list_segments(configs->pdata[i]);
        for (unsigned index = 0; index < segments->len; index++)
            count_segment(counts, segments, index, 1);
    }
    GPtrArray *names = strings_new();
    for (unsigned i = 0; i < configs->len; i++) {
        g_autoptr(GPtrArray) segments = name_list_segments(configs->pdata[i]);
        unsigned cell_count = count_segment(counts, segments, 0, 0);
        GString *name = g_string_new(NULL);
        for (unsigned index = 0; index < segments->len; index++)
            if (index < FIXED_SEGMENT_COUNT ||
                count_segment(counts, segments, index, 0) != cell_count)
                text_append_item(name, "/", segments->pdata[index]);
        g_ptr_array_add(names, g_string_free(name, false));
    }
    return names;
}

/* Every timed mode has the same number of these, in the same order. */
static void add_length_segments(GPtrArray *segments, const struct trial_mode *mode)
{
    if (is_present(mode->rounds))
        return;
    strings_add_printf(segments, "warmups=%" PRId64, get_integer_or(mode->warmups, 0));
    strings_add_printf(segments, "iterations=%" PRId64, get_integer_or(mode->iterations, 0));
    strings_add_printf(segments, "time=%.15gms",
                       (double)get_integer_or(mode->time_ns, 0) / NS_PER_MS);
    strings_add_printf(segments, "min-heaps=%" PRId64, get_integer_or(mode->min_heaps, 0));
    strings_add_printf(segments, "until-steady=%s", is_true(mode->until_steady) ? "yes" : "no");
}

const char *name_format_length_difference(const struct trial_mode *mode,
                                          const struct trial_mode *other)
{
    g_autoptr(GPtrArray) segments = strings_new();
    g_autoptr(GPtrArray) other_segments = strings_new();
    add_length_segments(segments, mode);
    add_length_segments(other_segments, other);
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(segments->len, other_segments->len); i++)
        if (!g_str_equal(segments->pdata[i], other_segments->pdata[i]))
            text_append_item(pattern, "/", segments->pdata[i]);
    return pattern->len ? intern_string(pattern->str) : NULL;
}

static bool has_matching_segment(const GPtrArray *segments, const char *pattern)
{
    for (unsigned i = 0; i < segments->len; i++)
        if (g_pattern_match_simple(pattern, segments->pdata[i]))
            return true;
    return false;
}

bool name_matches(const struct trial_config *config, const char *pattern)
{
    g_autoptr(GPtrArray) segments = name_list_segments(config);
    add_length_segments(segments, &config->mode);
    g_auto(GStrv) segment_patterns = g_strsplit(pattern, "/", 0);
    for (char **each = segment_patterns; *each; each++)
        if (!has_matching_segment(segments, *each))
            return false;
    return *segment_patterns != NULL;
}

bool name_matches_any(const struct trial_config *config, struct string_list patterns)
{
    for (size_t i = 0; i < patterns.count; i++)
        if (name_matches(config, patterns.items[i]))
            return true;
    return patterns.count == 0;
}
