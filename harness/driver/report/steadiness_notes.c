#include "report/steadiness_notes.h"

#include "report/formatters.h"
#include "results/steadiness.h"
#include "util/strings.h"

enum { MAX_LISTED_NAMES = 16 };

/* Returns an interned text that applies to the series, or NULL. */
typedef const char *note_selector(const struct series *series);

static char *join_names(const GPtrArray *rows)
{
    GString *names = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(rows->len, MAX_LISTED_NAMES); i++) {
        g_autofree char *name = series_format_name(rows->pdata[i], " ");
        text_append_item(names, ", ", name);
    }
    if (rows->len > MAX_LISTED_NAMES)
        g_string_append_printf(names, " and %u more", rows->len - MAX_LISTED_NAMES);
    return g_string_free(names, false);
}

/* Each distinct text appears once, after the names of the rows to which it applies. */
static void add_grouped_notes(GPtrArray *notes, const GPtrArray *rows, note_selector *select_note)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) groups_by_text =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < rows->len; i++) {
        struct series *series = rows->pdata[i];
        const char *text = series->config.probe == PROBE_NONE ? select_note(series) : NULL;
        if (text)
            g_ptr_array_add(find_or_add_group(groups, groups_by_text, g_strdup(text)), series);
    }
    for (unsigned i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        g_autofree char *names = join_names(group);
        strings_add_printf(notes, "%s: %s", names, select_note(group->pdata[0]));
    }
}

static const char *select_steadiness_note(const struct series *series)
{
    enum steadiness steadiness = series_get_steadiness(series);
    const char *mark = series_has_unsteady_latency(series)
                           ? " and the percentiles are insufficient (" INSUFFICIENT_MARK ")"
                           : "";
    if (steadiness == STEADINESS_NOT_STEADY)
        return intern_printf("not in steady state, so the longest pauses may be missing%s: %s",
                             mark, series_explain_unsteadiness(series));
    if (*mark)
        return INSUFFICIENT_MARK " insufficient: the record's own rule found no steady state; "
                                 "measure it again";
    bool has_collection_counts = !isnan(series_compute_max(series, MEASUREMENT(collections.young)));
    return steadiness == STEADINESS_UNKNOWN && has_collection_counts
               ? "steady state is unknown: the records show no collection of old space"
               : NULL;
}

static const char *select_supersession_note(const struct series *series)
{
    if (!series->superseded_pattern)
        return NULL;
    return intern_printf("measured with %s; `--cell %s` selects the less steady trials instead",
                         series->superseding_pattern, series->superseded_pattern);
}

void steadiness_notes_add(GPtrArray *notes, const GPtrArray *rows)
{
    add_grouped_notes(notes, rows, select_steadiness_note);
    add_grouped_notes(notes, rows, select_supersession_note);
}
