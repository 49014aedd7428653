#include "report/series_table.h"

#include "render/markup.h"
#include "report/formatters.h"
#include "report/selection.h"
#include "report/steadiness_notes.h"
#include "results/steadiness.h"
#include "util/strings.h"

static GPtrArray *format_column_entries(const struct series_column *column, const GPtrArray *rows)
{
    GPtrArray *entries = strings_new();
    for (unsigned i = 0; i < rows->len; i++) {
        const struct series *series = rows->pdata[i];
        if (column->flags & COLUMN_HOTSPOT_PEER)
            series = series_find_hotspot_peer(series);
        struct text entry = series ? column->format_entry(series) : NO_TEXT;
        g_ptr_array_add(entries, g_strdup(entry.text));
    }
    return entries;
}

static bool is_column_visible(const struct series_column *column, const GPtrArray *entries)
{
    bool ignores_empty = !(column->flags & COLUMN_OMIT_IF_UNIFORM);
    bool needs_difference = column->flags & (COLUMN_OMIT_IF_UNIFORM | COLUMN_OMIT_IF_SINGLE_VALUE);
    const char *first = NULL;
    for (unsigned i = 0; i < entries->len; i++) {
        const char *entry = entries->pdata[i];
        if (ignores_empty && !*entry)
            continue;
        first = get_string_or(first, entry);
        if (!needs_difference || !g_str_equal(entry, first))
            return true;
    }
    return false;
}

void series_table_write(Document *document, const struct series_column *columns,
                        size_t column_count, const GPtrArray *rows)
{
    Table *table = table_new(NULL, 0);
    g_autoptr(GPtrArray) entries_by_column =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (const struct series_column *column = columns; column < columns + column_count; column++) {
        g_autoptr(GPtrArray) entries = format_column_entries(column, rows);
        if (!is_column_visible(column, entries))
            continue;
        table_add_column(table, column->title,
                         column->flags & COLUMN_LEFT_ALIGNED ? ALIGN_LEFT : ALIGN_RIGHT);
        g_ptr_array_add(entries_by_column, g_steal_pointer(&entries));
    }
    for (unsigned row = 0; row < rows->len; row++) {
        for (unsigned i = 0; i < entries_by_column->len; i++) {
            const GPtrArray *entries = entries_by_column->pdata[i];
            table_add_entry(table, entries->pdata[row]);
        }
    }
    document_add_table(document, table);
}

void series_table_append(GString *out, const struct series_column *columns, size_t column_count,
                         const GPtrArray *rows)
{
    g_autoptr(Document) document = document_new();
    series_table_write(document, columns, column_count, rows);
    g_autofree char *text = document_render(document, MARKUP_TEXT);
    g_string_append(out, text);
}

static void add_failure_notes(GPtrArray *notes, const struct series *series, const char *name)
{
    for (unsigned i = 0; i < series->failure_kind_count; i++) {
        const struct failure_summary *failure = &series->failures[i];
        strings_add_printf(notes, "%s: %s in %u of %u forks%s%s", name,
                           TRIAL_STATUS_NAMES[failure->status], failure->count,
                           series_count_forks(series), failure->message ? ": " : "",
                           get_string_or(failure->message, ""));
    }
}

/* The note on too few samples appears once in a table. A percentile that is insufficient for want
 * of steady state is explained by steadiness_notes_add(). */
static void add_latency_note(GPtrArray *notes, const struct series *series, const char *name,
                             bool *has_sample_count_note)
{
    if (series_is_overloaded(series)) {
        unsigned overloaded_count = 0;
        for (unsigned i = 0; i < series->success_count; i++)
            overloaded_count += is_true(series_get_fork(series, i)->latency.overloaded);
        strings_add_printf(notes, "%s: overload in %u of %u forks: the queue kept growing", name,
                           overloaded_count, series_count_forks(series));
    } else if (!series_has_unsteady_latency(series) && !*has_sample_count_note &&
               series_has_insufficient_latency(series, PERCENTILE_999)) {
        strings_add_printf(notes,
                           INSUFFICIENT_MARK " insufficient: under %d samples lie beyond it; "
                                             "measure for longer",
                           MIN_SAMPLES_BEYOND);
        *has_sample_count_note = true;
    }
}

static GPtrArray *collect_notes(const GPtrArray *rows)
{
    GPtrArray *notes = strings_new();
    bool has_sample_count_note = false;
    for (unsigned i = 0; i < rows->len; i++) {
        const struct series *series = rows->pdata[i];
        g_autofree char *name = series_format_name(series, " ");
        add_failure_notes(notes, series, name);
        add_latency_note(notes, series, name, &has_sample_count_note);
        if (series_is_throttled(series))
            strings_add_printf(
                notes,
                "%s: a CPU quota stopped it for up to %s ms a fork, which is in its figures but "
                "not its doing",
                name, format_number(series_compute_max(series, MEASUREMENT(throttled_ms))).text);
        /* The machine's own drift gives a few forks a trend, in either direction. */
        unsigned trending_count = MAX(series->rising_count, series->falling_count);
        if (trending_count && 2 * trending_count >= series->success_count)
            strings_add_printf(notes,
                               "%s: iterations still trend in %u of %u forks; warm up longer", name,
                               trending_count, series_count_forks(series));
    }
    steadiness_notes_add(notes, rows);
    return notes;
}

void series_table_write_notes(Document *document, const GPtrArray *rows)
{
    g_autoptr(GPtrArray) notes = collect_notes(rows);
    document_add_list(document, notes);
}

void series_table_append_notes(GString *out, const GPtrArray *rows)
{
    g_autoptr(GPtrArray) notes = collect_notes(rows);
    for (unsigned i = 0; i < notes->len; i++)
        g_string_append_printf(out, "  %s\n", (const char *)notes->pdata[i]);
}
